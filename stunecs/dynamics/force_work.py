"""The work that forces did in one step, and the heat that they made.

Vectors are complex numbers here. A force with a potential is left to that, except for what the
potential cannot tell: its damper's heat, and the work of whatever moves its other end.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ..ecs.arrays import rows_of
from ..ecs.fields import Array
from .by_source import Joules
from .columns import INVERSE, MOVING, START_POSE, START_VELOCITY
from .components import FORCE, MASS, POSE, VELOCITY
from .drag_terms import as_complex, drag_terms
from .force_evaluation import blaming, bodies_of, evaluate, potential_of
from .force_log import ForceLog
from .force_processor import ForceProcessor
from .integrators import ORDER, SINGLE_EVALUATION
from .motion import Motion

_ROUNDING = 1e-12


class StepWork:
    """Make it just before the integrator's turn. It sums `work` and `heat` by source."""

    def __init__(self, motion: Motion) -> None:
        table = motion.table
        self.work, self.heat, self.steps = Joules(), Joules(), motion.steps
        self._motion, self._time, self._log = motion, motion.time, motion.log
        self._all = np.flatnonzero(table.entities)
        self._entities = table.entities[self._all]
        self._start = table[POSE][:, self._all], table[VELOCITY][:, self._all]
        self._torque = table[FORCE][2, self._all]
        self._substep_start: Array | None = None
        self._elapsed = 0.0

    def dynamic_rows(self) -> Array:
        """Those of the bodies that were there at the start, and still are."""
        table = self._motion.table
        if not (kept := table.entities[self._all] == self._entities).all():
            self._all, self._entities = self._all[kept], self._entities[kept]
            self._start = self._start[0][:, kept], self._start[1][:, kept]
            self._torque = self._torque[kept]
        rows: Array = self._all[table[INVERSE][0, self._all] > 0]
        return rows

    def add_substep(self, h: float, pushed: Array, held: Array) -> None:
        """A stiff force turns many times in a step, so its work is summed over the substeps.

        Of the `dynamic_rows`, the solver has `pushed` some, and `held` those that do not fly.
        """
        motion, table, rows = self._motion, self._motion.table, self._all
        moving, lanes = table[MOVING][0, rows], motion.axes
        x = (self._start[0] if self._substep_start is None else self._substep_start).copy()
        v = table[VELOCITY][:, rows]
        x[:lanes] = np.where(moving, table[START_POSE][:lanes, rows], x[:lanes])
        v[:lanes] = np.where(moving, table[START_VELOCITY][:lanes, rows], v[:lanes])
        _Interval(self, (x, v), self._time + self._elapsed, h).book_processors(
            pushed, held, whole=False
        )
        self._substep_start, self._elapsed = table[POSE][:, rows], self._elapsed + h

    def finish(self, applied: Array, pushed: Array, held: Array) -> None:
        """After the solver's turn. `applied` is the force that no processor accounts for."""
        motion = self._motion
        step = _Interval(self, self._start, self._time, motion.last_dt)
        if self._substep_start is None:
            step.book_processors(pushed, held, whole=True)
        _add(self.work, "applied", _dot(applied, step.shift))
        if motion.axes == 3:
            torque = self._torque[step.dynamic]
            rest = torque - sum(step.logged_torques().values())
            _add(self.work, "applied", step.torque_work(rest), step.torque_work(torque))


