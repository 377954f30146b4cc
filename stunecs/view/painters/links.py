"""What joints and springs tie together, kept between frames."""

from __future__ import annotations

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from ...dynamics.components import Mass, Velocity
from ...ecs.fields import Array
from ...ecs.resources import Resource, find_resource, table_of
from ...ecs.store import Store
from ...ecs.table import Table
from ...ecs.vector import Vec2
from ...forces import Spring
from ...play.fields import lanes
from ...play.graphics.looks import Look
from ...play.graphics.sprites import Sprite
from ...play.hierarchy import poses_within_step
from ...rigid.collider import Collider
from ...rigid.joints import DistanceJoint, Joint, MouseJoint, SliderJoint, WeldJoint, WheelJoint
from ...rigid.transmissions import GearJoint, PulleyJoint, RackJoint
from ...world import World
from ..records import kernels
from .visibility import visibility_of

JOINTS = tuple(Joint.__subclasses__())
_ADJUSTABLE = DistanceJoint, MouseJoint, PulleyJoint
"""Those with a field that changes their picture. A write to a motor, for one, does not."""
WORLD_ROW = -1
"""Stands for the world, in place of a body's row."""


class Link(IntEnum):
    """What a joint is drawn as."""

    ROD, ROPE, SPRING, HINGE, SLIDER, WELD, PULLEY, GEAR = range(8)


class Ties(NamedTuple):
    """Points that are fixed on bodies, as complex offsets in their frames."""

    rows: Array
    offsets: Array

    @classmethod
    def joined(cls, *parts: tuple[Array, Any]) -> Ties:
        """Of pairs of rows and their offsets, or one offset for all."""
        rows = np.concatenate([rows for rows, _ in parts], dtype=np.int64)
        offsets = [np.broadcast_to(offsets, len(rows)) for rows, offsets in parts]
        return cls(rows, np.concatenate(offsets, dtype=complex))

    def points(self, world: World, alpha: float) -> Array:
        """Where they are in the world, `alpha` of the way through the last step."""
        points = np.empty(len(self.rows), complex)
        kernels().place_points(poses_within_step(world, alpha), *self, alpha, points)
        return points


_KINDS: dict[type, Link] = {
    SliderJoint: Link.SLIDER,
    WheelJoint: Link.SLIDER,
    WeldJoint: Link.WELD,
    MouseJoint: Link.ROPE,
    PulleyJoint: Link.PULLEY,
    GearJoint: Link.GEAR,
    RackJoint: Link.GEAR,
}
_RECORD = np.dtype(
    [
        *((name, np.int64) for name in ("row", "kind", "row_a", "row_b")),
        *((name, complex) for name in ("anchor_a", "anchor_b", "over_a", "over_b")),
        ("length", float),  # at rest, or 0 if it has none
    ]
)


