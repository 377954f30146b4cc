"""The games that come with stunecs, and a user's own, found by name."""

import ast
import importlib
import importlib.util
import os
import pkgutil
import re
import sys
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from ..ecs.errors import NotFoundError, suggestion
from ..view.running import OFFERED
from ..world import World

PACKAGE = "stunecs.games"
_RELATIVE_IMPORT = re.compile(rb"(?m)^\s*from\s+\.")


class NoBuildError(NotFoundError):
    """A script has been imported, and offers no function that builds its world."""


def games() -> dict[str, str]:
    """Each game's name, and the first line of its docstring. None of them is imported."""
    return {
        name: (ast.get_docstring(ast.parse(source.read_bytes())) or "").partition("\n")[0]
        for name, source in sources().items()
    }


def sources() -> dict[str, Path]:
    found = {}
    for module in pkgutil.iter_modules(importlib.import_module(PACKAGE).__path__):
        spec = importlib.util.find_spec(f"{PACKAGE}.{module.name}")
        if spec and spec.origin and not module.name.startswith("_"):
            found[module.name.replace("_", "-")] = Path(spec.origin)
    return found


class Source(NamedTuple):
    """Where a game starts."""

    module: str
    file: Path
    root: Path
    """The folder that its imports start from."""


def source_of(name: str) -> Source:
    """One of `games()`, a Python file with or without its suffix, or a folder that has one."""
    ours = sources()
    if file := ours.get(name.replace("_", "-")):
        root = file.parents[file.name == "__init__.py"]
        return Source(f"{PACKAGE}.{name.replace('-', '_')}", file, root)
    path = Path(os.path.abspath(name))
    inside = (f"{path.name}.py", "__main__.py", "main.py", "__init__.py")
    choices = [Path(f"{path}.py"), *(path / one for one in inside)]
    choices += [path] * (path.suffix in (".py", ".pyw"))
    if (file := next(filter(os.path.isfile, choices), None)) is None:
        if os.path.isdir(path):
            raise NotFoundError(f"{name} has none of {', '.join(inside)}; name the game's file")
        if path.suffix == ".py":
            raise NotFoundError(f"there is no file {name}")
        raise NotFoundError(f"there is no game {name!r}{suggestion(name, ours)}")
    root, parts = file.parent, [file.stem] * (file.stem != "__init__")
    if file.stem in ("__main__", "__init__") or _RELATIVE_IMPORT.search(file.read_bytes()):
        while (root / "__init__.py").is_file():
            root, parts = root.parent, [root.name, *parts]
    return Source(".".join(parts), file, root)


def builder(name: str) -> Callable[[], World]:
    """The function that a game gives to `run` as it is imported, or else its `build`."""
    offered: list[Callable[[], World]] = []
    token = OFFERED.set(offered)
    try:
        module = _imported(source_of(name))
    finally:
        OFFERED.reset(token)
    build: Callable[[], World] | None = offered[0] if offered else getattr(module, "build", None)
    if not callable(build):
        raise NoBuildError(f"{name} has no function build() that returns its World")
    return build


def _imported(source: Source) -> ModuleType:
    if not source.module.startswith(f"{PACKAGE}."):
        if source.root == source.file.parent:
            return _script(source.file.resolve())
        _search_first(source.root.resolve())
    return importlib.import_module(source.module)


def _search_first(folder: Path) -> None:
    sys.path[:] = [str(folder), *(entry for entry in sys.path if entry != str(folder))]


def _script(path: Path) -> ModuleType:
    _search_first(path.parent)  # as when it is run, so its own imports work
    name = path.stem + "_game" * (path.stem in sys.modules)
    loader = SourceFileLoader(name, str(path))
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    return module
