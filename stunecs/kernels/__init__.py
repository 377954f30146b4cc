"""The decorators for Numba kernels. Importing this imports Numba, so do it late."""

from .compiler import helper, inline, kernel

__all__ = ["helper", "inline", "kernel"]
