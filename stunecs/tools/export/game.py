"""Finds a game's own modules by reading its imports. None of its code is run."""

from __future__ import annotations

import ast
import os
import pkgutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.util import resolve_name
from itertools import product
from pathlib import Path, PurePosixPath

from ...play.assets import locate
from .. import catalogue
from .errors import ExportError
from .mentions import Strings, name_of, text_of
from .patterns import UNKNOWN, fits, is_telling

_GENERIC_NAMES = ("main", "game", "app", "play", "run")


@dataclass(frozen=True)
class Module:
    name: str
    path: Path

    @cached_property
    def tree(self) -> ast.Module:
        try:
            return ast.parse(self.path.read_bytes(), shown(self.path))
        except SyntaxError as error:
            raise ExportError(f"{shown(self.path)}:{error.lineno or 1}: {error.msg}") from None
        except (ValueError, RecursionError) as error:
            raise ExportError(f"{shown(self.path)}: {error}") from None

    @property
    def package(self) -> str:
        return self.name if self.path.name == "__init__.py" else self.name.rpartition(".")[0]

    @property
    def has_code(self) -> bool:
        """Whether it has more than a docstring."""
        return len(self.tree.body) > bool(ast.get_docstring(self.tree))

    def constant(self, name: str) -> str | None:
        """The string that it assigns to that name at its top level."""
        for node in self.tree.body:
            if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == name:
                return text_of(node.value)
        return None

    def place_of(self, node: ast.AST) -> str:
        return f"{shown(self.path)}:{getattr(node, 'lineno', 1)}"

    def imports(self, node: ast.AST) -> list[str]:
        """The dotted names that a node imports. The last part of one may be no module."""
        if isinstance(node, ast.Import):
            return [alias.name for alias in node.names]
        if isinstance(node, ast.ImportFrom):
            base = self._absolute("." * node.level + (node.module or ""), node)
            return [f"{base}.{alias.name}" for alias in node.names]
        if is_dynamic_import(node) and isinstance(name := text_of(node.args[0]), str):  # type: ignore[attr-defined]
            return [self._absolute(name, node)]
        return []

    def _absolute(self, name: str, node: ast.AST) -> str:
        try:
            return resolve_name(name, self.package)
        except ImportError:
            raise ExportError(
                f"{self.place_of(node)}: a relative import needs a package with an __init__.py"
            ) from None

    def calls_of(self, function: str) -> list[ast.Call]:
        """Where it calls that function of stunecs, under whatever name."""
        spellings = set()
        for node in ast.walk(self.tree):
            if isinstance(node, ast.ImportFrom) and node.module == "stunecs":
                wanted = (alias for alias in node.names if alias.name in (function, "*"))
                spellings |= {alias.asname or function for alias in wanted}
            elif isinstance(node, ast.Import):
                ours = (alias for alias in node.names if alias.name.split(".")[0] == "stunecs")
                spellings |= {f"{alias.asname or 'stunecs'}.{function}" for alias in ours}
        calls = (node for node in ast.walk(self.tree) if isinstance(node, ast.Call))
        return [call for call in calls if spellings and ast.unparse(call.func) in spellings]

    @property
    def has_build(self) -> bool:
        return any(
            (isinstance(node, ast.FunctionDef) and node.name == "build")
            or (isinstance(node, ast.alias) and (node.asname or node.name) == "build")
            or (isinstance(node, ast.Name) and node.id == "build" and type(node.ctx) is ast.Store)
            for node in ast.walk(self.tree)
        )


def is_dynamic_import(node: ast.AST) -> bool:
    if not (isinstance(node, ast.Call) and node.args):
        return False
    return name_of(node.func) in ("import_module", "__import__")


