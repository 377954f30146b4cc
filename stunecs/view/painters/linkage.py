"""Where a world's joints are, as arrays for drawing."""

from __future__ import annotations

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from ...dynamics.motion import Motion
from ...ecs.fields import Array
from ...ecs.resources import Resource, table_of
from ...rigid.joints import JOINTS, DistanceJoint, MouseJoint, SliderJoint, WeldJoint, WheelJoint
from ...world import World


class Link(IntEnum):
    """What a joint is drawn as."""

    ROD, ROPE, SPRING, HINGE, SLIDER, WELD = range(6)


class Links(NamedTuple):
    """All joints, in entity order. The rest have a first axis for end a and end b."""

    rows: Array
    kinds: Array
    body_rows: Array
    origins: Array
    """(2, n, 2): where the bodies are. A mouse joint's end a is its target."""
    anchors: Array


_KINDS: dict[type, Link] = {
    SliderJoint: Link.SLIDER,
    WheelJoint: Link.SLIDER,
    WeldJoint: Link.WELD,
    MouseJoint: Link.ROPE,
}
_RECORD = np.dtype(
    [
        *((name, int) for name in ("row", "kind", "row_a", "row_b")),
        *((name, complex) for name in ("anchor_a", "anchor_b")),
        ("dragged", bool),
    ]
)


class Linkage(Resource):
    """Keeps what changes far less often than the bodies' poses."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self._world, self._table = world, table_of(world)
        self._changed = self._table.watch(writes=JOINTS)
        self._on_row: dict[int, bytes] = {}
        self._records: Array = np.empty(0, _RECORD)

    def links(self, alpha: float) -> Links:
        """The joints at `alpha` of the way through the last step."""
        if self._changed:
            self._refresh()
        records = self._records
        bodies = np.stack([records["row_a"], records["row_b"]])
        x, y, angle = Motion.of(self._world).drawn_pose(bodies.ravel(), alpha).reshape(3, 2, -1)
        origins, dragged = x + 1j * y, records["dragged"]
        anchors = origins + np.exp(1j * angle) * (records["anchor_a"], records["anchor_b"])
        origins[0, dragged] = anchors[0, dragged] = records["anchor_a"][dragged]
        points = (np.stack([ends.real, ends.imag], axis=-1) for ends in (origins, anchors))
        return Links(records["row"], records["kind"], bodies, *points)

    def _refresh(self) -> None:
        stores = [self._table.store(kind) for kind in JOINTS]
        for row in self._changed.take().tolist():
            if joints := [store.objects[row] for store in stores if store.present[row]]:
                records = [self._record(row, joint) for joint in joints]
                self._on_row[row] = np.array(records, _RECORD).tobytes()
            else:
                self._on_row.pop(row, None)
        joined = np.frombuffer(b"".join(self._on_row.values()), _RECORD)
        self._records = joined.take(np.argsort(self._table.entities[joined["row"]], kind="stable"))

    def _record(self, row: int, joint: Any) -> tuple[Any, ...]:
        rows = [self._table.row_of[joint._bodies()[end]] for end in (0, -1)]
        dragged = isinstance(joint, MouseJoint)
        anchor_a, anchor_b, *_ = joint._placement
        anchors = complex(*(joint.target if dragged else anchor_a)), complex(*anchor_b)
        return row, _kind(joint), *rows, *anchors, dragged


def _kind(joint: Any) -> Link:
    if isinstance(joint, DistanceJoint):
        return Link.SPRING if joint.stiffness else Link.ROPE if joint.rope else Link.ROD
    return _KINDS.get(type(joint), Link.HINGE)


def links_of(world: World, alpha: float) -> Links | None:
    """None if there is no joint."""
    stores = table_of(world).stores
    if any(kind in stores and stores[kind].count for kind in JOINTS):
        return Linkage.of(world).links(alpha)
    return None
