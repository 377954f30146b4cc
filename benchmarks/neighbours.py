"""A force between neighbours beside SciPy's k-d tree, and the games that are built on one."""

import math
from functools import partial
from time import perf_counter

import numpy as np

from stunecs import Mass, Position, World, normalized
from stunecs.tools import catalogue

from .free_bodies import Steps
from .harness import Limit, Row, Target

COUNT, NEIGHBOURS = 20_000, 14
PLACES = np.random.default_rng(1).uniform(0, math.sqrt(COUNT * math.pi / NEIGHBOURS), (COUNT, 2))
DT, STIFFNESS = 1 / 60, 0.01  # so weak that the neighbours stay as many


def on_stunecs() -> Steps:
    def repel(bodies):
        near = bodies.pairs(within=1)
        return near.total(STIFFNESS * (near.distance - 1) * normalized(near.offset))

    with World(gravity=(0, 0)) as world:
        world.spawn_many(Position.many(PLACES), Mass(1))
        world.add_force(repel)
        world.step()
        yield world.step


def on_scipy() -> Steps:
    from scipy.spatial import cKDTree

    x, v = PLACES.copy(), np.zeros((COUNT, 2))

    def step():
        a, b = cKDTree(x).query_pairs(1, output_type="ndarray").T
        offset = x[b] - x[a]
        distance = np.sqrt(np.einsum("ij,ij->i", offset, offset))[:, None]
        push = STIFFNESS * (distance - 1) * offset / distance
        for axis, part in enumerate(push.T):
            v[:, axis] += DT * (np.bincount(a, part, COUNT) - np.bincount(b, part, COUNT))
        x[:] += DT * v

    step()
    yield step


def share_of_real_time(name: str) -> Steps:
    with catalogue.builder(name)() as world:
        world.run(seconds=8)

        def measure() -> float:
            start = perf_counter()
            world.run(seconds=0.1)
            return (perf_counter() - start) * 1000

        yield measure


ROWS = [
    Row(
        "pairs",
        f"a force between {COUNT:,} bodies with {NEIGHBOURS} neighbours each",
        {"stunecs": on_stunecs, "cKDTree and NumPy": on_scipy},
        [Target("cKDTree and NumPy", must=2.5, goal=6)],
    ),
    *(
        Row(
            name,
            f"the steps of `{name}`, as a share of real time",
            {"stunecs": partial(share_of_real_time, name)},
            [Limit("stunecs", must=100)],
            unit="%",
            burst=2,
        )
        for name in ("flock", "water")
    ),
]
