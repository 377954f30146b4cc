"""One world's rigid-body solver: passes it the user's changes, and runs its kernels."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ..dynamics.components import (
    MASS,
    POSE,
    AngularVelocity,
    Force,
    Mass,
    Position,
    Rotation,
    Static,
    Velocity,
)
from ..dynamics.integrators import VELOCITY_LAG
from ..dynamics.motion import (
    CENTRE,
    GYRATION,
    INVERSE,
    MOVING,
)
from ..ecs.errors import SimulationError
from ..ecs.fields import Array
from ..ecs.vector import Vec2
from .audience import Audience
from .collider import SHAPE, Collider
from .compiling import kernels
from .contact import as_vector
from .events import Events
from .joint_book import JointBook
from .library import ShapeLibrary
from .pools import Pools
from .records import COLUMNS, DYNAMIC, EDIT, KINEMATIC, STATIC, Columns

if TYPE_CHECKING:
    from .front import RigidWorld

_NO_EDITS = np.zeros(0, EDIT)


class Engine:
    """Call `flush` before reading the records."""

    def __init__(self, world: RigidWorld) -> None:
        self.world, self.motion, self.table = world, world._motion, world._table
        table, motion = self.table, self.motion
        self.pools = Pools()
        self.library = ShapeLibrary(self.pools)
        self._shaped = table.watch(writes=(Collider,))
        self._moved = table.watch(writes=(Position, Rotation))
        self.edited = table.watch(
            Position, Velocity, Mass, Force, Static, AngularVelocity, writes=(Collider,)
        )
        self.joints = JointBook(world, self.pools, self.edited)
        self.audience = Audience(world, self.edited)
        self.events = Events(world, self.audience)
        self.has_solver = False
        self._solved_steps = motion.steps - motion.ledger.integrated
        self._columns = Columns(*(table[column] for column in COLUMNS))
        motion.shape_bodies = self._weigh_shapes

    @property
    def columns(self) -> Columns:
        if self._columns.pose is not self.table[POSE]:
            self._columns = Columns(*(self.table[column] for column in COLUMNS))
        return self._columns

    def _weigh_shapes(self) -> None:
        if not self._shaped:
            return
        rows = self._shaped.take()
        masses = [shape and shape._mass for shape in self.table[SHAPE][0, rows]]
        self.table[GYRATION][0, rows] = [mass.gyration if mass else 0.0 for mass in masses]
        self.table[CENTRE].T[rows] = [mass.centroid if mass else (0.0, 0.0) for mass in masses]
        self.motion.stale.update(rows.tolist())

    def flush(self) -> None:
        """Pass on what the user has changed."""
        motion, joints = self.motion, self.joints
        motion.refresh()
        behind = motion.steps - self._solved_steps
        if behind > motion.ledger.integrated:  # steps were taken without the solver
            self._moved.add_many(np.flatnonzero(self.columns.slot))
            self._solved_steps, behind = (
                motion.steps - motion.ledger.integrated,
                motion.ledger.integrated,
            )
        if behind and motion.placed:
            self._restart(motion.placed.peek())
        joints.read()
        self.audience.read()
        if self.edited or self._moved:
            self.library.tidy()
            edits = self._edits() if self.edited else _NO_EDITS
            kernels().edit_bodies(
                self.pools.space, self.columns, edits, self._moved.take(), bool(behind)
            )
        if joints.unsent:
            edits, indices = joints.edits(self.columns.slot[0])
            kernels().edit_joints(self.pools.space, edits, indices)

    def _restart(self, rows: Array) -> None:
        """These were placed after the integrator's turn, so they have no path in this step."""
        columns = self.columns
        columns.start_pose[:, rows] = columns.pose[:, rows]
        columns.start_velocity[:, rows] = columns.velocity[:, rows]
        columns.acceleration[:, rows] = 0.0

    def _edits(self) -> Array:
        table, rows = self.table, self.edited.take()
        colliders, placed = table.stores[Collider], table.stores[Position].present
        relevant = (self.columns.slot[0, rows] != 0) | colliders.present[rows]
        if self.joints.holding:
            relevant |= [entity in self.joints.holding for entity in table.entities[rows].tolist()]
        rows = rows[relevant]
        kinds = np.where(table[INVERSE][0, rows] > 0, DYNAMIC, table[MOVING][0, rows] * KINEMATIC)
        edits, pieces = [], 0
        for row, entity, kind in zip(
            rows.tolist(), table.entities[rows].tolist(), kinds.tolist(), strict=True
        ):
            collider = colliders.objects[row]
            if collider is None or not placed[row]:
                entity *= entity in self.joints.holding
                edits.append((0j, 0, 0, 0, 0, row, entity, kind if entity else STATIC, *[0] * 9))
                continue
            shape, friction, bounce, sensor, one_way, rolling, conveyor, layer, mask = (
                collider._values()
            )
            entry = self.library.entry(shape)
            pieces += entry.pieces
            material = (complex(*shape.centroid), friction, bounce, rolling, conveyor)
            filters = (layer, mask, *self.audience.bits(entity), sensor, one_way)
            edits.append((*material, row, entity, kind, *entry[:3], *filters))
        header = self.pools.header
        self.pools.reserve("bodies", max(header["bodies_used"], header["live_bodies"] + len(edits)))
        self.pools.reserve("pieces", max(header["pieces_used"], header["live_pieces"] + pieces))
        return np.array(edits, EDIT)

    def step(self, dt: float) -> None:
        """Correct the step that the integrator has just taken, once."""
        motion, pools, run = self.motion, self.pools, kernels()
        motion.constrain = None
        if self._solved_steps == motion.steps:
            return
        self.flush()
        columns = self.columns
        lag, gravity = VELOCITY_LAG[motion.integrator], complex(*motion.gravity)
        settings = (dt, lag, gravity, bool(self.world.sleep), motion.lanes == 3)
        self._solved_steps = motion.steps
        try:
            while run.solve_contacts(pools.space, columns, *settings) == run.NEEDS_ROOM:
                pools.grow_pairs()
            while (outcome := run.resolve_impacts(pools.space, columns)) == run.NEEDS_ROOM:
                pools.grow_pairs()
        except BaseException:
            if pools.header["phase"]:
                run.abandon_step(pools.space, columns)
            raise
        if outcome == run.NEEDS_PYTHON:
            self._follow_up()
        motion.ledger.note("contacts", slice(0, self.table.size), self._contact_force)
        if self.joints.listings:
            motion.ledger.note("joints", slice(0, self.table.size), self._joint_force)

    def _follow_up(self) -> None:
        header = self.pools.header
        if header["broken_joints"]:
            broken = np.flatnonzero(self.pools.space.joints["broken"]).tolist()
            for index in [index for index in broken if index in self.joints.listings]:
                entity = self.joints.listings[index].entity
                self.events.joint_broke(entity, self.joints.component(index))
                self.joints.remove(index)
        self.events.take_in(self.take_reports())
        if entity := int(header["runaway"]):
            header["runaway"] = 0
            raise SimulationError(
                f"the motion of entity {entity} is no longer finite; it was stopped"
            )

    def take_reports(self) -> list[Any]:
        header = self.pools.header
        events: list[Any] = self.pools.space.events[: header["events"]].tolist()
        header["events"] = 0
        return events

    def _joint_force(self, row: int) -> Vec2 | None:
        entity = int(self.table.entities[row])
        return self.joints.force_on(entity) if entity in self.joints.holding else None

    def _contact_force(self, row: int) -> Vec2 | None:
        push = complex(self.pools.space.bodies[self.columns.slot[0, row]]["push"])
        total = as_vector(push) * float(self.table[MASS][0, row])
        rest = total - (self._joint_force(row) or Vec2())
        return rest if rest.length > 1e-6 * total.length else None
