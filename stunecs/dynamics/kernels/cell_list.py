"""Finds the pairs of points within a distance, by sorting them into cells of that width.

Only occupied cells exist, in a hash table. So the cost follows the points and the pairs, however
the points are spread.
"""

import math
from typing import Any

import numpy as np

from ...ecs.fields import Array
from ...kernels import helper, inline, kernel
from ..pairs import Grid
from .noise import mixed

_FARTHEST = 2.0**60  # cells from the origin; beyond it they share one
_MARGIN = 1 + 1e-6  # so that rounding never puts two neighbours two cells apart


@inline
def _cell_of(g: Grid, axis: int, coordinate: float) -> int:
    place = coordinate * g.scales[axis]
    cell = math.floor(place) if -_FARTHEST < place < _FARTHEST else int(_FARTHEST)
    return _wrapped(g, axis, cell)


@inline
def _wrapped(g: Grid, axis: int, cell: int) -> int:
    count = g.counts[axis]
    return int(cell % count if count else cell)


@inline
def _slot_of(g: Grid, column: int, row: int) -> int:
    """Where the table has that cell, or else the free slot that it would take."""
    mask = len(g.slots) - 1
    slot = mixed(mixed(column) + row) & mask
    while g.slots[slot]:
        cell = g.cells[g.slots[slot]]
        if cell.column == column and cell.row == row:
            break
        slot = (slot + 1) & mask
    return int(slot)


@helper
def _sort_into_cells(g: Grid, points: Array) -> None:
    """A counting sort. Cell 0 is empty, and stands for those that do not exist."""
    used = 0
    for index in range(points.shape[1]):
        column, row = _cell_of(g, 0, points[0, index]), _cell_of(g, 1, points[1, index])
        slot = _slot_of(g, column, row)
        if not g.slots[slot]:
            used += 1
            g.slots[slot], g.cells[used].column, g.cells[used].row = used, column, row
        g.homes[index] = g.slots[slot]
        g.cells[g.homes[index]].stop += 1
    end = 0
    for cell in g.cells[1 : used + 1]:
        cell.start, end = end, end + cell.stop
        cell.stop, cell.left, cell.bottom = cell.start, math.inf, math.inf
        cell.right = cell.top = -math.inf
    for index in range(points.shape[1]):
        cell, x, y = g.cells[g.homes[index]], points[0, index], points[1, index]
        g.sorted[0, cell.stop], g.sorted[1, cell.stop], g.order[cell.stop] = x, y, index
        cell.left, cell.right = min(cell.left, x), max(cell.right, x)
        cell.bottom, cell.top = min(cell.bottom, y), max(cell.top, y)
        cell.stop += 1


@inline
def _nearest_image(offset: float, period: float) -> float:
    if period and abs(offset) > period / 2:
        offset -= period * float(math.floor(offset / period + 0.5))
    return offset


@inline
def _is_out_of_reach(g: Grid, cell: Any, x: float, y: float, within: float) -> bool:
    """Spares two clumps that are not quite in reach a look at every pair."""
    across = abs(_nearest_image((cell.left + cell.right) / 2 - x, g.periods[0]))
    up = abs(_nearest_image((cell.bottom + cell.top) / 2 - y, g.periods[1]))
    across = max(across - (cell.right - cell.left) / 2, 0.0)
    up = max(up - (cell.top - cell.bottom) / 2, 0.0)
    return bool(across * across + up * up > within * within * _MARGIN)


@kernel
def find_pairs(
    g: Grid, points: Array, others: Array, within: float, same: bool, found: Array
) -> int:  # fmt: skip
    """Write each pair's two indices and return the count, or -1 if `found` is too short.

    With `same`, the two sets are one, and a point looks only at the cells that come after its own.
    """
    for axis in range(2):
        period, g.scales[axis] = g.periods[axis], 1 / (within * _MARGIN)
        if period:  # under three cells, a neighbour would be on both sides
            across = int(min(period * g.scales[axis], 2.0**40))
            g.counts[axis] = across if across >= 3 else 1
            g.scales[axis] = g.counts[axis] / period
    if not g.sorted_already[0]:
        _sort_into_cells(g, others)
        g.sorted_already[0] = 1
    count, near, column, row, reach = 0, 0, 0, 0, within * within
    width, height = g.periods[0], g.periods[1]
    for place in range(points.shape[1]):
        index = g.order[place] if same else place
        x, y = points[0, index], points[1, index]
        if not (near and column == _cell_of(g, 0, x) and row == _cell_of(g, 1, y)):
            column, row = _cell_of(g, 0, x), _cell_of(g, 1, y)
            near = _list_cells_around(g, column, row, same)
        for k in range(near):
            cell = g.cells[g.around[k]]
            start = place + 1 if same and not k else cell.start
            if cell.stop - start > 16 and _is_out_of_reach(g, cell, x, y, within):
                continue
            if count + cell.stop - start > len(found):
                return -1
            for other in range(np.uintp(start), np.uintp(cell.stop)):
                dx = _nearest_image(g.sorted[0, other] - x, width)
                dy = _nearest_image(g.sorted[1, other] - y, height)
                # Written either way, since a branch here would be mispredicted.
                found[np.uintp(count), 0], found[np.uintp(count), 1] = index, g.order[other]
                count += dx * dx + dy * dy <= reach
    return count


@helper
def _list_cells_around(g: Grid, column: int, row: int, only_later: bool) -> int:
    count = 0
    for place in range(4 if only_later else 0, 9):  # of a 3 by 3 block, whose middle is 4
        dx, dy = place % 3 - 1, place // 3 - 1
        if not ((dx and g.counts[0] == 1) or (dy and g.counts[1] == 1)):
            slot = _slot_of(g, _wrapped(g, 0, column + dx), _wrapped(g, 1, row + dy))
            g.around[count] = g.slots[slot]
            count += 1
    return count


@kernel
def measure_pairs(
    g: Grid, points: Array, others: Array, same: bool, found: Array, ends: Array, spans: Array
) -> None:  # fmt: skip
    """Fill `ends` with the indices, and `spans` with the offsets and distances."""
    for k in range(len(found)):
        a, b = np.uintp(found[k, 0]), np.uintp(found[k, 1])
        if same:
            a, b = min(a, b), max(a, b)
        dx = _nearest_image(others[0, b] - points[0, a], g.periods[0])
        dy = _nearest_image(others[1, b] - points[1, a], g.periods[1])
        ends[0, k], ends[1, k] = a, b
        spans[0, k], spans[1, k], spans[2, k] = dx, dy, math.sqrt(dx * dx + dy * dy)


@kernel
def add_by_index(totals: Array, indices: Array, amounts: Array, sign: float) -> None:
    for lane in range(len(amounts)):
        for k in range(len(indices)):
            totals[lane, np.uintp(indices[k])] += sign * amounts[lane, k]
