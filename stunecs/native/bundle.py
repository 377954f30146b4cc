"""Named arrays that reach a kernel as one pointer.

A tuple of twenty arrays would be unpacked at each call from Python and copied at each call
between kernels, which doubles their compile time too.
"""

import ctypes
from array import array
from typing import Any

from numpy.typing import NDArray

LANES = 4
"""A record's field with this many numbers is one SIMD vector to a kernel."""
WIDE_LANES = 8
"""The same vector holds this many in 32 bits."""
CACHE_LINE = 64

_DATA, _pointer_at = object.__basicsize__, ctypes.c_size_t.from_address


def address_of(values: NDArray[Any]) -> int:
    """The first field of NumPy's C structure. `array.ctypes.data` takes ten times as long."""
    return _pointer_at(id(values) + _DATA).value


class Bundle:
    """Annotate the arrays in a subclass. They are C-contiguous, of one or two dimensions."""

    def __init__(self, *arrays: NDArray[Any]) -> None:
        self.arrays = dict(zip(type(self).__annotations__, arrays, strict=True))
        vars(self).update(self.arrays)
        self._directory = directory = array("q")
        for one in arrays:
            shape = one.shape
            directory.fromlist([_pointer_at(id(one) + _DATA).value, shape[0], shape[-1]])
        self.address = directory.buffer_info()[0]
