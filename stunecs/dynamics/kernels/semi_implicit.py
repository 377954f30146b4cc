"""Semi-implicit Euler, for every world."""

from typing import Any

import numpy as np

from ...kernels import helper, inline, kernel
from ..monitor import CALM
from ..step_state import (
    DAMPED,
    DRIVEN,
    MONITORED,
    PULLED,
    PUSHED,
    SPIN_DAMPED,
    TURNED,
    WEIGHED,
    WEIGHED_X,
    State,
)
from .monitor import compare_rows

_BLOCK = 4096  # rows, which are still in the cache if they need a second pass


@kernel
def semi_implicit(s: State, lanes: int, dt: float, terms: int, record: float) -> int:
    """Advance the moving rows, and return the monitor's verdict.

    If a row is no longer finite, advance none, and return -1 less that row.
    """
    finite, verdict = True, CALM
    for run in range(len(s.runs)):
        start, stop = s.runs[run, 0], s.runs[run, 1]
        for block in range(start, stop, _BLOCK):
            first, end = np.uint64(block), np.uint64(min(block + _BLOCK, stop))
            for lane in range(lanes):
                has_weight = terms & WEIGHED and terms & (WEIGHED_X << lane)
                if terms & (DRIVEN | DAMPED | SPIN_DAMPED):
                    finite &= _advance(s, lane, first, end, dt, terms)
                elif has_weight and terms & PUSHED:  # copies without branches, which are vectorised
                    finite &= _advance(s, lane, first, end, dt, WEIGHED | PUSHED)
                elif has_weight:
                    finite &= _advance(s, lane, first, end, dt, WEIGHED)
                elif terms & (WEIGHED | PUSHED) == WEIGHED:
                    finite &= _coast(s, lane, first, end, dt)
                else:
                    finite &= _advance(s, lane, first, end, dt, 0)
            if terms & MONITORED:
                verdict = max(verdict, compare_rows(s, lanes, first, end, record))
    return verdict if finite else -1 - _undo(s, lanes)


@inline
def _advance(s: State, lane: int, first: Any, end: Any, dt: float, terms: int) -> bool:
    finite, damped = True, terms & (DAMPED if lane < 2 else SPIN_DAMPED) != 0
    for row in range(first, end):
        s.start_pose[lane, row] = x = s.pose[lane, row]
        s.start_velocity[lane, row] = v = s.velocity[lane, row]
        a = _acceleration(s, lane, row, terms)

        v += a * dt
        if damped:
            v = _with_drag(s, lane, row, v, dt, terms)
            a = (v - s.start_velocity[lane, row]) / dt
        x += v * dt * s.free[lane, row]

        s.pose[lane, row], s.velocity[lane, row], s.acceleration[lane, row] = x, v, a
        finite &= x - x == 0  # which covers v, since x was made from it
    return finite


@inline
def _coast(s: State, lane: int, first: Any, end: Any, dt: float) -> bool:
    """The same with no force. A large step is bound by memory, so write only what differs."""
    finite, stale = True, False
    for row in range(first, end):
        s.start_pose[lane, row] = x = s.pose[lane, row]
        v = s.velocity[lane, row]
        stale |= _differ(s.start_velocity[lane, row], v) | _differ(v + 0.0, v)
        stale |= _differ(s.acceleration[lane, row], 0.0)
        s.pose[lane, row] = x = x + (v + 0.0) * dt * s.free[lane, row]
        finite &= x - x == 0
    if stale:
        for row in range(first, end):
            s.start_velocity[lane, row] = v = s.velocity[lane, row]
            s.velocity[lane, row], s.acceleration[lane, row] = v + 0.0, 0.0
    return finite


@inline
def _differ(a: float, b: float) -> bool:
    """In their bits, so in the sign of a zero too."""
    return bool(np.float64(a).view(np.int64) != np.float64(b).view(np.int64))


@inline
def _acceleration(s: State, lane: int, row: int, terms: int) -> float:
    force = s.force[lane, row] if terms & (WEIGHED | PUSHED) != WEIGHED else 0.0
    if terms & WEIGHED:
        force += s.weight[lane, row]
    a: float = force * s.inverse_mass[lane, row]
    if lane < 2 and terms & DRIVEN:
        a += s.drive[lane, row] * s.free[lane, row]
    return a


@inline
def _with_drag(s: State, lane: int, row: int, v: float, dt: float, terms: int) -> float:
    """Damping acts on the new velocity, so it is stable, and turning on the mean (Boris)."""
    if lane == 2:
        return float(v / (1.0 + dt * s.drag[4, row]))
    scale: float = 1.0 + dt * s.drag[0, row]
    if terms & PULLED:
        v += dt * s.drag[1 + lane, row]
    if not terms & TURNED:
        return v / scale
    other, half_turn = 1 - lane, s.drag[3, row] * (dt / 2)
    other_start = s.start_velocity[0, row] if lane else s.velocity[1, row]
    w = other_start + _acceleration(s, other, row, terms) * dt
    if terms & PULLED:
        w += dt * s.drag[1 + other, row]
    turn = half_turn if lane else -half_turn
    v, w = v + turn * other_start, w - turn * s.start_velocity[lane, row]
    return float((scale * v + turn * w) / (scale * scale + turn * turn))


@helper
def _undo(s: State, lanes: int) -> int:
    culprit = -1
    for run in range(len(s.runs)):
        for row in range(s.runs[run, 0], s.runs[run, 1]):
            for lane in range(lanes):
                if culprit < 0 and s.pose[lane, row] - s.pose[lane, row] != 0:
                    culprit = row
                s.pose[lane, row] = s.start_pose[lane, row]
                s.velocity[lane, row] = s.start_velocity[lane, row]
                s.acceleration[lane, row] = 0.0
    return culprit
