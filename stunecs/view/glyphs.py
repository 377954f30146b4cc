"""Lays text out as quads. Each glyph is drawn once, and each text is set once."""

from __future__ import annotations

import math
import re
import struct
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ..ecs.fields import Array
from ..play.assets import Asset
from ..play.graphics.bitmap_fonts import is_bitmap_font, read_bitmap_font
from ..play.graphics.colors import WHITE
from ..play.graphics.markup import ICON, Markup, TextStyle, spans_of
from ..play.graphics.pixel_fonts import pixel_grid
from ..play.graphics.segmentation import (
    SOFT_HYPHEN,
    cluster_bounds,
    is_right_to_left,
    load_rules,
    wrapped,
)
from ..play.graphics.sprites import picture_of
from ..play.graphics.text import FONT_FAMILIES
from .faces import LARGEST, BitmapFace, Face, Glyph, PixelFace, fonts
from .instances import QUAD, Atlas

Styles = Sequence[TextStyle] | None
"""One for each character, or None for plain text."""
Placed = tuple[int, Glyph | None, float, float, float]
"""A glyph of a line: its character's index, itself, its offset in x and y, and its advance."""

_QUAD = struct.Struct("4f8s4s?3x").pack  # as `QUAD` has it
_WHITE = bytes(WHITE)
_LINE_ENDS = re.compile("\r\n|[\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_UNDRAWN = re.compile("[\0-\x08\x0e-\x1b\x1f\x7f-\x84\x86-\x9f\ud800-\udfff]")
_EM_SPACE = "\u2003"
_ROUNDS_UP = 0.25
"""Pixel art takes the next whole scale when it is this near, and otherwise the one below."""
_LEGIBLE = 16
"""Pixel art is not shrunk below this letter size, in pixels."""


@dataclass(eq=False, slots=True)
class Layout:
    """A block of text in its face's pixels, with its top left corner at (0, 0)."""

    text: str
    """As it was set: see `drawable`."""
    quads: Array
    """In the order of the lines. Their tints are their spans' colours, or white."""
    pages: list[int]
    indices: list[int]
    """For each quad, where its character is in `text`."""
    is_colored: Array | None
    """For each quad, whether it keeps its tint whatever the text's colour is. None if none does."""
    width: int
    height: int
    face: Face
    has_icons: bool
    tinted: Any = None
    """For `lettering`, which keeps here what it last made of it."""

    def revealed(self, share: float) -> Array:
        """For each quad, whether it is among that first share of the characters."""
        bounds = cluster_bounds(self.text)
        return np.less(self.indices, bounds[math.floor(share * (len(bounds) - 1) + 1e-6)])


class Typesetter:
    """The glyphs drawn so far, and the layouts made of them."""

    def __init__(self) -> None:
        self.atlas = Atlas()
        self._face, self._fixed_face = cache(self._new_face), cache(self._new_fixed_face)
        self._layout = lru_cache(maxsize=4096)(self._lay_out)

    def face(self, font: str, pixels: float, zooms: bool = False) -> tuple[Face, float]:
        """The face for a letter size of `pixels`, and the factor to draw it at.

        With `zooms` that size is met exactly, and a few faces serve all sizes.
        """
        if font not in FONT_FAMILIES and (face := self._fixed_face(font := font_key(font))):
            if zooms or not face.is_crisp:
                return face, pixels / face.size
            whole = math.floor(pixels / face.size + _ROUNDS_UP)
            return face, whole or min(max(pixels, _LEGIBLE) / face.size, 1)
        if zooms:
            size = min(round(2 ** (math.ceil(2 * math.log2(pixels)) / 2)), LARGEST)
            return self._face(font, size), pixels / size
        return self._face(font, min(round(pixels) or 1, LARGEST)), max(pixels / LARGEST, 1.0)

    def layout(self, text: str, face: Face, align: float, most: float) -> Layout:
        """`align` is 0 for flush left, 1 for flush right. Lines wrap at `most` pixels, unless 0."""
        if not isinstance(text, Markup):
            return self._layout(text, face, align, most)
        # Sheets are equal if their files have one name, though those may differ.
        pictures = [id(picture_of(style.icon.sheet)) for _, style in spans_of(text) if style.icon]
        return self._layout(text, face, align, most, *pictures)

    def _new_face(self, font: str, size: int) -> Face:
        return Face(self.atlas, font, size)

    def _new_fixed_face(self, file: str) -> Face | None:
        """The one face of a font that has a size of its own."""
        if is_bitmap_font(Path(file)):
            return BitmapFace(self.atlas, read_bitmap_font(Path(file)))
        grid = pixel_grid(Path(file))
        return PixelFace(self.atlas, file, grid) if grid else None

    def _lay_out(self, source: str, face: Face, align: float, most: float, *_: int) -> Layout:
        text, styles = _with_styles(source)
        lines = [*_lines(text, styles, face, most)]
        ends = [sum([placed[4] for placed in glyphs]) for _, glyphs in lines]
        width = math.ceil(max(ends))
        quads, pages, indices, is_colored = [], [], [], []
        tint, is_smooth = _WHITE, False
        for row, (start, glyphs) in enumerate(lines):
            pen, indent = 0.0, round((width - ends[row]) * align)
            baseline = -face.baseline - row * face.pitch
            for index, glyph, x, y, advance in glyphs:
                if glyph:
                    if styles:
                        color, _bold, icon = styles[start + index]
                        tint = bytes(icon.tint if icon else color or WHITE)
                        is_smooth = bool(icon and icon.smooth)
                        is_colored.append(bool(icon or color))
                    page, left, top, right, bottom, texels = glyph
                    x, y = round(pen + x) + indent, baseline + y
                    sides = x + left, y + top, x + right, y + bottom
                    quads.append(_QUAD(*sides, texels, tint, is_smooth))
                    pages.append(page)
                    indices.append(start + index)
                pen += advance
        return Layout(
            text,
            np.frombuffer(b"".join(quads), QUAD),
            pages,
            indices,
            np.array(is_colored) if any(is_colored) else None,
            width,
            face.pitch * len(lines),
            face,
            bool(styles) and ICON in text,
        )


def drawable(text: str) -> str:
    """With accents composed, one kind of line end, and no other control character but the tab."""
    if text.isascii() and text.isprintable():
        return text
    return unicodedata.normalize("NFC", _UNDRAWN.sub("", _LINE_ENDS.sub("\n", text)))


def _with_styles(source: str) -> tuple[str, Styles]:
    if not isinstance(source, Markup):
        return drawable(source).expandtabs(4).removesuffix("\n"), None
    text, styles = "", list[TextStyle]()
    for piece, style in spans_of(source):
        text = (text + drawable(piece)).expandtabs(4) if "\t" in piece else text + drawable(piece)
        styles += [style] * (len(text) - len(styles))
    return text.removesuffix("\n"), styles


def _lines(
    text: str, styles: Styles, face: Face, most: float
) -> Iterator[tuple[int, list[Placed]]]:
    """Each line's start in `text`, and its glyphs from left to right."""
    start = 0
    for paragraph in text.split("\n"):
        own = styles and styles[start : start + len(paragraph)]
        right_to_left = is_right_to_left(paragraph)
        glyphs = set_line(paragraph, own, face, right_to_left)
        if not most:
            yield start, glyphs
        else:
            widths = [0.0] * len(paragraph)
            for index, _, _, _, advance in glyphs:
                widths[index] += advance
            hyphen = face.step("-")[1] if SOFT_HYPHEN in paragraph else 0.0
            for first, stop in wrapped(paragraph, widths, most, hyphen):
                line = paragraph[first:stop]
                if line.endswith(SOFT_HYPHEN) and paragraph[stop : stop + 1].strip():
                    line = line[:-1] + "-"
                yield start + first, set_line(line, own and own[first:stop], face, right_to_left)
        start += len(paragraph) + 1


def set_line(line: str, styles: Styles, face: Face, right_to_left: bool) -> list[Placed]:
    """Its glyphs from left to right."""
    if (right_to_left or needs_shaping(line)) and face.can_shape():
        return [*_shaped(line, styles, face, right_to_left)]
    placed: list[Placed] = []
    for index in range(len(line)):
        pair = line[index : index + 2]
        if not styles:
            glyph, advance = face.step(pair)
        elif icon := styles[index].icon:
            glyph, advance = face.icon(icon)
        else:
            glyph, advance = (face.bold if styles[index].bold else face).step(pair)
        placed.append((index, glyph, 0, 0, advance))
    return placed


def _shaped(line: str, styles: Styles, face: Face, right_to_left: bool) -> Iterator[Placed]:
    """The line is shaped whole, so that letters join from one span to the next."""
    for index, name, x, y, advance in face.shaped(line.replace(ICON, _EM_SPACE), right_to_left):
        if styles and (icon := styles[index].icon):
            glyph, advance = face.icon(icon)
            yield index, glyph, 0, 0, advance
        else:
            own = face.thickened if styles and styles[index].bold else face
            yield index, own.glyph(name), x, round(y), advance


def cluster_extents(line: str, face: Face) -> list[tuple[float, float]]:
    """For each character of one line as a reader counts them, the x of its start and of its end.

    The start is on the right where the text runs from right to left.
    """
    bounds, pen, runs_left = cluster_bounds(line), 0.0, is_right_to_left(line)
    sides: dict[int, tuple[float, float]] = {}
    for index, _, _, _, advance in set_line(line, None, face, runs_left):
        cluster = bisect_right(bounds, index) - 1
        sides[cluster] = sides.get(cluster, (pen,))[0], pen + advance
        pen += advance
    extents, end = [], pen * runs_left
    for cluster, index in enumerate(bounds[:-1]):
        left, right = sides.get(cluster, (end, end))  # the rest of a ligature has no glyph
        kind = unicodedata.bidirectional(line[index])
        is_strong = kind in ("L", "R", "AL", "EN", "AN")
        is_reversed = kind in ("R", "AL") if is_strong else abs(right - end) < abs(left - end)
        extents.append((right, end := left) if is_reversed else (left, end := right))
    return extents


def needs_shaping(text: str) -> bool:
    """From Hebrew to Khmer, the Arabic forms, and any mark that has no letter of its own."""
    return not text.isascii() and any(
        "\u0590" <= letter < "\u1b80"
        or unicodedata.bidirectional(letter) in ("R", "AL")
        or unicodedata.category(letter) == "Mn"
        for letter in text
    )


@cache
def _load_libraries() -> None:
    """Before the first frame, so that no later one waits for an import or a search for fonts."""
    fonts.load_families()
    load_rules()


_typesetter: Typesetter | None = None


def typesetter() -> Typesetter:
    """The shared one. It starts afresh when its first page is full, which bounds its memory."""
    global _typesetter
    if _typesetter is None or len(_typesetter.atlas.pages) > 1:
        _load_libraries()
        _typesetter = Typesetter()
    return _typesetter


def forget_glyphs() -> None:
    """For when a font's file, or one of its pages, has changed."""
    global _typesetter
    _typesetter = None


def font_key(font: str) -> str:
    return str(font.path) if isinstance(font, Asset) else font
