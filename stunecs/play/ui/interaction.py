"""Passes the mouse, the keys and the pad to the widgets."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING, Any

from ...ecs.checks import any_number, flag, vector, whole
from ...ecs.declarations import listed_as, saved_as, world_processor
from ...ecs.processor import TickingProcessor
from ...ecs.resources import InternalResource, find_resource, registry_of
from ...ecs.scope import add_once, first_in_play
from ...ecs.vector import Vec2
from ..input.controls import CONTROLS, PAD_CONTROLS, TYPING_KEYS
from ..input.frames import InputFrame
from ..input.routing import frame_of, input_between_steps, seeing, take
from ..input.state import screen_half
from .layout import Box, Layouts, origin_of
from .menus import BACK, CHOOSE, REPEAT_AFTER, REPEAT_EVERY, active_menu_entity, covers
from .widgets import (
    Bar,
    Button,
    KeyBinding,
    Slider,
    TextField,
    Toggle,
    Widget,
    bound_controls,
    change,
    follow_renames,
    notify,
    shown_value,
)

if TYPE_CHECKING:
    from ...history.saves import Reader
    from ...world import World

_WAYS = {
    Vec2(*way): (name, f"pad_{name}", f"stick_{name}", f"key_{letter}")
    for name, letter, way in zip(
        ("left", "right", "up", "down"), "adws", ((-1, 0), (1, 0), (0, 1), (0, -1)), strict=True
    )
}
_ERASE = ("backspace", "pad_x")
_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 "
_NOTCHES = 20  # that keys take a slider through, unless it has a step


@saved_as(
    "widgets",
    fields={
        **dict.fromkeys(("focused", "hovered", "held", "owner"), whole),
        "listening": flag,
        "mouse": vector,
        "until_repeat": any_number,
    },
)
class Focus(InternalResource):
    """The entities that the player is at, each 0 for none."""

    def __init__(self, world: World) -> None:
        self.focused = self.hovered = self.held = 0
        self.owner = 0
        """The panel that has the keys."""
        self.listening = False
        """Whether the focused `KeyBinding` waits for a key."""
        self.mouse, self.until_repeat = world.input.mouse_on_screen, math.inf
        self._world = world

    def load(self, file: Reader) -> None:
        for _, (widget,) in self._world.query(Widget):
            follow_renames(widget)


def start(world: World) -> None:
    Focus.of(world)
    add_once(world, UpdateWidgets)
    add_once(world, LayOutPanels)


def middle_of(world: World, box: Box) -> Vec2:
    """In screen units from the middle of the screen."""
    return origin_of(world, box.root, screen_half(world)) + box.middle


def usable(world: World, tree: Box) -> list[Box]:
    first = first_in_play(world)
    widgets = [box for box in tree.all() if isinstance(box.part, Widget) and box.entity >= first]
    return [box for box in widgets if not isinstance(box.part, Bar) and box.part.enabled]


def box_at(world: World, trees: list[Box], point: Vec2) -> Box | None:
    """The frontmost and innermost. A bare `Bar` or a panel without a backdrop stops nothing."""
    for tree in reversed(trees):
        x, y = point - origin_of(world, tree.root, screen_half(world))
        for box in reversed([*tree.all()]):
            inside = (
                2 * abs(x - box.middle.x) <= box.size.x and 2 * abs(y - box.middle.y) <= box.size.y
            )
            is_solid = box.style.backdrop if box.children else hasattr(box.part, "enabled")
            if inside and is_solid:
                return box
    return None


def _work(world: World, dt: float, with_keys: bool) -> None:
    focus, trees = Focus.of(world), Layouts.of(world).trees()
    by_tree = [(tree, each) for tree in trees if (each := usable(world, tree))]
    boxes = {box.entity: box for _, each in by_tree for box in each}
    for box in boxes.values():
        if getattr(box.part, "of", None) and box.part.value != (value := shown_value(box.part)):
            box.part.value = value
    claims = [(t, each) for t, each in by_tree if t.children and t.part.keys]
    owner, choices = max(claims, key=lambda claim: claim[0].entity, default=(None, []))
    if owner and owner.entity < active_menu_entity(world):
        owner, choices = None, []
    is_new = focus.owner != (owner.entity if owner else 0)
    if is_new or focus.focused not in boxes:
        focus.focused, focus.listening = choices[0].entity if choices else 0, False
    focus.owner = owner.entity if owner else 0
    if focus.listening:
        if with_keys:
            _listen(world, focus, boxes[focus.focused].part)
    elif not _use_mouse(world, focus, trees, boxes, choices) and with_keys and boxes:
        _use_keys(world, dt, focus, choices or [*boxes.values()], boxes.get(focus.focused), owner)


def _use_mouse(
    world: World, focus: Focus, trees: list[Box], boxes: dict[int, Box], choices: list[Box]
) -> bool:
    """Returns whether the button has done something."""
    controls = world.input
    mouse, before, held = controls.mouse_on_screen, focus.mouse, boxes.get(focus.held)
    under = box_at(world, trees, mouse)
    under = None if under and covers(world, mouse, under.z) else under
    focus.mouse, focus.hovered = mouse, under.entity if under and under.entity in boxes else 0
    is_typing = focus.focused in boxes and isinstance(boxes[focus.focused].part, TextField)
    if mouse != before and not (held or is_typing) and any(box is under for box in choices):
        focus.focused = focus.hovered
    if controls.pressed("mouse_left"):
        held = boxes.get(focus.hovered)
        focus.held = held.entity if held else -1 if under else 0  # -1 is a panel's own surface
        if held and (isinstance(held.part, (TextField, KeyBinding)) or held in choices):
            focus.focused = held.entity
        elif not choices:
            focus.focused = 0
    is_down, was_ours = controls.held("mouse_left"), bool(focus.held)
    if was_ours:
        take(controls, ["mouse_left"])
    focus.held *= is_down
    if held and isinstance(held.part, Slider):
        if is_down:
            (left, right), slider = held.track(), held.part
            share = (mouse.x - middle_of(world, held).x - left) / (right - left)
            _slide(world, slider, slider.low + share * (slider.high - slider.low))
    elif held and not is_down and held is under and not isinstance(held.part, TextField):
        _choose(world, focus, held.part)
    return was_ours


def _use_keys(
    world: World, dt: float, focus: Focus, among: list[Box], box: Box | None, owner: Box | None
) -> None:
    controls, part = world.input, box and box.part
    fired = partial(_fired, world, _repeats(world, focus, dt))
    if controls.pressed("tab"):
        place = among.index(box) if box in among else -1 + controls.held("shift")
        focus.focused = among[(place + 1 - 2 * controls.held("shift")) % len(among)].entity
        return
    if box is None:
        return
    if isinstance(part, TextField):
        _type(world, part, fired)
    ways = [way for way, names in _WAYS.items() if fired(names)]
    has_chosen, back = fired(CHOOSE, False), owner.part.back if owner else None
    if (back or not owner) and fired(BACK, False):
        focus.focused *= bool(owner)
        if back:
            back(world)
        return
    for way in ways:
        if way.x and isinstance(part, Slider):
            notch = part.step or (part.high - part.low) / _NOTCHES
            notch = max(notch, 1) if type(shown_value(part)) is int else notch
            _slide(world, part, part.value + way.x * notch)
        elif way.x and isinstance(part, TextField):
            part._after_caret = min(max(part._after_caret - int(way.x), 0), len(part.value))
        else:
            focus.focused = _neighbour(world, box, among, way).entity
    if has_chosen and not ways:
        _choose(world, focus, part)


def _repeats(world: World, focus: Focus, dt: float) -> bool:
    """Whether a key that is held counts again in this step."""
    frame = frame_of(world.input)
    focus.until_repeat = REPEAT_AFTER if frame.pressed else focus.until_repeat - dt
    if is_due := focus.until_repeat <= 0:
        focus.until_repeat = REPEAT_EVERY if frame.strengths else math.inf
    return is_due


def _fired(world: World, is_due: bool, names: tuple[str, ...], repeats: bool = True) -> bool:
    """The game sees none of these names in this step."""
    controls = world.input
    hits = [
        controls.pressed(name) or (is_due and repeats and controls.held(name)) for name in names
    ]
    take(controls, names)
    return any(hits)


def _neighbour(world: World, box: Box, among: list[Box], way: Vec2) -> Box:
    """The nearest that way, or else the farthest the other way."""
    start = middle_of(world, box)
    ahead: list[tuple[float, int]] = []
    behind: list[tuple[float, int]] = []
    for number, other in enumerate(among):
        offset = middle_of(world, other) - start
        reach = abs((box.size + other.size).dot(way)) / 2 - 1
        aside = max(abs(offset.cross(way)) - abs((box.size + other.size).cross(way)) / 2, 0)
        cost = offset.dot(way) + 3 * aside + 0.01 * abs(offset.cross(way))
        if abs(offset.dot(way)) >= reach:
            (ahead if offset.dot(way) > 0 else behind).append((cost, number))
    return among[min(ahead or behind)[1]] if ahead or behind else box


def _choose(world: World, focus: Focus, part: Any) -> None:
    match part:
        case Button() if callback := part.callback:
            callback(world)  # type: ignore[operator]
        case Toggle():
            change(world, part, not shown_value(part))
        case TextField():
            notify(part.on_submit, world, part.value)
        case KeyBinding():
            focus.listening = True


def _slide(world: World, slider: Slider, value: float) -> None:
    if slider.step:
        value = slider.low + round((value - slider.low) / slider.step) * slider.step
    value = min(max(float(f"{value:.12g}"), slider.low), slider.high)
    is_whole = type(shown_value(slider)) is int and slider.step.is_integer() and slider.step
    change(world, slider, round(value) if is_whole or _holds_ints(slider) else value)


def _holds_ints(slider: Slider) -> bool:
    owner, name = slider.of or (None, "")
    return any(
        f.name == name and f.column.dtype is int for f in getattr(type(owner), "_fields", ())
    )


def _type(world: World, field: TextField, fired: Any) -> None:
    cut = max(len(field.value) - field._after_caret, 0)
    before, after = field.value[:cut], field.value[cut:]
    typed = "".join(filter(str.isprintable, world.input.text)) + "A" * fired(("pad_y",), False)
    take(world.input, TYPING_KEYS)
    before += typed[: max(field.limit - len(field.value), 0)]
    before, after = before[: len(before) - fired(_ERASE)], after[fired(("delete",)) :]
    if (turn := fired(("pad_right_shoulder",)) - fired(("pad_left_shoulder",))) and before:
        before = before[:-1] + _LETTERS[(_LETTERS.find(before[-1].upper()) + turn) % len(_LETTERS)]
    text, home, end = before + after, fired(("home",)), fired(("end",))
    if (remaining := len(text) if home else 0 if end else len(after)) != field._after_caret:
        field._after_caret = remaining
    change(world, field, text)


def _listen(world: World, focus: Focus, widget: KeyBinding) -> None:
    pressed = world.input.just_pressed
    take(world.input, CONTROLS)
    if not pressed:
        return
    focus.listening, focus.held = False, -(pressed[0] == "mouse_left")
    if pressed[0] != "escape":
        on_pad = pressed[0] in PAD_CONTROLS
        others = [one for one in bound_controls(world, widget) if (one in PAD_CONTROLS) != on_pad]
        controls = [*others, pressed[0]] if on_pad else [pressed[0], *others]
        world.input.bind(widget.action, *controls, player=widget.player or None)


def feed_widgets(world: World, frame: InputFrame) -> None:
    """Give the widgets the mouse, outside a step."""
    with seeing(world.input, frame):
        registry_of(world).context.within(_work, world, 0.0, False)
    Layouts.of(world).apply()


def work_widgets_between_steps(world: World) -> None:
    """So that they work while the game is paused. A replay gets what they were given."""
    focus = find_resource(world, Focus)
    if focus is None or not Layouts.of(world).trees():
        return
    frame, tape = input_between_steps(world.input), world._tape
    is_news = frame.pressed or frame.mouse != focus.mouse or (focus.held and not frame.strengths)
    if is_news and (tape is None or tape.between(frame)):
        feed_widgets(world, frame)


@listed_as("UpdateWidgets")
@world_processor()
class UpdateWidgets(TickingProcessor):
    """Passes the input to the widgets, and hides from the game what they have used."""

    def tick(self, world: World, dt: float) -> None:
        _work(world, dt, True)


@listed_as("LayOutPanels")
@world_processor()
class LayOutPanels(TickingProcessor):
    """Puts the children of each `Panel` in their places."""

    def tick(self, world: World, dt: float) -> None:
        Layouts.of(world).apply()
