"""5,000 boids keep apart, keep together and fly alike. The mouse is a hawk."""

from typing import Any

import numpy as np

from stunecs import (
    Bodies,
    Circle,
    Component,
    Hint,
    Look,
    Mass,
    Polygon,
    Position,
    Rotation,
    Stage,
    Text,
    Velocity,
    World,
    WrapAround,
    normalized,
)
from stunecs.portable import atan2

BOIDS, HALF = 5000, np.array([48.0, 30.0])
SIGHT, ROOM, FEAR = 1.6, 0.8, 9.0  # metres
CRUISE = 8.0  # m/s
COLORS = ["#7fd1ff", "#5fb0f0", "#a8ecff", "#8ff0d4", "#f2f4fa"]


class Hawk(Component):
    """What the boids flee."""


def flock(boids: Bodies) -> Any:
    near = boids.pairs(within=SIGHT)
    crowding = np.maximum(1 - near.distance / ROOM, 0)
    apart = near.total(-crowding * normalized(near.offset))
    together = near.total(near.offset)
    alike = near.total(near.b.velocity - near.a.velocity)
    cruise = CRUISE * normalized(boids.velocity) - boids.velocity
    return 30 * apart + (6 * together + 4 * alike) / (1 + near.total(1, 1)) + 2 * cruise


def flee(boids: Bodies) -> Any:
    near = boids.pairs(within=FEAR, others=boids.others(Hawk))
    return near.total(-90 * (1 - near.distance / FEAR) * normalized(near.offset))


def hunt(world: World, dt: float) -> None:
    for _, (position, _) in world.query(Position, Hawk):
        position += (world.input.mouse - position) * min(12 * dt, 1)


def face_ahead(world: World, dt: float) -> None:
    with world.arrays(Velocity, Rotation) as boids:
        boids.angle = atan2(boids.vy, boids.vx)


def build() -> World:
    world, dice = World(gravity=(0, 0)), np.random.default_rng(1)
    world.spawn(WrapAround((*-HALF, *HALF)))
    dart = Polygon([(0.42, 0), (-0.28, 0.17), (-0.28, -0.17)])
    world.spawn_many(
        Position.many(dice.uniform(-HALF, HALF, (BOIDS, 2))),
        Velocity.many(CRUISE * normalized(dice.uniform(-1, 1, (BOIDS, 2)))),
        Mass(1),
        Rotation(),
        Look.many(shape=dart, color=dice.choice(COLORS, BOIDS).tolist()),
    )
    world.spawn(Hawk(), Look(Circle(0.9), "#ff6b81", outline="#ffd0d8", z=1))
    world.add_force(flock)
    world.add_force(flee)
    world.add_processor(hunt)
    world.add_processor(face_ahead, Stage.LATE)

    world.input.window_keys = True  # which a page has off at first
    hint = Hint(
        f"{BOIDS:,} boids. Chase them with the mouse.     P pauses     R starts again",
        touch=f"{BOIDS:,} boids. Chase them with a finger.",
    )
    world.spawn(hint, Text(anchor="bottom", size=14, width=900, backdrop="#0b1020d0"))
    world.camera.background, world.camera.letterbox = "#0b1020", True
    world.camera.show(*-HALF, *HALF)
    return world
