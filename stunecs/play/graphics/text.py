"""Text on the HUD or in the world, and the fonts that it may name."""

from __future__ import annotations

from dataclasses import KW_ONLY
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias, get_args

from ...dynamics.screen import Anchor, known_anchor
from ...ecs.checks import fraction
from ...ecs.component import Component
from ...ecs.declarations import saved_as
from ...ecs.errors import InvalidValueError
from ...ecs.vector import Vec2
from .. import exported
from ..assets import AssetError, find_asset, stamp
from ..fields import Opacity, Size
from .bitmap_fonts import is_bitmap_font, read_bitmap_font
from .colors import WHITE, Color, OptionalColor

Align: TypeAlias = Literal["left", "center", "right"]
FontFamily: TypeAlias = Literal["sans", "bold", "mono"]

MAX_TEXT = 20_000
FONT_FAMILIES: tuple[str, ...] = get_args(FontFamily)


def as_text(label: str, value: Any) -> str:
    text = str(value)
    if len(text) > MAX_TEXT:
        raise InvalidValueError(f"{label} holds at most {MAX_TEXT:,} characters, not {len(text):,}")
    return text


def known_font(label: str, name: Any) -> str:
    if name in FONT_FAMILIES:
        return str(name)
    asset = find_asset(name, "font", also=FONT_FAMILIES)
    if is_bitmap_font(asset.path):
        read_bitmap_font(asset.path)
    else:
        _try_font(asset.path, stamp(asset.path))
    return asset


Font: TypeAlias = Annotated[FontFamily | str, known_font]
"""A component's font field: a family, or the name of a file."""


@lru_cache(maxsize=256)
def _try_font(path: Path, version: object) -> None:
    if exported.IN_BROWSER:
        exported.notes_on(path, "font")
        return
    from PIL import ImageFont

    try:
        ImageFont.truetype(BytesIO(path.read_bytes()), 24).getmask("a")
    except OSError as error:
        raise AssetError(f"{path} cannot be read as a font: {error}") from None


def _alignment(label: str, name: Any) -> Any:
    if name not in (None, *get_args(Align)):
        raise InvalidValueError(f'{label} must be "left", "center" or "right", not {name!r}')
    return name


def _anchor_or_none(label: str, name: Any) -> Anchor | None:
    return None if name is None else known_anchor(label, name)


@saved_as("Text")
class Text(Component):
    """`text`, a string or a `Markup`: on the HUD, or at the entity's `Position` if it has one.

    On the HUD, `anchor` is a place on the screen (top left unless given), and texts that share one
    are stacked in entity order. At a position, it is the point of the text that sits there (its
    middle unless given). `size` and `offset` are in screen units; give `height` in metres for
    letters that grow with the zoom instead. `font` is `"sans"`, `"bold"`, `"mono"` or a file:
    TrueType, OpenType or BMFont. An unreadable or missing font raises `AssetError`.
    """

    text: Annotated[str, as_text] = ""
    anchor: Annotated[Anchor | None, _anchor_or_none] = None
    _: KW_ONLY
    size: Size = 18.0
    color: Color = WHITE
    """Of the letters."""
    font: Font = "sans"
    offset: Vec2 = Vec2()
    backdrop: OptionalColor = None
    """The colour of a panel behind it."""
    opacity: Opacity = 1.0
    """From 0, unseen, to 1."""
    z: float = 0.0
    """Higher is drawn in front."""
    height: Size = 0.0
    width: Size = 0.0
    """Longer lines wrap, unless it is 0. In screen units, or in metres with a `height`."""
    align: Annotated[Align | None, _alignment] = None
    """`"left"`, `"center"` or `"right"`. By default, lines keep to the anchor's side."""
    reveal: Annotated[float, fraction] = 1.0
    """The share of its characters that is shown, from 0 to 1. The rest keep their room."""
