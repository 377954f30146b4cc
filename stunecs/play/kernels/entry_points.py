"""The kernels that Python calls."""

import numpy as np

from ..poses import BLANK_POSES
from .dijkstra import find_ways
from .poses import carry_children, cut_paths, gather_poses, place_children
from .shadow_map import cast_shadows

__all__ = ["cast_shadows", "find_ways"]
__all__ += ["carry_children", "cut_paths", "gather_poses", "place_children"]

BUNDLES = (BLANK_POSES,)

ARRAYS = {
    "carry_children": {"children": np.int64, "parents": np.int64},
    "cut_paths": {"rows": np.int64},
    "gather_poses": {"rows": np.int64, "poses": (np.float64, 2)},
    "place_children": {"children": np.int64, "parents": np.int64, "pose": (np.float64, 2)},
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
