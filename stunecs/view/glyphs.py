"""Lays text out as quads. The host draws each letter once, so changing text is cheap."""

from __future__ import annotations

import math
import re
import sys
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from ..ecs.fields import Array
from ..play.assets import Asset
from .instances import QUAD, Atlas

if sys.platform == "emscripten":
    from .web import fonts
else:
    from .desktop import fonts

LARGEST = 256
"""Larger letters are drawn at this many pixels and scaled up."""
LINE_SPACING = 1.3

_WORDS = re.compile(r"(?:[\u2e80-\u9fff][、。，！？」』）ー]*|[^ \u2e80-\u9fff-]+-?|-|(?= )) *")  # noqa: RUF001


class Layout(NamedTuple):
    """A block of text in pixels, with its top left corner at (0, 0)."""

    quads: Array
    pages: Array
    width: int
    height: int


class _Glyph(NamedTuple):
    page: int
    corners: tuple[int, int, int, int]
    texels: tuple[int, int, int, int]


class Typesetter:
    """The letters drawn so far, and the layouts made of them."""

    def __init__(self) -> None:
        self.atlas = Atlas()
        self._glyph = cache(self._draw_glyph)
        self.layout = lru_cache(maxsize=4096)(self._lay_out)

    def _lay_out(self, text: str, font: str, pixels: int, align: float, most: float = 0) -> Layout:
        """`align` is 0 for flush left, 1 for flush right. Lines wrap at `most` pixels, unless 0."""
        ends: list[float] = []
        placed, pitch = [], round(pixels * LINE_SPACING)
        for paragraph in unicodedata.normalize("NFC", text).expandtabs(4).splitlines() or [""]:
            paragraph = "".join(c for c in paragraph if unicodedata.category(c) not in ("Cc", "Cs"))
            set_line = partial(self._set_line, font, pixels, is_right_to_left(paragraph))
            for line in _wrapped(paragraph, most, set_line) if most else [paragraph]:
                glyphs, end = set_line(line)
                placed += [(x, y, len(ends), self._glyph(*key)) for x, y, key in glyphs]
                ends.append(end)
        width = math.ceil(max(ends))
        quads = np.zeros(len(placed), QUAD)
        if placed:
            xs, ys, rows, drawn = zip(*placed, strict=True)
            lefts = np.array(xs) + np.round((width - np.array(ends)) * align)[list(rows)]
            baselines = ys - pitch * np.array(rows) - round(pixels * (LINE_SPACING + 0.72) / 2)
            origins = np.array([lefts, baselines, lefts, baselines]).T
            quads["corners"] = origins + [glyph.corners for glyph in drawn]
            quads["texels"] = [glyph.texels for glyph in drawn]
        return Layout(quads, np.array([g.page for *_, g in placed]), width, pitch * len(ends))

    @staticmethod
    def _set_line(
        font: str, pixels: int, right_to_left: bool, line: str
    ) -> tuple[list[Any], float]:
        """Each glyph's place and what names it, and the line's width."""
        glyphs: list[Any] = []
        x = 0.0
        if (right_to_left or needs_shaping(line)) and fonts.can_shape(font):
            for file, glyph, right, up, advance in fonts.shaped(line, right_to_left, font, pixels):
                glyphs.append((round(x + right), round(up), (file, pixels, glyph)))
                x += advance
            return glyphs, x
        letters = [c for c in line if unicodedata.category(c) != "Cf"]
        for letter, following in zip(letters, [*letters[1:], ""], strict=False):
            if not letter.isspace():
                glyphs.append((round(x), 0, (font, pixels, letter)))
            x += fonts.advance(font, pixels, letter, following)
        return glyphs, x

    def _draw_glyph(self, font: str, pixels: int, glyph: str | int) -> _Glyph:
        """A letter of a font, or a numbered glyph of a file."""
        mask, left, top = fonts.coverage(font, pixels, glyph)
        mask, left, top = np.pad(mask, 1), left - 1, top + 1  # room to filter in
        height, width = mask.shape
        picture = np.full((height, width, 4), 255, np.uint8)
        picture[..., 3] = mask
        page, x, y = self.atlas.spot((font, pixels, glyph), lambda: picture)
        return _Glyph(page, (left, top, left + width, top - height), (x, y, x + width, y + height))


def needs_shaping(text: str) -> bool:
    """From Hebrew to Khmer, the Arabic forms, and any mark that has no letter of its own."""
    return not text.isascii() and any(
        "\u0590" <= letter < "\u1b80"
        or unicodedata.bidirectional(letter) in ("R", "AL")
        or unicodedata.category(letter) == "Mn"
        for letter in text
    )


def is_right_to_left(text: str) -> bool:
    kinds = (kind for kind in map(unicodedata.bidirectional, text) if kind in ("L", "R", "AL"))
    return next(kinds, "L") != "L"


def _wrapped(paragraph: str, most: float, set_line: Callable[[str], Any]) -> Iterator[str]:
    """A line ends at a space, after a hyphen or an ideograph, or else where it must."""
    line, words = "", _WORDS.findall(paragraph)[::-1]
    while words:
        word = words.pop()
        if set_line((line + word).rstrip(" "))[1] <= most or not (line or word.rstrip(" ")[1:]):
            line += word
        elif line:
            yield line.rstrip(" ")
            line = ""
            words.append(word)
        else:
            words += reversed(word)
    yield line.rstrip(" ")


_typesetter = Typesetter()


def typesetter() -> Typesetter:
    """The shared one. It starts afresh when its first page is full, which bounds its memory."""
    global _typesetter
    if len(_typesetter.atlas.pages) > 1:
        _typesetter = Typesetter()
    return _typesetter


def forget_glyphs() -> None:
    """For when a font's file has changed."""
    global _typesetter
    _typesetter = Typesetter()


def font_key(font: str) -> str:
    return str(font.path) if isinstance(font, Asset) else font
