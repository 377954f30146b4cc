"""Snapshots beside pymunk's `Space.copy()`, and a rollback within one frame."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from stunecs import Circle, Collider, Lifetime, Look, Mass, Position, World

from .engines import Pymunk, Stunecs, filled
from .harness import Limit, Row, Target
from .piles import pile

Calls = Iterator[Callable[[], object]]

ROLLBACK_STEPS = 8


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


ROWS = [
    Row(
        "snapshot",
        "snapshot plus restore of 1,000 balls in a bin, beside one Space.copy()",
        {"stunecs": _there_and_back, "pymunk": _space_copy},
        [Target("pymunk", must=20)],
        rounds=5,
        burst=3,
    ),
    Row(
        "rollback",
        f"restore a game of 200 bodies, then take {ROLLBACK_STEPS} steps and a snapshot of each",
        {"stunecs": _rollback},
        [Limit("stunecs", must=1000 / 60)],
    ),
]
