"""Circles, boxes, capsules and lines."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ...ecs.checks import finite, vector
from ...ecs.declarations import saved_as
from ...ecs.fields import Array
from ...ecs.vector import Vec2, VectorLike
from ...portable import unit
from ..clipping import Bounds, bounds_of, ring_edges
from ..decomposition import Piece, edges
from .base import MAX_CHAIN_POINTS, Shape, checked_points, size_check, thickness_check


def _placed(points: Iterable[VectorLike], offset: VectorLike, angle: float) -> tuple[Vec2, ...]:
    cos, sin, (dx, dy) = (turn := unit(angle)).real, turn.imag, offset
    return tuple(Vec2(cos * x - sin * y + dx, sin * x + cos * y + dy) for x, y in points)


@saved_as("Circle")
@dataclass(frozen=True)
class Circle(Shape):
    """A disc of `radius` about `offset`."""

    radius: float
    _: KW_ONLY
    offset: VectorLike = (0.0, 0.0)

    _is_small = True

    def __post_init__(self) -> None:
        self._check(radius=size_check, offset=vector)

    @cached_property
    def _outline(self) -> tuple[Piece, ...]:
        return (Piece((Vec2(*self.offset),), self.radius),)


@dataclass(frozen=True)
class _Oblong(Shape):
    width: float
    height: float
    _: KW_ONLY
    offset: VectorLike = (0.0, 0.0)
    angle: float = 0.0

    _is_small = True

    def __post_init__(self) -> None:
        self._check(width=size_check, height=size_check, offset=vector, angle=finite)


@saved_as("Box")
@dataclass(frozen=True)
class Box(_Oblong):
    """A rectangle of full `width` and `height`, centred on `offset` and turned by `angle`."""

    @cached_property
    def _outline(self) -> tuple[Piece, ...]:
        x, y = self.width / 2, self.height / 2
        return (Piece(_placed([(-x, -y), (x, -y), (x, y), (-x, y)], self.offset, self.angle), 0.0),)


@saved_as("Capsule")
@dataclass(frozen=True)
class Capsule(_Oblong):
    """Like a `Box` of that `width`, `height`, `offset` and `angle`, with rounded short sides."""

    @cached_property
    def _outline(self) -> tuple[Piece, ...]:
        radius = min(self.width, self.height) / 2
        end = Vec2(self.width / 2 - radius, self.height / 2 - radius)
        return (
            Piece(_placed([-end, end] if any(end) else [end], self.offset, self.angle), radius),
        )


@saved_as("Segment")
@dataclass(frozen=True)
class Segment(Shape):
    """A line from `start` to `end`, solid on both sides and thickened by `radius`."""

    start: VectorLike
    end: VectorLike
    _: KW_ONLY
    radius: float = 0.0

    def __post_init__(self) -> None:
        self._check(start=vector, end=vector, radius=thickness_check)
        size_check("a Segment's length", (Vec2(*self.end) - self.start).length)

    @cached_property
    def _outline(self) -> tuple[Piece, ...]:
        return (Piece((Vec2(*self.start), Vec2(*self.end)), self.radius),)


@saved_as("Chain")
@dataclass(frozen=True)
class Chain(Shape):
    """Segments through `points`, thickened by `radius`, for terrain. If `closed`, a hollow loop."""

    points: Iterable[VectorLike]
    _: KW_ONLY
    closed: bool = False
    radius: float = 0.0

    def __post_init__(self) -> None:
        fewest = 3 if self.closed else 2
        self._check(
            points=lambda label, given: checked_points(
                label, given, fewest, MAX_CHAIN_POINTS, self.closed
            ),
            radius=thickness_check,
        )

    @cached_property
    def _outline(self) -> tuple[Piece, ...]:
        points = [Vec2(*point) for point in self.points]
        links = edges(points) if self.closed else pairwise(points)
        return tuple(Piece(link, self.radius) for link in links)

    @cached_property
    def _links(self) -> Array:
        """(n, 4) rows of x0, y0, x1, y1."""
        links = ring_edges(np.array(self.points))
        return links if self.closed else links[:-1]

    @cached_property
    def _bounding_box(self) -> Bounds:
        return bounds_of(self._links).grown(self.radius)


def core_of(shape: Circle | Capsule | Segment | Chain) -> tuple[Array, float]:
    """The lines along its middle, as rows of x0, y0, x1, y1, and the radius that thickens them."""
    if isinstance(shape, Chain):
        return shape._links, shape.radius
    [(points, radius, _)] = shape._outline
    return np.array([(*points[0], *points[-1])]), radius
