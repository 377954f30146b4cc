"""A Tiled layer with what it takes over from its groups, and the tiles on one."""

from __future__ import annotations

import base64
import math
import sys
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...dynamics.components import Position
from ...ecs.errors import InvalidValueError
from ...ecs.fields import Array
from ...ecs.vector import Vec2
from ...rigid.collider import Collider
from ...rigid.shapes import Shape
from ..graphics.colors import WHITE, Rgba, from_bytes, rgba
from ..graphics.looks import Hidden, Parallax
from ..graphics.sprites import BLENDS, BlendName, Sprite
from ..graphics.tiles import ID_BITS, TileLayer, Tileset
from .documents import Node
from .figures import (
    Figure,
    Material,
    blocks,
    corners,
    is_solid,
    material_of,
    phase,
    stretched,
    turned,
    vec,
)
from .files import MAX_CELLS, MAX_OBJECTS, LevelError, blaming
from .flipbook import Flipbook
from .geometry import Geometry
from .objects import LevelObject
from .tilesets import WHOLE_TILE, FlippedTile, TiledTileset

# Each image of a collection becomes a tileset, with ids clear of those that a map uses.
_SPARE_IDS = 2**27

# Chunks that would leave a grid of this many cells mostly empty are kept in separate blocks.
_SPARSE = 2**20
_BLOCK = 256

Patch = tuple[int, int, Array]
"""The column and row of a grid's top left cell, and the grid."""


@dataclass(frozen=True)
class Layer:
    """How a layer's pixels lie in the world, and how it looks."""

    node: Node = field(compare=False)
    origin: complex
    """Where its pixel (0, 0) is, in metres."""
    scale: float
    """Metres per pixel."""
    geometry: Geometry
    parallax_origin: complex
    name: str = ""
    z: float = 0.0
    visible: bool = True
    opacity: float = 1.0
    tint: Rgba = WHITE
    parallax: complex = 1 + 1j
    properties: Mapping[str, Any] = field(default_factory=dict)
    blend: BlendName = "normal"

    @property
    def cell(self) -> complex:
        """In metres."""
        return self.geometry.cell * self.scale

    def inner(self, node: Node) -> Layer:
        """A layer in this group."""
        shift = complex(node.number("offsetx", 0), -node.number("offsety", 0))
        parallax = complex(node.number("parallaxx", 1), node.number("parallaxy", 1))
        tint = rgba("tintcolor", node.color("tintcolor") or WHITE)
        return replace(
            self,
            node=node,
            blend=node.choice("mode", BLENDS, self.blend),
            geometry=Geometry(node.child("grid")) if "grid" in node else self.geometry,
            origin=self.origin + shift * self.scale,
            name=node.text("name"),
            visible=self.visible and node.flag("visible", True),
            opacity=self.opacity * min(max(node.number("opacity", 1), 0.0), 1.0),
            tint=from_bytes((np.multiply(self.tint, tint) / 255).tolist()),
            parallax=stretched(self.parallax, parallax),
            properties={**self.properties, **node.properties()},
        )

    def shown(self, place: complex, *looks: object, **repeats: bool) -> list[object]:
        """The components that show `looks` at a place, hidden or in the distance as this is."""
        # Tiled draws a distant layer in its true place when the view is on the parallax origin.
        place -= stretched(self.parallax_origin, 1 + 1j - self.parallax)
        parallax = Parallax(*vec(self.parallax), **repeats)
        distant = [parallax] * (self.parallax != 1 + 1j or any(repeats.values()))
        return [Position(*vec(place)), *looks, *distant, *[Hidden()] * (not self.visible)]

    def sprite(self, flipped: FlippedTile, size: complex) -> list[object]:
        tile, mirror = flipped.tile, flipped.mirror
        if not (picture := tile.pages[0][:2] if tile.pages else tile.picture):
            return []
        sheet, frame = picture
        sprite = Sprite(sheet, *vec(size), tint=self.tint, opacity=self.opacity, z=self.z)
        sprite.frame, sprite.flip_x, sprite.flip_y = frame, mirror.real < 0, mirror.imag < 0
        sprite.blend = self.blend
        return [sprite, Flipbook(tile.pages)] if tile.pages else [sprite]

    def is_near(self) -> bool:
        """Whether it scrolls with the world. Only then can things touch it."""
        return self.parallax == 1 + 1j


