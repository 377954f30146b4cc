"""Measures how stiff the forces are, by calling them at states next to the bodies' own.

A step of length h is judged by its load, `(ω h / A)² + rate h / B`, for the fastest mode's angular
frequency ω and drag rate. A load over 1 is too much. It is the largest eigenvalue of the forces'
Jacobian, with its parts for position and for velocity scaled so. Power iteration finds that from
finite differences, so no force has to declare anything.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..ecs.errors import SimulationError
from ..ecs.fields import Array
from .columns import INVERSE
from .force_evaluation import all_finite, pushes
from .monitor import MAX_SUBSTEPS
from .trial import Trial


class Limits(NamedTuple):
    """A and B above."""

    phase: float
    decay: float


WHOLE_STEP = Limits(1.42, 1.01)
"""A load of 1 is half of what makes semi-implicit Euler unstable. There a drag reverses a body."""
SUBSTEP = Limits(0.5, 0.25)
"""Semi-implicit Euler then keeps an amplitude to 3.3%."""
FINE_SUBSTEP = Limits(0.2, 0.25)
"""For RK4, which takes (ω h)⁶ / 144 off an amplitude in each, and for bounces."""

_MOST_FOR_DAMPING = 64  # it is stable in any case
_MOST_FOR_OTHERS = 512  # substeps times bodies
_SCRAMBLE = np.array([[0x61C8864680B583EB], [0x3F58476D1CE4E5B9], [0x54D049BB133111EB]], np.int64)
_FAR = 8.0  # times a step's own kick


class Stiffness:
    """That of the forces at one state. Use it inside the trial's `with` block."""

    def __init__(self, trial: Trial, x: Array, v: Array, time: float) -> None:
        self._trial, self._x, self._v, self._time, self._dt = trial, x, v, time, trial.dt
        motion = trial.motion
        section = motion.table.section(motion.axes, motion.active_rows)
        inverse = section[INVERSE]
        # Per metre of a probe. An angle counts by the arc at the radius of gyration.
        self._units = np.sqrt(inverse / np.where(inverse[0] > 0, inverse[0], 1.0))
        self._metres = np.where(inverse > 0, 1 / self._units, 0.0)
        self._entities = np.ascontiguousarray(motion.table.entities[section.rows])
        trial.place(x, v)
        self._a = trial.acceleration(x, v, time)
        self._rate = trial.damping(x, v, time).rate.copy() if motion.log.drags else 0.0
        self._scales = [_largest(part * self._metres) for part in (x, v, self._a)]
        self._resolvable: Array | None = None
        self._mode = self._random_direction()

    @property
    def acceleration(self) -> Array:
        """What the force processors give at this state."""
        return self._a

    def _random_direction(self) -> Array:
        """The same for an entity at any time, so that a rewound game takes the same steps."""
        hashes = self._entities * _SCRAMBLE[: len(self._x)]
        direction: Array = hashes * ((self._units > 0) * 2.0**-63)
        return direction

    def substeps(self, h: float, limits: Limits) -> int:
        """Into how many a time of `h` must be divided: a power of two, or over `MAX_SUBSTEPS`."""
        count = 1
        while count <= MAX_SUBSTEPS and (load := self.load(h / count, limits)) > 1:
            count *= _power_of_two(math.sqrt(load), 16)
        return count

    def load(self, h: float, limits: Limits) -> float:
        """Not counting forces that jump: those cannot blow up, and no substep would resolve one."""
        if not any(map(pushes, self._trial.motion.log.forces)):
            return 0.0
        load = self._largest_eigenvalue(h, limits)
        if load > 1 and self._resolvable is None:
            self._resolvable = self._resolvable_rows()
            if not self._resolvable.all():
                self._mode = self._random_direction() * self._resolvable
                load = self._largest_eigenvalue(h, limits)
        return load

    def _largest_eigenvalue(self, h: float, limits: Limits) -> float:
        load, reach, small = 0.0, h * h / (limits.phase * limits.phase), self._small_distance(h)
        for iteration in range(6):
            if not (size := _largest(self._mode)):
                return 0.0
            shift = self._mode * (small / size)
            response = self._response(shift, shift * (h / limits.decay / reach))
            if self._trial.motion.log.drags:  # implicit damping steadies a spring
                response[:2] /= 1 + self._rate * (h / 2)
            if self._resolvable is not None:
                response *= self._resolvable
            before, load = load, _largest(response) * reach / small
            if not load:
                break
            self._mode = response
            if iteration and (load < 0.3 or abs(load - before) < 0.05 * load):
                break
        return load

    def _small_distance(self, h: float) -> float:
        """Far below a step's travel, and well above rounding."""
        x, v, a = self._scales
        return max(1e-11 * x, 1e-9 * v * h, 1e-9 * a * h * h) or 1e-12

    def _response(self, dx: Array, dv: Array) -> Array:
        """The change in acceleration for these changes of state. All three are in metres."""
        x, v = self._x + dx * self._units, self._v + dv * self._units
        try:
            change: Array = self._trial.acceleration(x, v, self._time) - self._a
        except Exception:  # the force need not be defined at a state that no body is in
            return np.zeros_like(dx)
        change *= self._metres
        if not all_finite(change):
            change[~np.isfinite(change)] = 0.0
        return change

    def _resolvable_rows(self) -> Array:
        """False where a force is steep only because it jumps, as friction does, or is singular."""
        dt, small, own = self._dt, self._small_distance(self._dt), self._a * self._metres
        size = _sizes(own)
        direction = own / np.where(size > 0, size, 1.0)
        response = self._response(direction * small, 0 * direction)
        slope = (response * direction).sum(axis=0)
        # A well is steep along its own force, with no edge. A pull of constant size is not.
        is_steep = (abs(slope) > 0.8 * _sizes(response)) & (abs(slope) * dt * dt > small / 4)
        is_steep &= abs(slope) < 0.1 * size
        # A pull that grows on the way in is a point source.
        near_source = is_steep & (slope > 0)
        orbits = near_source & self._orbits(direction, size, slope / small)
        one_way, other_way = self._grows(own, small)
        resolvable: Array = is_steep | one_way | other_way
        resolvable[near_source] = (orbits | (one_way & other_way))[near_source]
        return resolvable

    def _orbits(self, inward: Array, pull: Array, gradient: Array) -> Array:
        """By row, whether it circles a point source, and is worth resolving.

        A pass by a source is over at once, and may be as close as any. Only an orbit goes on being
        unstable. But a swarm of point masses has binaries of any tightness by chance, so the
        substeps that an orbit may force on all other bodies are limited.
        """
        sideways = abs(self._v[0] * inward[1] - self._v[1] * inward[0])
        ratio = sideways * sideways * gradient / (pull * pull)  # 2 for a circle, 4 for an escape
        substeps = np.sqrt(gradient) * (self._dt / SUBSTEP.phase)
        orbits = (ratio > 0.5) & (ratio < 3.8) & (1.5 * sideways > _sizes(self._v[:2]))
        others = np.count_nonzero(self._units[0]) - 2 * np.count_nonzero(orbits & (substeps > 1))
        affordable: Array = orbits & (substeps * others <= _MOST_FOR_OTHERS)
        return affordable

    def _grows(self, own: Array, small: float) -> list[Array]:
        """By row and for each way along its force: whether ever larger kicks get larger answers."""
        dt, random = self._dt, self._random_direction()
        # At the very edge of a jump, a tiny displacement already shows its whole size.
        sides = [self._response(random * step, random * step / dt) for step in (small, -small)]
        push = own + np.where(_sizes(sides[0]) > _sizes(sides[1]), *sides)
        size = _sizes(push)
        uneven = 1 + random[0] / 4  # so that neighbours move apart
        kick = push / np.where(size > 0, size, 1.0) * (_FAR * dt * uneven)
        verdicts = []
        for way in (kick, -kick):
            first = _sizes(self._response(way * size * dt, way * size))
            second = _sizes(self._response(way * first * dt, way * first))
            verdicts.append((first > 3 * size) & (second > 3 * first))
        return verdicts

    def changes_much(self, x: Array, v: Array, h: float) -> bool:
        """Whether the forces at that state differ by enough to take half a body's speed in `h`."""
        change = self._response((x - self._x) * self._metres, (v - self._v) * self._metres)
        return bool((_sizes(change) * h > _sizes(v * self._metres) / 2).any())

    def substeps_for_damping(self, reached: Array, h: float, already: int) -> int:
        """For a rate that grows with speed, given the velocities `reached` after `h`.

        Returns the factor for the substeps that there are `already`.
        A step uses the rate at its start. If the rate at its end would have given a very
        different speed, the speed swings about its terminal value from step to step.
        """
        if not self._trial.motion.log.drags:
            return 1
        drag = self._trial.damping(self._x, reached, self._time)
        wind = 0.0 if drag.pull is None else np.nan_to_num(drag.pull / drag.rate)
        before, after = _sizes(self._v[:2] - wind), _sizes(reached[:2] - wind)
        slope = (drag.rate - self._rate)[0] / (after - before)
        counts = (np.abs(after - before) > 1e-3 * after) & np.isfinite(slope)
        feedback = float((slope * after * h).max(where=counts, initial=0.0))
        if feedback <= 2:
            return 1
        return _power_of_two(2 * math.sqrt(feedback), _MOST_FOR_DAMPING // already)

    def refusal(self) -> SimulationError:
        """The error that names the stiffest force, once `substeps` has found it too stiff."""
        log, h = self._trial.motion.log, self._dt / MAX_SUBSTEPS
        place = int(_sizes(self._mode).argmax())
        shift = self._mode * (self._small_distance(h) / _largest(self._mode))
        aside, found = log.impure, []
        for processor in [force for force in log.forces if force not in aside]:
            log.impure = tuple(force for force in log.forces if force is not processor)
            self._a = self._trial.acceleration(self._x, self._v, self._time)
            for is_drag in (False, True):
                response = self._response(shift * (not is_drag), shift * is_drag / h)
                found.append((_sizes(response)[place], is_drag, processor.name))
        log.impure = aside
        _, is_drag, name = max(found)
        cure = (
            "give drag through a ForceProcessor's `damping`, which has no limit"
            if is_drag
            else "soften it, give a point source a radius or softening, or use a joint"
        )
        error = SimulationError(
            f"the force on entity {self._entities[place]} is too stiff for {MAX_SUBSTEPS:,} "
            f"substeps of dt = {self._dt:.3g}; shorten dt, add mass, {cure}"
        )
        error.processor = name
        return error


def _power_of_two(least: float, most: int) -> int:
    """The first that reaches `least`, or else `most`."""
    power = 1
    while power < min(least, most):
        power *= 2
    return power


def _largest(array: Array) -> float:
    return float(max(array.max(initial=0.0), -array.min(initial=0.0)))


def _sizes(vectors: Array) -> Array:
    sizes: Array = np.sqrt(np.square(vectors).sum(axis=0))
    return sizes
