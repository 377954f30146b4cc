"""How the call of a kernel is described to the machine code that makes it.

Every entry point is `int32_t f(void *frame)`. The frame holds the arguments in words of 8 bytes,
and the kernel overwrites it with its results. The status is 0 unless the kernel raised.
`kernels/calling.py` fills the frame, and `compiler/entries.py` writes the other side.
"""

import numpy as np

KINDS = ("bool", "int", "float", "complex", "bundle", "array")
BOOL, INT, FLOAT, COMPLEX, BUNDLE, ARRAY = range(len(KINDS))
FRAME_WORDS = 128
MAX_VALUES = FRAME_WORDS // 3
"""The most parameters or results. An array takes three words: its address, rows and columns."""

VALUE = np.dtype([(name, np.int64) for name in ("kind", "dtype_kind", "itemsize", "dimensions")])
"""A parameter or a result. `dtype_kind` is the address of a string such as "f"."""
SIGNATURE = np.dtype(
    [(name, np.int64) for name in ("function", "parameters", "results", "is_tuple", "calls_python")]
    + [("refuse", np.int64), ("values", VALUE, 2 * MAX_VALUES)]
)
"""`refuse` is the address of `f(place, value)`, which raises. The results follow the parameters."""

WRONG_COUNT, KERNEL_FAILED = -1, -2
"""What `refuse` may be given in place of a parameter's index."""
