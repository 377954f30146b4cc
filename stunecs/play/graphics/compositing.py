"""Laying one array of RGBA bytes over another, in the blend modes of a paint program.

The formulas are those of the W3C's "Compositing and Blending Level 1".
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ...ecs.fields import Array

_BAND = 2**18  # pixels that are mixed at a time, which bounds the memory for floats


def window(pixels: Array, left: int, top: int, width: int, height: int) -> Array:
    """That part of a picture, clear wherever it runs past the edges."""
    inside = pixels[max(top, 0) : max(top + height, 0), max(left, 0) : max(left + width, 0)]
    if inside.shape[:2] == (height, width):
        return inside
    part = np.zeros((height, width, 4), np.uint8)
    part[max(-top, 0) :, max(-left, 0) :][: len(inside), : inside.shape[1]] = inside
    return part


def paint_over(
    canvas: Array, pixels: Array, left: int, top: int, opacity: float = 1, mode: str = "normal"
) -> None:
    """Change `canvas` in place. What falls outside it is lost."""
    pixels = pixels[max(-top, 0) :, max(-left, 0) :]
    canvas = canvas[max(top, 0) :, max(left, 0) :][: len(pixels), : pixels.shape[1]]
    pixels = pixels[: len(canvas), : canvas.shape[1]]
    rows = max(_BAND // max(canvas.shape[1], 1), 1)
    for start in range(0, len(canvas), rows):
        under, over = canvas[start : start + rows], pixels[start : start + rows]
        mixes = over[..., 3] > 0
        if mode == "normal" and opacity == 1:
            covers = over[..., 3] == 255
            np.copyto(under, over, where=covers[..., None])
            mixes &= ~covers
        if opacity and mixes.any():
            under[mixes] = _mixed(under[mixes] / 255, over[mixes] / 255, opacity, mode) * 255 + 0.5


def _mixed(under: Array, over: Array, opacity: float, mode: str) -> Array:
    below, above, color = under[:, 3:], over[:, 3:] * opacity, over[:, :3]
    if mode != "normal":
        # Over a translucent backdrop, Aseprite keeps more of the mode than the W3C does.
        share = 1 - (1 - below) * (1 - below * above)
        color = color + share * (MODES[mode](under[:, :3], color).clip(0, 1) - color)
    alpha = above + below * (1 - above)
    return np.hstack([under[:, :3] + (color - under[:, :3]) * above / alpha, alpha])


def _ratio(top: Array, bottom: Array) -> Any:
    return np.minimum(top / np.maximum(bottom, 1e-9), 1)


def _hard_light(b: Array, s: Array) -> Any:
    return np.where(s <= 0.5, 2 * b * s, 1 - 2 * (1 - b) * (1 - s))


def _soft_light(b: Array, s: Array) -> Any:
    lifted = np.where(b <= 0.25, ((16 * b - 12) * b + 4) * b, np.sqrt(b))
    return b + (2 * s - 1) * np.where(s <= 0.5, b * (1 - b), lifted - b)


def _luminosity(color: Array) -> Any:
    return np.sum(color * (0.3, 0.59, 0.11), axis=1, keepdims=True)


def _with_luminosity(color: Array, model: Array) -> Any:
    """`color`, as bright as `model`, and made greyer where it would leave the range."""
    level, tint = _luminosity(model), color - _luminosity(color)
    low, high = tint.min(axis=1, keepdims=True), tint.max(axis=1, keepdims=True)
    return level + tint * np.minimum(_ratio(level, -low), _ratio(1 - level, high))


def _with_saturation(color: Array, model: Array) -> Any:
    spread = _ratio(color - color.min(axis=1, keepdims=True), np.ptp(color, axis=1, keepdims=True))
    return spread * np.ptp(model, axis=1, keepdims=True)


MODES: dict[str, Callable[[Array, Array], Array]] = {
    "normal": lambda b, s: s,
    "multiply": np.multiply,
    "screen": lambda b, s: b + s - b * s,
    "overlay": lambda b, s: _hard_light(s, b),
    "darken": np.minimum,
    "lighten": np.maximum,
    "color-dodge": lambda b, s: _ratio(b, 1 - s),
    "color-burn": lambda b, s: 1 - _ratio(1 - b, s),
    "hard-light": _hard_light,
    "soft-light": _soft_light,
    "difference": lambda b, s: np.abs(b - s),
    "exclusion": lambda b, s: b + s - 2 * b * s,
    "hue": lambda b, s: _with_luminosity(_with_saturation(s, b), b),
    "saturation": lambda b, s: _with_luminosity(_with_saturation(b, s), b),
    "color": lambda b, s: _with_luminosity(s, b),
    "luminosity": _with_luminosity,
    "add": np.add,
    "subtract": np.subtract,
    "divide": _ratio,
}
"""Functions of the backdrop's and the source's colours, in the order of Aseprite's numbers."""
