"""Experiment: 1 kg and 100 kg, dropped together from a tower, land together."""

import math

from stunecs import (
    Arrows,
    Box,
    Capsule,
    Circle,
    Component,
    Lab,
    Look,
    Mass,
    Position,
    Resource,
    Rotation,
    Slider,
    Stage,
    Text,
    Vec2,
    World,
)

BLUE, GOLD = "#4fb4ff", "#ffc857"
HEIGHT = 50.0


class Setting(Resource):
    """What the controls set."""

    gravity, kilograms = 9.8, 100


class Light(Component):
    """Tags the ball of 1 kg."""


class Heavy(Component):
    """Tags the other."""


def place(world: World, kind: type) -> Position:
    return world.get(world.single_entity(kind), Position)


def fall_time(world: World) -> float:
    return math.sqrt(2 * HEIGHT / world.gravity.length)


def exact_height(world: World) -> float:
    return HEIGHT - world.gravity.length * world.time**2 / 2


def acceleration(world: World, ball: type) -> float | None:
    return -world.acceleration(world.single_entity(ball)).y if world.time else None


def photograph(world: World, dt: float) -> None:
    if abs(math.remainder(world.time, 0.5)) > 1e-9:
        return
    for _, (position, look, _) in world.query(Position, Look, Mass):
        world.spawn(Position(*position), Look(look.shape, look.color, opacity=0.25, z=-0.5))


def land(world: World) -> None:
    Lab.of(world).conclude(f"both landed at {world.time:.3f} s", "thud")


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
    lab, given = Lab.of(world), Setting.of(world)
    world.gravity = 0, -given.gravity
    balls = (Light(), -1, 1, 0.8, BLUE), (Heavy(), 14, given.kilograms, 1.8, GOLD)
    for tag, x, kilograms, radius, color in balls:
        look = Look(Circle(radius, offset=(0, radius)), color)
        world.spawn(Position(x, HEIGHT), Mass(kilograms), tag, look, Arrows(0.2))
        world.spawn(Position(x, HEIGHT + 7), Text(f"{kilograms} kg", size=12, color=color))
    world.add_processor(photograph, Stage.LATE)
    build_tower(world)
    lab.scale(Vec2(22, 0), Vec2(0, 1), range(0, 51, 10), tick=1)

    lab.show(-28, -5, 38, 66)
    lab.measure(
        "height (m)",
        light=lambda world: place(world, Light).y,
        heavy=lambda world: place(world, Heavy).y,
        exact=exact_height,
        graph=fall_time(world),
    )
    lab.measure(
        "g (m/s²)",
        light=lambda world: acceleration(world, Light),
        heavy=lambda world: acceleration(world, Heavy),
        exact=lambda world: world.gravity.length,
    )
    lab.measure(
        "landing (s)",
        light=lambda world: world.time if world.outcome else None,
        heavy=lambda world: world.time if world.outcome else None,
        exact=fall_time,
    )
    lab.stop_at(lambda world: max(place(world, Light).y, place(world, Heavy).y), land)


def build() -> World:
    world = World(integrator="verlet")
    given = Setting.of(world)
    Lab.of(world).open(
        "Galileo's drop",
        "Two balls fall 50 m, with no air. A picture is left every half second.",
        set_out,
        Slider("g (m/s²)", 1, 25, of=(given, "gravity"), step=0.1),
        Slider("Heavy ball (kg)", 2, 200, of=(given, "kilograms"), step=1),
    )
    return world