def shown(path: Path) -> str:
    """From the working folder, if it lies below that."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


@dataclass(frozen=True)
class Game:
    entry: Module
    root: Path
    """The folder that its imports start from."""
    prefix: str = ""
    """The package that `root` stands for, as for a bundled game."""

    @classmethod
    def find(cls, given: str) -> Game:
        module, file, root = catalogue.source_of(given)
        is_bundled = module.startswith(f"{catalogue.PACKAGE}.")
        if file.is_symlink() and not is_bundled:  # Python, too, goes by where a script really is
            module, file, root = catalogue.source_of(str(file.resolve()))
        return cls(Module(module, file), root, catalogue.PACKAGE * is_bundled)

    @property
    def name(self) -> str:
        """For its files and its storage."""
        path = self.entry.path
        is_generic = path.stem.startswith("__") or path.stem in _GENERIC_NAMES
        name = (is_generic and path.parent.name) or path.stem
        return name.replace("_", "-") if self.prefix else name

    @property
    def title(self) -> str:
        """The one given to `run`, or the `TITLE` of a game that only has a `build`, or its name."""
        for module, call in ((one, call) for one in self.modules for call in one.calls_of("run")):
            for node in [*call.args[1:2], *(k.value for k in call.keywords if k.arg == "title")]:
                if title := text_of(node) or module.constant(ast.unparse(node)):
                    return title
        if not self.runs_itself and (title := self.entry.constant("TITLE")):
            return title
        words = self.name.replace("_", " ").replace("-", " ")
        return words[:1].upper() + words[1:]

    @cached_property
    def runs_itself(self) -> bool:
        """Whether it is a script that calls `run`, or else has a `build` to give to that."""
        if self.entry.has_build and not self.entry.calls_of("run"):
            return False
        if not any(module.calls_of("run") for module in self.modules):
            raise ExportError(
                f"{shown(self.entry.path)} neither calls stunecs.run() nor has a function build()"
            )
        return True

    @cached_property
    def folder(self) -> Path:
        """All of its package, or else the folder of its script."""
        first, *rest = self.entry.path.relative_to(self.root).parts
        return self.root / first if rest and not self.prefix else self.root

    def real_way_to(self, path: Path) -> Path | None:
        """The way from `root` with every link followed, or None if one leads out of `folder`."""
        if self.prefix:  # an installer may have made each of a bundled game's files a link
            return path.relative_to(self.root)
        real, folder = path.resolve(), self.folder.resolve()
        if real.is_relative_to(folder):
            return (self.folder / real.relative_to(folder)).relative_to(self.root)
        way = path.relative_to(self.root)
        return way if real == self.root.resolve() / way else None

    @cached_property
    def modules(self) -> list[Module]:
        found = {self.entry.path: self.entry}
        waiting = [self.entry]
        while waiting:
            module = waiting.pop(0)
            nodes = ast.walk(module.tree)
            names = [module.name, *(name for node in nodes for name in module.imports(node))]
            waiting += self._new_along(names, found)
            if not waiting:  # only now are all the strings known that a computed name may hold
                computed = self._computed_imports([*found.values()]).values()
                waiting += self._new_along([name for names in computed for name in names], found)
        return [*found.values()]

    def _new_along(self, names: list[str], found: dict[Path, Module]) -> list[Module]:
        """Adds the modules that these names run to `found`, and returns those that were not in."""
        along = (module for name in names for module in self._along(name))
        return [module for module in along if found.setdefault(module.path, module) is module]

    def imported_by(self, call: ast.AST) -> list[str]:
        """The game's modules that a call such as `import_module(f"rooms.{name}")` could import."""
        return self._computed_imports(self.modules).get(call, [])

    def _computed_imports(self, modules: list[Module]) -> dict[ast.AST, list[str]]:
        calls = [
            (module, node)
            for module in modules
            for node in ast.walk(module.tree)
            if isinstance(node, ast.Call) and is_dynamic_import(node) and not module.imports(node)
        ]
        strings = Strings(modules if calls else [])
        found: dict[ast.AST, list[str]] = {call: [] for _, call in calls}
        for module, call in calls:
            anchors = [*call.args[1:2], *(k.value for k in call.keywords if k.arg == "package")]
            packages = strings.values(anchors[0]) if anchors else [module.package]
            for pattern, package in product(strings.values(call.args[0]), packages):
                with suppress(ImportError):
                    found[call] += self._modules_like(resolve_name(pattern, package), strings)
        return found

    def _modules_like(self, pattern: str, strings: Strings) -> list[str]:
        if pattern == UNKNOWN:  # it may be any dotted name that the code has written out
            names = (one for one in sorted(strings.written) if one.replace(".", "_").isidentifier())
            return [name for name in names if self.owns(name)]
        *package, last = pattern.split(".")
        folder = self.root.joinpath(*package[len(self.prefix.split(".")) * bool(self.prefix) :])
        known = None if package or is_telling(last) else strings.words
        names = (one.name for one in pkgutil.iter_modules([str(folder)]))
        return [".".join([*package, name]) for name in names if fits(last, name, known, fold=False)]

    def owns(self, name: str) -> bool:
        return any(self._along(name))

    def _along(self, name: str) -> Iterator[Module]:
        """The game's modules that importing a dotted name runs."""
        if self.prefix and not f"{name}.".startswith(f"{self.prefix}."):
            return
        if not self.prefix and name.partition(".")[0] == "stunecs":
            return
        parts, skipped = name.split("."), len(self.prefix.split(".")) if self.prefix else 0
        for count in range(skipped or 1, len(parts) + 1):
            path = self.root.joinpath(*parts[skipped:count])
            files = (path / "__init__.py", Path(f"{path}.py"))
            if file := next(filter(self._is_spelled_so, files), None):
                yield Module(".".join(parts[:count]), file)

    def _is_spelled_so(self, file: Path) -> bool:
        """Python minds the letter case of an import also where the file system does not."""
        way = file.relative_to(self.root).as_posix() if file.is_relative_to(self.root) else ""
        found = os.path.isfile(file) and locate([self.root], [way])
        return str(found) == str(file)

    def place(self, path: Path) -> PurePosixPath:
        """Where one of its files goes, from a folder on `sys.path`."""
        return PurePosixPath(*self.prefix.split("."), *path.relative_to(self.root).parts)
