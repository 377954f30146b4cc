"""What a page asks about the interface on a phone."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...dynamics.components import Position
from ...dynamics.screen import OnScreen
from ...ecs.vector import Vec2
from ..graphics.camera import units_per_metre
from ..graphics.looks import Hidden
from ..graphics.text import Text
from ..input.minimums import least_sizes, touch_minimums
from ..input.state import screen_half
from ..timing.timers import Lifetime
from .layout import layouts_of
from .style import ancestors
from .views import box_at, origins
from .widgets import TextField

if TYPE_CHECKING:
    from ...world import World

_MOST_ENLARGED = 1.5
"""Texts at fixed places that are enlarged by more than this are likely to run into each other."""
_FEWEST_ROWS = 6
"""A screen with room for fewer targets than this is too low for a panel that has to scroll."""


def is_field_at(world: World, point: Vec2) -> bool:
    """Whether a tap at a point of the screen goes to a text field that can be used."""
    layouts = layouts_of(world)
    hit = box_at(world, layouts.trees(), point) if layouts else None
    is_usable = layouts and hit and hit.box.key in layouts.choices
    return bool(hit and is_usable and isinstance(hit.box.part, TextField))


def is_corner_free(world: World) -> bool:
    """Whether no usable widget lies at the bottom right, where a page has its two buttons."""
    layouts, half, target = layouts_of(world), screen_half(world), touch_minimums(world)[1]
    for tree in layouts.trees() if layouts else ():
        for origin in origins(world, tree):
            for box in tree.choices:
                x, y = origin + box.middle + (box.size.x / 2, -box.size.y / 2)
                if x > half.x - 2.2 * target and y < 1.1 * target - half.y:
                    return False
    return True


def should_turn(world: World) -> bool:
    """Whether the game is cramped on a touch screen, and turning that would show it larger."""
    (text, target), (width, height) = touch_minimums(world), world.input.window_size
    if not text or least_sizes(Vec2(height, width), world.camera.screen)[0] >= text:
        return False
    return _has_tiny_text(world, text) or _has_cramped_panel(world, target)


def _has_tiny_text(world: World, least: float) -> bool:
    """Texts in a stack or on a panel make room for each other. One with a `height` never grows."""
    zoom, layouts = units_per_metre(world.camera), layouts_of(world)
    for entity, (text, _) in world.query(Text, Position, without=(Hidden, Lifetime)):
        if layouts and entity in layouts.by_key:
            continue
        is_on_hud = world.has([entity, *ancestors(world, entity)][-1], OnScreen)
        size = text.height * (1 if is_on_hud else zoom) or text.size * _MOST_ENLARGED
        if text.text and 0 < size < least:
            return True
    return False


def _has_cramped_panel(world: World, target: float) -> bool:
    layouts, room = layouts_of(world), screen_half(world) * 2
    is_low = room.y < _FEWEST_ROWS * target
    return any(
        tree.root.size.x > room.x or tree.root.size.y > room.y or (is_low and tree.scrollers)
        for tree in (layouts.trees() if layouts else ())
        if tree.is_on_hud
    )
