"""Lays text out as quads. Pillow draws each letter once, so changing text is cheap."""

from __future__ import annotations

import math
import unicodedata
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..ecs.fields import Array
from ..play.assets import Asset, AssetError
from .instances import QUAD, Atlas

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont

LARGEST = 256
"""Larger letters are drawn at this many pixels and scaled up."""
LINE_SPACING = 1.3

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
}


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

    def _lay_out(self, text: str, font: str, pixels: int, align: float) -> Layout:
        """`align` is 0 for flush left, 1 for flush right. `font` is a family or a path."""
        placed, ends, pitch = [], [], round(pixels * LINE_SPACING)
        lines = unicodedata.normalize("NFC", text).expandtabs(4).splitlines() or [""]
        for number, line in enumerate(lines):
            letters = [c for c in line if unicodedata.category(c) not in ("Cc", "Cf", "Cs")]
            x = 0.0
            for letter, following in zip(letters, [*letters[1:], ""], strict=False):
                if not letter.isspace():
                    placed.append((round(x), number, self._glyph(font, pixels, letter)))
                x += _advance(font, pixels, letter, following)
            ends.append(x)
        width = math.ceil(max(ends))
        quads = np.zeros(len(placed), QUAD)
        if placed:
            xs, rows, glyphs = zip(*placed, strict=True)
            lefts = np.array(xs) + np.round((width - np.array(ends)) * align)[list(rows)]
            baselines = -pitch * np.array(rows) - round(pixels * (LINE_SPACING + 0.72) / 2)
            origins = np.array([lefts, baselines, lefts, baselines]).T
            quads["corners"] = origins + [glyph.corners for glyph in glyphs]
            quads["texels"] = [glyph.texels for glyph in glyphs]
        return Layout(quads, np.array([g.page for *_, g in placed]), width, pitch * len(lines))

    def _draw_glyph(self, font: str, pixels: int, letter: str) -> _Glyph:
        from PIL import Image, ImageDraw

        face = _face_with(font, pixels, letter)
        left, top, right, bottom = map(int, face.getbbox(letter, anchor="ls"))
        left, top, right, bottom = left - 1, top - 1, right + 1, bottom + 1  # room to filter in
        width, height = right - left, bottom - top
        mask = Image.new("L", (width, height))
        ImageDraw.Draw(mask).text((-left, -top), letter, 255, face, anchor="ls")
        picture = np.full((height, width, 4), 255, np.uint8)
        picture[..., 3] = np.asarray(mask)
        page, x, y = self.atlas.spot((font, pixels, letter), lambda: picture)
        return _Glyph(page, (left, -top, right, -bottom), (x, y, x + width, y + height))


_typesetter = Typesetter()


def typesetter() -> Typesetter:
    """The shared one. It starts afresh when its first page is full, which bounds its memory."""
    global _typesetter
    if len(_typesetter.atlas.pages) > 1:
        _typesetter = Typesetter()
    return _typesetter


def font_key(font: str) -> str:
    return str(font.path) if isinstance(font, Asset) else font


@lru_cache(maxsize=65536)
def _advance(font: str, pixels: int, letter: str, following: str) -> float:
    face = _face_with(font, pixels, letter)
    return face.getlength(letter + following) - face.getlength(following)  # kerning included


def _face_with(font: str, pixels: int, letter: str) -> FreeTypeFont:
    return _face(next((f for f in (font, "sans", "wide") if _has(f, letter)), font), pixels)


@lru_cache(maxsize=65536)
def _has(font: str, letter: str) -> bool:
    face = _face(font, 24)
    return letter.isspace() or bytes(face.getmask(letter)) != bytes(face.getmask("\uffff"))


@lru_cache(maxsize=256)
def _face(font: str, pixels: int) -> FreeTypeFont:
    from PIL import ImageFont

    file = _installed(font) if font in _FAMILIES else font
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
