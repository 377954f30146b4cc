"""The decorators for kernels, and the functions that any of them may call.

Only a build imports a `kernels` package, since that needs Numba. Games load its library.
"""

from ..native.compiler.pipeline import helper, inline, kernel

__all__ = ["helper", "inline", "kernel"]