class TileGrid:
    """A tile layer, or one block of an infinite one."""

    def __init__(self, layer: Layer, column: int, row: int, ids: Array, sets: list[TiledTileset]):
        geometry = layer.geometry
        if not geometry.is_rectangular:  # staggering goes by even and odd
            ids = np.pad(ids, ((row % 2, 0), (column % 2, 0)))
            row, column = row - row % 2, column - column % 2
        self.layer, self.ids, self._column, self._row = layer, ids, column, row
        start = geometry.corner(row, column) - geometry.corner(0, 0) + geometry.first
        self.corner = layer.origin + start * layer.scale
        is_hexagon = geometry.lattice.orientation == "hexagonal"
        self.tiles: dict[int, FlippedTile] = {}
        used, firsts = np.unique(ids, return_index=True)
        self._first_cell = dict(zip(used.tolist(), firsts.tolist(), strict=True))
        for tile_id in used[used & ID_BITS != 0].tolist():
            try:
                self.tiles[tile_id] = FlippedTile.of(tile_id, sets, is_hexagon)
            except InvalidValueError as error:
                raise LevelError(f"{self._place_of(tile_id)}: {error}") from None

    def extent(self) -> tuple[complex, ...]:
        """Two opposite corners of the box around the cells that are filled."""
        (rows, columns), layer = np.nonzero(self.ids), self.layer
        ends = layer.geometry.extent(rows + self._row, columns + self._column)
        return tuple(layer.origin + end * layer.scale for end in ends)

    def _middle(self, row: int, column: int) -> complex:
        x, y = self.layer.geometry.lattice.corners(row, column)
        return self.corner + stretched(complex(x + 0.5, -y - 0.5), self.layer.cell)

    def _place(self, row: int, column: int) -> str:
        return f"{self.layer.node.place}, tile ({column + self._column}, {row + self._row})"

    def _place_of(self, tile_id: int) -> str:
        return self._place(*divmod(self._first_cell[tile_id], self.ids.shape[1]))

    def _fit(self, flipped: FlippedTile) -> tuple[complex, complex]:
        """A tile's size, and its middle from that of its cell, on whose corner it stands."""
        tileset, layer = flipped.tile.tileset, self.layer
        size, offset = (pixels * layer.scale for pixels in tileset.on_layer(flipped.tile))
        covered = complex(size.imag, size.real) if flipped.turn == 1j else size
        return size, (covered - layer.cell) / 2 + offset

    def objects(self, tile_ids: list[int]) -> Iterator[LevelObject]:
        cells, layer = np.isin(self.ids, tile_ids), self.layer
        if np.count_nonzero(cells) > MAX_OBJECTS:
            raise layer.node.error(f"over {MAX_OBJECTS:,} tiles would become objects")
        for row, column in np.argwhere(cells).tolist():
            flipped = self.tiles[int(self.ids[row, column])]
            size, shift = self._fit(flipped)
            middle = self._middle(row, column) + shift
            yield tile_object(layer, flipped, middle, size, flipped.turn, self._place(row, column))

    def scenery(self, taken: list[int]) -> Iterator[list[object]]:
        """The components that draw and collide as the tiles do, but for those `taken`."""
        tiles = {key: flipped for key, flipped in self.tiles.items() if key not in taken}
        with blaming(self.layer.node.place):
            yield from self._pictures(tiles)
            if self.layer.is_near():
                yield from self._colliders(tiles)

    def _pictures(self, tiles: dict[int, FlippedTile]) -> Iterator[list[object]]:
        layer = self.layer
        # A `TileLayer` animates within one sheet, so a collection's animations need sprites.
        loose = [k for k, f in tiles.items() if f.tile.animation and not f.tile.tileset.is_sheet]
        for thing in self.objects(loose):
            yield thing._components()
        pictures = {}
        for key in (key for key in tiles if key not in loose):
            with blaming(self._place_of(key)):
                if picture := tiles[key].tile.picture:
                    pictures[key] = picture
        if not pictures:
            return
        ids = np.where(np.isin(self.ids, [*pictures]), self.ids, 0)
        sets: dict[int, Tileset] = {}
        spare_id = _SPARE_IDS
        for key, (sheet, frame) in pictures.items():
            tile, tileset = tiles[key].tile, tiles[key].tile.tileset
            if tileset.is_sheet:
                first_id = tileset.first_id
            else:
                tile = replace(tile, size=complex(sheet.width, sheet.height))  # as the image is now
                first_id, spare_id = spare_id, spare_id + len(sheet)
                ids[self.ids == key] = key & ~ID_BITS | first_id + frame
            if first_id not in sets:
                per_cell = complex(1 / layer.cell.real, 1 / layer.cell.imag) * layer.scale
                size, offset = (stretched(p, per_cell) for p in tileset.on_layer(tile))
                sets[first_id] = Tileset(
                    sheet,
                    first_id=first_id,
                    animations=tileset.animations,
                    size=vec(size),
                    offset=vec(offset),
                )
        look = TileLayer(
            ids,
            [*sets.values()],
            cell=vec(layer.cell),
            z=layer.z,
            tint=layer.tint,
            opacity=layer.opacity,
            lattice=layer.geometry.lattice,
            blend=layer.blend,
        )
        yield layer.shown(self.corner, look)

    def _colliders(self, tiles: dict[int, FlippedTile]) -> Iterator[list[object]]:
        layer = self.layer
        groups: dict[tuple[Figure, Material], list[int]] = {}
        for key, flipped in tiles.items():
            size, shift = self._fit(flipped)
            with blaming(self._place_of(key)):
                for figure, material in hitboxes(flipped, size, flipped.turn, layer, {}):
                    figure = _settled(figure, shift)
                    if not (flipped.tile.hitboxes or layer.geometry.is_rectangular):
                        figure = layer.geometry.outline.mapped(lambda point: point * layer.scale)
                    groups.setdefault((figure, material), []).append(key)
        for (figure, material), keys in groups.items():
            cells, fields = np.isin(self.ids, keys), dict(material)
            with blaming(self._place_of(keys[0])):
                for position, shape in self._blocks(cells, figure, not fields.get("one_way")):
                    yield [Position(*position), Collider(shape, **fields), Hidden()]

    def _blocks(self, cells: Array, figure: Figure, stack: bool) -> Iterable[tuple[Vec2, Shape]]:
        if self.layer.geometry.is_rectangular:
            return blocks(cells, figure, self.corner, self.layer.cell, stack)
        if np.count_nonzero(cells) > MAX_OBJECTS:
            raise InvalidValueError(f"over {MAX_OBJECTS:,} tiles are solid")
        shape = figure.shape()
        return ((vec(self._middle(*cell)), shape) for cell in np.argwhere(cells).tolist())


