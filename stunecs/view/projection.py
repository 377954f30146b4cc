"""How the world and the HUD map to the pixels of a framebuffer."""

from __future__ import annotations

from dataclasses import dataclass

from ..ecs.vector import Vec2
from ..play.graphics.camera import Camera, half_extent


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
    owner: int = 0
    """The entity with the `Viewport`, or 0 for the main camera."""

    @classmethod
    def of(cls, camera: Camera, size: tuple[int, int], alpha: float = 1.0) -> Viewport:
        width, height = max(size[0], 1), max(size[1], 1)
        unit = min(width / camera.screen.x, height / camera.screen.y)
        half = Vec2(*(round(side * unit, 9) for side in half_extent(camera, Vec2(width, height))))
        centre = camera._drawn_position(alpha)
        return cls((width, height), half, unit, camera.zoom * unit, centre, alpha)
