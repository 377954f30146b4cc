"""Marks functions for the compiler. None of them can be called from Python as it stands."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from .pipeline import Compiler, Function

F = TypeVar("F", bound=Callable[..., Any])

# No fastmath: results must not depend on the compiler's mood. Kernels allocate nothing, so
# they need no reference counting (_nrt), which is most of Numba's compile time.
_OPTIONS = {
    "nopython": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
    "no_cpython_wrapper": True,
    "no_rewrites": True,
}


def kernel(function: F) -> F:
    """A function that Python calls. Annotate it in full, and list it in `entry_points.py`."""
    return helper(function)


def helper(function: F) -> F:
    """A function that only kernels call."""
    return _compiled(function, forceinline=False)  # or a caller's would hold


def inline(function: F) -> F:
    """Like `helper`, but compiled into its callers: for small or hot functions."""
    return _compiled(function, forceinline=True)


def _compiled(function: F, **options: Any) -> F:
    return cast(F, Function(function, targetoptions=_OPTIONS | options, pipeline_class=Compiler))
