"""What a game calls all the time: rays, spawns, characters, fields, and building a level."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from time import perf_counter
from timeit import Timer
from typing import Any

import numpy as np

from stunecs import (
    Box,
    Capsule,
    Character,
    Circle,
    Collider,
    HingeJoint,
    Mass,
    Polygon,
    Position,
    World,
)

from .elsewhere import RELEASE, run_in, timed
from .engines import Body, Engine, Pymunk, Stunecs, filled
from .harness import Limit, Row, Side, Target

Calls = Iterator[Callable[[], Any]]

RAYS = 1000
"""A call of each ray row casts this many, so its milliseconds are a ray's microseconds."""


def _obstacles() -> list[Body]:
    places = np.random.default_rng(0).uniform(-50, 50, (1000, 2)).tolist()
    return [Body(x, y, 1, 1 if n % 2 else None, mass=0) for n, (x, y) in enumerate(places)]


def _rays() -> tuple[Any, Any]:
    """Each is 20 m long, and most hit something."""
    random = np.random.default_rng(1)
    starts, angles = random.uniform(-40, 40, (RAYS, 2)), random.uniform(0, math.tau, RAYS)
    return starts, starts + 20 * np.column_stack([np.cos(angles), np.sin(angles)])


def _one_by_one(kind: type[Engine]) -> Calls:
    rays = [*zip(*(map(tuple, ends.tolist()) for ends in _rays()), strict=True)]
    with filled(kind, _obstacles()) as engine:
        engine.step()
        if kind is Stunecs:
            yield lambda: [engine.world.raycast(start, end) for start, end in rays]
        else:
            from pymunk import ShapeFilter

            cast, every = engine.world.segment_query_first, ShapeFilter()
            yield lambda: [cast(start, end, 0, every) for start, end in rays]


def _in_a_batch() -> Calls:
    with filled(Stunecs, _obstacles()) as engine:
        yield partial(engine.world.raycast_many, *_rays())


_YARD = [Body(0, -0.5, 60, 1, mass=0), *(Body(x - 25, 0.25, 0.5) for x in range(50))]


def _our_spawns() -> Calls:
    with filled(Stunecs, _YARD) as engine:
        world, shape, living = engine.world, Circle(0.1), []

        def step() -> None:
            living.append(world.spawn(Position(len(living), 5), Mass(1), Collider(shape)))
            if len(living) > 5:
                world.despawn(living.pop(0))
            world.step()

        yield step


def _their_spawns() -> Calls:
    import pymunk

    with filled(Pymunk, _YARD) as engine:
        space, living = engine.world, []

        def step() -> None:
            body = pymunk.Body(1, 0.005)
            body.position = len(living), 5
            living.append((body, pymunk.Circle(body, 0.1)))
            space.add(*living[-1])
            if len(living) > 5:
                space.remove(*living.pop(0))
            space.step(1 / 60)

        yield step


WALKERS = 20


def _walkers() -> Calls:
    """The milliseconds that each adds to a step. They run to and fro over tiles, and jump."""
    with World(sleep=False) as world:
        for x in range(10 * WALKERS):
            world.spawn(Position(x, -0.5), Collider(Box(1, 1)))
        characters = [Character() for _ in range(WALKERS)]
        for number, character in enumerate(characters):
            world.spawn(Position(10 * number + 2, 0.9), Collider(Capsule(0.6, 1.8)), character)
        ticks = cycle(range(120))

        def step() -> float:
            tick = next(ticks)
            for character in characters:
                character.move, character.jump = (1 if tick < 60 else -1, 0), tick in (10, 11)
            start = perf_counter()
            world.step()
            return (perf_counter() - start) * 1000 / WALKERS

        yield step


