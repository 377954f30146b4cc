"""Finds the machine's fonts, and measures and draws their letters with Pillow."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ...ecs.fields import Array
from ...play.assets import AssetError
from . import shaping

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont

# The first that is installed is used: Linux, Windows and macOS each have one.
_FAMILIES = {
    "sans": ("DejaVuSans", "NotoSans-Regular", "LiberationSans-Regular", "segoeui", "Arial"),
    "bold": ("DejaVuSans-Bold", "NotoSans-Bold", "LiberationSans-Bold", "segoeuib", "Arial Bold"),
    "mono": (
        "DejaVuSansMono",
        "NotoSansMono-Regular",
        "LiberationMono-Regular",
        "consola",
        "Menlo",
    ),
    "wide": (
        "NotoSansCJK-Regular",
        "DroidSansFallbackFull",
        "wqy-microhei",
        "msyh",
        "Arial Unicode",
    ),
    "korean": ("NotoSansKR-Regular", "NanumGothic", "malgun", "AppleSDGothicNeo"),
    "arabic": ("NotoSansArabic-Regular", "segoeui", "GeezaPro"),
    "hebrew": ("NotoSansHebrew-Regular", "segoeui", "ArialHB"),
    "indic": ("NotoSansDevanagari-Regular", "Lohit-Devanagari", "Nirmala", "Kohinoor"),
    "thai": ("NotoSansThai-Regular", "LeelawUI", "Thonburi"),
}
_FALLBACKS = [family for family in _FAMILIES if family not in ("bold", "mono")]


def forget_fonts() -> None:
    for remembered in (_has, _missing_glyph, _face):
        remembered.cache_clear()
    shaping.forget_fonts()


def load_families() -> None:
    """Find the machine's fonts, and import what reads them."""
    for family in _FAMILIES:
        _installed(family)
    shaping.load()


def can_shape(font: str) -> bool:
    return bool(_file(font))


def shaped(
    line: str, right_to_left: bool, font: str, pixels: int
) -> Iterator[tuple[int, tuple[str, int], float, float, float]]:
    """From left to right: each glyph's index in `line`, font and name, offset, and advance."""
    return shaping.shaped(line, right_to_left, pixels, partial(_file_with, font))


def coverage(font: str, pixels: int, glyph: str | int) -> tuple[Array, int, int]:
    """The mask, left and top of a letter of a font, or of a numbered glyph of a file."""
    if not isinstance(glyph, str):
        return shaping.coverage(font, pixels, glyph)
    mask, (left, top) = _face_with(font, pixels, glyph).getmask2(glyph, "L", anchor="ls")
    return np.frombuffer(bytes(mask), np.uint8).reshape(mask.size[::-1]), left, -top


def advance(font: str, pixels: int, letter: str, following: str) -> float:
    face = _face_with(font, pixels, letter)
    return face.getlength(letter + following) - face.getlength(following)  # kerning included


def _face_with(font: str, pixels: int, letter: str) -> FreeTypeFont:
    return _face(_font_with(font, letter), pixels)


def _font_with(font: str, letter: str) -> str:
    return next((one for one in (font, *_FALLBACKS) if _has(one, letter)), font)


def _file(font: str) -> str | None:
    return _installed(font) if font in _FAMILIES else font


def _file_with(font: str, letter: str) -> str:
    return _file(_font_with(font, letter)) or _file(font) or ""


@lru_cache(maxsize=65536)
def _has(font: str, letter: str) -> bool:
    return letter.isspace() or bytes(_face(font, 24).getmask(letter)) != _missing_glyph(font)


@lru_cache(maxsize=256)
def _missing_glyph(font: str) -> bytes:
    return bytes(_face(font, 24).getmask("\uffff"))


@lru_cache(maxsize=256)
def _face(font: str, pixels: int) -> FreeTypeFont:
    from PIL import ImageFont

    file = _file(font)
    try:
        face: Any = (
            ImageFont.truetype(file, pixels, layout_engine=ImageFont.Layout.BASIC)
            if file
            else ImageFont.load_default(pixels)
        )
    except OSError as error:
        raise AssetError(f"{file} cannot be read as a font: {error}") from None
    result: FreeTypeFont = face
    return result


@cache
def _installed(family: str) -> str | None:
    """The file of a family, or None to use the small font that comes with Pillow."""
    from PIL import ImageFont

    for name in _FAMILIES[family]:
        try:
            return str(ImageFont.truetype(name).path)
        except OSError:
            continue
    return None
