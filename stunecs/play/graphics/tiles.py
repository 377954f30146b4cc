"""A grid of tiles as one look. Only the tiles in view cost time."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Literal, TypeAlias, get_args

import numpy as np

from ...dynamics.components import Position
from ...ecs.attribute_guard import OnlySettings
from ...ecs.checks import finite, fraction, instance, non_negative, positive, vector, whole
from ...ecs.declarations import immutable, saved_as
from ...ecs.errors import InvalidTypeError, InvalidValueError
from ...ecs.fields import Array
from ...ecs.required_components import bring
from .colors import WHITE, ColorLike, rgba
from .sprites import BlendName, Sheet, as_sheet, known_blend

MAX_TILES = 2**26
ID_BITS = 0x0FFF_FFFF
TURN_120 = 0x1000_0000  # in the id of a hexagonal tile

Orientation: TypeAlias = Literal["orthogonal", "isometric", "oblique", "staggered", "hexagonal"]
Stagger: TypeAlias = Literal["odd rows", "even rows", "odd columns", "even columns"]
Order: TypeAlias = Literal["right-down", "right-up", "left-down", "left-up"]

ORIENTATIONS: tuple[Orientation, ...] = get_args(Orientation)
ORDERS: tuple[Order, ...] = get_args(Order)
_CHOICES = {"orientation": ORIENTATIONS, "stagger": get_args(Stagger), "order": ORDERS}


@immutable
@saved_as("Tileset")
@dataclass(frozen=True)
class Tileset:
    """Gives the frames of a `sheet` the tile ids from `first_id` on.

    `animations` maps a frame to the `(frame, seconds)` pairs that play in its place. `size` is
    how many cells a tile covers, from the bottom left corner of its own, moved by `offset` cells.
    """

    sheet: Sheet | str
    _: KW_ONLY
    first_id: int = 1
    animations: Any = ()
    size: tuple[float, float] = (1.0, 1.0)
    offset: tuple[float, float] = (0.0, 0.0)

    def __post_init__(self) -> None:
        sheet = as_sheet("Tileset.sheet", self.sheet)

        def frame(number: int) -> int:
            return whole(f"a frame of {sheet.image}", number, 0, len(sheet) - 1)

        animations = tuple(
            (frame(tile), tuple((frame(n), positive("a frame's seconds", s)) for n, s in steps))
            for tile, steps in dict(self.animations).items()
            if steps
        )
        checked = {
            "sheet": sheet,
            "first_id": whole("Tileset.first_id", self.first_id, 1, ID_BITS),
            "animations": animations,
            "size": tuple(positive("Tileset.size", side) for side in vector("size", self.size)),
            "offset": tuple(vector("Tileset.offset", self.offset)),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)


@immutable
@saved_as("Lattice")
@dataclass(frozen=True)
class Lattice:
    """How the cells of a `TileLayer` lie, with Tiled's meanings. Lengths are shares of a cell.

    The `orientation` is `"orthogonal"`, `"isometric"`, `"oblique"`, `"staggered"` or `"hexagonal"`.
    In the last two, `stagger` shifts the `"odd rows"`, `"even rows"`, `"odd columns"` or
    `"even columns"`, and `side` is a hexagon's along that axis. `skew` is an oblique one's shift
    for each row and each column. `order`, such as `"right-up"`, is that of drawing upright cells.
    """

    orientation: Orientation = "orthogonal"
    _: KW_ONLY
    stagger: Stagger = "odd rows"
    side: float = 0.0
    skew: tuple[float, float] = (0.0, 0.0)
    order: Order = "right-down"

    def __post_init__(self) -> None:
        for name, known in _CHOICES.items():
            if (given := getattr(self, name)) not in known:
                raise InvalidValueError(f"Lattice.{name} must be one of {known}, not {given!r}")
        object.__setattr__(self, "side", non_negative("Lattice.side", self.side))
        object.__setattr__(self, "skew", tuple(vector("Lattice.skew", self.skew)))
        if math.prod(self.skew) == 1:
            raise InvalidValueError(f"Lattice.skew {self.skew} puts all cells on one line")

    @property
    def _steps(self) -> tuple[float, float, float, float]:
        """How far right the next column and the next row lie, and then how far down."""
        if self.orientation == "isometric":
            return 0.5, -0.5, 0.5, 0.5
        if self.orientation in ("orthogonal", "oblique"):
            return 1, self.skew[0], self.skew[1], 1
        step = (1 + self.side) / 2
        return (1, 0, 0, step) if "rows" in self.stagger else (step, 0, 0, 1)

    def corners(self, rows: Any, columns: Any) -> tuple[Any, Any]:
        """How far right and down, in cells, the boxes at `rows` and `columns` lie. Arrays work."""
        a, b, c, d = self._steps
        x, y = a * columns + b * rows, c * columns + d * rows
        if self.orientation not in ("staggered", "hexagonal"):
            return x, y
        is_even = "even" in self.stagger
        if "rows" in self.stagger:
            return x + (rows + is_even) % 2 / 2, y
        return x, y + (columns + is_even) % 2 / 2

    def cell_at(self, x: Any, y: Any) -> tuple[Any, Any]:
        """The row and the column of the cell under a point, `x` cells right and `y` cells down.

        Those count as for `corners`. Arrays work, and the whole numbers come back as floats.
        """
        if self.orientation == "isometric":
            row, column = cells_near(self, x - 0.5, y)
            return row // 1, column // 1
        if self.orientation in ("orthogonal", "oblique"):  # from the box's bottom left corner
            row, column = cells_near(self, x, y - 1)
            return row // 1 + 1, column // 1
        by_rows, is_even = "rows" in self.stagger, "even" in self.stagger
        along, across = (x, y) if by_rows else (y, x)
        line, depth = divmod(across, (1 + self.side) / 2)
        # Above the slanting sides of this line's cells are the tips of the line before.
        from_middle = abs((along - (line + is_even) % 2 / 2) % 1 - 0.5)
        line = line - (depth < (1 - self.side) * from_middle)
        place = (along - (line + is_even) % 2 / 2) // 1
        return (line, place) if by_rows else (place, line)


def cells_near(lattice: Lattice, x: float, y: float) -> tuple[float, float]:
    """The row and the column of a point, to within a cell."""
    a, b, c, d = lattice._steps
    return (a * y - c * x) / (a * d - b * c), (d * x - b * y) / (a * d - b * c)


def in_draw_order(lattice: Lattice, rows: Array, columns: Array) -> Array | slice:
    """For cells that are in reading order."""
    if lattice.orientation not in ("orthogonal", "oblique"):
        return np.lexsort(lattice.corners(rows, columns))
    if lattice.order == "right-down":
        return slice(None)
    across, down = (-1 if word in lattice.order else 1 for word in ("left", "up"))
    return np.lexsort((across * columns, down * rows))


@saved_as("TileLayer")
@dataclass(eq=False)
class TileLayer(OnlySettings):
    """Draws a grid of tile ids, whose top left corner is at the entity's `Position`.

    `tiles[row, column]` counts rows from the top, and may be changed during play. 0 is empty. Add
    `FLIP_X`, `FLIP_Y` or `FLIP_DIAGONAL` to an id to mirror that tile, as Tiled does: the diagonal
    flip comes first. `cell` is a cell's width and height in metres. The `tilesets` give each id its
    picture, whose colours `tint` multiplies. `lattice` says how the cells lie, and `blend` is as
    for a `Sprite`. Raises `InvalidValueError` for an id that no tileset has.
    """

    _plain_settings = ("tiles", "tilesets", "cell", "z", "tint", "opacity", "lattice")

    FLIP_X: ClassVar[int] = 0x8000_0000
    FLIP_Y: ClassVar[int] = 0x4000_0000
    FLIP_DIAGONAL: ClassVar[int] = 0x2000_0000

    tiles: Any
    tilesets: Sequence[Tileset]
    _: KW_ONLY
    cell: tuple[float, float] = (1.0, 1.0)
    z: float = -1.0
    """Higher is drawn in front."""
    tint: ColorLike = WHITE
    opacity: float = 1.0
    """From 0, unseen, to 1."""
    lattice: Lattice = Lattice()
    blend: BlendName = "normal"

    def __post_init__(self) -> None:
        sets = self.tilesets
        if not isinstance(sets, Sequence) or not all(isinstance(one, Tileset) for one in sets):
            raise InvalidTypeError(f"TileLayer.tilesets must be a list of Tileset, not {sets!r}")
        self.tilesets = tuple(sorted(sets, key=lambda tileset: tileset.first_id))
        self.tiles = _grid(self.tiles)
        width, height = (positive("TileLayer.cell", side) for side in vector("cell", self.cell))
        self.cell = width, height
        self.z = finite("TileLayer.z", self.z)
        self.tint = rgba("TileLayer.tint", self.tint)
        self.opacity = fraction("TileLayer.opacity", self.opacity)
        self.lattice = instance(Lattice)("TileLayer.lattice", self.lattice)
        self.blend = known_blend("TileLayer.blend", self.blend)
        self._resolve(*np.nonzero(self.tiles & ID_BITS))

    def _resolve(self, rows: Array, columns: Array) -> tuple[Array, Array]:
        """For filled cells: the index of each one's tileset, and its frame there."""
        ids = (self.tiles[rows, columns] & ID_BITS).astype(np.int64)
        firsts = np.array([0, *(tileset.first_id for tileset in self.tilesets)])
        counts = np.array([0, *(len(tileset.sheet) for tileset in self.tilesets)])
        sets = np.searchsorted(firsts, ids, side="right") - 1
        frames = ids - firsts[sets]
        for bad in np.flatnonzero(frames >= counts[sets])[:1]:
            raise InvalidValueError(
                f"no tileset has tile {ids[bad]}, in row {rows[bad]}, column {columns[bad]}"
            )
        return sets - 1, frames


def _grid(tiles: Any) -> Array:
    try:
        grid = np.asarray(tiles)
    except ValueError:
        raise InvalidValueError("the rows of TileLayer.tiles differ in length") from None
    if grid.ndim != 2 or (grid.size and grid.dtype.kind not in "biu"):
        raise InvalidTypeError("TileLayer.tiles must be rows of whole numbers")
    if grid.size > MAX_TILES:
        raise InvalidValueError(f"a TileLayer has at most {MAX_TILES:,} cells, not {grid.size:,}")
    for extreme in (grid.min(initial=0), grid.max(initial=0)):
        whole("a tile id", int(extreme), 0, 2**32 - 1)
    return grid.astype(np.uint32)


bring(Position, along_with=[TileLayer])
