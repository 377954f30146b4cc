"""Measures and draws letters with the browser's own text."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np
from stunecs_page import letters

from ...ecs.fields import Array
from ...play.exported import notes_on

# The desktop's fonts, in its order.
_SANS = '"DejaVu Sans", "Noto Sans", "Liberation Sans", "Segoe UI", Arial, sans-serif'
_MONO = '"DejaVu Sans Mono", "Noto Sans Mono", "Liberation Mono", Consolas, Menlo, monospace'
_RIGHT_TO_LEFT_MARK = "\u200f"


@lru_cache(maxsize=256)
def _css(font: str, pixels: int) -> str:
    if font in ("sans", "bold", "mono"):
        return f"{'bold ' * (font == 'bold')}{pixels}px {_MONO if font == 'mono' else _SANS}"
    return f"{pixels}px {notes_on(Path(font), 'font')['family']}, {_SANS}"


def can_shape(font: str) -> bool:
    return True


def shaped(
    line: str, right_to_left: bool, font: str, pixels: int
) -> Iterator[tuple[str, str | int, float, float, float]]:
    """The browser tells nothing of glyphs, so the whole line stands for one."""
    line = _RIGHT_TO_LEFT_MARK * right_to_left + line
    yield font, line, 0.0, 0.0, letters.width(_css(font, pixels), line)


@lru_cache(maxsize=65536)
def advance(font: str, pixels: int, letter: str, following: str) -> float:
    return float(letters.advance(_css(font, pixels), letter, following))


def coverage(font: str, pixels: int, glyph: str | int) -> tuple[Array, int, int]:
    """A mask with the top row first, and its left and its top from the origin, y up."""
    width, height, left, top = letters.draw(_css(font, pixels), glyph)
    picture = np.empty((height, width, 4), np.uint8)
    letters.read(picture.ctypes.data)
    return picture[..., 3], left, top
