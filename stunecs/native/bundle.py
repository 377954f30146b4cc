"""Named arrays that reach a kernel as one pointer.

A tuple of twenty arrays would be unpacked at each call from Python and copied at each call
between kernels, which doubles their compile time too.
"""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

LANES = 4
"""A record's field with this many numbers is one SIMD vector to a kernel."""
CACHE_LINE = 64

_DATA, _pointer_at = object.__basicsize__, ctypes.c_size_t.from_address


def address_of(array: NDArray[Any]) -> int:
    """The first field of NumPy's C structure. `array.ctypes.data` takes ten times as long."""
    return _pointer_at(id(array) + _DATA).value


class Bundle:
    """Annotate the arrays in a subclass. They are C-contiguous, of one or two dimensions."""

    def __init__(self, *arrays: NDArray[Any]) -> None:
        self.arrays = dict(zip(type(self).__annotations__, arrays, strict=True))
        vars(self).update(self.arrays)
        self._directory = np.array(
            [(address_of(a), a.shape[0], a.shape[-1]) for a in arrays], np.int64
        )
        self.address = address_of(self._directory)
