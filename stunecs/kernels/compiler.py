"""How kernels are compiled, and where the results are kept.

Numba's own cache misses a changed callee in another file, and raises where it finds no
writable folder. So each `kernels/` folder caches under a digest of all its sources, in the
first place that is writable, or not at all.
"""

import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

_SHORTCUTS = (0, 62) <= numba.version_info.short <= (0, 68) and not numba.config.DISABLE_JIT
if _SHORTCUTS:
    from . import helpers

F = TypeVar("F", bound=Callable[..., Any])

# No fastmath: results must not depend on the compiler's mood. Kernels allocate nothing, so
# they need no reference counting (_nrt), which is most of Numba's compile time and call cost.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """Compile a function that Python calls, on first use, and cache it on disk."""
    folder = _cache_folder(Path(function.__code__.co_filename).parent)
    options = _OPTIONS | ({"pipeline_class": helpers.KernelCompiler} if _SHORTCUTS else {})
    users_choice, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder or "")
    try:
        dispatcher = numba.njit(cache=folder is not None, nogil=True, **options)(function)
    finally:
        numba.config.CACHE_DIR = users_choice
    if folder and _SHORTCUTS:
        helpers.load_lightly(dispatcher)
    return cast(F, dispatcher)


def helper(function: F) -> F:
    """Compile a function that only kernels call."""
    return cast(F, _as_helper(function))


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


@cache
def _cache_folder(sources: Path) -> Path | None:
    files = sorted(sources.rglob("*.py"))
    if not files:  # a frozen program has no sources to tell versions apart by
        return None
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for file in [*sorted(Path(__file__).parent.glob("*.py")), *files]:
        digest.update(file.read_bytes())
    beside_sources = sources / "__pycache__"
    prefix = "checked" if numba.config.BOUNDSCHECK else "kernels"
    for parent in _cache_parents(beside_sources):
        folder = parent / f"{prefix}-{digest.hexdigest()[:16]}"
        if _is_writable(folder):
            if parent == beside_sources:  # ours alone, so the others are from older sources
                for stale in set(parent.glob(f"{prefix}-*")) - {folder}:
                    shutil.rmtree(stale, ignore_errors=True)
            return folder
    return None


def _cache_parents(beside_sources: Path) -> Iterator[Path]:
    if numba.config.CACHE_DIR:
        yield Path(numba.config.CACHE_DIR) / "stunecs"
    yield beside_sources
    home = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    chosen = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    user_cache = Path(chosen or os.path.expanduser(home))
    if user_cache.is_absolute():
        yield user_cache / "stunecs"
    # The cache holds code, so a shared temporary folder will do only if it is ours alone.
    if hasattr(os, "getuid"):
        try:
            private = Path(tempfile.gettempdir()) / f"stunecs-{os.getuid()}"
            private.mkdir(mode=0o700, exist_ok=True)
            status = private.lstat()
        except OSError:
            return
        if status.st_uid == os.getuid() and not status.st_mode & 0o077:
            yield private


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True
