"""Aseprite's own files. They are read with NumPy alone, so that a browser reads them too."""

from __future__ import annotations

import math
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...ecs.fields import Array
from ..assets import AssetError
from .compositing import MODES, paint_over

SUFFIXES = (".aseprite", ".ase")
MAX_BYTES = 2**27
MAX_CHUNKS = 250_000
MAX_PIXELS = 2**28
"""In all the cels, tilesets and groups that are drawn."""

_HEADER, _MAGIC = 128, 0xA5E0
_PALETTE_8_BITS, _PALETTE_6_BITS, _PALETTE = 0x0004, 0x0011, 0x2019
_LAYER, _CEL, _TAGS, _SLICE, _TILESET = 0x2004, 0x2005, 0x2018, 0x2022, 0x2023
_RAW, _LINKED, _COMPRESSED, _TILEMAP = range(4)
_VISIBLE, _BACKGROUND, _REFERENCE = 1, 8, 64
_HAS_OPACITY, _COMPOSES_GROUPS = 1, 2
_DIRECTIONS = ("forward", "reverse", "pingpong", "pingpong_reverse")
_MAX_DEPTH = 100


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, OSError, struct.error, zlib.error) as error:
        cause = error if isinstance(error, (ValueError, OSError)) else f"it is damaged ({error})"
        raise AssetError(f"{path} cannot be read as an Aseprite file: {cause}") from None


