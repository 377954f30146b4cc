"""What a file may name. This is the rule that makes a stranger's file safe to load.

A name is looked up among what is already defined, and never imported. It can stand for a class
or a module-level function of the game itself, for one of a few harmless built-in types, or for
what its package has marked `saved_as`.
"""

from __future__ import annotations

import sys
import sysconfig
from collections.abc import Iterable, Iterator
from dataclasses import is_dataclass
from enum import Enum
from functools import cache, cached_property, partial
from pathlib import Path
from types import FunctionType, ModuleType, NoneType, SimpleNamespace
from typing import Any

import esper

from ..ecs.callers import callers_globals, is_framework, module_name
from ..ecs.component import Component
from ..ecs.declarations import LOADABLE, NAMES, is_built_in
from ..ecs.fields import Field
from ..ecs.processor import name_of
from ..ecs.resources import Resource
from .container import SaveError, text

_BUILTINS = (object, NoneType, bool, int, float, str, bytes, tuple, list, dict, set, frozenset)
_BUILTIN_NAMES = {kind.__name__: kind for kind in (*_BUILTINS, SimpleNamespace)}
_EXTENSIBLE = (Component, Resource, esper.Processor)
_NEUTRAL_MODULES = ("abc", "typing", "pydantic.main", "pydantic.root_model")


def subclasses(base: type) -> Iterator[type]:
    seen, waiting = set(), [base]
    for kind in waiting:
        children: list[type] = type.__subclasses__(kind)
        for child in children:
            if id(child) not in seen:
                seen.add(id(child))
                waiting.append(child)
                yield child


def is_record(kind: type) -> bool:
    return is_dataclass(kind) or (issubclass(kind, tuple) and hasattr(kind, "_fields"))


def field_name(kind: type, field: Field) -> str:
    """In a file, whether a field of ours is private makes no difference."""
    return field.name.lstrip("_") if is_built_in(kind) else field.name


def label(thing: Any) -> str:
    """`module:qualified name` of a class or of any callable, whether or not a file may name it."""
    while isinstance(thing, partial):
        thing = thing.func
    thing = thing if hasattr(thing, "__qualname__") else type(thing)
    if isinstance(thing, (type, FunctionType)) and thing in NAMES:
        return NAMES[thing]
    module = str(thing.__module__)
    module = "stunecs" if is_framework(module) else module_name(module)
    return f"{module}:{thing.__qualname__}"


@cache
def _is_installed(file: str) -> bool:
    path = Path(file).resolve()
    if {"site-packages", "dist-packages"} & set(path.parts):
        return True
    return path.is_relative_to(Path(sysconfig.get_path("stdlib")).resolve())


def _why_not(kind: type) -> str:
    if is_framework(kind.__module__):
        instead = getattr(kind, "_instead", "the numbers and names that you need from it")
        return f"a {kind.__name__} is not saved; keep {instead}"
    name = label(kind).replace(":", ".")
    return f"{name} is not the game's own class, and its package has not marked it `saved_as`"


