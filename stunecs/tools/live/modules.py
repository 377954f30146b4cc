"""Tells a game's own modules from all others, and imports those again."""

import importlib.util
import os
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import ModuleType

from ..catalogue import PACKAGE, Source

_INSTALLED = {"site-packages", "dist-packages"}


class OwnModules:
    """The modules that were imported from the game's root, the folder that its imports start from.

    A folder inside it that the game puts on `sys.path` counts too. Merely lying below the root is
    not enough: a home folder may hold all of Python.
    """

    def __init__(self, source: Source) -> None:
        """Make it before the game is first imported."""
        self._source, self._file = source, source.file.resolve()
        self._root = (
            self._file.parent if source.root == source.file.parent else source.root.resolve()
        )
        self._usual_paths = {Path(entry).resolve() for entry in sys.path}

    def files(self) -> set[Path]:
        found = (vars(module).get("__file__") for module in self._loaded().values())
        return {self._file, *map(Path, filter(None, found))}

    def files_to_blame(self, error: BaseException) -> set[Path]:
        """Those whose import has failed, or that it lacked. They are not in `sys.modules`."""
        names = [frame.filename for frame in traceback.extract_tb(error.__traceback__)]
        if isinstance(error, SyntaxError) and error.filename:
            names.append(error.filename)
        if isinstance(error, ModuleNotFoundError) and error.name:
            path = self._root.joinpath(*error.name.split("."))
            names += [f"{path}.py", str(path / "__init__.py")]
        inside = (path for path in map(Path, names) if path.is_relative_to(self._root))
        return {path for path in inside if not _is_pythons(path)}

    @contextmanager
    def forgotten(self, changed: set[Path]) -> Iterator[list[str]]:
        """Gives their names, for the block to import anew. If it fails, they are put back."""
        old = self._remove()
        # Bytecode goes by whole seconds, so that of a file saved twice may pass for current.
        for path in (path for path in changed if path.suffix in (".py", ".pyw")):
            with suppress(OSError):
                Path(importlib.util.cache_from_source(str(path))).unlink()
        importlib.invalidate_caches()
        try:
            yield [*old]
        except BaseException:
            self._remove()
            sys.modules.update(old)
            raise

    def _remove(self) -> dict[str, ModuleType]:
        return {name: sys.modules.pop(name) for name in self._loaded()}

    def _loaded(self) -> dict[str, ModuleType]:
        roots = self._roots()
        return {
            name: module
            for name, module in [*sys.modules.items()]
            if isinstance(module, ModuleType) and self._is_own(name, module, roots)
        }

    def _roots(self) -> set[Path]:
        added = {Path(entry).resolve() for entry in sys.path} - self._usual_paths
        inside = {path for path in added if path.is_relative_to(self._root)}
        return {path for path in {self._root, *inside} if not _is_pythons(path)}

    def _is_own(self, name: str, module: ModuleType, roots: set[Path]) -> bool:
        package = name.partition(".")[0]
        if package == "stunecs":
            return self._source.module.startswith(PACKAGE) and f"{name}.".startswith(f"{PACKAGE}.")
        spec = vars(module).get("__spec__")
        if name == "__main__" or spec is None:
            return False
        if spec.origin == str(self._file):
            return True
        if spec.origin and not spec.origin.endswith((".py", ".pyw")):
            return False  # machine code cannot be imported twice
        # A folder with no __init__.py has no file, but it holds on to its old modules.
        try:
            places = [spec.origin] if spec.origin else [*(spec.submodule_search_locations or ())]
        except KeyError:  # such a folder asks the package above it, whose import has failed
            return False
        depth = name.count(".") + (Path(spec.origin or "").stem == "__init__")
        if package == self._source.module.partition(".")[0]:
            roots = roots | {self._root}  # the game itself may be installed
        return any(_start_of(place, depth) in roots for place in places)


@cache
def _start_of(place: str, depth: int) -> Path:
    """The folder on `sys.path` in which a module was found."""
    return Path(os.path.normpath(Path(place, *[".."] * (depth + 1)))).resolve()


def _is_pythons(path: Path) -> bool:
    """Whether it belongs to the standard library or to installed packages."""
    stdlib = Path(sysconfig.get_path("stdlib")).resolve()
    return path.is_relative_to(stdlib) or not _INSTALLED.isdisjoint(path.parts)
