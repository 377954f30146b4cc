"""Snapshots beside a step, pymunk's `Space.copy()` and the last release, and their memory."""

import tracemalloc
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any

from stunecs import Circle, Collider, Lifetime, Look, Mass, Position, Processor, World

from .elsewhere import RELEASE, run_in, timed
from .engines import Pymunk, Stunecs, filled
from .harness import Limit, Row, Side, Target
from .piles import pile
from .small_game import _ours

Calls = Iterator[Callable[[], object]]

ROLLBACK_STEPS = 8
KEPT_STEPS = 600
_RELEASES = {"stunecs": None, "0.2.0": RELEASE}


def _there_and_back() -> Calls:
    with filled(Stunecs, pile(1000)) as engine:
        world: World = engine.world
        world.run(seconds=2)
        yield lambda: world.restore(world.snapshot())


def _space_copy() -> Calls:
    with filled(Pymunk, pile(1000)) as engine:
        for _ in range(120):
            engine.step()
        yield engine.world.copy


@dataclass
class Hits:
    count: int = 0


def _fire(world: World) -> None:
    place = Position(world.random.uniform(0.5, 4.5), 12)
    world.spawn(place, Mass(1), Collider(Circle(0.1)), Look(Circle(0.1)), Hits(), Lifetime(1.5))


def _count(world: World, bullet: int, other: int, contact: Any) -> None:
    world.get(bullet, Hits).count += 1


def _rollback() -> Calls:
    """What a networked game does when late input arrives: each step is kept again too."""
    with filled(Stunecs, pile(200)) as engine:
        world: World = engine.world
        world.every(0.1, _fire)
        world.on_collision(Hits, begin=_count)
        world.run(seconds=2)
        confirmed = world.snapshot()

        def frame() -> None:
            world.restore(confirmed)
            for _ in range(ROLLBACK_STEPS):
                world.step()
                world.snapshot()

        yield frame


@contextmanager
def small_game() -> Iterator[tuple[World, Callable[[], object]]]:
    with contextmanager(_ours)() as step:
        yield Processor().world, step


def _while_rewindable(timed_call: str) -> Iterator[Callable[[], float]]:
    """The small game keeps each step, and goes back one in every four. One call is timed."""
    with small_game() as (world, step):
        past = deque([world.snapshot()], maxlen=KEPT_STEPS)
        taken = {}

        def call(name: str, function: Callable[..., Any], *arguments: Any) -> Any:
            start = perf_counter()
            result = function(*arguments)
            taken[name] = perf_counter() - start
            return result

        def play() -> float:
            for _ in range(4):
                call("step", step)
                past.append(call("snapshot", world.snapshot))
            call("restore", world.restore, past[-2])
            return taken[timed_call] * 1e6

        for _ in range(KEPT_STEPS):
            play()
        yield play


def _kept_megabytes() -> Iterator[Callable[[], float]]:
    def measure() -> float:
        with small_game() as (world, step):
            tracemalloc.start()
            past = [(step(), world.snapshot()) for _ in range(KEPT_STEPS)]
            megabytes = tracemalloc.get_traced_memory()[0] / 1e6
            tracemalloc.stop()
            del past
        return megabytes

    yield measure


def _beside_the_release(side: Callable[[], Calls], burst: int) -> dict[str, Side]:
    return {name: run_in(where, timed(side), burst) for name, where in _RELEASES.items()}


ROWS = [
    Row(
        "small_snapshot",
        "the 50-body game's snapshot and its restore, beside its step",
        {name: partial(_while_rewindable, name) for name in ("step", "snapshot", "restore")},
        [Target("step", must=1, goal=1 / 0.3, ours=name) for name in ("snapshot", "restore")],
        burst=50,
        unit="µs",
    ),
    Row(
        "rewind_memory",
        f"the memory of that game's last {KEPT_STEPS} steps",
        {name: run_in(where, _kept_megabytes) for name, where in _RELEASES.items()},
        [Target("0.2.0", must=1)],
        rounds=1,
        burst=1,
        unit="MB",
    ),
    Row(
        "snapshot",
        "snapshot plus restore of 1,000 balls in a bin, beside one Space.copy()",
        _beside_the_release(_there_and_back, 3) | {"pymunk": timed(_space_copy)},
        [Target("pymunk", must=20), Target("0.2.0", must=1)],
        rounds=5,
        burst=3,
        unit="ms",
    ),
    Row(
        "rollback",
        f"restore a game of 200 bodies, then take {ROLLBACK_STEPS} steps and a snapshot of each",
        _beside_the_release(_rollback, 5),
        [Limit("stunecs", must=1000 / 60), Target("0.2.0", must=1)],
        unit="ms",
    ),
]