class TypeRegistry:
    """Names classes and functions, and finds them again, for one save or load."""

    def __init__(self, known: Iterable[Any]) -> None:
        """`known` are the world's classes, which win over others of the same name."""
        self._callers_package = callers_globals().get("__name__", "").partition(".")[0]
        self._known = {label(kind): kind for kind in known if isinstance(kind, type)}
        self._names: dict[int, str] = {id(thing): name for name, thing in LOADABLE.items()}
        self._names |= {id(kind): f"python:{name}" for name, kind in _BUILTIN_NAMES.items()}
        self._found: dict[str, Any] = {}
        self.named: list[Any] = []
        """The game's classes and functions that `name` has been asked for."""

    def _is_games(self, name: str) -> bool:
        module, package = sys.modules.get(name), name.partition(".")[0]
        if package == "stunecs" or package in sys.stdlib_module_names:
            return name.startswith("stunecs.games.")
        if not isinstance(module, ModuleType):
            return False
        if not (file := vars(module).get("__file__")):
            return name == "__main__"
        installed_game = package == self._callers_package != "__main__"
        return installed_game or not _is_installed(file)

    def _is_games_class(self, kind: type) -> bool:
        """Its bases must not bring a library's behaviour along either."""
        return self._is_games(kind.__module__) and all(
            base in (object, esper.Processor)
            or base.__module__ in _NEUTRAL_MODULES
            or self._is_games(base.__module__)
            or (base in NAMES and not is_built_in(base))
            or (is_framework(base.__module__) and issubclass(kind, _EXTENSIBLE))
            or (base is tuple and is_record(kind))
            or (issubclass(kind, Enum) and base.__module__ in ("enum", "builtins"))
            for base in kind.__mro__
        )

    def is_games_object(self, thing: Any) -> bool:
        """Whether it is a namespace, or its class is the game's own."""
        return type(thing) is SimpleNamespace or self._is_games_class(type(thing))

    def name(self, thing: Any) -> str:
        """The name of a class or function, or an error that says why it can have none."""
        if id(thing) not in self._names:
            if isinstance(thing, type):
                if not self._is_games_class(thing):
                    raise SaveError(_why_not(thing))
            elif self._find_function(label(thing)) is not thing:
                raise SaveError(
                    f"{name_of(thing)} is not a function at the top level of the game's code; "
                    "define it there, and pass what it needs as arguments or in components"
                )
            self._names[id(thing)] = label(thing)
            self.named.append(thing)
        return self._names[id(thing)]

    def can_name(self, thing: Any) -> bool:
        try:
            return bool(self.name(thing))
        except SaveError:
            return False

    def find(self, name: str) -> Any:
        """The class or function, or None."""
        if text(name) not in self._found:
            module, _, qualified = name.partition(":")
            if name in LOADABLE or module in ("stunecs", "python"):
                found = _BUILTIN_NAMES.get(qualified) if module == "python" else LOADABLE.get(name)
            else:
                found = self._find_function(name) or self._find_class(name)
            self._found[name] = found
        return self._found[name]

    def kind(self, name: str) -> Any:
        if not isinstance(found := self.find(name), type):
            raise SaveError(f"it needs the class {name}, which this game has not defined")
        return found

    def function(self, name: str) -> Any:
        if not isinstance(found := self.find(name), FunctionType):
            raise SaveError(f"it needs the function {name}, which this game has not defined")
        return found

    def _modules(self, name: str) -> list[str]:
        """The script stands in for a module that is not loaded: either may be the other."""
        both = ["__main__", name] if module_name("__main__") == name else [name]
        loaded = [module for module in both if module in sys.modules] or ["__main__"]
        return [module for module in loaded if self._is_games(module)]

    def _lookups(self, name: str) -> Iterator[Any]:
        """By `vars` alone, since `getattr` could run code."""
        module, _, qualified = name.partition(":")
        for candidate in self._modules(module):
            thing: Any = sys.modules[candidate]
            for index, part in enumerate(qualified.split(".")):
                thing = vars(thing).get(part) if not index or isinstance(thing, type) else None
            thing = thing.__func__ if isinstance(thing, staticmethod) else thing
            if isinstance(thing, (type, FunctionType)) and thing.__qualname__ == qualified:
                yield thing

    def _find_function(self, name: str) -> Any:
        for thing in self._lookups(name):
            own = isinstance(thing, FunctionType) and self._is_games(str(thing.__module__))
            if own and not thing.__name__.startswith("__"):
                return thing
        return None

    def _find_class(self, name: str) -> Any:
        candidates = [self._known.get(name), *self._lookups(name)]
        if "<locals>" in name and name not in self._known:
            qualified = name.partition(":")[2]
            alike = [kind for kind in subclasses(object) if kind.__qualname__ == qualified]
            candidates += [kind for kind in reversed(alike) if label(kind) == name]
        return next(
            (c for c in candidates if isinstance(c, type) and self._is_games_class(c)), None
        )

    def namespaces_of(self, module: str) -> list[dict[str, Any]]:
        return [vars(sys.modules[name]) for name in self._modules(module)]

    @cached_property
    def namespaces(self) -> list[tuple[str, dict[str, Any]]]:
        """The name and the globals of each of the game's modules."""
        loaded = [*sys.modules.items()]
        return [(module_name(name), vars(one)) for name, one in loaded if self._is_games(name)]

    @cached_property
    def folders(self) -> dict[Path, list[str]]:
        """The game's modules, by where they lie."""
        folders: dict[Path, list[str]] = {}
        for name, module in sorted(sys.modules.items()):
            if self._is_games(name) and (file := getattr(module, "__file__", None)):
                folders.setdefault(Path(file).resolve().parent, []).append(module_name(name))
        return folders