class Linkage(Resource):
    """Keeps what changes far less often than the bodies' poses."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self._world, self._table = world, table_of(world)
        self._changed = self._table.watch(*JOINTS, writes=_ADJUSTABLE)
        self._on_row: dict[int, bytes] = {}
        self._records: Array = np.empty(0, _RECORD)
        self._linked = self._table.watch(*JOINTS, Spring)
        self._dressed = self._table.watch(Sprite, *_BODILY, writes=(Look,))
        self._link_rows: set[int] = set()
        self._scene: Any = None

    def records(self) -> Array:
        """Of all joints, in entity order. The array is replaced when any differs."""
        if self._changed:
            self._refresh()
        return self._records

    def _refresh(self) -> None:
        stores, differs = [self._table.store(kind) for kind in JOINTS], False
        for row in self._changed.take().tolist():
            joints = [store.objects[row] for store in stores if store.count and store.present[row]]
            packed = np.array([self._record(row, joint) for joint in joints], _RECORD).tobytes()
            differs |= packed != self._on_row.pop(row, b"")
            if packed:
                self._on_row[row] = packed
        if differs:
            joined = np.frombuffer(b"".join(self._on_row.values()), _RECORD)
            self._records = joined.take(self._table.entities[joined["row"]].argsort(kind="stable"))

    def _record(self, row: int, joint: Any) -> tuple[Any, ...]:
        row_a, row_b = (self._table.row_of[joint._bodies()[end]] for end in (0, -1))
        anchor_a, anchor_b, *_ = joint._placement
        if isinstance(joint, RackJoint):  # its anchor is only where the pinion began
            anchor_a = Vec2()
        elif isinstance(joint, MouseJoint):
            row_a, anchor_a = WORLD_ROW, joint.target
        pulleys = [complex(*getattr(joint, name, (0, 0))) for name in ("over_a", "over_b")]
        length = joint.length if isinstance(joint, DistanceJoint) else 0.0
        anchors = complex(*anchor_a), complex(*anchor_b)
        return row, _kind(joint), row_a, row_b, *anchors, *pulleys, length or 0.0

    def borrow_looks(self) -> None:
        """Mark the joints and springs that have a look or a sprite of their own."""
        scene, table = visibility_of(self._world).scene, self._table
        is_dressed = self._dressed and not self._link_rows.isdisjoint(self._dressed.rows())
        self._dressed.forget()
        if not (self._linked or is_dressed) and scene is self._scene:
            return
        self._linked.forget()
        self._scene, records, springs = scene, self.records(), table.select(Spring)
        scene.borrowed[:] = False
        rows = np.concatenate([records["row"], springs]) if len(springs) else records["row"]
        self._link_rows = set(rows.tolist())
        styled, pictured = table.store(Look).present[rows], table.store(Sprite).present[rows]
        if not np.count_nonzero(styled | pictured):
            return
        # On an entity that is itself a body, they are the body's.
        takes = (styled | pictured) & np.equal(lanes(table, Look, "shape")[0, rows], None)  # type: ignore[call-overload]
        for kind in _BODILY:
            takes &= ~table.store(kind).present[rows]
        ends = [lanes(table, Spring, name)[0, springs] for name in "ab"]
        takes[len(records) :] &= (ends != table.entities[springs]).all(axis=0)
        takes[: len(records)] &= (records["row_a"] != records["row"]) & (
            records["row_b"] != records["row"]
        )
        scene.borrowed[rows[takes]] = True


_BODILY = Mass, Velocity, Collider


def _kind(joint: Any) -> Link:
    if isinstance(joint, DistanceJoint):
        return Link.SPRING if joint.stiffness else Link.ROPE if joint.rope else Link.ROD
    return _KINDS.get(type(joint), Link.HINGE)


def linkage_of(world: World) -> Linkage | None:
    """None in a world that has had no joint or spring since it was first painted."""
    linkage = find_resource(world, Linkage)
    if linkage is None and any(store.count for store in _link_stores(table_of(world))):
        linkage = Linkage.of(world)
    return linkage


def _link_stores(table: Table) -> list[Store]:
    return table.family(Joint) + table.family(Spring)


class Links(NamedTuple):
    """All joints, in entity order. The rest have a first axis for end a and end b."""

    rows: Array
    kinds: Array
    body_rows: Array
    origins: Array
    """(2, n, 2): where the bodies are. A mouse joint's end a is its target."""
    anchors: Array
    pulleys: Array


def links_of(world: World, alpha: float) -> Links | None:
    """The joints at `alpha` of the way through the last step. None if there is none."""
    if not (linkage := linkage_of(world)) or not len(records := linkage.records()):
        return None
    a, b, dragged = records["row_a"], records["row_b"], records["row_a"] == WORLD_ROW
    nowhere = np.full(len(a), WORLD_ROW)
    ties = Ties.joined(
        *((a, records["anchor_a"] * dragged), (b, 0)),
        *((a, records["anchor_a"]), (b, records["anchor_b"])),
        *((nowhere, records["over_a"]), (nowhere, records["over_b"])),
    )
    points = ties.points(world, alpha).view(float).reshape(3, 2, -1, 2)
    return Links(records["row"], records["kind"], np.stack([np.where(dragged, b, a), b]), *points)
