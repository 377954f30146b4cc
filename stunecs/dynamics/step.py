"""The moving rows during one integration, as the arrays that an integrator works on."""

from functools import lru_cache
from typing import Self

import numpy as np

from ..ecs.errors import SimulationError
from ..ecs.fields import Array
from ..ecs.table import Rows, Table, scatter
from ..native.bundle import Bundle
from .columns import (
    ACCELERATION,
    CHANGE,
    DRAG,
    FREE,
    HISTORY,
    INVERSE,
    START_POSE,
    START_VELOCITY,
    WEIGHT,
)
from .components import DRIVE, FORCE, POSE, VELOCITY
from .damping import Damping
from .force_evaluation import all_finite
from .motion import Motion
from .trial import acceleration_at

_STATE = (POSE, VELOCITY, START_POSE, START_VELOCITY, ACCELERATION)

# NumPy takes twice as long to start on a Python float.
_as_array = lru_cache(maxsize=16)(np.array)

DRIVEN, DAMPED, PULLED, TURNED, SPIN_DAMPED = 1, 2, 4, 8, 16
"""The terms that a step has: an `Acceleration`, and drag's rate, pull, turning and angular rate."""
WEIGHED, WEIGHED_X, WEIGHED_Y = 32, 64, 128
"""Or else the weights are the only forces, and act along these axes."""
MONITORED = 256
"""The accelerations are entered in their history."""

_USUAL = (POSE, VELOCITY, START_POSE, START_VELOCITY, ACCELERATION, FORCE, INVERSE, FREE)
_RARE = (DRIVE, DRAG, HISTORY)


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


class State(Bundle):
    pose: Array
    velocity: Array
    start_pose: Array
    start_velocity: Array
    acceleration: Array
    force: Array
    inverse_mass: Array
    free: Array
    drive: Array
    drag: Array
    history: Array
    runs: Array
    """The start and the stop of each run of moving rows."""


BLANK_STATE = State(
    *(np.zeros((c.lanes, 1), c.storage) for c in _USUAL + _RARE), np.zeros((1, 2), np.int64)
)


def state_of(table: Table, rows: Rows, terms: int) -> State:
    """It is kept until the rows or the table's arrays are replaced."""
    kept = table.view(_nothing_yet)
    if not ((found := kept.get(terms)) and found[0] is rows):
        runs = [(rows.start, rows.stop)] if isinstance(rows, slice) else np.c_[rows, rows + 1]
        force = WEIGHT if terms & WEIGHED else FORCE
        usual = [table[force if column is FORCE else column] for column in _USUAL]
        drive = table[DRIVE] if terms & DRIVEN else BLANK_STATE.drive
        drag = table[DRAG] if terms & DAMPED else BLANK_STATE.drag
        history = table[HISTORY] if terms & MONITORED else BLANK_STATE.history
        found = kept[terms] = rows, State(*usual, drive, drag, history, np.array(runs, np.int64))
    state: State = found[1]
    return state


def _nothing_yet(table: Table) -> dict[int, tuple[Rows, State]]:
    return {}
