"""Springs and joints: rods, ropes and springs as what they are, and the others as pins."""

from __future__ import annotations

from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from ...dynamics.components import Position, Velocity
from ...dynamics.periodic import nearest_image
from ...ecs.fields import Array
from ...ecs.resources import Resource, table_of
from ...forces import Spring, SpringTo
from ...forces.springs import spring_ends
from ...play.fields import lanes
from ...play.hierarchy import drawn_pose
from ...rigid.collider import Collider
from ...world import World
from ..canvas import Canvas, Drawing, PixelPen
from .links import WORLD_ROW, Link, Linkage, Ties, linkage_of
from .strands import Strands, paint_pins, paint_strands, zigzags
from .visibility import visibility_of

_BEHIND = -0.5
_COLOR = (170, 182, 204)
_MOST_ZIGZAGS = 200
"""More springs than this, as in a cloth, read better as straight lines."""
_STEEL, _FAINT = (200, 210, 228, 255), (200, 210, 228, 70)
_HEMP, _HOLE = (214, 178, 120, 255), (22, 26, 36)
_LINES = (
    (Link.ROD, _STEEL, 2.5),
    (Link.ROPE, _HEMP, 1.5),
    (Link.SLIDER, _STEEL, 1.5),
    (Link.GEAR, _FAINT, 2.0),
)
_PIN = 3.5
"""Its radius in screen units."""


def draw_springs(pen: PixelPen, starts: Array, ends: Array) -> None:
    """Between complex points."""
    if len(starts) > _MOST_ZIGZAGS:
        pen.lines(starts.view(float), ends.view(float), _COLOR, 1.0)
    elif len(starts):
        points = zigzags(pen, starts, ends).view(float)
        pen.lines(points[:-1], points[1:], _COLOR)


class SpringPainter(Resource):
    """Keeps what each `Spring` and `SpringTo` is tied to."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self._world, self._table = world, table_of(world)
        self._changed = self._table.watch(writes=(Spring, SpringTo))
        self._version = -1

    def _tie(self, shown: Array) -> None:
        table = self._table
        tied, (links, ends, whole) = table.select(SpringTo, Position), spring_ends(table)
        drawn = whole & shown[links]
        tied, self._links, (a, b) = tied[shown[tied]], links[drawn], ends[:, drawn]

        def vectors(kind: type, name: str, rows: Array) -> Any:
            x, y = lanes(table, kind, name)[:, rows]
            return x + 1j * y

        self._ties = Ties.joined(
            (np.full(len(tied), WORLD_ROW), vectors(SpringTo, "point", tied)),
            (a, vectors(Spring, "offset_a", self._links)),
            (tied, vectors(SpringTo, "offset", tied)),
            (b, vectors(Spring, "offset_b", self._links)),
        )

    def paint(self, canvas: Canvas) -> None:
        world, visibility = self._world, visibility_of(self._world)
        if self._changed or self._version != visibility.version:
            self._tie(visibility.shown)
            self._version = visibility.version
            self._changed.forget()
        starts, ends = self._ties.points(world, canvas.view.alpha).reshape(2, -1)
        offsets = nearest_image(self._table, (starts - ends).view(float).reshape(-1, 2))
        starts = ends + offsets.view(complex)[:, 0]
        if len(self._links) and (dressed := visibility.scene.borrowed[self._links]).any():
            rows, chosen = self._links[dressed], np.flatnonzero(dressed) - len(dressed)
            lengths, coils = lanes(self._table, Spring, "length")[0, rows], dressed[dressed]
            paint_strands(
                world, canvas, Strands(rows, starts[chosen], ends[chosen], lengths, ~coils, coils)
            )
            starts, ends = np.delete(starts, chosen), np.delete(ends, chosen)
        draw_springs(canvas.world(_BEHIND), starts, ends)


def borrow_looks(world: World, canvas: Canvas | None = None) -> None:
    """Keep the looks and sprites of joints and springs from being drawn as those of bodies."""
    if linkage := linkage_of(world):
        linkage.borrow_looks()


def paint_springs(world: World, canvas: Canvas) -> None:
    SpringPainter.of(world).paint(canvas)


def _end(records: Array, end: str) -> tuple[Array, Array]:
    return records[f"row_{end}"], records[f"anchor_{end}"]


def _pulley(records: Array, end: str) -> tuple[Array, Array]:
    return np.full(len(records), WORLD_ROW), records[f"over_{end}"]


def _runs_of_rope(records: Array) -> list[tuple[Any, Any]]:
    """The three straight parts of pulleys' ropes."""
    over_a, over_b = _pulley(records, "a"), _pulley(records, "b")
    return [(_end(records, "a"), over_a), (_end(records, "b"), over_b), (over_a, over_b)]


class _Plan:
    """All points that some joints are drawn with, so that one call finds them in each frame."""

    def __init__(self, *groups: list[tuple[Array, Any]]) -> None:
        self._ties = Ties.joined(*(part for group in groups for part in group))
        stops = [*accumulate(sum(len(rows) for rows, _ in group) for group in groups)]
        self._groups = [slice(*ends) for ends in pairwise([0, *stops])]

    def points(self, world: World, alpha: float) -> list[Array]:
        """Complex, for each group."""
        return [*map(self._ties.points(world, alpha).__getitem__, self._groups)]


