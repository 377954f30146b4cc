"""The decorators for Numba kernels. Importing this imports Numba, so do it late."""

from ..native.compiler.decorators import helper, inline, kernel

__all__ = ["helper", "inline", "kernel"]
