"""Text on the HUD or in the world, and the fonts that it may name."""

from __future__ import annotations

from dataclasses import KW_ONLY
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import Annotated, Any

from ...dynamics.screen import known_anchor
from ...ecs.component import Component
from ...ecs.declarations import saved_as
from ...ecs.errors import InvalidValueError
from ...ecs.vector import Vec2
from .. import exported
from ..assets import AssetError, find_asset, stamp
from ..fields import Opacity, Size
from .colors import WHITE, Color, OptionalColor

MAX_TEXT = 20_000
FONT_FAMILIES = ("sans", "bold", "mono")


def as_text(label: str, value: Any) -> str:
    text = str(value)
    if len(text) > MAX_TEXT:
        raise InvalidValueError(f"{label} holds at most {MAX_TEXT:,} characters, not {len(text):,}")
    return text


def known_font(label: str, name: Any) -> str:
    if name in FONT_FAMILIES:
        return str(name)
    asset = find_asset(name, "font", also=FONT_FAMILIES)
    _try_font(asset.path, stamp(asset.path))
    return asset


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
    if name not in (None, "left", "center", "right"):
        raise InvalidValueError(f'{label} must be "left", "center" or "right", not {name!r}')
    return name


def _anchor_or_none(label: str, name: Any) -> str | None:
    return None if name is None else known_anchor(label, name)


@saved_as("Text")
class Text(Component):
    """Plain `text`: on the HUD, or at the entity's `Position` if it has one.

    On the HUD, `anchor` is a place on the screen (top left unless given), and texts that share one
    are stacked in entity order. At a position, it is the point of the text that sits there (its
    middle unless given). `size` and `offset` are in screen units; give `height` in metres for
    letters that grow with the zoom instead. `font` is `"sans"`, `"bold"`, `"mono"` or a file. An
    unreadable or missing font raises `AssetError`.
    """

    text: Annotated[str, as_text] = ""
    anchor: Annotated[str | None, _anchor_or_none] = None
    _: KW_ONLY
    size: Size = 18.0
    color: Color = WHITE
    """Of the letters."""
    font: Annotated[str, known_font] = "sans"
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
    align: Annotated[str | None, _alignment] = None
    """`"left"`, `"center"` or `"right"`. By default, lines keep to the anchor's side."""
