"""Keeps a grid's cells in step with the pieces of its walls.

A wall blocks each cell that it overlaps. One that only lies along the side of a cell, as a line
of no thickness can, cuts the move across that side. So no wall is inside a run of joined cells.
"""

import math

from ...ecs.fields import Array
from ...kernels import helper, inline, kernel
from ...kernels.vectors import times
from ..records import BLOCKED, FLUSH, Cells, Layout, WallPiece
from .geometry import corner_of, gap_to_point, gap_to_segment

# The four straight moves, and then the diagonal after each. `move ^ 2` is the opposite one.
_ACROSS = (1, 0, -1, 0, 1, -1, -1, 1)
_UP = (0, 1, 0, -1, 1, 1, -1, -1)
_HALF_DIAGONAL = 0.71


@inline
def offset_of(layout: Layout, move: int) -> int:
    return _ACROSS[move] + _UP[move] * layout.width


@inline
def middle_of(layout: Layout, cell: int) -> complex:
    return complex(cell % layout.width + 0.5, cell // layout.width + 0.5)


@inline
def clamped(place: float, count: int) -> int:
    """The column or row of a coordinate, or else the nearest."""
    return int(min(max(place, 0.0), count - 1.0))


@inline
def cell_at(layout: Layout, point: complex) -> int:
    return clamped(point.real, layout.width) + clamped(point.imag, layout.height) * layout.width


@inline
def _is_border(layout: Layout, cell: int) -> bool:
    x, y = cell % layout.width, cell // layout.width
    return not (0 < x < layout.width - 1 and 0 < y < layout.height - 1)


@inline
def _reach(layout: Layout, piece: WallPiece) -> float:
    """From the piece's corners and sides to the middle of the farthest cell that lists it."""
    return piece.radius + layout.radius + _HALF_DIAGONAL


@helper
def _rows(layout: Layout, piece: WallPiece) -> tuple[int, int]:
    low = min(piece.a.imag, piece.b.imag, piece.c.imag, piece.d.imag) - _reach(layout, piece)
    high = max(piece.a.imag, piece.b.imag, piece.c.imag, piece.d.imag) + _reach(layout, piece)
    return clamped(low + 0.5, layout.height), clamped(high - 0.5, layout.height) + 1


@helper
def _span(layout: Layout, piece: WallPiece, row: int) -> tuple[int, int]:
    """The range of the cells in that row which may be near the piece."""
    reach, left, right = _reach(layout, piece), math.inf, -math.inf
    bottom, top = row + 0.5 - reach, row + 0.5 + reach
    for side in range(4):
        start, end = corner_of(piece, side), corner_of(piece, side + 1)
        if min(start.imag, end.imag) <= top and max(start.imag, end.imag) >= bottom:
            slope = (end - start).real / (end - start).imag if start.imag != end.imag else 0.0
            for point in (start, end):
                x = point.real + (min(max(point.imag, bottom), top) - point.imag) * slope
                left, right = min(left, x), max(right, x)
    if left > right:
        return 0, 0
    first = row * layout.width
    left, right = left - reach + 0.5, right + reach - 0.5
    return first + clamped(left, layout.width), first + clamped(right, layout.width) + 1


@kernel
def count_cells_near(g: Cells, slots: Array) -> int:
    """The most entries that these pieces can need."""
    count = 0
    for slot in slots:
        bottom, top = _rows(g.layout[0], g.pieces[slot])
        for row in range(bottom, top):
            first, end = _span(g.layout[0], g.pieces[slot], row)
            count += end - first
    return count


@kernel
def mark_cells(g: Cells, slots: Array, adding: bool, changed: Array) -> int:
    """Add or remove these pieces. Lists the cells whose marks change, and returns their count."""
    layout, count = g.layout[0], 0
    for slot in slots:
        bottom, top = _rows(layout, g.pieces[slot])
        for row in range(bottom, top):
            first, end = _span(layout, g.pieces[slot], row)
            for cell in range(first, end):
                marks = _enter(g, slot, cell) if adding else _strike_out(g, slot, cell)
                if marks != g.marks[cell]:
                    g.marks[cell], changed[count] = marks, cell
                    count += 1
    return count


@inline
def _enter(g: Cells, slot: int, cell: int) -> int:
    """List the piece in the cell, if it is near. Returns the cell's new marks."""
    layout, piece = g.layout[0], g.pieces[slot]
    gap = gap_to_point(piece, middle_of(layout, cell))
    if gap > layout.radius + _HALF_DIAGONAL:
        return int(g.marks[cell])
    index = layout.free_entry
    if index:
        layout.free_entry = g.entries[index].next
    else:
        index = layout.entries_used = layout.entries_used + 1
    layout.live_entries += 1
    entry = g.entries[index]
    entry.piece, entry.next, g.first_entry[cell] = slot, g.first_entry[cell], index
    is_close = gap < max(layout.radius, 0.5) - FLUSH
    entry.marks = BLOCKED if is_close else _marks_of(piece, middle_of(layout, cell), layout.radius)
    return int(g.marks[cell] | entry.marks)


@inline
def _strike_out(g: Cells, slot: int, cell: int) -> int:
    """Take the piece off the cell's list. Returns the cell's new marks."""
    layout = g.layout[0]
    marks, previous, index = BLOCKED * _is_border(layout, cell), 0, int(g.first_entry[cell])
    while index:
        entry = g.entries[index]
        following = int(entry.next)
        if entry.piece != slot:
            marks, previous = marks | entry.marks, index
        else:
            if previous:
                g.entries[previous].next = following
            else:
                g.first_entry[cell] = following
            entry.next, layout.free_entry = layout.free_entry, index
            layout.live_entries -= 1
        index = following
    return marks


@helper
def _marks_of(piece: WallPiece, middle: complex, radius: float) -> int:
    """What a piece that keeps clear of a cell's middle does to that cell."""
    half, marks = 0.5 - FLUSH, 0
    if max(abs((piece.a - middle).real), abs((piece.a - middle).imag)) < half:
        return BLOCKED
    for move in range(8):
        way = complex(_ACROSS[move], _UP[move])
        rim = middle + times(way, 0.5)
        if move < 4:
            inner, aside = middle + times(way, half), times(way * 1j, half)
            if gap_to_segment(piece, inner - aside, inner + aside) <= 0.0:
                return BLOCKED
            aside = times(way * 1j, 0.5 - 3 * FLUSH)  # short of a wall along the next side
            is_cut = gap_to_segment(piece, rim - aside, rim + aside) <= 1.5 * FLUSH
        else:
            is_cut = gap_to_point(piece, rim) <= 5 * FLUSH
        if is_cut or (radius and gap_to_segment(piece, middle, rim) < radius - FLUSH):
            marks |= 1 << move
    return marks


@kernel
def join_cells(g: Cells, marked: Array) -> int:
    """Find the moves round cells with new marks. Lists those that differ in `g.straights`."""
    layout, count = g.layout[0], 0
    for centre in marked:
        for around in range(9):
            cell = centre + around % 3 - 1 + (around // 3 - 1) * layout.width
            if 0 <= cell < len(g.moves):
                moves = _moves_from(g, cell)
                if moves != g.moves[cell]:
                    g.moves[cell], g.straights[count] = moves, cell
                    count += 1
    return count


@helper
def _moves_from(g: Cells, cell: int) -> int:
    """A diagonal move cuts no corner: both ways round it are open too."""
    layout, moves = g.layout[0], 0
    if g.marks[cell] & BLOCKED:
        return 0
    for one in range(4):
        two = (one + 1) % 4
        if _is_open(g, cell, one):
            moves |= 1 << one
            if (
                _is_open(g, cell, two)
                and _is_open(g, cell, one + 4)
                and _is_open(g, cell + offset_of(layout, one), two)
                and _is_open(g, cell + offset_of(layout, two), one)
            ):
                moves |= 16 << one
    return moves


@inline
def _is_open(g: Cells, cell: int, move: int) -> bool:
    beyond = g.marks[cell + offset_of(g.layout[0], move)]
    return not (g.marks[cell] & (1 << move) or beyond & (BLOCKED | 1 << (move ^ 2)))
