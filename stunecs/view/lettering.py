"""Sets text, and puts it on a canvas. `Canvas` and the pens offer these functions as methods."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from ..ecs.vector import Vec2
from ..play.graphics.colors import CLEAR
from .glyphs import LARGEST, Layout, font_key
from .instances import Batch, Form, color_bytes, faded

if TYPE_CHECKING:
    from .canvas import Canvas, Pen


def set_text(
    canvas: Canvas,
    text: str,
    font: str,
    pixels: float,
    anchor: Vec2,
    width: float = 0.0,
    aligned: bool = False,
) -> tuple[Layout, float]:
    """A layout, and the factor that brings it to a letter size of `pixels`.

    It wraps at `width` letter sizes. Columns in "mono" stay lined up unless it is `aligned`.
    """
    drawn = min(max(round(pixels), 1), LARGEST)
    align = 0.0 if font == "mono" and not aligned else (anchor.x + 1) / 2
    layout = canvas.typesetter.layout(
        text, font_key(font), drawn, align, width * min(pixels, LARGEST)
    )
    return layout, max(pixels / LARGEST, 1.0)


def label(
    pen: Pen, text: str, pixel: Vec2, side: Vec2, color: Any, size: float, font: str, backdrop: Any
) -> None:
    """Set and draw the text of `Pen.label`."""
    layout, scale = set_text(pen._canvas, text, font, size * pen._canvas.view.unit, side)
    block(pen, layout, scale, pixel, side, color, backdrop)


def block(
    pen: Pen,
    layout: Layout,
    scale: float,
    pixel: Vec2,
    side: Vec2,
    color: Any,
    backdrop: Any = None,
    opacity: float = 1.0,
) -> None:
    """Text that is already set, with the point `side` of it at a pixel."""
    view = pen._canvas.view
    width, height = layout.width * scale, layout.height * scale
    left, top = pixel.x - width * (side.x + 1) / 2, pixel.y + height * (1 - side.y) / 2
    visible = -view.half.x - width < left < view.half.x and abs(top) < view.half.y + height
    if not visible or not len(layout.quads):
        return
    if scale == 1:  # on whole pixels, letters stay sharp
        left = math.floor(left + view.size[0] / 2 + 0.5) - view.size[0] / 2
        top = math.floor(top + view.size[1] / 2 + 0.5) - view.size[1] / 2
    if backdrop is not None:
        pad = 6 * view.unit
        box = [[left + width / 2, top - height / 2, width / 2 + 1.5 * pad, height / 2 + pad]]
        fill = faded(color_bytes(backdrop), opacity)
        pen._add(Form.SOLID, np.hstack([box, [[0, pad]]]), fill, CLEAR, 0.0)
    quads = layout.quads.copy()
    quads["flags"][:, 0] = scale != 1
    quads["tint"] = faded(color_bytes(color), opacity)
    poses = np.empty((len(quads), 4), np.float32)
    poses[:] = left, top, 0.0, scale
    pages = pen._canvas.typesetter.atlas.pages
    for number, page in enumerate(pages):
        batch = Batch(poses, quads, pen._z, page, filtered=scale != 1)
        pen._put(batch[layout.pages == number] if pages[1:] else batch)
