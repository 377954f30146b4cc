"""Remembers the state of Python objects, and puts it back.

Nothing is replaced, so shared references, cycles and whatever the user holds stay valid.
"""

from __future__ import annotations

import sys
from array import array
from collections import ChainMap, UserDict, UserList, UserString, deque
from collections.abc import Callable, Collection, Iterable
from enum import Enum
from functools import cache, partial
from itertools import chain, compress, repeat
from operator import is_
from random import Random, SystemRandom
from types import (
    BuiltinMethodType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    NoneType,
    SimpleNamespace,
)
from typing import Any, NamedTuple

import numpy as np

from ..ecs.component import Component, location_of, set_detached, values_of
from ..ecs.copying import hashes_its_contents
from ..ecs.declarations import IMMUTABLE
from ..ecs.registry import Registry
from ..ecs.resources import Owner
from ..ecs.store import Store
from ..ecs.table import Table
from ..ecs.variables import AttributePath, assigns_variables, values_in
from .closures import (
    closures_of,
    has_variables,
    holds_snapshots,
    is_games,
    is_library,
    put_variables_back,
    state_of_function,
)

SCALARS = frozenset((NoneType, bool, int, float, complex, str, bytes, type))
_KEPT_ELSEWHERE = (Owner, Registry, Table, Store)
_COPYING = ("__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__")
_FIELD_COPIERS = ("dataclasses", "pydantic.main")  # their hooks copy just the attributes
_LONG = 100
_HEAP_TYPE = 1 << 9  # the flag of a class that a class statement made
_NEUTRAL_BASES = ("builtins", "abc", "typing", "collections.abc")


class Keeper(NamedTuple):
    """How to remember one kind of object."""

    read: Callable[[Any], Any]
    """Gives its state, or None if there is nothing to put back."""
    write: Callable[[Any, Any], object]
    inside: Callable[[Any], Iterable[Any]] = lambda state: ()


@cache
def slots_of(kind: Any) -> dict[str, Any]:
    return {
        name: slot
        for base in kind.__mro__
        for name, slot in vars(base).items()
        if isinstance(slot, MemberDescriptorType)
        if "__slots__" in vars(base) or not name.startswith("__")
    }


def transient_of(thing: Any) -> Collection[str]:
    """The attributes that its class and that one's bases want left alone."""
    return transient_names(thing.__class__)


@cache
def transient_names(kind: Any) -> frozenset[str]:
    found: set[str] = set()
    for base in kind.__mro__:
        names = vars(base).get("transient", ())
        if isinstance(names, (str, tuple, list, set, frozenset)):
            found.update([names] if isinstance(names, str) else names)
    return frozenset(found)


def whole_state(thing: Any) -> dict[str, Any]:
    """What is in its `__dict__` and its slots."""
    state = dict(getattr(thing, "__dict__", ()))
    for name, slot in slots_of(thing.__class__).items():
        try:  # noqa: SIM105 (suppress would double the cost)
            state[name] = slot.__get__(thing)
        except AttributeError:
            pass
    return state


@cache
def _has_only_a_dict(kind: Any) -> bool:
    return bool(kind.__dictoffset__) and not (slots_of(kind) or transient_names(kind))


def attributes_of(thing: Any) -> dict[str, Any]:
    """The same, but for what its class calls transient."""
    if _has_only_a_dict(thing.__class__):  # the usual case, at half the cost
        return dict(thing.__dict__)
    state = whole_state(thing)
    for name in transient_names(thing.__class__):
        state.pop(name, None)
    return state


def set_attributes(thing: Any, state: dict[str, Any]) -> None:
    """Sets them directly, so that no property or `__setattr__` runs."""
    if not (slots := slots_of(thing.__class__)) and state:
        vars(thing).update(state)
        return
    for name, value in state.items():
        if name in slots:
            slots[name].__set__(thing, value)
        else:
            vars(thing)[name] = value


def _write_attributes(thing: Any, state: dict[str, Any]) -> None:
    for name in attributes_of(thing).keys() - state.keys():
        object.__delattr__(thing, name)
    set_attributes(thing, state)


def _refill(method: str) -> Callable[[Any, Any], None]:
    def write(container: Any, items: Any) -> None:
        container.clear()
        getattr(container, method)(items)

    return write


def _write_set(target: set[Any], items: set[Any]) -> None:
    if target != items:  # refilling may change the order
        target.clear()
        target.update(items)


def _write_slice(target: Any, items: Any) -> None:
    target[:] = items


def _write_array(target: Any, values: Any) -> None:
    if target.flags.writeable and target.shape == values.shape:
        target[...] = values


def _write_masked(target: Any, values: Any) -> None:
    target.data[...], target.mask = values.data, values.mask


def _write_detached(component: Component, values: list[Any]) -> None:
    if not location_of(component):
        set_detached(component, values.copy())


