"""Polygons and regions: solids with any straight-edged outline."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, cast

import numpy as np

from ...ecs.declarations import saved_as
from ...ecs.errors import InvalidTypeError, InvalidValueError
from ...ecs.fields import Array
from ...ecs.vector import Vec2, VectorLike
from ..clipping import Bounds, Trapezoids, bounds_of, require_few_edges, ring_edges
from ..decomposition import Packed, Piece, convex_parts, plain_polygons, require_simple, unpack
from .base import FEW_PARTS, MAX_POLYGON_POINTS, Shape, checked_points, straightened


@saved_as("Polygon")
@dataclass(frozen=True)
class Polygon(Shape):
    """A solid outline through `points`: convex or concave, in either winding.

    Each of its `holes` is such an outline too, and is cut out of it. Raises `InvalidValueError` if
    one crosses itself or has over 2,000 points, or if nothing is left.
    """

    points: Iterable[VectorLike]
    _: KW_ONLY
    holes: Iterable[Iterable[VectorLike]] = ()

    def __post_init__(self) -> None:
        self._check(
            points=lambda label, given: checked_points(label, given, 3, MAX_POLYGON_POINTS, True)
        )
        require_simple(self._ring)
        self._check(holes=_holes)
        self._pierced  # noqa: B018 (which refuses holes that leave nothing)

    @property
    def _ring(self) -> tuple[Vec2, ...]:
        return cast(tuple[Vec2, ...], self.points)

    @property
    def _is_small(self) -> bool:
        return len(self._ring) <= FEW_PARTS and not self.holes

    @cached_property
    def _pierced(self) -> Region | None:
        if not self.holes:
            return None
        holes = np.concatenate([Polygon(hole)._boundary for hole in self.holes])
        if (
            left := region_of(Trapezoids(Polygon(self.points)._boundary, holes).boundary())
        ) is None:
            raise InvalidValueError("a Polygon's holes leave nothing of it")
        return left

    @cached_property
    def _outline(self) -> tuple[Piece, ...]:
        return self._pierced._outline if self._pierced else (Piece(self._ring, 0.0),)

    @cached_property
    def _boundary(self) -> Array:
        return (
            self._pierced._boundary if self._pierced else ring_edges(straightened(self._outline[0]))
        )

    @property
    def _table(self) -> Array | None:
        return self._pierced._table if self._pierced else None

    @cached_property
    def _pieces(self) -> tuple[Piece, ...]:
        return unpack(self._packed)

    @cached_property
    def _packed(self) -> Packed:
        return self._pierced._packed if self._pierced else convex_parts(self._ring)


def _holes(label: str, given: Any) -> tuple[Any, ...]:
    if not isinstance(given, Iterable):
        raise InvalidTypeError(f"{label} must be a list of outlines, not {given!r}")
    return tuple(Polygon(hole).points for hole in given)


class _NoAreaError(InvalidValueError):
    pass


@saved_as("Region")
@dataclass(frozen=True, eq=False, repr=False)
class Region(Shape):
    """Any area, as `Shape.minus` gives it. It may have holes and islands.

    Its `edges` are rows of x0, y0, x1, y1. What they wind round is solid, and they may cross.
    Raises `InvalidValueError` if they enclose nothing.
    """

    edges: Any

    def __post_init__(self) -> None:
        self._check(edges=_edge_table)
        if not len(self.edges) or not len(self._table):
            raise _NoAreaError("a Region's edges enclose nothing")

    def __repr__(self) -> str:
        return f"<Region of {len(self.edges)} edges>"

    @cached_property
    def _trapezoids(self) -> Trapezoids:
        return Trapezoids(self.edges)

    @cached_property
    def _table(self) -> Array:
        corners = self._trapezoids.corners
        solid: Array = corners[
            (corners[:, 3, 1] > corners[:, 0, 1]) | (corners[:, 2, 1] > corners[:, 1, 1])
        ]
        return solid

    @cached_property
    def _boundary(self) -> Array:
        return self._trapezoids.boundary()

    @cached_property
    def _bounding_box(self) -> Bounds:
        return bounds_of(self.edges)

    @cached_property
    def _outline(self) -> tuple[Piece, ...]:
        return unpack(self._packed)

    @cached_property
    def _packed(self) -> Packed:
        points = np.ascontiguousarray(self._table).view(complex)[..., 0]
        is_corner = points != np.roll(points, -1, axis=1)  # two may lie together
        return plain_polygons(points[is_corner], is_corner.sum(axis=1))


def region_of(edges: Array) -> Region | None:
    """None if they enclose nothing."""
    try:
        return Region(edges)
    except _NoAreaError:
        return None


def unchecked_region(edges: Array) -> Region:
    """Without the checks, whose cost grows with the edges. These are known to enclose something."""
    require_few_edges(edges)
    edges.flags.writeable = False
    region = object.__new__(Region)
    vars(region)["edges"] = edges
    return region


def _edge_table(label: str, given: Any) -> Array:
    try:
        edges = np.array(given, float)
    except (TypeError, ValueError):
        raise InvalidTypeError(f"{label} must be rows of four numbers") from None
    if edges.shape[1:] != (4,) or not (np.abs(edges) <= 1e30).all():
        raise InvalidValueError(f"{label} must be rows of four numbers, each within 1e30 of 0")
    edges.flags.writeable = False
    return edges
