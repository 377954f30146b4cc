"""A frozen program runs this first. Numba loads only kernels made for the CPU that it is told."""

import os

os.environ.update(NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="")
