"""Checks an outline, and cuts it into convex pieces."""

import math

from ...ecs.fields import Array
from ...kernels import helper, inline, kernel
from .math2d import cross, highest, length, lowest

_STRAIGHT = 1e-12  # the sine of a turn that is only rounding

# Rows of `links`. By vertex: its neighbours in what is left, the half-edge that leaves it there,
# and whether it is known to be no ear. Then the reflex vertices. The rest are by half-edge.
# Once it is cut, a negative `_LEAVING` marks a half-edge that is dropped or has been visited.
_BEFORE, _AFTER, _LEAVING, _BLOCKED, _REFLEX, _ORIGIN, _PREVIOUS, _NEXT = range(8)


@helper
def _turn(before: complex, corner: complex, after: complex) -> float:
    """The sine of the left turn at `corner`."""
    return cross(corner - before, after - corner) / length(corner - before) / length(after - corner)


@inline
def _straddles(start: complex, end: complex, one: complex, two: complex) -> bool:
    first, second = cross(end - start, one - start), cross(end - start, two - start)
    return min(first, second) <= 0.0 <= max(first, second)


@kernel
def find_flaw(points: Array) -> tuple[int, int]:
    """The first two edges that cross or touch. (0, 0) if it is flat, and (-1, -1) if simple."""
    count, is_flat = len(points), True
    for i in range(count):
        is_flat &= not abs(_turn(points[i - 1], points[i], points[(i + 1) % count])) > _STRAIGHT
    if is_flat:
        return 0, 0
    for i in range(count - 2):
        a, b = points[i], points[i + 1]
        low, high = lowest(a, b), highest(a, b)
        for j in range(i + 2, count - (i == 0)):
            c, d = points[j], points[j + 1 if j + 1 < count else 0]
            if min(c.real, d.real) > high.real or max(c.real, d.real) < low.real:
                continue
            is_near = min(c.imag, d.imag) <= high.imag and max(c.imag, d.imag) >= low.imag
            if is_near and _straddles(a, b, c, d) and _straddles(c, d, a, b):
                return i, j
    return -1, -1


@kernel
def split_polygon(points: Array, links: Array, found: Array, counts: Array) -> tuple[int, int]:
    """Cut a simple counter-clockwise outline by ear clipping, and merge the triangles.

    The pieces' points go in `found`, and their `counts`. Returns how many of each. The arrays have
    room for three times the points, and `links` has eight rows of zeros.
    """
    count = 0
    for i in range(len(points)):
        if abs(_turn(points[i - 1], points[i], points[(i + 1) % len(points)])) > _STRAIGHT:
            found[count], count = points[i], count + 1
    for i in range(count):
        points[i] = found[i]
    edges = _clip_ears(points, links, count)
    for edge in range(count, edges, 2):
        _merge(points, links, edge)
    used = pieces = 0
    for first in range(edges):
        edge, start = first, used
        while links[_LEAVING, edge] >= 0:
            corner, after = points[links[_ORIGIN, edge]], links[_NEXT, edge]
            before = points[links[_ORIGIN, links[_PREVIOUS, edge]]]
            if _turn(before, corner, points[links[_ORIGIN, after]]) > _STRAIGHT:
                found[used], used = corner, used + 1
            links[_LEAVING, edge], edge = -1, after
        if used - start < 3:
            used = start
        else:
            counts[pieces], pieces = used - start, pieces + 1
    return used, pieces


@helper
def _link(links: Array, edge: int, following: int) -> None:
    links[_NEXT, edge], links[_PREVIOUS, following] = following, edge


@inline
def _bend(points: Array, links: Array, at: int) -> float:
    return cross(points[at] - points[links[_BEFORE, at]], points[links[_AFTER, at]] - points[at])


@helper
def _clip_ears(points: Array, links: Array, count: int) -> int:
    """Returns the count of half-edges: the outline's, and then two for each diagonal."""
    reflex = 0
    for i in range(count):
        links[_BEFORE, i], links[_AFTER, i] = (i + count - 1) % count, (i + 1) % count
        links[_ORIGIN, i] = links[_LEAVING, i] = i
        _link(links, i, (i + 1) % count)
        if _bend(points, links, i) <= 0.0:
            links[_REFLEX, reflex], reflex = i, reflex + 1
    edges, at = count, 0
    for left in range(count, 3, -1):
        at = _find_ear(points, links, at, left, reflex)
        before, after = links[_BEFORE, at], links[_AFTER, at]
        links[_ORIGIN, edges], links[_ORIGIN, edges + 1] = after, before
        _link(links, links[_PREVIOUS, links[_LEAVING, before]], edges + 1)
        _link(links, edges + 1, links[_LEAVING, after])
        _link(links, links[_LEAVING, at], edges)
        _link(links, edges, links[_LEAVING, before])
        links[_AFTER, before], links[_BEFORE, after], links[_AFTER, at] = after, before, -1
        links[_LEAVING, before], links[_BLOCKED, before], links[_BLOCKED, after] = edges + 1, 0, 0
        edges, at = edges + 2, links[_AFTER, after]  # skipping one makes fewer slivers
    return edges


@inline
def _find_ear(points: Array, links: Array, at: int, left: int, reflex: int) -> int:
    """If rounding hides every ear, the flattest corner has to do."""
    flattest, least = at, math.inf
    for _ in range(left):
        if not links[_BLOCKED, at] and _is_ear(points, links, at, reflex):
            return at
        if abs(_bend(points, links, at)) < least:
            flattest, least = at, abs(_bend(points, links, at))
        links[_BLOCKED, at], at = 1, links[_AFTER, at]
    return flattest


@inline
def _is_ear(points: Array, links: Array, at: int, reflex: int) -> bool:
    """Only a reflex vertex can lie in an ear, and clipping makes no new ones."""
    before, after = links[_BEFORE, at], links[_AFTER, at]
    a, b, c = points[before], points[at], points[after]
    if _bend(points, links, at) <= 0.0:
        return False
    left, right = min(a.real, b.real, c.real), max(a.real, b.real, c.real)
    for k in range(reflex):
        other = links[_REFLEX, k]
        p = points[other]
        if left <= p.real <= right and links[_AFTER, other] >= 0:
            inside = min(cross(b - a, p - a), cross(c - b, p - b), cross(a - c, p - c)) >= 0.0
            if inside and other not in (before, at, after):
                return False
    return True


@inline
def _merge(points: Array, links: Array, edge: int) -> None:
    """Hertel and Mehlhorn's method: drop a diagonal that no corner needs to stay convex."""
    for own in range(edge, edge + 2):
        before, after = links[_PREVIOUS, own], links[_NEXT, links[_NEXT, 2 * edge + 1 - own]]
        corner = points[links[_ORIGIN, own]]
        if (
            _turn(points[links[_ORIGIN, before]], corner, points[links[_ORIGIN, after]])
            < -_STRAIGHT
        ):
            return
    for own in range(edge, edge + 2):
        _link(links, links[_PREVIOUS, own], links[_NEXT, 2 * edge + 1 - own])
        links[_LEAVING, own] = -1
