"""Mutual gravitation in n log n time. Importing this imports Numba.

Bodies are sorted into a binary tree of cells. Two cells that are far apart for their size act
on each other as wholes, through third-order Taylor series about their centres of mass. Both
directions come from the same terms, so action equals reaction and momentum is kept.
"""

import numpy as np

from ...ecs.fields import Array
from .field import gather_field, spread_field
from .tree import CELL, STAR, build_tree


def tree_field(position: Array, mass: Array, softening: float) -> tuple[Array, Array]:
    """At each body, the sums over the others of `m * offset / r³` and of `m / r`."""
    count = len(mass)
    stars = np.zeros(count, STAR)
    stars["x"], stars["y"] = position.T
    stars["mass"], stars["index"] = mass.ravel(), np.arange(count)
    # Room for the deepest possible tree. Pages that are never touched cost nothing.
    cells, pending = np.zeros(2 * count, CELL), np.empty((4 * count + 4, 2), np.int64)
    cells = cells[: build_tree(stars, cells)]
    gather_field(stars, cells, pending, float(softening) ** 2)
    field = np.empty((3, count))
    spread_field(stars, cells, field)
    return field[:2].T, field[2]
