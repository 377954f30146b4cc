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

F = TypeVar("F", bound=Callable[..., Any])

# No fastmath: results must not depend on the compiler's mood. Kernels allocate nothing, so
# they need no reference counting (_nrt), which is most of Numba's compile time and call cost.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """Compile a function that Python calls, on first use, and cache it on disk."""
    folder = _cache_folder(Path(function.__code__.co_filename).parent)
    if folder is None:
        return cast(F, numba.njit(nogil=True, **_OPTIONS)(function))
    users_choice, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        return cast(F, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = users_choice


def inline(function: F) -> F:
    """Compile a helper that only kernels call, into its callers."""
    return cast(F, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


@cache
def _cache_folder(sources: Path) -> Path | None:
    files = sorted(sources.rglob("*.py"))
    if not files:  # a frozen program has no sources to tell versions apart by
        return None
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for file in [Path(__file__), *files]:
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
