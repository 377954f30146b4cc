"""Points along curves, for chains and polygons."""

from __future__ import annotations

import math

from ...ecs.checks import Range, finite, positive, vector, whole
from ...ecs.vector import Vec2, VectorLike
from .base import MAX_CHAIN_POINTS

_BEND = math.radians(2)
_sweep = Range(-math.tau - 1e-9, math.tau + 1e-9, "in radians, and at most one turn")


def arc(
    center: VectorLike, radius: float, start: float, end: float, *, segments: int | None = None
) -> list[Vec2]:
    """Points about `center`, at `radius`, from the angle `start` to `end`, for a chain or polygon.

    It runs clockwise if `end` is the smaller, and spans at most one turn. By default there are
    enough `segments` for each to span at most 2°.

    >>> [f"{point:.2f}" for point in arc((0, 0), 2, 0, math.pi / 2, segments=2)]
    ['(2.00, 0.00)', '(1.41, 1.41)', '(0.00, 2.00)']
    """
    center, radius = vector("center", center), positive("radius", radius)
    start = finite("start", start)
    sweep = _sweep("an arc's end - start", finite("end", end) - start)
    if segments is None:
        segments = max(math.ceil(abs(sweep) / _BEND - 1e-9), 1)
    count = whole("segments", segments, 1, MAX_CHAIN_POINTS - 1)
    points = [center + Vec2(radius, 0).rotated(start + sweep * k / count) for k in range(count + 1)]
    if math.isclose(abs(sweep), math.tau):
        points[-1] = points[0]  # exactly, so that a closed outline gets no sliver
    return points