def _settled(figure: Figure, shift: complex) -> Figure:
    """Moved by `shift`. Upright boxes get one spelling, so that flipped tiles merge."""
    figure = figure.mapped(lambda point: point + shift)
    low, high = figure.extent
    return Figure("box", corners(low, high - low)) if figure.is_upright_box else figure


def hitboxes(
    flipped: FlippedTile, size: complex, turn: complex, layer: Layer, own: Mapping[str, Any]
) -> Iterator[tuple[Figure, Material]]:
    """The solid parts of a tile about its middle. A layer's properties overrule the tile's."""
    tile = flipped.tile
    for hitbox in tile.hitboxes or (WHOLE_TILE,):
        properties = {**tile.properties, **hitbox.properties, **layer.properties, **own}
        if is_solid(properties, bool(tile.hitboxes)):
            yield flipped.fitted(hitbox, size, turn), material_of(properties)


def tile_object(
    layer: Layer, flipped: FlippedTile, middle: complex, size: complex, turn: complex, place: str
) -> LevelObject:
    tile = flipped.tile
    return LevelObject(
        tile.kind,
        vec(middle),
        vec(size),
        tuple(vec(middle + turned(point, turn)) for point in corners(-size / 2, size)),
        phase(turn),
        layer=layer.name,
        z=layer.z,
        properties=dict(tile.properties),
        _figures=tuple(flipped.fitted(hitbox, size) for hitbox in tile.hitboxes or (WHOLE_TILE,)),
        _looks=lambda: layer.shown(middle, *layer.sprite(flipped, size)),
        _place=place,
    )


