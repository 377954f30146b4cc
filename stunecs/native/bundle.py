"""Named arrays that reach a kernel as one pointer.

A tuple of twenty arrays would be unpacked at each call from Python and copied at each call
between kernels, which doubles their compile time too.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

LANES = 4
"""A record's field with this many numbers is one SIMD vector to a kernel."""
CACHE_LINE = 64


class Bundle:
    """Annotate the arrays in a subclass. They are C-contiguous, of one or two dimensions."""

    def __init__(self, *arrays: NDArray[Any]) -> None:
        self.arrays = dict(zip(type(self).__annotations__, arrays, strict=True))
        vars(self).update(self.arrays)
        self._directory = np.array(
            [(a.ctypes.data, a.shape[0], a.shape[-1]) for a in arrays], np.int64
        )
        self.address = self._directory.ctypes.data
