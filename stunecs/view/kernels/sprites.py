"""A sprite's quad from its fields, and its instances in a frame."""

import math

import numpy as np

from ...ecs.fields import Array
from ...kernels import helper, inline, kernel
from ...rigid.records.layout import Pool
from ..records import (
    BLEND_COUNT,
    REPEAT_X,
    REPEAT_Y,
    SHRUNKEN,
    Frames,
    Listed,
    Output,
    QuadStyle,
    Scene,
    Sprites,
)
from .listing import Placed, enter, faded, put, reorder, signed

_MOST_ACROSS, _MOST_UP = 1000, 300
"""Copies of a repeated sprite."""


@inline
def _set_texels(quad: QuadStyle, sheet: Frames, frame: int, flip_x: bool, flip_y: bool) -> None:
    left, top, width, height = sheet.left, sheet.top, sheet.width, sheet.height
    if sheet.columns:
        left += frame % sheet.columns * (width + sheet.gap)
        top += frame // sheet.columns * (height + sheet.gap)
    x, y = width * flip_x, height * flip_y
    quad.texel_left, quad.texel_right = left + x, left + width - x
    quad.texel_top, quad.texel_bottom = top + y, top + height - y


@kernel
def cut_frames(
    sheets: Pool[Frames], frames: Array, flip_x: Array, flip_y: Array, quads: Pool[QuadStyle]
) -> None:
    """Give each quad the texels of its frame of its sheet."""
    for i in range(len(quads)):
        _set_texels(quads[i], sheets[i], frames[i], flip_x[i], flip_y[i])


@kernel
def style_sprites(s: Scene, d: Listed, own: Sprites, rows: Array) -> int:
    """Bring these rows up to date. Returns the count of all rows' instances."""
    for row in rows:
        enter(d, row, own.present[row] and own.placed[row], own.z[row], s.entity[row])
        entry = d.entries[row]
        if entry.count and own.frame[row] < own.sheet[row].count:
            _style(d, own, row)
        else:
            entry.kind = -1
    reorder(d)
    return d.header[0].instances


@inline
def _style(d: Listed, own: Sprites, row: int) -> None:
    entry, quad, sheet = d.entries[row], own.quads[row], own.sheet[row]
    aspect, width, height = sheet.across / sheet.down, own.width[row], own.height[row]
    height = height if height > 0 else width / aspect if width > 0 else 1.0
    width = width if width > 0 else height * aspect
    half_x, half_y = (
        width * (sheet.width / sheet.across) / 2,
        height * (sheet.height / sheet.down) / 2,
    )
    flip_x, flip_y = own.flip_x[row], own.flip_y[row]
    x = (own.offset[0, row] + width * sheet.right / sheet.across) * (1 - 2 * flip_x)
    y = (own.offset[1, row] + height * sheet.up / sheet.down) * (1 - 2 * flip_y)
    across, up = own.stretch[0, row], own.stretch[1, row]
    quad.left, quad.right = (x - half_x) * across, (x + half_x) * across
    quad.top, quad.bottom = (y + half_y) * up, (y - half_y) * up
    _set_texels(quad, sheet, own.frame[row], flip_x, flip_y)
    quad.tint = faded(own.tint[row], own.opacity[row])
    flash = int(own.flash[row])
    red, green, blue = flash & 255, flash >> 8 & 255, flash >> 16 & 255
    packed = (red >> 3) << 19 | (green >> 2) << 13 | (blue >> 3) << 8 | flash >> 24 << 24
    quad.flags = packed | own.smooth[row]

    entry.scale, entry.kind = own.scale[row], BLEND_COUNT * sheet.page + own.blend[row]
    entry.reach = 2 * max(abs(quad.left), abs(quad.right), abs(quad.top), abs(quad.bottom))
    entry.repeats = REPEAT_X * own.repeat[row] + REPEAT_Y * own.repeat_y[row]
    density = max(sheet.across / width, sheet.down / height) / entry.scale if entry.scale else 0.0
    entry.crisp_from = math.inf if own.smooth[row] or flash >> 24 else density / SHRUNKEN


@inline
def add_sprite(
    s: Scene,
    d: Listed,
    own: Sprites,
    row: int,
    pose: Placed,
    count: int,
    out: Output,
    quads: Pool[QuadStyle],
) -> int:
    if d.entries[row].repeats:
        return _add_copies(s, d, own, row, pose, count, out, quads)
    if put(out, count, pose, signed(row)):
        quads[count] = own.quads[row]
    return count + 1


@helper
def _add_copies(
    s: Scene,
    d: Listed,
    own: Sprites,
    row: int,
    pose: Placed,
    count: int,
    out: Output,
    quads: Pool[QuadStyle],
) -> int:
    """Enough of them to span the view."""
    quad, ways, half = own.quads[row], d.entries[row].repeats, s.camera[0].half
    width, height = float(quad.right - quad.left), float(quad.top - quad.bottom)
    (x, y, angle, scale), columns, rows = pose, 1, 1
    if ways & REPEAT_X:
        x, columns = _span(x, quad.left * scale, width * scale, half.real, _MOST_ACROSS)
    if ways & REPEAT_Y:
        y, rows = _span(y, quad.bottom * scale, height * scale, half.imag, _MOST_UP)
    if count + columns * rows <= len(quads):
        for number in range(columns * rows):
            put(out, count + number, (x, y, angle, scale), -1)
            quads[count + number] = quad
            copy, i, j = quads[count + number], number // rows, number % rows
            # Shifting corners, not poses, gives neighbours the very same side.
            copy.left, copy.right = quad.left + i * width, quad.left + (i + 1) * width
            copy.bottom, copy.top = quad.bottom + j * height, quad.bottom + (j + 1) * height
    return count + columns * rows


@helper
def _span(place: float, low: float, size: float, half: float, most: int) -> tuple[float, int]:
    """Along one axis, in pixels: the place of the first copy, and the count of copies."""
    pitch = max(size, 2 * half / most)
    first = place - np.ceil((place + low + half) / pitch) * pitch
    return first, int(2 * half / pitch) + 2 if pitch > 0 else 1
