"""What the rest of the framework asks about a shape."""

from __future__ import annotations

from itertools import pairwise

from ...ecs.fields import Array
from ...ecs.vector import Vec2
from ..decomposition import Piece
from .base import Shape
from .compound import Compound, Fixture


def boundary_of(shape: Shape) -> Array:
    return shape._solid._boundary


def table_of_pieces(shape: Shape) -> Array | None:
    return shape._table


def members_of(shape: Compound | Fixture) -> tuple[Shape, ...]:
    """Those that are drawn."""
    return shape._solid.shapes if isinstance(shape, Compound) else (shape._inner,)


def pieces_of(shape: Shape) -> tuple[Piece, ...]:
    """Its convex pieces."""
    return shape._pieces


def reach_of(shape: Shape) -> float:
    """How far it reaches from the origin."""
    return max(point.length + piece.radius for piece in shape._pieces for point in piece.points)


def contains(shape: Shape, point: Vec2, margin: float = 0.0) -> bool:
    """Whether a point of its own frame lies in it. A bare line counts as `margin` thick."""
    for piece in shape._pieces:
        sides = [*pairwise((*piece.points, piece.points[0]))]
        if len(sides) > 2 and all((b - a).cross(point - a) >= 0 for a, b in sides):
            return True
        for a, b in sides:
            along = min(max((point - a).dot(b - a) / ((b - a).dot(b - a) or 1), 0), 1)
            if (point - a - (b - a) * along).length <= (piece.radius or margin * (len(sides) < 3)):
                return True
    return False


def fixture_of(shape: Shape, number: int) -> Fixture | None:
    """The one that the solver knows by that number."""
    return shape._fixtures[number - 1] if 0 < number <= len(shape._fixtures) else None
