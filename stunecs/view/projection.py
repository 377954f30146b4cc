"""How the world and the HUD map to the pixels of a framebuffer."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from ..ecs.vector import Vec2
from ..play.graphics import viewports
from ..play.graphics.camera import Camera, has_bars, shake_of
from ..play.input.minimums import least_text_pixels

if TYPE_CHECKING:
    from ..world import World


class Viewport(NamedTuple):
    """Pixels are counted from the middle of the framebuffer, y up."""

    size: tuple[int, int]
    """The whole framebuffer, or the part of it that starts at `corner`."""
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
    corner: tuple[int, int] = (0, 0)
    """Its bottom left corner in the framebuffer. An inset's counts from the main view's."""
    window: tuple[int, int] | None = None
    """The whole framebuffer's size, if that is not `size`."""
    pixel: float = 0.0
    """Pixels across one pixel of `camera.resolution`, or 0 if the camera has none."""
    pixel_hud: bool = False
    """Whether the HUD is drawn at that resolution too."""
    least_text: float = 0.0
    """The smallest letter size in pixels, on a touch screen."""

    @classmethod
    def of(cls, camera: Camera, size: tuple[int, int], alpha: float = 1.0) -> Viewport:
        view, least = cls._fitted(camera, size, alpha), least_text_pixels(camera, size)
        return view._replace(least_text=least) if least else view

    @classmethod
    def _fitted(cls, camera: Camera, size: tuple[int, int], alpha: float) -> Viewport:
        width, height = max(size[0], 1), max(size[1], 1)
        centre, screen = camera._drawn_position(alpha), camera.screen
        if camera.resolution:
            pixel, corner, size = _enlarged(camera.resolution, (width, height))
            half, unit = Vec2(*size) / 2, pixel * camera.resolution[0] / screen.x
            scale, pixel_hud = camera.zoom * pixel, bool(camera.pixel_hud)
            window = width, height
            return cls(size, half, unit, scale, centre, alpha, 0, corner, window, pixel, pixel_hud)
        unit = min(width / screen.x, height / screen.y)
        half = Vec2(width / 2, height / 2)
        if has_bars(camera):
            half = Vec2(round(screen.x * unit / 2, 9), round(screen.y * unit / 2, 9))
        return cls((width, height), half, unit, camera.zoom * unit, centre, alpha)

    def inset(self, world: World, entity: int, viewport: viewports.Viewport) -> Viewport:
        """The view of the `viewport` on `entity`, inside this one."""
        (x, y), half = viewports.area_of(viewport, self.half)
        x, y, step = x + self.size[0] / 2, y + self.size[1] / 2, max(round(self.pixel), 1)
        sides = x - half.x, y - half.y, x + half.x, y + half.y
        left, bottom, right, top = [step * round(side / step) for side in sides]
        width, height = max(right - left, step), max(top - bottom, step)
        centre = viewports.centre_of(world, viewport, half / self.unit, self.alpha)
        centre += shake_of(world.camera, self.alpha, viewport.zoom)
        half, scale = Vec2(width / 2, height / 2), viewport.zoom * (self.pixel or self.unit)
        return Viewport(
            (width, height), half, self.unit, scale, centre, self.alpha, entity, (left, bottom),
            pixel=self.pixel, least_text=self.least_text,
        )  # fmt: skip


def screen_point(camera: Camera, x: float, y: float, size: tuple[int, int]) -> Vec2:
    """A point in pixels from a framebuffer's bottom left corner, in screen units."""
    width, height, screen = max(size[0], 1), max(size[1], 1), camera.screen
    if camera.resolution:
        _, (left, bottom), (width, height) = _enlarged(camera.resolution, (width, height))
        x, y = x - left, y - bottom
    return Vec2(x - width / 2, y - height / 2) / min(width / screen.x, height / screen.y)


def _enlarged(
    resolution: tuple[int, int], window: tuple[int, int]
) -> tuple[float, tuple[int, int], tuple[int, int]]:
    """The factor, the corner and the size of a picture in the middle of a window.

    The factor is whole, unless the window is smaller than the picture.
    """
    fit = min(window[0] / resolution[0], window[1] / resolution[1])
    factor = float(int(fit) or fit)
    width, height = (max(round(side * factor), 1) for side in resolution)
    return factor, ((window[0] - width) // 2, (window[1] - height) // 2), (width, height)
