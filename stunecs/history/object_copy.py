"""Copies the Python objects of a world for its fork, functions with their closures included."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from copy import deepcopy
from io import IOBase
from itertools import chain
from types import BuiltinMethodType, CellType, FunctionType, MethodWrapperType, ModuleType
from typing import Any, NoReturn

import numpy as np

from ..ecs.copying import copy_containers, hashes_its_contents
from ..ecs.declarations import IMMUTABLE
from ..ecs.errors import StateError
from ..ecs.variables import (
    FORKED_FROM,
    AttributePath,
    cell_of,
    is_assigned_by,
    set_variable,
    transient_variables,
    variables_of,
)
from ..ecs.vector import Vec2
from .closures import closures_of, has_variables, holds_snapshots, is_games, is_nested
from .losses import ADVICE, describe, hidden_state, unreachable_state, warn_of_losses
from .object_snapshot import (
    SCALARS,
    ObjectSnapshot,
    is_plain,
    owner_of,
    set_attributes,
    transient_of,
    whole_state,
)
from .views import shared_memory

_SHARES = "a fork shares {} with the original"


class _UncopiedIterator(Iterator[Any]):
    """Stands in a fork for a generator or the like, which would run on in the original."""

    def __init__(self, what: str) -> None:
        self._what = what

    def __next__(self, *_: object) -> NoReturn:
        raise StateError(f"a fork has no copy of {self._what}; {ADVICE}")

    send = __next__


class ObjectCopier:
    """Call it for the copy of anything that `memory` has taken in, once `copy_all` has run."""

    def __init__(self, memory: ObjectSnapshot, memo: dict[int, Any]) -> None:
        """`memo` is `deepcopy`'s: by id, what stands in the fork for an object."""
        self._memory, self._memo = memory, memo
        methods = {id(method) for kind in memory.by_kind for method in closures_of(kind)}
        with_state = {id(function) for function, _ in memory.variables}
        self._closures: list[FunctionType] = []
        self._fixed: list[FunctionType] = []
        """Functions that have variables but are found by name, as methods are, so never copied."""
        for function in filter(has_variables, memory.by_kind.get(FunctionType, ())):
            if not (function.__closure__ or id(function) in with_state or vars(function)):
                continue  # it has only defaults that cannot change
            is_free = is_nested(function) and id(function) not in methods
            (self._closures if is_free else self._fixed).append(function)
        self._fixed_cells = {
            id(cell): cell for one in self._fixed for cell in one.__closure__ or ()
        }

    def __call__(self, value: Any) -> Any:
        return value if type(value) in SCALARS else deepcopy(value, self._memo)

    def changes_any(self, values: tuple[Any, ...]) -> bool:
        """False if a quick look shows that the fork shares each of them."""
        kinds = set(map(type, values)) - SCALARS
        return not all(issubclass(kind, (Vec2, *IMMUTABLE)) for kind in kinds)

    def copy_all(self, stand_ins: dict[int, Any]) -> None:
        """By id, `stand_ins` are what to copy in the place of some objects.

        Objects are made empty and filled afterwards, since `deepcopy` would recurse, and would
        hash some of them before it fills them.
        """
        memo, by_kind = self._memo, self._memory.by_kind
        self._share_what_cannot_be_copied()
        arrays = [one for one in by_kind.get(np.ndarray, ()) if id(one) not in memo]
        for data, views in shared_memory(arrays):
            whole = np.frombuffer(data, np.uint8)
            for view, offset in views:
                memo[id(view)] = np.ndarray(view.shape, view.dtype, whole, offset, view.strides)
        plain = {id(one) for kind in filter(is_plain, by_kind) for one in by_kind[kind]} - {*memo}
        originals = [one for key, one in self._memory.seen.items() if key in plain]
        states = [*map(whole_state, originals)]
        for original, state in zip(originals, states, strict=True):
            memo[id(original)] = object.__new__(type(original))
            set_attributes(memo[id(original)], state)
        self._make_functions()
        self._copy_compiled_objects()
        memo |= {key: self(stand_in) for key, stand_in in stand_ins.items()}
        for original, state in zip(reversed(originals), reversed(states), strict=True):
            set_attributes(memo[id(original)], {k: self(v) for k, v in state.items()})
        for function in self._closures:
            for name, value in variables_of(function).items():
                if id(cell_of(function, name)) not in self._fixed_cells:
                    set_variable(memo[id(function)], name, self._copy_variable(value))
        if any(map(hashes_its_contents, by_kind)):
            self._hash_again()

    def _share_what_cannot_be_copied(self) -> None:
        memory, memo = self._memory, self._memo
        for alike in unreachable_state(memory):
            if not isinstance(alike[0], Iterator) or isinstance(alike[0], IOBase):
                warn_of_losses(memory, [alike], _SHARES)
            else:
                warn_of_losses(memory, [alike], "a fork cannot copy {}")
                stand_in = _UncopiedIterator(describe(alike[0], memory))
                memo |= dict.fromkeys(map(id, alike), stand_in)
        for thing in chain.from_iterable(memory.shared):
            memo.setdefault(id(thing), thing)
        for kind, things in memory.by_kind.items():
            if issubclass(kind, np.ndarray):
                memo |= {id(array): array for array in things if not array.flags.writeable}
            for name in transient_of(things[0]) if things else ():
                for value in (getattr(thing, name, None) for thing in things):
                    if id(value) not in memory.seen:
                        memo.setdefault(id(value), value)

    def _make_functions(self) -> None:
        """With the original's values for now. Functions that shared a variable still do."""
        cells = self._fixed_cells.copy()  # these stay, and `uncopied_variables` lists them
        for old in self._closures:
            names, carried = old.__code__.co_freevars, variables_of(old)
            for name, cell in zip(names, old.__closure__ or (), strict=True):
                if name in carried:
                    cells.setdefault(id(cell), CellType(carried[name]))
                elif is_assigned_by(old, name) and name not in transient_variables(old):
                    cells.setdefault(id(cell), CellType())  # it has no value yet
        for old in self._closures:
            closure = tuple(cells.get(id(cell), cell) for cell in old.__closure__ or ())
            new = FunctionType(
                old.__code__, old.__globals__, old.__name__, old.__defaults__, closure
            )
            new.__kwdefaults__, new.__qualname__ = old.__kwdefaults__, old.__qualname__
            new.__module__, new.__doc__ = old.__module__, old.__doc__
            vars(new).update(vars(old), **{FORKED_FROM: (old, *getattr(old, FORKED_FROM, ()))})
            self._memo[id(old)] = new

    def _copy_variable(self, value: Any) -> Any:
        if holds_snapshots(value):  # `memory` has not looked into it
            return self._memo.setdefault(id(value), copy_containers(value))
        return self(value)

    def _copy_compiled_objects(self) -> None:
        memory, memo = self._memory, self._memo
        for alike in hidden_state(memory):
            try:
                for thing in alike:
                    self(thing)
            except Exception:  # its class says why in its own way
                warn_of_losses(memory, [alike], _SHARES)
                memo |= {id(thing): thing for thing in alike}
        for kind in (BuiltinMethodType, MethodWrapperType):
            for method in reversed(memory.by_kind.get(kind, [])):
                owner = owner_of(method)
                own = owner is not None and getattr(self(owner), method.__name__, None)
                memo[id(method)] = own or method

    def _hash_again(self) -> None:
        """A key's hash may have changed when the key was filled."""
        for kind in (set, dict):
            for original in self._memory.by_kind.get(kind, ()):
                if (copy := self._memo.get(id(original))) and copy is not original:
                    items = [*(copy.items() if kind is dict else copy)]
                    copy.clear()
                    copy.update(items)

    def uncopied_variables(self, namespaces: list[dict[str, Any]]) -> list[list[Any]]:
        """The entries for `OwnVariables`: each variable's owner, its name and the fork's value."""
        entries: dict[Any, list[Any]] = {}
        for function in self._fixed:
            for name, value in variables_of(function).items():
                key = (function, name) if (cell := cell_of(function, name)) is None else id(cell)
                entries[key] = [function, name, self._copy_variable(value)]
        for path in self._memory.by_kind.get(AttributePath, ()):
            if isinstance(owner := path[0], (type, ModuleType)):
                name, holder = path.first_name, owner if isinstance(owner, type) else vars(owner)
                entries[id(holder), name] = [holder, name, self(getattr(owner, name))]
        for names in namespaces:
            for name, value in names.items():
                if (copy := self._memo.get(id(value), value)) is not value:
                    entries[id(names), name] = [names, name, copy]
        return [*entries.values()]


def globals_of(memory: ObjectSnapshot) -> list[dict[str, Any]]:
    """Those of the game's modules whose functions or classes `memory` has met."""
    spaces = [function.__globals__ for function in memory.by_kind.get(FunctionType, ())]
    modules = {str(kind.__module__) for kind in memory.by_kind}
    spaces += [vars(sys.modules[name]) for name in modules if name in sys.modules]
    return [*{id(one): one for one in spaces if is_games(one.get("__name__", ""))}.values()]
