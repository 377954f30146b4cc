"""Copies the Python objects of a world for its fork, functions with their closures included."""

from __future__ import annotations

import copyreg
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from functools import cache, partial
from io import IOBase
from itertools import chain
from operator import is_
from random import Random
from types import (
    BuiltinMethodType,
    CellType,
    FunctionType,
    MethodType,
    MethodWrapperType,
    ModuleType,
)
from typing import Any, NoReturn

import numpy as np

from ..ecs.callers import is_framework
from ..ecs.copying import copy_containers, hashes_its_contents
from ..ecs.errors import StateError
from ..ecs.store import Watch
from ..ecs.variables import (
    FORKED_FROM,
    AttributePath,
    cell_of,
    is_assigned_by,
    set_variable,
    transient_variables,
    variables_of,
)
from .closures import closures_of, has_variables, holds_snapshots, is_games, is_nested
from .keepers import (
    KEEPERS,
    has_unreachable_state,
    is_plain,
    owner_of,
    set_attributes,
    transient_of,
    type_of,
    whole_state,
)
from .losses import ADVICE, describe, hidden_state, unreachable_state, warn_of_losses
from .object_snapshot import ObjectSnapshot, holds_no_objects, is_constant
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
    """Call it for the copy of anything that `roots` lead to, once `copy_all` has run."""

    def __init__(self, roots: tuple[Any, ...], skipped: tuple[Any, ...]) -> None:
        walk = partial(ObjectSnapshot, roots, skipped=skipped, only_finds=True)
        self.memory = memory = walk()
        self._all_shared: Callable[[], Any] | None = lambda: walk(lists_shared=True).shared
        self.met = {*map(id, memory.things), *map(id, skipped)}
        """The ids of the objects that the fork may have others for."""
        self._memo: dict[int, Any] = {}
        """As for `deepcopy`: by id, what stands in the fork for an object."""
        self._originals: list[Any] = []
        """They are kept alive, so that no other object gets an id that is in the memo."""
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
        """As `deepcopy` does, but that is slow, and from Python 3.14 on shares every function."""
        if (copy := self._memo.get(id(value), self)) is not self:
            return copy
        return _way_to_copy(type_of(value))(self, value)

    def each(self, values: Iterable[Any]) -> list[Any]:
        """Copies of what the walk found in one object. Any that it did not list are constants."""
        met = self.met
        return [self(value) if id(value) in met else value for value in values]

    def _items_of(self, container: Any, items: Iterable[Any]) -> list[Any]:
        return self.each(items) if id(container) in self.met else [*map(self, items)]

    def _remember(self, original: Any, copy: Any) -> Any:
        self._memo[id(original)] = copy
        self._originals.append(original)
        return copy

    def _same(self, value: Any) -> Any:
        return value

    def _copy_list(self, original: Any) -> Any:
        """A deque too."""
        copy = self._remember(original, original.copy())
        if original:
            copy.clear()
            copy += self._items_of(original, original)
        return copy

    def _copy_dict(self, original: dict[Any, Any]) -> Any:
        copy = self._remember(original, {})
        if original:
            keys = self._items_of(original, original)
            copy.update(zip(keys, self._items_of(original, original.values()), strict=True))
        return copy

    def _copy_set(self, original: set[Any]) -> Any:
        copy = self._remember(original, type(original)())
        copy.update(self._items_of(original, original))
        if attributes := getattr(original, "__dict__", None):
            vars(copy).update(zip(attributes, map(self, attributes.values()), strict=True))
        return copy

    def _copy_tuple(self, original: tuple[Any, ...]) -> Any:
        items = self._items_of(original, original)
        if id(original) in self._memo:  # one of its items leads back to it
            return self._memo[id(original)]
        is_same = all(map(is_, items, original))
        return self._remember(
            original, original if is_same else tuple.__new__(type(original), items)
        )

    def _copy_random(self, original: Random) -> Any:
        read, write, _ = KEEPERS[Random]
        write(copy := Random.__new__(Random), read(original))
        vars(copy).update(zip(vars(original), map(self, vars(original).values()), strict=True))
        return self._remember(original, copy)

    def _copy_method(self, method: MethodType) -> Any:
        return MethodType(method.__func__, self(method.__self__))

    def _copy_as_pickled(self, original: Any) -> Any:
        """By the steps that `__reduce_ex__` lists."""
        reduce = copyreg.dispatch_table.get(type(original))
        steps: Any = reduce(original) if reduce else original.__reduce_ex__(4)
        if isinstance(steps, str):
            return original
        make, arguments, state, items, entries = (steps + (None,) * 3)[:5]
        copy = self._remember(original, make(*map(self, arguments)))
        if state is not None and hasattr(copy, "__setstate__"):
            copy.__setstate__(self(state))
        elif state is not None:
            for part in self(state if isinstance(state, tuple) else (state,)):
                set_attributes(copy, part or {})
        for item in items or ():
            copy.append(self(item))
        for key, value in entries or ():
            copy[self(key)] = self(value)
        return copy

    def _copy_in_its_own_way(self, original: Any) -> Any:
        is_known = holds_no_objects(original) or is_framework(type(original).__module__)
        if self._all_shared and not is_known:
            # `deepcopy` would copy these constants, which the first walk did not list.
            shared, self._all_shared = self._all_shared(), None
            for thing in chain.from_iterable(shared):
                self._memo.setdefault(id(thing), thing)
        return deepcopy(original, self._memo)

    def copy_all(self, known: dict[int, Any], stand_ins: dict[int, Any]) -> None:
        """By id, `known` are the copies of some objects, and `stand_ins` what to copy for others.

        Objects are made empty and filled afterwards, since `deepcopy` would recurse, and would
        hash some of them before it fills them.
        """
        memo, by_kind = self._memo, self.memory.by_kind
        memo |= known
        self._share_what_cannot_be_copied()
        arrays = [one for one in by_kind.get(np.ndarray, ()) if id(one) not in memo]
        for data, views in shared_memory(arrays):
            whole = np.frombuffer(data, np.uint8)
            for view, offset in views:
                memo[id(view)] = np.ndarray(view.shape, view.dtype, whole, offset, view.strides)
        plain = {*filter(is_plain, by_kind)}
        originals = [
            one for one in self.memory.things if type(one) in plain and id(one) not in memo
        ]
        states = [*map(whole_state, originals)]
        for original, state in zip(originals, states, strict=True):
            memo[id(original)] = object.__new__(type(original))
            set_attributes(memo[id(original)], state)
        self._make_functions()
        self._copy_compiled_objects()
        memo |= {key: self(stand_in) for key, stand_in in stand_ins.items()}
        for original, state in zip(reversed(originals), reversed(states), strict=True):
            if own := {name: self(value) for name, value in state.items() if id(value) in self.met}:
                set_attributes(memo[id(original)], own)
        for function in self._closures:
            for name, value in variables_of(function).items():
                if id(cell_of(function, name)) not in self._fixed_cells:
                    set_variable(memo[id(function)], name, self._copy_variable(value))
        if any(map(hashes_its_contents, by_kind)):
            self._hash_again()

    def _share_what_cannot_be_copied(self) -> None:
        memory, memo = self.memory, self._memo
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
            for name in () if is_plain(kind) else transient_of(things[0]):
                for value in (getattr(thing, name, None) for thing in things):
                    if id(value) not in self.met:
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
        memory, memo = self.memory, self._memo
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
            for original in self.memory.by_kind.get(kind, ()):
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
        for path in self.memory.by_kind.get(AttributePath, ()):
            if isinstance(owner := path[0], (type, ModuleType)):
                name, holder = path.first_name, owner if isinstance(owner, type) else vars(owner)
                entries[id(holder), name] = [holder, name, self(getattr(owner, name))]
        for names in namespaces:
            for name, value in names.items():
                if (copy := self._memo.get(id(value), value)) is not value:
                    entries[id(names), name] = [names, name, copy]
        return [*entries.values()]


