"""Experiment: 1 kg and 100 kg, dropped together from a tower, land together."""

import math

from stunecs import Box, Capsule, Circle, Look, Mass, Position, Rotation, Stage, Trail, Vec2, World

from ._lab import BLUE, PINK, conclude, label, report, ruler, set_up

HEIGHT, GRAVITY = 50.0, 9.8
FALL_TIME = math.sqrt(2 * HEIGHT / GRAVITY)


def exact_height(world: World) -> float:
    return HEIGHT - GRAVITY * world.time**2 / 2


def observe(world: World, dt: float) -> None:
    rows: dict[str, tuple[float | None, float]] = {}
    for ball, (position, mass) in world.query(Position, Mass):
        rows[f"{mass.value:g} kg: height (m)"] = position.y, exact_height(world)
        rows[f"{mass.value:g} kg: g (m/s²)"] = -world.acceleration(ball).y, GRAVITY
    if all(position.y <= 0 for _, (position, _) in world.query(Position, Mass)):
        conclude(world, f"both landed by {world.time:.3f} s", "thud")
        world.enabled = False
    report(world, rows | {"landing (s)": (world.time if world.outcome else None, FALL_TIME)})


def build_tower(world: World) -> None:
    lean, foot = -0.07, Vec2(-16, 0)
    for storey in range(8):
        width = 13 if storey < 7 else 9
        middle = foot + Vec2(0, 3 + 7 * storey).rotated(lean)
        arches = [Capsule(1.3, 4, offset=(x, -0.4)) for x in range(-4, 5, 2) if abs(x) < width / 3]
        ledge = Box(width + 1.4, 0.7, offset=(0, 3.3))
        for z, shape, color in (
            (-4, Box(width, 7), "#b9b2a0"),
            (-3, arches, "#4d4a48"),
            (-2, ledge, "#e4ddc9"),
        ):
            world.spawn(Position(*middle), Rotation(lean), Look(shape, color, z=z))
    world.spawn(Position(0, -20), Look(Box(400, 40), "#24402f", z=-1))


def build() -> World:
    world = World(gravity=(0, -GRAVITY))
    light, heavy = Position(-1, HEIGHT), Position(6, HEIGHT)
    for position, kilograms, radius, color in ((light, 1, 0.6, BLUE), (heavy, 100, 1.8, PINK)):
        look = Look(Circle(radius, offset=(0, radius)), color)
        world.spawn(position, Mass(kilograms), look, Trail(seconds=2))
        label(world, position + (0, 5.5), f"{kilograms} kg", color)
    world.add_processor(observe, Stage.LATE)

    set_up(world, "Galileo's drop", "Two balls fall 50 m, with no air", "bottom-left")
    build_tower(world)
    ruler(world, Vec2(12, 0), Vec2(0, 1), range(0, 51, 10), tick=0.9)
    world.camera.show(-81, -13, 71, 82)
    heights = {"1 kg": lambda _: light.y, "100 kg": lambda _: heavy.y, "exact": exact_height}
    world.graph(
        "height (m)", heights, seconds=FALL_TIME, side="right", colors=(BLUE, PINK, "white")
    )
    return world
