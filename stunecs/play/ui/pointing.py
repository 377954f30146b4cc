"""Passes the pointers and the wheel to the widgets: hovering, clicks, slides and swipes."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from ...ecs.resources import table_of
from ...ecs.scope import first_in_play
from ...ecs.vector import Vec2
from ..input.routing import Pointer, frame_of, pointers, take
from .boxes import ROW, Box, within
from .choosing import choose
from .clickable import Clickable, target_at
from .focus import Focus, Gesture, Press
from .layout import Layouts
from .navigation import move_focus
from .sliders import slide_to
from .trees import Tree
from .views import BoxHit, box_at, origins
from .widgets import KeyBinding, Panel, Slider, TextField

if TYPE_CHECKING:
    from ...world import World

_SWIPE = 10.0
"""A press that has moved this many screen units is no longer a click, if its panel can scroll."""
_FRICTION = 4.0
"""The share of its speed that a gliding panel loses, per second."""
_SLOWEST = 40.0
_ROWS_PER_CLICK = 1.5


def use_pointers(world: World, focus: Focus, layouts: Layouts, dt: float) -> bool:
    """Returns whether a widget was chosen, which may have changed anything."""
    mouse, *others = pointers(world.input)
    under, has_chosen = _under(world, layouts, mouse.point), False
    _hover(focus, layouts, mouse, under)
    if frame_of(world.input).wheel:
        _turn_wheel(world, focus, layouts, under)
    if focus.gliding:
        _glide(focus, layouts, dt)
    for pointer in (mouse, *others):
        if pointer.name in focus.presses and (pointer.is_new or not pointer.is_down):
            has_chosen |= _release(world, focus, layouts, pointer)
        if pointer.is_new and not focus.listening:
            _press(world, focus, layouts, pointer)
        if pointer.name in focus.presses:
            take(world.input, (pointer.name,))
            _drag(world, focus, layouts, pointer, dt)
    return has_chosen


def _under(world: World, layouts: Layouts, point: Vec2) -> BoxHit | None:
    if (
        not (hit := box_at(world, layouts.trees(), point))
        or Clickable not in table_of(world).stores
    ):
        return hit
    return target if isinstance(target := target_at(world, point), BoxHit) else None


def _usable_key(layouts: Layouts, hit: BoxHit | None) -> int:
    is_usable = hit and hit.box.key in layouts.choices and not isinstance(hit.box.part, Panel)
    return hit.box.key if hit and is_usable else 0


def _hover(focus: Focus, layouts: Layouts, mouse: Pointer, under: BoxHit | None) -> None:
    """The focus follows a mouse that moves, but not a drag, and not away from a text field."""
    has_moved, focus.mouse = mouse.point != focus.mouse, mouse.point
    focus.hovered = _usable_key(layouts, under)
    if not (under and focus.hovered and has_moved) or mouse.is_down or focus.presses:
        return
    if under.tree is layouts.owner and not _is_typing(focus, layouts):
        move_focus(focus, layouts, focus.hovered, reveal=False)


def _is_typing(focus: Focus, layouts: Layouts) -> bool:
    return bool(focus.focused) and isinstance(layouts.by_key[focus.focused][1].part, TextField)


def _scrollers(world: World, tree: Tree, box: Box) -> list[Box]:
    """Those around a box that no pushed scene covers."""
    return [*box.scrollers()] if not tree.entity or tree.entity >= first_in_play(world) else []


def _turn_wheel(world: World, focus: Focus, layouts: Layouts, under: BoxHit | None) -> None:
    """It scrolls the panel under the mouse, or else moves through the menu."""
    clicks, owner = frame_of(world.input).wheel, layouts.owner
    panels = _scrollers(world, under.tree, under.box) if under and not under.tree.menu else []
    for panel in panels:
        distance = -clicks * _ROWS_PER_CLICK * ROW * panel.theme.size
        if _scroll(layouts, panel, Vec2(0, distance) if panel.overflow.y else Vec2(distance, 0)):
            break
    if panels:
        focus.gliding = 0
    elif owner and owner.menu:
        rows, focus.wheel = int(focus.wheel - clicks), math.fmod(focus.wheel - clicks, 1)
        number = min(max(owner.menu.selected + rows, 0), len(owner.choices) - 1)
        move_focus(focus, layouts, owner.choices[number].key)
    else:
        return
    take(world.input, ("wheel",))


def _scroll(layouts: Layouts, panel: Box, by: Vec2) -> bool:
    """Returns whether it has moved."""
    goal = within(panel.scrolled + by, panel.overflow)
    if has_moved := goal != panel.scrolled:
        layouts.scroll(panel.key, goal)
    return has_moved


def _glide(focus: Focus, layouts: Layouts, dt: float) -> None:
    _, panel = layouts.by_key.get(focus.gliding, (None, None))
    focus.glide *= max(1 - _FRICTION * dt, 0)
    is_fast = max(map(abs, focus.glide)) >= _SLOWEST
    if not (panel and is_fast and _scroll(layouts, panel, focus.glide * dt)):
        focus.gliding = 0


def _press(world: World, focus: Focus, layouts: Layouts, pointer: Pointer) -> None:
    under = _under(world, layouts, pointer.point)
    key = _usable_key(layouts, under)
    if under and key and isinstance(under.box.part, TextField):
        move_focus(focus, layouts, key, reveal=False)
    elif not layouts.owner:
        move_focus(focus, layouts, 0)
    if under is None:
        return
    (tree, box, origin), panels = under, _scrollers(world, under.tree, under.box)
    gesture: Gesture = "click"
    if box in panels and _bar_at(box, pointer.point - origin) is not None:
        gesture = "scroll bar"
    elif any(panel.key == focus.gliding for panel in panels):  # a touch only stops it
        gesture, box, focus.gliding = "swipe", layouts.by_key[focus.gliding][1], 0
    elif key and isinstance(box.part, Slider) and not panels:
        gesture = "slide"
    if gesture == "slide" and tree is layouts.owner:
        move_focus(focus, layouts, key, reveal=False)
    focus.presses[pointer.name] = Press(box.key, gesture, pointer.point, pointer.point)


def _bar_at(panel: Box, point: Vec2) -> int | None:
    """The axis of the panel's scroll bar at a point of its tree."""
    (x, y), (_, bottom, right, _) = point - panel.middle, panel.window
    return 1 if panel.overflow.y and x > right else 0 if panel.overflow.x and y < bottom else None


