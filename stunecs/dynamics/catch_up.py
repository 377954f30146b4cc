"""Mends a step of semi-implicit Euler that carried a body deep into something stiff.

That integrator moves a body in a straight line, by the forces at the start alone. So nothing tells
of a stiff wall until the next step finds the body inside it, with far more energy than it had.
This goes back along the line, and adds in substeps how the forces changed on the way.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..ecs.errors import SimulationError
from ..ecs.fields import Array
from .force_log import Totals
from .monitor import MAX_SUBSTEPS
from .stiffness import SUBSTEP, Stiffness
from .trial import Trial

_BLOWN_UP = 1e50  # m/s². Far beyond it, measuring the stiffness overflows.


class CaughtUp(NamedTuple):
    """The bodies' poses and velocities, and how many substeps the step needed."""

    x: Array
    v: Array
    substeps: int


def catch_up(trial: Trial, x: Array, v: Array, h: float, totals: Totals) -> CaughtUp | None:
    """Redo the last step or substep, of length `h`, which ended at `x` and `v`.

    Returns None if it was not the motion that changed the forces, but the game. If no number of
    substeps is enough, the bodies stay and the number is over the limit.
    """
    motion, now = trial.motion, trial.motion.time
    changes = motion.monitor.last_changes(motion)
    if not (h and changes.any()):
        return None
    place, start = int(changes.argmax()), (x - v * h, v, now - h)
    trial.place(x, v)
    try:
        before = trial.acceleration(*start)
    except Exception:  # a body that was put where it is has no such past
        return None
    explained = (trial.acceleration(x, v, now) - before)[:, place]
    if not motion.monitor.is_last_change(motion, place, explained):
        return None

    count, mark = 2, motion.log.mark()
    while count * motion.monitor.substeps <= MAX_SUBSTEPS:
        if end := _replay(trial, x, v, h / count, count, before, place):
            trial.acceleration(*start, -h / trial.dt)  # the last step's log has this part
            totals.take_from(motion.log, mark, 1.0)
            return CaughtUp(trial.turned_about_centres(x, end[0]), end[1], count)
        motion.log.forget_since(mark)
        count *= 2
    return CaughtUp(x, v, count)


def _replay(
    trial: Trial, x: Array, v: Array, h: float, count: int, before: Array, place: int
) -> tuple[Array, Array] | None:
    """The new poses and velocities, or None if substeps of `h` are too long."""
    now, dx, dv = trial.motion.time, np.zeros_like(x), np.zeros_like(x)
    peak, hardest = -1.0, (x, v, now)
    trial.place(x, v)
    try:
        for left in range(count, 0, -1):
            state = x - v * (left * h) + dx, v + dv, now - left * h
            extra = trial.acceleration(*state, h / trial.dt) - before
            if (size := abs(extra[:, place]).max()) > peak:
                peak, hardest = size, state
            dv += extra * h
            dx += dv * h
        if not peak < _BLOWN_UP:
            return None
        end = x + dx, v + dv, now
        if all(Stiffness(trial, *state).load(h, SUBSTEP) <= 1 for state in (hardest, end)):
            return end[:2]
    except SimulationError:
        pass  # a force overflowed
    return None
