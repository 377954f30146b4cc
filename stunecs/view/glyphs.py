"""Lays text out as quads. Each glyph is drawn once, and each text is set once."""

from __future__ import annotations

import math
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from operator import add
from pathlib import Path

import numpy as np

from ..ecs.fields import Array
from ..play.assets import Asset
from ..play.graphics.bitmap_fonts import is_bitmap_font, read_bitmap_font
from ..play.graphics.colors import word_of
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
from .faces import LARGEST, BitmapFace, Face, PixelFace, fonts, new_line
from .instances import Atlas
from .records import IN_TURN, LETTER, UNTINTED, kernels

Styles = Sequence[TextStyle] | None
"""One for each character, or None for plain text."""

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
    letters: Array
    """The `Letter`s that have ink, in the order of the lines."""
    pages: int
    """They lie on the atlas's first so many pages."""
    width: int
    height: int
    face: Face
    has_icons: bool

    def revealed(self, share: float) -> int:
        """The index in `text` at which that first share of the characters ends."""
        if share >= 1:
            return len(self.text)
        bounds = cluster_bounds(self.text)
        return bounds[math.floor(share * (len(bounds) - 1) + 1e-6)]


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
        letters = np.frombuffer(bytearray().join(lines), LETTER)
        count, width, pages = kernels().set_letters(letters, align, face.baseline, face.pitch)
        letters = letters[:count]
        if styles:
            own = [styles[index] for index in letters["index"].tolist()]
            colors = [icon.tint if icon else color for color, _, icon in own]
            letters["tint"] = [word_of(color) if color else UNTINTED for color in colors]
            letters["is_smooth"] = [bool(icon and icon.smooth) for _, _, icon in own]
        has_icons = bool(styles) and ICON in text
        return Layout(text, letters, pages, width, face.pitch * len(lines), face, has_icons)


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


def _lines(text: str, styles: Styles, face: Face, most: float) -> Iterator[bytes]:
    """Each line's `Letter`s, from left to right."""
    start = 0
    for paragraph in text.split("\n"):
        own = styles and styles[start : start + len(paragraph)]
        right_to_left = is_right_to_left(paragraph)
        letters = _letters(paragraph, own, face, right_to_left)
        if not most:
            yield new_line(start) + letters
        else:
            widths = [0.0] * len(paragraph)
            for index, advance in _advances(letters):
                widths[index] += advance
            hyphen = _advances(face.letters["-"])[0][1] if SOFT_HYPHEN in paragraph else 0.0
            for first, stop in wrapped(paragraph, widths, most, hyphen):
                line = paragraph[first:stop]
                if line.endswith(SOFT_HYPHEN) and paragraph[stop : stop + 1].strip():
                    line = line[:-1] + "-"
                letters = _letters(line, own and own[first:stop], face, right_to_left)
                yield new_line(start + first) + letters
        start += len(paragraph) + 1


def _letters(line: str, styles: Styles, face: Face, right_to_left: bool) -> bytes:
    """Its `Letter`s from left to right."""
    if (right_to_left or needs_shaping(line)) and face.can_shape():
        return b"".join(_shaped(line, styles, face, right_to_left))
    pairs = map(add, line, [*line[1:], ""])
    if not styles:
        return b"".join(map(face.letters.__getitem__, pairs))
    return b"".join(
        face.icon(icon) if icon else (face.bold if is_bold else face).letters[pair]
        for pair, (_, is_bold, icon) in zip(pairs, styles, strict=True)
    )


def _shaped(line: str, styles: Styles, face: Face, right_to_left: bool) -> Iterator[bytes]:
    """The line is shaped whole, so that letters join from one span to the next."""
    for index, name, x, y, advance in face.shaped(line.replace(ICON, _EM_SPACE), right_to_left):
        if styles and (icon := styles[index].icon):
            yield face.icon(icon, index)
        else:
            own = face.thickened if styles and styles[index].bold else face
            yield own.glyph(name).letter(advance, index, x, round(y))


def _advances(line: bytes) -> list[tuple[int, float]]:
    """For each of its `Letter`s, the index of its character, and how far it moves the pen."""
    letters = np.frombuffer(line, LETTER)
    pairs = enumerate(zip(letters["index"].tolist(), letters["advance"].tolist(), strict=True))
    return [(turn if index == IN_TURN else index, advance) for turn, (index, advance) in pairs]


def cluster_extents(line: str, face: Face) -> list[tuple[float, float]]:
    """For each character of one line as a reader counts them, the x of its start and of its end.

    The start is on the right where the text runs from right to left.
    """
    bounds, pen, runs_left = cluster_bounds(line), 0.0, is_right_to_left(line)
    sides: dict[int, tuple[float, float]] = {}
    for index, advance in _advances(_letters(line, None, face, runs_left)):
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
    return not text.isascii() and any(map(_is_shaped, text))


@lru_cache(maxsize=8192)
def _is_shaped(letter: str) -> bool:
    """From Hebrew to Khmer, the Arabic forms, and any mark that has no letter of its own."""
    return (
        "\u0590" <= letter < "\u1b80"
        or unicodedata.bidirectional(letter) in ("R", "AL")
        or unicodedata.category(letter) == "Mn"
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
