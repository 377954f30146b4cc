"""Dormand and Prince's embedded Runge-Kutta pair of orders 5 and 4, in substeps of its choosing.

Each step starts with one substep of its whole length.
"""

import sys
from collections.abc import Sequence

import numpy as np

from ..ecs.checks import Range
from ..ecs.errors import SimulationError
from ..ecs.fields import Array
from ..portable import exp, log
from .jumps import Jumps
from .step import Step

MAX_SUBSTEPS = 5_000

tolerance = Range(1e-15, 0.1, "between 1e-15 and 0.1")

_TIMES = (0, 1 / 5, 3 / 10, 4 / 5, 8 / 9, 1, 1)
_WEIGHTS = (35 / 384, 0, 500 / 1113, 125 / 192, -2187 / 6784, 11 / 84, 0)
_STAGES = (
    (),
    (1 / 5,),
    (3 / 40, 9 / 40),
    (44 / 45, -56 / 15, 32 / 9),
    (19372 / 6561, -25360 / 2187, 64448 / 6561, -212 / 729),
    (9017 / 3168, -355 / 33, 46732 / 5247, 49 / 176, -5103 / 18656),
    _WEIGHTS[:6],
)
_ERRORS = (71 / 57600, 0, -71 / 16695, 71 / 1920, -17253 / 339200, 22 / 525, -1 / 40)


def adaptive(step: Step) -> None:
    """Substeps that keep each one's error within the world's `tolerance` of the greatest speed."""
    dt, motion = step.dt, step.motion
    allowed = tolerance("World.tolerance", motion.world.tolerance)
    # The mean velocity so far and the velocity's gain. Small sums lose less to rounding.
    change = np.zeros((2, *step.v.shape))
    elapsed, h, drag, first = 0.0, dt, np.zeros((4, step.v.shape[1])), None
    jumps = Jumps(step)
    for _ in range(MAX_SUBSTEPS):
        is_last, mark = h >= dt - elapsed, motion.log.mark()
        h = dt - elapsed if is_last else h
        stages = _Substep(step, change, elapsed, h)
        excess, culprit = stages.excess(allowed, jumps)
        if excess <= 1:
            first = stages.forces[0] if first is None else first
            change, drag, elapsed = stages.change, drag + stages.drag, elapsed + h
            if is_last:
                step.a[:] = change[1]
                jumps.remember()
                if motion.shape_bodies and motion.log.forces:
                    step.tell_solver(stages.forces[-1] - first, drag if motion.log.drags else None)
                return
        else:
            motion.log.forget_since(mark)
        h *= min(max(0.9 * exp(-log(excess) / 5), 0.1), 5.0)
    raise SimulationError(
        f"{MAX_SUBSTEPS:,} substeps did not bring entity {step.entity(culprit)} through the step "
        f"within World.tolerance = {allowed:g}; a force may be infinite or very stiff there"
    )


def _sum(weights: Sequence[float], terms: list[Array]) -> Array:
    total = weights[0] * terms[0]
    for weight, term in zip(weights[1:], terms[1:], strict=True):
        if weight:
            total += weight * term
    return total


class _Substep:
    """One try. It leaves the step's poses and velocities at its end."""

    def __init__(self, step: Step, change: Array, elapsed: float, h: float) -> None:
        self._step, self._h = step, h
        self._slopes: list[Array] = []
        self.forces: list[Array] = []
        self.drag: Array | float = 0.0
        share = h / step.dt
        for time, weight, stage in zip(_TIMES, _WEIGHTS, _STAGES, strict=True):
            self.change = change + share * _sum(stage, self._slopes) if stage else change
            step.move(self.change[0], step.dt)
            step.accelerate(self.change[1], step.dt)
            acceleration = self._acceleration(elapsed + time * h, weight * share)
            self._slopes.append(np.array([step.v, acceleration]))

    def _acceleration(self, elapsed: float, weight: float) -> Array:
        """Damping is an ordinary force here, since substeps follow it however stiff."""
        step = self._step
        self.forces.append(a := step.acceleration(elapsed, weight))
        if (drag := step.damping(elapsed)) is None:
            return a
        a, v, terms = a.copy(), step.v.copy(), drag.terms()
        drag.add_turning(a, v)
        drag.add_damping(a, v)
        drag.note(v, v, weight)
        self.drag = self.drag + weight * terms
        return a

    def excess(self, allowed: float, jumps: Jumps) -> tuple[float, int]:
        """The worst error over what is allowed, and that body's place. Spins go by themselves."""
        step, slopes = self._step, self._slopes
        drift, kick = np.abs(_sum(_ERRORS, slopes))
        errors = np.maximum(drift * (self._h / step.dt), kick * self._h)
        speeds = np.abs([slope[0] for slope in slopes]).max(axis=0)
        # A velocity that moves a body by less than rounding in a step is no error.
        bounds = allowed * speeds + np.abs(step.x) * (sys.float_info.epsilon / step.dt)
        for axes in (slice(0, 2), slice(2, 3)):
            bounds[axes] = bounds[axes].max(initial=sys.float_info.min)
        errors /= bounds if jumps.slack is None else bounds + jumps.slack
        worst = np.nan_to_num(errors.max(axis=0), nan=np.inf, posinf=np.inf)
        excess, culprit = (float(worst.max()), int(worst.argmax())) if len(worst) else (0.0, 0)
        jumps.look_at([slope[1] for slope in slopes], kick, self._h, excess <= 1)
        return excess, culprit
