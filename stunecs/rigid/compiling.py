"""The solver's compiled kernels, and the arrays that they are compiled for."""

from functools import partial

import numpy as np

from ..native.loader import load
from .pools import Pools
from .records import COLUMNS, FORCE_COLUMNS, Columns

kernels = partial(load, "stunecs.rigid.kernels")
"""A module with what `kernels/entry_points.py` lists. The first call loads the library."""

BUNDLES = (
    Pools().space,
    Columns(*(np.zeros((column.lanes, 1), column.storage) for column in COLUMNS + FORCE_COLUMNS)),
)
"""One of each kind of bundle. The compiler takes their arrays' dtypes and dimensions."""
