"""Checks closed outlines, cuts them into convex pieces, and finds their mass properties."""

import math
from collections.abc import Sequence
from itertools import chain
from math import fsum
from operator import mul
from typing import Any, NamedTuple

import numpy as np

from ..ecs.errors import InvalidValueError
from ..ecs.fields import Array
from ..ecs.vector import Vec2

_STRAIGHT = 1e-12  # the sine of a turn that is only rounding


def signed_area(points: Sequence[Vec2]) -> float:
    """Positive if the outline runs counter-clockwise."""
    first = points[0]
    return fsum((a - first).cross(b - first) for a, b in edges(points)) / 2


def edges(points: Sequence[Vec2]) -> list[tuple[Vec2, Vec2]]:
    return list(zip(points, [*points[1:], points[0]], strict=True))


def _turn(before: Vec2, corner: Vec2, after: Vec2) -> float:
    """The sine of the left turn at `corner`."""
    return (corner - before).normalized().cross((after - corner).normalized())


def _turns(points: Sequence[Vec2]) -> list[float]:
    return [_turn(points[i - 1], *edge) for i, edge in enumerate(edges(points))]


def _without_straights(points: Sequence[Vec2]) -> tuple[Vec2, ...]:
    return tuple(p for p, turn in zip(points, _turns(points), strict=True) if abs(turn) > _STRAIGHT)


def require_simple(points: Sequence[Vec2]) -> None:
    """Refuse an outline that is flat, or that crosses or touches itself."""
    ring, count = np.array(points), len(points)
    turns = map(_turn, points[-1:], points, points[1:]), map(_turn, points, points[1:], points[2:])
    if not any(abs(turn) > _STRAIGHT for turn in chain(*turns)):
        raise InvalidValueError("a Polygon's points lie on one line, so it has no area")
    start, end = ring, np.roll(ring, -1, axis=0)
    low, high = np.minimum(start, end), np.maximum(start, end)
    # Only edges whose spans overlap along the outline's longer side can meet.
    axis = int(np.ptp(ring, axis=0).argmax())
    order = np.argsort(low[:, axis], kind="stable")
    later = np.searchsorted(low[order, axis], high[order, axis], "right") - np.arange(count) - 1
    first = np.repeat(np.arange(count), later)
    second = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(later) - later, later)
    i, j = np.sort([order[first], order[second]], axis=0)

    def straddles(edge: Array, other: Array) -> Array:
        (dx, dy), arms = (
            (end - start)[edge].T,
            (start[other] - start[edge], end[other] - start[edge]),
        )
        sides = [np.sign(dx * arm[:, 1] - dy * arm[:, 0]) for arm in arms]
        return np.asarray(sides[0] * sides[1] <= 0)

    meet = (j - i > 1) & (j - i < count - 1) & straddles(i, j) & straddles(j, i)
    meet &= ((low[i] <= high[j]) & (low[j] <= high[i])).all(axis=1)
    for a, b in sorted(zip(i[meet].tolist(), j[meet].tolist(), strict=True))[:1]:
        raise InvalidValueError(
            f"a Polygon must not cross itself, but the edge from {tuple(points[a])} "
            f"crosses the edge from {tuple(points[b])}"
        )


def convex_parts(points: Sequence[Vec2]) -> list[tuple[Vec2, ...]]:
    """Counter-clockwise convex outlines that tile a simple one."""
    ring = _without_straights(points if signed_area(points) > 0 else points[::-1])
    if min(_turns(ring)) > 0:
        return [ring]
    from mapbox_earcut import triangulate_float64

    triangles = triangulate_float64(np.array(ring), np.array([len(ring)], np.uint32))
    parts = [[ring[i] for i in triangle] for triangle in triangles.reshape(-1, 3)]
    parts = [part if signed_area(part) > 0 else part[::-1] for part in parts]
    merged = _merged([part for part in parts if max(_turns(part)) > _STRAIGHT])
    return [_without_straights(part) for part in merged]


def _merged(parts: list[list[Vec2]]) -> list[list[Vec2]]:
    """Hertel and Mehlhorn's method: drop each diagonal that no corner needs to stay convex."""
    owner = {edge: part for part in parts for edge in edges(part)}
    for a, b in list(owner):
        if (a, b) not in owner or (b, a) not in owner:
            continue
        left, right = owner[a, b], owner[b, a]
        from_b = left[left.index(b) :] + left[: left.index(b)]
        from_a = right[right.index(a) :] + right[: right.index(a)]
        if min(_turn(from_b[-2], a, from_a[1]), _turn(from_a[-2], b, from_b[1])) >= -_STRAIGHT:
            del owner[a, b], owner[b, a]
            left[:] = from_b[:-1] + from_a[:-1]
            right.clear()
            owner.update(dict.fromkeys(edges(left), left))
    return [part for part in parts if part]


class Piece(NamedTuple):
    """A point, a segment or a counter-clockwise polygon, thickened by `radius`."""

    points: tuple[Vec2, ...]
    radius: float
    fixture: Any = None
    """The `Fixture` that it belongs to, if any."""


class MassProperties(NamedTuple):
    area: float
    centroid: Vec2
    gyration: float
    """The moment of inertia about the centroid, per kilogram."""
    weight: float = 0.0
    """The mass at a density of 1."""


def mass_properties(pieces: Sequence[Piece]) -> MassProperties:
    """A shape of bare segments is a wire, weighed by length."""
    parts = [_of_polygon(p.points) if len(p.points) > 2 else _of_capsule(p) for p in pieces]
    sizes = [part.area for part in parts]
    if not any(sizes):
        sizes = [(piece.points[-1] - piece.points[0]).length for piece in pieces]
    densities = [piece.fixture.relative_density if piece.fixture else 1.0 for piece in pieces]
    whole = _combined(parts, [*map(mul, sizes, densities)])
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
    return MassProperties(math.fsum(part.area for part in parts), centroid, gyration, total)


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


def mass_of_table(corners: Array) -> MassProperties:
    """Of (n, 4, 2) quadrilaterals, by Green's theorem."""
    origin = corners[0, 0]
    (x, y), (u, v) = (
        (at - origin).reshape(-1, 2).T for at in (corners, np.roll(corners, -1, axis=1))
    )
    cross = x * v - y * u
    terms = 1 / 2, (x + u) / 6, (y + v) / 6, (x * x + x * u + u * u + y * y + y * v + v * v) / 12
    area, moment_x, moment_y, polar = (fsum((cross * term).tolist()) for term in terms)
    arm = Vec2(moment_x, moment_y) / area
    return MassProperties(area, arm + origin.tolist(), polar / area - arm.dot(arm), area)
