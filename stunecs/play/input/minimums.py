"""How small text and targets may be on a touch screen."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...ecs.resources import find_resource
from ...ecs.vector import Vec2
from ..graphics.camera import Camera
from .state import Input
from .touch import LEAST_TARGET, LEAST_TEXT

if TYPE_CHECKING:
    from ...world import World


def least_sizes(window: Vec2, screen: Vec2) -> tuple[float, float]:
    """In screen units, the smallest text and target for a touch screen of `window` CSS pixels."""
    unit = min(window.x / screen.x, window.y / screen.y)
    return LEAST_TEXT / unit, LEAST_TARGET / unit


def touch_minimums(world: World) -> tuple[float, float]:
    """The smallest text and target of this step in screen units, or zeros off a touch screen."""
    frame = world.input._frame
    is_sized = frame.is_touch_screen and min(frame.window) > 0
    return least_sizes(frame.window, world.camera.screen) if is_sized else (0.0, 0.0)


def least_text_pixels(camera: Camera, size: tuple[int, int]) -> float:
    """The smallest letter size in a picture of the window that has `size` pixels, or 0."""
    controls = find_resource(camera._world, Input)
    is_touch_screen = controls and controls._is_touch_screen
    return LEAST_TEXT * size[0] / controls._window.x if controls and is_touch_screen else 0.0
