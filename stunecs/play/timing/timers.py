"""Timers and lifetimes, on simulation time.

Clocks advance at the start of a step and read at its end. So one that is set during a step
counts from the end of that step, whichever stage set it.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

import numpy as np

from ...ecs.component import Component
from ...ecs.declarations import listed_as, saved_as, world_processor
from ...ecs.errors import InvalidValueError
from ...ecs.processor import TickingProcessor, require_arguments
from ...ecs.resources import registry_of, table_of
from ...ecs.scope import rows_in_play
from ..fields import Size, lanes
from ..poses import kernels

if TYPE_CHECKING:
    from ...world import World

Callback: TypeAlias = Callable[..., object] | tuple[Any, ...]
"""`fn`, called as `fn(world)`, or `(fn, a, b)`, called as `fn(world, a, b)`."""

MAX_CALLS_PER_STEP = 10_000

# As a share of a step: keeps a sum of steps that is a hair short of its goal from missing it.
ROUNDING = 1e-6


@saved_as("Call")
@dataclass(frozen=True)
class Call:
    """A function, and the arguments that it gets after the world."""

    function: Callable[..., object]
    arguments: tuple[Any, ...] = ()

    def __call__(self, world: Any) -> None:
        self.function(world, *self.arguments)


def as_call(label: str, callback: Any) -> Call:
    """The callback as a `Call`, checked."""
    if isinstance(callback, Call):
        return callback
    function, *arguments = callback if isinstance(callback, tuple) and callback else (callback,)
    require_arguments(label, function, "world", tuple(arguments))
    return Call(function, tuple(arguments))


def as_call_or_none(label: str, callback: Any) -> Call | None:
    return None if callback is None else as_call(label, callback)


@saved_as("Timer")
class Timer(Component):
    """Calls back after `seconds`, and again at that interval if it is to `repeat`.

    `world.after` and `world.every` spawn one. On an entity of your own, it stops when that goes.
    """

    seconds: Size
    callback: Annotated[Callback, as_call]
    """`fn`, called as `fn(world)`, or `(fn, a, b)`, called as `fn(world, a, b)`."""
    _: KW_ONLY
    repeat: bool = False
    elapsed: float = 0.0
    """The seconds since it was set, or last called back."""

    @property
    def remaining(self) -> float:
        """The seconds until it next calls back."""
        return max(self.seconds - self.elapsed, 0.0)

    @classmethod
    def _prepare(cls, world: World) -> None:
        world.add_processor(AdvanceClocks(Timer))

    def _admit(self, world: World) -> None:
        if self.repeat and self.seconds * MAX_CALLS_PER_STEP < world.dt:
            raise InvalidValueError(
                f"a timer that repeats every {self.seconds} seconds would call back "
                f"more than {MAX_CALLS_PER_STEP:,} times a step"
            )


@saved_as("Lifetime")
class Lifetime(Component):
    """Despawns the entity after `seconds`."""

    seconds: Size
    _: KW_ONLY
    elapsed: float = 0.0
    """The seconds that have passed."""

    @property
    def remaining(self) -> float:
        """The seconds that it has left."""
        return max(self.seconds - self.elapsed, 0.0)

    @classmethod
    def _prepare(cls, world: World) -> None:
        world.add_processor(AdvanceClocks(Lifetime))


@listed_as("WindClocks")
@world_processor()
class AdvanceClocks(TickingProcessor):
    """Adds the step to the `elapsed` field of one type of component."""

    def __init__(self, kind: type) -> None:
        self._kind = kind
        self.name = f"Advance{kind.__name__}s"

    def tick(self, world: World, dt: float) -> None:
        if len(rows := rows_in_play(world, self._kind)):
            elapsed = lanes(table_of(world), self._kind, "elapsed")
            kernels().advance_clocks(rows.astype(np.int64), elapsed, dt)


def _due(world: World, kind: type, dt: float) -> list[tuple[int, float]]:
    """The entities whose time is up, in order, and by how many steps."""
    if not len(rows := rows_in_play(world, kind)):
        return []
    table, rows, late = table_of(world), rows.astype(np.int64), np.empty(len(rows))
    clocks = lanes(table, kind, "elapsed"), lanes(table, kind, "seconds")
    if not (count := kernels().find_due(rows, *clocks, dt, late)):
        return []
    return [*zip(table.entities[rows[:count]].tolist(), late[:count].tolist(), strict=True)]


@listed_as("EndLifetimes")
@world_processor(joins_with=Lifetime)
class EndLifetimes(TickingProcessor):
    """Despawns each entity whose `Lifetime` is over."""

    def tick(self, world: World, dt: float) -> None:
        for entity, _ in _due(world, Lifetime, dt):
            world.despawn(entity)


@listed_as("RingTimers")
@world_processor(joins_with=Timer)
class FireTimers(TickingProcessor):
    """Calls back for each `Timer` that is due: the earliest first, then in entity order."""

    def tick(self, world: World, dt: float) -> None:
        due = sorted(_due(world, Timer, dt), key=lambda one: round(-one[1] / ROUNDING, 0))
        for entity, timer in [(entity, world.get(entity, Timer)) for entity, _ in due]:
            _fire(world, entity, timer, dt)


def _fire(world: World, entity: int, timer: Timer, dt: float) -> None:
    for _ in range(MAX_CALLS_PER_STEP):
        # A callback may have cancelled, replaced or reset it.
        if not world.has(entity, Timer) or world.get(entity, Timer) is not timer:
            return
        if timer.remaining > ROUNDING * dt:
            return
        if timer.repeat:
            timer.elapsed -= timer.seconds  # keeping the rest, so that it does not drift
        else:
            finish(world, entity, Timer)
        as_call("Timer.callback", timer.callback)(world)


def finish(world: World, entity: int, kind: type) -> None:
    """Take a component off an entity, and the entity away if that was all it had."""
    world.remove(entity, kind)
    if not registry_of(world).context.entities.get(entity):
        world.despawn(entity)
