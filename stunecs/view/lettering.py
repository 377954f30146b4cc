"""Sets text, and puts it on a canvas. `Canvas` and the pens offer these functions as methods."""

from __future__ import annotations

import math
import struct
from typing import TYPE_CHECKING, Any

import numpy as np

from ..ecs.fields import Array
from ..ecs.vector import Vec2
from ..play.assets import Asset
from ..play.graphics.colors import CLEAR, rgba
from ..play.graphics.text import known_font
from .glyphs import Layout
from .instances import Batch, Form, color_bytes, faded
from .projection import Viewport

if TYPE_CHECKING:
    from .canvas import Canvas, Pen

_POSE = struct.Struct("4f").pack
_PADDING = 6  # of a backdrop, in screen units
_MARGIN = 16  # between the HUD and the edge of the screen


def grain_of(view: Viewport, hud: bool, z: float) -> float:
    """The canvas's pixels across one of the camera's resolution there, or 0 outside pixel art."""
    is_coarse = view.pixel and (view.pixel_hud or not hud) and z != math.inf
    return view.pixel if is_coarse else 0.0


def set_text(
    canvas: Canvas,
    text: str,
    font: str,
    pixels: float,
    anchor: Vec2,
    width: float = 0.0,
    aligned: bool = False,
    zooms: bool = False,
    grain: float | None = None,
) -> tuple[Layout, float]:
    """A layout, and the factor that brings it to a letter size of `pixels`.

    It wraps at `width` letter sizes. Columns in "mono" stay lined up unless it is `aligned`.
    Unless it `zooms`, the size is rounded to one at which the font is sharp. `grain` is from
    `grain_of`, and by default that of the HUD. On a touch screen, small text is enlarged, and then
    wraps at the same width as before, or at the screen's edges.
    """
    view = canvas.view
    least = 0 if zooms else math.ceil(view.least_text)
    if least and pixels < least:
        room = 2 * (view.half.x - _MARGIN * view.unit)
        width, pixels = max(min(width * pixels or room, room) / least, 1), least
    grain = (grain_of(canvas.view, True, 0.0) if grain is None else grain) or 1.0
    face, scale = canvas.typesetter.face(font, pixels / grain, zooms)
    if least and face.is_crisp:  # it comes in whole multiples, and may have been rounded down
        scale = max(scale, math.ceil(least / grain / face.size))
    scale *= grain
    align = 0.0 if font == "mono" and not aligned else (anchor.x + 1) / 2
    most = width * (face.size if zooms else pixels / (scale or 1))
    return canvas.typesetter.layout(text, face, align, most), scale


def label(
    pen: Pen, text: str, pixel: Vec2, side: Vec2, color: Any, size: float, font: str, backdrop: Any
) -> None:
    """Set and draw the text of `Pen.label`."""
    canvas, font = pen._canvas, font if isinstance(font, Asset) else known_font("font", font)
    grain = grain_of(canvas.view, pen._hud, pen._z)
    layout, scale = set_text(canvas, text, font, size * canvas.view.unit, side, grain=grain)
    block(pen, layout, scale, pixel, side, color, backdrop)


def block(
    pen: Pen,
    layout: Layout,
    scale: float,
    pixel: tuple[float, float],
    side: tuple[float, float],
    color: Any,
    backdrop: Any = None,
    opacity: float = 1.0,
    reveal: float = 1.0,
) -> None:
    """Text that is already set, with the point `side` of it at a pixel."""
    view = pen._canvas.view
    width, height = layout.width * scale, layout.height * scale
    left, top = pixel[0] - width * (side[0] + 1) / 2, pixel[1] + height * (1 - side[1]) / 2
    half_width, half_height = view.half
    visible = -half_width - width < left < half_width and abs(top) < half_height + height
    if not visible or not layout.pages:
        return
    grain = grain_of(view, pen._hud, pen._z)
    stretch = round(scale / (grain or 1), 4)
    # On whole pixels, letters stay sharp. In pixel art the renderer puts them there.
    if not grain and (stretch == 1 or layout.face.is_crisp):
        left = math.floor(left + view.size[0] / 2 + 0.5) - view.size[0] / 2
        top = math.floor(top + view.size[1] / 2 + 0.5) - view.size[1] / 2
    if backdrop is not None:
        pad = _PADDING * view.unit
        box = [left + width / 2, top - height / 2, width / 2 + 1.5 * pad, height / 2 + pad, 0, pad]
        pen._add(Form.SOLID, np.array([box]), faded(color_bytes(backdrop), opacity), CLEAR, 0.0)
    is_smooth = stretch < 1 or (stretch > 1 and not layout.face.is_crisp)
    filtered = is_smooth or layout.has_icons
    color = tuple(color.ravel().tolist()) if isinstance(color, np.ndarray) else color
    look = color, opacity, reveal, is_smooth
    if layout.tinted is None or layout.tinted[0] != look:
        layout.tinted = look, _tinted(layout, rgba("color", color), opacity, reveal, is_smooth)
    pose, pages = _POSE(left, top, 0.0, scale), pen._canvas.typesetter.atlas.pages
    for page, quads in layout.tinted[1]:
        poses = np.ndarray((len(quads), 4), np.float32, bytearray(pose * len(quads)))
        pen._put(Batch(poses, quads, pen._z, pages[page], filtered=filtered))


def _tinted(
    layout: Layout, color: tuple[int, ...], opacity: float, reveal: float, is_smooth: bool
) -> list[tuple[int, Array]]:
    """The quads to draw from each page of the atlas."""
    quads = np.frombuffer(bytearray(layout.quads), layout.quads.dtype)
    tints, alpha = quads["tint"], color[3] * opacity
    tints[:] = *color[:3], int(alpha + 0.5)
    if layout.is_colored is not None:
        tints[layout.is_colored] = faded(layout.quads["tint"][layout.is_colored], alpha / 255)
    if is_smooth:
        quads["flags"][:, 0] = 1
    if reveal >= 1 and not any(layout.pages):
        return [(0, quads)]
    shown, pages = layout.revealed(reveal), np.array(layout.pages)
    return [(page, quads[shown & (pages == page)]) for page in sorted({*layout.pages})]
