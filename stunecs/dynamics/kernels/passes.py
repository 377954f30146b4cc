"""What each force needs, in one pass over memory where NumPy takes two or three."""

import numpy as np

from ...ecs.fields import Array
from ...kernels import kernel


@kernel
def all_finite(values: Array) -> bool:
    finite = True
    for k in range(np.uint64(0), np.uint64(len(values))):
        finite &= values[k] - values[k] == 0
    return finite
