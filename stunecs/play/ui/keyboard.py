"""Passes the keys and the pad to whatever has the focus."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...ecs.vector import Vec2
from ..input.routing import is_bound_in, is_down
from .boxes import ROW, Box, within
from .choosing import choose
from .focus import Focus
from .keys import BACK, CHOOSE, Keys
from .layout import Layouts
from .navigation import move_focus, neighbour
from .sliders import nudge
from .typing import type_into
from .widgets import KeyBinding, Slider, TextField

if TYPE_CHECKING:
    from ...world import World

_WAYS = {
    Vec2(*way): (name, f"pad_{name}", f"stick_{name}", f"key_{letter}")
    for name, letter, way in zip(
        ("left", "right", "up", "down"), "adws", ((-1, 0), (1, 0), (0, 1), (0, -1)), strict=True
    )
}
_RESET = ("delete", "backspace", "pad_x")


def use_keys(world: World, focus: Focus, layouts: Layouts, dt: float) -> None:
    keys, owner = Keys(world.input, focus, dt), layouts.owner
    if keys.is_pressed(("tab",)) and (owner or not is_bound_in(world.input, "tab")):
        keys.claim(("tab",))
        _tab(focus, layouts, -1 if is_down(world.input, "shift") else 1)
    elif focus.focused:
        _work_focused(world, focus, layouts, keys)


def _work_focused(world: World, focus: Focus, layouts: Layouts, keys: Keys) -> None:
    owner = layouts.owner
    back = owner.root.part.back if owner else None
    tree, box = layouts.by_key[focus.focused]
    if isinstance(part := box.part, TextField):
        type_into(world, box.key, part, keys)
    if keys.is_quiet:  # then there is only the window's Escape to keep from it
        keys.claim(BACK if back or not owner else ())
        return
    ways = [way for way, names in _WAYS.items() if (way.y or not tree.menu) and keys.fired(names)]
    has_chosen = keys.fired(CHOOSE, False)
    if (back or not owner) and keys.fired(BACK, False):
        if back:
            back(world)
        else:
            move_focus(focus, layouts, 0)
        return
    if isinstance(part, KeyBinding) and keys.fired(_RESET, False):
        world.input.reset_bindings(part.action, player=part.player or None)
    for way in ways[:1]:
        _go(world, focus, layouts, way, wraps=keys.is_pressed(_WAYS[way]))
    if has_chosen and not ways:
        choose(world, focus, part)


def _reachable(layouts: Layouts) -> list[Box]:
    trees = [layouts.owner] if layouts.owner else layouts.trees()
    return [box for tree in trees for box in tree.choices]


def _tab(focus: Focus, layouts: Layouts, way: int) -> None:
    keys = [box.key for box in _reachable(layouts)]
    place = keys.index(focus.focused) if focus.focused in keys else -(way > 0)
    move_focus(focus, layouts, keys[(place + way) % len(keys)])


def _go(world: World, focus: Focus, layouts: Layouts, way: Vec2, wraps: bool) -> None:
    """A key that is held stops at the end, and a fresh press goes round."""
    layouts.trees()
    if focus.focused not in layouts.choices:  # a text field's `on_change` has removed it
        return
    _, box = layouts.by_key[focus.focused]
    if way.x and isinstance(box.part, Slider):
        nudge(world, box.part, int(way.x))
        return
    step = Vec2(way.x, -way.y) * ROW * box.theme.size
    if (goal := within(box.scrolled + step, box.overflow)) != box.scrolled:
        layouts.scroll(box.key, goal)
    else:
        other = neighbour(world, layouts, box, _reachable(layouts), way, wraps)
        move_focus(focus, layouts, other.key)
