"""Each `Look`, and the default look of bodies and colliders that have none."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...dynamics.components import Mass, Position, Velocity
from ...ecs.fields import Array
from ...ecs.resources import Resource, table_of
from ...play.fields import lanes
from ...play.graphics.looks import Look
from ...play.graphics.particles import Emitter
from ...play.graphics.sprites import BLENDS, Sprite
from ...play.graphics.text import Text
from ...play.graphics.tiles import TileLayer
from ...rigid.collider import Collider
from ...rigid.shapes import (
    Circle,
    Shape,
)
from ...world import World
from ..canvas import Canvas
from ..instances import SHAPE, Batch, Form, faded
from ..parts import parts_of, reach_of
from ..textures import spot_of
from .draw_list import DrawList, Instances
from .visibility import Numbers, add_in_order, color_numbers, in_view, visibility_of

DOT = Circle(1.0)

# The default fills, by kind of entity. Each is outlined in the same colour, solid.
_IMMOVABLE, _KINEMATIC, _DYNAMIC, _SENSOR = range(4)
_DEFAULT_FILLS = np.array(
    [(140, 152, 176, 110), (80, 170, 255, 128), (255, 56, 56, 128), (250, 210, 80, 36)], np.uint8
)
_DEFAULT = Look()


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
