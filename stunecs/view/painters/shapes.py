"""Each `Look`, and the default look of bodies and colliders that have none."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ...dynamics.components import Mass, Position, Velocity
from ...ecs.fields import Array
from ...ecs.resources import Resource, table_of
from ...ecs.vector import Vec2
from ...play.fields import lanes
from ...play.graphics.looks import Look
from ...play.graphics.particles import Emitter
from ...play.graphics.sprites import BLENDS, Sprite
from ...play.graphics.text import Text
from ...play.graphics.tiles import TileLayer
from ...rigid.collider import Collider
from ...rigid.decomposition import edges
from ...rigid.shapes import (
    Circle,
    Compound,
    Fixture,
    Shape,
    boundary_of,
    members_of,
    table_of_pieces,
)
from ...world import World
from ..canvas import Canvas
from ..instances import SHAPE, Batch, Form, faded, strokes
from ..textures import spot_of
from .draw_list import DrawList, Instances
from .visibility import Numbers, add_in_order, color_numbers, in_view, visibility_of

Part = tuple[float, ...]
"""An instance's geometry, then its form."""

DOT = Circle(1.0)

# The default fills, by kind of entity. Each is outlined in the same colour, solid.
_IMMOVABLE, _KINEMATIC, _DYNAMIC, _SENSOR = range(4)
_DEFAULT_FILLS = np.array(
    [(140, 152, 176, 110), (80, 170, 255, 128), (255, 56, 56, 128), (250, 210, 80, 36)], np.uint8
)
_DEFAULT = Look()


def parts_of(shape: Shape) -> Array:
    """(n, 7) parts. They are kept on the shape, which is immutable, so they go when it goes."""
    kept = vars(shape)
    if "_drawn_parts" not in kept:
        listed: Array | list[Part]
        if (table := table_of_pieces(shape)) is not None:
            listed = _parts_of_table(table, boundary_of(shape))
        elif isinstance(shape, (Compound, Fixture)) and _has_table(shape):
            listed = np.vstack([*map(parts_of, members_of(shape))])
        else:
            listed = [*_parts(shape)]
        kept["_drawn_parts"] = np.array(listed, np.float32)
    parts: Array = kept["_drawn_parts"]
    return parts


def reach_of(parts: Array) -> Array:
    """How far from its entity's origin each part may lie."""
    first, second, third = (np.hypot(parts[:, lane], parts[:, lane + 1]) for lane in (0, 2, 4))
    corners = np.maximum(first, np.maximum(second, third))
    return np.where(parts[:, 6] == Form.TRIANGLE, corners, first + second)


def _has_table(shape: Shape) -> bool:
    """Whether it, or a member at any depth, has a table of pieces, as what has been cut does."""
    if isinstance(shape, (Compound, Fixture)):
        return any(map(_has_table, members_of(shape)))
    return table_of_pieces(shape) is not None


def _parts(shape: Shape) -> Iterator[Part]:
    """For a shape with no table of pieces."""
    if isinstance(shape, (Compound, Fixture)):
        for member in members_of(shape):
            yield from _parts(member)
        return
    for piece in shape._outline:
        points, radius = piece.points, piece.radius
        if len(points) == 1:
            yield (*points[0], radius, radius, 0.0, radius, Form.WHEEL)
        elif len(points) == 2:
            yield _bar(*points, radius, radius, Form.SOLID if radius else Form.LINE)
        elif _is_rectangle(points):
            a, b, c, d = points
            yield _bar((a + d) / 2, (b + c) / 2, (d - a).length / 2, 0.0, Form.SOLID)
        else:
            for first, *others in (convex.points for convex in shape._pieces):
                yield from ((*first, *b, *c, Form.TRIANGLE) for b, c in pairwise(others))
            clockwise = sum((a - points[0]).cross(b - points[0]) for a, b in edges(points)) < 0
            for start, end in edges(points[::-1] if clockwise else points):
                yield _bar(start, end, 0.0, 0.0, Form.EDGE)


def _parts_of_table(corners: Array, boundary: Array) -> Array:
    triangles = corners[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 6)
    geometry = np.vstack([triangles, strokes(boundary[:, :2], boundary[:, 2:])])
    forms = np.repeat([Form.TRIANGLE, Form.EDGE], [len(triangles), len(boundary)])
    return np.column_stack([geometry, forms])


def _bar(start: Vec2, end: Vec2, half_width: float, radius: float, form: Form) -> Part:
    (x, y), along = (start + end) / 2, end - start
    return x, y, along.length / 2 + radius, half_width, along.angle, radius, form


def _is_rectangle(points: Sequence[Vec2]) -> bool:
    if len(points) != 4:
        return False
    a, b, c, d = points
    # Its diagonals halve each other, and are equally long.
    error = (a + c - b - d).length + abs((c - a).length - (d - b).length)
    return error < 1e-9 * (c - a).length


def _summary(shape: Shape | None) -> tuple[float, ...]:
    """A shape's first part, and how many it has: most have just the one."""
    parts = parts_of(shape or DOT)
    return *parts[0], 0 if shape is None else len(parts)


