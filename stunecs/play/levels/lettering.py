"""Tiled's text objects: as `Text`, or as a picture where that cannot show their style."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ...dynamics.screen import ANCHORS, known_anchor
from ..exported import IN_BROWSER
from ..graphics.sprites import Sprite
from ..graphics.text import Text, as_text
from .documents import Node
from .figures import stretched, vec
from .layers import Layer

_DETAIL = 4  # pixels of a picture to one of the map
_MOST_PIXELS = 2048


def text_looks(
    words: Node, layer: Layer, middle: complex, size: complex, turn: complex
) -> Callable[[], list[object]]:
    row = words.choice("valign", ("top", "center", "bottom"), "top")
    column = words.choice("halign", ("left", "center", "right", "justify"), "left")
    sides = f"{row}-{column}".replace("justify", "left").replace("center", "").strip("-")
    anchor = known_anchor("anchor", sides or "center")
    side = complex(*ANCHORS[anchor])
    color, height = words.color("color") or "#000000", words.number("pixelsize", 16) * layer.scale
    is_plain = turn == 1 and not any(map(words.flag, ("italic", "underline", "strikeout")))
    is_plain &= column != "justify" and words.flag("kerning", True)
    is_plain = IN_BROWSER or (is_plain and not _font(words, 16))  # drawing it needs Pillow
    style: dict[str, Any] = {"opacity": layer.opacity, "z": layer.z}

    def looks() -> list[object]:
        if is_plain or not (size.real and size.imag and height):
            font, width = "bold" if words.flag("bold") else "sans", size.real * words.flag("wrap")
            text = Text(words.text("text"), anchor, color=color, font=font, **style)
            text.height, text.width = height, width
            return layer.shown(middle + stretched(side, size) / 2, text)
        scale = min(_DETAIL / layer.scale, _MOST_PIXELS / max(size.real, size.imag, height))
        picture = _drawn(words, size * scale, max(height * scale, 1), side, color)
        return layer.shown(middle, Sprite(picture, *vec(size), smooth=True, **style))

    return looks


def _font(words: Node, height: float) -> Any:
    """The machine's font whose file is named after the family, or None."""
    from PIL import ImageFont

    family = words.text("fontfamily")
    for name in (family, family.replace(" ", "")) if re.fullmatch(r"[\w -]+", family) else ():
        with suppress(OSError):
            return ImageFont.truetype(name, height)
    return None


def _drawn(words: Node, size: complex, height: float, side: complex, color: str) -> Any:
    from PIL import Image, ImageDraw, ImageFont

    font, lines = _font(words, height) or ImageFont.load_default(height), []
    wrapped: set[int] = set()
    for paragraph in as_text("a text", words.text("text")).split("\n"):
        first, *others = paragraph.split(" ") if words.flag("wrap") else [paragraph]
        lines.append(first)
        for word in others:
            fits = font.getlength(longer := f"{lines[-1]} {word}") <= size.real
            lines[-1:] = [longer] if fits else [lines[-1], word]
            wrapped |= set() if fits else {len(lines) - 2}
    mask = Image.new("L", (int(size.real) + 1, int(size.imag) + 1))
    top, slant = (
        (1 - side.imag) / 2 * (size.imag - 1.2 * height * len(lines)),
        0.2 * words.flag("italic"),
    )
    for number, line in enumerate(lines):
        if not -1.2 * height < (y := top + 1.2 * height * number) < size.imag:
            continue
        pen = ImageDraw.Draw(strip := Image.new("L", (mask.width, int(1.2 * height) + 1)))
        left = (1 + side.real) / 2 * (size.real - (length := font.getlength(line)))
        is_justified = number in wrapped and " " in line and words.text("halign") == "justify"
        spare, x = (size.real - length) / line.count(" ") if is_justified else 0, left
        for part in re.findall(r"[^ ]* |[^ ]+", line) if words.flag("kerning", True) else line:
            if x < size.real:
                pen.text((x, 0), part, 255, font, stroke_width=height / 40 * words.flag("bold"))
            x += font.getlength(part) + spare * part.endswith(" ")
        for style, level in (("underline", 1.05 * height), ("strikeout", 0.7 * height)):
            if words.flag(style):
                pen.rectangle((left, level, x, level + height / 16), 255)
        shear = 1, slant, -slant * height, 0, 1, 0
        mask.paste(strip.transform(strip.size, Image.Transform.AFFINE, shear), (0, int(y)))
    picture = Image.new("RGBA", mask.size, f"{color[:7]}00")
    picture.paste(color, mask=mask)
    return picture
