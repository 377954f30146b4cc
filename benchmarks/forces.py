"""The built-in forces: how mutual gravitation grows, and drag beside a plain esper loop."""

from functools import partial

import numpy as np

from stunecs import Drag, Mass, MutualGravity, Position, World

from .free_bodies import COUNT, Steps, on_esper, spawn_scattered
from .harness import Row, Target


def cloud(count: int) -> Steps:
    with World(gravity=(0, 0)) as world:
        places = np.random.default_rng(1).normal(size=(count, 2))
        world.spawn_many(Position.many(places), Mass(1 / count))
        world.add_processor(MutualGravity(1, softening=0.01))
        world.step()
        yield world.step


def in_air() -> Steps:
    with World() as world:
        spawn_scattered(world, COUNT)
        world.add_processor(Drag(quadratic=0.01))
        world.step()
        yield world.step


ROWS = [
    Row(
        "gravitation",
        "mutual gravitation: ten times the bodies is 12.5 times the work at n log n",
        {"stunecs": partial(cloud, 100_000), "10,000 bodies": partial(cloud, 10_000)},
        [Target("10,000 bodies", must=1 / 15)],
        rounds=5,
        burst=2,
    ),
    Row(
        "air",
        f"{COUNT:,} free bodies with the built-in quadratic drag",
        {"stunecs": in_air, "esper": partial(on_esper, drag=True)},
        [Target("esper")],
        burst=10,
    ),
]