class Grids:
    """Reads the layers of one map, or of a world of them, which share their limits."""

    def __init__(self) -> None:
        self._cells = self._objects = 0

    def count_objects(self, more: int) -> int:
        self._objects += more
        return self._objects

    def read(self, layer: Node) -> list[Patch]:
        if "chunks" not in layer:
            x, y = (layer.whole(axis, 0, -math.inf) for axis in "xy")
            return [(x, y, self._grid(layer, layer))] if _has_data(layer) else []
        chunks = [
            (chunk.whole("x", 0, -math.inf), chunk.whole("y", 0, -math.inf), grid)
            for chunk in layer.children("chunks")
            if _has_data(chunk) and (grid := self._grid(chunk, layer)).any()
        ]
        return [self._joined(group, layer) for group in _groups(chunks)]

    def claim(self, cells: int, node: Node) -> None:
        self._cells += cells
        if self._cells > MAX_CELLS:
            raise node.error(f"the map is too large: at most {MAX_CELLS:,} cells in all its layers")

    def _grid(self, node: Node, layer: Node) -> Array:
        width, height = node.whole("width"), node.whole("height")
        self.claim(max(width, 1) * max(height, 1), node)
        data = node.values["data"]
        if layer.choice("encoding", ("csv", "base64"), "csv") == "base64" and isinstance(data, str):
            compression = layer.choice("compression", ("none", "zlib", "gzip", "zstd"), "none")
            ids = _unpacked(node, compression, width * height)
        else:
            ids = _listed(node)
        if len(ids) != width * height:
            raise node.error(f"there are {len(ids):,} tiles, not {width} x {height}")
        return ids.reshape(height, width)

    def _joined(self, chunks: list[Patch], layer: Node) -> Patch:
        left, top, width, height = _extent(chunks)
        self.claim(max(width * height - sum(grid.size for _, _, grid in chunks), 0), layer)
        whole = np.zeros((height, width), np.uint32)
        for x, y, grid in chunks:
            whole[y - top :, x - left :][: len(grid), : grid.shape[1]] = grid
        return left, top, whole


def _has_data(node: Node) -> bool:
    data = node.values.get("data")
    return bool(data.strip() if isinstance(data, str) else data)


def _extent(chunks: list[Patch]) -> tuple[int, int, int, int]:
    left, top = min(x for x, _, _ in chunks), min(y for _, y, _ in chunks)
    right = max(x + grid.shape[1] for x, _, grid in chunks)
    return left, top, right - left, max(y + len(grid) for _, y, grid in chunks) - top


def _groups(chunks: list[Patch]) -> Iterator[list[Patch]]:
    if not chunks:
        return
    *_, width, height = _extent(chunks)
    if width * height <= max(_SPARSE, 2 * sum(grid.size for _, _, grid in chunks)):
        yield chunks
        return
    blocks: dict[tuple[int, int], list[Patch]] = {}
    for chunk in chunks:
        blocks.setdefault((chunk[1] // _BLOCK, chunk[0] // _BLOCK), []).append(chunk)
    yield from (blocks[key] for key in sorted(blocks))


def _listed(node: Node) -> Array:
    data = node.values["data"]
    try:
        ids = np.array(data.replace(",", " ").split() if isinstance(data, str) else data, float)
    except (ValueError, TypeError, OverflowError) as error:
        raise node.error(f"the tiles must be whole numbers: {error!s:.90}") from None
    if ids.ndim != 1:
        raise node.error("the tiles must be one list of whole numbers")
    # Some tools write an id with the top flip bit as a negative number.
    for bad in np.flatnonzero(~((ids >= -(2**31)) & (ids < 2**32) & (ids == ids.round())))[:1]:
        raise node.error(f"tile number {bad + 1} has the id {ids[bad]:g}")
    return ids.astype(np.int64).astype(np.uint32)


def _unpacked(node: Node, compression: str, cells: int) -> Array:
    """Never unpacks more than the layer has room for, plus a byte to tell that there was more."""
    room = 4 * cells
    try:
        data = base64.b64decode("".join(node.text("data").split()), validate=True)
        if compression == "zstd":
            data = _unpack_zstd(data, room + 1)
        elif compression != "none":
            unpacker = zlib.decompressobj(zlib.MAX_WBITS + 32)  # tells zlib from gzip by itself
            data = unpacker.decompress(data, room + 1)
            if len(data) <= room and not unpacker.eof:
                raise ValueError("it is cut short")
    except (ValueError, zlib.error) as error:
        raise node.error(f"the tile data is damaged: {error}") from None
    if len(data) > room:
        raise node.error(f"the tile data unpacks to more than its {cells:,} cells")
    return np.frombuffer(data, "<u4", len(data) // 4).astype(np.uint32)


def _unpack_zstd(data: bytes, most: int) -> bytes:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    try:
        unpacker = zstd.ZstdDecompressor()
        unpacked = unpacker.decompress(data, most)
    except zstd.ZstdError as error:
        raise ValueError(error) from None
    if len(unpacked) < most and not unpacker.eof:
        raise ValueError("it is cut short")
    return unpacked
