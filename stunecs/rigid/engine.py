"""One world's rigid-body solver: passes it the user's changes, and runs its kernels."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ..dynamics.columns import CENTRE, CHANGE, DRAG, GYRATION
from ..dynamics.components import (
    MASS,
    MOTION,
    AngularVelocity,
    Force,
    Mass,
    Position,
    Rotation,
    Static,
    Velocity,
)
from ..dynamics.integrators import ORDER, VELOCITY_LAG
from ..dynamics.motion import Motion
from ..dynamics.processors import PhysicsProcessor
from ..dynamics.response import respond
from ..dynamics.screen import OnScreen
from ..ecs.declarations import listed_as, world_processor
from ..ecs.errors import SimulationError
from ..ecs.fields import Array
from ..ecs.interrupts import blame_interrupt, guarded
from ..ecs.processor import Processor, fused
from ..ecs.resources import InternalResource, table_of
from ..ecs.table import Table
from ..ecs.vector import Vec2
from ..history.saves import Reader, Writer
from . import saving
from .body_sync import Mounts, send_bodies
from .collider import DENSITY, Collider, Density
from .collision_listeners import BreakHandler, CollisionHandler, CollisionListeners
from .contact_events import Events, Report
from .decomposition import MassProperties
from .joint_sync import JointSync
from .pools import Pools, kernels
from .records import (
    COLUMNS,
    DRAGGED,
    FORCE_COLUMNS,
    FORCED,
    NEEDS_FORCES,
    NEEDS_PYTHON,
    NEEDS_ROOM,
    REPORT,
    Columns,
)
from .shape_cache import Entry, ShapeCache
from .shapes import Shape
from .subdivided_step import SubdividedStep

if TYPE_CHECKING:
    from ..world import World

_NO_MASS = MassProperties(0.0, Vec2(), 0.0, 0.0)


def _columns_of(table: Table) -> Columns:
    unused = [np.zeros((column.lanes, 1)) for column in FORCE_COLUMNS]
    return Columns(*(table[column] for column in COLUMNS), *unused)


def _columns_with_forces(table: Table) -> Columns:
    return Columns(*(table[column] for column in COLUMNS + FORCE_COLUMNS))


class Engine(InternalResource):
    """Call `flush` before reading the records."""

    def __init__(self, world: World) -> None:
        self.world, self.motion, self.table = world, Motion.of(world), table_of(world)
        table, motion = self.table, self.motion
        self.pools = Pools()
        self.shapes = ShapeCache(self.pools)
        self._shaped = table.watch(writes=(Collider,))
        self.moved = table.watch(writes=(Position, Rotation))
        self.edited = table.watch(
            Position, Velocity, Mass, Force, Static, AngularVelocity, OnScreen, writes=(Collider,)
        )
        self.joints = JointSync(world, self.pools, self.edited, self._shaped)
        self.listeners = CollisionListeners(world, self.edited)
        self.events = Events(self)
        self.mounts = Mounts()
        self.has_solver = False
        self._solved_steps = motion.steps - motion.log.integrated
        motion.shape_bodies, motion.solver_of_substeps = self.weigh_shapes, self._subdivided_step

    def start(self) -> None:
        """Add the solver, unless the game has taken it out."""
        if not self.has_solver and ContactSolver not in map(type, self.world.processors):
            self.world.add_processor(ContactSolver())
            self.motion.constrain = self.step
        self.has_solver = True

    def save(self, file: Writer) -> None:
        saving.write(self, file)

    def load(self, file: Reader) -> None:
        if not any(isinstance(processor, ContactSolver) for processor in self.world.processors):
            self.motion.constrain = None
        self._solved_steps = self.motion.steps
        saving.read(self, file)

    @property
    def columns(self) -> Columns:
        columns: Columns = self.table.view(_columns_of)
        return columns

    def watch_densities(self) -> None:
        for kind in (Density, Mass):
            self.table.store(kind).watch(self._shaped, writes=True)

    def weigh_shapes(self) -> None:
        if self.joints.watch:
            self.joints.read()
        if not self._shaped:
            return
        table, rows = self.table, self._shaped.rows()
        shapes, has_mass = table.stores[Collider].cells[0], table.stores[Mass].present_cell
        (gyrations,), (xs, ys) = table.cells(GYRATION), table.cells(CENTRE)
        densities = table.cells(DENSITY)[0] if Density in table.stores else None
        for row in rows:
            _, (xs[row], ys[row]), gyrations[row], weight = (
                shape._mass if (shape := shapes[row]) else _NO_MASS
            )
            if not shape and has_mass[row]:
                gyrations[row] = self.joints.gyration_of(table.entity_cell[row])
            if densities and (mass := densities[row] * weight) and has_mass[row]:
                table.cells(MASS)[0][row] = mass
        self.motion.stale.update(rows)
        self._shaped.forget()

    @guarded
    def flush(self) -> None:
        """Pass on what the user has changed."""
        self.motion.refresh()
        self._send_changes()

    def prepare_query(self, shape: Shape | None) -> Entry:
        """Like `flush`, but quick when nothing has changed. Returns the shape's corners."""
        self.table.owner.sync()
        motion, joints = self.motion, self.joints
        if (
            self.edited or self.moved or self._shaped or motion.stale or motion.hierarchy
            or joints.watch or joints.unsent or motion.steps != self._solved_steps
        ):  # fmt: skip
            return self._flush_for(shape)
        return self.shapes.entries.get(shape) or self._flush_for(shape)

    @guarded
    def _flush_for(self, shape: Shape | None) -> Entry:
        self.motion.refresh()
        self._send_changes()
        self.shapes.tidy()
        return self.shapes.entry(shape)

    def _send_changes(self) -> None:
        motion = self.motion
        behind = motion.steps - self._solved_steps
        if behind > motion.log.integrated:  # steps were taken without the solver
            self.moved.add_many(np.flatnonzero(self.columns.slot))
            self._solved_steps = motion.steps - motion.log.integrated
            behind = motion.log.integrated
        if behind and motion.placed:
            self._restart(motion.placed.peek())
        self.send_edits(mid_step=bool(behind))

    def send_edits(self, *, mid_step: bool) -> None:
        """`mid_step` says that the integrator has moved the bodies since the solver last did."""
        motion, joints = self.motion, self.joints
        if joints.watch:
            joints.read()
        self.listeners.read()
        if hierarchy := motion.hierarchy:
            hierarchy.place(mid_step)
            self.mounts.read(self, hierarchy)
        if self.edited:
            self.shapes.tidy()
            send_bodies(self, mid_step)
        if self.moved:
            kernels().follow_rows(self.pools.space, self.columns, self.moved.take(), mid_step)
        if joints.unsent:
            changes = joints.edits(self.columns.slot[0])  # which may replace the space
            kernels().edit_joints(self.pools.space, *changes)

    def _restart(self, rows: Array) -> None:
        """These were placed after the integrator's turn, so they have no path in this step."""
        columns = self.columns
        columns.start_pose[:, rows] = columns.pose[:, rows]
        columns.start_velocity[:, rows] = columns.velocity[:, rows]
        columns.acceleration[:, rows] = 0.0
        if self.motion.log.forces:
            self.table[DRAG][:, rows] = self.table[CHANGE][:, rows] = 0.0

    def step(self, dt: float) -> None:
        """Correct the step that the integrator has just taken, once. `motion` must be fresh."""
        motion = self.motion
        motion.constrain = None
        if self._solved_steps == motion.steps:
            return
        self._send_changes()
        self._solved_steps = motion.steps
        reports, trouble = self.solve(dt)
        if trouble:
            self.see_to_trouble(reports)
        elif reports:
            self.events.take_in(reports)
        motion.log.solver = self

    def _subdivided_step(self) -> SubdividedStep | None:
        return SubdividedStep(self) if ContactSolver in map(type, self.world.processors) else None

    def count_next_step_as_solved(self) -> None:
        self._solved_steps, self.motion.log.solver = self.motion.steps + 1, self

    def solve(self, dt: float) -> tuple[list[Report], bool]:
        """Run the kernels for a step or a substep. Returns what `hand_over` does."""
        motion, pools, run = self.motion, self.pools, kernels()
        log, lag, forces, order = motion.log, VELOCITY_LAG[motion.integrator], 0, 1
        if log.forces or motion.pushed:
            forces = FORCED | DRAGGED * bool(log.drags)
            order = ORDER[motion.integrator] if log.forces else 1
            columns = self.table.view(_columns_with_forces)
            pools.reserve("forcing", len(pools.space.bodies) - 1)
        else:
            columns = self.table.view(_columns_of)
        gravity, sleep, spinning = motion.complex_gravity, self.world.sleep, motion.axes == 3
        try:
            while (
                outcome := run.take_step(
                    pools.space, columns, dt, lag, gravity, sleep, spinning, forces, order
                )
            ) == NEEDS_ROOM:
                pools.grow()
            if outcome == NEEDS_FORCES:
                respond(motion, dt, bool(pools.header["bounced"]))
                while (outcome := run.finish_step(pools.space, columns, True)) == NEEDS_ROOM:
                    pools.grow()
        except BaseException:
            if pools.header["stage"]:
                run.abandon_step(pools.space, columns)
            raise
        return self.hand_over() if outcome == NEEDS_PYTHON else ([], False)

    def hand_over(self) -> tuple[list[Report], bool]:
        """The kernels' reports, and whether a joint or a body is in trouble."""
        space = self.pools.space
        count, trouble = kernels().hand_over_events(space)
        return [*REPORT.iter_unpack(space.event_bytes[: count * REPORT.size])], trouble

    def see_to_trouble(self, reports: list[Report]) -> None:
        listings = self.joints.listings
        broken = np.flatnonzero(self.pools.space.joints["broken"]).tolist()
        for index in filter(listings.__contains__, broken):
            self.events.joint_broke(listings[index].entity, self.joints.component(index))
        for index in filter(listings.__contains__, broken):  # one may take another with it
            self.joints.remove(index)
        self.events.take_in(reports)
        if entity := int(self.pools.header["runaway"]):
            self.pools.header["runaway"] = 0
            raise SimulationError(
                f"the motion of entity {entity} is no longer finite; it was stopped"
            )


@listed_as("ContactSolver")
@world_processor()
@fused(Motion)
class ContactSolver(PhysicsProcessor):
    """Corrects the bodies that touch or are jointed. It joins a world with its first collider."""

    def _run(self, motion: Motion, dt: float) -> None:
        Engine.of(motion.world).step(dt)


@listed_as("CallHandlers")
@world_processor(joins_with=(CollisionHandler, BreakHandler), acts_on=MOTION)
class CallHandlers(Processor):
    """Calls the collision and break handlers, once the solver has finished."""

    def process(self, *_: Any, **__: Any) -> None:
        try:
            Engine.of(self.world).events.dispatch()
        except BaseException as error:
            blame_interrupt(self.world, error)
            raise
