"""Which variables of the game's functions are state of the world, and how they go back."""

from __future__ import annotations

import sys
from collections import deque
from functools import cache
from itertools import compress
from types import FunctionType
from typing import Any

from ..ecs.callers import is_framework
from ..ecs.variables import assigns_variables, is_assigned_by, set_variable, variables_of

# Objects of these stand for windows, files and the like, which cannot go back.
_LIBRARIES = frozenset(
    (*sys.stdlib_module_names, "pyglet", "numpy", "numba", "matplotlib", "PIL", "_pytest")
)
_SAMPLE = 16  # how many of a container's items are looked at for a snapshot


class PastState:
    """The base of `Snapshot`."""


@cache
def is_library(module: str) -> bool:
    return module.partition(".")[0] in _LIBRARIES or module.startswith("stunecs.view.")


@cache
def is_games(module: str) -> bool:
    return not (is_library(module) or is_framework(module))


def has_variables(function: FunctionType) -> bool:
    """Whether it is the game's, and has any variable that outlasts a call."""
    own = function.__closure__ or function.__defaults__ or function.__kwdefaults__
    return bool(own or function.__dict__) and is_games(function.__globals__.get("__name__", ""))


def state_of_function(function: FunctionType) -> dict[str, Any]:
    """Its variables, but not those that hold snapshots: a restore must not undo the undo list."""
    return without_snapshots(variables_of(function)) if has_variables(function) else {}


def without_snapshots(variables: dict[str, Any]) -> dict[str, Any]:
    for name in [*compress(variables, map(holds_snapshots, variables.values()))]:
        del variables[name]
    return variables


def holds_snapshots(value: Any) -> bool:
    if not isinstance(value, (list, deque, dict, tuple)):
        return isinstance(value, PastState)
    items = value.values() if isinstance(value, dict) else value
    for place, item in enumerate(items):
        if place == _SAMPLE:
            break
        if isinstance(item, PastState):
            return True
        if not place and isinstance(item, tuple) and holds_snapshots(item[:_SAMPLE]):
            return True
    return False


def put_variables_back(function: FunctionType, state: dict[str, Any]) -> None:
    """Only those that it assigns. The others may be a running caller's, such as a loop's index."""
    if not assigns_variables(function):
        return
    present = variables_of(function)
    for name in state.keys() | present.keys():
        if not is_assigned_by(function, name) or holds_snapshots(present.get(name)):
            continue
        if name in state:
            set_variable(function, name, state[name])
        elif name[0] == ".":
            delattr(function, name[1:])


def methods_of(kind: type) -> list[FunctionType]:
    """The functions that the game's code defines in the class and its bases."""
    members = [
        one for base in kind.__mro__ if is_games(base.__module__) for one in vars(base).values()
    ]
    members += [m.__func__ for m in members if isinstance(m, (staticmethod, classmethod))]
    members += [f for m in members if isinstance(m, property) for f in (m.fget, m.fset)]
    return [member for member in members if isinstance(member, FunctionType)]


@cache
def closures_of(kind: type) -> tuple[FunctionType, ...]:
    """The methods of a class defined inside a function that use the variables of that function."""
    return tuple(
        method
        for method in methods_of(kind)
        if is_nested(method) and {*method.__code__.co_freevars} - {"__class__"}
    )


def is_nested(function: FunctionType) -> bool:
    return "<locals>" in function.__qualname__ or function.__name__ == "<lambda>"
