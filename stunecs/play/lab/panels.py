"""The entities of a lesson's frame: its heading, its table's text, its controls and its buttons."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from ...dynamics.components import Position
from ...dynamics.screen import OnScreen
from ...ecs.vector import Vec2
from ..graphics.looks import Hidden
from ..graphics.text import Text
from ..hierarchy import Parent, children_of
from ..ui.boxes import LINE, MARGIN, text_size
from ..ui.style import Style, theme_of
from ..ui.widgets import Button, Panel, Widget
from .instruments import MUTED, SMALL
from .regions import BUTTON_GAP, BUTTON_HEIGHT, GAP, Area, divide, is_roomy
from .table import Table

if TYPE_CHECKING:
    from ...world import World

BUTTONS = ("Pause", "Step", "Restart", "Table", "Ruler", "Stopwatch", "Data", "Graphs")
_TABS = ("Table", "Graphs")
_LIT = "#3f6296"
_MONO_LETTER = 0.62  # in letter sizes


class Parts(NamedTuple):
    title: int = 0
    about: int = 0
    table: int = 0
    controls: int = 0
    buttons: int = 0


def spawn_parts(
    world: World, title: str, about: str, controls: Iterable[Widget], press: Callable[..., None]
) -> Parts:
    """`press(world, name)` hears of the buttons."""
    texts = (
        Text(title, "top-left", font="bold"),
        Text(about, "top-left", color=MUTED),
        Text("", "top-left", font="mono"),
    )
    plain: dict[str, Any] = {"backdrop": None, "padding": 0}
    own = world.spawn(Panel(keys=False), OnScreen("top-left"), Style(size=14, **plain))
    heading, sentence, table = (world.spawn(text, OnScreen("top-left")) for text in texts)
    try:
        world.spawn_children(own, *controls)
    except BaseException:
        for entity in (own, heading, sentence, table):
            world.despawn(entity)
        raise
    style = Style(size=13, gap=BUTTON_GAP, **plain)
    buttons = world.spawn(Panel(keys=False), OnScreen("top-left"), style)
    world.spawn_children(
        buttons, *([Button(name, (press, name), height=BUTTON_HEIGHT), Style()] for name in BUTTONS)
    )
    return Parts(heading, sentence, table, own, buttons)


def arrange(world: World, parts: Parts, table: Table, has_graphs: bool, graphs_tab: bool) -> float:
    """Fit them to the camera's screen, and return the height of the heading."""
    screen = world.camera.screen
    title, about = world.get(parts.title, Text), world.get(parts.about, Text)
    heading, *_ = divide(screen, 0, has_graphs)
    _set(title, size=22 if is_roomy(screen) else 17, width=heading.size.x)
    _set(about, size=14 if is_roomy(screen) else SMALL, width=heading.size.x)
    height = text_size(title).y + text_size(about).y
    _, _, pane, buttons, graphs = divide(screen, height, has_graphs)
    _place(world, parts.title, heading)
    _place(world, parts.about, heading._replace(top=heading.top - text_size(title).y))

    rest = _place_table(world, parts, table, pane)
    width = pane.size.x
    _set(world.get(parts.controls, Panel), width=width, max_width=width, max_height=rest.size.y)
    _set(world.get(parts.controls, Style), gap=2 if world.input.is_touch_screen else GAP)
    _place(world, parts.controls, rest, MARGIN)

    has_tabs = has_graphs and graphs == pane
    for entity in (parts.table, parts.controls):
        _keep(world, entity, Hidden(), has_tabs and graphs_tab)
    columns = 4 if has_tabs else 3
    _set(world.get(parts.buttons, Panel), columns=columns)
    for name, entity in zip(BUTTONS, children_of(world, parts.buttons), strict=True):
        _keep(world, entity, Hidden(), name in _TABS and not has_tabs)
        _set(
            world.get(entity, Button),
            width=(width + BUTTON_GAP) / columns - BUTTON_GAP,
            enabled=name != "Data" or bool(table.rows),
        )
    _place(world, parts.buttons, buttons, MARGIN)
    return height


def _place_table(world: World, parts: Parts, table: Table, pane: Area) -> Area:
    """Returns the area of the controls' panel. A long table joins that, to scroll with it."""
    size = SMALL + is_roomy(world.camera.screen)
    _set(world.get(parts.table, Text), size=size)
    lines = table.fit(int(pane.size.x / (_MONO_LETTER * size)))
    _, rest = pane.split(pane.top - lines * LINE * size)
    is_long = rest.size.y < 2 * BUTTON_HEIGHT
    _keep(world, parts.table, Parent(parts.controls), is_long)
    if is_long:
        table.fit(int(pane.size.x / (_MONO_LETTER * size)) - 1)  # beside the scroll bar
        return pane
    _place(world, parts.table, pane)
    return rest


def label_buttons(
    world: World, parts: Parts, labels: Mapping[str, str], lit: Collection[str]
) -> None:
    """A button without one of the `labels` shows its name."""
    word = theme_of(world).word
    for name, entity in zip(BUTTONS, children_of(world, parts.buttons), strict=True):
        _set(world.get(entity, Button), label=word(labels.get(name, name)))
        if (name in lit) != ("fill" in world.get(entity, Style)._given()):
            world.add(entity, Style(fill=_LIT) if name in lit else Style())


def _place(world: World, entity: int, area: Area, margin: float = 0.0) -> None:
    """At the top left of the area. A panel keeps a `margin` from its anchor."""
    x, y = world.camera.screen / 2
    world.get(entity, Position).set(Vec2(area.left + x - margin, area.top - y + margin))


def _keep(world: World, entity: int, component: object, is_wanted: bool) -> None:
    """Give the entity such a component, or take it off."""
    if is_wanted and not world.has(entity, type(component)):
        world.add(entity, component)
    elif world.has(entity, type(component)) and not is_wanted:
        world.remove(entity, type(component))


def _set(part: Any, **values: Any) -> None:
    """Only what differs, since a write lays the interface out again."""
    for name, value in values.items():
        if getattr(part, name) != value:
            setattr(part, name, value)
