"""A menu: the short way to a panel with a title and a list of buttons."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import KW_ONLY
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from ...ecs.checks import Check, positive, whole
from ...ecs.component import fields_of
from ...ecs.declarations import saved_as
from ...ecs.errors import InvalidTypeError, InvalidValueError
from ...ecs.resources import table_of
from ...ecs.scope import rows_in_play
from ...ecs.vector import Vec2
from ..fields import Size
from ..graphics.colors import CLEAR, Color, OptionalColor
from ..graphics.looks import Hidden
from ..graphics.text import Text, as_text
from ..timing.timers import Call, Callback, as_call, as_call_or_none
from .boxes import LINE, Box, letters, natural_size, panel_box
from .style import Pinned, Style, Styling, Theme
from .widgets import Button, Panel, Widget

if TYPE_CHECKING:
    from ...world import World

_PART = 2**40
"""The key of a menu's part is the menu's entity plus a multiple of this."""

# As multiples of the letters' size:
_ROW, _TITLE, _UNDER_TITLE, _LETTER, _PADDING = 1.8, 1.7, 0.8, 0.66, 0.7


def checked_items(label: str, items: Any, check: Check = as_call) -> tuple[tuple[str, Any], ...]:
    """Labels with their callbacks."""
    pairs = items.items() if isinstance(items, Mapping) else items
    try:
        pairs = [(words, callback) for words, callback in pairs]
    except (TypeError, ValueError):
        raise InvalidTypeError(f"{label} must map labels to functions, not {items!r}") from None
    if not pairs:
        raise InvalidValueError(f"{label} needs at least one item")
    return tuple((as_text(label, words), check(f"the item {words!r}", f)) for words, f in pairs)


@saved_as("Menu")
class Menu(Styling):
    """A list of `{label: callback}` on the HUD, `offset` from the middle of the screen.

    Up, down, the wheel and the mouse select; Enter, Space, a click and the pad's A choose.
    Escape and the pad's B call `back`. Of several menus, only the newest is shown and works.
    One that is too long for the screen, or for `rows`, scrolls. It is a `Panel` of `Button`s,
    and takes a `Style` as they do.
    """

    _takes_style = True

    items: Annotated[Mapping[str, Callback] | Any, checked_items]
    """From each label to `fn(world)`, or to `(fn, a, b)` for `fn(world, a, b)`."""
    title: Annotated[str, as_text] = ""
    """Stands above the items."""
    _: KW_ONLY
    back: Annotated[Callback | None, as_call_or_none] = None
    selected: Annotated[int, partial(whole, low=0)] = 0
    """The number of the item, from 0."""
    size: Annotated[float, positive] = 22.0
    """Of the letters, in screen units."""
    color: Color = "#e8ecf4"
    """Of the letters."""
    accent: Color = "#ffc857"
    """The colour of the selected item."""
    backdrop: OptionalColor = "#10141fee"
    """The colour of the panel."""
    offset: Vec2 = Vec2()
    width: Size = 0.0
    """In screen units. 0 fits the labels."""
    rows: Annotated[int, partial(whole, low=0)] = 0
    z: float = 1000.0
    """Higher is drawn in front."""
    _scrolled: Size = 0.0
    """In rows."""
    _pinned: Pinned = ()

    @property
    def labels(self) -> tuple[str, ...]:
        """What the items say, from the top."""
        return tuple(label for label, _ in _pairs(self))

    @classmethod
    def _prepare(cls, world: World) -> None:
        Widget._prepare(world)


Menu._style_fields = {
    field.name: field for field in fields_of(Menu) if field.name in Style._style_fields
}


def _pairs(menu: Menu) -> tuple[tuple[str, Call], ...]:
    pairs: Any = menu.items
    return tuple(pairs)


def active_menu_entity(world: World) -> int:
    if Menu in table_of(world).stores:
        for entity in table_of(world).entities[rows_in_play(world, Menu)[::-1]].tolist():
            if not world.has(entity, Hidden):
                return int(entity)
    return 0


def menu_box(entity: int, menu: Menu, theme: Theme, screen: Vec2) -> Box:
    """The panel that a menu stands for. Its last child is the panel of its buttons.

    The parts are on no entities, so that a menu is one entity to queries, saves and replays.
    """
    theme = theme.under(menu).by_default(size=menu.size, z=menu.z)
    if "fill" not in theme.given and not theme.button:  # plain rows, which need no gaps
        theme = theme.by_default(fill=CLEAR, gap=0.0)
    size = theme.size
    padding = _PADDING * size if theme.padding is None else theme.padding
    rows = Box(entity + 2 * _PART, 0, Panel(), theme, Vec2())
    buttons = []
    for number, (label, callback) in enumerate(_pairs(menu), 4):
        button = Button(label, callback, height=size * (_ROW + LINE * label.count("\n")))
        width, height = natural_size(button, theme)
        room = Vec2(0 if menu.width else width, height)
        buttons.append(Box(entity + number * _PART, 0, button, theme, room))
    heading = []
    if lines := menu.title.splitlines():
        font = theme.given.get("font", "bold")
        title = Text(menu.title, "top", size=_TITLE * size, color=theme.color, font=font)
        height = size * (LINE * _TITLE * len(lines) + _UNDER_TITLE) - rows.gap
        width = _TITLE * size * letters(menu.title, font)
        heading.append(Box(entity + 3 * _PART, 0, title, Theme(), Vec2(width, height)))
    pitch, above = row_pitch(rows), sum(box.size.y + rows.gap for box in heading)
    room_for_rows = screen.y - 2 * abs(menu.offset.y) - above - 3 * padding + rows.gap
    count = menu.rows or max(int(room_for_rows / pitch), 1)
    rows.part.max_height = count * pitch - rows.gap + 1e-6  # the last term is for rounding
    longest = max(12, *map(len, menu.labels), *(_TITLE * len(line) for line in lines))
    panel = Panel(width=menu.width or _LETTER * size * longest + 4 * padding, back=menu.back)
    root = Box(entity + _PART, 0, panel, theme, Vec2(), has_backdrop=True, padding=padding)
    return panel_box(root, [*heading, panel_box(rows, buttons)])


def row_pitch(rows: Box) -> float:
    """From one button of a menu to the next."""
    size: float = rows.theme.size
    return max(_ROW * size, rows.theme.least_target) + rows.gap
