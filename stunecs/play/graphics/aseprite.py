"""The first frame of one of Aseprite's own files, which LDtk takes as a tileset."""

import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ...ecs.fields import Array

_HEADER, _LAYER, _CEL, _OLD_PALETTE, _PALETTE = 128, 0x2004, 0x2005, 0x0004, 0x2019
_RAW, _COMPRESSED = 0, 2
_MAX_PIXELS = 2**28  # in all the cels


def flattened(path: Path, max_side: int) -> Any:
    """Its visible layers as one PIL image. Raises ValueError for what it cannot show rightly."""
    from PIL import Image

    data = path.read_bytes()
    magic, _, width, height, depth, flags, clear = struct.unpack_from("<4x5HI10xB", data)
    if magic != 0xA5E0 or not 0 < min(width, height) <= max(width, height) <= max_side:
        raise ValueError(f"it is not an Aseprite file of at most {max_side} pixels a side")
    canvas, palette = Image.new("RGBA", (width, height)), _palette(data)
    layers: list[tuple[bool, bool, int, int]] = []
    shown_at, budget = {-1: True}, _MAX_PIXELS
    for kind, body in _chunks(data):
        if kind == _LAYER:
            traits, _, level, blend, opacity = struct.unpack_from("<3H4xHB", body)
            shown_at[level] = shown_at[level - 1] and traits & 65 == 1  # visible, no reference
            layers.append((shown_at[level], bool(traits & 8), blend, opacity if flags & 1 else 255))
        elif kind == _CEL:
            number, x, y, opacity, form, across, down = struct.unpack_from("<H2hBH7x2H", body)
            is_shown, is_background, blend, strength = layers[number]
            if not is_shown:
                continue
            if blend or form not in (_RAW, _COMPRESSED) or (budget := budget - across * down) < 0:
                raise ValueError("it has blend modes, tile maps or too many layers; export a PNG")
            size, raw = across * down * depth // 8, body[20:]
            raw = zlib.decompressobj().decompress(raw, size + 1) if form == _COMPRESSED else raw
            cel = np.frombuffer(raw, np.uint8, size).reshape(down, across, -1)
            pixels = palette[cel[..., 0]] if depth == 8 else cel[..., _CHANNELS[depth]]
            solid = (cel[..., 0] != clear) | (depth > 8) | is_background
            pixels[..., 3] = pixels[..., 3] * (solid * opacity * strength / 255**2) + 0.5
            canvas.alpha_composite(Image.fromarray(pixels).crop((-x, -y, width - x, height - y)))
    return canvas


_CHANNELS = {16: [0, 0, 0, 1], 32: [0, 1, 2, 3]}


def _chunks(data: bytes) -> Iterator[tuple[int, bytes]]:
    at, end = _HEADER + 16, _HEADER + struct.unpack_from("<I", data, _HEADER)[0]
    while at < end:
        size, kind = struct.unpack_from("<IH", data, at)
        yield kind, data[at + 6 : at + size]
        at += max(size, 6)


def _palette(data: bytes) -> Array:
    colors, chunks = np.full((256, 4), 255, np.uint8), dict(_chunks(data))
    if body := chunks.get(_PALETTE):
        (first, last), at = struct.unpack_from("<4x2I", body), 20
        for index in range(first, min(last, 255) + 1):
            has_name, *colors[index] = struct.unpack_from("<H4B", body, at)
            at += 6 + (has_name & 1 and 2 + struct.unpack_from("<H", body, at + 6)[0])
    elif body := chunks.get(_OLD_PALETTE):  # Aseprite writes one packet
        count = body[3] or 256
        colors[body[2] :][:count, :3] = np.frombuffer(body, np.uint8, 3 * count, 4).reshape(-1, 3)
    return colors
