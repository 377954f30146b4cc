"""A numbered scale beside a lesson's apparatus."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ...dynamics.components import Position
from ...ecs.checks import finite, vector
from ...ecs.errors import InvalidTypeError, InvalidValueError
from ...ecs.vector import Vec2, VectorLike
from ...rigid.shapes import Segment
from ..graphics.looks import Look
from ..graphics.text import Text

if TYPE_CHECKING:
    from ...world import World

_LINES, _NUMBERS = "#4a5468", "#97a3ba"


def spawn_scale(
    world: World, origin: VectorLike, along: VectorLike, marks: Iterable[float], tick: float
) -> None:
    origin, along, tick = vector("origin", origin), vector("along", along), finite("tick", tick)
    if not isinstance(marks, Iterable):
        raise InvalidTypeError(f"marks must be distances, such as range(0, 11, 2), not {marks!r}")
    distances = sorted({finite("a mark", mark) for mark in marks})
    if len(distances) < 2 or not (along.length and tick):
        raise InvalidValueError("a scale needs two marks or more, a direction and a tick's length")
    along = along.normalized()
    side = Vec2(along.y, -along.x) * math.copysign(1, tick)
    points = [origin + along * distance for distance in distances]
    world.spawn(Look(Segment(points[0], points[-1]), _LINES, z=-5))
    for distance, point in zip(distances, points, strict=True):
        end, offset = point + side * abs(tick), Vec2(side.x * 20, side.y * 10)
        world.spawn(Look(Segment(point, end), _LINES, z=-5))
        words = f"{distance:g} m" if distance == distances[-1] else f"{distance:g}"
        world.spawn(Position(*end), Text(words, size=12, color=_NUMBERS, offset=offset))
