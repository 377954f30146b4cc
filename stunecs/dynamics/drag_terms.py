"""The damping and turning that each force processor gives, for reports by source."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..ecs.arrays import rows_of
from ..ecs.fields import Array
from .force_evaluation import blaming, bodies_of, checked, damping_of
from .force_processor import ForceProcessor
from .motion import Motion


class DragTerms(NamedTuple):
    """Of `a = pull - rate * v + i * turning * v`, with vectors as complex numbers."""

    rate: Array
    pull: Array
    turning: Array
    spin_rate: Array

    def acceleration(self, velocity: Array) -> Array:
        result: Array = self.pull + (1j * self.turning - self.rate) * velocity
        return result


def as_complex(lanes: Array) -> Array:
    result: Array = lanes[0] + 1j * lanes[1]
    return result


def drag_terms(
    motion: Motion, processors: Iterable[ForceProcessor], rows: Array, dt: float
) -> dict[str, DragTerms]:
    """By name, the terms on these rows at the state that is in the columns."""
    sums: dict[str, Array] = {}
    for processor in processors:
        bodies = bodies_of(processor, motion, motion.time, dt)
        if not len(bodies):
            continue
        lanes, own = np.zeros((5, motion.table.capacity)), rows_of(bodies)
        with blaming(processor, bodies):
            if processor._gives("damping"):
                rate, toward, spin_rate = damping_of(processor, bodies)
                lanes[:1, own], lanes[1:3, own] = rate, rate * toward
                lanes[4:, own] = 0.0 if spin_rate is None else spin_rate
            if processor._gives("turning"):
                lanes[3:4, own] = checked("turning rate", processor.turning(bodies), 1, bodies)
        sums[processor.name] = sums.get(processor.name, 0.0) + lanes[:, rows]
    return {name: DragTerms(s[0], as_complex(s[1:3]), s[3], s[4]) for name, s in sums.items()}