def _build() -> None:
    """A lander with two legs over ten stretches of ground."""
    with World() as world:
        for x in range(10):
            world.spawn(Position(2 * x, 0.1 * (x % 3)), Collider(Box(2, 1)))
        hull = Polygon([(-0.5, 0.6), (-0.6, 0), (-0.6, -0.3), (0.6, -0.3), (0.6, 0), (0.5, 0.6)])
        lander = world.spawn(Position(10, 10), Mass(5), Collider(hull))
        for x in (9.4, 10.6):
            leg = world.spawn(Position(x, 9.4), Mass(0.1), Collider(Box(0.1, 0.5)))
            world.spawn(HingeJoint(lander, leg, (x, 9.7), lower=-0.4, upper=0.4, max_torque=40))
        world.step()


@dataclass(slots=True)
class _Slots:
    x: float = 0.0


def _field(ours: bool, statement: str) -> Calls:
    """Each side compiles its own code, since Python adapts that to the class that it sees."""
    with World() as world:
        at = world.get(world.spawn(Position()), Position) if ours else _Slots()
        timer = Timer("; ".join([statement] * 4), "at = given", globals={"given": at})
        yield partial(timer.timeit, 1000)


def _field_sides(statement: str) -> dict[str, Side]:
    return {
        "stunecs": partial(_field, True, statement),
        "a slot": partial(_field, False, statement),
    }


def _hills() -> None:
    top = [(x / 10, 5 + math.sin(x / 20) + 0.3 * math.sin(x / 1.7)) for x in range(1998)]
    with World() as world:
        world.spawn(Position(), Collider(Polygon([*top, (199.7, 0), (0, 0)])))
        world.step()


def _plain(job: Callable[[], None]) -> Calls:
    job()
    yield job


def beside_release(side: Side, burst: int) -> dict[str, Side]:
    """The same side under this stunecs and under 0.2.0, each in a process of its own."""
    homes = {"stunecs": None, "0.2.0": RELEASE}
    return {name: run_in(home, timed(side), burst) for name, home in homes.items()}


def _queries() -> Calls:
    with World() as world:
        living = world.spawn_many(Position(), count=10_000)

        def frame() -> None:
            world.despawn(living.pop(0))
            living.append(world.spawn(Position()))
            world.query(Position, without=Mass)

        yield frame


ROWS = [
    Row(
        "raycast",
        f"{RAYS:,} rays among 1,000 shapes, one by one",
        {"stunecs": partial(_one_by_one, Stunecs), "pymunk": partial(_one_by_one, Pymunk)},
        [Target("pymunk", must=1), Limit("stunecs", goal=3)],
    ),
    Row("rays", "the same in one batch", {"stunecs": _in_a_batch}, [Limit("stunecs", must=1)]),
    Row(
        "spawn",
        "a step of 50 resting balls, with one spawn and one despawn of a collider",
        {"stunecs": _our_spawns, "pymunk": _their_spawns},
        [Target("pymunk", must=1 / 2, goal=1)],
        rounds=40,
        burst=50,
    ),
    Row(
        "character",
        f"a step for each of {WALKERS} platform characters",
        {"stunecs": _walkers},
        [Limit("stunecs", must=0.05, goal=0.01)],
        burst=24,
        unit="ms",
    ),
    Row(
        "build",
        "a world of 13 bodies and 2 joints: built, stepped once and closed",
        beside_release(partial(_plain, _build), burst=20),
        [Target("0.2.0", must=2, goal=5)],
        burst=20,
        unit="ms",
    ),
    Row(
        "field",
        "adding to a field 4,000 times",
        _field_sides("at.x += 1.0"),
        [Target("a slot", must=1 / 4, goal=1 / 2.5)],
    ),
    Row(
        "bare-field",
        "reading and writing it as often, with no arithmetic",
        _field_sides("at.x = at.x"),
        [Target("a slot")],
    ),
    Row(
        "query",
        "a spawn and a despawn among 10,000 entities, and a query that finds them all",
        beside_release(_queries, burst=20),
        [Target("0.2.0", must=1)],
        burst=20,
        unit="ms",
    ),
    Row(
        "polygon",
        "a concave polygon of 2,000 points, from its points to its first step",
        {"stunecs": partial(_plain, _hills)},
        [Limit("stunecs", must=20)],
        rounds=1,
    ),
]
