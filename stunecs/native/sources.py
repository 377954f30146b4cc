"""Finds the packages of kernels, and digests all that their machine code depends on.

It reads the kernels as text, because importing them needs Numba. The digest is the same on
every system and Python version, since one machine builds the wheels for all.
"""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from .platforms import Platform, Target

ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"\nfrom (\.[\w.]*|stunecs[\w.]*) import (\([^)]*\)|.*)")


def packages() -> list[str]:
    """Each `kernels` package that has entry points becomes a library."""
    found = [file.parent.relative_to(ROOT) for file in ROOT.glob("stunecs/**/entry_points.py")]
    return [".".join(path.parts) for path in sorted(found)]


def targets(platforms: list[Platform], checked: bool = False) -> list[Target]:
    """The libraries that the sources call for."""
    return [
        Target(package, made_of, platform, variant)
        for package, made_of in zip(packages(), map(digest, packages()), strict=True)
        for platform in platforms
        for variant in (["checked"] if checked else platform.variants)
    ]


def digest(package: str) -> str:
    """Empty if the package has no sources, as in a frozen program."""
    reached = {package: _sources(package)}
    if not reached[package]:
        return ""
    values, waiting = {}, [package]
    for importer in waiting:
        for module, name in _imports(importer, reached[importer]):
            head, found, _ = f"{module}.{name}.".partition(".kernels.")
            if not found and not module.startswith("stunecs.native.compiler"):
                values[f"{module}.{name}"] = _baked_in(_member(module, name))
            elif found and (other := f"{head}.kernels") not in reached:
                reached[other] = _sources(other)
                waiting.append(other)
    ingredients = [_sources("stunecs.native.compiler"), reached, sorted(values.items())]
    return hashlib.sha256(ascii(ingredients).encode()).hexdigest()[:12]


def _sources(package: str) -> list[tuple[str, str]]:
    """The text of each file in it and below it, with the package that the file is in."""
    files = sorted(ROOT.joinpath(*package.split(".")).rglob("*.py"), key=Path.as_posix)
    return [(".".join(f.parent.relative_to(ROOT).parts), f.read_text("utf-8")) for f in files]


def _imports(package: str, sources: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """What the sources import from outside their package."""
    found = [(home, *one) for home, source in sources for one in _IMPORT.findall(source)]
    for home, module, names in dict.fromkeys(found):
        if not f"{(module := resolve_name(module, home))}.".startswith(f"{package}."):
            for name in re.findall(r"(\w+)(?: as \w+)?", re.sub("#.*", "", names)):
                yield module, name


def _member(module: str, name: str) -> Any:
    parent = import_module(module)
    if hasattr(parent, "__path__") and not hasattr(parent, name):
        return import_module(f"{module}.{name}")
    return getattr(parent, name, None)


def _baked_in(value: Any) -> Any:
    """What a kernel can hold of a value: constants, and the layout of records and bundles."""
    if isinstance(value, ModuleType):
        return [(name, _baked_in(one)) for name, one in vars(value).items() if name.isupper()]
    if is_dataclass(value) and not isinstance(value, type):
        return [(field.name, _baked_in(getattr(value, field.name))) for field in fields(value)]
    if isinstance(value, tuple):
        return [_baked_in(item) for item in value]
    if isinstance(value, (np.ndarray, np.generic)):
        return value.dtype.descr, value.shape, value.tobytes()
    if isinstance(value, np.dtype):
        return value.descr
    if isinstance(layout := getattr(value, "dtype", None), np.dtype):  # a class of records
        return layout.descr
    if isinstance(arrays := getattr(value, "arrays", None), dict):
        return [(name, array.dtype.descr, array.ndim) for name, array in arrays.items()]
    return value if isinstance(value, (int, float, complex, str)) else None
