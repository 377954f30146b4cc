"""Measures and draws letters with the browser's own text."""

import json
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from stunecs_page import letters

from ...ecs.fields import Array
from ...play.exported import notes_on
from ...play.graphics.segmentation import cluster_bounds

# The desktop's fonts, in its order.
_SANS = '"DejaVu Sans", "Noto Sans", "Liberation Sans", "Segoe UI", Arial, sans-serif'
_MONO = '"DejaVu Sans Mono", "Noto Sans Mono", "Liberation Mono", Consolas, Menlo, monospace'
_RIGHT_TO_LEFT_MARK = "\u200f"
_BEYOND = 10**6  # pixels


@lru_cache(maxsize=256)
def _css(font: str, pixels: int) -> str:
    if font in ("sans", "bold", "mono"):
        return f"{'bold ' * (font == 'bold')}{pixels}px {_MONO if font == 'mono' else _SANS}"
    return f"{pixels}px {notes_on(Path(font), 'font')['family']}, {_SANS}"


def load_families() -> None:
    for family in ("sans", "bold", "mono"):
        advance(family, 18, "a", "")


def can_shape(font: str) -> bool:
    return True


def shaped(
    line: str, right_to_left: bool, font: str, pixels: int
) -> Iterator[tuple[int, tuple[str, tuple[str, int, int, int]], float, float, float]]:
    """From left to right: each glyph's index in `line`, font and name, offset, and advance.

    The browser tells nothing of glyphs, but does tell where each character is. So the line is drawn
    whole, and each character's slice of it stands for a glyph.
    """
    bounds, text = cluster_bounds(line), _RIGHT_TO_LEFT_MARK * right_to_left + line
    clusters = json.dumps([line[start:stop] for start, stop in pairwise(bounds)])
    boxes = json.loads(letters.places(_css(font, pixels), clusters, right_to_left))
    order = sorted(range(len(boxes)), key=boxes.__getitem__)
    edges = [round(boxes[cluster][0]) for cluster in order]
    edges.append(round(max((right for _, right in boxes), default=0)))
    cuts = [-_BEYOND, *edges[1:-1], _BEYOND]  # ink may overhang the line's ends
    for place, cluster in enumerate(order):
        name = font, (text, edges[place], cuts[place], cuts[place + 1])
        yield bounds[cluster], name, 0.0, 0.0, edges[place + 1] - edges[place]


def advance(font: str, pixels: int, letter: str, following: str) -> float:
    return float(letters.advance(_css(font, pixels), letter, following))


def coverage(
    font: str, pixels: int, glyph: str | tuple[str, int, int, int]
) -> tuple[Array, int, int]:
    """The mask, left and top of a letter, or of a slice of a line: its origin and its two sides."""
    if isinstance(glyph, str):
        return _drawn(font, pixels, glyph)
    line, origin, start, stop = glyph
    mask, left, top = _drawn(font, pixels, line)
    start = max(start, left)
    return mask[:, start - left : max(stop - left, 0)], start - origin, top


@lru_cache(maxsize=4)
def _drawn(font: str, pixels: int, text: str) -> tuple[Array, int, int]:
    """A mask with the top row first, and its left and its top from the origin, y up."""
    width, height, left, top = letters.draw(_css(font, pixels), text)
    picture = np.empty((height, width, 4), np.uint8)
    letters.read(picture.ctypes.data)
    return picture[..., 3], left, top
