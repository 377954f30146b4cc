"""Opens the library that was compiled from a package of kernels."""

import ctypes
import json
import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from . import sources
from .calls import PREFIX, caller
from .platforms import Target, has_avx2, host


@cache
def load(package: str) -> ModuleType:
    """A module with what the package's `entry_points.py` lists in `__all__`."""
    library = ctypes.CDLL(str(find(package, _variant())))
    read_manifest = library[f"{PREFIX}manifest"]
    read_manifest.restype = ctypes.c_char_p
    manifest = json.loads(read_manifest())
    module = ModuleType(package)
    vars(module).update(manifest["constants"], __file__=library._name)
    for name, (parameters, result) in manifest["functions"].items():
        setattr(module, name, caller(name, library[PREFIX + name], parameters, result))
    return module


def _variant() -> str:
    fastest = "avx2" if "avx2" in host().variants and has_avx2() else "baseline"
    variant = os.environ.get("STUNECS_KERNELS") or fastest
    if variant not in (allowed := {"baseline", fastest, "checked"}):
        choices = " or ".join(sorted(allowed))
        raise OSError(f"STUNECS_KERNELS must be {choices} on this machine, not {variant!r}")
    return variant


def find(package: str, variant: str) -> Path:
    """This platform's library. Raises `OSError` unless it was compiled from today's sources."""
    platform = host()
    target = Target(package, sources.digest(package), platform, variant)
    if target.path.is_file():
        return target.path
    if (versions := target.versions()) and not target.digest:
        return min(versions)  # a frozen program has one, which was checked when it was frozen
    problem = "has changed since it was compiled" if versions else "has not been compiled"
    raise OSError(f"{package} {problem} for {platform.name}; {_remedy(variant)}")


def _remedy(variant: str) -> str:
    if not (sources.ROOT / "pyproject.toml").is_file():
        return "install stunecs again"
    command = "python -m stunecs.native" + " --checked" * (variant == "checked")
    if find_spec("numba") and find_spec("ziglang"):
        return f"run `{command}`"
    if variant == "checked":
        return f'in {sources.ROOT}, run `pip install -e ".[kernels]"` and `{command}`'
    return f"in {sources.ROOT}, run `pip install -e .`"
