"""How entities look, and where they are drawn. Higher `z` is in front."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import TYPE_CHECKING, Annotated, Any, final

from ...dynamics.components import Position
from ...ecs.checks import optional, positive
from ...ecs.component import Component
from ...ecs.declarations import saved_as
from ...ecs.fields import Array
from ...ecs.required_components import bring
from ...ecs.resources import table_of
from ...rigid.shapes import Shape, as_shape
from ..fields import Opacity, Size
from ..hierarchy import generations
from .colors import WHITE, OptionalColor
from .sprites import as_sheet

if TYPE_CHECKING:
    from ...world import World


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