def _local(world: World, tree: Tree, box: Box, press: Press, point: Vec2) -> Vec2:
    """A point from the tree's origin, in the view in which the press began."""
    places = origins(world, tree)
    return point - min(places, key=lambda o: (o + box.middle - press.start).length, default=Vec2())


def _drag(world: World, focus: Focus, layouts: Layouts, pointer: Pointer, dt: float) -> None:
    press = focus.presses[pointer.name]
    layouts.trees()
    if press.key not in layouts.by_key:
        return
    tree, box = layouts.by_key[press.key]
    if press.gesture == "click":
        press = _recognised(world, layouts, press, pointer.point)
        box = layouts.by_key[press.key][1]
    (x, y), velocity = pointer.point - press.last, press.velocity
    if press.gesture == "swipe":
        _scroll(layouts, box, Vec2(-x, y))
        velocity = (velocity + Vec2(-x, y) / dt) / 2 if dt else Vec2()
    elif press.gesture == "scroll bar":
        _drag_bar(world, layouts, press, pointer)
    last = press.last if press.gesture == "click" else pointer.point
    focus.presses[pointer.name] = press._replace(last=last, velocity=velocity)
    if press.gesture == "slide" and press.key in layouts.choices:
        _slide(world, box, _local(world, tree, box, press, pointer.point))


def _recognised(world: World, layouts: Layouts, press: Press, point: Vec2) -> Press:
    """The gesture that a press turns out to be, once it has moved far enough."""
    (tree, box), (x, y) = layouts.by_key[press.key], point - press.start
    if max(abs(x), abs(y)) < max(_SWIPE, box.theme.least_target / 4):
        return press
    axis = int(abs(y) > abs(x))
    if not axis and isinstance(box.part, Slider):
        return press._replace(gesture="slide")
    if not axis and isinstance(box.part, TextField):
        return press
    panel = next((one for one in _scrollers(world, tree, box) if one.overflow[axis]), None)
    return press._replace(key=panel.key, gesture="swipe") if panel else press


def _drag_bar(world: World, layouts: Layouts, press: Press, pointer: Pointer) -> None:
    """The thumb follows the pointer. A press beside it brings it there."""
    tree, panel = layouts.by_key[press.key]
    if (axis := _bar_at(panel, _local(world, tree, panel, press, press.start))) is None:
        return
    (track, thumb), (left, _, _, top) = panel.thumb(axis), panel.window
    x, y = _local(world, tree, panel, press, pointer.point) - panel.middle
    pace = panel.overflow[axis] / (track - thumb)
    beside = (top - y if axis else x - left) - thumb / 2 - panel.scrolled[axis] / pace
    step = pointer.point - press.last
    travel = beside if pointer.is_new and abs(beside) > thumb / 2 else (step.x, -step.y)[axis]
    _scroll(layouts, panel, Vec2(1 - axis, axis) * travel * pace)


def _slide(world: World, box: Box, point: Vec2) -> None:
    if isinstance(box.part, Slider):
        left, right = box.track()
        slide_to(world, box.part, (point.x - box.middle.x - left) / (right - left))


def _release(world: World, focus: Focus, layouts: Layouts, pointer: Pointer) -> bool:
    press = focus.presses.pop(pointer.name)
    if press.gesture == "swipe":
        focus.gliding, focus.glide = press.key, press.velocity
    # If it has pressed anew within the step, it has left the place where it let go.
    point = press.last if pointer.is_new else pointer.point
    under = _under(world, layouts, point) if press.gesture == "click" else None
    if not under or _usable_key(layouts, under) != press.key:
        return False
    tree, box, origin = under
    if isinstance(box.part, TextField):
        return False
    if tree is layouts.owner or isinstance(box.part, KeyBinding):
        move_focus(focus, layouts, box.key, reveal=False)
    _slide(world, box, point - origin)
    choose(world, focus, box.part)
    return True
