"""How the mouse and the fingers move a lab's ruler."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...ecs.vector import Vec2
from ..input.routing import is_taken, pointers, take
from .instruments import REACH
from .regions import Area

if TYPE_CHECKING:
    from ...world import World

Grips = dict[str, int | Vec2]
"""By a pointer's name: the end that it drags, or where it pressed if it has taken none yet."""

_TAP = 10.0
"""A press that moves less than this many screen units leaves the ruler where it is."""


def dragged_ruler(
    world: World, stage: Area, ruler: tuple[Vec2, ...], grips: Grips
) -> tuple[Vec2, ...]:
    """A press takes the end that it is near. A drag from anywhere else lays the ruler anew."""
    camera, ends, before = world.camera, [*ruler], dict(grips)
    present = [one for one in pointers(world.input) if one.is_down]
    grips.clear()
    grips |= {
        one.name: before[one.name] for one in present if one.name in before and not one.is_new
    }
    for _, name, point, is_new, _ in present:
        if is_new and stage.holds(point) and not is_taken(world.input, name):
            take(world.input, (name,))
            gaps = [(camera.to_screen(end) - point).length for end in ends]
            grips[name] = gaps.index(min(gaps)) if min(gaps) <= REACH else point
        grip = grips.get(name)
        if isinstance(grip, Vec2) and (point - grip).length >= _TAP:
            ends[0] = camera.to_world(grip)
            grips[name] = grip = 1
        if isinstance(grip, int):
            x = min(max(point.x, stage.left), stage.right)
            ends[grip] = camera.to_world((x, min(max(point.y, stage.bottom), stage.top)))
    return (*ends,)
