"""Where compiled kernels are kept.

Numba's own cache misses a changed callee or constant in another file, goes by paths that a
frozen program changes in every run, and raises where it finds no writable folder. So each
`kernels/` package caches under a digest of all that it is made from, in the first place that
is writable, or not at all.
"""

import hashlib
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import astuple, is_dataclass
from functools import cache
from importlib import import_module
from numbers import Number
from pathlib import Path
from types import ModuleType
from typing import Any, Self

import numba
import numpy as np

_OUTSIDE_IMPORT = re.compile(r"^from (\.\.+)([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


class Locator:
    """Tells Numba where one kernel is kept. The folder's name vouches for what is in it."""

    def __init__(self, folder: Path, file: str) -> None:
        self._folder = folder
        self._py_file = file  # Numba names it when it cannot cache a function

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str = "") -> Self | None:
        folder = _folder(function.__globals__["__package__"])
        return cls(folder, file) if folder else None

    def get_cache_path(self) -> str:
        return str(self._folder)

    def ensure_cache_path(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)

    def get_source_stamp(self) -> str:
        return self._folder.name

    def get_disambiguator(self) -> str:
        return "0"


@cache
def _folder(package: str) -> Path | None:
    sources = Path(next(iter(sys.modules[package].__path__)))
    if not any(sources.glob("*.py")):  # frozen without them, so versions cannot be told apart
        return None
    digest = hashlib.sha256(b"\0".join(_ingredients(package, sources))).hexdigest()[:16]
    beside_sources = sources / "__pycache__"
    prefix = "portable" if numba.config.CPU_NAME == "generic" else "kernels"
    prefix = "checked" if numba.config.BOUNDSCHECK else prefix
    for parent in _parents(beside_sources):
        folder = parent / f"{prefix}-{digest}"
        if _is_writable(folder):
            if parent == beside_sources:  # ours alone, so the others are from older sources
                for stale in set(parent.glob(f"{prefix}-*")) - {folder}:
                    shutil.rmtree(stale, ignore_errors=True)
            _unpack(sources / "shipped" / folder.name, folder)
            return folder
    return None


def _unpack(shipped: Path, folder: Path) -> None:
    """Copy in the kernels that came with a frozen program, whose own folder may be read-only."""
    with suppress(OSError):  # what is missing is compiled
        for file in sorted(shipped.glob("*")):
            if not (folder / file.name).exists():
                draft = folder / f"{os.getpid()}.part"  # another copy of the game may be reading
                os.replace(shutil.copyfile(file, draft), folder / file.name)


def _ingredients(package: str, sources: Path) -> Iterator[bytes]:
    """The compiler, the package's sources, and the modules that those import from outside it."""
    yield f"{numba.__version__} {np.__version__} {numba.config.BOUNDSCHECK}".encode()
    yield from map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))
    text = "\n".join(file.read_text("utf-8") for file in sorted(sources.glob("*.py")))
    yield text.encode()
    for module in _imported(text, package):
        yield Path(module.__file__ or "").read_bytes()
        # A constant may be worked out from another module's, which the source does not show.
        for name, value in vars(module).items():
            if not name.startswith("__"):
                yield _constant(value)


def _imported(text: str, package: str) -> list[ModuleType]:
    names: set[str] = set()
    for dots, module, members in _OUTSIDE_IMPORT.findall(text):
        modules = [module] if module else re.findall(r"(\w+)(?: as \w+)?", members)
        names.update(dots + name for name in modules)
    return [import_module(name, package) for name in sorted(names)]


def _constant(value: Any) -> bytes:
    """What a kernel can bake in of a value."""
    if is_dataclass(value) and not isinstance(value, type):
        value = astuple(value)
    if isinstance(value, tuple):
        return b",".join(map(_constant, value))
    if isinstance(value, np.ndarray):
        return f"{value.dtype} {value.shape}".encode() + value.tobytes()
    return repr(value).encode() if isinstance(value, (Number, str, np.dtype, type)) else b""


def _parents(beside_sources: Path) -> Iterator[Path]:
    if numba.config.CACHE_DIR:
        yield Path(numba.config.CACHE_DIR) / "stunecs"
    # pip would leave the files behind, and their folders would pass for the package.
    is_installed = bool({"site-packages", "dist-packages"} & set(beside_sources.parts))
    if not (is_installed or getattr(sys, "frozen", False)):  # that may be unpacked for each run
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