class _Interval:
    """A step or a substep that has just ended."""

    def __init__(self, sums: StepWork, start: tuple[Array, Array], time: float, h: float) -> None:
        motion, table, rows = sums._motion, sums._motion.table, sums._all
        self._motion, self._all, self._time, self._h = motion, rows, time, h
        self._log: ForceLog = sums._log
        self._work, self._heat = sums.work, sums.heat
        (self._x0, self._v0), self.dynamic = start, table[INVERSE][0, rows] > 0
        self._x1, self._v1 = table[POSE][:, rows], table[VELOCITY][:, rows]
        self._rows = rows[self.dynamic]
        self._moved = self._x1 - self._x0
        if motion.any_off_centre:
            self._moved[:2] += motion.arms(rows)
            with self._at(self._x0, self._v0, time):
                self._moved[:2] -= motion.arms(rows)
        self.shift = as_complex(self._moved[:, self.dynamic])
        """How far each dynamic body's centre of mass has gone."""

    def book_processors(self, pushed: Array, held: Array, *, whole: bool) -> None:
        motion, log = self._motion, self._log
        if not log.forces:
            return
        logged = log.forces_by_row(self._rows, motion.table.capacity)
        forces = {name: as_complex(force.T) for name, force in logged.items()}
        stores = {one.name for one in log.forces if one._gives("potential")}
        pushes = {one.name for one in log.forces if one._gives("force")}
        pure = [one for one in log.forces if one not in log.impure]
        torques = self.logged_torques()
        with self._at((self._x0 + self._x1) / 2, self._moved / self._h, self._time + self._h / 2):
            drags = self._book_drag(forces, pushes, pushed, held)
            if motion.axes == 3 and not (whole and motion.integrator in SINGLE_EVALUATION):
                torques |= {one: self._lanes_now(one)[2] for one in pure if one.name not in stores}
            # A spring's damper is the part of its force that stops when everything stands still.
            damped = [(one, self._work_now(one)) for one in pure if one.name in stores]
            motion.table[VELOCITY][:, self._all] = 0.0
            for source, work in damped:
                _add(self._heat, source.name, self._work_now(source) - work, work)
        for name in sorted((pushes - stores) & forces.keys()):
            _add(self._work, name, _dot(forces[name] - drags.get(name, 0), self.shift))
        for source, torque in torques.items():
            if source.name not in stores:
                _add(self._work, source.name, self.torque_work(torque))
        for source in log.forces:
            if source._gives("potential"):
                self._book_moved_ends(source)

    @contextmanager
    def _at(self, pose: Array, velocity: Array, time: float) -> Iterator[None]:
        """Show the forces another state, and then put the real one back."""
        motion, table, now = self._motion, self._motion.table, self._motion.time
        try:
            table[POSE][:, self._all], table[VELOCITY][:, self._all] = pose, velocity
            motion.time = time
            yield
        finally:
            table[POSE][:, self._all], table[VELOCITY][:, self._all] = self._x1, self._v1
            motion.time = now

    def _lanes_now(self, source: ForceProcessor) -> Array:
        """Its force and torque on each dynamic body, at the state that is in the columns."""
        motion = self._motion
        lanes = np.zeros((3, motion.table.capacity))
        if len(bodies := bodies_of(source, motion, motion.time, self._h)):
            with blaming(source, bodies):
                force, torque = evaluate(source, bodies)
            lanes[:2, rows_of(bodies)] = 0.0 if force is None else force
            lanes[2:, rows_of(bodies)] = 0.0 if torque is None else torque
        return lanes[:, self._rows]

    def _work_now(self, source: ForceProcessor) -> float:
        lanes = self._lanes_now(source)
        return _dot(as_complex(lanes), self.shift) + self.torque_work(lanes[2])

    def logged_torques(self) -> dict[ForceProcessor, Array]:
        """Those that processors added to `Torque` before the integrator's turn."""
        torques = {}
        for source, rows, _, torque in self._log.results:
            if torque is not None:
                lane = np.zeros(self._motion.table.capacity)
                lane[rows] = torque[0]
                torques[source] = lane[self._rows]
        return torques

    def torque_work(self, torque: Array) -> float:
        """A body that no torque can turn takes no work from one."""
        turns = self._motion.table[INVERSE][2, self._rows] > 0
        return float((torque * self._moved[2, self.dynamic])[turns].sum())

    def _book_drag(
        self, forces: dict[str, Array], pushes: set[str], pushed: Array, held: Array
    ) -> dict[str, Array]:
        """Damping makes heat at the speed through the fluid, and the fluid's flow does work.

        Returns each source's drag. Its work is by Kelvin's formula, which holds however stiff.
        """
        motion, rows, h = self._motion, self._rows, self._h
        start, end = self._v0[:, self.dynamic], self._v1[:, self.dynamic]
        mean, spin, drags = as_complex(start + end) / 2, (start[2] + end[2]) / 2, {}
        mass, inertia = motion.table[MASS][0, rows], motion.inertias(rows)[0]
        damped_ends = (end,) if ORDER[motion.integrator] == 1 else (start, end)
        for name, terms in drag_terms(motion, self._log.drags, rows, h).items():
            drag = drags[name] = mass * terms.acceleration(self.shift / h)
            if name not in pushes and name in forces:  # the log is right for a free body
                drag = np.where(pushed, drag, forces[name])
            flow = terms.pull / np.where(terms.rate > 0, terms.rate, 1.0)
            drag = (drag - 1j * terms.turning * mass * mean) * (terms.rate > 0)
            heat = -(drag.conjugate() * (mean - flow)).real
            # A bounce may reverse the velocity, so its mean says nothing of the speed.
            squares = np.mean([abs(as_complex(v) - flow) ** 2 for v in damped_ends], axis=0)
            heat = np.where(pushed & ~held, mass * terms.rate * squares, heat)
            _add(self._heat, name, float(heat.sum()) * h)
            _add(self._heat, name, self.torque_work(inertia * terms.spin_rate * spin))
            _add(self._work, name, _dot(drag, flow) * h)
        return drags

    def _book_moved_ends(self, source: ForceProcessor) -> None:
        """How much time and the kinematic bodies have changed a potential."""

        def change_with_bodies_at(pose: Array) -> tuple[float, float]:
            with self._at(np.where(self.dynamic, pose, self._x0), self._v0, self._time):
                before = potential_of(source, self._motion)
            with self._at(np.where(self.dynamic, pose, self._x1), self._v0, self._time + self._h):
                return potential_of(source, self._motion) - before, before

        first, size = change_with_bodies_at(self._x0)
        if abs(first) > _ROUNDING * abs(size):
            _add(self._work, source.name, (first + change_with_bodies_at(self._x1)[0]) / 2)


def _dot(a: Array, b: Array) -> float:
    return float((a.real * b.real + a.imag * b.imag).sum())


def _add(sums: Joules, name: str, joules: float, size: float = 0.0) -> None:
    """Unless it is only the rounding of a difference between numbers of that size."""
    if abs(joules) > _ROUNDING * abs(size):
        sums[name] += joules
