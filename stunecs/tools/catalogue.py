"""The games that come with stunecs, and a user's own, found by name."""

import ast
import importlib
import importlib.util
import os
import pkgutil
import sys
from collections.abc import Callable
from pathlib import Path

from ..ecs.errors import NotFoundError, suggestion
from ..world import World

PACKAGE = "stunecs.games"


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


def builder(name: str) -> Callable[[], World]:
    """The `build` function of one of `games()`, or of a Python file."""
    ours = sources()
    if name.replace("_", "-") not in ours:
        name = _own_file(name)
    if name.endswith(".py"):
        path = Path(name).resolve()
        if not path.is_file():
            raise NotFoundError(f"there is no file {name}")
        sys.path.insert(0, str(path.parent))  # as when it is run, so its own imports work
        taken = path.stem in sys.modules
        spec = importlib.util.spec_from_file_location(path.stem + "_game" * taken, path)
        assert spec is not None
        assert spec.loader is not None
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
    elif name.replace("_", "-") in ours:
        module = importlib.import_module(f"{PACKAGE}.{name.replace('-', '_')}")
    else:
        raise NotFoundError(f"there is no game {name!r}{suggestion(name, ours)}")
    if not callable(getattr(module, "build", None)):
        raise NotFoundError(f"{name} has no function build() that returns its World")
    build: Callable[[], World] = module.build
    return build


def _own_file(name: str) -> str:
    """`magnet` may stand for magnet.py, or for the magnet/magnet.py that `stunecs new` writes."""
    places = (f"{name}.py", os.path.join(name, f"{Path(name).name}.py"))
    return next(filter(os.path.isfile, places), name)
