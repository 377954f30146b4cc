"""The kernels that Python calls."""

import numpy as np

from ..gravitation import CELL, STAR
from .attractors import attract
from .tree import build_tree, gather_field, spread_field

__all__ = ["attract", "build_tree", "gather_field", "spread_field"]

ARRAYS: dict[str, dict[str, object]] = {
    name: {"stars": STAR, "cells": CELL, "pending": (np.int64, 2), "field": (np.float64, 2)}
    for name in __all__
}
ARRAYS["attract"] = {"sources": np.int64, "rows": np.int64} | dict.fromkeys(
    ("centres", "masses", "strengths", "radii", "forces"), (np.float64, 2)
)
