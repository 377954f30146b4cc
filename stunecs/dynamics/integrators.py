"""The ways to advance a step. Each leaves the new state, and the mean acceleration."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Literal, TypeAlias

import numpy as np

from ..ecs.errors import InvalidValueError, suggestion
from ..ecs.fields import Array
from ..ecs.table import gather
from .adaptive import adaptive
from .columns import START_VELOCITY
from .components import VELOCITY
from .damping import Damping, quarter_turn
from .monitor import CALM
from .motion import Motion
from .step import Step, not_finite
from .step_state import (
    DAMPED,
    DRIVEN,
    MONITORED,
    PULLED,
    PUSHED,
    SPIN_DAMPED,
    TURNED,
    kernels,
    state_of,
)

# Past this damping rate times dt, an explicit stage could reverse the velocity.
_STIFF = 0.5


def semi_implicit(motion: Motion, dt: float) -> int:
    """v += a dt, then x += v dt. First order, but it keeps the energy of orbits and springs."""
    table, rows, log, drag = motion.table, motion.active_rows, motion.log, None
    terms = motion.owed_weights or (DRIVEN if motion.any_driven else 0)
    if motion.pushed:
        terms |= PUSHED
    if log.forces:
        terms |= MONITORED
    if log.drags:
        with np.errstate(all="ignore"):  # each result is checked
            drag = Damping(log.drags, motion, motion.time, dt)
        terms |= DAMPED | PULLED * (drag.pull is not None) | TURNED * (drag.turning is not None)
        terms |= SPIN_DAMPED * (drag.spin_rate is not None)
    state, record = state_of(table, rows, terms), motion.monitor.record
    verdict: int = kernels().semi_implicit(state, motion.axes, dt, terms, record)
    if verdict < 0:
        raise not_finite(table.entities[-1 - verdict])
    if drag:
        v = gather(table[VELOCITY][:2], rows).copy()  # contacts and the game may yet change it
        mean = v if drag.turning is None else (gather(table[START_VELOCITY][:2], rows) + v) / 2
        drag.note(v, mean, 1.0)
    return verdict


def euler(motion: Motion, dt: float) -> int:
    """x += v dt with the old velocity. First order, and it gains energy."""
    semi_implicit(motion, dt)
    with Step(motion, dt, begun=True) as step:
        step.move(step.v0, dt)
        step.require_finite(step.x)
    return CALM  # it is the example of what goes wrong


def verlet(step: Step) -> None:
    """Velocity Verlet. Forces at the end see a predicted velocity, which keeps second order."""
    dt, stages = step.dt, _Stages(step)
    first = stages.acceleration(0.0, 0.5)
    step.move(step.v0 + first * (dt / 2), dt)
    step.accelerate(first, dt)
    last = stages.acceleration(dt, 0.5)
    np.multiply(first + last, 0.5, out=step.a)
    if stages.drag and stages.drag.turning is not None:
        # Turn the final velocity and not the predicted one, or the speed creeps up:
        # with d = v - predicted, d = (a - first) dt + half_turn * perpendicular(d).
        error = _solve(1.0, stages.drag.turning * (dt / 2), step.a[:2] - first[:2])
        step.a[:2] = first[:2] + error
        stages.turned += error * dt
    step.accelerate(step.a, dt)
    stages.finish()


def rk4(step: Step) -> None:
    """Classical Runge-Kutta: fourth order, from four evaluations."""
    dt, stages = step.dt, _Stages(step)
    mean_velocity = np.zeros_like(step.v)
    step.a[:] = 0.0
    for now, weight, then in ((0, 1 / 6, 0.5), (0.5, 1 / 3, 0.5), (0.5, 1 / 3, 1), (1, 1 / 6, 0)):
        acceleration = stages.acceleration(now * dt, weight)
        mean_velocity += weight * step.v
        step.a += weight * acceleration
        step.move(step.v, then * dt)
        step.accelerate(acceleration, then * dt)
    step.move(mean_velocity, dt)
    step.accelerate(step.a, dt)
    stages.finish()


def _solve(scale: Array | float, turn: Array, right: Array) -> Array:
    """The v for which scale * v - turn * perpendicular(v) = right."""
    v: Array = (scale * right + turn * quarter_turn(right)) / (scale * scale + turn * turn)
    return v


class _Stages:
    """Accelerations at trial states.

    Mild damping is an ordinary force, which keeps the integrator's order. Once a body's
    damping is stiff, it is frozen for the step and taken at the final velocity.
    """

    def __init__(self, step: Step) -> None:
        self._step = step
        self._stiff: Array | None = None
        self._forces: list[Array] = []
        self._drags: list[Array] = []
        self.drag: Damping | None = None
        self.turned: Array
        """The velocities that the log takes the last turning to have acted on."""

    def acceleration(self, elapsed: float, weight: float) -> Array:
        step = self._step
        a = step.acceleration(elapsed, weight)
        self.drag = drag = step.damping(elapsed)
        self._forces.append(a)
        if drag is None:
            return a
        v = self.turned = step.v[:2].copy()
        a, damped = a.copy(), step.v.copy()
        terms = np.vstack([drag.rate, np.zeros_like(v) if drag.pull is None else drag.pull])
        if self._stiff is not None:
            terms = np.where(self._stiff[0] > 0, self._stiff, terms)
            drag.rate, drag.pull = terms[:1], terms[1:]
        rate, pull = terms[0], terms[1:]
        drag.add_turning(a, v)
        if (stiff := rate * step.dt > _STIFF).any():
            self._stiff = terms * stiff
            final = (step.v0[:2] + step.dt * (a[:2] + pull)) / (1.0 + step.dt * rate)
            damped[:2] = np.where(stiff, final, v)
        if drag.spin_rate is not None:
            (spin_rate,) = drag.spin_rate
            final = (step.v0[2] + step.dt * a[2]) / (1.0 + step.dt * spin_rate)
            damped[2] = np.where(spin_rate * step.dt > _STIFF, final, step.v[2])
        drag.add_damping(a, damped)
        drag.note(damped, v, weight)
        if step.motion.shape_bodies:
            turning = np.zeros_like(rate) if drag.turning is None else drag.turning
            self._drags.append(weight * np.vstack([terms, turning]))
        return a

    def finish(self) -> None:
        step = self._step
        step.require_finite(step.x)
        step.require_finite(step.v)
        if step.motion.shape_bodies and step.motion.log.forces:
            drag = reduce(np.add, self._drags) if self._drags else None
            step.tell_solver(self._forces[-1] - self._forces[0], drag)


def _in_stages(method: Callable[[Step], None], motion: Motion, dt: float) -> int:
    with Step(motion, dt) as step:
        method(step)
    if not motion.log.forces:
        return CALM
    state = state_of(motion.table, motion.active_rows, MONITORED)
    verdict: int = kernels().compare_accelerations(state, motion.axes, motion.monitor.record)
    return verdict


IntegratorName: TypeAlias = Literal["semi_implicit", "euler", "verlet", "rk4", "adaptive"]

INTEGRATORS: dict[str, Callable[[Motion, float], int]] = {
    "semi_implicit": semi_implicit,
    "euler": euler,
    "verlet": partial(_in_stages, verlet),
    "rk4": partial(_in_stages, rk4),
    "adaptive": partial(_in_stages, adaptive),
}
SINGLE_EVALUATION = ("semi_implicit", "euler")
ORDER = {"semi_implicit": 1, "euler": 1, "verlet": 2, "rk4": 4, "adaptive": 5}
VELOCITY_LAG = {"semi_implicit": 0.5, "euler": -0.5, "verlet": 0.0, "rk4": 0.0, "adaptive": 0.0}
"""How many steps a stored velocity lags the true one by: the true one is v + lag * a * dt."""


def known_integrator(name: IntegratorName) -> IntegratorName:
    if not isinstance(name, str) or name not in INTEGRATORS:
        raise InvalidValueError(f"unknown integrator {name!r}{suggestion(name, INTEGRATORS)}")
    return name


def integrate(motion: Motion, dt: float) -> int:
    """Advance every moving row or, on an error, none. Returns the verdict for `Monitor.is_due`."""
    method = INTEGRATORS[motion.integrator]
    if motion.owed_weights and (method is not semi_implicit or motion.any_driven):
        motion.settle()
    return method(motion, dt)
