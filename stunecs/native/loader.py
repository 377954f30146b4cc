"""Opens the library that was compiled from a package of kernels, and calls them.

Every entry point is `int32_t f(void *frame)`, because ctypes charges for each argument. The frame
holds the arguments in slots of 8 bytes, and the kernel overwrites it with its results. The status
is 0 unless the kernel raised. `compiler/entries.py` writes the other side.
"""

import ctypes
import json
import os
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from struct import Struct
from types import ModuleType
from typing import Any

import numpy as np

from . import sources
from .bundle import address_of
from .platforms import Platform, Target, has_avx2, host

PREFIX = "stunecs_"
"""What an entry point's C name begins with."""

# Kind -> its slots as `struct` formats, and the expressions that fill them from a value.
_KINDS = {
    "bool": ("?7x", "{0}"),
    "int": ("q", "{0}"),
    "float": ("d", "{0}"),
    "complex": ("dd", "{0}.real, {0}.imag"),
    "bundle": ("Q", "{0}.address"),
    "array": ("Qqq", "*_array({0}, {0!r}, ({1!r}, {2}, {3}))"),
}
_SOURCE = """
def {name}({parameters}):
    _frame = _pack({arguments})
    if _function(_frame):
        _fail({name!r})
    {ending}
"""


def caller(
    name: str, function: Any, parameters: dict[str, list[Any]], result: str | list[str]
) -> Callable[..., Any]:
    """A Python function for a C one. Its source is generated, since a loop would triple its cost.

    A parameter is a kind, with an array's `dtype.kind`, item size and dimensions. The result is a
    kind, or a list of them for a tuple, which is empty for None.
    """
    arguments = Struct("<" + "".join(_KINDS[kind][0] for kind, *_ in parameters.values()))
    kinds = result if isinstance(result, list) else [result]
    results = Struct("<" + "".join(_KINDS[kind][0] for kind in kinds))
    if isinstance(result, list):
        ending = "return _unpack(_frame)" if result else ""
    elif result == "complex":
        ending = "return complex(*_unpack(_frame))"
    else:
        ending = "return _unpack(_frame)[0]"
    source = _SOURCE.format(
        name=name,
        parameters=", ".join(parameters),
        arguments=", ".join(
            _KINDS[kind][1].format(parameter, *more)
            for parameter, (kind, *more) in parameters.items()
        ),
        ending=ending,
    )
    names: dict[str, Any] = {
        "__name__": __name__,
        # Each call makes a new `bytes` that nothing else sees, so the kernel may write to it. A
        # ctypes array would nearly double the cost.
        "_pack": Struct(f"{arguments.format}{max(results.size - arguments.size, 0)}x").pack,
        "_unpack": results.unpack_from,
        "_function": function,
        "_array": _array,
        "_fail": _fail,
    }
    exec(source, names)
    made: Callable[..., Any] = names[name]
    return made


def _array(array: Any, name: str, layout: tuple[str, int, int]) -> tuple[int, int, int]:
    """The address, rows and columns. A kernel would misread any other layout than its own."""
    if not (
        isinstance(array, np.ndarray)
        and (array.dtype.kind, array.itemsize, array.ndim) == layout
        and array.flags.c_contiguous
    ):
        kind, size, dimensions = layout
        raise TypeError(
            f"{name} must be a contiguous {dimensions}-dimensional array of {kind}{size}, "
            f"not {array!r}"
        )
    shape = array.shape
    return address_of(array), shape[0], shape[-1]


def _fail(name: str) -> None:
    raise RuntimeError(f"the kernel {name} raised an error, such as an index out of bounds")


@cache
def load(package: str) -> ModuleType:
    """A module with what the package's `entry_points.py` lists in `__all__`."""
    library = ctypes.CDLL(str(find(package, _variant())))
    read_manifest = library[f"{PREFIX}manifest"]
    read_manifest.restype = ctypes.c_char_p
    manifest = json.loads(read_manifest())
    if manifest["constants"].get("CALLS_PYTHON"):  # so hold the GIL, and raise what Python raised
        library = ctypes.PyDLL(library._name)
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
