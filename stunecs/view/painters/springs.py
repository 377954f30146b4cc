"""Each `Spring` and `SpringTo`, as a zigzag behind its bodies."""

import numpy as np

from ...dynamics.components import Position
from ...ecs.fields import Array
from ...ecs.resources import table_of
from ...forces import Spring, SpringTo, normalized, perpendicular
from ...forces.springs import spring_ends
from ...play.fields import lanes
from ...play.graphics.looks import Hidden
from ...play.hierarchy import drawn_pose
from ...world import World
from ..canvas import Canvas, PixelPen

_COLOR = (170, 182, 204)
_MOST_ZIGZAGS = 200
"""More springs than this, as in a cloth, read better as straight lines."""
_ALONG = np.array([0, 0.08, *np.linspace(0.1, 0.86, 20), 0.88, 1])
_ACROSS = np.array([0, 0, *[1, -1] * 10, 0, 0])
_HALF_WIDTH = 8.0


def paint_springs(world: World, canvas: Canvas) -> None:
    stores = table_of(world).stores
    if Spring not in stores and SpringTo not in stores:
        return
    draw_springs(canvas.world(z=-0.5), *_ends(world, canvas.view.alpha))


def draw_springs(pen: PixelPen, starts: Array, ends: Array) -> None:
    if len(starts) > _MOST_ZIGZAGS:
        pen.lines(starts, ends, _COLOR, 1.0)
        return
    reach = ends - starts
    sideways = perpendicular(normalized(reach)) * (_HALF_WIDTH * pen.unit)
    points = starts + _ALONG[:, None, None] * reach + _ACROSS[:, None, None] * sideways
    pen.lines(points[:-1], points[1:], _COLOR)


def _ends(world: World, alpha: float) -> tuple[Array, Array]:
    table = table_of(world)
    shown, tied = ~table.store(Hidden).present, table.select(SpringTo, Position)
    links, ends, whole = spring_ends(table)
    tied, (a, b) = tied[shown[tied]], ends[:, whole & shown[links]]
    starts = np.hstack([lanes(table, SpringTo, "point")[:, tied], drawn_pose(world, a, alpha)[:2]])
    return starts.T, drawn_pose(world, np.concatenate([tied, b]), alpha)[:2].T
