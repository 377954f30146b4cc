"""Takes a step whole where that is stable, and in substeps where a force is too stiff for it.

Each substep repeats the forces, the integrator and the solver. Their number is a power of two that
changes rarely, since the integrators keep a spring's energy only at a steady step.
"""

from __future__ import annotations

import numpy as np

from ..ecs.errors import SimulationError
from ..ecs.fields import Array, Column
from .catch_up import catch_up
from .columns import ACCELERATION, INVERSE, START_POSE, START_VELOCITY
from .components import FORCE, POSE, VELOCITY, Position
from .force_accumulation import add_all_forces, add_lanes
from .force_log import ForceLog, Substep, Totals
from .integrators import SINGLE_EVALUATION, integrate
from .monitor import MAX_SUBSTEPS
from .motion import Motion
from .purity import not_pure, set_impure_forces_aside
from .stiffness import DISSIPATIVE_SUBSTEP, SUBSTEP, WHOLE_STEP, Stiffness
from .trial import Trial

_REVIEW = 64  # substeps between two tries to do with fewer
_RUNAWAY = 10  # records in quick succession, each four times the last


def advance(motion: Motion, dt: float) -> None:
    """Advance every moving row by `dt` or, on an error, none. For a world with force processors."""
    log, monitor = motion.log, motion.monitor
    if motion.integrator == "euler":
        integrate(motion, dt)
        return
    if log.newest_entity != motion.last_log.newest_entity or len(log.forces) != monitor.force_count:
        monitor.meet_newcomers(motion)
    mark = log.mark()
    try:
        verdict = integrate(motion, dt)
    except SimulationError as failure:  # perhaps only because a trial state flew off
        return _CheckedStep(motion, dt, mark).take(failure)
    if monitor.is_due(verdict, motion.steps) or monitor.substeps > 1:
        _CheckedStep(motion, dt, mark).take(None)


