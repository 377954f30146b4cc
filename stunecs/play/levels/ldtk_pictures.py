"""The pictures of LDtk's entities and backgrounds, in each of their modes. Pixels have y down."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np

from ...ecs.errors import InvalidValueError
from ...ecs.fields import Array
from ..graphics.compositing import window
from ..graphics.pictures import MAX_SIDE
from ..graphics.sprites import Sheet, Sprite, picture_of
from ..graphics.tiles import TileLayer, Tileset
from .documents import Node
from .figures import stretched, vec
from .files import blaming, find_beside
from .layers import Grids, Layer

MAX_PIXELS = 2**27
"""In all the pictures that are made for one project."""

_MODES = (
    *("stretch", "fitinside", "cover", "repeat", "nineslice"),
    *("fullsizecropped", "fullsizeuncropped"),
)


class Images:
    """A project's image files, and the pictures that are made from them. Each is made once."""

    def __init__(self, project: Node) -> None:
        self._folder, self._pixels = project.path.parent, 0
        self._made: dict[object, Sheet] = {}
        self._files: dict[str, Sheet] = {}

    def start_anew(self) -> None:
        """For the next time that the level is spawned, when the files may have changed."""
        self._made, self._files, self._pixels = {}, {}, 0

    def sheet(self, owner: Node, key: str) -> Sheet:
        if (name := owner.text(key)) not in self._files:
            with blaming(owner.place):
                self._files[name] = Sheet(str(find_beside(self._folder, name, owner.place)))
        return self._files[name]

    def claim(self, pixels: int) -> None:
        self._pixels += pixels
        if self._pixels > MAX_PIXELS:
            raise InvalidValueError(f"repeated and cut tiles take over {MAX_PIXELS:,} pixels")

    def part(self, whole: Sheet, box: tuple[int, ...], *spreads: _Spread) -> Sheet:
        """A `box` of an image, clear where it overhangs, and spread across and down if asked."""
        if (key := (whole.image, box, spreads)) not in self._made:
            left, top, width, height = box
            if (
                not spreads
                and 0 <= left <= whole.width - width
                and 0 <= top <= whole.height - height
            ):
                self._made[key] = Sheet(whole.image, region=(left, top, width, height))
            else:
                self.claim(width * height)
                pixels = window(picture_of(whole).pixels, *box)
                if spreads:
                    columns, rows = spreads[0].sources(width), spreads[1].sources(height)
                    self.claim(len(rows) * len(columns))
                    pixels = pixels[rows[:, None], columns]
                self._made[key] = Sheet(pixels)
        return self._made[key]


class _Spread(NamedTuple):
    """Along one axis: a border at each end, and between them the rest of a tile, repeated."""

    length: int
    before: int = 0
    after: int = 0

    def sources(self, side: int) -> Array:
        """The tile's pixel for each of ours. Past the largest picture, some are left out."""
        count = min(self.length, MAX_SIDE)
        places = np.arange(count, dtype=np.int64) * self.length // count
        middle = self.before + (places - self.before) % max(side - self.before - self.after, 1)
        sources = np.where(places < self.before, places, middle)
        is_last = places >= self.length - self.after
        return np.where(is_last, places - self.length + side, sources).clip(0, side - 1)


