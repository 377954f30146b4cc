"""The kernels that Python calls."""

import numpy as np

from ..tree import CELL, STAR
from .field import gather_field, spread_field
from .tree import build_tree

__all__ = ["build_tree", "gather_field", "spread_field"]

ARRAYS = {
    name: {"stars": STAR, "cells": CELL, "pending": (np.int64, 2), "field": (np.float64, 2)}
    for name in __all__
}
