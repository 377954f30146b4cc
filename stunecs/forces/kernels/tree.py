"""Sorts stars into a binary tree of cells."""

import math
from typing import Any

from ...kernels import inline, kernel

LEAF_SIZE = 12


@kernel
def build_tree(stars: Any, cells: Any) -> int:
    """Fill `cells`, parents first, and return their number. Each covers a run of `stars`."""
    cells[0].stop = len(stars)
    count, index = 1, 0
    while index < count:
        cell = cells[index]
        _weigh(stars, cell)
        if cell.stop - cell.start > LEAF_SIZE:
            middle = _split(stars, cell)
            cell.child = count
            cells[count].start, cells[count].stop = cell.start, middle
            cells[count + 1].start, cells[count + 1].stop = middle, cell.stop
            count += 2
        index += 1
    return count


@inline
def _weigh(stars: Any, cell: Any) -> None:
    first = stars[cell.start]  # measuring from it makes a cell on one spot exactly a point
    mass = x = y = 0.0
    for i in range(cell.start, cell.stop):
        star = stars[i]
        mass += star.mass
        x += star.mass * (star.x - first.x)
        y += star.mass * (star.y - first.y)
    x, y = first.x + x / mass, first.y + y / mass
    xx = xy = yy = farthest = 0.0
    for i in range(cell.start, cell.stop):
        star = stars[i]
        dx, dy = star.x - x, star.y - y
        xx += star.mass * dx * dx
        xy += star.mass * dx * dy
        yy += star.mass * dy * dy
        farthest = max(farthest, dx * dx + dy * dy)
    cell.x, cell.y, cell.mass, cell.radius = x, y, mass, math.sqrt(farthest)
    cell.moment_xx, cell.moment_xy, cell.moment_yy = xx, xy, yy


@inline
def _split(stars: Any, cell: Any) -> int:
    """Halve the cell's bounding box across its longer side; return where the halves meet."""
    left = bottom = math.inf
    right = top = -math.inf
    for i in range(cell.start, cell.stop):
        star = stars[i]
        left, right = min(left, star.x), max(right, star.x)
        bottom, top = min(bottom, star.y), max(top, star.y)
    wide = right - left > top - bottom
    cut = (left + right if wide else bottom + top) / 2
    middle: int = cell.start
    for i in range(cell.start, cell.stop):
        star = stars[i]
        if (star.x if wide else star.y) < cut:
            other = stars[middle]
            star.x, other.x = other.x, star.x
            star.y, other.y = other.y, star.y
            star.mass, other.mass = other.mass, star.mass
            star.index, other.index = other.index, star.index
            middle += 1
    if middle == cell.start or middle == cell.stop:  # all on one spot
        middle = (cell.start + cell.stop) // 2
    return middle
