"""Bodies that touch nothing: gravity alone, with churn, with a custom drag, and their memory."""

import tracemalloc
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import esper
import numpy as np

from stunecs import Mass, Position, Velocity, World

from . import plain_esper
from .calls import beside_release
from .harness import Limit, Row, Side, Target

COUNT = 100_000
CHURN = 10
# A side's first few steps refill the processor's cache after the other sides' turns.
BURST = 30

Steps = Iterator[Callable[[], Any]]


def scatter(count: int) -> Any:
    """One row of x, y, vx, vy and mass per body."""
    return np.random.default_rng(1).uniform((-50, -50, -5, -5, 1), (50, 50, 5, 5, 3), (count, 5))


def spawn_scattered(world: World, count: int) -> list[int]:
    x, y, vx, vy, mass = scatter(count).T
    return world.spawn_many(Position.many(x, y), Velocity.many(vx, vy), Mass.many(mass))


def ours(count: int = COUNT, *, drag: bool = False, churn: int = 0, plain: bool = False) -> Steps:
    with World() as world:
        living = deque(spawn_scattered(world, count))
        if drag:
            world.add_force(lambda bodies: -0.01 * bodies.speed * bodies.velocity)

        spawn: Callable[..., int] = esper.create_entity if plain else world.spawn
        despawn = esper.delete_entity if plain else world.despawn

        def step() -> None:
            world.activate()
            for _ in range(churn):
                despawn(living.popleft())
                living.append(spawn(Position(0.0, 0.0), Velocity(1.0, 2.0), Mass(1.0)))
            world.step()

        step()
        yield step


def on_esper(count: int = COUNT, *, drag: bool = False, churn: int = 0) -> Steps:
    with plain_esper.world(*([plain_esper.Drag()] if drag else [])) as process:
        living = deque(plain_esper.spawn(*body) for body in scatter(count).tolist())

        def step() -> None:
            plain_esper.activate()
            for _ in range(churn):
                esper.delete_entity(living.popleft(), immediate=True)
                living.append(plain_esper.spawn(0.0, 0.0, 1.0, 2.0, 1.0))
            process()

        step()
        yield step


def on_pymunk(count: int = COUNT) -> Steps:
    import pymunk

    space = pymunk.Space()
    space.gravity = (0, -9.8)
    for x, y, vx, vy, mass in scatter(count).tolist():
        body = pymunk.Body(mass, 1.0)
        body.position, body.velocity = (x, y), (vx, vy)
        space.add(body)
    yield partial(space.step, plain_esper.DT)


def bytes_per_body(side: Side) -> Steps:
    """What a side holds once it has stepped. NumPy reports its buffers to tracemalloc too."""

    def weigh() -> float:
        tracemalloc.start()
        try:
            with contextmanager(side)():
                return tracemalloc.get_traced_memory()[0] / COUNT
        finally:
            tracemalloc.stop()

    yield weigh


ROWS = [
    Row(
        "free",
        f"{COUNT:,} free bodies under gravity",
        {"stunecs": ours, "esper": on_esper, "pymunk": on_pymunk},
        [Target("esper", must=60, goal=100), Target("pymunk", must=7)],
        rounds=6,
        burst=BURST,
    ),
    Row(
        "million",
        "a million free bodies",
        {"stunecs": partial(ours, 1_000_000)},
        [Limit("stunecs", goal=1000 / 60)],
    ),
    Row(
        "churn",
        f"{COUNT:,} free bodies, {CHURN} spawns and despawns per step",
        {"stunecs": partial(ours, churn=CHURN), "no churn": ours},
        [Target("no churn", must=0.5, goal=1)],
        rounds=20,
        burst=BURST,
    ),
    Row(
        "esper-churn",
        "the same churn through plain esper calls, which make stunecs rescan",
        {
            "stunecs": partial(ours, churn=CHURN, plain=True),
            "esper": partial(on_esper, churn=CHURN),
        },
        [Target("esper")],
        rounds=3,
        burst=3,
    ),
    Row(
        "drag",
        f"{COUNT:,} free bodies with a custom quadratic drag",
        {"stunecs": partial(ours, drag=True), "esper": partial(on_esper, drag=True)},
        [Target("esper", must=25, goal=60)],
        rounds=6,
        burst=BURST,
    ),
    Row(
        "light-drag",
        "10,000 free bodies with that drag, which 0.2.0 never checked for stiffness",
        beside_release(partial(ours, 10_000, drag=True), burst=BURST),
        [Target("0.2.0", must=1)],
        rounds=20,
        burst=BURST,
        unit="ms",
    ),
    Row(
        "small",
        "50 free bodies: the fixed cost of a step",
        {
            "stunecs": partial(ours, 50),
            "esper": partial(on_esper, 50),
            "pymunk": partial(on_pymunk, 50),
        },
        [Target("esper"), Target("pymunk")],
        rounds=50,
        burst=100,
    ),
    Row(
        "memory",
        "memory per free body",
        {"stunecs": partial(bytes_per_body, ours), "esper": partial(bytes_per_body, on_esper)},
        [Target("esper", must=1 / 1.5, goal=1)],
        rounds=1,
        burst=1,
        unit="bytes",
    ),
]
