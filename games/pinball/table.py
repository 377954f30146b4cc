"""The table, at the size of a real one. x is 0 between the flippers, and y is 0 at the drain."""

import math
from collections.abc import Sequence

from stunecs import (
    Box,
    Capsule,
    Chain,
    Circle,
    Collider,
    Component,
    Look,
    Polygon,
    Position,
    Rotation,
    Segment,
    Vec2,
    World,
    arc,
)

SLOPE = math.radians(6.5)
LEFT, DIVIDER, RIGHT = -0.25, 0.25, 0.286
DOME, DOME_RADIUS = Vec2((LEFT + RIGHT) / 2, 0.7), (RIGHT - LEFT) / 2
GATE_Y = 0.72

STEEL, PINK, CYAN, UNLIT = "#aab6d3", "#ff5d8f", "#46e0ff", "#343a68"


class Kicker(Component):
    """Throws off a ball that touches it: a bumper, or a slingshot's rubber."""

    speed: float
    """What it adds to the bounce, in m/s."""
    points: int
    noise: str


class Target(Component):
    """Drops into the table when it is hit."""


class Rollover(Component):
    lit: bool = False


class Rail(Component):
    """A steel guide."""


class Drain(Component):
    """Where balls are lost."""


def add_rail(world: World, points: Sequence[Sequence[float]]) -> None:
    steel = Collider(Chain(points, radius=0.003), friction=0.02, restitution=0.3)
    world.spawn(Rail(), steel, Look(color=STEEL, z=2))


def add_gate(world: World, place: Vec2, angle: float) -> None:
    """It lets a ball up out of a lane, and turns one that comes the other way back into play."""
    flap = Collider(Box(0.046, 0.003), one_way=True, friction=0, restitution=0.32)
    world.spawn(Position(place), Rotation(angle), flap, Look(color=CYAN))


def add_cabinet(world: World) -> None:
    rim = [(RIGHT, -0.1), *arc(DOME, DOME_RADIUS, 0, math.pi), (LEFT, -0.1)]
    for glow in (0.009, 0.017):
        halo = [
            (RIGHT + glow, -0.1),
            *arc(DOME, DOME_RADIUS + glow, 0, math.pi),
            (LEFT - glow, -0.1),
        ]
        world.spawn(Look(Polygon(halo), color=PINK + "38", z=-9))
    world.spawn(Look(Polygon(rim), color="#191c3d", z=-8))
    for ring in range(1, 6):
        world.spawn(Position(0, 0.46), Look(Circle(0.04 * ring), color="#8f7bff0c", z=-7))
    add_rail(world, rim)
    add_rail(world, [(DIVIDER, -0.1), (DIVIDER, GATE_Y)])
    add_gate(world, Vec2(0.266, GATE_Y + 0.015), 0.7)
    world.spawn(Drain(), Position(0, -0.08), Collider(Box(1, 0.06), sensor=True))


def add_orbit(world: World) -> None:
    """The lane round the left of the dome, and the curves that keep balls off the sides."""
    add_gate(world, DOME + Vec2(DOME_RADIUS - 0.022, 0).rotated(2.25), 2.25 - math.pi)
    add_rail(world, [*arc(DOME, DOME_RADIUS - 0.043, 2.25, math.pi), (LEFT + 0.043, 0.6)])
    add_rail(world, arc((LEFT + 0.2, 0.53), 0.2, math.pi, 3.85))
    add_rail(world, [(DIVIDER, 0.45), (0.215, 0.4), (DIVIDER, 0.375)])


def add_rollovers(world: World) -> None:
    for post in range(4):
        x = DOME.x + 0.046 * (post - 1.5)
        add_rail(world, [(x, 0.83), (x, 0.87)])
        if post:
            lamp = Collider(Circle(0.008), sensor=True), Look(color=UNLIT, z=-1)
            world.spawn(Rollover(), Position(x - 0.023, 0.85), *lamp)


def add_bumpers(world: World) -> None:
    for offset in ((-0.062, 0.04), (0.062, 0.04), (0, -0.055)):
        place, look = DOME + offset, Look(color=PINK, outline="white", outline_width=2.5)
        world.spawn(Kicker(0.7, 100, "blip"), Position(place), Collider(Circle(0.028)), look)
        world.spawn(Position(place), Look(Circle(0.013), color="#ffe3ec", z=1))


def add_targets(world: World) -> None:
    for number in range(4):
        place = Position(DIVIDER - 0.012, 0.485 + 0.042 * number)
        world.spawn(Look(Capsule(0.012, 0.036, offset=place), color=UNLIT, z=-1))
        world.spawn(Target(), place, Collider(Capsule(0.012, 0.036)), Look(color="#ffc857"))


def add_slingshot(world: World, side: int) -> None:
    """With the guide that takes a ball behind it to the flipper. `side` is -1 or 1."""
    top, back, foot = ((side * x, y) for x, y in ((0.17, 0.32), (0.17, 0.232), (0.118, 0.2)))
    add_rail(world, [top, back, foot])
    world.spawn(Look(Polygon([top, back, foot]), color="#6a4bd8"))
    rubber = Collider(Segment(Vec2(*top) - (side * 0.003, 0.008), foot, radius=0.004))
    world.spawn(Kicker(0.6, 10, "knock"), rubber, Look(color="white", z=3))
    bend = arc((0.16, 0.235), 0.05, 0, -1.0)
    add_rail(world, [(side * x, y) for x, y in [(0.21, 0.32), *bend, (0.101, 0.1355)]])


def add_table(world: World) -> None:
    for add in (add_cabinet, add_orbit, add_rollovers, add_bumpers, add_targets):
        add(world)
    for side in (-1, 1):
        add_slingshot(world, side)
