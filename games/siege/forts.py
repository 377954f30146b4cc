"""The forts, and what they are built of."""

from typing import NamedTuple

from stunecs import (
    Box,
    Circle,
    Collider,
    Component,
    DistanceJoint,
    HingeJoint,
    Look,
    Mass,
    Parent,
    Polygon,
    Position,
    Shape,
    WeldJoint,
    World,
)


class Material(NamedTuple):
    density: float
    """In kg/m²."""
    toughness: float
    """The impulse that it takes before it breaks, in N s."""
    color: str
    edge: str


WOOD = Material(14, 110, "#d09a5b", "#7c4f27")
STONE = Material(40, 520, "#9aa3b2", "#565e6e")
GLASS = Material(10, 30, "#bfeaffb0", "#f0fbff")
ROOF = Material(8, 110, "#d8574a", "#86302a")
GOBLIN_RADIUS = 0.5


class Breakable(Component):
    toughness: float
    damage: float = 0.0


class Goblin(Component):
    """Knock out all of these to take a fort."""


def block(world: World, material: Material, x: float, y: float, shape: Shape) -> int:
    look = Look(color=material.color, outline=material.edge, outline_width=1.5)
    body = Position(x, y), Mass(material.density * shape.area), Collider(shape, friction=0.7)
    return world.spawn(Breakable(material.toughness), *body, look)


def post(world: World, material: Material, x: float, floor: float, height: float = 2.2) -> int:
    return block(world, material, x, floor + height / 2, Box(0.4, height))


def beam(world: World, material: Material, x: float, floor: float, width: float = 3.2) -> int:
    return block(world, material, x, floor + 0.2, Box(width, 0.4))


def storey(world: World, material: Material, x: float, floor: float, nailed: bool = False) -> float:
    """Two posts and a beam. Returns the height of its top."""
    posts = {side: post(world, material, x + side, floor) for side in (-1.2, 1.2)}
    top = beam(world, material, x, floor + 2.2)
    for side, upright in posts.items() if nailed else ():
        world.spawn(WeldJoint(upright, top, at=(x + side, floor + 2.2), break_force=2500))
    return floor + 2.6


def roof(world: World, x: float, floor: float) -> None:
    block(world, ROOF, x, floor, Polygon([(-1.7, 0), (1.7, 0), (0, 1.4)]))


def rock(world: World, x: float, y: float, shape: Shape) -> int:
    look = Look(color="#6d6875", outline="#47434f")
    return world.spawn(Position(x, y), Collider(shape, friction=0.8), look)


def goblin(world: World, x: float, floor: float) -> None:
    collider = Collider(Circle(GOBLIN_RADIUS), friction=0.8, rolling_resistance=0.3)
    skin = Look(color="#7ed957", outline="#35702a", z=2)
    body = Position(x, floor + GOBLIN_RADIUS), Mass(5), collider
    head = world.spawn(Goblin(), Breakable(16), *body, skin)
    sides = (-1, 1)
    ears = [Polygon([(0.35 * s, 0.3), (0.88 * s, 0.5), (0.45 * s, -0.08)]) for s in sides]
    world.spawn(Parent(head), Look(ears, "#6cc24a", outline="#35702a", outline_width=1.5, z=1))
    world.spawn(Parent(head), Look([Circle(0.15, offset=(0.2 * s, 0.1)) for s in sides], z=3))
    pupils = [Circle(0.07, offset=(0.2 * s - 0.05, 0.1)) for s in sides]
    world.spawn(Parent(head), Look([*pupils, Box(0.36, 0.07, offset=(0, -0.22))], "#1d2b1a", z=4))


def watchtower(world: World) -> None:
    goblin(world, 24, 0)
    first = storey(world, WOOD, 24, 0, nailed=True)
    second = storey(world, GLASS, 24, first)
    goblin(world, 24, second)
    roof(world, 24, storey(world, WOOD, 24, second))
    goblin(world, 29, storey(world, WOOD, 29, 0))


def rope_bridge(world: World) -> None:
    left, right = (rock(world, x, 2, Box(1.6, 4)) for x in (19.2, 28.8))
    planks = [beam(world, WOOD, 20.5 + n, 3.6, width=1) for n in range(8)]
    for n, (a, b) in enumerate(zip([left, *planks], [*planks, right], strict=True)):
        world.spawn(HingeJoint(a, b, at=(20 + n, 3.8), break_force=14_000))
    for x in (22.5, 25.5):
        goblin(world, x, 4)
    post(world, STONE, 19.2, 4)
    goblin(world, 32, storey(world, GLASS, 32, storey(world, STONE, 32, 0)))


def citadel(world: World) -> None:
    for level in range(4):
        block(world, STONE, 18, 0.5 + level, Box(1, 1))
    for x in (22, 30):
        floor = storey(world, STONE, x, 0)
        goblin(world, x, floor)
        top = storey(world, WOOD, x, floor, nailed=True)
        roof(world, x, storey(world, GLASS, x, top))
    gallows = rock(
        world, 33.5, 0, Polygon([(0, 0), (0.6, 0), (0.6, 12.6), (-9, 12.6), (-9, 12), (0, 12)])
    )
    cradle = beam(world, WOOD, 26, 7, width=2.4)
    for side in (-1, 1):
        hook, eye = (side - 7.5, 12), (side, 0)
        world.spawn(
            DistanceJoint(gallows, cradle, rope=True, offset_a=hook, offset_b=eye, break_force=1500)
        )
    goblin(world, 26, 7.4)
    goblin(world, 26, 0)


FORTS = [
    ("The watchtower", watchtower, 3),
    ("The rope bridge", rope_bridge, 4),
    ("The citadel", citadel, 5),
]
"""Each with the number of stones that the player gets."""
