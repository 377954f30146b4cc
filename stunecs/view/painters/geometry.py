"""A shape as the parts that the shape shader draws."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ...ecs.fields import Array
from ...ecs.vector import Vec2
from ...rigid.decomposition import edges
from ...rigid.shapes import Circle, Compound, Shape
from ..instances import Form

Part = tuple[float, float, float, float, float, float, float]
"""An instance's geometry, then its form."""

DOT = Circle(1.0)


def parts_of(shape: Shape) -> Array:
    """(n, 7) parts. They are kept on the shape, which is immutable, so they go when it goes."""
    kept = vars(shape)
    if "_drawn_parts" not in kept:
        kept["_drawn_parts"] = np.array(list(_parts(shape)), np.float32)
    parts: Array = kept["_drawn_parts"]
    return parts


def reach_of(parts: Array) -> Array:
    """How far from its entity's origin each part may lie."""
    first, second, third = (np.hypot(parts[:, lane], parts[:, lane + 1]) for lane in (0, 2, 4))
    corners = np.maximum(first, np.maximum(second, third))
    return np.where(parts[:, 6] == Form.TRIANGLE, corners, first + second)


def _parts(shape: Shape) -> Iterator[Part]:
    if isinstance(shape, Compound):
        for member in shape.shapes:
            yield from _parts(member)
        return
    for piece in shape._outline:
        points, radius = piece.points, piece.radius
        if len(points) == 1:
            yield (*points[0], radius, radius, 0.0, radius, Form.WHEEL)
        elif len(points) == 2:
            yield _bar(*points, radius, radius, Form.SOLID if radius else Form.LINE)
        elif _is_rectangle(points):
            a, b, c, d = points
            yield _bar((a + d) / 2, (b + c) / 2, (d - a).length / 2, 0.0, Form.SOLID)
        else:
            for first, *others in (convex.points for convex in shape._pieces):
                yield from ((*first, *b, *c, Form.TRIANGLE) for b, c in pairwise(others))
            clockwise = sum((a - points[0]).cross(b - points[0]) for a, b in edges(points)) < 0
            for start, end in edges(points[::-1] if clockwise else points):
                yield _bar(start, end, 0.0, 0.0, Form.EDGE)


def _bar(start: Vec2, end: Vec2, half_width: float, radius: float, form: Form) -> Part:
    (x, y), along = (start + end) / 2, end - start
    return x, y, along.length / 2 + radius, half_width, along.angle, radius, form


def _is_rectangle(points: Sequence[Vec2]) -> bool:
    if len(points) != 4:
        return False
    a, b, c, d = points
    # Its diagonals halve each other, and are equally long.
    error = (a + c - b - d).length + abs((c - a).length - (d - b).length)
    return error < 1e-9 * (c - a).length
