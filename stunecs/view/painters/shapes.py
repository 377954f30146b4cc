"""Each `Look`, and the default look of bodies and colliders that have none."""

from __future__ import annotations

import math

import numpy as np

from ...dynamics.components import Mass, Position, Velocity
from ...ecs.fields import Array
from ...play.fields import lanes
from ...play.graphics.looks import Look
from ...play.graphics.particles import Emitter
from ...play.graphics.sprites import Sheet, Sprite
from ...play.graphics.text import Text
from ...play.graphics.tiles import TileLayer
from ...rigid.collider import Collider
from ...rigid.shapes import (
    Circle,
    Shape,
)
from ...world import World
from ..canvas import Canvas
from ..instances import SHAPE
from ..parts import parts_of
from ..records import Outfit, Shapes, kernels, records
from ..textures import spot_of
from .draw_list import DrawList
from .visibility import (
    Converted,
    color_words,
    visibility_of,
)

DOT = Circle(1.0)
_SPARE_PARTS = 4096

# In the order of `Shapes`:
_DECIDING = Mass, Velocity, Sprite, TileLayer, Text, Emitter
_NUMBERS = "outline_width", "opacity", "z", "scale", "dot", "texture_size"


class Shelf:
    """Shapes' parts laid end to end, so that a kernel can index them. Equal shapes share theirs."""

    def __init__(self) -> None:
        self.parts: Array = np.zeros((64, 8), np.float32)
        self.used = 0
        self._spans: dict[bytes, tuple[int, int]] = {}
        self.span_of(DOT)

    def span_of(self, shape: Shape | None) -> tuple[int, int]:
        """The first of its parts, and their count."""
        if shape is None:
            return 0, 0
        parts = parts_of(shape)
        if (key := parts.tobytes()) not in self._spans:
            first = self.used
            self.used += len(parts)
            if self.used > len(self.parts):
                self.parts = np.resize(self.parts, (2 * self.used, 8))
            self.parts[first : self.used, :7] = parts
            kernels().measure_parts(self.parts[first : self.used])
            self._spans[key] = first, len(parts)
        return self._spans[key]


class ShapePainter(DrawList):
    style_dtype = SHAPE

    def __init__(self, world: World) -> None:
        super().__init__(world, *_DECIDING, writes=(Look, Collider))
        self._style_kernel, self._fill_kernel = kernels().style_shapes, kernels().fill_shapes
        self._colors = [
            Converted(self._table, Look, "texture", _page_of, np.int64),
            color_words(self._table, Look, "color"),
            color_words(self._table, Look, "outline"),
        ]
        self._clear_shelf()

    def _clear_shelf(self) -> None:
        self._shelf, self._shelf_limit = Shelf(), math.inf
        self._spans = [
            Converted(self._table, kind, "shape", self._shelf.span_of, np.int64)
            for kind in (Look, Collider)
        ]

    def _convert(self, rows: Array) -> bool:
        parts = self._shelf.parts
        if self._shelf.used > self._shelf_limit:  # so it is mostly of shapes that have gone
            self._clear_shelf()
            rows = np.arange(self._table.size)
        for objects in (*self._spans, *self._colors):
            objects.update(rows)
        if self._shelf_limit == math.inf:
            self._shelf_limit = 2 * self._shelf.used + self._table.size + _SPARE_PARTS
        return self._shelf.parts is not parts

    def _bundle(self) -> Shapes:
        table = self._table
        return Shapes(
            *(table.store(kind).present for kind in (Position, Look, Collider, *_DECIDING)),
            lanes(table, Collider, "sensor")[0],
            *(lanes(table, Look, name)[0] for name in _NUMBERS),
            *(objects.array for objects in (*self._spans, *self._colors)),
            self._shelf.parts,
            records(Outfit, table.capacity),
        )

    def rows_in_world(self) -> Array:
        """The rows that have a shape or sprite, other than on the HUD or in the distance."""
        visibility, table = visibility_of(self._world), self._table
        self.restyle()
        drawn = self.listed.entries["count"][: table.size] > 0
        drawn = (drawn | table.mask(Sprite, Position)) & ~visibility.scene.borrowed[: table.size]
        return np.flatnonzero(drawn & visibility.shown & ~visibility.hud & ~visibility.distant)

    def collider_parts(self, rows: Array) -> tuple[Array, Array]:
        """All parts of these rows' colliders, and the row of each."""
        visibility_of(self._world)
        firsts, counts = self.restyle().solid[rows].T.astype(int)
        shifts = np.repeat(firsts - (np.cumsum(counts) - counts), counts)
        return self._shelf.parts[np.arange(len(shifts)) + shifts, :7], np.repeat(rows, counts)


def _page_of(texture: Sheet | None) -> int:
    return spot_of(texture, True)[0] if texture else 0


def paint_shapes(world: World, canvas: Canvas) -> None:
    ShapePainter.of(world).paint(canvas)
