"""Sums the damping and turning that force processors give."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..ecs.arrays import rows_of
from ..ecs.errors import SimulationError
from ..ecs.fields import Array, Column
from ..ecs.table import Rows, gather, row_at
from .bodies import Bodies
from .force_accumulation import add_lanes, blaming, bodies_of, checked
from .motion import Motion

if TYPE_CHECKING:
    from .force_processor import ForceProcessor

DRAG = Column("damping", 4)
"""The step's rate, pull and turning, which the solver reads too."""
_RATE, _PULL, _TURNING = slice(0, 1), slice(1, 3), slice(3, 4)


class Damping:
    """The summed terms of `a = pull - rate * v + turning * perpendicular(v)` on the moving rows.

    They are kept apart from other forces so that integrators can treat them implicitly.
    `pull` and `turning` are None where nothing gives them, as in still air.
    """

    def __init__(
        self, processors: Iterable[ForceProcessor], motion: Motion, time: float, dt: float
    ) -> None:
        self._motion = motion
        self._terms: list[tuple[str, Rows, Array | None, Array]] = []
        self._sums: dict[int, Array] = {}
        motion.table[DRAG][: 4 if motion.shape_bodies else 1, motion.sweep] = 0.0
        for processor in processors:
            bodies = bodies_of(processor, motion, time, dt)
            if len(bodies):
                with blaming(processor, bodies):
                    self._add(processor, bodies)
        self._sum(_RATE)
        totals = {start: gather(lanes, motion.sweep) for start, lanes in self._sums.items()}
        self.rate = totals[_RATE.start]
        self.pull, self.turning = totals.get(_PULL.start), totals.get(_TURNING.start)

    def _sum(self, lanes: slice) -> Array:
        """Zeroed on first use, unless that has been done for the solver's sake."""
        if lanes.start not in self._sums:
            self._sums[lanes.start] = self._motion.table[DRAG][lanes]
            if lanes != _RATE and not self._motion.shape_bodies:
                self._sums[lanes.start][:, self._motion.sweep] = 0.0
        return self._sums[lanes.start]

    def _add(self, processor: ForceProcessor, bodies: Bodies) -> None:
        rows = rows_of(bodies)
        if processor._gives("damping"):
            result = processor.damping(bodies)
            if not isinstance(result, tuple) or len(result) != 2:
                raise SimulationError("damping must return a pair: (rate, velocity)")
            rate = checked("damping rate", result[0], 1, bodies)
            toward = checked("damping velocity", result[1], 2, bodies)
            if rate.min() < 0:
                entity = bodies.entities[rate.argmin()]
                raise SimulationError(f"the damping rate on entity {entity} is {rate.min()} < 0")
            add_lanes(self._sum(_RATE), rows, rate)
            if np.count_nonzero(result[1]):
                add_lanes(self._sum(_PULL), rows, rate * toward)
            self._terms.append((processor.name, rows, toward, rate[0]))
        if processor._gives("turning"):
            rate = checked("turning rate", processor.turning(bodies), 1, bodies)
            add_lanes(self._sum(_TURNING), rows, rate)
            self._terms.append((processor.name, rows, None, rate[0]))

    def note(self, damped: Array, turned: Array, weight: float) -> None:
        """Enter the terms in the ledger, given the velocities that they acted on."""
        motion, moving = self._motion, self._motion.sweep

        def place_of(row: int) -> int:
            if isinstance(moving, slice):
                return row - int(moving.start)
            return int(np.searchsorted(moving, row))

        for name, rows, toward, rate in self._terms:

            def share(i: int, rows: Rows = rows, toward: Any = toward, rate: Array = rate) -> Any:
                row = row_at(rows, i)
                strength = motion.last_masses(row)[0] * rate[i]
                if toward is None:
                    vx, vy = turned[:, place_of(row)]
                    return -strength * vy, strength * vx
                return strength * (toward[:, i] - damped[:, place_of(row)])

            motion.ledger.note(name, rows, share, weight)
