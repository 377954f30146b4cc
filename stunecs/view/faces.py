"""A font at one size: its measures, and its glyphs, each drawn into an atlas when first needed."""

from __future__ import annotations

import math
import sys
import unicodedata
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..ecs.fields import Array
from ..play.graphics.bitmap_fonts import BitmapFont
from ..play.graphics.markup import Icon
from .instances import Atlas
from .records import IN_TURN, NEW_LINE, NO_INK, UNTINTED, Letter

if sys.platform == "emscripten":
    from .web import fonts as fonts
else:
    from .desktop import fonts as fonts

LARGEST = 256
"""Larger letters are drawn at this many pixels and scaled up."""
LINE_SPACING = 1.3

_CAPITALS = 0.72  # of the size: how high they are in most fonts
_BODY = 1.15  # of the size: from an ascender's top to a descender's foot
_OVERSAMPLING = 8
_MOST_PAIRS = 65536


class Glyph(NamedTuple):
    """The first fields of a `Letter`. Its sides are pixels from the pen on the baseline, y up."""

    left: float = 0.0
    top: float = 0.0
    right: float = 0.0
    bottom: float = 0.0
    texel_left: int = 0
    texel_top: int = 0
    texel_right: int = 0
    texel_bottom: int = 0
    page: int = NO_INK

    def letter(self, advance: float, index: int = IN_TURN, x: float = 0.0, y: float = 0.0) -> bytes:
        """The bytes of a `Letter` that shows it, and moves the pen by `advance`."""
        return _PACK(*self, index, x, y, advance, UNTINTED, False)


_PACK = Letter.struct().pack
_BLANK, _LINE_BREAK = Glyph(), Glyph(page=NEW_LINE)


def new_line(start: int) -> bytes:
    """The `Letter` that begins a line, at that index in its text."""
    return _LINE_BREAK.letter(0.0, start)


class _Letters(dict[str, bytes]):
    """Makes each on first use. Being a dict, it is read with no call of a Python function."""

    def __init__(self, make: Callable[[str], bytes]) -> None:
        self._make = make

    def __missing__(self, pair: str) -> bytes:
        if len(self) > _MOST_PAIRS:
            self.clear()
        letter = self[pair] = self._make(pair)
        return letter


Shaped = tuple[int, Any, float, float, float]
"""A glyph of a shaped line: its character's index, its name, its offset in x and y, its advance."""


class Face:
    """A TrueType or OpenType font, which the host draws at exactly this size."""

    is_crisp = False
    """Whether it is pixel art, which is scaled by whole numbers and never smoothed."""

    def __init__(self, atlas: Atlas, font: str, size: int, is_thickened: bool = False) -> None:
        self._atlas, self._font, self.size = atlas, font, size
        self.pitch = round(size * LINE_SPACING)
        self.baseline = round(size * (LINE_SPACING + _CAPITALS) / 2)
        """Down from the top of the line."""
        self._thickening = max(round(size / 24), 1) * (is_thickened and font != "bold")
        self.letters = _Letters(self._letter)
        """By a character and any that follows it, the first one's `Letter`, with their kerning."""
        self._glyphs: dict[Any, Glyph] = {}

    @cached_property
    def bold(self) -> Face:
        if self._font in ("sans", "bold"):
            return Face(self._atlas, "bold", self.size)
        return self.thickened

    @cached_property
    def thickened(self) -> Face:
        """Bold for a font that comes in one weight: each glyph is smeared to the right."""
        return type(self)(self._atlas, self._font, self.size, True)

    def can_shape(self) -> bool:
        return fonts.can_shape(self._font)

    def shaped(self, line: str, right_to_left: bool) -> Iterator[Shaped]:
        """From left to right."""
        return fonts.shaped(line, right_to_left, self._font, self.size)

    def glyph(self, name: Any) -> Glyph:
        """By a name that `shaped` gave."""
        if name not in self._glyphs:
            picture, left, top = self._picture(*name)
            self._glyphs[name] = self._stored(name, picture, left, top) if picture.size else _BLANK
        return self._glyphs[name]

    def icon(self, icon: Icon, index: int = IN_TURN) -> bytes:
        """As high as the letters, in the middle of the line. Pixel art grows by whole numbers."""
        height, width = (pixels := icon.pixels()).shape[:2]
        scale = min(_BODY * self.size, self.pitch) / height
        if not icon.smooth and height <= self.pitch:
            scale = self.pitch // height
        skip = math.ceil(max(width, height) / (2 * LARGEST))
        pixels = pixels[::skip, ::skip]
        page, x, y = self._atlas.spot((pixels.shape, pixels.tobytes()), lambda: pixels)
        texels = x, y, x + pixels.shape[1], y + pixels.shape[0]
        gap, top = round(self.size / 16), self.baseline - (self.pitch - height * scale) // 2
        glyph = Glyph(gap, top, gap + width * scale, top - height * scale, *texels, page)
        return glyph.letter(math.ceil(width * scale) + 2 * gap, index)

    def _letter(self, pair: str) -> bytes:
        if unicodedata.category(letter := pair[0]) == "Cf":
            return _BLANK.letter(0.0)
        glyph = _BLANK if letter.isspace() else self.glyph((self._font, letter))
        extra = self._thickening * (self._font != "mono")
        return glyph.letter(self._advance(letter, pair[1:]) + extra)

    def _advance(self, letter: str, following: str) -> float:
        return fonts.advance(self._font, self.size, letter, following)

    def _picture(self, font: str, glyph: Any) -> tuple[Array, int, int]:
        """A mask or RGBA bytes, and their left and top."""
        return fonts.coverage(font, self.size, glyph)

    def _stored(self, name: Any, picture: Array, left: int, top: int) -> Glyph:
        height, width = picture.shape[:2]
        padded = np.zeros((height + 2, width + 2 + self._thickening, 4), np.uint8)  # to filter in
        if picture.ndim == 2:
            padded[..., :3] = 255
            padded[1:-1, 1 : width + 1, 3] = picture
        else:
            padded[1:-1, 1 : width + 1] = picture
        for _ in range(self._thickening):
            smeared = np.maximum(padded[:, 1:], padded[:, :-1])
            if self.is_crisp:  # a gap of one pixel stays open, or a small letter would be a blot
                is_gap = padded[:, 2:] > padded[:, 1:-1]
                smeared[:, :-1][is_gap] = padded[:, 1:-1][is_gap]
            padded[:, 1:] = smeared
        page, x, y = self._atlas.spot((self, name), lambda: padded)
        height, width = padded.shape[:2]
        texels = x, y, x + width, y + height
        return Glyph(left - 1, top + 1, left - 1 + width, top + 1 - height, *texels, page)


