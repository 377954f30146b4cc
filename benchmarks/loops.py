"""One piece of game logic, slowing every body, as a loop over entities and as arrays."""

from collections.abc import Callable
from functools import partial

import esper

from stunecs import Velocity, World

from . import plain_esper
from .free_bodies import Steps, scatter, spawn_scattered
from .harness import Row, Target


def one_by_one(world: World) -> None:
    for _, (velocity,) in world.query(Velocity):
        velocity.x *= 0.999
        velocity.y *= 0.999


def all_at_once(world: World) -> None:
    with world.arrays(Velocity) as bodies:
        bodies.velocity *= 0.999


def ours(count: int, logic: Callable[[World], None]) -> Steps:
    with World() as world:
        spawn_scattered(world, count)
        yield partial(logic, world)


def on_dataclasses(count: int) -> Steps:
    def logic() -> None:
        plain_esper.activate()
        for _, velocity in esper.get_component(plain_esper.Velocity):
            velocity.x *= 0.999
            velocity.y *= 0.999

    with plain_esper.world():
        for body in scatter(count).tolist():
            plain_esper.spawn(*body)
        yield logic


ROWS = [
    Row(
        f"loop-{count}",
        f"scaling {count:,} velocities",
        {
            "loop over views": partial(ours, count, one_by_one),
            "arrays": partial(ours, count, all_at_once),
            "esper": partial(on_dataclasses, count),
        },
        [Target("esper", ours="loop over views"), Target("esper", ours="arrays")],
        rounds=20,
    )
    for count in (50, 10_000)
]
