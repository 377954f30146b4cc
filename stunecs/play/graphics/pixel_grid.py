"""Keeps a camera on whole pixels of its `resolution`.

Rounding a hero and a smoothly following camera each by itself makes the hero shimmer: their
distance flips between two whole numbers. Rounding the distance instead makes the scenery shimmer.
So each step moves the camera by a whole number of pixels, chosen such that neither the scenery nor
the hero moves on the screen against the way that it would move without any rounding.
"""

from __future__ import annotations

import math
from typing import Any, TypeAlias

from ...ecs.checks import vector
from ...ecs.vector import Vec2

ROUND_UP = 0.74
"""Added before rounding down. Things rest on whole and on half pixels, so the point at which a
position goes over to the next pixel is far from both. The vertex shaders use the same."""
_STEADY = 1e-4  # pixels a step by which the distance may change and count as constant
_MOST_ERROR = 2  # pixels

Track: TypeAlias = tuple[Vec2, Vec2, Vec2]
"""In metres: the followed entity after the last step, and the camera before and after that step."""


def track(label: str, value: Any) -> Track:
    subject, before, after = (vector(label, point) for point in value)
    return subject, before, after


def _pixel(metres: float, zoom: float) -> float:
    pixels = metres * zoom + ROUND_UP
    return math.floor(pixels) if math.isfinite(pixels) else pixels


def on_grid(point: Vec2, zoom: float) -> Vec2:
    """The whole pixel at which a point is drawn, in metres."""
    return Vec2(_pixel(point.x, zoom) / zoom, _pixel(point.y, zoom) / zoom)


def advanced(last: Track | None, subject: Vec2, start: Vec2, end: Vec2, zoom: float) -> Track:
    """The track after a step in which the unrounded camera went from `start` to `end`."""
    if last is None:
        return subject, on_grid(start, zoom), on_grid(end, zoom)
    was, _, shown = last
    x, y = (_next(*axis, zoom) / zoom for axis in zip(was, subject, start, end, shown, strict=True))
    return subject, shown, Vec2(x, y)


def _next(was: float, now: float, start: float, end: float, shown: float, zoom: float) -> float:
    """The camera's pixel on one axis."""
    nearest, last = _pixel(end, zoom), _pixel(shown, zoom)
    if end == start:
        return nearest
    low, high = (last, math.inf) if end > start else (-math.inf, last)
    level = last + _pixel(now, zoom) - _pixel(was, zoom)  # here, the entity keeps its pixel
    gain = ((now - was) - (end - start)) * zoom
    pixel = min(nearest, level) if gain > _STEADY else max(nearest, level)
    pixel = min(max(level if abs(gain) <= _STEADY else pixel, low), high)
    return pixel if abs(pixel - end * zoom) <= _MOST_ERROR else nearest


def between(last: Track, path: list[Vec2], alpha: float, zoom: float) -> Vec2:
    """The camera at `alpha` of the way through the last step.

    `path` is where the entity is drawn at the step's start, at `alpha` and at its end. The camera
    moves only when the entity changes its pixel, if that happens at all.
    """
    centre = []
    for axis in zip(*last[1:], *path, strict=True):
        before, after, first, now, final = (_pixel(metres, zoom) for metres in axis)
        share = (now - first) / (final - first) if final != first else alpha
        centre.append(_pixel(before + (after - before) * share, 1.0) / zoom)
    return Vec2(*centre)
