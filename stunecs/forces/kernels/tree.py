"""Sorts stars into a binary tree of cells, and gathers the field from pairs of cells."""

import math
from typing import Any

from ...kernels import inline, kernel

LEAF_SIZE = 12

# Cells act as wholes once their radii together are under this share of their distance.
OPENING = 0.5
# A cell with much of the mass gives much of the error, so it needs more room: a sun among
# asteroids narrows the opening by sqrt(1 + CAUTION).
CAUTION = 60.0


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


@kernel
def gather_field(stars: Any, cells: Any, pending: Any, softening_squared: float) -> None:
    """Account for every pair of stars once. `pending` is a stack of pairs of cells."""
    caution_per_kilogram = CAUTION / cells[0].mass
    top = _push(pending, 0, 0, 0)
    while top:
        top -= 1
        i, j = pending[top, 0], pending[top, 1]
        a, b = cells[i], cells[j]
        squared = (a.x - b.x) ** 2 + (a.y - b.y) ** 2 + softening_squared
        caution = 1 + caution_per_kilogram * max(a.mass, b.mass)
        if i != j and (a.radius + b.radius) ** 2 * caution <= OPENING**2 * squared:
            if squared > 0:
                _pull_cells(a, b, 1 / math.sqrt(squared))
        elif not a.child and not b.child:
            _pull_stars(stars, a, b, softening_squared)
        elif i == j:
            top = _push(pending, top, a.child, a.child + 1)
            top = _push(pending, top, a.child, a.child)
            top = _push(pending, top, a.child + 1, a.child + 1)
        else:
            if not a.child or (b.child and b.radius > a.radius):
                a, j = b, i
            top = _push(pending, top, a.child, j)
            top = _push(pending, top, a.child + 1, j)


@inline
def _push(pending: Any, top: int, i: int, j: int) -> int:
    pending[top, 0], pending[top, 1] = i, j
    return top + 1


@inline
def _pull_stars(stars: Any, a: Any, b: Any, softening_squared: float) -> None:
    for i in range(a.start, a.stop):
        star = stars[i]
        depth = pull_x = pull_y = 0.0
        for j in range(i + 1 if a.start == b.start else b.start, b.stop):
            other = stars[j]
            dx, dy = other.x - star.x, other.y - star.y
            squared = dx * dx + dy * dy + softening_squared
            inverse = 1 / math.sqrt(squared) if squared > 0 else 0.0
            cubed = inverse * inverse * inverse
            depth += other.mass * inverse
            pull_x += other.mass * cubed * dx
            pull_y += other.mass * cubed * dy
            other.depth += star.mass * inverse
            other.pull_x -= star.mass * cubed * dx
            other.pull_y -= star.mass * cubed * dy
        star.depth += depth
        star.pull_x += pull_x
        star.pull_y += pull_y


@inline
def _pull_cells(a: Any, b: Any, inverse: float) -> None:
    _expand(a, b, inverse)
    _expand(b, a, inverse)


@inline
def _expand(cell: Any, source: Any, g: float) -> None:
    """Add the source's field to the cell's series. `g` is 1 / r between their centres."""
    # The derivatives of g, written with the unit offset so that no power overflows.
    x, y = (cell.x - source.x) * g, (cell.y - source.y) * g
    g2 = g * g
    g3, g4 = g2 * g, g2 * g2
    gxx, gxy, gyy = (3 * x * x - 1) * g3, 3 * x * y * g3, (3 * y * y - 1) * g3
    gxxx, gxxy = (9 - 15 * x * x) * x * g4, (3 - 15 * x * x) * y * g4
    gyyy, gxyy = (9 - 15 * y * y) * y * g4, (3 - 15 * y * y) * x * g4
    mass, xx, xy, yy = source.mass, source.moment_xx / 2, source.moment_xy, source.moment_yy / 2
    cell.depth += mass * g + xx * gxx + xy * gxy + yy * gyy
    cell.dx += -mass * x * g2 + xx * gxxx + xy * gxxy + yy * gxyy
    cell.dy += -mass * y * g2 + xx * gxxy + xy * gxyy + yy * gyyy
    cell.dxx += mass * gxx
    cell.dxy += mass * gxy
    cell.dyy += mass * gyy
    cell.dxxx += mass * gxxx
    cell.dxxy += mass * gxxy
    cell.dxyy += mass * gxyy
    cell.dyyy += mass * gyyy


@kernel
def spread_field(stars: Any, cells: Any, field: Any) -> None:
    """Shift each cell's series to its children, and write (pull x, pull y, depth) by body."""
    for index in range(len(cells)):
        cell = cells[index]
        if cell.child:
            for i in range(cell.child, cell.child + 2):
                _inherit(cells[i], cell)
            continue
        for i in range(cell.start, cell.stop):
            star = stars[i]
            depth, dx, dy, _, _, _ = _series_at(cell, star.x - cell.x, star.y - cell.y)
            field[0, star.index] = star.pull_x + dx
            field[1, star.index] = star.pull_y + dy
            field[2, star.index] = star.depth + depth


@inline
def _inherit(child: Any, cell: Any) -> None:
    depth, dx, dy, dxx, dxy, dyy = _series_at(cell, child.x - cell.x, child.y - cell.y)
    child.depth += depth
    child.dx += dx
    child.dy += dy
    child.dxx += dxx
    child.dxy += dxy
    child.dyy += dyy
    child.dxxx += cell.dxxx
    child.dxxy += cell.dxxy
    child.dxyy += cell.dxyy
    child.dyyy += cell.dyyy


@inline
def _series_at(cell: Any, x: float, y: float) -> tuple[float, float, float, float, float, float]:
    """The series' value and first two derivatives at (x, y) from the cell's centre."""
    xx = cell.dxxx * x + cell.dxxy * y
    xy = cell.dxxy * x + cell.dxyy * y
    yy = cell.dxyy * x + cell.dyyy * y
    linear_x, linear_y = cell.dxx * x + cell.dxy * y, cell.dxy * x + cell.dyy * y
    square_x, square_y = (xx * x + xy * y) / 2, (xy * x + yy * y) / 2
    mean_x, mean_y = cell.dx + linear_x / 2 + square_x / 3, cell.dy + linear_y / 2 + square_y / 3
    return (
        cell.depth + mean_x * x + mean_y * y,
        cell.dx + linear_x + square_x,
        cell.dy + linear_y + square_y,
        cell.dxx + xx,
        cell.dxy + xy,
        cell.dyy + yy,
    )
