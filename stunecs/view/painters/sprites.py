"""Sprites, as a batch for each run of them that shares a page."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...dynamics.components import Position
from ...ecs.fields import Array
from ...play.fields import lanes
from ...play.graphics.looks import Parallax
from ...play.graphics.sprites import (
    BLENDS,
    Sheet,
    Sprite,
    framing,
    layout_of,
    no_such_frame,
    picture_of,
)
from ...world import World
from ..canvas import Canvas
from ..instances import QUAD
from ..records import Frames, QuadStyle, Sprites, kernels, records
from ..textures import spot_of
from .draw_list import DrawList
from .visibility import Converted, color_words

# In the order of `Sprites`:
_NUMBERS = (
    *("width", "height", "frame", "flip_x", "flip_y", "opacity"),
    *("z", "scale", "offset", "smooth", "stretch"),
)


def frames_of(sheet: Sheet | None) -> tuple[float, ...]:
    """Where a sheet's frames are in the atlas, as `Frames`."""
    if sheet is None:
        return (0,) * len(Frames.fields)
    (page, x, y), (left, top, width, height, *rest) = spot_of(sheet), layout_of(sheet)
    return page, x + left, y + top, width, height, *rest, width, height, 0, 0


def packed_frame(sheet: Sheet, frame: int, basis: Any = None) -> tuple[float, ...]:
    """The same for one frame of a packed sheet, as if that were the only one."""
    known = vars(sheet).setdefault("_drawn_frames", {})
    if (frame, basis) not in known:
        (page, x, y), boxes = spot_of(sheet), picture_of(sheet).boxes
        left, top, *size = boxes[min(frame, len(boxes) - 1)].tolist()
        place = page, x + left, y + top, *size, 0, 0, len(sheet)
        known[frame, basis] = *place, *framing(sheet, frame, basis)
    found: tuple[float, ...] = known[frame, basis]
    return found


class SpritePainter(DrawList):
    style_dtype = QUAD

    def __init__(self, world: World) -> None:
        super().__init__(world, writes=(Sprite, Parallax))
        self._style_kernel, self._fill_kernel = kernels().style_sprites, kernels().fill_sprites
        table, self._any_packed = self._table, False
        self._objects = [
            Converted(table, Sprite, "image", self._frames_of, Frames.dtype),
            color_words(table, Sprite, "tint"),
            color_words(table, Sprite, "flash"),
            Converted(
                table, Sprite, "blend", lambda name: BLENDS.index(name or "normal"), np.int64
            ),
        ]

    def _convert(self, rows: Array) -> bool:
        for objects in self._objects:
            objects.update(rows)
        images = self._objects[0]
        if self._any_packed and len(packed := rows[images.array["columns"][rows] == 0]):
            frames, bases = (lanes(self._table, Sprite, name)[0] for name in ("frame", "_basis"))
            for row in packed.tolist():
                if (sheet := images.converted[row]) is not None:
                    images.array[row] = packed_frame(sheet, frames.item(row), bases[row])
        return False

    def _frames_of(self, sheet: Sheet | None) -> tuple[float, ...]:
        self._any_packed |= sheet is not None and sheet.packed
        return frames_of(sheet)

    def _bundle(self) -> Sprites:
        table = self._table
        fields = [lanes(table, Sprite, name) for name in _NUMBERS]
        fields += [lanes(table, Parallax, name) for name in ("repeat", "repeat_y")]
        return Sprites(
            *(table.store(kind).present for kind in (Sprite, Position)),
            *(field[0] if len(field) == 1 else field for field in fields),
            *(objects.array for objects in self._objects),
            records(QuadStyle, table.capacity),
        )

    def fault(self, row: int) -> Exception:
        sprite = self._table.store(Sprite).objects[row]
        return no_such_frame(int(self._table.entities[row]), sprite.image, sprite.frame)


def paint_sprites(world: World, canvas: Canvas) -> None:
    SpritePainter.of(world).paint(canvas)
