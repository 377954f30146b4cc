"""Opens the library that was compiled from a package of kernels."""

import ctypes
import json
import os
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import numpy as np

from . import c_api, frames, sources
from .bundle import address_of
from .platforms import Platform, Target, has_avx2, host

PREFIX = "stunecs_"
"""What an entry point's C name begins with."""


@cache
def load(package: str, **given: int) -> ModuleType:
    """A module with what the package's `entry_points.py` lists in `__all__`.

    Its kernels may ask for the numbers in `given`, and for those that `c_api.value_of` knows.
    """
    library = ctypes.CDLL(path := str(find(package, chosen_variant())))
    read_manifest, bind = library[f"{PREFIX}manifest"], library[f"{PREFIX}bind"]
    read_manifest.restype, bind.restype = ctypes.c_char_p, None
    manifest = json.loads(read_manifest())
    words = [given[name] if name in given else c_api.value_of(name) for name in manifest["given"]]
    bind((ctypes.c_int64 * len(words))(*words))

    module = ModuleType(package)
    vars(module).update(manifest["constants"], __file__=path)
    for name in (*manifest["callbacks"], *manifest["functions"]):
        setattr(module, name, c_api.address_of_function(library[PREFIX + name]))
    for name, (parameters, result) in manifest["functions"].items():
        setattr(module, name, _caller(module, name, parameters, result))
    return module


def _caller(
    module: ModuleType, name: str, parameters: dict[str, list[Any]], result: str | list[str]
) -> Any:
    """A built-in function for the kernel whose address the module has under that name.

    A parameter is a kind, with an array's `dtype.kind`, item size and dimensions. The result is a
    kind, or a list of them for a tuple, which is empty for None.
    """
    results = result if isinstance(result, list) else [result]
    if max(len(parameters), len(results)) > frames.MAX_VALUES:
        raise TypeError(f"the kernel {name} has over {frames.MAX_VALUES} parameters or results")
    values = [_value(*one) for one in parameters.values()] + [_value(kind) for kind in results]
    c_api.pinned(signature := np.zeros(1, frames.SIGNATURE))
    signature["function"], signature["is_tuple"] = getattr(module, name), isinstance(result, list)
    signature["parameters"], signature["results"] = len(parameters), len(results)
    signature["calls_python"] = getattr(module, "CALLS_PYTHON", False)
    signature["refuse"] = c_api.pinned(partial(_refuse, name, parameters))
    signature["values"][0, : len(values)] = values
    call_kernel = load("stunecs.native.kernels").call_kernel
    return c_api.function(name, call_kernel, address_of(signature))


def _value(kind: str, dtype_kind: str = "", size: int = 0, dimensions: int = 0) -> tuple[int, ...]:
    return frames.KINDS.index(kind), c_api.pinned(dtype_kind), size, dimensions


def _refuse(name: str, parameters: dict[str, list[Any]], place: int, value: object) -> NoReturn:
    if place == frames.KERNEL_FAILED:
        raise RuntimeError(f"the kernel {name} raised an error, such as an index out of bounds")
    if place == frames.WRONG_COUNT:
        raise TypeError(f"the kernel {name} takes these arguments: {', '.join(parameters)}")
    parameter, (_, kind, size, dimensions) = [*parameters.items()][place]
    raise TypeError(
        f"{parameter} must be a contiguous {dimensions}-dimensional array of {kind}{size}, "
        f"not {value!r}"
    )


@cache
def chosen_variant() -> str:
    fastest = "avx2" if "avx2" in host().variants and has_avx2() else "baseline"
    variant = os.environ.get("STUNECS_KERNELS") or fastest
    if variant not in (allowed := {"baseline", fastest, "checked"}):
        choices = " or ".join(sorted(allowed))
        raise OSError(f"STUNECS_KERNELS must be {choices} on this machine, not {variant!r}")
    return variant


def find(package: str, variant: str, platform: Platform | None = None) -> Path:
    """By default, this platform's. Raises `OSError` unless it was compiled from today's sources."""
    platform = platform or host()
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