class PixelFace(Face):
    """A pixel font in a TrueType or OpenType file, at the size of its grid.

    It is drawn larger and then sampled, since each host would hint and smooth it in its own way.
    """

    is_crisp = True

    def shaped(self, line: str, right_to_left: bool) -> Iterator[Shaped]:
        large = fonts.shaped(line, right_to_left, self._font, self.size * _OVERSAMPLING)
        for index, name, x, y, advance in large:
            yield index, name, x / _OVERSAMPLING, y / _OVERSAMPLING, advance / _OVERSAMPLING

    def _advance(self, letter: str, following: str) -> float:
        large = fonts.advance(self._font, self.size * _OVERSAMPLING, letter, following)
        return round(large / _OVERSAMPLING)

    def _picture(self, font: str, glyph: Any) -> tuple[Array, int, int]:
        mask, left, top = fonts.coverage(font, self.size * _OVERSAMPLING, glyph)
        middle = _OVERSAMPLING // 2
        column, row = (middle - left) % _OVERSAMPLING, (middle + top) % _OVERSAMPLING
        samples = mask[row::_OVERSAMPLING, column::_OVERSAMPLING] > 127
        left, top = (left + column) // _OVERSAMPLING, (top - row + middle) // _OVERSAMPLING
        return samples * np.uint8(255), left, top


class BitmapFace(Face):
    """A BMFont, at the size that it was made in. What it lacks comes from "sans"."""

    def __init__(self, atlas: Atlas, font: BitmapFont, is_thickened: bool = False) -> None:
        super().__init__(atlas, "sans", min(font.size, LARGEST), is_thickened)
        self._bitmaps, self.is_crisp = font, font.is_crisp
        self.size, self.pitch, self.baseline = font.size, font.line_height, font.base
        size = min(font.size, math.ceil(font.line_height / _BODY), LARGEST)
        self._spare = Face(atlas, "sans", size)

    @cached_property
    def bold(self) -> Face:
        return self.thickened

    @cached_property
    def thickened(self) -> Face:
        return BitmapFace(self._atlas, self._bitmaps, True)

    def shaped(self, line: str, right_to_left: bool) -> Iterator[Shaped]:
        """Its own letters, in the shaped order. Arabic must join, so it comes from the spare."""
        last = -1
        for index, *shaped in self._spare.shaped(line, right_to_left):
            letter = line[index]
            if letter not in self._bitmaps.letters or unicodedata.bidirectional(letter) == "AL":
                yield index, *shaped  # type: ignore[misc]
            elif index != last:
                yield index, ("sans", letter), 0.0, 0.0, self._advance(letter, "")
            last = index

    def _own(self, letter: Any) -> str | None:
        """Many bitmap fonts have only one case, or only one kind of space."""
        if not isinstance(letter, str):
            return None
        choices = letter, " " if letter.isspace() else letter.swapcase()
        return next((one for one in choices if one in self._bitmaps.letters), None)

    def _advance(self, letter: str, following: str) -> float:
        if (own := self._own(letter)) is None:
            return self._spare._advance(letter, "")
        kerning = self._bitmaps.kerning.get(own + following, 0.0)
        return self._bitmaps.letters[own].advance + kerning

    def _picture(self, font: str, glyph: Any) -> tuple[Array, int, int]:
        if (own := self._own(glyph)) is None:
            return self._spare._picture(font, glyph)
        letter = self._bitmaps.letters[own]
        return self._bitmaps.picture_of(letter), letter.left, self.baseline - letter.top
