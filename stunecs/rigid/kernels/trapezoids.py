"""Cuts an area into trapezoids with upright sides, by sweeping a line across it from the left.

An edge is x0, y0, x1, y1 with x0 < x1, and they are sorted by x0. Each stop of the line only
orders the edges at the middle of a strip, so touching and coincident edges need no special care.
"""

from ...ecs.fields import Array
from ...kernels import inline, kernel


@inline
def _height(edges: Array, edge: int, x: float) -> float:
    x0, y0, x1, y1 = edges[edge, 0], edges[edge, 1], edges[edge, 2], edges[edge, 3]
    return float(y0 + (y1 - y0) * ((x - x0) / (x1 - x0)))


@kernel
def find_crossings(edges: Array, stops: Array) -> int:
    """Write the x of each crossing that `stops` has room for, and return their count."""
    count = 0
    for a in range(len(edges)):
        for b in range(a + 1, len(edges)):
            left, right = edges[b, 0], min(edges[a, 2], edges[b, 2])
            if left >= edges[a, 2]:
                break
            before = _height(edges, a, left) - edges[b, 1]
            after = _height(edges, a, right) - _height(edges, b, right)
            if before * after < 0:
                if count < len(stops):
                    stops[count] = left + (right - left) * (before / (before - after))
                count += 1
    return count


@kernel
def sweep(
    edges: Array, windings: Array, stops: Array, flush: float, scratch: Array, found: Array
) -> int:  # fmt: skip
    """Write each trapezoid's first and last stop and its bottom and top edge. Returns the count.

    An edge has a winding for what is kept and one for what is cut away. A point is inside where
    the first sum is not 0 and the second is. Edges within `flush` of each other count as one.
    """
    count, active, taken = 0, 0, 0
    for strip in range(len(stops) - 1):
        middle, kept = (stops[strip] + stops[strip + 1]) / 2, 0
        for place in range(active):
            if edges[scratch[0, place], 2] > middle:
                scratch[0, kept], kept = scratch[0, place], kept + 1
        active = kept
        while taken < len(edges) and edges[taken, 0] < middle:
            scratch[0, active], scratch[1, taken] = taken, -1
            active, taken = active + 1, taken + 1
        for place in range(1, active):  # an insertion sort, since the order hardly changes
            edge, seat = scratch[0, place], place
            height = _height(edges, edge, middle)
            while seat and _height(edges, scratch[0, seat - 1], middle) > height:
                scratch[0, seat], seat = scratch[0, seat - 1], seat - 1
            scratch[0, seat] = edge
        solid, cut, bottom = 0, 0, -1
        for place in range(active):
            edge = scratch[0, place]
            solid, cut = solid + windings[edge, 0], cut + windings[edge, 1]
            above = scratch[0, min(place + 1, active - 1)]
            if (
                above != edge
                and _height(edges, above, middle) - _height(edges, edge, middle) <= flush
            ):
                continue
            if solid and not cut:
                bottom = edge if bottom < 0 else bottom
            elif bottom >= 0:
                last = scratch[1, bottom]  # the trapezoid that last stood on that edge
                if last >= 0 and found[last, 1] == strip and found[last, 3] == edge:
                    found[last, 1] = strip + 1
                elif count == len(found):
                    return -1
                else:
                    found[count, 0], found[count, 1] = strip, strip + 1
                    found[count, 2], found[count, 3] = bottom, edge
                    scratch[1, bottom], count = count, count + 1
                bottom = -1
    return count
