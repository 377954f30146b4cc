"""The columns that the kernels of a step work on."""

from functools import cache, partial

import numpy as np

from ..ecs.fields import Array, Column
from ..ecs.table import Rows, Table
from ..native.bundle import Bundle
from ..native.loader import load
from .columns import ACCELERATION, DRAG, FREE, HISTORY, INVERSE, START_POSE, START_VELOCITY, WEIGHT
from .components import DRIVE, FORCE, POSE, VELOCITY

kernels = cache(partial(load, "stunecs.dynamics.kernels"))

DRIVEN, DAMPED, PULLED, TURNED, SPIN_DAMPED = 1, 2, 4, 8, 16
"""The terms that a step has: an `Acceleration`, and drag's rate, pull, turning and angular rate."""
WEIGHED, WEIGHED_X, WEIGHED_Y = 32, 64, 128
"""Or else the weights have not been added to the forces, and act along these axes."""
MONITORED = 256
"""The accelerations are entered in their history."""
PUSHED = 512
"""With `WEIGHED`: some bodies have been given a force by hand as well."""

_USUAL = (POSE, VELOCITY, START_POSE, START_VELOCITY, ACCELERATION, FORCE, WEIGHT, INVERSE, FREE)
_RARE = {DRIVE: DRIVEN, DRAG: DAMPED, HISTORY: MONITORED}
"""A world has these columns only once a step has had that term."""
_ANY_RARE = DRIVEN | DAMPED | MONITORED


class State(Bundle):
    pose: Array
    velocity: Array
    start_pose: Array
    start_velocity: Array
    acceleration: Array
    force: Array
    weight: Array
    inverse_mass: Array
    free: Array
    drive: Array
    drag: Array
    history: Array
    runs: Array
    """The start and the stop of each run of moving rows."""


_BLANK: dict[Column, Array] = {
    column: np.zeros((column.lanes, 1), column.storage) for column in (*_USUAL, *_RARE)
}
BLANK_STATE = State(*_BLANK.values(), np.zeros((1, 2), np.int64))


def state_of(table: Table, rows: Rows, terms: int = 0) -> State:
    """It is kept until the rows or the table's arrays are replaced."""
    kept: dict[int, tuple[Rows, State]] = table.view(_nothing_yet)
    found = kept.get(terms & _ANY_RARE)
    if not found or found[0] is not rows:
        runs = [(rows.start, rows.stop)] if isinstance(rows, slice) else np.c_[rows, rows + 1]
        rare = [table[column] if terms & term else _BLANK[column] for column, term in _RARE.items()]
        state = State(*map(table.__getitem__, _USUAL), *rare, np.array(runs, np.int64))
        found = kept[terms & _ANY_RARE] = rows, state
    return found[1]


def _nothing_yet(table: Table) -> dict[int, tuple[Rows, State]]:
    return {}
