"""The kernels that Python calls."""

import numpy as np

from ..derived import BLANK_MAKEUP
from ..pairs import Grid
from ..step_state import BLANK_STATE
from .cell_list import add_by_index, find_pairs, measure_pairs
from .derived import derive
from .forces import add_weights, clear_forces
from .monitor import compare_accelerations
from .noise import fill_with_noise
from .passes import all_finite
from .semi_implicit import semi_implicit
from .vectors import measure_lengths, normalize, pull_springs

__all__ = [
    "add_by_index",
    "add_weights",
    "all_finite",
    "clear_forces",
    "compare_accelerations",
    "derive",
    "fill_with_noise",
    "find_pairs",
    "measure_lengths",
    "measure_pairs",
    "normalize",
    "pull_springs",
    "semi_implicit",
]

BUNDLES = (BLANK_MAKEUP, BLANK_STATE, Grid.blank(0, (0.0, 0.0)))

_LANES = (np.float64, 2)
_SEARCH = {"points": _LANES, "others": _LANES, "found": (np.int32, 2)}
ARRAYS = {
    "add_by_index": {"totals": _LANES, "indices": np.int64, "amounts": _LANES},
    "all_finite": {"values": np.float64},
    "derive": {"rows": np.int64, "before": _LANES},
    "fill_with_noise": {"entities": np.int64, "normals": _LANES},
    "find_pairs": _SEARCH,
    "measure_lengths": dict.fromkeys(("vectors", "lengths"), _LANES),
    "measure_pairs": _SEARCH | {"ends": (np.int64, 2), "spans": _LANES},
    "normalize": dict.fromkeys(("vectors", "units"), _LANES),
    "pull_springs": dict.fromkeys(
        ("reach", "rate", "stiffness", "length", "damping", "forces"), _LANES
    ),
}
