"""The free-body diagram: one labelled arrow for each source of force, all to one scale."""

from __future__ import annotations

import numpy as np

from ...dynamics.motion import CENTRE
from ...ecs.resources import registry_of, table_of
from ...ecs.vector import Vec2
from ...play.graphics.colors import CLEAR
from ...play.hierarchy import drawn_pose
from ...world import World
from ..canvas import Canvas, PixelPen
from . import style

LONGEST = 96.0
"""The arrow of the largest force, in screen units."""
_SIZE = 12.0
_LINE = 19.0
_LETTER = 0.58 * _SIZE


def colored_forces(world: World, entity: int) -> list[tuple[str, Vec2, tuple[int, int, int]]]:
    """Each force of the last step, with the colour that stands for it."""
    return [
        (name, force, style.FORCES[index % len(style.FORCES)])
        for index, (name, force) in enumerate(world.forces_on(entity).items())
    ]


def paint_free_body(world: World, canvas: Canvas, entity: int) -> None:
    view, row = canvas.view, registry_of(world).row(entity)
    x, y, angle = drawn_pose(world, np.array([row]), view.alpha)[:, 0].tolist()
    place = Vec2(x, y) + Vec2(*table_of(world)[CENTRE][:, row].tolist()).rotated(angle)
    centre, pen = (place - view.centre) * (view.scale / view.unit), canvas.screen(z=style.TOP)
    forces = [one for one in colored_forces(world, entity) if any(one[1])]
    forces.sort(key=lambda one: -one[1].length)  # so that short arrows lie on top of long ones
    spans = [force * (LONGEST / forces[0][1].length) for _, force, _ in forces]
    for span, (_, _, color) in zip(spans, forces, strict=True):
        style.arrows(pen, np.array([centre]), np.array([span]), color, 2.5)
    pen.circles(centre, 3.0, style.SELECTED, CLEAR)
    taken: list[tuple[Vec2, float]] = []
    for span, (name, force, color) in zip(spans, forces, strict=True):
        _label(pen, f"{name} {force.length:.3g} N", centre + span, force, color, taken)


def _label(
    pen: PixelPen,
    text: str,
    tip: Vec2,
    direction: Vec2,
    color: tuple[int, int, int],
    taken: list[tuple[Vec2, float]],
) -> None:
    """Write beyond an arrow's tip, clear of the labels whose middle and half width are `taken`."""
    half, way = len(text) * _LETTER / 2 + 6, direction.normalized()
    middle = tip + Vec2(way.x * (half + 4), way.y * _LINE * 0.75)
    while any(
        abs(middle.x - other.x) < half + width and abs(middle.y - other.y) < _LINE
        for other, width in taken
    ):
        middle += (0.0, _LINE / 2 if way.y >= 0 else -_LINE / 2)
    taken.append((middle, half))
    pen.boxes(middle - (half, 9), middle + (half, 9), (*style.PANEL[:3], 190), rounding=4)
    pen.label(text, middle, color, _SIZE)
