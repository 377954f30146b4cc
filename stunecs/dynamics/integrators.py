"""The four ways to advance a step. Each leaves the new state, and the mean acceleration."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from ..ecs.fields import Array
from ..ecs.table import Section
from .damping import Damping
from .motion import ACCELERATION, Motion
from .step import Step

# Past this damping rate times dt, an explicit stage could reverse the velocity.
_STIFF = 0.5
# A table of more rows than the first is integrated in blocks of the second.
_CACHED_ROWS, _BLOCK = 2**17, 2**14


def semi_implicit(step: Step) -> None:
    """v += a dt, then x += v dt. First order, but it keeps the energy of orbits and springs."""
    _kick(step)
    step.move(step.v, step.dt)
    step.require_finite(step.x)  # which covers v, since x was made from it


def euler(step: Step) -> None:
    """x += v dt with the old velocity. First order, and it gains energy."""
    _kick(step)
    step.move(step.v0, step.dt)
    step.require_finite(step.x)
    step.require_finite(step.v)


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


def _perpendicular(v: Array) -> Array:
    return np.array([-v[1], v[0]])


def _solve(scale: Array | float, turn: Array, right: Array) -> Array:
    """The v for which scale * v - turn * perpendicular(v) = right."""
    v: Array = (scale * right + turn * _perpendicular(right)) / (scale * scale + turn * turn)
    return v


def _kick(step: Step) -> None:
    """Advance v alone, with damping at the new velocity and turning at the mean (Boris)."""
    dt, drag = step.dt, step.drag()
    step.acceleration(out=step.a)
    if drag is None:
        step.accelerate(step.a, dt)
        return
    v0, a = step.v0[:2], step.a[:2]
    step.accelerate(step.a, dt)
    v, scale = step.v[:2], 1.0 + dt * drag.rate
    if drag.pull is not None:
        v += dt * drag.pull
    if drag.turning is None:
        v /= scale
    else:
        half_turn = drag.turning * (dt / 2)
        v[...] = _solve(scale, half_turn, v + half_turn * _perpendicular(v0))
    np.subtract(v, v0, a)
    a /= dt
    v = v.copy()  # contacts and the game may yet change the column
    drag.note(v, v if drag.turning is None else (v0 + v) / 2, 1.0)


class _Stages:
    """Accelerations at trial states.

    Mild damping is an ordinary force, which keeps the integrator's order. Once a body's
    damping is stiff, it is frozen for the step and taken at the final velocity, as in `_kick`.
    """

    def __init__(self, step: Step) -> None:
        self._step = step
        self._stiff: Array | None = None
        self._forces: list[Array] = []
        self._drags: list[Array] = []
        self.drag: Damping | None = None
        self.turned: Array
        """The velocities that the ledger takes the last turning to have acted on."""

    def acceleration(self, elapsed: float, weight: float) -> Array:
        step = self._step
        a = step.evaluate(elapsed, weight)
        self.drag = drag = step.drag(elapsed)
        self._forces.append(a)
        if drag is None:
            return a
        a = a.copy()
        v = self.turned = step.v[:2].copy()
        damped = v
        if drag.turning is not None:
            damped = v.copy()
            a[:2] += drag.turning * _perpendicular(v)
        terms = np.vstack([drag.rate, np.zeros_like(v) if drag.pull is None else drag.pull])
        if self._stiff is not None:
            terms = np.where(self._stiff[0] > 0, self._stiff, terms)
        rate, pull = terms[0], terms[1:]
        stiff = rate * step.dt > _STIFF
        if stiff.any():
            self._stiff = terms * stiff
            final = (step.v0[:2] + step.dt * (a[:2] + pull)) / (1.0 + step.dt * rate)
            damped = np.where(stiff, final, v)
        a[:2] += pull - rate * damped
        drag.note(damped, v, weight)
        if step.motion.shape_bodies:
            turning = np.zeros_like(rate) if drag.turning is None else drag.turning
            self._drags.append(weight * np.vstack([terms, turning]))
        return a

    def finish(self) -> None:
        step = self._step
        step.require_finite(step.x)
        step.require_finite(step.v)
        if step.motion.shape_bodies and step.motion.ledger.forces:
            drag = reduce(np.add, self._drags) if self._drags else None
            step.tell_solver(self._forces[-1] - self._forces[0], drag)


INTEGRATORS: dict[str, Callable[[Step], None]] = {
    "semi_implicit": semi_implicit,
    "euler": euler,
    "verlet": verlet,
    "rk4": rk4,
}
SINGLE_EVALUATION = ("semi_implicit", "euler")
ORDER = {"semi_implicit": 1, "euler": 1, "verlet": 2, "rk4": 4}
VELOCITY_LAG = {"semi_implicit": 0.5, "euler": -0.5, "verlet": 0.0, "rk4": 0.0}
"""How many steps a stored velocity lags the true one by: the true one is v + lag * a * dt."""


def integrate(motion: Motion, dt: float) -> None:
    """Advance every moving row or, on an error, none."""
    rows, fly = motion.sweep, motion.fly_freely
    plain = motion.integrator == "semi_implicit" and not (motion.any_driven or motion.ledger.drags)
    if not (fly and plain and isinstance(rows, slice) and fly(rows, dt)):
        _integrate(motion, dt)


@np.errstate(all="ignore")  # each integrator checks its result
def _integrate(motion: Motion, dt: float) -> None:
    method, whole = INTEGRATORS[motion.integrator], motion.table.section(motion.lanes, motion.sweep)
    steps = []
    try:
        for section in _blocks(motion, whole) if motion.table.size > _CACHED_ROWS else (whole,):
            steps.append(step := Step(motion, dt, section))
            method(step)
    except BaseException:
        for step in steps:
            step.undo()
        motion.table[ACCELERATION][:, motion.sweep] = 0.0
        raise
    step.publish()


def _blocks(motion: Motion, whole: Section) -> list[Section]:
    """Runs of rows that stay in the processor's cache from one pass to the next.

    Forces that the integrator calls itself must see all bodies at one moment.
    """
    rows, ledger = whole.rows, motion.ledger
    calls_forces = ledger.drags or motion.integrator not in SINGLE_EVALUATION
    if calls_forces or not isinstance(rows, slice):
        return [whole]
    return [
        Section(motion.table, motion.lanes, slice(start, min(start + _BLOCK, rows.stop)))
        for start in range(rows.start, rows.stop, _BLOCK)
    ]
