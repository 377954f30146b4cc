"""A tile layer's ids, from each of Tiled's encodings."""

import base64
import math
import sys
import zlib
from collections.abc import Iterator

import numpy as np

from ...ecs.fields import Array
from .documents import Node
from .files import MAX_CELLS

# Chunks that would leave a grid of this many cells mostly empty are kept in separate blocks.
_SPARSE = 2**20
_BLOCK = 256

Patch = tuple[int, int, Array]
"""The column and row of a grid's top left cell, and the grid."""


class Grids:
    """Reads the layers of one map, which share one limit on their cells."""

    def __init__(self) -> None:
        self._cells = 0

    def read(self, layer: Node) -> list[Patch]:
        if "chunks" not in layer:
            return [(0, 0, self._grid(layer, layer))] if _has_data(layer) else []
        chunks = [
            (chunk.whole("x", 0, -math.inf), chunk.whole("y", 0, -math.inf), grid)
            for chunk in layer.children("chunks")
            if _has_data(chunk) and (grid := self._grid(chunk, layer)).any()
        ]
        return [self._joined(group, layer) for group in _groups(chunks)]

    def _claim(self, cells: int, node: Node) -> None:
        self._cells += cells
        if self._cells > MAX_CELLS:
            raise node.error(f"the map is too large: at most {MAX_CELLS:,} cells in all its layers")

    def _grid(self, node: Node, layer: Node) -> Array:
        width, height = node.whole("width"), node.whole("height")
        self._claim(max(width, 1) * max(height, 1), node)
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
        self._claim(max(width * height - sum(grid.size for _, _, grid in chunks), 0), layer)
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
