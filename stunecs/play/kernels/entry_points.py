"""The kernels that Python calls."""

import numpy as np

from .dijkstra import find_ways
from .shadow_map import cast_shadows

__all__ = ["cast_shadows", "find_ways"]

ARRAYS = {
    "cast_shadows": {
        **dict.fromkeys(("lights", "edges", "rays"), (np.float64, 2)),
        **dict.fromkeys(("masks", "layers"), (np.int64, 1)),
        "reach": (np.float32, 2),
    },
    "find_ways": {
        "walls": (np.int32, 1),
        "costs": (np.float64, 1),
        "onward": (np.int32, 1),
        "queues": (np.int32, 2),
    },
}
