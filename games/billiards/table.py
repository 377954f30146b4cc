"""A nine-foot pool table and its balls, at their real sizes."""

import math

import numpy as np
from numpy.typing import ArrayLike

from stunecs import (
    Bodies,
    Box,
    Capsule,
    Circle,
    Collider,
    Component,
    ForceProcessor,
    Look,
    Mass,
    Parent,
    Polygon,
    Position,
    Segment,
    Text,
    Vec2,
    World,
)

LENGTH, WIDTH = 2.54, 1.27  # m, between the cushions
RADIUS, MASS = 0.028575, 0.17  # m and kg
CORNER_MOUTH, SIDE_MOUTH, CUSHION = 0.125, 0.14, 0.05
RESTITUTION = 0.93
ROLLING, SCRUB = 0.22, 0.5  # m/s², and 1/s

HEAD_SPOT, FOOT_SPOT = Vec2(-LENGTH / 4, 0), Vec2(LENGTH / 4, 0)
POCKETS = [
    *(Vec2(x * (LENGTH / 2 + 0.018), y * (WIDTH / 2 + 0.018)) for x in (-1, 1) for y in (-1, 1)),
    *(Vec2(0, y * (WIDTH / 2 + 0.055)) for y in (-1, 1)),
]
POCKET_RADIUS = 0.068

IVORY = "#f7f3e6"
COLORS = [IVORY, "#f5c518", "#2560d8", "#e0312e", "#7b3fb5", "#f47b20", "#18b562", "#8c2a22"]
COLORS += ["#1a1a1f", "#f5c518"]


class Ball(Component):
    number: int


class Pocket(Component):
    """Takes a ball once its middle is over the hole."""


class Cushion(Component):
    """The rubber along the rails."""


class Cloth(ForceProcessor):
    """Steady rolling resistance, and a share of the speed for what skidding takes."""

    requires = (Ball,)

    def damping(self, bodies: Bodies) -> tuple[ArrayLike, ArrayLike]:
        return ROLLING / np.maximum(bodies.speed, 1e-9) + SCRUB, (0.0, 0.0)


def add_ball(world: World, number: int, place: Vec2) -> int:
    collider = Collider(Circle(RADIUS), friction=0, restitution=RESTITUTION)
    ball = world.spawn(Ball(number), Position(*place), Mass(MASS), collider)
    world.spawn(
        Parent(ball, (0.006, -0.008), upright=True), Look(Circle(RADIUS), "#00000048", z=-1)
    )
    paint(world, ball, number)
    return ball


def paint(world: World, ball: int, number: int) -> None:
    world.add(ball, Look(Circle(RADIUS), IVORY if number == 9 else COLORS[number], z=1))
    if number == 9:
        world.spawn(Parent(ball), Look(Capsule(2 * RADIUS, 1.3 * RADIUS), COLORS[9], z=1))
    if number:
        figure = Text(str(number), color="#111", font="bold", height=0.028, z=2)
        world.spawn(Parent(ball), Look(Circle(0.56 * RADIUS), IVORY, z=2), figure)
    world.spawn(Parent(ball, (-0.013, 0.016), upright=True), Look(Circle(0.005), "#ffffffa0", z=3))


def rack(world: World) -> None:
    """A diamond with the 1 in front and the 9 in the middle. No real rack is quite perfect."""
    rest = world.random.sample(range(2, 9), 7)
    numbers = iter([1, *rest[:3], 9, *rest[3:]])
    for row, count in enumerate((1, 2, 3, 2, 1)):
        for seat in range(count):
            place = Vec2(row * math.sqrt(3), 2 * seat - count + 1) * (RADIUS + 0.0002)
            slip = Vec2(world.random.uniform(0, 0.00015), 0).rotated(
                world.random.uniform(0, math.tau)
            )
            add_ball(world, next(numbers), FOOT_SPOT + place + slip)
    add_ball(world, 0, HEAD_SPOT)


def respot(world: World, number: int, spot: Vec2) -> None:
    """Put a ball on its spot, or as near behind it as there is room."""
    way = Vec2(RADIUS / 2 if spot.x > 0 else -RADIUS / 2, 0)
    while world.overlapping(Circle(1.05 * RADIUS), spot, sensors=False):
        spot += way
        if abs(spot.x) > LENGTH / 2 - RADIUS:
            way = -way
    add_ball(world, number, spot)


def cushions() -> list[Polygon]:
    """Six strips of rubber, whose ends slope away into the pockets."""
    x, y, deep = LENGTH / 2, WIDTH / 2, CUSHION
    corner, side = CORNER_MOUTH / math.sqrt(2), SIDE_MOUTH / 2
    long = [
        (side, y),
        (x - corner, y),
        (x - corner + 1.2 * deep, y + deep),
        (side - 0.012, y + deep),
    ]
    jaws = [(x, y - corner), (x + deep, y - corner + 1.2 * deep)]
    short = [*jaws, *((a, -b) for a, b in reversed(jaws))]
    strips = [(long, across, up) for across in (-1, 1) for up in (-1, 1)]
    strips += [(short, across, 1) for across in (-1, 1)]
    return [Polygon([(across * a, up * b) for a, b in strip]) for strip, across, up in strips]


def rounded(width: float, height: float, radius: float) -> Polygon:
    corners = [(1, 1), (-1, 1), (-1, -1), (1, -1)]
    return Polygon(
        Vec2(x * (width / 2 - radius), y * (height / 2 - radius))
        + Vec2(radius, 0).rotated((quarter + step / 8) * math.pi / 2)
        for quarter, (x, y) in enumerate(corners)
        for step in range(9)
    )


def add_table(world: World) -> None:
    world.camera.show(-1.56, -0.95, 1.56, 1.0)
    world.camera.background = "#14121a"
    width, height = LENGTH + 2 * CUSHION, WIDTH + 2 * CUSHION
    world.spawn(
        Position(0.015, -0.025), Look(rounded(width + 0.2, height + 0.2, 0.1), "#0008", z=-9)
    )
    world.spawn(
        Look(rounded(width + 0.17, height + 0.17, 0.09), "#5b331d", outline="#8a5530", z=-8)
    )
    world.spawn(Look(Box(width, height), "#13694a", z=-7))
    for ring in range(14):  # the lamp's pool of light
        world.spawn(Look(Capsule(2.5 - 0.085 * ring, 1.25 - 0.075 * ring), "#b0ffd004", z=-6))
    world.spawn(
        Look(Segment(HEAD_SPOT - (0, WIDTH / 2), HEAD_SPOT + (0, WIDTH / 2)), "#fff1", z=-5)
    )
    world.spawn(Position(*FOOT_SPOT), Look(Circle(0.006), "#fff4", z=-5))
    sights = [
        (LENGTH * n / 8, up * (height / 2 + 0.045)) for n in (-3, -2, -1, 1, 2, 3) for up in (-1, 1)
    ]
    sights += [(end * (width / 2 + 0.045), WIDTH * n / 4) for n in (-1, 0, 1) for end in (-1, 1)]
    world.spawn(Look([Circle(0.007, offset=sight) for sight in sights], "#ecdcb8", z=-5))
    for place in POCKETS:
        hole = Look(Circle(POCKET_RADIUS), "#07070a", outline="#2b1a10", outline_width=3, z=-4)
        world.spawn(
            Pocket(), Position(*place), Collider(Circle(POCKET_RADIUS - RADIUS), sensor=True), hole
        )
    world.spawn(Cushion(), Collider(cushions(), friction=0), Look(color="#0d5239", z=-3))
    world.add_processor(Cloth())
