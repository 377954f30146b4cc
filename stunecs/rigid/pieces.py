"""Convex pieces, which all shapes are made of, and their mass properties."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..ecs.vector import Vec2
from .decomposition import edges


class Piece(NamedTuple):
    """A point, a segment or a counter-clockwise polygon, thickened by `radius`."""

    points: tuple[Vec2, ...]
    radius: float


class MassProperties(NamedTuple):
    area: float
    centroid: Vec2
    gyration: float
    """The moment of inertia about the centroid, per kilogram."""


def mass_properties(pieces: Sequence[Piece]) -> MassProperties:
    """At even density. A shape of bare segments is a wire, weighed by length."""
    parts = [_of_polygon(p.points) if len(p.points) > 2 else _of_capsule(p) for p in pieces]
    whole = _combined(
        parts,
        [part.area for part in parts]
        if any(p.area for p in parts)
        else [(piece.points[-1] - piece.points[0]).length for piece in pieces],
    )
    # A symmetric shape must spin about its Position exactly, not about a rounding error.
    if whole.centroid.length < 1e-12 * math.sqrt(whole.gyration):
        return whole._replace(centroid=Vec2())
    return whole


def _combined(parts: Sequence[MassProperties], weights: Sequence[float]) -> MassProperties:
    total = math.fsum(weights)
    shares = [(weight / total, part) for weight, part in zip(weights, parts, strict=True)]
    centroid = sum((part.centroid * share for share, part in shares), Vec2())
    arms = [(share, part.gyration, part.centroid - centroid) for share, part in shares]
    gyration = math.fsum(share * (own + arm.dot(arm)) for share, own, arm in arms)
    return MassProperties(math.fsum(part.area for part in parts), centroid, gyration)


def _of_capsule(piece: Piece) -> MassProperties:
    start, end, r = piece.points[0], piece.points[-1], piece.radius
    length = (end - start).length
    box, caps = 2 * r * length, math.pi * r * r
    gyration = (length * length + 4 * r * r) / 12
    if r:
        # Each cap's centroid lies 4r / 3pi beyond the end of the segment.
        of_caps = r * r / 2 + length * length / 4 + length * 4 * r / (3 * math.pi)
        gyration = (box * gyration + caps * of_caps) / (box + caps)
    return MassProperties(box + caps, (start + end) / 2, gyration)


def _of_polygon(points: Sequence[Vec2]) -> MassProperties:
    apex = points[0]
    fan = []
    for a, b in edges(points)[1:-1]:
        sides = (a - apex, b - a, apex - b)
        gyration = math.fsum(side.dot(side) for side in sides) / 36
        fan.append(MassProperties(sides[0].cross(sides[1]) / 2, (apex + a + b) / 3, gyration))
    return _combined(fan, [triangle.area for triangle in fan])
