"""Experiment: 1 kg and 100 kg, dropped together from a tower, land together."""

import math

from stunecs import (
    Arrows,
    Box,
    Capsule,
    Circle,
    Look,
    Mass,
    Position,
    Resource,
    Rotation,
    Slider,
    Stage,
    Trail,
    Vec2,
    World,
)

from ._lab import (
    BLUE,
    PINK,
    add_controls,
    again,
    clock,
    conclude,
    label,
    report,
    ruler,
    set_up,
    try_out,
)

HEIGHT = 50.0


class Setting(Resource):
    """What the controls set."""

    gravity, kilograms = 9.8, 100


def fall_time(world: World) -> float:
    return math.sqrt(2 * HEIGHT / world.gravity.length)


def exact_height(world: World) -> float:
    return HEIGHT - world.gravity.length * clock(world) ** 2 / 2


def observe(world: World, dt: float) -> None:
    rows: dict[str, tuple[float | None, float]] = {}
    for ball, (position, mass) in world.query(Position, Mass):
        rows[f"{mass.value:g} kg: height (m)"] = position.y, exact_height(world)
        rows[f"{mass.value:g} kg: g (m/s²)"] = -world.acceleration(ball).y, world.gravity.length
    if all(position.y <= 0 for _, (position, _) in world.query(Position, Mass)):
        conclude(world, f"both landed by {clock(world):.3f} s", "thud")
        world.enabled = False
    report(
        world, rows | {"landing (s)": (clock(world) if world.outcome else None, fall_time(world))}
    )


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


def set_out(world: World) -> None:
    world.gravity, most = (0, -Setting.of(world).gravity), Setting.of(world).kilograms
    light, heavy = Position(-1, HEIGHT), Position(6, HEIGHT)
    for position, kilograms, radius, color in ((light, 1, 0.6, BLUE), (heavy, most, 1.8, PINK)):
        look = Look(Circle(radius, offset=(0, radius)), color)
        world.spawn(position, Mass(kilograms), look, Trail(seconds=2), Arrows(0.3, legend=False))
        label(world, position + (0, 5.5), f"{kilograms} kg", color)
    world.add_processor(observe, Stage.LATE)

    set_up(world, "Galileo's drop", "Two balls fall 50 m, with no air", "bottom-left")
    build_tower(world)
    ruler(world, Vec2(12, 0), Vec2(0, 1), range(0, 51, 10), tick=0.9)
    world.camera.show(-81, -13, 71, 82)
    heights = {"1 kg": lambda _: light.y, f"{most} kg": lambda _: heavy.y, "exact": exact_height}
    world.graph(
        "height (m)", heights, seconds=fall_time(world), side="right", colors=(BLUE, PINK, "white")
    )


def build() -> World:
    world = World()
    setting = Setting.of(world)
    add_controls(
        world,
        "bottom-left",
        Slider("g (m/s²)", 1, 25, of=(setting, "gravity"), step=0.1, on_change=again),
        Slider("Heavy (kg)", 2, 200, of=(setting, "kilograms"), step=1, on_change=again),
        lift=66,
    )
    return try_out(world, set_out)
