"""Where the parts of a lesson lie on a screen of any shape, in screen units from its middle."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from ...ecs.vector import Vec2
from ..graphics.camera import MAX_SCREEN

GAP = 8.0
BUTTON_HEIGHT, BUTTON_GAP = 44.0, 4.0
STRIP = 22.0
"""The height of the stage's top line, for the clock, and of its bottom line, for the legend."""

_USUAL, _SMALLEST, _ROOMY = Vec2(960, 600), 320, Vec2(860, 540)
_GRAPH_ROW, _WIDE_COLUMN, _NARROW_COLUMN = 170.0, 380.0, 350.0
_PANE_SHARE = 0.4  # of an upright screen's height


class Area(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def size(self) -> Vec2:
        return Vec2(self.right - self.left, self.top - self.bottom)

    @property
    def middle(self) -> Vec2:
        return Vec2(self.left + self.right, self.bottom + self.top) / 2

    def holds(self, point: Vec2) -> bool:
        return self.left <= point.x <= self.right and self.bottom <= point.y <= self.top

    def split(self, y: float) -> tuple[Area, Area]:
        """The part above `y`, and the part that begins a gap below it."""
        return self._replace(bottom=y), self._replace(top=y - GAP)


class Regions(NamedTuple):
    heading: Area
    stage: Area
    """Where the apparatus is seen."""
    pane: Area
    """For the table and the lesson's own controls."""
    buttons: Area
    graphs: Area
    """On a small screen it is the pane, and tabs choose which of the two is seen."""


def screen_for(window: Vec2) -> Vec2:
    """A unit is one CSS pixel, unless the window is larger than usual or tiny."""
    scale = max(min(window.x / _USUAL.x, window.y / _USUAL.y), min(min(window) / _SMALLEST, 1))
    return Vec2(*(float(min(round(side / scale), MAX_SCREEN)) for side in window))


def is_roomy(screen: Vec2) -> bool:
    return screen.x >= _ROOMY.x and screen.y >= _ROOMY.y and screen.x > screen.y


@lru_cache(maxsize=16)
def divide(screen: Vec2, heading: float, has_graphs: bool) -> Regions:
    """`heading` is the height of the title and the description."""
    x, y = screen / 2 - (GAP, GAP)
    scene, graphs = Area(-x, -y, x, y), None
    buttons_height = 2 * BUTTON_HEIGHT + BUTTON_GAP
    if is_roomy(screen) and has_graphs:
        scene, graphs = scene.split(GAP + _GRAPH_ROW - y)
    if screen.x > screen.y:
        width = _WIDE_COLUMN if is_roomy(screen) else min(_NARROW_COLUMN, 0.55 * screen.x)
        scene, column = scene._replace(right=x - width - GAP), scene._replace(left=x - width)
    else:
        scene, column = scene.split(round(_PANE_SHARE * screen.y) + buttons_height + 2 * GAP - y)
    pane, buttons = column.split(column.bottom + buttons_height + GAP)
    title, stage = scene.split(scene.top - min(heading, scene.size.y / 2))
    return Regions(title, stage, pane, buttons, graphs or pane)
