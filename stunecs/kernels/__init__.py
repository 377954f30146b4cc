"""The decorators for Numba kernels. Importing this imports Numba, so do it late."""

from .compiler import inline, kernel

__all__ = ["inline", "kernel"]
