"""A boat on 2,000 drops of water, by smoothed-particle hydrodynamics. Stir it with the mouse."""

import math

import numpy as np

from stunecs import (
    Bodies,
    Box,
    Circle,
    Collider,
    Component,
    Density,
    FixedRotation,
    Fixture,
    Hint,
    Look,
    Mass,
    Parent,
    Polygon,
    Position,
    Text,
    World,
    dot,
    normalized,
)

COLUMNS, ROWS, SPACING = 100, 20, 0.12
WIDTH, HEIGHT = 14.0, 8.0
REACH = 2.2 * SPACING
DENSITY = 1000.0  # kg/m²
SOUND = 17.0  # m/s. Far below real water's, which would need far shorter steps.
VISCOSITY = 0.06
MOST_CRATES = 12
BLUES = ["#3d9bf0", "#47a6f5", "#3690e6"]


class Drop(Component):
    """A parcel of water."""


class Hand(Component):
    """Pushes the water away while the button is held."""

    strength: float = 0.0


class Crate(Component):
    """Dropped in by the player."""


def pressure(drops: Bodies) -> np.ndarray:
    """One pass sums the densities, and the other the pushes. The kernel is Wendland's."""
    near, mass = drops.pairs(within=REACH), DENSITY * SPACING**2
    peak, q = 7 * mass / (math.pi * REACH**2), near.distance / REACH
    cube = (1 - q) * (1 - q) * (1 - q)
    weight = peak * cube * (1 - q) * (1 + 4 * q)
    density = peak + near.total(weight, weight)
    ours, theirs = near.sides(SOUND**2 * np.maximum(density - DENSITY, 0) / density**2)
    # Monaghan's artificial viscosity resists only an approach.
    closing = np.maximum(dot(near.a.velocity - near.b.velocity, near.offset), 0)
    viscous = VISCOSITY * SOUND / (DENSITY * REACH) * closing / (q * q + 0.01)
    return near.total(-20 * mass * peak / REACH**2 * cube * (ours + theirs + viscous) * near.offset)


def stir(drops: Bodies) -> np.ndarray:
    near = drops.pairs(within=1.2, others=drops.others(Hand))
    return near.total(-near.b[Hand].strength * near.a.mass * normalized(near.offset))


def control(world: World, dt: float) -> None:
    mouse = world.input.mouse
    for _, (position, hand, look) in world.query(Position, Hand, Look):
        position.set(mouse)
        hand.strength = 30.0 * world.input.held("mouse_left")
        look.opacity = 0.6 if hand.strength else 0.0
    in_tank = abs(mouse.x) < WIDTH / 2 and 0 < mouse.y < HEIGHT
    if world.input.pressed("crate") and in_tank and not world.overlapping(Circle(0.6), mouse):
        look = Look(color="#d09a5b", outline="#7a5426", z=1)
        world.spawn(Position(*mouse), Density(450), Collider(Box(0.8, 0.8)), look, Crate())
        for oldest, _ in world.query(Crate)[:-MOST_CRATES]:
            world.despawn(oldest)


def add_boat(world: World) -> None:
    hull = Polygon([(-1.5, 0.4), (-1.1, -0.35), (1.0, -0.35), (1.7, 0.4)])
    keel = Fixture(Box(1.6, 0.12, offset=(0, -0.41)), relative_density=3)
    look = Look(color="#ff6b81", outline="#ffe3e8", z=2)
    boat = world.spawn(Position(0, 3.2), Density(330), Collider([hull, keel]), look)
    world.spawn(Parent(boat, (0, 1.5)), Look(Box(0.07, 2.2), "#d09a5b", z=1))
    for sail in ([(-0.1, 0.6), (-0.1, 2.5), (-1.3, 0.6)], [(0.1, 0.6), (0.1, 2.2), (1.3, 0.6)]):
        world.spawn(Parent(boat), Look(Polygon(sail), "#f2f4fa", z=1))


def build() -> World:
    world, dice = World(dt=1 / 150, sleep=False), np.random.default_rng(1)
    sides = [Box(2, 2 * HEIGHT, offset=(x * (WIDTH / 2 + 1), HEIGHT / 2)) for x in (-1, 1)]
    ends = [Box(WIDTH, 2, offset=(0, y)) for y in (-1, HEIGHT + 4)]
    world.spawn(Collider(sides + ends, friction=0), Look(color="#39445c", z=3))
    grid = np.indices((COLUMNS, ROWS)).reshape(2, -1).T + dice.uniform(0.49, 0.51, (2000, 2))
    world.spawn_many(
        Position.many(grid * SPACING - (WIDTH / 2, 0)),
        Mass(DENSITY * SPACING**2),
        Collider(Circle(SPACING / 2), friction=0, group=1),  # for the walls and the boat
        FixedRotation(),
        Drop(),
        Look.many(shape=Circle(0.9 * SPACING), color=dice.choice(BLUES, 2000).tolist()),
    )
    add_boat(world)
    world.spawn(Hand(), Look(Circle(1.2), None, outline="#f2f4fa", opacity=0, z=4))
    world.add_force(pressure, Drop)
    world.add_force(stir, Drop)
    world.input.bind("crate", "mouse_right", "space")
    world.add_processor(control)

    world.input.window_keys = True  # which a page has off at first
    words = "Press to push the water     Right button or Space drops a crate     R starts again"
    hint = Hint(words, touch="Press to push the water     {crate} drops one where you last pressed")
    world.spawn(hint, Text(anchor="top", size=14, width=900, color="#97a3ba", z=5))
    world.camera.background = "#141b2c"
    world.camera.show(-WIDTH / 2 - 0.4, -0.5, WIDTH / 2 + 0.4, HEIGHT)
    return world
