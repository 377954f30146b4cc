"""The tiles of an LDtk layer, which may be stacked, faint, off the grid or cut off at an edge."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

import numpy as np

from ...ecs.fields import Array
from ..graphics.compositing import window
from ..graphics.pictures import MAX_SIDE
from ..graphics.sprites import Sheet, picture_of
from ..graphics.tiles import TileLayer, Tileset
from .documents import Node
from .figures import vec
from .files import blaming
from .layers import Grids, Layer
from .ldtk_pictures import Images
from .tiled import MAX_LAYERS

# A layer of more cells than this is kept in blocks, so that its empty parts cost nothing.
_VAST = 2**20
_BLOCK = 256


class _Tile(NamedTuple):
    """In pixels, y down."""

    x: int
    y: int
    source_x: int
    source_y: int
    flips: int


@dataclass
class _Sheaf:
    """Tiles that one `TileLayer` can draw: one for a cell, alike in shift and opacity."""

    shift: tuple[int, int]
    opacity: float
    tiles: dict[tuple[int, int], _Tile] = field(default_factory=dict)
    """By row and column."""
    last: tuple[float, ...] = (-math.inf,)
    """The cell that is drawn last."""


class TileStack:
    """`room` is the left, top, right and bottom of the level, in the layer's own pixels."""

    def __init__(
        self, layer: Node, definition: Node, tileset: Node, room: tuple[int, ...], grids: Grids
    ) -> None:
        self._node, self._tileset, self._room = layer, tileset, room
        self._grid = layer.whole("__gridSize", low=1)
        self._side = tileset.whole("tileGridSize", low=1)
        if self._side > MAX_SIDE:
            raise tileset.error(f"the tiles are too large: at most {MAX_SIDE} pixels a side")
        self._is_vast = (room[2] - room[0]) * (room[3] - room[1]) > _VAST * self._grid**2
        self._pivot = [definition.number(f"tilePivot{axis}", 0, 1) for axis in "XY"]
        self.sheaves: list[_Sheaf] = []
        self._alike: dict[tuple[object, ...], list[int]] = {}
        self._topmost: dict[tuple[int, int], int] = {}
        painted = [*map(self._read, layer.children("gridTiles"))]
        if self._side > self._grid:  # they overlap, and LDtk draws them row by row
            painted.sort(key=lambda one: one[0][::-1])
        for _, tile, opacity in [*map(self._read, layer.children("autoLayerTiles")), *painted]:
            left, top, right, bottom = self._seen(tile)
            if left < right and top < bottom:
                self._stack(tile, opacity)
        for sheaf in self.sheaves:
            grids.claim(math.prod(self._extent(sheaf)[2:]), layer)

    def _read(self, node: Node) -> tuple[list[float], _Tile, float]:
        place, source, flips = node.numbers("px", 2), node.numbers("src", 2), node.whole("f", 0)
        spare = self._grid - self._side
        x, y = (
            round(place[n] + spare * (1 - pivot if flips >> n & 1 else pivot))
            for n, pivot in enumerate(self._pivot)
        )
        opacity = min(max(node.number("a", 1), 0.0), 1.0)
        return place, _Tile(x, y, int(source[0]), int(source[1]), flips & 3), opacity

    def _seen(self, tile: _Tile) -> tuple[int, int, int, int]:
        """The left, top, right and bottom of the part of a tile that is inside the level."""
        (left, top, right, bottom), x, y, side = self._room, tile.x, tile.y, self._side
        return max(left - x, 0), max(top - y, 0), min(right - x, side), min(bottom - y, side)

    def _stack(self, tile: _Tile, opacity: float) -> None:
        """Put it in the lowest sheaf where it is drawn after all that it covers."""
        grid, step = self._grid, max(self._grid, self._side // 4)
        spans = (range(n // step, (n + self._side - 1) // step + 1) for n in (tile.y, tile.x))
        covered, cell = [*product(*spans)], (tile.y // grid, tile.x // grid)
        below = max(self._topmost.get((i, j), -1) for i, j in covered)
        shift = tile.x % grid, tile.y % grid
        block = (cell[0] // _BLOCK, cell[1] // _BLOCK) if self._is_vast else None
        alike = self._alike.setdefault((shift, opacity, block), [])
        free = (n for n in alike if n > below or (n == below and cell > self.sheaves[n].last))
        if (number := next(free, None)) is None:
            alike.append(number := len(self.sheaves))
            self.sheaves.append(_Sheaf(shift, opacity))
            if number >= MAX_LAYERS:
                raise self._node.error(f"the tiles are stacked in over {MAX_LAYERS:,} layers")
        self._topmost |= dict.fromkeys(((i, j) for i, j in covered), number)
        sheaf = self.sheaves[number]
        sheaf.tiles[cell], sheaf.last = tile, max(sheaf.last, cell)

    def scenery(self, layer: Layer, images: Images) -> Iterator[list[object]]:
        """The sheaves share the unit of z above the layer's."""
        with blaming(self._node.place):
            ids = _Ids(self._tileset, images, self._side / self._grid)
            grids = [self._grid_of(sheaf, ids) for sheaf in self.sheaves]
            tilesets = ids.tilesets()
        for number, (sheaf, (row, column, grid)) in enumerate(
            zip(self.sheaves, grids, strict=True)
        ):
            corner = complex(column, row) * self._grid + complex(*sheaf.shift)
            look = TileLayer(
                grid,
                tilesets,
                cell=vec((1 + 1j) * self._grid * layer.scale),
                z=layer.z + number / len(grids),
                opacity=layer.opacity * sheaf.opacity,
            )
            yield layer.shown(layer.origin + corner.conjugate() * layer.scale, look)

    def _grid_of(self, sheaf: _Sheaf, ids: _Ids) -> tuple[int, int, Array]:
        top, left, *shape = self._extent(sheaf)
        grid = np.zeros(shape, np.uint32)
        for (row, column), tile in sheaf.tiles.items():
            grid[row - top, column - left] = ids.of(tile, self._seen(tile))
        return top, left, grid

    def _extent(self, sheaf: _Sheaf) -> tuple[int, int, int, int]:
        """The first row and column, which are the level's where that is cheap, and the shape."""
        rows, columns = zip(*sheaf.tiles, strict=True)
        top, left = min(rows), min(columns)
        if not self._is_vast and sheaf.shift == (0, 0):
            top, left = min(top, 0), min(left, 0)
        return top, left, max(rows) + 1 - top, max(columns) + 1 - left


class _Ids:
    """Whole tiles are frames of the tileset's file. The others are copied to sheets in memory."""

    def __init__(self, tileset: Node, images: Images, cells: float) -> None:
        self._images, self._cells = images, cells
        self._side = side = tileset.whole("tileGridSize")
        self._margin, gap = tileset.whole("padding", 0), tileset.whole("spacing", 0)
        whole = images.sheet(tileset, "relPath")
        self._pixels, self._pitch = picture_of(whole).pixels, side + gap
        self._rows, self._columns = (
            max((length - self._margin + gap) // self._pitch, 0)
            for length in self._pixels.shape[:2]
        )
        self._sheets: list[Sheet] = []
        if self._rows * self._columns:
            region = self._margin, self._margin, MAX_SIDE, MAX_SIDE
            self._sheets = [Sheet(whole.image, side, side, spacing=gap, region=region)]
        self._known: dict[tuple[int, ...], int] = {}
        self._copies: list[Array] = []

    def of(self, tile: _Tile, seen: tuple[int, int, int, int]) -> int:
        if (key := (*tile[2:], *seen)) not in self._known:
            self._known[key] = self._new(tile, seen)
        return self._known[key]

    def _new(self, tile: _Tile, seen: tuple[int, int, int, int]) -> int:
        side, (left, top, right, bottom) = self._side, seen
        (column, x), (row, y) = (divmod(n - self._margin, self._pitch) for n in tile[2:4])
        is_frame = 0 <= row < self._rows and 0 <= column < self._columns and x == y == 0
        if is_frame and seen == (0, 0, side, side):
            mirror = TileLayer.FLIP_X * (tile.flips & 1) + TileLayer.FLIP_Y * (tile.flips >> 1)
            return 1 + row * self._columns + column + mirror
        self._images.claim(side * side)
        pixels = window(self._pixels, tile.source_x, tile.source_y, side, side)
        pixels = pixels[:: -1 if tile.flips & 2 else 1, :: -1 if tile.flips & 1 else 1]
        self._copies.append(window(pixels[top:bottom, left:right], -left, -top, side, side))
        return self._rows * self._columns + len(self._copies)

    def tilesets(self) -> list[Tileset]:
        sheets, side, most = [*self._sheets], self._side, max(1024 // self._side, 1)
        for start in range(0, len(self._copies), most):
            sheets.append(Sheet(np.hstack(self._copies[start : start + most]), side, side))
        firsts = np.cumsum([1, *map(len, sheets)]).tolist()
        # A tile of ours stands on its cell's bottom, and one of LDtk's hangs from its top.
        size, offset = (self._cells, self._cells), (0, 1 - self._cells)
        return [
            Tileset(sheet, first_id=first, size=size, offset=offset)
            for sheet, first in zip(sheets, firsts, strict=False)
        ]