def append_only(rows: str, used: str) -> Keeper:
    """For an object whose array only grows at the end, so that snapshots can share it."""

    def write(log: Any, state: dict[str, Any]) -> None:
        vars(log).update(state, **{rows: state[rows][: state[used]].copy()})

    return Keeper(attributes_of, write, lambda state: [state[k] for k in state if k != rows])


def owner_of(method: Any) -> Any:
    """The object that a built-in method such as `names.append` is bound to, or None."""
    return None if isinstance(owner := method.__self__, (ModuleType, type)) else owner


def _read_variables(function: FunctionType) -> dict[str, Any] | None:
    """None if nothing in it can change, as with most functions."""
    if not has_variables(function):
        return None
    if not assigns_variables(function) and SCALARS.issuperset(map(type, values_in(function))):
        return None
    return state_of_function(function)


def _read_tied(path: AttributePath) -> list[Any] | None:
    """Any other owner is looked into as a whole."""
    return [getattr(path[0], path.first_name)] if isinstance(path[0], (type, ModuleType)) else None


_ATTRIBUTES = Keeper(attributes_of, _write_attributes, dict.values)
KEEPERS: dict[type, Keeper] = {
    Component: Keeper(lambda c: None if location_of(c) else values_of(c), _write_detached, iter),
    **dict.fromkeys((SimpleNamespace, ChainMap, UserDict, UserList, UserString), _ATTRIBUTES),
    Random: Keeper(Random.getstate, Random.setstate),
    np.ndarray: Keeper(
        lambda values: values.copy() if values.flags.writeable else None,
        _write_array,
        lambda values: values.flat if values.dtype == object else (),
    ),
    MethodType: Keeper(lambda method: [method.__self__], lambda *_: None, iter),
    **dict.fromkeys(
        (BuiltinMethodType, MethodWrapperType),
        Keeper(lambda method: [owner_of(method)], lambda *_: None, iter),
    ),
    FunctionType: Keeper(_read_variables, lambda *_: None, dict.values),  # see `put_back`
    AttributePath: Keeper(_read_tied, lambda one, old: setattr(one[0], one.first_name, *old), iter),
    partial: Keeper(lambda call: [call.func, call.args, call.keywords], lambda *_: None, iter),
}
"""A class that has a quicker way than by its attributes adds that here."""
# By package and name, since importing their modules takes a while.
_BY_NAME = {
    ("numpy", "Generator"): Keeper(lambda one: [one.bit_generator], lambda *_: None, iter),
    ("numpy", "BitGenerator"): Keeper(
        lambda one: one.state, lambda one, s: setattr(one, "state", s)
    ),
    ("numpy", "RandomState"): Keeper(
        lambda one: one.get_state(False), lambda one, s: one.set_state(s)
    ),
    ("numpy", "MaskedArray"): Keeper(lambda one: one.copy(), _write_masked),
    ("argparse", "Namespace"): _ATTRIBUTES,
}
_CONTAINERS: dict[type, Keeper] = {
    list: Keeper(list, _write_slice, iter),
    dict: Keeper(dict, _refill("update"), lambda items: chain(items, items.values())),
    set: Keeper(set, _write_set, iter),
    deque: Keeper(list, _refill("extend"), iter),
    bytearray: Keeper(bytes, _write_slice),
    array: Keeper(lambda numbers: numbers[:], _write_slice),
}


def _is_from_a_library(kind: type) -> bool:
    return is_library(str(kind.__module__))


@cache
def _keepers(kind: type) -> tuple[Keeper, ...]:
    """Empty for what is immutable, or cannot go back."""
    if is_declared_shared(kind):
        return ()
    for base in kind.__mro__:
        if named := _BY_NAME.get((str(base.__module__).partition(".")[0], base.__name__)):
            return (named,)
    for base, keeper in KEEPERS.items():
        if issubclass(kind, base):
            extended = base in (Random, np.ndarray) and is_games(str(kind.__module__))
            return (keeper, _ATTRIBUTES) if extended else (keeper,)
    if issubclass(kind, (tuple, frozenset)):
        return (_ATTRIBUTES,) if kind.__dictoffset__ and is_games(str(kind.__module__)) else ()
    own = () if _is_from_a_library(kind) else (_ATTRIBUTES,)
    for base, keeper in _CONTAINERS.items():
        if issubclass(kind, base):
            return (keeper, *own)
    bases = [base for base in kind.__mro__ if base.__module__ not in _NEUTRAL_BASES]
    return () if any(map(_is_from_a_library, bases)) else own


def keeps_attributes(kind: type) -> bool:
    return _ATTRIBUTES in _keepers(kind)


