"""Springs and joints: rods, ropes and springs as what they are, and the others as pins."""

from __future__ import annotations

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from ...dynamics.components import Position, Velocity
from ...dynamics.interpolation import interpolated_pose
from ...dynamics.motion import Motion
from ...dynamics.periodic import nearest_image
from ...ecs.fields import Array
from ...ecs.resources import Resource, table_of
from ...ecs.vector import Vec2
from ...forces import Spring, SpringTo, normalized, perpendicular, rotated
from ...forces.springs import spring_ends
from ...play.fields import lanes
from ...play.graphics.looks import Hidden
from ...play.hierarchy import drawn_pose
from ...rigid.collider import Collider
from ...rigid.joints import DistanceJoint, Joint, MouseJoint, SliderJoint, WeldJoint, WheelJoint
from ...rigid.transmissions import GearJoint, PulleyJoint, RackJoint
from ...world import World
from ..canvas import Canvas, PixelPen
from .visibility import visibility_of

JOINTS = tuple(Joint.__subclasses__())

_COLOR = (170, 182, 204)
_MOST_ZIGZAGS = 200
"""More springs than this, as in a cloth, read better as straight lines."""
_ALONG = np.array([0, 0.08, *np.linspace(0.1, 0.86, 20), 0.88, 1])
_ACROSS = np.array([0, 0, *[1, -1] * 10, 0, 0])
_HALF_WIDTH = 8.0


def paint_springs(world: World, canvas: Canvas) -> None:
    stores = table_of(world).stores
    if Spring not in stores and SpringTo not in stores:
        return
    draw_springs(canvas.world(z=-0.5), *_ends(world, canvas.view.alpha))


def draw_springs(pen: PixelPen, starts: Array, ends: Array) -> None:
    if len(starts) > _MOST_ZIGZAGS:
        pen.lines(starts, ends, _COLOR, 1.0)
        return
    reach = ends - starts
    sideways = perpendicular(normalized(reach)) * (_HALF_WIDTH * pen.unit)
    points = starts + _ALONG[:, None, None] * reach + _ACROSS[:, None, None] * sideways
    pen.lines(points[:-1], points[1:], _COLOR)


def _ends(world: World, alpha: float) -> tuple[Array, Array]:
    table = table_of(world)
    shown, tied = ~table.store(Hidden).present, table.select(SpringTo, Position)
    links, ends, whole = spring_ends(table)
    drawn = whole & shown[links]
    tied, links, (a, b) = tied[shown[tied]], links[drawn], ends[:, drawn]

    def tied_at(rows: Array, kind: type, offset: str, springs: Array) -> Array:
        pose = drawn_pose(world, rows, alpha)
        point: Array = pose[:2].T + rotated(lanes(table, kind, offset)[:, springs].T, pose[2])
        return point

    hooks = lanes(table, SpringTo, "point")[:, tied].T
    starts = np.vstack([hooks, tied_at(a, Spring, "offset_a", links)])
    bobs = tied_at(tied, SpringTo, "offset", tied)
    stops = np.vstack([bobs, tied_at(b, Spring, "offset_b", links)])
    return stops + nearest_image(table, starts - stops), stops


class Link(IntEnum):
    """What a joint is drawn as."""

    ROD, ROPE, SPRING, HINGE, SLIDER, WELD, PULLEY, GEAR = range(8)


class Links(NamedTuple):
    """All joints, in entity order. The rest have a first axis for end a and end b."""

    rows: Array
    kinds: Array
    body_rows: Array
    origins: Array
    """(2, n, 2): where the bodies are. A mouse joint's end a is its target."""
    anchors: Array
    pulleys: Array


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
        *((name, int) for name in ("row", "kind", "row_a", "row_b")),
        *((name, complex) for name in ("anchor_a", "anchor_b", "over_a", "over_b")),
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
        motion = Motion.of(self._world)
        x, y, angle = interpolated_pose(motion, bodies.ravel(), alpha).reshape(3, 2, -1)
        origins, dragged = x + 1j * y, records["dragged"]
        anchors = origins + np.exp(1j * angle) * (records["anchor_a"], records["anchor_b"])
        origins[0, dragged] = anchors[0, dragged] = records["anchor_a"][dragged]
        pulleys = np.stack([records["over_a"], records["over_b"]])
        points = (np.stack([ends.real, ends.imag], axis=-1) for ends in (origins, anchors, pulleys))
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
        if isinstance(joint, RackJoint):  # its anchor is only where the pinion began
            anchor_a = Vec2()
        anchors = complex(*(joint.target if dragged else anchor_a)), complex(*anchor_b)
        pulleys = [complex(*getattr(joint, name, (0, 0))) for name in ("over_a", "over_b")]
        return row, _kind(joint), *rows, *anchors, *pulleys, dragged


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


_STEEL, _FAINT, _HEMP, _HOLE = (200, 210, 228), (200, 210, 228, 70), (214, 178, 120), (22, 26, 36)
_LINES = (
    (Link.ROD, _STEEL, 2.5),
    (Link.ROPE, _HEMP, 1.5),
    (Link.SLIDER, _STEEL, 1.5),
    (Link.GEAR, _FAINT, 2.0),
)
_PIN = 3.5
"""Its radius in screen units."""


def paint_joints(world: World, canvas: Canvas) -> None:
    if not (links := links_of(world, canvas.view.alpha)):
        return
    shown = np.flatnonzero(visibility_of(world).shown[links.rows])
    kinds = links.kinds[shown]
    bodies, origins, anchors = (
        ends.take(shown, axis=1) for ends in (links.body_rows, links.origins, links.anchors)
    )
    behind, in_front = canvas.world(z=-0.5), canvas.world()

    # A pin's two anchors lie together, so it is the arms that show what it joins.
    pinned = (kinds == Link.HINGE) | (kinds == Link.WELD) | (kinds == Link.SLIDER)
    if pinned.any():
        # Terrain gets no arm, since its origin may lie far from its shape.
        has = table_of(world).mask
        arms = pinned & (~has(Collider) | has(Velocity))[bodies]
        behind.lines(anchors[0, pinned], anchors[1, pinned], _FAINT, 2.0)
        behind.lines(origins[arms], anchors[arms], _FAINT, 2.0)
    for kind, color, width in _LINES:
        if (chosen := kinds == kind).any():
            behind.lines(anchors[0, chosen], anchors[1, chosen], color, width)
    if (springs := kinds == Link.SPRING).any():
        draw_springs(behind, *anchors[:, springs])

    radius, welded = _PIN * in_front.unit, kinds == Link.WELD
    if (reeved := kinds == Link.PULLEY).any():
        over = links.pulleys.take(shown, axis=1)[:, reeved]
        behind.lines(anchors[:, reeved], over, _HEMP, 1.5)
        behind.lines(over[0], over[1], _HEMP, 1.5)
        in_front.circles(over.reshape(-1, 2), 2 * radius, _HOLE, _STEEL)
    if welded.any():
        in_front.boxes(anchors[1, welded] - radius, anchors[1, welded] + radius, _STEEL)
    in_front.circles(anchors[np.stack([~pinned, ~welded])], radius, _HOLE, _STEEL)