class EntityPicture:
    """An entity's tile, as its definition fits that into a box of `size` about a `pivot`."""

    def __init__(
        self, tile: Node, tileset: Node, definition: Node, size: complex, pivot: complex
    ) -> None:
        self._tileset, self._size, self._pivot = tileset, size, pivot
        is_old = "srcRect" in tile  # before LDtk 1.0
        box = tile.numbers("srcRect", 4) if is_old else [tile.number(key) for key in "xywh"]
        self._box = tuple(map(int, box))
        if max(self._box[2:]) > MAX_SIDE:
            raise tile.error(f"the tile is too large: at most {MAX_SIDE} pixels a side")
        self.is_empty = min(*self._box[2:], size.real, size.imag) <= 0
        mode = definition.text("tileRenderMode").lower()
        self._mode = mode if mode in _MODES else "cover" if mode == "crop" else "stretch"
        self._opacity = min(max(definition.number("tileOpacity", 1), 0.0), 1.0)
        self._borders = [0] * 4
        if self._mode == "nineslice" and definition.values.get("nineSliceBorders"):
            self._borders = [max(int(n), 0) for n in definition.numbers("nineSliceBorders", 4)]

    def sprite(self, layer: Layer, images: Images) -> Sprite:
        """For an entity in the middle of the box."""
        whole, room, (left, top, across, down) = (
            images.sheet(self._tileset, "relPath"),
            self._size,
            self._box,
        )
        zooms = room.real / across, room.imag / down
        zoom = {"fitinside": min(zooms), "cover": max(zooms)}.get(self._mode, 1)
        size = (
            room
            if self._mode in ("stretch", "repeat", "nineslice")
            else complex(across, down) * zoom
        )
        spreads: list[_Spread] = []
        if self._mode in ("cover", "fullsizecropped"):
            size = complex(min(size.real, room.real), min(size.imag, room.imag))
            kept = max(round(size.real / zoom), 1), max(round(size.imag / zoom), 1)
            left += round((across - kept[0]) * self._pivot.real)
            top += round((down - kept[1]) * self._pivot.imag)
            across, down = kept
        elif self._mode in ("repeat", "nineslice") and room != complex(across, down):
            above, right, below, before = self._borders
            spreads = [
                _Spread(math.ceil(room.real), before, right),
                _Spread(math.ceil(room.imag), above, below),
            ]
        shift = stretched(room - size, self._pivot - (0.5 + 0.5j)).conjugate()
        return Sprite(
            images.part(whole, (left, top, across, down), *spreads),
            *vec(size * layer.scale),
            offset=vec(shift * layer.scale),
            opacity=layer.opacity * self._opacity,
            z=layer.z,
        )


class _Span(NamedTuple):
    """Along one axis: `length` pixels of an image from `source` on, drawn `repeats` times."""

    source: int
    length: int
    start: float
    size: float
    """Of one repeat, in the level's pixels."""
    repeats: int = 1


def _cropped(low: float, high: float, start: float, zoom: float) -> list[_Span]:
    """From `low` to `high` of the image. A pixel that is cut through is drawn narrower."""
    low, high = round(low, 3), round(high, 3)
    cuts = sorted({low, high, min(math.ceil(low), high), max(math.floor(high), low)})
    return [
        _Span(math.floor(a), math.ceil(b) - math.floor(a), start + (a - low) * zoom, (b - a) * zoom)
        for a, b in pairwise(cuts)
        if low < high
    ]


def _repeated(side: int, room: int, pivot: float) -> list[_Span]:
    """One repeat lies on the pivot, and those at the ends are cut off."""
    if side >= room:
        return [_Span(round((side - room) * pivot), room, 0, room)]
    first = round((room - side) * pivot) % side
    repeats, last = divmod(room - first, side)
    spans = (
        _Span(side - first, first, 0, first),
        _Span(0, side, first, side, repeats),
        _Span(0, last, room - last, last),
    )
    return [span for span in spans if span.length and span.repeats]


def background(level: Node, layer: Layer, images: Images) -> Iterator[list[object]]:
    whole = images.sheet(level, "bgRelPath")
    sides = whole.width, whole.height
    if level.text("bgPos") == "Repeat":
        rooms = level.whole("pxWid"), level.whole("pxHei")
        pivots = (min(max(level.number(f"bgPivot{axis}", 0.5), 0), 1) for axis in "XY")
        spans = [*map(_repeated, sides, rooms, pivots)]
    else:
        place = level.child("__bgPos")
        box, starts, zooms = (
            place.numbers(key, count)
            for key, count in (("cropRect", 4), ("topLeftPx", 2), ("scale", 2))
        )
        spans = [
            _cropped(max(box[n], 0), min(box[n] + box[n + 2], sides[n]), starts[n], zooms[n])
            for n in (0, 1)
        ]
    for x, y in product(*spans):
        if min(x.size, y.size) <= 0:
            continue
        Grids().claim(x.repeats * y.repeats, level)
        sheet = images.part(whole, (x.source, y.source, x.length, y.length))
        corner = layer.origin + complex(x.start, -y.start) * layer.scale
        size = complex(x.size, y.size) * layer.scale
        if x.repeats * y.repeats == 1:
            yield layer.shown(corner + size.conjugate() / 2, Sprite(sheet, *vec(size), z=layer.z))
        else:
            ids: Any = np.ones((y.repeats, x.repeats), np.uint8)
            yield layer.shown(corner, TileLayer(ids, [Tileset(sheet)], cell=vec(size), z=layer.z))
