"""Tiled's tilesets. Their images are opened only when a level is spawned."""

from __future__ import annotations

import math
import warnings
from base64 import b64decode
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO
from typing import Any

from ...ecs.errors import InvalidValueError
from ...portable import unit
from ..graphics.pictures import MAX_SIDE, decode
from ..graphics.sprites import Sheet
from ..graphics.tiles import ID_BITS, TURN_120, TileLayer
from .documents import Node, read_document
from .figures import Figure, corners, stretched, turn_of, turned
from .files import blaming, find_beside
from .geometry import Projection

# Where a tile object's origin lies, in widths and heights from its middle.
_ALIGNMENTS: dict[str, complex | None] = {"unspecified": None, "center": 0j} | {
    row + column: complex(x, y)
    for row, y in (("top", 0.5), ("", 0.0), ("bottom", -0.5))
    for column, x in (("left", -0.5), ("", 0.0), ("right", 0.5))
    if x or y
}


@dataclass(frozen=True)
class Hitbox:
    """A collision shape in a tile's widths and heights from its middle."""

    figure: Figure
    properties: Mapping[str, Any]


WHOLE_TILE = Hitbox(Figure("box", corners(-0.5 - 0.5j, 1 + 1j)), {})


@dataclass(frozen=True)
class TileKind:
    """All that a tileset says about one tile."""

    tileset: TiledTileset = field(compare=False, repr=False)
    node: Node = field(compare=False, repr=False)
    number: int
    kind: str
    size: complex
    """In pixels."""
    properties: Mapping[str, Any]
    hitboxes: tuple[Hitbox, ...]
    animation: tuple[tuple[int, float], ...]
    """Tile numbers and seconds."""

    @cached_property
    def picture(self) -> tuple[Sheet, int] | None:
        """A sheet and the frame of it. None if the tile is gone, which Tiled only marks."""
        node, tileset = self.node, self.tileset
        if tileset.is_sheet and self.number < len(tileset.sheet):
            return tileset.sheet, self.number
        if not tileset.is_sheet and has_image(node):
            corner = node.whole("x", 0), node.whole("y", 0)
            size = node.whole("width", MAX_SIDE), node.whole("height", MAX_SIDE)
            return sheet_of(node, region=(*corner, *size)), 0
        if not tileset.has_warned:
            tileset.has_warned = True
            warnings.warn(f"{tileset.node.place}: tile {self.number} has no picture", stacklevel=1)
        return None

    @cached_property
    def pages(self) -> tuple[tuple[Sheet, int, float], ...]:
        """The animation, as a `Flipbook` takes it."""
        with blaming(self.node.place):
            steps = ((self.tileset.tile(n).picture, seconds) for n, seconds in self.animation)
            return tuple((*picture, seconds) for picture, seconds in steps if picture)


def has_image(node: Node) -> bool:
    return bool(node.text("image") or node.child("imagedata").text("data").strip())


def sheet_of(node: Node, width: int = 0, height: int = 0, region: Any = None) -> Sheet:
    with blaming(node.place):
        if margin := node.whole("margin", 0):  # Tiled needs none on the right or below
            region = margin, margin, MAX_SIDE, MAX_SIDE
        spacing, key = node.whole("spacing", 0), node.color("transparentcolor")
        return Sheet(_image(node), width, height, spacing=spacing, transparent=key, region=region)


def _image(node: Node) -> Any:
    if (name := node.text("image")) and not name.startswith("data:"):
        return str(find_beside(node.path.parent, name, node.place))
    try:
        data = b64decode(name.partition(",")[2] or node.child("imagedata").text("data"))
    except ValueError as error:
        raise node.error(f"the embedded image is damaged: {error}") from None
    return decode(BytesIO(data))


