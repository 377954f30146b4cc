"""Where in a framebuffer a view is drawn."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from ..instances import Clip
from ..projection import Viewport

Box: TypeAlias = tuple[int, int, int, int]
"""Left, bottom, width and height, in a framebuffer's pixels."""


class Area(NamedTuple):
    """A view's place in the window's framebuffer, or in one that has the camera's resolution."""

    box: Box
    """What OpenGL calls the viewport."""
    shown: Box
    """The part that is drawn in: all but the bars of a letterbox."""
    projection: tuple[float, float, float, float]
    """The shaders' uniform of that name."""

    @classmethod
    def of(cls, view: Viewport, origin: tuple[int, int] = (0, 0)) -> Area:
        """In the window, where its corner counts from `origin`."""
        (width, height), half = view.size, view.half
        left, bottom = view.corner[0] + origin[0], view.corner[1] + origin[1]
        bar_x, bar_y = round(width / 2 - half.x), round(height / 2 - half.y)
        shown = left + bar_x, bottom + bar_y, width - 2 * bar_x, height - 2 * bar_y
        return cls((left, bottom, width, height), shown, (width / 2, height / 2, view.unit, 0.0))

    @classmethod
    def pixelated(cls, view: Viewport) -> Area:
        """In the framebuffer that has the camera's resolution."""
        corner = view.corner if view.owner else (0, 0)
        left, bottom, width, height = (round(side / view.pixel) for side in (*corner, *view.size))
        box = left, bottom, width, height
        return cls(box, box, (width / 2, height / 2, view.unit / view.pixel, view.pixel))

    def clipped(self, clip: Clip) -> Box:
        """What is shown of a rectangle that is given in the canvas's pixels from its middle."""
        (left, bottom, width, height), shrink = self.shown, self.projection[3] or 1.0
        right, top = left + width, bottom + height
        x, y = self.box[0] + self.projection[0], self.box[1] + self.projection[1]
        x0, x1 = (round(min(max(x + side / shrink, left), right)) for side in clip[::2])
        y0, y1 = (round(min(max(y + side / shrink, bottom), top)) for side in clip[1::2])
        return x0, y0, x1 - x0, y1 - y0