class ShapePainter(Resource):
    """Keeps the styles, which change far less often than the poses."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self._world, table = world, table_of(world)
        self._draw_list = DrawList(
            world,
            self._style,
            Mass,
            Velocity,
            Sprite,
            TileLayer,
            Text,
            Emitter,
            writes=(Look, Collider),
        )
        self._own = Numbers(table, Look, "shape", _summary, np.float32)
        self._solid = Numbers(table, Collider, "shape", _summary, np.float32)
        self._pages = Numbers(
            table, Look, "texture", lambda one: spot_of(one, True)[0] if one else 0, int
        )
        self._fills = color_numbers(table, Look, "color")
        self._outlines = color_numbers(table, Look, "outline")

    def paint(self, canvas: Canvas) -> None:
        view = canvas.view
        for placement, group in self._draw_list:
            poses = placement.poses(view, group["scale"])
            np.multiply(group["scale"], view.unit, out=poses[:, 3], where=group["dot"])
            seen = in_view(poses, group["reach"], view)
            batch, rows = Batch(poses, group["style"], group["z"])[seen], group["row"][seen]
            add_in_order(self._world, canvas, batch, rows, group["kind"][seen], placement.hud)

    def rows_in_world(self) -> Array:
        """The rows that have a shape or sprite, other than on the HUD or in the distance."""
        visibility, table = visibility_of(self._world), table_of(self._world)
        rows = np.flatnonzero(self._drawn() | table.mask(Sprite, Position))
        return np.extract((visibility.shown & ~visibility.hud & ~visibility.distant)[rows], rows)

    def collider_parts(self, rows: Array) -> tuple[Array, Array]:
        """All parts of these rows' colliders, and the row of each."""
        return self._parts(rows, self._solid)[:2]

    def _drawn(self) -> Array:
        """For each row, whether it has a look of its own or the default one."""
        has = table_of(self._world).mask
        drifting = has(Velocity) & ~has(Text) & ~has(Emitter)
        bare = (has(Collider) | has(Mass) | drifting) & ~has(Sprite) & ~has(TileLayer)
        drawn: Array = (has(Look) | bare) & has(Position)
        return drawn

    def _style(self, rows: Array) -> Instances | None:
        table, rows = table_of(self._world), rows[self._drawn()[rows]]
        if not len(rows):
            return None
        parts, rows, dots = self._parts(rows, self._own)
        styled = table.store(Look).present[rows]

        def field(name: str) -> Any:
            return np.where(styled, lanes(table, Look, name)[0].take(rows), getattr(_DEFAULT, name))

        kinds = np.where(table.store(Velocity).present[rows], _KINEMATIC, _IMMOVABLE)
        kinds[table.store(Mass).present[rows]] = _DYNAMIC
        kinds[lanes(table, Collider, "sensor")[0, rows]] = _SENSOR
        default_fills = _DEFAULT_FILLS.take(kinds, axis=0)

        styles = np.empty(len(rows), SHAPE)
        styles["geometry"] = parts[:, :6]
        # The radius line shows how a body turns; a look of one's own has none.
        plain = (parts[:, 6] == Form.WHEEL) & (styled | (kinds == _IMMOVABLE) | (kinds == _SENSOR))
        styles["form"] = np.where(plain, Form.SOLID, parts[:, 6])
        styles["width"], styles["repeat"] = field("outline_width"), field("texture_size")
        for name, own, default in (
            ("fill", self._fills, default_fills),
            ("stroke", self._outlines, default_fills | np.array([0, 0, 0, 255], np.uint8)),
        ):
            colors = np.where(styled[:, None], own.by_row().take(rows, axis=0), default)
            styles[name] = faded(colors, field("opacity"))
        scale = field("scale") * np.where(dots, field("dot"), 1.0)
        instances = {"row": rows, "z": field("z"), "style": styles, "scale": scale, "dot": dots}
        return instances | {
            "reach": reach_of(parts),
            "kind": len(BLENDS) * self._pages.by_row().take(rows),
        }

    def _parts(self, rows: Array, first_choice: Numbers) -> tuple[Array, Array, Array]:
        """All parts of these rows' shapes; for each, its row, and whether it is a dot."""
        table = table_of(self._world)
        own, solid = (
            numbers.by_row().take(rows, axis=0) for numbers in (first_choice, self._solid)
        )
        summaries = np.where(own[:, 7:] > 0, own, solid)
        counts = np.maximum(summaries[:, 7].astype(int), 1)
        summaries, ends = np.repeat(summaries, counts, axis=0), np.cumsum(counts)
        for index in np.flatnonzero(counts > 1).tolist():
            kind = Look if own[index, 7] and first_choice is self._own else Collider
            shape = table.store(kind).objects[rows[index]].shape
            summaries[ends[index] - counts[index] : ends[index], :7] = parts_of(shape)
        return summaries[:, :7], np.repeat(rows, counts), summaries[:, 7] == 0


def paint_shapes(world: World, canvas: Canvas) -> None:
    ShapePainter.of(world).paint(canvas)