@cache
def _way_to_copy(kind: type) -> Callable[[ObjectCopier, Any], Any]:
    if is_constant(kind) or kind in (FunctionType, BuiltinMethodType):
        return ObjectCopier._same
    if hasattr(kind, "__deepcopy__"):
        return ObjectCopier._copy_in_its_own_way
    if issubclass(kind, tuple) and not kind.__dictoffset__:
        return ObjectCopier._copy_tuple
    if has_unreachable_state(kind):  # only `deepcopy` knows which of these to share
        return ObjectCopier._copy_in_its_own_way
    return _USUAL_WAYS.get(kind, ObjectCopier._copy_as_pickled)


_USUAL_WAYS: dict[type, Callable[[ObjectCopier, Any], Any]] = {
    **dict.fromkeys((list, deque), ObjectCopier._copy_list),
    **dict.fromkeys((set, Watch), ObjectCopier._copy_set),
    dict: ObjectCopier._copy_dict,
    MethodType: ObjectCopier._copy_method,
    Random: ObjectCopier._copy_random,
}


def globals_of(memory: ObjectSnapshot) -> list[dict[str, Any]]:
    """Those of the game's modules whose functions or classes `memory` has met."""
    spaces = [function.__globals__ for function in memory.by_kind.get(FunctionType, ())]
    modules = {str(kind.__module__) for kind in memory.by_kind}
    spaces += [vars(sys.modules[name]) for name in modules if name in sys.modules]
    return [*{id(one): one for one in spaces if is_games(one.get("__name__", ""))}.values()]