class _Reader:
    """Takes little-endian values from the front of some bytes."""

    def __init__(self, data: memoryview) -> None:
        self.rest = data

    def take(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack("<" + layout, self.bytes(struct.calcsize("<" + layout)))

    def bytes(self, count: int) -> memoryview:
        if not 0 <= count <= len(self.rest):
            raise ValueError("it is cut short")
        taken, self.rest = self.rest[:count], self.rest[count:]
        return taken

    def text(self) -> str:
        return str(self.bytes(*self.take("H")), "utf-8", "replace")


@dataclass
class _Layer:
    number: int
    is_shown: bool = True
    is_background: bool = False
    mode: str = "normal"
    opacity: float = 1.0
    tileset: int = 0
    children: list[_Layer] = field(default_factory=list)
    """Only of a group that is composed apart, and of the root."""


class _Cel(NamedTuple):
    x: int
    y: int
    opacity: int
    z: int
    form: int
    body: memoryview


class _Tileset(NamedTuple):
    length: int
    width: int
    height: int
    data: memoryview

    @property
    def pixels(self) -> int:
        return self.length * self.width * self.height


class Document:
    """Raises what `blaming` catches. `tags` and `slices` are laid out as in Aseprite's JSON."""

    def __init__(self, path: Path, max_side: int) -> None:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is over {MAX_BYTES >> 20} MB")
        file = _Reader(memoryview(path.read_bytes()))
        header = _Reader(file.bytes(_HEADER))
        magic, count, self.width, self.height, self._depth = header.take("4x5H")
        self._flags, speed, self._clear, across, down = header.take("IH8xB5x2B")
        if magic != _MAGIC or self._depth not in (8, 16, 32) or not count:
            raise ValueError("it does not begin as one")
        if not 0 < min(self.width, self.height) <= max(self.width, self.height) <= max_side:
            raise ValueError(f"it is too large: at most {max_side} pixels a side")
        self.pixel_size = (across, down) if across and down else (1, 1)
        self.milliseconds: list[int] = []
        self.tags: list[dict[str, Any]] = []
        self.slices: list[dict[str, Any]] = []
        self._layers: list[_Layer] = []
        self._groups = [_Layer(-1)]  # the root, and the latest layer at each level
        self._cels: list[dict[int, _Cel]] = []
        self._palettes: list[Array] = []
        self._tilesets: dict[int, _Tileset] = {}
        self._tiles: dict[int, Array] = {}
        self._chunks, self._has_new_palette = 0, False
        for _ in range(count):
            size, milliseconds = file.take("I4xH6x")
            self.milliseconds.append(milliseconds or speed or 100)
            self._read_frame(_Reader(file.bytes(size - 16)))

    def _read_frame(self, frame: _Reader) -> None:
        self._cels.append({})
        self._palettes.append(self._palettes[-1] if self._palettes else np.zeros((256, 4), "u1"))
        while len(frame.rest) >= 6:
            self._count_records(1)
            size, kind = frame.take("IH")
            chunk = _Reader(frame.bytes(size - 6))
            if kind == _LAYER:
                self._read_layer(chunk)
            elif kind == _CEL:
                self._read_cel(chunk)
            elif kind == _TAGS:
                self._read_tags(chunk)
            elif kind == _SLICE:
                self._read_slice(chunk)
            elif kind == _TILESET:
                self._read_tileset(chunk)
            elif kind in (_PALETTE, _PALETTE_8_BITS, _PALETTE_6_BITS) and self._depth == 8:
                self._read_palette(chunk, kind)

    def _count_records(self, more: int) -> int:
        self._chunks += more
        if self._chunks > MAX_CHUNKS:
            raise ValueError(f"it has over {MAX_CHUNKS:,} cels, layers, tags and the like")
        return more

    def _read_layer(self, chunk: _Reader) -> None:
        flags, kind, level, mode, opacity = chunk.take("3H4xHB3x")
        chunk.text()
        if level > _MAX_DEPTH:
            raise ValueError(f"its groups are nested over {_MAX_DEPTH} deep")
        del self._groups[level + 1 :]
        parent = self._groups[-1] if self._flags & _COMPOSES_GROUPS else self._groups[0]
        layer = _Layer(
            len(self._layers),
            self._groups[-1].is_shown and flags & (_VISIBLE | _REFERENCE) == _VISIBLE,
            bool(flags & _BACKGROUND),
            [*MODES][mode] if mode < len(MODES) else "normal",
            opacity / 255 if self._flags & _HAS_OPACITY else 1,
            chunk.take("I")[0] if kind == 2 else 0,
        )
        for layers in (self._layers, self._groups, parent.children):
            layers.append(layer)

    def _read_cel(self, chunk: _Reader) -> None:
        layer, x, y, opacity, form, z = chunk.take("H2hBHh5x")
        body = chunk.rest
        if form == _LINKED:
            (frame,) = chunk.take("H")
            if frame >= len(self._cels) or not (source := self._cels[frame].get(layer)):
                return
            form, body = source.form, source.body
        if layer < len(self._layers) and form in (_RAW, _COMPRESSED, _TILEMAP):
            self._cels[-1][layer] = _Cel(x, y, opacity, z, form, body)

    def _read_tags(self, chunk: _Reader) -> None:
        for _ in range(self._count_records(*chunk.take("H8x"))):
            first, last, way, repeat = chunk.take("2HBH10x")
            tag = {"from": first, "to": last, "direction": _DIRECTIONS[way * (way < 4)]}
            self.tags.append(tag | {"repeat": repeat, "name": chunk.text()})

    def _read_slice(self, chunk: _Reader) -> None:
        count, flags = chunk.take("2I4x")
        name, keys = chunk.text(), []
        for _ in range(self._count_records(count)):
            frame, *bounds = chunk.take("I2i2I" + "16x" * (flags & 1))
            keys.append({"frame": frame, "bounds": dict(zip("xywh", bounds, strict=True))})
            if flags & 2:
                keys[-1]["pivot"] = dict(zip("xy", chunk.take("2i"), strict=True))
        self.slices.append({"name": name, "keys": keys})

    def _read_tileset(self, chunk: _Reader) -> None:
        number, flags, count, width, height = chunk.take("3I2H16x")
        chunk.text()
        chunk.bytes(8 * (flags & 1))  # a link to another file, which Aseprite does not follow
        if flags & 2 and count * width * height:
            self._tilesets[number] = _Tileset(count, width, height, chunk.bytes(*chunk.take("I")))

    def _read_palette(self, chunk: _Reader, kind: int) -> None:
        colors = self._palettes[-1] = self._palettes[-1].copy()
        if kind == _PALETTE:
            self._has_new_palette = True
            first, last = chunk.take("4x2I8x")
            self._count_records(len(indices := range(first, min(last, 255) + 1)) // 16)
            for index in indices:
                has_name, *colors[index] = chunk.take("H4B")
                if has_name & 1:
                    chunk.text()
        elif not self._has_new_palette:
            index = 0
            for _ in range(self._count_records(*chunk.take("H"))):
                skip, count = chunk.take("2B")
                rgb: Array = np.frombuffer(chunk.bytes(3 * (count or 256)), np.uint8).reshape(-1, 3)
                rgb = rgb << 2 | rgb >> 4 if kind == _PALETTE_6_BITS else rgb
                changed = colors[(index := index + skip) :][: len(rgb)]
                changed[:, :3], changed[:, 3] = rgb[: len(changed)], 255
                index += len(rgb)

    def frames(self, count: int) -> Iterator[Array]:
        """The first `count`, with their visible layers flattened."""
        groups = sum(bool(layer.children) for layer in self._layers)
        work = count * (groups * self.width * self.height + 64 * len(self._layers))
        work += sum(one.pixels for one in self._tilesets.values())
        work += sum(self._area(*cel) for cels in self._cels[:count] for cel in cels.items())
        if work > MAX_PIXELS:
            raise ValueError(f"it is too large: at most {MAX_PIXELS:,} pixels in all its cels")
        return (self._flattened(self._groups[0], frame) for frame in range(count))

    def _area(self, number: int, cel: _Cel) -> int:
        layer, pixels = self._layers[number], math.prod(_Reader(cel.body).take("2H"))
        if cel.form == _TILEMAP and (tiles := self._tilesets.get(layer.tileset)):
            pixels *= tiles.width * tiles.height
        return int(pixels) if layer.is_shown else 0

    def _flattened(self, group: _Layer, frame: int) -> Array:
        canvas, cels = np.zeros((self.height, self.width, 4), np.uint8), self._cels[frame]

        def depth(entry: tuple[int, _Layer]) -> tuple[bool, int, int]:
            place, layer = entry
            z = cels[layer.number].z if layer.number in cels else 0
            return not layer.is_background, place + z, z

        for _, layer in sorted(enumerate(group.children), key=depth):
            if not layer.is_shown:
                continue
            if layer.is_background and self._depth == 8:
                canvas[:] = self._palettes[frame][self._clear]
            if layer.children:
                paint_over(canvas, self._flattened(layer, frame), 0, 0, layer.opacity, layer.mode)
            elif cel := cels.get(layer.number):
                pixels, opacity = self._pixels(cel, layer, frame), layer.opacity * cel.opacity / 255
                paint_over(canvas, pixels, cel.x, cel.y, opacity, layer.mode)
        return canvas

    def _pixels(self, cel: _Cel, layer: _Layer, frame: int) -> Array:
        body = _Reader(cel.body)
        across, down = body.take("2H")
        if cel.form == _TILEMAP:
            return self._tilemap(body, across, down, layer, frame)
        size = across * down * self._depth // 8
        data = body.bytes(size) if cel.form == _RAW else _unpacked(body.rest, size)
        values = np.frombuffer(data, np.uint8).reshape(down, across, self._depth // 8)
        return self._colored(values, frame)

    def _colored(self, values: Array, frame: int) -> Array:
        if self._depth > 8:
            return values if self._depth == 32 else values[..., [0, 0, 0, 1]]
        palette = self._palettes[frame].copy()
        palette[self._clear] = 0
        return palette.take(values[..., 0], axis=0)

    def _tilemap(self, body: _Reader, across: int, down: int, layer: _Layer, frame: int) -> Array:
        bits, id_bits, flip_x, flip_y, diagonal = body.take("H4I10x")
        if bits not in (8, 16, 32) or not (tileset := self._tilesets.get(layer.tileset)):
            return np.zeros((0, 0, 4), np.uint8)
        count, width, height, data = tileset
        if layer.tileset not in self._tiles:
            values = np.frombuffer(_unpacked(data, tileset.pixels * self._depth // 8), np.uint8)
            self._tiles[layer.tileset] = values.reshape(count, height, width, -1)
        cells = np.frombuffer(_unpacked(body.rest, across * down * bits // 8), f"<u{bits // 8}")
        cells = cells.astype(np.uint32)
        numbers = cells & id_bits
        tiles = self._colored(self._tiles[layer.tileset][np.minimum(numbers, count - 1)], frame)
        tiles[numbers >= count] = 0
        if (turned := cells & diagonal != 0).any():
            side = min(width, height)  # of a tile that is no square, only this much is left
            squares = tiles[turned, :side, :side].swapaxes(1, 2)
            tiles[turned] = 0
            tiles[turned, :side, :side] = squares
        for bit, axis in ((flip_x, 2), (flip_y, 1)):
            tiles[cells & bit != 0] = np.flip(tiles[cells & bit != 0], axis)
        rows = tiles.reshape(down, across, height, width, 4).swapaxes(1, 2)
        return rows.reshape(down * height, across * width, 4)


def _unpacked(data: memoryview, size: int) -> bytes:
    """Never more than `size` bytes."""
    if len(unpacked := zlib.decompressobj().decompress(data, size + 1)) < size:
        raise ValueError("a cel or a tileset is cut short")
    return unpacked[:size]


def first_frame(path: Path, max_side: int) -> Array:
    with blaming(path):
        return next(Document(path, max_side).frames(1))
