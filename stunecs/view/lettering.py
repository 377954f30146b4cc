"""Sets text, and puts it on a canvas. `Canvas` and the pens offer these functions as methods."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from ..ecs.vector import Vec2
from ..play.assets import Asset
from ..play.graphics.text import known_font
from .glyphs import Layout
from .instances import QUAD, SHAPE, Batch, color_word
from .projection import Viewport
from .records import kernels

if TYPE_CHECKING:
    from .canvas import Canvas, Pen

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
    pen: Pen,
    text: str,
    pixel: tuple[float, float],
    side: Vec2,
    color: Any,
    size: float,
    font: str,
    backdrop: Any,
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
        middle, size = complex(left + width / 2, top - height / 2), complex(width, height)
        _backdrop(pen, middle, size, color_word(backdrop), opacity)
    is_smooth = stretch < 1 or (stretch > 1 and not layout.face.is_crisp)
    letters, pages = layout.letters, pen._canvas.typesetter.atlas.pages
    look = layout.revealed(reveal), complex(left, top), scale, color_word(color), opacity, is_smooth
    for page in range(layout.pages):
        poses, quads = np.empty((len(letters), 4), np.float32), np.empty(len(letters), QUAD)
        if (count := kernels().draw_letters(letters, page, *look, poses, quads)) < len(letters):
            poses, quads = poses[:count], quads[:count]
        pen._put(Batch(poses, quads, pen._z, pages[page], filtered=is_smooth or layout.has_icons))


def _backdrop(pen: Pen, middle: complex, size: complex, color: int, opacity: float) -> None:
    """Behind a text of that size."""
    pad, styles = _PADDING * pen._canvas.view.unit, np.empty(1, SHAPE)
    half = size / 2 + complex(1.5 * pad, pad)
    pen._shapes(styles, kernels().draw_backdrop(middle, half, pad, color, opacity, styles))