class _PlainJoints:
    """Those that have the default look."""

    def __init__(self, records: Array, has_arm: Array) -> None:
        """`has_arm` is (2, n): whether a line goes from each end's body to a pin."""
        kinds = records["kind"]
        is_pin = (kinds == Link.HINGE) | (kinds == Link.WELD) | (kinds == Link.SLIDER)
        # A pin's two anchors lie together, so it is the arms that show what it joins.
        lines: list[Any] = [(_end(records[is_pin], "a"), _end(records[is_pin], "b"), _FAINT, 2.0)]
        for end, has in zip("ab", has_arm, strict=True):
            rows, anchors = _end(records[is_pin & has], end)
            lines.append(((rows, 0), (rows, anchors), _FAINT, 2.0))
        for kind, color, width in _LINES:
            chosen = records[kinds == kind]
            lines.append((_end(chosen, "a"), _end(chosen, "b"), color, width))
        springs, pulleys = records[kinds == Link.SPRING], records[kinds == Link.PULLEY]
        lines += [(start, end, _HEMP, 1.5) for start, end in _runs_of_rope(pulleys)]
        starts, ends, colors, widths = zip(*lines, strict=True)
        counts = [len(rows) for rows, _ in starts]
        self._colors = np.repeat(np.array(colors, np.uint8), counts, axis=0)
        self._widths, self._drawing = np.repeat(widths, counts), Drawing()
        self._plan = _Plan(
            [*starts],
            [*ends],
            [_end(springs, "a")],
            [_end(springs, "b")],
            [_pulley(pulleys, "a"), _pulley(pulleys, "b")],
            [_end(records[kinds == Link.WELD], "b")],
            [_end(records[~is_pin], "a"), _end(records[kinds != Link.WELD], "b")],
        )

    def paint(self, world: World, canvas: Canvas) -> None:
        view, points = canvas.view, self._plan.points(world, canvas.view.alpha)
        key = view.centre, view.scale, [group.tobytes() for group in points]
        self._drawing.draw(canvas, key, self._paint, canvas, points)

    def _paint(self, canvas: Canvas, points: list[Array]) -> None:
        starts, ends, *springs, wheels, welds, pins = points
        behind, in_front = canvas.world(_BEHIND), canvas.world()
        behind.lines(starts.view(float), ends.view(float), self._colors, self._widths)
        draw_springs(behind, *springs)
        radius = _PIN * in_front.unit
        if len(wheels):
            in_front.circles(wheels.view(float), 2 * radius, _HOLE, _STEEL)
        if len(welds):
            in_front.boxes(welds.view(float) - radius, welds.view(float) + radius, _STEEL)
        in_front.circles(pins.view(float), radius, _HOLE, _STEEL)


class _DressedJoints:
    """Those that have a look or a sprite of their own."""

    def __init__(self, records: Array) -> None:
        kinds = records["kind"]
        is_pin, is_pulley = (kinds == Link.HINGE) | (kinds == Link.WELD), kinds == Link.PULLEY
        straight, pulleys = records[~is_pin & ~is_pulley], records[is_pulley]
        lines = [(_end(straight, "a"), _end(straight, "b")), *_runs_of_rope(pulleys)]
        self._pins, self._lines = records[is_pin], np.concatenate([straight, *[pulleys] * 3])
        self._plan = _Plan(
            [start for start, _ in lines],
            [end for _, end in lines],
            [_pulley(pulleys, "a"), _pulley(pulleys, "b")],
            [_end(self._pins, "b")],
        )

    def paint(self, world: World, canvas: Canvas) -> None:
        starts, ends, wheels, pins = self._plan.points(world, canvas.view.alpha)
        if len(lines := self._lines):
            ways = lines["kind"] == Link.ROPE, lines["kind"] == Link.SPRING
            paint_strands(
                world, canvas, Strands(lines["row"], starts, ends, lines["length"], *ways)
            )
        if len(wheels):
            pen = canvas.world()
            pen.circles(wheels.view(float), 2 * _PIN * pen.unit, _HOLE, _STEEL)
        if len(pins):
            angles = drawn_pose(world, self._pins["row_b"], canvas.view.alpha)[2]
            paint_pins(world, canvas, self._pins["row"], pins, angles)


class JointPainter(Resource):
    """Keeps the plans until a joint changes, is hidden or is given a look."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self._world, self._table = world, table_of(world)
        self._records: Array | None = None
        self._key: list[bytes] | None = None
        self._parts: list[_PlainJoints | _DressedJoints] = []

    def paint(self, canvas: Canvas) -> None:
        world, store = self._world, self._table.store
        records, scene = Linkage.of(world).records(), visibility_of(world).scene
        if records is not self._records:
            self._records, self._key, self._rows = records, None, records["row"].copy()
            self._bodies = np.stack([records["row_a"], records["row_b"]])
        shown, dressed = scene.plane.take(self._rows), scene.borrowed.take(self._rows)
        solid, moves = (store(kind).present.take(self._bodies) for kind in (Collider, Velocity))
        if (key := [flags.tobytes() for flags in (shown, dressed, solid, moves)]) != self._key:
            self._key, self._parts = key, []
            # Terrain gets no arm, since its origin may lie far from its shape.
            if (plain := (shown > 0) & ~dressed).any():
                self._parts.append(_PlainJoints(records[plain], (~solid | moves)[:, plain]))
            if (own := (shown > 0) & dressed).any():
                self._parts.append(_DressedJoints(records[own]))
        for part in self._parts:
            part.paint(world, canvas)


def paint_joints(world: World, canvas: Canvas) -> None:
    JointPainter.of(world).paint(canvas)