@cache
def is_plain(kind: type) -> bool:
    """Whether its attributes are all of it, and it has no way of its own to be copied."""
    hooks = [getattr(kind, name, None) for name in _COPYING]
    is_usual = all(
        hook is getattr(object, name, None) or getattr(hook, "__module__", "") in _FIELD_COPIERS
        for name, hook in zip(_COPYING, hooks, strict=True)
    )
    is_python = all(base is object or not _is_compiled(base) for base in kind.__mro__)
    return is_usual and is_python and _keepers(kind) == (_ATTRIBUTES,)


def _is_compiled(kind: type) -> bool:
    makes_itself = isinstance(vars(kind).get("__new__"), BuiltinMethodType)
    return makes_itself or not kind.__flags__ & _HEAP_TYPE


@cache
def hides_state(kind: type) -> bool:
    """Whether it can change in compiled code, past its attributes, as a `pygame.Rect` can."""
    compiled = [
        base for base in kind.__mro__ if _is_compiled(base) and not _is_from_a_library(base)
    ]
    return bool(compiled) and not hashes_its_contents(kind)


def is_declared_shared(kind: type) -> bool:
    return issubclass(kind, (type, Enum, SystemRandom, *IMMUTABLE, *_KEPT_ELSEWHERE))


def _by_type(things: list[Any]) -> dict[Any, list[Any]]:
    """Without the scalars."""
    kinds = set(map(type, things)) - SCALARS
    if len(kinds) == 1:
        (kind,) = kinds
        return {kind: [*compress(things, map(is_, map(type, things), repeat(kind)))]}
    groups: dict[Any, list[Any]] = {kind: [] for kind in kinds}
    for thing in things if kinds else ():
        if (group := groups.get(type(thing))) is not None:
            group.append(thing)
    return groups


class ObjectSnapshot:
    """The state of everything that can be reached from what `take_in` was given."""

    def __init__(self) -> None:
        self.states: list[tuple[Any, Keeper, Any]] = []
        self.seen: dict[int, Any] = {}
        self.shared: list[list[Any]] = []
        """The objects, other than scalars, that it did not look into."""
        self.skipped_tuples: Collection[int] = ()
        """The ids of tuples not to look into. For any other object, put its id in `seen`."""
        self.by_kind: dict[type, list[Any]] = {}
        """The objects that it looked into."""
        self.variables: list[tuple[FunctionType, dict[str, Any]]] = []
        """The functions among those that have variables to put back, with their values."""

    def take_in(self, things: list[Any]) -> bool:
        """Whether any of them is or holds something that can change.

        It goes level by level and type by type, so that runs of numbers and shapes are
        passed over in C.
        """
        changeable = False
        while things:
            deeper: list[Any] = []
            for kind, alike in _by_type(things).items():
                if issubclass(kind, (tuple, frozenset)):
                    distinct: dict[int, Any] = dict(zip(map(id, alike), alike, strict=True))
                    for number in self.skipped_tuples:
                        distinct.pop(number, None)
                    deeper += chain.from_iterable(distinct.values())
                if keepers := _keepers(kind):
                    changeable, first = True, len(self.states)
                    self._remember(alike, keepers, deeper)
                    if kind is FunctionType:
                        self.variables += [(one, own) for one, _, own in self.states[first:]]
                    deeper += closures_of(kind)
                elif not issubclass(kind, (tuple, frozenset)):
                    changeable |= issubclass(kind, _KEPT_ELSEWHERE)
                    self.shared.append(alike)
            things = deeper
        return changeable

    def take_in_all(self, groups: Iterable[list[Any]]) -> None:
        """The same for several lists. It is quickest with short ones joined and long ones apart."""
        joined: list[Any] = []
        for things in groups:
            if len(things) < _LONG:
                joined += () if SCALARS.issuperset(map(type, things)) else things
            else:
                self.take_in(things)
        self.take_in(joined)

    def _remember(self, things: list[Any], keepers: tuple[Keeper, ...], deeper: list[Any]) -> None:
        seen, states = self.seen, self.states
        alike = self.by_kind.setdefault(type(things[0]), [])
        for thing in things:
            if (number := id(thing)) not in seen:
                seen[number] = thing
                alike.append(thing)
                for keeper in keepers:
                    if (state := keeper.read(thing)) is not None:
                        states.append((thing, keeper, state))
                        deeper += keeper.inside(state)

    def put_back(self) -> None:
        left_alone: set[int] = set()  # such as a list that has been given snapshots to hold since
        for function, state in self.variables:
            left_alone.update(map(id, filter(holds_snapshots, state.values())))
            put_variables_back(function, state)
        # Innermost first, since a set or dict may hash what it holds.
        for thing, keeper, state in reversed(self.states):
            if id(thing) not in left_alone:
                keeper.write(thing, state)

    @property
    def nbytes(self) -> int:
        sizes = (getattr(state, "nbytes", 0) or sys.getsizeof(state) for *_, state in self.states)
        return sum(sizes) + 150 * len(self.states)
