"""Exact distances to the pieces of walls."""

import math

from ...kernels import helper, inline
from ...kernels.vectors import cross, dot, times
from ..records import WallPiece


@inline
def corner_of(piece: WallPiece, number: int) -> complex:
    """Numbers go on round it."""
    if number & 2:
        return piece.d if number & 1 else piece.c
    return piece.b if number & 1 else piece.a


@inline
def has_area(piece: WallPiece) -> bool:
    return cross(piece.c - piece.a, piece.d - piece.b) != 0.0


@inline
def is_solid(piece: WallPiece) -> bool:
    """A bare line is not: nothing can be inside it."""
    return piece.radius > 0.0 or has_area(piece)


@inline
def _squared_to_segment(point: complex, start: complex, end: complex) -> float:
    along, offset = end - start, point - start
    if along:
        offset -= times(along, min(max(dot(offset, along) / dot(along, along), 0.0), 1.0))
    return dot(offset, offset)


@helper
def gap_to_point(piece: WallPiece, point: complex) -> float:
    """It is not above 0 inside the piece."""
    nearest, leftward, rightward = math.inf, False, False
    for side in range(4):
        start, end = corner_of(piece, side), corner_of(piece, side + 1)
        nearest = min(nearest, _squared_to_segment(point, start, end))
        leftward |= cross(end - start, point - start) > 0.0
        rightward |= cross(end - start, point - start) < 0.0
    is_inside = has_area(piece) and not (leftward and rightward)
    return (0.0 if is_inside else math.sqrt(nearest)) - piece.radius


@helper
def gap_to_segment(piece: WallPiece, one: complex, two: complex) -> float:
    """It is not above 0 if they meet."""
    nearest = math.inf
    for side in range(4):
        start, end = corner_of(piece, side), corner_of(piece, side + 1)
        if (
            cross(end - start, one - start) * cross(end - start, two - start) < 0.0
            and cross(two - one, start - one) * cross(two - one, end - one) < 0.0
        ):
            return -piece.radius
        nearest = min(nearest, _squared_to_segment(start, one, two))
    ends = min(gap_to_point(piece, one), gap_to_point(piece, two))
    return min(math.sqrt(nearest) - piece.radius, ends)
