"""Stepping until a function of the world changes sign, and finding where inside the step."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from ..ecs.checks import finite
from ..ecs.component import fields_of
from ..ecs.errors import InvalidTypeError, NotFoundError
from ..ecs.table import Table
from .columns import FREE, START_POSE, START_VELOCITY
from .components import POSE, VELOCITY, AngularVelocity, Position, Rotation, Velocity
from .integrators import SINGLE_EVALUATION
from .motion import Motion

State = TypeVar("State", Position, Velocity, Rotation, AngularVelocity)

_KINDS = (Position, Velocity, Rotation, AngularVelocity)
_BISECTIONS = 40


class Crossing:
    """The moment that `World.run_until` found, and every body's state at that moment."""

    def __init__(self, time: float, table: Table) -> None:
        self.time = time
        """The world's time at the crossing, in seconds."""
        used = slice(0, table.size)
        self._entities = table.entities[used].copy()
        self._present = {kind: table.store(kind).present[used].copy() for kind in _KINDS}
        self._columns = {column: table[column][:, used].copy() for column in (POSE, VELOCITY)}

    def get(self, entity: int, kind: type[State]) -> State:
        """The `kind` of state that `entity` had at the crossing.

        That is `Position`, `Velocity`, `Rotation` or `AngularVelocity`. Raises `NotFoundError` if
        it had none.
        """
        if kind not in _KINDS:
            names = ", ".join(known.__name__ for known in _KINDS)
            raise InvalidTypeError(f"a crossing keeps only {names}, not {kind!r}")
        for row in np.flatnonzero((self._entities == entity) & self._present[kind]):
            return kind(*(self._columns[f.column][f.lanes.start, row] for f in fields_of(kind)))
        raise NotFoundError(f"entity {entity} had no {kind.__name__} at the crossing")

    def __repr__(self) -> str:
        return f"Crossing(time={self.time})"


class _LastStep:
    """Puts the bodies back inside the step that has just ended, for a look."""

    def __init__(self, motion: Motion, start: float) -> None:
        motion.refresh()
        table = motion.table
        self._motion, self._start, self._end = motion, start, motion.time
        self._x1, self._v1 = table[POSE].copy(), table[VELOCITY].copy()
        self._moved = table[FREE].copy()
        self._moved[:, motion.placed.peek()] = False  # these were put there after they had moved

    @contextmanager
    def at(self, s: float) -> Iterator[None]:
        """Inside the block, the bodies and the clock are a share `s` of the way through."""
        motion, table, dt = self._motion, self._motion.table, self._end - self._start
        x0, v0, x1, v1 = table[START_POSE], table[START_VELOCITY], self._x1, self._v1
        x, v = x0 + s * (x1 - x0), v0 + s * (v1 - v0)
        if motion.integrator not in SINGLE_EVALUATION:  # those do move in straight lines
            # The cubic through both positions with both velocities, and its derivative.
            mean = (x1 - x0) / dt
            x += s * (1 - s) * dt * ((1 - s) * (v0 - mean) - s * (v1 - mean))
            v += 3 * s * (1 - s) * (2 * mean - v0 - v1)
        np.copyto(table[POSE], x, where=self._moved)
        np.copyto(table[VELOCITY], v, where=self._moved)
        motion.time = self._start + s * dt
        try:
            yield
        finally:
            np.copyto(table[POSE], x1)
            np.copyto(table[VELOCITY], v1)
            motion.time = self._end


def run_until(motion: Motion, function: Callable[[Any], float], steps: int) -> Crossing | None:
    def measure() -> float:
        value = function(motion.world)
        if isinstance(value, (bool, np.bool_)):
            raise InvalidTypeError(
                f"run_until needs a number that changes sign, not {value}: for y < 2, return y - 2"
            )
        return finite("the result of run_until's function", value)

    before = measure()
    for _ in range(steps):
        start = motion.time
        motion.world.step()
        after = measure()
        if before < 0 <= after or before > 0 >= after:
            return _locate(motion, start, measure, before)
        before = after
    return None


def _locate(motion: Motion, start: float, measure: Callable[[], float], before: float) -> Crossing:
    if motion.time == start:  # the world is paused, so something outside it changed
        return Crossing(start, motion.table)
    step = _LastStep(motion, start)
    with step.at(0.0):
        # What changed besides the bodies, such as fuel, is taken to have changed evenly.
        unexplained = before - measure()
    low, high = 0.0, 1.0
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        with step.at(middle):
            value = measure() + (1 - middle) * unexplained
        low, high = (middle, high) if np.sign(value) == np.sign(before) else (low, middle)
    with step.at(high):
        return Crossing(motion.time, motion.table)