class TiledTileset:
    """One image cut into tiles, or a collection with an image for each."""

    def __init__(self, reference: Node, cell: complex) -> None:
        self.first_id = reference.whole("firstgid", 1, 1)
        self.node = node = reference
        if "source" in reference:
            path = find_beside(reference.path.parent, reference.text("source"), reference.place)
            self.node = node = read_document(path, "tileset")
        self.is_sheet, self.has_warned = has_image(node), False
        self.properties = node.properties()
        shift = node.child("tileoffset")
        self.offset = complex(shift.number("x", 0), -shift.number("y", 0))
        self.alignment = _ALIGNMENTS[node.choice("objectalignment", _ALIGNMENTS, "unspecified")]
        self._cell = cell if node.text("tilerendersize") == "grid" else None
        self._nodes = _tile_nodes(node)
        self._kinds: dict[int, TileKind] = {}

    @cached_property
    def sheet(self) -> Sheet:
        return sheet_of(
            self.node, *(self.node.whole(s, low=1) for s in ("tilewidth", "tileheight"))
        )

    @cached_property
    def animations(self) -> dict[int, tuple[tuple[int, float], ...]]:
        """Those within the one sheet, as a `Tileset` takes them."""
        animated = (n for n, node in self._nodes.items() if self.is_sheet and "animation" in node)
        return {
            n: tuple(page[1:] for page in self.tile(n).pages)
            for n in animated
            if n < len(self.sheet)
        }

    def fit(self, tile: TileKind, box: complex) -> tuple[complex, complex]:
        """The size of a tile that is drawn in a box, and its middle from that of the box."""
        zoom = complex(box.real / tile.size.real, box.imag / tile.size.imag)
        if self.node.text("fillmode") == "preserve-aspect-fit":
            zoom = min(zoom.real, zoom.imag) * (1 + 1j)
            box = stretched(tile.size, zoom)
        return box, stretched(self.offset, zoom)

    def on_layer(self, tile: TileKind) -> tuple[complex, complex]:
        """A tile's size in pixels, and its bottom left corner from that of its cell."""
        size, shift = self.fit(tile, box := self._cell or tile.size)
        return size, shift + (box - size) / 2

    def tile(self, number: int) -> TileKind:
        if number not in self._kinds:
            node = self._nodes.get(number) or Node({}, self.node.path, self.node.trail)
            self._kinds[number] = self._read_tile(number, node)
        return self._kinds[number]

    def _read_tile(self, number: int, node: Node) -> TileKind:
        if self.is_sheet:
            sides = [self.node.whole(f"tile{side}", low=1) for side in ("width", "height")]
        else:
            sides = [node.whole(s, node.whole(f"image{s}", 0)) for s in ("width", "height")]
            if not has_image(node):
                sides = [self.node.whole(f"tile{side}", 0) or 1 for side in ("width", "height")]
            elif not all(sides):
                sheet = sheet_of(node)
                sides = [sheet.width, sheet.height]
        size = complex(*sides)
        hitboxes = [
            _hitbox(one, size, self.node.child("grid"))
            for one in node.child("objectgroup").children("objects")
        ]
        frames = [(f.whole("tileid"), f.whole("duration")) for f in node.children("animation")]
        return TileKind(
            self,
            node,
            number,
            node.kind,
            size,
            self.properties | node.properties(),
            tuple(hitbox for hitbox in hitboxes if hitbox.figure.form != "point"),
            tuple((frame, millis / 1000) for frame, millis in frames if millis),
        )


def _tile_nodes(tileset: Node) -> dict[int, Node]:
    if not isinstance(tileset.values.get("tiles"), dict) and "tileproperties" not in tileset:
        return {tile.whole("id"): tile for tile in tileset.children("tiles")}
    # Before Tiled 1.2, JSON kept tiles and their properties in two tables by id.
    tiles, properties = tileset.child("tiles"), tileset.child("tileproperties")
    records = [
        tiles.child(key).values | {"id": key, "properties": properties.child(key).values}
        for key in tiles.values | properties.values
    ]
    return _tile_nodes(Node({"tiles": records}, tileset.path, tileset.trail))


def _hitbox(node: Node, size: complex, grid: Node) -> Hitbox:
    origin, turn = complex(node.number("x", 0), -node.number("y", 0)), turn_of(node)
    view = Projection()
    if grid.text("orientation") == "isometric":  # on one cell, at the tile's bottom left
        cell = complex(grid.whole("width", low=1), grid.whole("height", low=1))
        view = Projection.isometric(cell, complex(cell.real / 2, cell.imag - size.imag))

    def in_tile(point: complex) -> complex:
        point = view.point(origin) + turned(view.vector(point), turn)
        return complex(point.real / size.real - 0.5, point.imag / size.imag + 0.5)

    return Hitbox(Figure.read(node).mapped(in_tile), node.properties())


@dataclass(frozen=True)
class FlippedTile:
    """A tile as an id shows it: mirrored in its own frame, and then turned."""

    tile: TileKind
    mirror: complex
    turn: complex

    @classmethod
    def of(
        cls, tile_id: int, tilesets: list[TiledTileset], is_hexagon: bool = False
    ) -> FlippedTile:
        number = tile_id & ID_BITS
        owners = [tileset for tileset in tilesets if tileset.first_id <= number]
        if not owners:
            raise InvalidValueError(f"no tileset has tile {number}")
        owner = max(owners, key=lambda tileset: tileset.first_id)
        x, y = (-1 if tile_id & bit else 1 for bit in (TileLayer.FLIP_X, TileLayer.FLIP_Y))
        tile = owner.tile(number - owner.first_id)
        if is_hexagon:  # two bits mean a sixth and a third of a turn
            sixths = bool(tile_id & TileLayer.FLIP_DIAGONAL) + 2 * bool(tile_id & TURN_120)
            return cls(tile, complex(x, y), unit(-sixths * math.pi / 3))
        if tile_id & TileLayer.FLIP_DIAGONAL:
            # The diagonal flip is a mirror in x and a quarter turn, which swaps the other two.
            return cls(tile, complex(-y, x), 1j)
        return cls(tile, complex(x, y), 1)

    def fitted(self, hitbox: Hitbox, size: complex, turn: complex = 1) -> Figure:
        """A hitbox about the middle of this tile, drawn at `size`."""
        factors = stretched(size, self.mirror)
        return hitbox.figure.mapped(lambda point: stretched(point, factors) * turn)
