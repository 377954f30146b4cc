"""The interface's part of a step: it gets the input before the game, and is laid out last."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...ecs.declarations import listed_as, world_processor
from ...ecs.processor import TickingProcessor
from ...ecs.resources import registry_of
from ...ecs.scope import add_once
from ..input.frames import InputFrame
from ..input.routing import adopt_window, frame_of, input_between_steps, seeing
from ..lab.frame import KEYS, attend_between_steps, regions_of
from .choosing import listen
from .focus import Focus
from .keyboard import use_keys
from .layout import Layouts, layouts_of
from .navigation import settle_focus
from .pointing import use_pointers
from .widgets import KeyBinding, shown_value

if TYPE_CHECKING:
    from ...world import World


def start(world: World) -> None:
    Focus.of(world)
    add_once(world, UpdateWidgets)
    add_once(world, LayOutPanels)


def _settle(world: World, focus: Focus, layouts: Layouts) -> bool:
    """Returns whether there is any interface."""
    has_trees = bool(layouts.trees())
    settle_focus(world, focus, layouts)
    return has_trees


def _is_only_shown(world: World, focus: Focus, layouts: Layouts) -> bool:
    """Whether there is nothing to choose or to scroll, and no click to keep from the game."""
    frame = frame_of(world.input)
    return not (layouts.choices or focus.presses or focus.gliding or frame.pressed or frame.wheel)


def _work(world: World, dt: float, with_keys: bool) -> None:
    focus, layouts = Focus.of(world), Layouts.of(world)
    _settle(world, focus, layouts)
    if _is_only_shown(world, focus, layouts):
        focus.hovered = 0
        focus.mouse = world.input.mouse_on_screen
        return
    for widget in layouts.tied:
        if widget.value != (value := shown_value(widget)):
            widget.value = value
    part = layouts.by_key[focus.focused][1].part if focus.listening and focus.focused else None
    if isinstance(part, KeyBinding):
        focus.mouse = world.input.mouse_on_screen
        listen(world, focus, part, dt)
    elif not use_pointers(world, focus, layouts, dt) and with_keys:
        if focus.presses:  # a slider's `on_change` may have changed anything
            _settle(world, focus, layouts)
        if layouts.choices:
            use_keys(world, focus, layouts, dt)


def _lay_out(world: World) -> None:
    layouts = Layouts.of(world)
    if _settle(world, Focus.of(world), layouts):
        layouts.apply()


def feed_widgets(world: World, frame: InputFrame) -> None:
    """Give the widgets the pointers, outside a step."""
    if all(frame.window):
        adopt_window(world.input, frame)
    with seeing(world.input, frame):
        registry_of(world).context.within(_work, world, 0.0, False)
        registry_of(world).context.within(attend_between_steps, world)
    _lay_out(world)


def work_widgets_between_steps(world: World) -> None:
    """So that they work while the game is paused. A replay gets what they were given."""
    if not ((layouts := layouts_of(world)) and layouts.trees()):
        return
    frame = input_between_steps(world.input, KEYS if regions_of(world) else ())
    focus, tape = Focus.of(world), world._tape
    has_let_go = focus.presses.keys() - dict(frame.strengths)
    has_finger = any(name != "mouse_left" for name, _ in frame.strengths)
    is_news = frame.pressed or frame.wheel or frame.mouse != focus.mouse or has_let_go
    is_news = is_news or has_finger or frame.window != frame_of(world.input).window
    if is_news and (tape is None or tape.between(frame)):
        feed_widgets(world, frame)


@listed_as("UpdateWidgets")
@world_processor()
class UpdateWidgets(TickingProcessor):
    """Passes the input to the widgets and the menu, and hides from the game what they have used."""

    def tick(self, world: World, dt: float) -> None:
        _work(world, dt, True)


@listed_as("LayOutPanels")
@world_processor()
class LayOutPanels(TickingProcessor):
    """Puts the children of each `Panel` in their places, and gives a new one the focus."""

    def tick(self, world: World, dt: float) -> None:
        _lay_out(world)
