"""One world's dynamics: its settings, its clock, and the state of the step under way."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from .. import portable
from ..ecs.checks import non_negative
from ..ecs.fields import Array, Column
from ..ecs.interrupts import guarded
from ..ecs.resources import InternalResource, table_of
from ..ecs.table import Rows, gather
from ..ecs.vector import Vec2
from ..history.container import natural, require
from ..history.saves import Reader, Writer
from .columns import (
    ACCELERATION,
    CENTRE,
    GRAVITATIONAL_MASS,
    GYRATION,
    INVERSE,
    PINNED,
    WEIGHT,
)
from .components import (
    BODY,
    FORCE,
    INERTIA,
    MASS,
    POSE,
    Acceleration,
    AngularVelocity,
    Force,
    GravityScale,
    Inertia,
    Mass,
    Position,
    Rotation,
    Static,
    Torque,
    Velocity,
)
from .derived import SHAPING, dynamic_rows_matching, makeup_of, rows_to_sweep
from .force_log import ForceLog
from .monitor import Monitor
from .screen import OnScreen
from .step_state import WEIGHED_X, WEIGHED_Y, kernels, state_of

if TYPE_CHECKING:
    from ..world import World
    from .integrators import IntegratorName


Applied: TypeAlias = tuple[Array, Array, int]
"""The rows that were given a force by hand, those forces, and the newest entity at the time."""


def _no_solver() -> None:
    return None


class Motion(InternalResource):
    """Shared by the built-in processors. Call `refresh` before reading the derived columns."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.table = table = table_of(world)
        self.gravity, self.complex_gravity = Vec2(), 0j
        """Change them with `set_gravity`. Kernels take the second."""
        self.integrator: IntegratorName = "semi_implicit"
        self.time = 0.0
        self.steps = 0
        self._clock = (0.0, 0, 0.0)

        self.active_rows: Rows = slice(0, 0)
        """Covers every moving row. Others among them are blank or pinned."""
        self.axes = 2
        """3 while anything spins."""
        self.any_pinned = False
        self.any_driven = False
        self.any_off_centre = False
        """Whether some centre of mass is not its body's `Position`."""

        self.owed_weights = 0
        """While gravity is the only source and the weights are not added, their `WEIGHED` terms."""
        self.log = ForceLog()
        """The forces of the step under way."""
        self.last_log = ForceLog()
        self.monitor = Monitor()
        self.shape_bodies: Callable[[], None] | None = None
        """Brings `GYRATION` and `CENTRE` up to date, once the world has shapes."""
        self.constrain: Callable[[float], None] | None = None
        """Solves this step's contacts, if that has not happened yet."""
        self.solver_of_substeps: Callable[[], Any] = _no_solver
        """Gives what solves the contacts of each substep, if the world has a solver."""
        self.hierarchy: Any = None
        """Places the children, once the world has some."""

        self.stale = table.watch(*SHAPING, writes=(Mass, Inertia, GravityScale))
        self.placed = table.watch(Velocity, AngularVelocity, Static, writes=(Position, Rotation))
        """Rows that were put somewhere, or set moving, since the last integration."""
        self.pushed = table.watch(writes=(Force, Torque))
        """Rows that were given a force by hand since forces were last cleared."""

    def save(self, file: Writer) -> None:
        file.document["world"]["clock"] = [self.time, self.steps, *self._clock]
        file.document["physics"] = {
            "acceleration": file.encode.arrays.add(self.table[ACCELERATION][:, : self.table.size]),
            "newest_entity": self.last_log.newest_entity,
            "pushed": bool(self.pushed),
        }
        self.monitor.save(file, self.table)
        if file.between_steps and self.log.sources:  # a bare `esper.process` was cut short
            file.document["physics"]["turns"] = [
                [file.numbers[id(one)] for one in group if id(one) in file.numbers]
                for group in self.log.turns()
            ]

    def load(self, file: Reader) -> None:
        time, steps, since, count, length = file.document["world"]["clock"]
        self.time, self.steps = non_negative("time", time), natural(steps)
        self._clock = non_negative("time", since), natural(count), non_negative("dt", length)
        section, size = file.document["physics"], self.table.size
        saved = file.decode.arrays.get(section["acceleration"]).astype(float, casting="equiv")
        require(saved.shape == (3, size), "the accelerations")
        self.table[ACCELERATION][:, :size] = np.where(np.isfinite(saved), saved, 0.0)
        self.monitor = Monitor.load(file, self.table)
        self.last_log.newest_entity = natural(section["newest_entity"])
        if not section.get("pushed", True):
            self.pushed.forget()
        sources, forces, drags = (
            [one for number in group if (one := file.processors[natural(number)])]
            for group in section.get("turns", ((), (), ()))
        )
        require(all(hasattr(one, "force") for one in forces + drags), "a step's forces")
        self.log.sources, self.log.forces, self.log.drags = sources, (*forces,), (*drags,)

    def after_fork(self, original: Motion) -> None:
        if original.log.sources and original.world._in_step:  # the copy gathers them afresh
            self.clear_forces()

    @guarded
    def set_gravity(self, gravity: Vec2) -> None:
        self.gravity, self.complex_gravity = gravity, complex(*gravity)
        if not self.table.size:
            return
        with np.errstate(all="ignore"):  # the integrator names a body that overflows
            np.multiply.outer(gravity, self.table[GRAVITATIONAL_MASS][0], out=self.table[WEIGHT])

    def refresh(self) -> None:
        self.table.owner.sync()
        if self.shape_bodies:
            self.shape_bodies()
        if self.stale:
            self._update()

    def drop_empty_pushes(self) -> None:
        """A new body's empty `Force` is no push, and would cost the step its fast paths."""
        x, y, torque = self.table.cells(FORCE)
        for row in self.pushed.rows():
            if x[row] or y[row] or torque[row]:
                return
        self.pushed.forget()

    def settle(self) -> None:
        """Add the weights. Put off while only built-ins run, it spares two passes over memory."""
        if owed := self.owed_weights:
            self.owed_weights, state = 0, state_of(self.table, self.active_rows)
            kernels().add_weights(state, owed & WEIGHED_X, owed & WEIGHED_Y)

    @guarded
    def _update(self) -> None:
        table, rows, gravity = self.table, self.stale.peek(), self.complex_gravity
        masses = np.empty((2, len(rows)))
        pinned, off_centre = kernels().derive(table.view(makeup_of), rows, gravity, masses)
        if self.last_log.newest_entity:
            self.last_log.keep_masses(rows, masses)
        self.any_pinned = pinned or (self.any_pinned and bool(np.count_nonzero(table[PINNED])))
        self.any_off_centre = off_centre or (
            self.any_off_centre and bool(np.count_nonzero(table[CENTRE]))
        )
        self._survey()
        if self.log.sources:
            self.pushed.add_many(rows)  # one may have left `rows` with this step's forces on it
        self.stale.forget()

    def _survey(self) -> None:
        """Choose the rows and axes that a step works on."""
        rows, stores = rows_to_sweep(self.table), self.table.stores
        if not (type(rows) is type(self.active_rows) is slice and rows == self.active_rows):
            self.active_rows = rows  # else the table's views of it stay good
        self.axes = 3 if stores[AngularVelocity].count else 2
        self.any_driven = stores[Acceleration].count > 0

    def last_masses(self, rows: Array) -> tuple[Array, Array]:
        """What forces and what gravity had to move in the last step, whatever has changed since."""
        table = self.table
        mass = np.where(table[INVERSE][0, rows], table[MASS][0, rows], 0.0)
        heavy = table[GRAVITATIONAL_MASS][0, rows]
        for which, (inverse, kept) in self.last_log.kept_masses(rows):
            mass[which], heavy[which] = 1 / np.where(inverse, inverse, np.inf), kept
        return mass, heavy

    def dynamic_rows(self, kinds: Iterable[type] = ()) -> Rows:
        """The rows that forces act on and that have all of `kinds`, ascending."""
        return self.table.cached(dynamic_rows_matching, (*BODY, *kinds, Static, OnScreen))

    @property
    def last_dt(self) -> float:
        return self._clock[2]

    def restart_clock(self) -> None:
        self.time, self._clock = 0.0, (0.0, 0, self.last_dt)

    def tick(self, dt: float) -> None:
        # Multiplying a count keeps 360 steps of 1/60 at exactly 6 s, where summing drifts.
        since, count, length = self._clock
        if dt != length:
            since, count = self.time, 0
        self._clock = (since, count + 1, dt)
        self.time = since + (count + 1) * dt
        self.steps += 1
        if self.placed:
            self.placed.forget()

    def clear_forces(self) -> None:
        rows = self.active_rows
        kernels().clear_forces(state_of(self.table, rows), self.axes)
        if self.pushed:
            swept = type(rows) is slice and rows.start == 0 and rows.stop >= self.table.size
            if not swept or (self.axes == 2 and self.table.stores[Torque].count):
                self.table[FORCE][:, self.pushed.peek()] = 0.0
            self.pushed.forget()
        self.log, self.owed_weights = ForceLog(), 0

    def applied_forces(self) -> Applied | None:
        self.drop_empty_pushes()
        if not self.pushed:
            return None
        rows = self.pushed.peek()
        return rows, self.table[FORCE].take(rows, 1), next(reversed(self.table.row_of), 0)

    def take_back_forces(self, steps: int, applied: Applied | None) -> None:
        """Drop what a failed step gathered, so that the next does not add it twice."""
        if self.steps == steps or self.log.integrated:
            self.clear_forces()
        if self.steps == steps and applied:
            rows, forces, newest = applied
            same = (self.table.entities[rows] > 0) & (self.table.entities[rows] <= newest)
            self.table[FORCE][:, rows[same]] = forces[:, same]
            self.pushed.add_many(rows)

    def arms(self, rows: Rows, pose: Column = POSE) -> Array:
        """(2, n) vectors from each `Position` to the centre of mass. No mass has no centre."""
        table = self.table
        along, across = gather(table[CENTRE], rows) * (gather(table[MASS], rows) > 0)
        if not self.any_off_centre:
            return np.array([along, across])
        angle = gather(table[pose], rows)[2]
        cos, sin = portable.cos(angle), portable.sin(angle)
        return np.array([cos * along - sin * across, sin * along + cos * across])

    def inertias(self, rows: Rows) -> Array:
        """(1, n) moments of inertia about the centres of mass."""
        given, mass, gyration = (gather(self.table[c], rows) for c in (INERTIA, MASS, GYRATION))
        return np.where(given > 0, given, mass * gyration)

    def centre_of_mass(self, row: int) -> Vec2:
        self.refresh()
        x, y, angle = self.table[POSE][:, row].tolist()
        centre = self.table[CENTRE][:, row] * (self.table[MASS][0, row] > 0)
        return Vec2(*centre.tolist()).rotated(angle) + Vec2(x, y)
