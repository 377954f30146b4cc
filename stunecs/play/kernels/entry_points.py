"""The kernels that Python calls."""

import numpy as np

from .dijkstra import find_ways

__all__ = ["find_ways"]

ARRAYS = {
    "find_ways": {
        "walls": (np.int32, 1),
        "costs": (np.float64, 1),
        "onward": (np.int32, 1),
        "queues": (np.int32, 2),
    }
}
