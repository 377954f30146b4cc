"""Joins a point in a blocked cell to the free cells that it can see, by the walls' exact shapes."""

import math

from ...kernels import helper, inline, kernel
from ...kernels.vectors import length, times
from ..records import BLOCKED, EXIT_RINGS, FLUSH, Approach, Cells, Layout, WallPiece
from .cells import cell_at, clamped, middle_of
from .geometry import gap_to_point, gap_to_segment, is_solid

_HAIR = 1e-7  # cells that a line of sight leaves out at its ends, which may lie on a wall
_TOUCHING = 1e-10  # cells
_STRIDE = 1 / 16  # cells between the points at which a line is tested for leaving a solid
_DEEPEST = 1.5  # times the shortest way out of a solid, which lets a square's corners count


@kernel
def find_goal(g: Cells, point: complex) -> int:
    """List the free cells at which a way to the point can end in `g.exits`. Returns their count."""
    return find_exits(g, g.approaches[0], point)


@helper
def find_exits(g: Cells, approach: Approach, point: complex) -> int:
    """Fill in the approach too. A point in a free cell has that cell alone."""
    layout = g.layout[0]
    approach.point, approach.clearance, approach.depth = point, layout.radius, 0.0
    approach.reach, g.exits[0] = 0.0, cell_at(layout, point)
    if not g.marks[g.exits[0]] & BLOCKED:
        return 1
    if not (0.0 <= point.real <= layout.width or 0.0 <= point.imag <= layout.height):
        return 0  # it is outside, and faces none of the grid's sides
    rings = 1 + math.ceil(min(layout.radius, layout.width + layout.height))
    approach.reach = rings + 1.5
    if _is_buried(g, point):
        approach.clearance, approach.depth = 0.0, math.inf
        shallowest = math.inf
        for cell in g.exits[: _visible_cells(g, approach, rings)]:
            shallowest = min(shallowest, _depth_towards(g, point, middle_of(layout, cell)))
        approach.depth = _DEEPEST * shallowest + FLUSH if shallowest < math.inf else 0.0
        return _visible_cells(g, approach, rings)
    count = _visible_cells(g, approach, rings + EXIT_RINGS)
    if not count and approach.clearance:  # it is in a nook that is narrower than the walker
        approach.clearance = 0.0
        count = _visible_cells(g, approach, rings + EXIT_RINGS)
    return count


@helper
def _visible_cells(g: Cells, approach: Approach, rings: int) -> int:
    """Those in the nearest square ring that has any, and in the next, as one may be a pocket."""
    layout, count, ring = g.layout[0], 0, 0
    x, y = clamped(approach.point.real, layout.width), clamped(approach.point.imag, layout.height)
    while ring < rings:
        ring += 1
        for row in range(max(y - ring, 0), min(y + ring + 1, layout.height)):
            for column in range(x - ring, x + ring + 1, 1 if abs(row - y) == ring else 2 * ring):
                cell = column + row * layout.width
                is_free = 0 <= column < layout.width and not g.marks[cell] & BLOCKED
                if is_free and is_in_sight(g, approach, middle_of(layout, cell)):
                    distance = length(middle_of(layout, cell) - approach.point)
                    approach.reach = max(approach.reach, distance + 1.5)
                    g.exits[count], count = cell, count + 1
        if count:
            rings = min(rings, ring + 1)
    return count


@helper
def _is_in_solid(g: Cells, point: complex) -> bool:
    index = g.first_entry[cell_at(g.layout[0], point)]
    while index:
        piece = g.pieces[g.entries[index].piece]
        if is_solid(piece) and gap_to_point(piece, point) <= 0.0:
            return True
        index = g.entries[index].next
    return False


@inline
def _is_buried(g: Cells, point: complex) -> bool:
    """Whether there is solid all round it. A seam between two pieces is no way out."""
    offset = complex(0.8 * _HAIR, 0.6 * _HAIR)
    for _ in range(4):
        if not _is_in_solid(g, point + offset):
            return False
        offset *= 1j
    return True


@helper
def _depth_towards(g: Cells, start: complex, end: complex) -> float:
    """How far a line that starts inside a solid runs before it comes out."""
    whole, inside, outside = length(end - start), 0.0, 0.0
    way = times(end - start, 1 / whole)
    while _is_in_solid(g, start + times(way, outside)):
        if outside == whole:
            return whole
        inside, outside = outside, min(outside + _STRIDE, whole)
    while outside - inside > _HAIR:
        between = (inside + outside) / 2
        if _is_in_solid(g, start + times(way, between)):
            inside = between
        else:
            outside = between
    return outside


@helper
def is_in_sight(g: Cells, approach: Approach, end: complex) -> bool:
    """Whether one can go straight between the approach's point and `end`."""
    layout, start = g.layout[0], approach.point
    whole = length(end - start)
    if whole <= 2 * _HAIR:
        return True
    depth = _depth_towards(g, start, end) if approach.depth else 0.0
    if depth > approach.depth:
        return False
    if not (_is_within(layout, start) and _is_within(layout, end)):  # no cell lists those walls
        for slot in range(len(g.pieces)):
            if g.owners[slot] >= 0 and _is_in_the_way(g.pieces[slot], approach, end, depth):
                return False
        return True
    # A piece near any point of the line is listed in that point's cell.
    parts = int(whole) + 1
    stride, seen = times(end - start, 1 / parts), -1
    for part in range(parts):
        one, two = start + times(stride, part), start + times(stride, part + 1)
        for point in (one, complex(one.real, two.imag), complex(two.real, one.imag), two):
            cell = cell_at(layout, point)
            index, seen = g.first_entry[cell] * (cell != seen), cell
            while index:
                if _is_in_the_way(g.pieces[g.entries[index].piece], approach, end, depth):
                    return False
                index = g.entries[index].next
    return True


@inline
def _is_within(layout: Layout, point: complex) -> bool:
    return 0.0 <= point.real <= layout.width and 0.0 <= point.imag <= layout.height


@helper
def _is_in_the_way(piece: WallPiece, approach: Approach, end: complex, depth: float) -> bool:
    """The line keeps its clearance from the piece, or as much of that as its ends have."""
    start = approach.point
    whole, skipped = length(end - start), _HAIR + depth * is_solid(piece)
    if skipped >= whole - _HAIR:
        return False
    way = times(end - start, 1 / whole)
    gap = gap_to_segment(piece, start + times(way, skipped), end - times(way, _HAIR))
    if gap <= _TOUCHING:
        return True
    if gap >= approach.clearance - FLUSH:
        return False
    return gap < min(gap_to_point(piece, start), gap_to_point(piece, end)) - FLUSH
