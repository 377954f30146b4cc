"""Mutual gravitation in n log n time.

Bodies are sorted into a binary tree of cells. Two cells that are far apart for their size act
on each other as wholes, through third-order Taylor series about their centres of mass. Both
directions come from the same terms, so action equals reaction and momentum is kept.
"""

from typing import Any

import numpy as np

from ..ecs.fields import Array
from ..native.loader import load


def _record(floats: str, ints: str) -> np.dtype[Any]:
    return np.dtype([(n, "f8") for n in floats.split()] + [(n, "i8") for n in ints.split()])


STAR = _record("x y mass depth pull_x pull_y", "index")
CELL = _record(
    "x y mass radius "  # about the centre of mass
    "moment_xx moment_xy moment_yy "
    "depth dx dy dxx dxy dyy dxxx dxxy dxyy dyyy",  # the far field's sum of m / r, differentiated
    "start stop child",  # its stars, and the first of two children or 0
)


def tree_field(position: Array, mass: Array, softening: float) -> tuple[Array, Array]:
    """At each body, the sums over the others of `m * offset / r³` and of `m / r`."""
    count, run = len(mass), load("stunecs.forces.kernels")
    stars = np.zeros(count, STAR)
    stars["x"], stars["y"] = position.T
    stars["mass"], stars["index"] = mass.ravel(), np.arange(count)
    # Room for the deepest possible tree. Pages that are never touched cost nothing.
    cells, pending = np.zeros(2 * count, CELL), np.empty((4 * count + 4, 2), np.int64)
    cells = cells[: run.build_tree(stars, cells)]
    run.gather_field(stars, cells, pending, softening * softening)
    field = np.empty((3, count))
    run.spread_field(stars, cells, field)
    return field[:2].T, field[2]
