"""Forces at states that the bodies are not in."""

from __future__ import annotations

from typing import Self

import numpy as np

from ..ecs.fields import Array
from .columns import DRAG, INVERSE, START_POSE
from .components import FORCE, POSE, VELOCITY
from .damping import Damping
from .force_accumulation import add_all_forces
from .motion import Motion


def acceleration_at(
    motion: Motion, x: Array, v: Array, held: Array, time: float, dt: float, weight: float
) -> Array:
    """Put the moving rows at the poses `x` and velocities `v`, and divide their forces by mass.

    Those are the forces `held`, and the force processors' at that state. `weight` is their share
    of the step, for the log. Each array has the shape (axes, rows).
    """
    section = motion.table.section(motion.axes, motion.active_rows)
    for column, values in ((POSE, x), (VELOCITY, v), (FORCE, held)):
        if not section.is_view:
            section.put(column, values)
        elif (view := section[column]) is not values:
            view[...] = values
    add_all_forces(motion, time, dt, weight)
    a: Array = section[FORCE] * section[INVERSE]
    return a


class Trial:
    """Tries states in a `with` block, and then puts the bodies and their forces back."""

    def __init__(self, motion: Motion, dt: float) -> None:
        self.motion, self.dt = motion, dt
        self._section = section = motion.table.section(motion.axes, motion.active_rows)
        self._kept = {c: section[c].copy() for c in (POSE, VELOCITY, FORCE, START_POSE)}
        self._drag: Array | None = None
        self._no_force = np.zeros_like(self._kept[FORCE])
        self._quiet = np.errstate(all="ignore")  # each force's result is checked

    def __enter__(self) -> Self:
        self._quiet.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._quiet.__exit__(None, None, None)
        for column, values in self._kept.items():
            self._section.put(column, values)
        if self._drag is not None:
            self.motion.table[DRAG][:, self._section.rows] = self._drag

    def place(self, x: Array, v: Array) -> None:
        """Start from this state: later poses turn about the centres of mass that it has."""
        for column, values in ((POSE, x), (START_POSE, x), (VELOCITY, v)):
            self._section.put(column, values)

    def turned_about_centres(self, start: Array, end: Array) -> Array:
        """The poses `end`, with each origin swung round its centre of mass since `start`."""
        motion, rows = self.motion, self._section.rows
        if motion.any_off_centre and motion.axes == 3:
            self._section.put(START_POSE, start)
            self._section.put(POSE, end)
            end[:2] += motion.arms(rows, START_POSE) - motion.arms(rows)
        return end

    def acceleration(self, x: Array, v: Array, time: float, weight: float = 0.0) -> Array:
        """What the force processors alone give. The log takes it in unless `weight` is 0."""
        return acceleration_at(self.motion, x, v, self._no_force, time, self.dt, weight)

    def damping(self, x: Array, v: Array, time: float) -> Damping:
        """Its arrays hold until the next call."""
        motion = self.motion
        if self._drag is None:
            self._drag = motion.table[DRAG][:, self._section.rows].copy()
        self._section.put(POSE, x)
        self._section.put(VELOCITY, v)
        return Damping(motion.log.drags, motion, time, self.dt)
