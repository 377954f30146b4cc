"""The columns that the semi-implicit kernel works on."""

import numpy as np

from ..ecs.fields import Array
from ..ecs.table import Rows, Table
from ..native.bundle import Bundle
from .components import DRIVE, FORCE, POSE, VELOCITY
from .damping import DRAG
from .motion import ACCELERATION, FREE, INVERSE, START_POSE, START_VELOCITY

DRIVEN, DAMPED, PULLED, TURNED = 1, 2, 4, 8
"""The terms that a step has: an `Acceleration`, and drag's rate, pull and turning."""

_USUAL = (POSE, VELOCITY, START_POSE, START_VELOCITY, ACCELERATION, FORCE, INVERSE, FREE)
_RARE = (DRIVE, DRAG)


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
    runs: Array
    """The start and the stop of each run of moving rows."""


BUNDLES = (
    State(*(np.zeros((c.lanes, 1), c.storage) for c in _USUAL + _RARE), np.zeros((1, 2), np.int64)),
)


def state_of(table: Table, rows: Rows, terms: int) -> State:
    """It is kept until the rows or the table's arrays are replaced."""
    kept = table.view(_nothing_yet)
    if not (kept and kept[0] is rows and kept[1] == terms):
        runs = [(rows.start, rows.stop)] if isinstance(rows, slice) else np.c_[rows, rows + 1]
        drive = table[DRIVE] if terms & DRIVEN else BUNDLES[0].drive
        drag = table[DRAG] if terms & DAMPED else BUNDLES[0].drag
        usual = [table[column] for column in _USUAL]
        kept[:] = rows, terms, State(*usual, drive, drag, np.array(runs, np.int64))
    state: State = kept[2]
    return state


def _nothing_yet(table: Table) -> list[object]:
    return []
