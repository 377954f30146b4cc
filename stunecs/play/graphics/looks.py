"""How entities look, and where they are drawn. Higher `z` is in front."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, final

from ...dynamics.components import Position
from ...dynamics.screen import known_anchor
from ...ecs.checks import optional, positive
from ...ecs.component import Component
from ...ecs.declarations import saved_as
from ...ecs.errors import InvalidValueError
from ...ecs.fields import Array
from ...ecs.required_components import bring
from ...ecs.resources import table_of
from ...ecs.vector import Vec2
from ...rigid.shapes import Shape, as_shape
from .. import exported
from ..assets import AssetError, find_asset, stamp
from ..fields import Opacity, Size
from ..hierarchy import generations
from .colors import WHITE, Color, OptionalColor
from .sprites import as_sheet

if TYPE_CHECKING:
    from ...world import World

MAX_TEXT = 20_000
FONT_FAMILIES = ("sans", "bold", "mono")


def _shape_or_none(label: str, value: Any) -> Shape | None:
    return None if value is None else as_shape(label, value)


@saved_as("Look")
class Look(Component):
    """Draws a shape in a colour: its own `shape`, or else the collider's, or else a dot.

    `outline_width` and the dot's radius `dot` are in screen units, so they stay readable at
    any zoom. A line shape, such as a `Segment`, is drawn in `color`, `outline_width` wide.
    """

    shape: Annotated[Shape | Sequence[Shape] | None, _shape_or_none] = None
    color: OptionalColor = WHITE
    _: KW_ONLY
    outline: OptionalColor = None
    """The colour of its edge, if it has one."""
    outline_width: Size = 2.0
    opacity: Opacity = 1.0
    """From 0, unseen, to 1."""
    z: float = 0.0
    """Higher is drawn in front."""
    scale: Size = 1.0
    """Multiplies the size of what is drawn."""
    dot: Size = 9.0
    texture: Annotated[Any, optional(as_sheet)] = None
    """An image, as for a `Sprite`, that is repeated across the shape. `color` multiplies it."""
    texture_size: Annotated[float, positive] = 1.0
    """The width of one repeat, in metres."""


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


@saved_as("Hidden")
@final
class Hidden(Component):
    """Nothing is drawn for the entity, or for its children."""


@saved_as("Parallax")
class Parallax(Component):
    """Scrolls by the shares `x` and `y` of the camera's motion: 0 is the sky, 1 is the world.

    With `repeat`, its sprite is repeated sideways without end, and with `repeat_y` up and down.
    """

    x: float = 0.5
    y: float = 0.5
    _: KW_ONLY
    repeat: bool = False
    repeat_y: bool = False


@saved_as("SortByY")
class SortByY(Component):
    """Of the looks and sprites at one `z` that have this, the lower on the screen is in front.

    It is sorted by the point `offset` metres above its position. Its children go with it.
    """

    offset: float = 0.0


def shown_rows(world: World) -> Array:
    """For each row, whether neither its entity nor an ancestor is `Hidden`."""
    shown = ~table_of(world).mask(Hidden)
    for children, parents in generations(world):
        shown[children] &= shown[parents]
    return shown


bring(Position, along_with=[Look])
