"""Shapes cut into the rounded boxes, strokes and triangles that the shaders draw."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ..ecs.fields import Array
from ..ecs.vector import Vec2
from ..portable import atan2, hypot
from ..rigid.decomposition import Piece, convex_parts, edges, require_simple, signed_area, unpack
from ..rigid.shapes import Compound, Fixture, Shape, boundary_of, members_of, table_of_pieces
from .instances import Form, strokes
from .records import kernels

Part = tuple[float, ...]
"""An instance's geometry, then its form."""


def parts_of(shape: Shape) -> Array:
    """(n, 7) parts. They are kept on the shape, which is immutable, so they go when it goes."""
    kept = vars(shape)
    if "_drawn_parts" not in kept:
        listed: Array | list[Part]
        if (table := table_of_pieces(shape)) is not None:
            listed = _parts_of_table(table, boundary_of(shape))
        elif isinstance(shape, (Compound, Fixture)) and _has_table(shape):
            listed = np.vstack([*map(parts_of, members_of(shape))])
        else:
            listed = [*_parts(shape)]
        kept["_drawn_parts"] = np.array(listed, np.float32)
    parts: Array = kept["_drawn_parts"]
    return parts


def reach_of(parts: Array) -> Array:
    """How far from its entity's origin each part may lie."""
    measured = np.empty((len(parts), 8), np.float32)
    measured[:, :7] = parts
    kernels().measure_parts(measured)
    return measured[:, 7]


def _has_table(shape: Shape) -> bool:
    """Whether it, or a member at any depth, has a table of pieces, as what has been cut does."""
    if isinstance(shape, (Compound, Fixture)):
        return any(map(_has_table, members_of(shape)))
    return table_of_pieces(shape) is not None


def _parts(shape: Shape) -> Iterator[Part]:
    """For a shape with no table of pieces."""
    if isinstance(shape, (Compound, Fixture)):
        for member in members_of(shape):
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
            yield from _triangles(shape._pieces)
            yield from _edges(points)


def _triangles(pieces: Sequence[Piece]) -> Iterator[Part]:
    for first, *others in (convex.points for convex in pieces):
        yield from ((*first, *b, *c, Form.TRIANGLE) for b, c in pairwise(others))


def _edges(points: Sequence[Vec2]) -> Iterator[Part]:
    for start, end in edges(points[::-1] if signed_area(points) < 0 else points):
        yield _bar(start, end, 0.0, 0.0, Form.EDGE)


def polygon_parts(corners: Array, origin: Vec2) -> Array:
    """(n, 7) parts about `origin`. A flat outline has only edges, and one with a NaN nothing."""
    ring = [Vec2(x, y) for x, y in corners.tolist()] if np.isfinite(corners).all() else []
    ring = [point for point, following in edges(ring) if point != following] if ring else []
    if not ring:
        return np.empty((0, 7))
    near = [point - origin for point in ring]
    first, last = near[0], max(near, key=lambda point: (point - near[0]).length)
    room = 1e-9 * (last - first).dot(last - first)
    if all(abs((point - first).cross(last - first)) <= room for point in near):
        return np.array([*_edges(near)])
    require_simple(ring)
    return np.array([*_triangles(unpack(convex_parts(near))), *_edges(near)])


def _parts_of_table(corners: Array, boundary: Array) -> Array:
    triangles = corners[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 6)
    geometry = np.vstack([triangles, strokes(boundary[:, :2], boundary[:, 2:])])
    forms = np.repeat([Form.TRIANGLE, Form.EDGE], [len(triangles), len(boundary)])
    return np.column_stack([geometry, forms])


def _bar(start: Vec2, end: Vec2, half_width: float, radius: float, form: Form) -> Part:
    (x0, y0), (x1, y1) = start, end
    half_length, angle = hypot(x1 - x0, y1 - y0) / 2 + radius, atan2(y1 - y0, x1 - x0)
    return (x0 + x1) / 2, (y0 + y1) / 2, half_length, half_width, angle, radius, form


def _is_rectangle(points: Sequence[Vec2]) -> bool:
    if len(points) != 4:
        return False
    a, b, c, d = points
    # Its diagonals halve each other, and are equally long.
    error = (a + c - b - d).length + abs((c - a).length - (d - b).length)
    return error < 1e-9 * (c - a).length
