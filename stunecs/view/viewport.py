"""How one frame maps the world and the screen to pixels."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..ecs.vector import Vec2

if TYPE_CHECKING:
    from ..play.graphics.camera import Camera


@dataclass(frozen=True)
class Viewport:
    """Pixels are counted from the middle of the framebuffer, y up."""

    size: tuple[int, int]
    """The whole framebuffer."""
    half: Vec2
    """Half the part that is drawn in: less than all of it under a letterbox."""
    unit: float
    """Pixels per screen unit."""
    scale: float
    """Pixels per metre."""
    centre: Vec2
    """The point of the world in the middle."""
    alpha: float
    """How far through the last step the picture is."""

    @classmethod
    def of(cls, camera: Camera, size: tuple[int, int], alpha: float = 1.0) -> Viewport:
        width, height = max(size[0], 1), max(size[1], 1)
        unit = min(width / camera.screen.x, height / camera.screen.y)
        # A wider window would otherwise see past the camera's bounds.
        boxed = camera.letterbox or camera.bounds is not None
        half = (camera.screen * unit if boxed else Vec2(width, height)) / 2
        centre = camera._drawn_position(alpha)
        return cls((width, height), half, unit, camera.zoom * unit, centre, alpha)
