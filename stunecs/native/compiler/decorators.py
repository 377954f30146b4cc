"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from ...kernels.cache import Locator

_SHORTCUTS = (0, 62) <= numba.version_info.short <= (0, 68) and not numba.config.DISABLE_JIT
if _SHORTCUTS:
    from . import pipeline as helpers

F = TypeVar("F", bound=Callable[..., Any])

# No fastmath: results must not depend on the compiler's mood. Kernels allocate nothing, so
# they need no reference counting (_nrt), which is most of Numba's compile time and call cost.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """Compile a function that Python calls, on first use, and cache it on disk."""
    options = _OPTIONS | ({"pipeline_class": helpers.KernelCompiler} if _SHORTCUTS else {})
    cached = Locator.from_function(function) is not None
    users_choice = numba.config.CACHE_LOCATOR_CLASSES
    numba.config.CACHE_LOCATOR_CLASSES = f"{Locator.__module__}.{Locator.__name__}"
    try:
        dispatcher = numba.njit(cache=cached, nogil=True, **options)(function)
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = users_choice
    if cached and _SHORTCUTS:
        helpers.load_lightly(dispatcher)
    return cast(F, dispatcher)


def helper(function: F) -> F:
    """Compile a function that only kernels call."""
    return cast(F, _as_helper(function, forceinline=False))  # or a caller's would hold


def inline(function: F) -> F:
    """Like `helper`, but compiled into its callers: for small or hot functions."""
    return cast(F, _as_helper(function, forceinline=True))


def _as_helper(function: Callable[..., Any], **options: Any) -> Any:
    options |= {"no_cpython_wrapper": True, "no_rewrites": True, **_OPTIONS}
    if not _SHORTCUTS:
        return numba.njit(**options)(function)
    return helpers.Helper(
        function, targetoptions={"nopython": True, **options}, pipeline_class=helpers.HelperCompiler
    )
