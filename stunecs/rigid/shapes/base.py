"""What every shape has, and the checks that their fields share."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from ...ecs.checks import Range, vector
from ...ecs.declarations import immutable, saved_as
from ...ecs.errors import InvalidTypeError, InvalidValueError
from ...ecs.fields import Array
from ...ecs.vector import Vec2, VectorLike
from ...portable import unit
from ..clipping import Bounds, bounds_of, ring_edges
from ..decomposition import MassProperties, Packed, Piece, measure, pack, signed_area

if TYPE_CHECKING:
    from .compound import Fixture


MAX_POLYGON_POINTS = 2_000
MAX_CHAIN_POINTS = 1_000_000
FEW_PARTS = 16
"""The most points of a small polygon, and the most members of a small list of shapes."""

# Fourth powers of lengths appear in inertia, and must neither overflow nor vanish.
size_check = Range(1e-30, 1e30, "positive and finite (1e-30 to 1e30)")
thickness_check = Range(0.0, 1e30, "finite and at least 0")


@immutable
@saved_as("Shape")
class Shape:
    """The base of all shapes. They are immutable, and in metres in their entity's frame."""

    _belongs = "inside Collider(...) or Look(shape=...)"

    @property
    def _is_small(self) -> bool:
        """Whether it is small enough to keep, so that equal shapes share their measurements."""
        return False

    @cached_property
    def _pieces(self) -> tuple[Piece, ...]:
        """The convex parts that make up the shape."""
        return self._outline

    @cached_property
    def _outline(self) -> tuple[Piece, ...]:
        """Like `_pieces`, but with concave polygons left whole, for drawing."""
        raise NotImplementedError

    @cached_property
    def _packed(self) -> Packed:
        return pack(self._pieces, self._fixtures)

    @cached_property
    def _measured(self) -> tuple[Array, MassProperties]:
        return _measured_alike(self) if self._is_small else measure(self._packed)

    @cached_property
    def _mass(self) -> MassProperties:
        return self._solid._measured[1]

    @property
    def _solid(self) -> Shape:
        """Without its sensor fixtures, unless it has nothing else."""
        return self

    @property
    def _fixtures(self) -> tuple[Fixture, ...]:
        """They are numbered from 1 in this order."""
        return ()

    @property
    def area(self) -> float:
        """In square metres."""
        return self._mass.area

    @property
    def centroid(self) -> Vec2:
        """The centre of mass."""
        return self._mass.centroid

    def minus(
        self, other: Shape | Sequence[Shape], at: VectorLike = (0.0, 0.0), *, angle: float = 0.0
    ) -> Shape | None:
        """What is left when `other` is cut away, turned by `angle` and moved to `at`.

        It is None if nothing solid is left. Each `Fixture` keeps its material. Whatever the cut
        does not reach stays as it is, and a round edge that it does reach becomes 24 straight ones.

        >>> from stunecs import Box
        >>> Box(4, 4).minus(Box(2, 2), at=(2, 2)).area
        15.0
        """
        from .cutting import subtract  # which imports this module

        return subtract(self, other, at, angle)

    def islands(self) -> list[Shape]:
        """Its parts that do not touch each other, in the same frame, with the largest first.

        Each `Fixture` keeps its material. A sensor holds nothing together: it goes with the
        largest island that it touches, or else with the nearest.

        >>> from stunecs import Box
        >>> [island.area for island in Box(8, 1).minus(Box(1, 2), at=(1.5, 0)).islands()]
        [5.0, 2.0]
        """
        from .islands import islands_of  # which imports this module

        return islands_of(self)

    @property
    def _flattened(self) -> tuple[Shape, ...]:
        """The shapes of a list, with inner lists flattened. Any other shape is its only member."""
        return (self,)

    @cached_property
    def _bounding_box(self) -> Bounds:
        return bounds_of(self._boundary)

    @cached_property
    def _boundary(self) -> Array:
        """(n, 4) edges with the solid on their left. A bare line is there in both directions."""
        return np.concatenate([ring_edges(straightened(piece)) for piece in self._outline])

    @property
    def _table(self) -> Array | None:
        """The pieces as (n, 4, 2) corners, for a shape that has too many for Python's pace."""
        return None

    def _only_senses(self) -> bool:
        return False

    def _check(self, **checks: Any) -> None:
        for name, check in checks.items():
            value = check(f"{type(self).__name__}.{name}", getattr(self, name))
            object.__setattr__(self, name, value)


@lru_cache(256)
def _measured_alike(shape: Shape) -> tuple[Array, MassProperties]:
    """A game makes the same ball, box or ship anew for each spawn."""
    points, rows = shape._packed
    return measure(Packed(points + 0j, rows))  # -0.0 equals 0.0, so it must give the same


def checked_points(
    label: str, points: Any, fewest: int, most: int, closed: bool
) -> tuple[Vec2, ...]:
    """Checked points, without immediate repeats."""
    if not isinstance(points, Iterable):
        raise InvalidTypeError(f"{label} must be a list of (x, y) points, not {points!r}")
    kept: list[Vec2] = []
    for index, given in enumerate(points):
        if index >= most:
            raise InvalidValueError(f"{label} can have at most {most:,} points")
        point = vector(f"{label}[{index}]", given)
        if abs(point[0]) + abs(point[1]) > thickness_check.high:
            thickness_check(f"the distance of {label}[{index}]", point.length)
        if not kept or point != kept[-1]:
            kept.append(point)
    if closed and len(kept) > 1 and kept[0] == kept[-1]:
        kept.pop()
    if len(kept) < fewest:
        raise InvalidValueError(f"{label} needs {fewest} different points, not {len(kept)}")
    return tuple(kept)


@cache
def _turns(angles: tuple[float, ...]) -> Array:
    """Their cosines and sines, as two rows."""
    return np.array([(turn.real, turn.imag) for turn in map(unit, angles)]).T


_ROUND = tuple(math.tau * n / 24 for n in range(24))
_TWO_ENDS = tuple(math.pi * (end + n / 12) for end in (0, 1) for n in range(13))


def straightened(piece: Piece) -> Array:
    """Its outline, counter-clockwise, with 24 straight edges for a full round one."""
    points, radius = piece.points, piece.radius
    if not radius:
        return np.array(points if len(points) < 3 or signed_area(points) > 0 else points[::-1])
    if len(points) == 1:
        return np.asarray(radius * _turns(_ROUND).T + points)
    x, y = (points[0] - points[1]).normalized().rotated(-math.pi / 2) * radius
    cos, sin = _turns(_TWO_ENDS)
    return np.asarray(
        np.repeat(points, 13, axis=0) + np.column_stack([cos * x - sin * y, sin * x + cos * y])
    )
