"""The moving rows during one integration, as the arrays that an integrator works on."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..ecs.errors import SimulationError
from ..ecs.fields import Array, Column
from ..ecs.table import scatter
from .components import DRIVE, FORCE, POSE, VELOCITY
from .loads import Drag, add_forces, all_finite
from .motion import ACCELERATION, FREE, INVERSE, START_POSE, START_VELOCITY, Motion

if TYPE_CHECKING:
    from .force_processor import ForceProcessor

_STATE = (POSE, VELOCITY, START_POSE, START_VELOCITY, ACCELERATION)


class Step:
    """Poses `x` and velocities `v`, their start values, and the mean acceleration `a`.

    All have shape (lanes, n). They are views of the columns where the rows are dense, and
    copies otherwise; `publish` stores them either way.
    """

    def __init__(self, motion: Motion, dt: float) -> None:
        self.motion, self.dt = motion, dt
        self._rows = motion.sweep
        self._get = motion.table.section(motion.lanes, self._rows)
        self.x, self.v, self.x0, self.v0, self.a = map(self._get, _STATE)
        self.x0[...] = self.x
        self.v0[...] = self.v
        self._forces: list[ForceProcessor] = []
        self._drags: list[ForceProcessor] = []
        for source in motion.ledger.sources:
            if hasattr(source, "requires"):
                self._forces.append(source)
                if source._gives("damping") or source._gives("turning"):
                    self._drags.append(source)
        self._held: Array | None = None

    def _put(self, column: Column, values: Array) -> None:
        # NumPy skips the copy when `values` is that very view.
        scatter(self.motion.table[column][: self.motion.lanes], self._rows, values)

    def acceleration(self, out: Array | None = None) -> Array:
        """What the forces gathered so far give."""
        motion = self.motion
        a: Array = np.multiply(self._get(FORCE), self._get(INVERSE), out)
        if motion.any_driven:
            drive = self._get(DRIVE)
            a[:2] += drive * self._get(FREE)[:2] if motion.any_pinned else drive
        return a

    def drag(self, elapsed: float = 0.0) -> Drag | None:
        """The damping and turning at the published state, if any processor gives them."""
        if not self._drags:
            return None
        return Drag(self._drags, self.motion, self.motion.time + elapsed, self.dt)

    def evaluate(self, elapsed: float, weight: float) -> Array:
        """The acceleration at the trial state in `x` and `v`, other forces being held."""
        if self._held is None:
            self._held = self._get(FORCE).copy()
        self._put(FORCE, self._held)
        self._put(POSE, self.x)
        self._put(VELOCITY, self.v)
        for processor in self._forces:
            add_forces(processor, self.motion, self.motion.time + elapsed, self.dt, weight)
        return self.acceleration()

    def move(self, velocity: Array, duration: float) -> None:
        """x = x0 + velocity * duration, in the lanes that are free."""
        np.multiply(velocity, duration, self.x)
        if self.motion.any_pinned:
            self.x *= self._get(FREE)
        self.x += self.x0

    def accelerate(self, acceleration: Array, duration: float) -> None:
        """v = v0 + acceleration * duration."""
        np.multiply(acceleration, duration, self.v)
        self.v += self.v0

    def require_finite(self, *arrays: Array) -> None:
        for array in arrays:
            if not all_finite(array):
                index = np.flatnonzero(~np.isfinite(array).all(axis=0))[0]
                entity = self.motion.table.entities[self._rows][index]
                raise SimulationError(
                    f"the motion of entity {entity} is no longer finite; a force may be too "
                    f"large, or too stiff for dt = {self.dt:.3g}"
                )

    def undo(self) -> None:
        self._put(POSE, self.x0)
        self._put(VELOCITY, self.v0)
        self._put(ACCELERATION, np.zeros_like(self.a))

    def publish(self) -> None:
        if self._held is not None:
            self._put(FORCE, self._held)  # the last trial's forces belong to no moment
        if not isinstance(self._rows, slice):
            for column, values in zip(
                _STATE, (self.x, self.v, self.x0, self.v0, self.a), strict=True
            ):
                self._put(column, values)
