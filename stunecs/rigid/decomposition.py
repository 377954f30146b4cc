"""Checks closed outlines, cuts them into convex pieces, and measures those."""

from collections.abc import Iterable, Sequence
from itertools import chain
from math import fsum
from typing import Any, NamedTuple

import numpy as np

from ..ecs.errors import InvalidValueError
from ..ecs.fields import Array
from ..ecs.vector import Vec2
from .pools import kernels
from .records import Corner

_FLAT = "a Polygon's points lie on one line, so it has no area"


class Piece(NamedTuple):
    """A point, a segment or a counter-clockwise polygon, thickened by `radius`."""

    points: tuple[Vec2, ...]
    radius: float
    fixture: Any = None
    """The `Fixture` that it belongs to, if any."""


class Packed(NamedTuple):
    """Pieces as arrays, for the kernels."""

    points: Array
    rows: Array
    """For each piece: the count of its points, its radius, its fixture's number, its density."""


class MassProperties(NamedTuple):
    area: float
    centroid: Vec2
    gyration: float
    """The moment of inertia about the centroid, per kilogram."""
    weight: float
    """The mass at a density of 1."""


def signed_area(points: Sequence[Vec2]) -> float:
    """Positive if the outline runs counter-clockwise."""
    x, y = points[0]
    return fsum((a - x) * (d - y) - (b - y) * (c - x) for (a, b), (c, d) in edges(points)) / 2


def edges(points: Sequence[Vec2]) -> list[tuple[Vec2, Vec2]]:
    return list(zip(points, [*points[1:], points[0]], strict=True))


def _as_array(points: Iterable[Vec2]) -> Array:
    return np.fromiter(chain.from_iterable(points), float).view(complex)


def require_simple(points: Sequence[Vec2]) -> None:
    """Refuse an outline that is flat, or that crosses or touches itself."""
    a, b = kernels().find_flaw(_as_array(points))
    if a == b == 0:
        raise InvalidValueError(_FLAT)
    if a >= 0:
        raise InvalidValueError(
            f"a Polygon must not cross itself, but the edge from {tuple(points[a])} "
            f"crosses the edge from {tuple(points[b])}"
        )


def convex_parts(points: Sequence[Vec2]) -> Packed:
    """Counter-clockwise convex outlines that tile a simple one."""
    ring, room = _as_array(points if signed_area(points) > 0 else points[::-1]), 3 * len(points)
    found, counts = np.empty(room, complex), np.empty(room, np.int64)
    used, pieces = kernels().split_polygon(ring, np.zeros((8, room), np.int64), found, counts)
    if not pieces:
        raise InvalidValueError(_FLAT)
    return plain_polygons(found[:used], counts[:pieces])


def plain_polygons(points: Array, counts: Array) -> Packed:
    rows = np.zeros((len(counts), 4))
    rows[:, 0], rows[:, 3] = counts, 1.0
    return Packed(points, rows)


def pack(pieces: Sequence[Piece], fixtures: Iterable[Any] = ()) -> Packed:
    own = {one: (number, one.relative_density) for number, one in enumerate(fixtures, 1)}
    rows = [(len(points), radius, *own.get(fixture, (0, 1))) for points, radius, fixture in pieces]
    points = _as_array(chain.from_iterable(piece.points for piece in pieces))
    return Packed(points, np.array(rows, float))


def unpack(polygons: Packed) -> tuple[Piece, ...]:
    points = map(Vec2, polygons.points.real.tolist(), polygons.points.imag.tolist())
    counts = polygons.rows[:, 0].tolist()
    return tuple(Piece(tuple(next(points) for _ in range(int(count))), 0.0) for count in counts)


def measure(packed: Packed) -> tuple[Array, MassProperties]:
    """The solver's corner records, and the mass."""
    corners = np.zeros(len(packed.points), Corner.dtype)
    area, x, y, gyration, weight = kernels().measure_pieces(*packed, corners)
    if len(corners) > 4:  # fewer make no curve, and no two pieces with an edge between them
        order = np.argsort(corners["point"], kind="stable").astype(np.int64)
        kernels().link_edges(corners, order, np.full((5, len(corners)), -1, np.int64))
    return corners, MassProperties(area, Vec2(x, y), gyration, weight)
