"""Menus, worked by keys, mouse or gamepad. Their layout needs no font, so they work headless."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from ...ecs.checks import any_number, finite, positive, vector, whole
from ...ecs.component import Component
from ...ecs.declarations import listed_as, saved_as, world_processor
from ...ecs.errors import InvalidTypeError, InvalidValueError
from ...ecs.processor import TickingProcessor
from ...ecs.resources import InternalResource, table_of
from ...ecs.scope import rows_in_play
from ...ecs.vector import Vec2
from ..fields import Size
from ..graphics.colors import Color, OptionalColor
from ..graphics.looks import Hidden
from ..graphics.text import as_text
from ..timing.timers import Call, Callback, as_call, as_call_or_none

if TYPE_CHECKING:
    from ...world import World

CHOOSE = ("enter", "space", "pad_a", "pad_start")
BACK = ("escape", "pad_b")
_WAYS = {-1: ("up", "key_w", "pad_up", "stick_up"), 1: ("down", "key_s", "pad_down", "stick_down")}
REPEAT_AFTER, REPEAT_EVERY = 0.4, 0.09

# As multiples of the letters' size:
ROW_HEIGHT = 1.8
TITLE_SIZE = 1.7
_LETTER_WIDTH = 0.66
_PADDING = 0.7


def _items(label: str, items: Any) -> tuple[tuple[str, Call], ...]:
    pairs = items.items() if isinstance(items, Mapping) else items
    try:
        pairs = [(words, callback) for words, callback in pairs]
    except (TypeError, ValueError):
        raise InvalidTypeError(f"{label} must map labels to functions, not {items!r}") from None
    if not pairs:
        raise InvalidValueError(f"{label} needs at least one item")
    return tuple((as_text(label, words), as_call(f"the item {words!r}", f)) for words, f in pairs)


@saved_as("Menu")
class Menu(Component):
    """A list of `{label: callback}` on the HUD, `offset` from the middle of the screen.

    Up, down, the wheel and the mouse select; Enter, Space, a click and the pad's A choose.
    Escape and the pad's B call `back`. Of several menus, only the newest is shown and works.
    One that is too long for the screen, or for `rows`, scrolls.
    """

    items: Annotated[Mapping[str, Callback] | Any, _items]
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
    _scrolled: Annotated[int, partial(whole, low=0)] = 0

    @property
    def labels(self) -> tuple[str, ...]:
        """What the items say, from the top."""
        return tuple(label for label, _ in _pairs(self))

    @classmethod
    def _prepare(cls, world: World) -> None:
        Cursor.of(world)


def _pairs(menu: Menu) -> tuple[tuple[str, Call], ...]:
    pairs: Any = menu.items
    return tuple(pairs)


@dataclass(frozen=True)
class Layout:
    """Where a menu lies, in screen units from the middle."""

    low: Vec2
    high: Vec2
    padding: float
    top: float
    """Of the first row shown."""
    row_height: float
    shown: range
    selected: int

    @classmethod
    def of(cls, menu: Menu, screen: Vec2) -> Layout:
        size, labels = menu.size, menu.labels
        padding, row_height = _PADDING * size, ROW_HEIGHT * size
        lines = menu.title.splitlines()
        heading = size * (1.3 * TITLE_SIZE * len(lines) + 0.8 * bool(lines))
        room = int((screen.y - 2 * abs(menu.offset.y) - heading - 3 * padding) / row_height)
        count = min(len(labels), menu.rows or max(room, 1))
        selected = min(menu.selected, len(labels) - 1)
        first = min(max(menu._scrolled, selected - count + 1), selected, len(labels) - count)
        letters = max(12, *map(len, labels), *(TITLE_SIZE * len(line) for line in lines))
        width = menu.width or _LETTER_WIDTH * size * letters + 4 * padding
        half = Vec2(width / 2, (heading + count * row_height) / 2 + padding)
        low, high = menu.offset - half, menu.offset + half
        top = high.y - padding - heading
        return cls(low, high, padding, top, row_height, range(first, first + count), selected)

    def middle(self, index: int) -> Vec2:
        """The middle of an item's row."""
        depth = (index - self.shown.start + 0.5) * self.row_height
        return Vec2((self.low.x + self.high.x) / 2, self.top - depth)

    def item_at(self, point: Vec2) -> int | None:
        index = self.shown.start + math.floor((self.top - point.y) / self.row_height)
        return index if index in self.shown and self.low.x <= point.x <= self.high.x else None


def active_menu_entity(world: World) -> int:
    if Menu in table_of(world).stores:
        for entity in table_of(world).entities[rows_in_play(world, Menu)[::-1]].tolist():
            if not world.has(entity, Hidden):
                return int(entity)
    return 0


def active_menu(world: World) -> Menu | None:
    return world.get(entity, Menu) if (entity := active_menu_entity(world)) else None


def covers(world: World, point: Vec2, z: float) -> bool:
    """Whether the menu lies at that point of the screen, in front of `z`."""
    if (menu := active_menu(world)) is None or menu.z < z:
        return False
    layout = Layout.of(menu, world.camera.screen)
    return layout.low.x <= point.x <= layout.high.x and layout.low.y <= point.y <= layout.high.y


@saved_as("menus", fields={"mouse": vector, "until_repeat": any_number, "wheel": finite})
class Cursor(InternalResource):
    """What menus remember of the input."""

    def __init__(self, world: World) -> None:
        self.mouse = world.input.mouse_on_screen
        self.until_repeat = math.inf
        self.wheel = 0.0

    def moves(self, world: World, dt: float) -> tuple[int, int]:
        """The rows to go down: by a fresh press, and by a held key or the wheel."""
        controls = world.input
        pressed = sum(way for way, keys in _WAYS.items() if any([*map(controls.pressed, keys)]))
        held = sum(way for way, keys in _WAYS.items() if any(map(controls.held, keys)))
        self.until_repeat = REPEAT_AFTER if pressed or not held else self.until_repeat - dt
        self.wheel -= controls.wheel
        slide, self.wheel = int(self.wheel), math.fmod(self.wheel, 1)
        if self.until_repeat <= 0:
            slide, self.until_repeat = slide + held, REPEAT_EVERY
        return pressed, slide


@listed_as("WorkMenus")
@world_processor(joins_with=Menu)
class UpdateMenus(TickingProcessor):
    """Passes the input to the newest `Menu`."""

    # First in the step, so that a menu opened by a key does not see that same key.

    def tick(self, world: World, dt: float) -> None:
        controls, cursor = world.input, Cursor.of(world)
        mouse, before = controls.mouse_on_screen, cursor.mouse
        cursor.mouse = mouse
        if (menu := active_menu(world)) is None:
            return
        layout, pairs = Layout.of(menu, world.camera.screen), _pairs(menu)
        step, slide = cursor.moves(world, dt)
        selected = min(max((layout.selected + step) % len(pairs) + slide, 0), len(pairs) - 1)
        pointed, clicked = layout.item_at(mouse), controls.pressed("mouse_left")
        if pointed is not None and (clicked or mouse != before):
            selected = pointed
        menu.selected = selected
        menu._scrolled = Layout.of(menu, world.camera.screen).shown.start
        back = as_call_or_none("Menu.back", menu.back)
        if back and any([*map(controls.pressed, BACK)]):
            back(world)
        elif any(map(controls.pressed, CHOOSE)) or (clicked and pointed is not None):
            pairs[selected][1](world)
