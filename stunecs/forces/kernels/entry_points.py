"""The kernels that Python calls."""

import numpy as np

from ..gravitation import CELL, STAR
from .tree import build_tree, gather_field, spread_field

__all__ = ["build_tree", "gather_field", "spread_field"]

ARRAYS = {
    name: {"stars": STAR, "cells": CELL, "pending": (np.int64, 2), "field": (np.float64, 2)}
    for name in __all__
}
