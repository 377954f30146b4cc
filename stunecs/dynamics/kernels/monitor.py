"""The test that picks out the steps in which a force may be too stiff."""

from typing import Any

import numpy as np

from ...kernels import inline, kernel
from ..monitor import ALLOWED, CALM, DIRECTION, RECORD, UNUSUAL
from ..step_state import State

_X, _Y, _SPIN = DIRECTION


@kernel
def compare_accelerations(s: State, lanes: int, record: float) -> int:
    """Enter each row's acceleration in its history, and judge the changes."""
    verdict = CALM
    for run in range(len(s.runs)):
        first, end = np.uint64(s.runs[run, 0]), np.uint64(s.runs[run, 1])
        verdict = max(verdict, compare_rows(s, lanes, first, end, record))
    return verdict


@inline
def compare_rows(s: State, lanes: int, first: Any, end: Any, record: float) -> int:
    x, y, spin = s.acceleration[0], s.acceleration[1], s.acceleration[lanes - 1]
    latest, earlier, allowed = s.history[0], s.history[1], s.history[ALLOWED]
    inverse_mass, of_spin = s.inverse_mass[0], _SPIN * (lanes - 2)
    unusual, beaten = False, False
    for row in range(first, end):
        now, before = np.float32(_X * x[row] + _Y * y[row] + of_spin * spin[row]), latest[row]
        latest[row], earlier[row], change = now, before, abs(now - before)
        stands_out = (change >= allowed[row]) & (inverse_mass[row] > 0)
        unusual |= stands_out
        beaten |= stands_out & (change > np.float32(record))
    return RECORD if beaten else UNUSUAL if unusual else CALM