class _CheckedStep:
    """A step that has been tried whole, and is kept or taken again in substeps."""

    def __init__(self, motion: Motion, dt: float, mark: int) -> None:
        self._motion, self._dt, self._mark, self._time = motion, dt, mark, motion.time
        self._section = section = motion.table.section(motion.axes, motion.active_rows)
        self._start = self._copies(START_POSE, START_VELOCITY)
        self._whole = self._copies(POSE, VELOCITY, ACCELERATION)
        self._force = section[FORCE].copy()
        self._is_staged = motion.integrator not in SINGLE_EVALUATION
        self._limits = DISSIPATIVE_SUBSTEP if motion.integrator == "rk4" else SUBSTEP
        self._totals = Totals(motion.table.capacity)
        self._last_h = motion.last_dt / motion.monitor.substeps
        """The length of the step or substep before the one under way, or 0 once it is redone."""

    def _copies(self, *columns: Column) -> list[Array]:
        return [self._section[column].copy() for column in columns]

    def _put(self, x: Array, v: Array) -> None:
        self._section.put(POSE, x)
        self._section.put(VELOCITY, v)

    def take(self, failure: SimulationError | None) -> None:
        motion, monitor, log = self._motion, self._motion.monitor, self._motion.log
        try:
            self._put(*self._start)
            set_impure_forces_aside(motion, self._dt)
            if motion.integrator == "adaptive" and not motion.solver_of_substeps():
                monitor.substeps = 1  # it has substeps of its own
            elif monitor.substeps > 1:
                monitor.take_back(motion, failure is None)  # the whole step will not be kept
            else:
                self._refine(self._dt, self._start, None if failure else self._whole[1])
            if monitor.substeps > 1:
                return self._take_in_substeps(failure is None)
            if failure:
                raise failure
            monitor.found_soft(motion)
            if log.impure and monitor.streak >= _RUNAWAY:
                monitor.streak = 0
                raise not_pure(log.impure[0], "a step that is blowing up cannot be subdivided")
            self._put(*self._whole[:2])
        except BaseException:
            self._put(*self._start)
            self._section.put(ACCELERATION, np.zeros_like(self._force))
            self._tell_watches()
            monitor.substeps = 1
            monitor.forget_allowances(motion.table)
            raise
        finally:
            motion.time, log.substep = self._time, None
            self._section.put(FORCE, self._force)

    def _tell_watches(self) -> None:
        """That the bodies were moved, and not by the solver."""
        motion = self._motion
        rows = np.arange(motion.table.capacity)[motion.active_rows]
        rows = rows[motion.table[INVERSE][0, rows] > 0]
        for watch in motion.table.stores[Position].write_watches:
            if watch is not motion.placed:  # which would count it as a teleport
                watch.add_many(rows)

    def _refine(self, h: float, start: list[Array], reached: Array | None) -> bool:
        """Raise the count of substeps if `h` is too long, for bodies that are back at its start.

        `reached` is their velocities at its end, unless the try failed.
        """
        motion, monitor, (x, v) = self._motion, self._motion.monitor, start
        limits = self._limits if monitor.substeps > 1 else WHOLE_STEP
        with Trial(motion, self._dt) as trial:
            here = Stiffness(trial, x, v, motion.time)
            is_stiff = here.load(h, limits) > 1
            factor = here.substeps(h, self._limits) if is_stiff else 1
            if not is_stiff and reached is not None:
                factor = here.substeps_for_damping(reached, h) if monitor.substeps == 1 else 1
            if factor == 1 and (end := self._end_to_check(here, start, reached, h)):
                ahead = Stiffness(trial, *end, motion.time + h)
                if ahead.load(h, limits) > 1:
                    here, factor = ahead, 2
            if factor == 1:
                return False
            is_late = is_stiff and not self._is_staged
            if is_late and (mended := catch_up(trial, x, v, self._last_h, self._totals)):
                (x, v, factor), self._last_h = mended, 0.0
            if monitor.substeps * factor > MAX_SUBSTEPS:
                raise here.refusal()
        self._put(x, v)
        self._tell_watches()
        monitor.substeps *= factor
        monitor.take_back(motion, reached is not None)
        monitor.forget_allowances(motion.table)
        return True

    def _end_to_check(
        self, here: Stiffness, start: list[Array], reached: Array | None, h: float
    ) -> tuple[Array, Array] | None:
        """The state after `h`, if the forces may be stiffer there than at the start."""
        x, v = start
        if self._is_staged:
            return x + v * h, v if reached is None else reached
        if reached is not None and here.changes_much(x + reached * h, reached, h):
            return x + reached * h, reached
        return None

    def _held_forces(self) -> Array:
        """What is left of `Force` without the forces that each substep evaluates anew."""
        motion, log = self._motion, self._motion.log
        log.forget_since(self._mark)
        for processor, rows, force, torque in log.results:
            if processor not in log.impure:
                log.forget(force)
                if force is not None:
                    add_lanes(motion.table[FORCE][:2], rows, -force.astype(float))
                if torque is not None and motion.axes == 3:
                    add_lanes(motion.table[FORCE][2:], rows, -torque.astype(float))
        return self._section[FORCE].copy()

    def _take_in_substeps(self, has_whole: bool) -> None:
        motion, monitor, log = self._motion, self._motion.monitor, self._motion.log
        section, dt, solver = self._section, self._dt, motion.solver_of_substeps()
        motion.last_log = ForceLog()  # it would answer for the masses with those of the last step
        held, mark, done = self._held_forces(), log.mark(), 0.0
        steady = np.full(held.shape[1], has_whole)
        margin = 1e-12 * np.abs(self._whole[2]).max(axis=0)
        peak = (-1.0, self._start[0], self._start[1], self._time)
        while done < 1:
            share = 1 / monitor.substeps
            h, motion.time = dt * share, self._time + dt * done
            log.substep, log.noise_key = Substep(dt, h), None
            section.put(FORCE, held)
            section.put(START_POSE, section[POSE])
            if not self._is_staged:
                add_all_forces(motion, motion.time, h, 1.0)
            try:
                failure, is_due = None, monitor.is_due(integrate(motion, h), motion.steps)
            except SimulationError as error:
                failure, is_due = error, True
            if is_due and self._is_too_long(h, failure, mark):
                continue
            if (size := np.abs(section[ACCELERATION]).max()) > peak[0]:
                x, v = self._copies(START_POSE, START_VELOCITY)
                peak = (size, x, v, motion.time)
            if solver:
                solver.solve_substep(h, share)
            steady &= (np.abs(section[ACCELERATION] - self._whole[2]) <= margin).all(axis=0)
            self._totals.take_from(log, mark, share)
            done, self._last_h = done + share, h
        self._totals.enter_in(log)
        self._finish(steady)
        if motion.steps % max(_REVIEW // monitor.substeps, 1) == 0:
            self._review(*peak[1:])

    def _is_too_long(self, h: float, failure: SimulationError | None, mark: int) -> bool:
        """If so, the substep is undone and the count raised."""
        motion, (x, v) = self._motion, self._copies(POSE, VELOCITY)
        self._put(*(start := self._copies(START_POSE, START_VELOCITY)))
        if self._refine(h, start, None if failure else v):
            motion.log.forget_since(mark)
            return True
        if failure:
            raise failure
        motion.monitor.found_soft(motion)
        self._put(x, v)
        return False

    def _finish(self, steady: Array) -> None:
        """Leave the columns as one step would.

        Bodies whose acceleration never changed get the whole step's result, as they would with
        nothing stiff in their world, unless a force would notice the difference.
        """
        section, (x0, v0), (x, v) = self._section, self._start, self._copies(POSE, VELOCITY)
        result = [x, v, (v - v0) / self._dt]
        if (steady & (x != self._whole[0]).any(axis=0)).any():
            mixed = [np.where(steady, *pair) for pair in zip(self._whole, result, strict=True)]
            with Trial(self._motion, self._dt) as trial:
                time = self._time + self._dt
                one, other = (trial.acceleration(s[0], s[1], time) for s in (result, mixed))
            if np.array_equal(one, other):
                result = mixed
                self._tell_watches()
        columns = (POSE, VELOCITY, ACCELERATION, START_POSE, START_VELOCITY)
        for column, values in zip(columns, (*result, x0, v0), strict=True):
            section.put(column, values)

    def _review(self, x: Array, v: Array, time: float) -> None:
        """Take fewer substeps from now on if far fewer would have done at this, the peak state."""
        motion, monitor = self._motion, self._motion.monitor
        with Trial(motion, self._dt) as trial:
            needed = Stiffness(trial, x, v, time).substeps(self._dt, self._limits)
        if needed == 1 or 4 * needed <= monitor.substeps:
            monitor.substeps = needed
            monitor.forget_allowances(motion.table)
