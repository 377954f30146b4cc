"""Finds a game's own modules by reading its imports. None of its code is run."""

from __future__ import annotations

import ast
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.util import resolve_name
from pathlib import Path, PurePosixPath

from .. import catalogue
from .errors import ExportError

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
        is_package = self.path.name == "__init__.py"
        try:
            return resolve_name(name, self.name if is_package else self.name.rpartition(".")[0])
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
    name = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
    return name in ("import_module", "__import__")


def text_of(node: ast.AST) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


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
        for call in (call for module in self.modules for call in module.calls_of("run")):
            for node in [*call.args[1:2], *(k.value for k in call.keywords if k.arg == "title")]:
                if title := text_of(node):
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
    def modules(self) -> list[Module]:
        found, seen = [self.entry], {self.entry.path}
        for module in found:
            imported = (name for node in ast.walk(module.tree) for name in module.imports(node))
            for name in (module.name, *imported):
                for other in self._along(name):
                    if other.path not in seen:
                        seen.add(other.path)
                        found.append(other)
        return found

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
            if file := next(filter(os.path.isfile, files), None):
                yield Module(".".join(parts[:count]), file)

    def place(self, path: Path) -> PurePosixPath:
        """Where one of its files goes, from a folder on `sys.path`."""
        return PurePosixPath(*self.prefix.split("."), *path.relative_to(self.root).parts)
