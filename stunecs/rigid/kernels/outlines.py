"""Lets each edge of a shape know its neighbours: which are inside it, and which sample a curve.

Edges that follow each other in a straight line count as one chord.
"""

import math

from ...ecs.fields import Array
from ...kernels import helper, inline, kernel
from ..records import Corner, Pool
from . import tuning
from .math2d import cross, dot, length

# Rows of `links`, by edge: the corner that it ends at, the next and the last edge of the outline,
# and the first and the last edge of its chord.
_END, _NEXT, _PREVIOUS, _HEAD, _TAIL = range(5)


@kernel
def link_edges(corners: Pool[Corner], order: Array, links: Array) -> None:
    """`order` sorts the corners by x and then y. `links` has five rows, all -1."""
    first = 0
    while first < len(corners):
        count = corners[first].count
        for k in range(count):
            links[_END, first + k] = first + (k + 1) % count
        first += count
    for index in range(len(corners)):
        following = _next_on_outline(corners, order, links[_END], index)
        if following >= 0 and links[_PREVIOUS, following] < 0:
            links[_NEXT, index], links[_PREVIOUS, following] = following, index
    for index in range(len(corners)):
        if _bend(corners, links, links[_PREVIOUS, index]):
            _measure_chord(corners, links, index)
    for index in range(len(corners)):
        if links[_HEAD, index] >= 0 and links[_TAIL, links[_HEAD, index]] == index:
            _share_bend(corners, links, index)
    for index in range(len(corners)):
        if links[_HEAD, index] >= 0:
            edge, head = corners[index], corners[links[_HEAD, index]]
            edge.start_slope, edge.end_slope = head.start_slope, head.end_slope
            edge.chord = head.chord
            edge.smooth_start, edge.smooth_end = head.smooth_start, head.smooth_end


@helper
def _bend(corners: Pool[Corner], links: Array, index: int) -> float:
    """The sine of the left turn at an edge's end: 0 if it runs straight on, and 1 at a corner."""
    if index < 0 or links[_NEXT, index] < 0:
        return 1.0
    normal, onward = corners[index].normal, corners[links[_NEXT, index]].normal
    if dot(normal, onward) < tuning.GENTLE_BEND:
        return 1.0
    return cross(normal, onward) if abs(cross(normal, onward)) > tuning.ROUNDING else 0.0


@inline
def _measure_chord(corners: Pool[Corner], links: Array, head: int) -> None:
    index, chord = head, 0.0
    while True:
        links[_HEAD, index], corners[index].along_chord = head, chord
        chord += length(corners[links[_END, index]].point - corners[index].point)
        if _bend(corners, links, index):
            break
        index = links[_NEXT, index]
    links[_TAIL, head], corners[head].chord = index, chord


@inline
def _share_bend(corners: Pool[Corner], links: Array, tail: int) -> None:
    """Split the bend at a chord's end between it and the next, as a circle through both would."""
    bend, head = _bend(corners, links, tail), links[_HEAD, tail]
    if bend == 1.0:
        return
    own, other = corners[head], corners[links[_NEXT, tail]]
    begins = _bend(corners, links, links[_PREVIOUS, head]) == 1.0
    ends = _bend(corners, links, links[_TAIL, links[_NEXT, tail]]) == 1.0
    if begins and ends:  # one bend between straight runs is a real corner
        return
    # A chord that is much the longer is the straight part that leads into a curve.
    share = own.chord / (own.chord + other.chord)
    if own.chord > other.chord * (2 if begins else tuning.UNEVEN_CHORDS):
        share = 0.0
    elif other.chord > own.chord * (2 if ends else tuning.UNEVEN_CHORDS):
        share = 1.0
    sine, own.smooth_end, other.smooth_start = bend * share, True, True
    own.end_slope = sine / math.sqrt(1 - sine * sine)
    whole = bend / math.sqrt(1 - bend * bend)
    other.start_slope = (whole - own.end_slope) / (1 + whole * own.end_slope)
    # At the curve's own ends, it goes on as an arc.
    own.start_slope = own.end_slope if begins else own.start_slope
    other.end_slope = other.start_slope if ends else other.end_slope


@helper
def _next_on_outline(corners: Pool[Corner], order: Array, ends: Array, index: int) -> int:
    """Of the edges that start where this one ends, the one that turns most to the right, or -1."""
    edge, point = corners[index], corners[ends[index]].point
    best, sharpest = -1, math.inf
    for place in range(_first_at(corners, order, point), len(order)):
        candidate = order[place]
        after = corners[candidate]
        if after.point != point:
            break
        if min(edge.count, after.count) < 2 or after.radius != edge.radius:
            continue
        if corners[ends[candidate]].point == edge.point:  # the same edge, the other way
            if min(edge.count, after.count) > 2 and after.fixture == edge.fixture:
                edge.inner = True
                return -1
            continue
        turn = math.copysign(1 - dot(edge.normal, after.normal), cross(edge.normal, after.normal))
        if turn < sharpest:
            best, sharpest = candidate, turn
    return best


@inline
def _first_at(corners: Pool[Corner], order: Array, point: complex) -> int:
    low, high = 0, len(order)
    while low < high:
        middle = (low + high) // 2
        there = corners[order[middle]].point
        if there.real < point.real or (there.real == point.real and there.imag < point.imag):
            low = middle + 1
        else:
            high = middle
    return low
