"""Levels drawn in characters."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np

from ...dynamics.components import Position
from ...ecs.checks import finite, whole
from ...ecs.declarations import saved_as
from ...ecs.errors import InvalidTypeError, suggestion
from ...ecs.fields import Array
from ...rigid.collider import Collider
from ...rigid.shapes import Box, Shape, as_shape
from ..graphics.colors import WHITE, ColorLike, rgba_or_none
from ..graphics.looks import Hidden, Look
from ..graphics.sprites import Sheet, as_sheet
from ..graphics.tiles import Lattice, TileLayer, Tileset
from .cells import Cells
from .figures import Figure, blocks, corners, stretched, vec
from .files import MAX_CELLS, MAX_OBJECTS, LevelError, blaming
from .objects import LevelObject

EMPTY = " ."

# Editors and web pages slip these in. The last asks for a symbol to be drawn as an emoji.
_STRAYS = str.maketrans({"\xa0": " ", "\u3000": " ", "\u200b": None, "\ufe0f": None})


@saved_as("Tile")
@dataclass(frozen=True)
class Tile:
    """In the legend of a text level: scenery that never moves, `solid` unless you say otherwise.

    It shows a `frame` of `image`, tinted by `color`, or else just `color`, or else nothing.
    `shape` is in metres from the cell's middle. Without one it fills the cell, and neighbours
    merge into one collider. `one_way`, `friction` and `restitution` are those of `Collider`.
    """

    image: str | Sheet | None = None
    frame: int = 0
    _: KW_ONLY
    color: ColorLike | None = None
    solid: bool = True
    shape: Shape | None = None
    one_way: bool = False
    friction: float = 0.5
    restitution: float = 0.0
    z: float = -1.0
    """Higher is drawn in front."""

    def __post_init__(self) -> None:
        if self.image is not None:
            object.__setattr__(self, "image", sheet := as_sheet("Tile.image", self.image))
            whole(f"a frame of {sheet.image}", self.frame, 0, len(sheet) - 1)
        if self.shape is not None:
            object.__setattr__(self, "shape", as_shape("Tile.shape", self.shape))
        object.__setattr__(self, "color", rgba_or_none("Tile.color", self.color))
        finite("Tile.z", self.z)
        self._collider(Box(1, 1))

    def _collider(self, shape: Shape) -> Collider:
        return Collider(
            shape, friction=self.friction, restitution=self.restitution, one_way=self.one_way
        )


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text).translate(_STRAYS)


class TextMap:
    """A grid of characters, whose bottom left corner is at `origin`."""

    def __init__(self, text: str, source: str, cell: float, origin: complex, indent: int) -> None:
        lines = [line.rstrip() for line in _tidy(text).split("\n")]
        filled = [number for number, line in enumerate(lines) if line]
        if not filled:
            raise LevelError(f"{source} is empty")
        lines = lines[filled[0] : filled[-1] + 1]
        width, height = max(map(len, lines)), len(lines)
        if width * height > MAX_CELLS:
            raise LevelError(
                f"{source} is too large: {width} x {height} is over {MAX_CELLS:,} cells"
            )
        padded = "".join(line.ljust(width) for line in lines).encode("utf-32-le", "replace")
        self._first_line, self._indent = filled[0] + 1, indent
        self._lay(np.frombuffer(padded, "<u4").reshape(height, width), source, cell, origin)

    def _lay(self, codes: Array, source: str, cell: float, origin: complex) -> None:
        self._codes, self._source, (height, width) = codes, source, codes.shape
        self._cell, self._corner = complex(cell, cell), origin + 1j * cell * height
        self._square = Figure("box", corners(-self._cell / 2, self._cell))
        self.bounds = (*vec(origin), *vec(self._corner + cell * width))
        self.cells = [Cells(Lattice(), self._corner, self._cell, codes.shape)]
        self.properties: dict[str, Any] = {}
        self.background: str | None = None

    def objects(self, kind: str | None = None) -> list[LevelObject]:
        if kind is None:
            return self._objects(~np.isin(self._codes, [*map(ord, EMPTY)]))
        return self._objects(self._codes == ord(kind)) if len(kind := _tidy(kind)) == 1 else []

    def plan(
        self, legend: Mapping[str, Any] | None
    ) -> tuple[list[list[object]], list[tuple[Any, LevelObject]]]:
        """The scenery's components, and the objects with their spawn functions."""
        meanings = dict.fromkeys(EMPTY) | {_tidy(key): one for key, one in (legend or {}).items()}
        for key in meanings:
            if len(key) != 1:
                raise InvalidTypeError(f"a text level's legend goes by single characters: {key!r}")
        unknown = ~np.isin(self._codes, [*map(ord, meanings)])
        if unknown.any():
            row, column = divmod(int(unknown.argmax()), unknown.shape[1])
            raise self._unknown(row, column, [*meanings])
        tiles = {key: one for key, one in meanings.items() if isinstance(one, Tile)}
        with blaming(self._source):
            scenery = [*self._pictures(tiles), *self._blocks(tiles)]
        spawned = [ord(key) for key, one in meanings.items() if callable(one)]
        return scenery, [
            (meanings[o.kind], o) for o in self._objects(np.isin(self._codes, spawned))
        ]

    def _kind(self, code: int) -> str:
        return chr(code)

    def _place(self, row: int, column: int) -> str:
        return f"{self._source}, line {row + self._first_line}, column {column + self._indent + 1}"

    def _unknown(self, row: int, column: int, known: list[str]) -> LevelError:
        letter, keys = chr(self._codes[row, column]), [key for key in known if key not in EMPTY]
        alike = "".join(group for group in ("oO0", "lI1|", "-_=~") if letter in group)
        nearest = [key for key in keys if key.lower() == letter.lower()]
        nearest = nearest or [key for key in keys if key in alike]
        hint = suggestion(
            letter, nearest or sorted(keys, key=lambda k: abs(ord(k) - ord(letter)))[:1]
        )
        hint = "; use spaces, since a tab has no set width" if letter == "\t" else hint
        listed = " ".join(keys) or "nothing"
        return LevelError(
            f"{self._place(row, column)}: {letter!r} is not in the legend, which has {listed}{hint}"
        )

    def _objects(self, cells: Array) -> list[LevelObject]:
        if np.count_nonzero(cells) > MAX_OBJECTS:
            raise LevelError(
                f"{self._source} has over {MAX_OBJECTS:,} objects; use a Tile for walls"
            )
        found = []
        for row, column in np.argwhere(cells).tolist():
            middle = self._corner + stretched(complex(column + 0.5, -row - 0.5), self._cell)
            found.append(
                LevelObject(
                    self._kind(int(self._codes[row, column])),
                    vec(middle),
                    vec(self._cell),
                    tuple(vec(middle + point) for point in self._square.points),
                    _figures=(self._square,),
                    _place=self._place(row, column),
                )
            )
        return found

    def _pictures(self, tiles: Mapping[str, Tile]) -> Iterator[list[object]]:
        """One layer for each sheet, tint and depth."""
        grids: dict[tuple[Any, Any, float], Array] = {}
        for key, tile in tiles.items():
            if tile.image is not None and (cells := self._codes == ord(key)).any():
                style = (tile.image, tile.color or WHITE, tile.z)
                grids.setdefault(style, np.zeros_like(self._codes))[cells] = tile.frame + 1
        for (sheet, tint, z), grid in grids.items():
            layer = TileLayer(grid, [Tileset(sheet)], cell=vec(self._cell), z=z, tint=tint)
            yield [Position(*vec(self._corner)), layer]

    def _blocks(self, tiles: Mapping[str, Tile]) -> Iterator[list[object]]:
        """Tiles that differ only in their picture merge, as grass does with the earth under it."""
        groups: dict[Tile, list[int]] = {}
        for key, tile in tiles.items():
            if tile.image is not None:
                tile = replace(tile, image=None, frame=0, color=None, z=0)
            if tile.solid or tile.color:
                groups.setdefault(tile, []).append(ord(key))
        for tile, codes in groups.items():
            cells = np.isin(self._codes, codes)
            if tile.shape is None:
                placed = blocks(cells, self._square, self._corner, self._cell, not tile.one_way)
            else:
                placed = ((one.position, tile.shape) for one in self._objects(cells))
            for position, shape in placed:
                solid = [tile._collider(shape)] if tile.solid else []
                look = Look(shape, tile.color, z=tile.z) if tile.color else Hidden()
                yield [Position(*position), *solid, look]
