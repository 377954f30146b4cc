"""Entities that ride on a parent, and go when it goes."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import KW_ONLY
from typing import TYPE_CHECKING, Any

import numpy as np

from ..dynamics.columns import FREE, START_POSE
from ..dynamics.components import POSE, Position, Rotation
from ..dynamics.motion import Motion
from ..ecs.component import Component
from ..ecs.declarations import listed_as, saved_as, world_processor
from ..ecs.errors import SimulationError
from ..ecs.fields import Array
from ..ecs.processor import TickingProcessor
from ..ecs.required_components import bring
from ..ecs.resources import InternalResource, registry_of, table_of
from ..ecs.table import Table
from ..ecs.vector import Vec2
from ..history.container import natural
from ..history.saves import Reader, Writer
from .fields import lanes
from .poses import Poses, kernels, motion_columns, without_children

if TYPE_CHECKING:
    from ..world import World


@saved_as("Parent")
class Parent(Component):
    """Keeps its own entity at `offset` and `angle` in the frame of `entity`, and goes with it.

    With `upright`, the child neither turns nor swings with its parent, as a name tag should not.
    Brings `Position` and `Rotation`, and sets them at once and in every step. A `Collider` on a
    child without `Mass` moves as a kinematic body does, and never collides with its parent.
    """

    entity: int
    offset: Vec2 = Vec2()
    _: KW_ONLY
    angle: float = 0.0
    upright: bool = False

    @classmethod
    def _prepare(cls, world: World) -> None:
        Hierarchy.of(world)

    @classmethod
    def _attached(cls, world: World, rows: Any) -> None:
        table, children = table_of(world), np.array(rows, np.int64)
        parents = [table.row_of[e] for e in lanes(table, Parent, "entity")[0, children].tolist()]
        poses = table.view(_with_children)
        kernels().place_children(poses, children, np.array(parents, np.int64), table[POSE])
        _announce_moves(table, children)

    def _needs(self) -> tuple[int, ...]:
        return (self.entity,)

    def _admit(self, world: World) -> None:
        registry_of(world).row(self.entity)


bring(Position, Rotation, along_with=[Parent])


def _with_children(table: Table) -> Poses:
    offset, (angle,), (upright,) = (
        lanes(table, Parent, name) for name in ("offset", "angle", "upright")
    )
    is_child, carried = table.store(Parent).present, np.zeros((3, table.capacity))
    return Poses(*motion_columns(table), is_child, offset, angle, upright, carried)


def _announce_moves(table: Table, rows: Array) -> None:
    moved = rows.tolist()
    for changed in table.store(Position).write_watches:
        changed.update(moved)


class Hierarchy(InternalResource):
    """Who is whose child. All of it follows from the `Parent` components."""

    def __init__(self, world: World) -> None:
        self._world, self._table = world, table_of(world)
        self._changed = self._table.watch(writes=(Parent,))
        self._parent_on: dict[int, int] = {}
        self._child_rows: dict[int, set[int]] = {}
        self._generations: list[tuple[Array, Array]] | None = None
        self._lineage: Array | None = None
        self._displaced = self._table.watch(writes=(Position, Rotation, Parent))
        self._doomed: list[int] = []
        registry_of(world).on_despawn.append(self.orphan)
        Motion.of(world).hierarchy = self

    def save(self, file: Writer) -> None:
        file.document["physics"]["displaced"] = self._displaced.peek().tolist()

    def load(self, file: Reader) -> None:
        if (rows := file.document["physics"].get("displaced")) is not None:
            self._displaced.forget()
            self._displaced.update(natural(row, self._table.size - 1) for row in rows)

    def _refresh(self) -> None:
        if not self._changed:
            return
        self._generations = self._lineage = None
        objects = self._table.store(Parent).objects
        for row in self._changed.take().tolist():
            if (former := self._parent_on.pop(row, None)) is not None:
                self._child_rows[former].remove(row)
                if not self._child_rows[former]:
                    del self._child_rows[former]
            if objects[row] is not None:
                parent = self._parent_on[row] = objects[row].entity
                self._child_rows.setdefault(parent, set()).add(row)

    def orphan(self, entity: int, *_: object) -> None:
        """Despawn the descendants of an entity that has gone, by a queue so any depth works."""
        self._refresh()
        rows, busy = self._child_rows.get(entity, ()), bool(self._doomed)
        self._doomed += sorted(int(self._table.entities[row]) for row in rows)
        if not busy:
            try:
                for child in self._doomed:
                    self._world.despawn(child)
            finally:
                self._doomed = []

    def generations(self) -> list[tuple[Array, Array]]:
        """(children's rows, their parents' rows), with each parent before its children."""
        self._refresh()
        if self._generations is None:
            row_of, generations = self._table.row_of, []
            parents = {row: row_of.get(parent) for row, parent in self._parent_on.items()}
            level = [row for row, parent in parents.items() if parent not in parents]
            left = set(parents)
            while level := [row for row in level if parents[row] is not None]:
                above = [parents[row] for row in level]
                generations.append((np.array(level, np.int64), np.array(above, np.int64)))
                left.difference_update(level)
                entities = self._table.entities[level].tolist()
                level = [row for entity in entities for row in self._child_rows.get(entity, ())]
            if left:
                entity = min(self._table.entities[list(left)])
                raise SimulationError(
                    f"the parents of entity {entity} form a loop, or one does not exist"
                )
            self._generations = generations
        return self._generations

    def lineage(self) -> Array:
        """(3, n) rows: children, their roots, and their pivots. It is replaced when it changes.

        A child keeps a fixed offset from its pivot's `Position`, which is fixed in the root. An
        upright child's pivot is its parent, and any other's is itself.
        """
        self._refresh()
        if self._lineage is None:
            rows = np.arange(self._table.size)
            roots, pivots = rows.copy(), rows.copy()
            with suppress(SimulationError):  # `PropagatePoses` reports it
                for children, parents in self.generations():
                    upright = lanes(self._table, Parent, "upright")[0, children]
                    inherits = upright | (pivots[parents] != parents)
                    roots[children] = roots[parents]
                    pivots[children] = np.where(inherits, pivots[parents], children)
            self._lineage = np.array([rows, roots, pivots])[:, roots != rows]
        return self._lineage

    def carry(self, pose: Array) -> None:
        """Put each child in its place in `pose`, which is indexed by row."""
        poses = self._table.view(_with_children)
        for children, parents in self.generations():
            kernels().place_children(poses, children, parents, pose)

    def move_children(self, pose: Array) -> None:
        """Give the children their places on the roots in `pose`."""
        for children, parents in self.generations():
            poses, moved = self._table.view(_with_children), np.empty_like(children)
            if count := kernels().move_children(poses, children, parents, pose, moved):
                _announce_moves(self._table, moved[:count])
        self._displaced.forget()

    def place(self, mid_step: bool) -> None:
        """Put the children in place, if they are not. In mid-step, that is where it began."""
        if not self._displaced:
            return
        self._refresh()
        table, rows = self._table, self._displaced.rows()
        self._displaced.forget()
        is_child = not self._parent_on.keys().isdisjoint(rows)
        is_parent = not self._child_rows.keys().isdisjoint(map(table.entity_cell.__getitem__, rows))
        if (is_child or is_parent) and self.lineage().size:
            pose = table[POSE]
            self.move_children(np.where(table[FREE], table[START_POSE], pose) if mid_step else pose)


@listed_as("CarryChildren")
@world_processor(joins_with=Parent)
class PropagatePoses(TickingProcessor):
    """Moves each entity that has a `Parent` along with it."""

    def tick(self, world: World, dt: float) -> None:
        Hierarchy.of(world).move_children(table_of(world)[POSE])


def generations(world: World) -> list[tuple[Array, Array]]:
    return Hierarchy.of(world).generations() if Parent in table_of(world).stores else []


def poses_within_step(world: World, alpha: float, rows: Array | None = None) -> Poses:
    """The columns, ready for a kernel to find the poses of `rows`, or of any row, at `alpha`."""
    motion = Motion.of(world)
    motion.refresh()
    table = motion.table
    store = table.stores.get(Parent)
    carries = store and store.count and (rows is None or True in store.present.take(rows).tolist())
    poses: Poses = table.view(_with_children if carries else without_children)
    if motion.placed:
        kernels().cut_paths(poses, motion.placed.peek(), motion.last_dt)
    if carries:
        for children, parents in Hierarchy.of(world).generations():
            kernels().carry_children(poses, children, parents, alpha)
    return poses


def drawn_pose(world: World, rows: Array, alpha: float) -> Array:
    """(3, n) poses at `alpha` of the way through the last step, children on their parents."""
    rows, found = np.ascontiguousarray(rows, np.int64), np.empty((3, len(rows)))
    kernels().gather_poses(poses_within_step(world, alpha, rows), rows, alpha, found)
    return found


def children_of(world: World, entity: int) -> list[int]:
    """In entity order."""
    table = table_of(world)
    if Parent not in table.stores:
        return []
    (hierarchy := Hierarchy.of(world))._refresh()
    return sorted(int(table.entities[row]) for row in hierarchy._child_rows.get(entity, ()))
