"""Takes a step whole where that is stable, and in substeps where a force is too stiff for it.

Each substep repeats the forces, the integrator and the solver. Their number is a power of two that
changes rarely, since the integrators keep a spring's energy only at a steady step.
"""

from __future__ import annotations

import numpy as np

from ..ecs.errors import SimulationError
from ..ecs.fields import Array, Column
from .catch_up import catch_up
from .columns import ACCELERATION, HISTORY, INVERSE, MOVING, START_POSE, START_VELOCITY
from .components import FORCE, POSE, VELOCITY, Position
from .force_accumulation import add_all_forces, add_lanes
from .force_log import ForceLog, Substep, Totals
from .integrators import SINGLE_EVALUATION, integrate
from .monitor import INVOLVED, MAX_SUBSTEPS
from .motion import Motion
from .purity import not_pure, set_impure_forces_aside
from .stiffness import FINE_SUBSTEP, SUBSTEP, WHOLE_STEP, Stiffness
from .trial import Trial

# Each change between whole steps and substeps costs a falling body half a step of gravity. So a
# world keeps a few substeps for a while, as between the bounces of a ball on something stiff.
_FEW, _WHILE = 16, 128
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
        self._totals = Totals(motion.table.capacity)
        self._solver = motion.solver_of_substeps()
        self._limits = FINE_SUBSTEP if self._solver or motion.integrator == "rk4" else SUBSTEP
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
            if monitor.substeps > 1 and not self._any_involved():
                self._use(1)  # the stiff bodies have gone, as with their scene
            if motion.integrator == "adaptive" and not self._solver:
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
            if self._solver:
                self._solver.end(is_whole=False)
            self._note_moved(np.ones(self._force.shape[1], bool))
            self._use(1)
            raise
        finally:
            motion.time, log.substep = self._time, None
            self._section.put(FORCE, self._force)

    def _any_involved(self) -> bool:
        involved = self._motion.table[HISTORY][INVOLVED, self._section.rows]
        return bool(involved[self._section[INVERSE][0] > 0].any())

    def _use(self, substeps: int) -> None:
        table, monitor = self._motion.table, self._motion.monitor
        monitor.substeps = substeps
        monitor.forget_allowances(table)
        if substeps == 1:
            table[HISTORY][INVOLVED] = 0.0

    def _rows(self, which: Array) -> Array:
        rows: Array = np.arange(self._motion.table.capacity)[self._section.rows][which]
        return rows

    def _note_moved(self, which: Array) -> None:
        """Tell the solver and the painters that these moving rows were put somewhere."""
        motion, rows = self._motion, self._rows(which)
        rows = rows[motion.table[MOVING][0, rows]]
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
                factor = here.substeps_for_damping(reached, h, monitor.substeps)
            if factor == 1 and (end := self._end_to_check(here, start, reached, h)):
                ahead = Stiffness(trial, *end, motion.time + h)
                if ahead.load(h, limits) > 1:
                    here, factor, monitor.stiff_step = ahead, 2, motion.steps + 1
            if factor == 1:
                return False
            is_late = is_stiff and not self._is_staged
            if is_late and (mended := catch_up(trial, x, v, self._last_h, self._totals)):
                (x, v, factor), self._last_h = mended, 0.0
            if monitor.substeps * factor > MAX_SUBSTEPS:
                raise here.refusal()
        self._put(x, v)
        if (moved := (x != start[0]).any(axis=0)).any():
            self._note_moved(moved)
            motion.table[HISTORY][INVOLVED, self._rows(moved)] = 1.0
        if is_stiff:
            monitor.stiff_step = motion.steps + 1
        monitor.take_back(motion, reached is not None)
        self._use(monitor.substeps * factor)
        return True

    def _end_to_check(
        self, here: Stiffness, start: list[Array], reached: Array | None, h: float
    ) -> tuple[Array, Array] | None:
        """The state after `h`, if the forces may be stiffer there than at the start."""
        x, v = start
        if self._is_staged:
            return x + v * h, v + (here.acceleration + self._force * self._section[INVERSE]) * h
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
        section, dt, solver = self._section, self._dt, self._solver
        motion.last_log = ForceLog()  # it would answer for the masses with those of the last step
        held, mark, done = self._held_forces(), log.mark(), 0.0
        steady = np.full(held.shape[1], has_whole)
        if solver:
            solver.begin()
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
                motion.time += h
                solver.solve(h, share)
            steady &= (np.abs(section[ACCELERATION] - self._whole[2]) <= margin).all(axis=0)
            if log.after_substep:
                log.after_substep(h)
            self._totals.take_from(log, mark, share)
            done, self._last_h = done + share, h
        self._totals.enter_in(log)
        involved = motion.table[HISTORY][INVOLVED]
        involved[self._rows(~steady)] = 1.0
        self._finish(involved[section.rows] == 0)
        self._review(*peak[1:])
        if solver:
            solver.end(is_whole=True)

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

        Bodies whose acceleration has not varied get the whole step's result, as they would with
        nothing stiff in their world, unless a force would notice the difference.
        """
        section, (x0, v0), (x, v) = self._section, self._start, self._copies(POSE, VELOCITY)
        result = [x, v, (v - v0) / self._dt]
        if (differs := steady & (x != self._whole[0]).any(axis=0)).any():
            mixed = [np.where(steady, *pair) for pair in zip(self._whole, result, strict=True)]
            with Trial(self._motion, self._dt) as trial:
                time = self._time + self._dt
                one, other = (trial.acceleration(s[0], s[1], time) for s in (result, mixed))
            if np.array_equal(one, other):
                result = mixed
                self._note_moved(differs)
        columns = (POSE, VELOCITY, ACCELERATION, START_POSE, START_VELOCITY)
        for column, values in zip(columns, (*result, x0, v0), strict=True):
            section.put(column, values)

    def _review(self, x: Array, v: Array, time: float) -> None:
        """Take fewer substeps from now on if far fewer would have done at this, the peak state."""
        motion, monitor = self._motion, self._motion.monitor
        since = motion.steps + 1 - monitor.stiff_step if monitor.stiff_step else _WHILE
        if monitor.substeps <= _FEW and since < _WHILE // 2:
            return
        with Trial(motion, self._dt) as trial:
            needed = Stiffness(trial, x, v, time).substeps(self._dt, self._limits)
        if 4 * needed > monitor.substeps and needed > 1:
            monitor.stiff_step = motion.steps + 1
        elif since >= _WHILE:
            self._use(needed)
        elif monitor.substeps > _FEW:
            self._use(max(needed, _FEW))
