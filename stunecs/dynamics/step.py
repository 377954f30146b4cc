"""The moving rows during one integration, as the arrays that an integrator works on."""

from functools import lru_cache
from typing import Self

import numpy as np

from ..ecs.errors import SimulationError
from ..ecs.fields import Array
from ..ecs.table import scatter
from .columns import (
    ACCELERATION,
    CHANGE,
    DRAG,
    FREE,
    START_POSE,
    START_VELOCITY,
)
from .components import DRIVE, FORCE, POSE, VELOCITY
from .damping import Damping
from .force_evaluation import all_finite
from .motion import Motion
from .trial import acceleration_at

_STATE = (POSE, VELOCITY, START_POSE, START_VELOCITY, ACCELERATION)

# NumPy takes twice as long to start on a Python float.
_as_array = lru_cache(maxsize=16)(np.array)


def not_finite(entity: int) -> SimulationError:
    return SimulationError(
        f"the motion of entity {entity} is no longer finite; a force may be too large for its mass"
    )


class Step:
    """Poses `x` and velocities `v`, their start values, and the mean acceleration `a`.

    All have shape (lanes, n). They are views of the columns where the rows are dense, and
    copies otherwise. Leaving its `with` block stores them or, on an error, undoes the step.
    """

    def __init__(self, motion: Motion, dt: float, begun: bool = False) -> None:
        self.motion, self.dt = motion, dt
        self._section = section = motion.table.section(motion.axes, motion.active_rows)
        self.x, self.v, self.a = section[POSE], section[VELOCITY], section[ACCELERATION]
        self.x0, self.v0 = section[START_POSE], section[START_VELOCITY]
        if not begun:
            self.x0[...] = self.x
            self.v0[...] = self.v
        self._held: Array | None = None
        self._quiet = np.errstate(all="ignore")  # each integrator checks its result

    def __enter__(self) -> Self:
        self._quiet.__enter__()
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        self._quiet.__exit__(None, None, None)
        if error:
            self._undo()
        else:
            self._publish()

    def damping(self, elapsed: float) -> Damping | None:
        """The damping and turning at the published state, if any processor gives them."""
        motion = self.motion
        if not motion.log.drags:
            return None
        return Damping(motion.log.drags, motion, motion.time + elapsed, self.dt)

    def acceleration(self, elapsed: float, weight: float) -> Array:
        """At the trial state in `x` and `v`, without damping. Other processors' forces are held."""
        motion, section = self.motion, self._section
        if self._held is None:
            self._held = section[FORCE].copy()
        time = motion.time + elapsed
        a = acceleration_at(motion, self.x, self.v, self._held, time, self.dt, weight)
        if motion.any_driven:
            drive = section[DRIVE]
            a[:2] += drive * section[FREE][:2] if motion.any_pinned else drive
        return a

    def tell_solver(self, change: Array, drag: Array | None) -> None:
        """Leave the forces' change over the step, and the mean terms of their damping."""
        self._section.put(CHANGE, change)
        if drag is not None:
            scatter(self.motion.table[DRAG][:4], self._section.rows, drag)

    def move(self, velocity: Array, duration: float) -> None:
        """x = x0 + velocity * duration, in the lanes that are free."""
        np.multiply(velocity, _as_array(duration), self.x)
        if self.motion.any_pinned:
            self.x *= self._section[FREE]
        self.x += self.x0

    def accelerate(self, acceleration: Array, duration: float) -> None:
        """v = v0 + acceleration * duration."""
        np.multiply(acceleration, _as_array(duration), self.v)
        self.v += self.v0

    def require_finite(self, array: Array) -> None:
        if not all_finite(array):
            index = np.flatnonzero(~np.isfinite(array).all(axis=0))[0]
            raise not_finite(self.entity(index))

    def entity(self, index: int) -> int:
        return int(self.motion.table.entities[self._section.rows][index])

    def _undo(self) -> None:
        self._section.put(POSE, self.x0)
        self._section.put(VELOCITY, self.v0)
        self.motion.table[ACCELERATION][:, self._section.rows] = 0.0

    def _publish(self) -> None:
        section = self._section
        if self._held is not None:
            section.put(FORCE, self._held)  # the last trial's forces belong to no moment
        if not section.is_view:
            for column, values in zip(
                _STATE, (self.x, self.v, self.x0, self.v0, self.a), strict=True
            ):
                section.put(column, values)
