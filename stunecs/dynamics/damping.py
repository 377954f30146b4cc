"""Sums the damping and the turning that force processors give."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..ecs.arrays import rows_of
from ..ecs.fields import Array
from ..ecs.table import Rows, gather, row_at
from .bodies import Bodies
from .columns import (
    DRAG,
    INVERSE,
)
from .force_accumulation import add_lanes
from .force_evaluation import blaming, bodies_of, checked, damping_of
from .motion import Motion

if TYPE_CHECKING:
    from .force_processor import ForceProcessor

_RATE, _PULL, _TURNING, _SPIN_RATE = slice(0, 1), slice(1, 3), slice(3, 4), slice(4, 5)


def quarter_turn(v: Array) -> Array:
    """The (2, n) vectors turned counter-clockwise."""
    return np.array([-v[1], v[0]])


class Damping:
    """The summed terms of `a = pull - rate * v + turning * perpendicular(v)` on the moving rows.

    They are kept apart from other forces so that integrators can treat them implicitly.
    `pull`, `turning` and the angular `spin_rate` are None where nothing gives them.
    """

    def __init__(
        self, processors: Iterable[ForceProcessor], motion: Motion, time: float, dt: float
    ) -> None:
        self._motion = motion
        self._terms: list[tuple[str, Rows, Array | None, Array]] = []
        self._sums: dict[int, Array] = {}
        motion.table[DRAG][: 5 if motion.shape_bodies else 1, motion.active_rows] = 0.0
        for processor in processors:
            bodies = bodies_of(processor, motion, time, dt)
            if len(bodies):
                with blaming(processor, bodies):
                    self._add(processor, bodies)
        self._sum(_RATE)
        totals = {start: gather(lanes, motion.active_rows) for start, lanes in self._sums.items()}
        self.rate = totals[_RATE.start]
        self.pull, self.turning = totals.get(_PULL.start), totals.get(_TURNING.start)
        self.spin_rate = totals.get(_SPIN_RATE.start) if motion.axes == 3 else None

    def add_damping(self, a: Array, v: Array) -> None:
        """Add to the accelerations `a` what the damping gives at the velocities `v`."""
        a[:2] += (0.0 if self.pull is None else self.pull) - self.rate * v[:2]
        if self.spin_rate is not None:
            a[2:] -= self.spin_rate * v[2:]

    def add_turning(self, a: Array, v: Array) -> None:
        """The same for the turning."""
        if self.turning is not None:
            a[:2] += self.turning * quarter_turn(v)

    def terms(self) -> Array:
        """The first four lanes of `DRAG`."""
        none = np.zeros_like(self.rate)
        pull = [none, none] if self.pull is None else [self.pull]
        return np.vstack([self.rate, *pull, none if self.turning is None else self.turning])

    def _sum(self, lanes: slice) -> Array:
        """Zeroed on first use, unless that has been done for the solver's sake."""
        if lanes.start not in self._sums:
            self._sums[lanes.start] = self._motion.table[DRAG][lanes]
            if lanes != _RATE and not self._motion.shape_bodies:
                self._sums[lanes.start][:, self._motion.active_rows] = 0.0
        return self._sums[lanes.start]

    def _add(self, processor: ForceProcessor, bodies: Bodies) -> None:
        rows = rows_of(bodies)
        if processor._gives("damping"):
            rate, toward, spin_rate = damping_of(processor, bodies)
            add_lanes(self._sum(_RATE), rows, rate)
            if np.count_nonzero(toward if toward.strides[1] else toward[:, 0]):
                add_lanes(self._sum(_PULL), rows, rate * toward)
            if spin_rate is not None:
                turns = gather(self._motion.table[INVERSE][2:], rows) > 0
                add_lanes(self._sum(_SPIN_RATE), rows, spin_rate * turns)
            self._terms.append((processor.name, rows, toward, rate[0]))
        if processor._gives("turning"):
            rate = checked("turning rate", processor.turning(bodies), 1, bodies)
            add_lanes(self._sum(_TURNING), rows, rate)
            self._terms.append((processor.name, rows, None, rate[0]))

    def note(self, damped: Array, turned: Array, weight: float) -> None:
        """Enter the terms in the log, given the velocities that they acted on."""
        motion, moving = self._motion, self._motion.active_rows

        def place_of(row: Array) -> Array:
            if isinstance(moving, slice):
                return row - int(moving.start)
            return np.searchsorted(moving, row)

        for name, rows, toward, rate in self._terms:

            def share(i: Array, rows: Rows = rows, toward: Any = toward, rate: Array = rate) -> Any:
                row = row_at(rows, i)
                strength = motion.last_masses(row)[0] * rate[i]
                if toward is None:
                    return strength * quarter_turn(turned[:, place_of(row)])
                return strength * (toward[:, i] - damped[:2, place_of(row)])

            motion.log.note(name, rows, share, weight)
