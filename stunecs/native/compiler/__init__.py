"""Turns the kernels into libraries: Numba makes LLVM code, llvmlite objects, and zig links them."""

from importlib.metadata import PackageNotFoundError, version

NUMBA = "0.68.1"
"""`pipeline.py` overrides private methods, so no other version will do."""

try:
    if (_installed := version("numba")) != NUMBA:
        raise ImportError(f"the kernels need Numba {NUMBA}, not {_installed}")
except PackageNotFoundError:
    raise ImportError(f"the kernels need Numba {NUMBA}") from None
