"""Remembers the state of Python objects, puts it back, and warns of what it cannot carry.

Nothing is replaced, so shared references, cycles and whatever the user holds stay valid.
"""

from __future__ import annotations

import os
import sys
import warnings
from array import array
from collections import ChainMap, UserDict, UserList, UserString, deque
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from datetime import date, time, timedelta, tzinfo
from enum import Enum
from functools import cache, partial
from itertools import chain, compress, pairwise, repeat
from numbers import Number
from operator import is_
from pathlib import PurePath
from random import Random, SystemRandom
from re import Match, Pattern
from types import (
    EllipsisType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    NoneType,
    SimpleNamespace,
)
from typing import Any, NamedTuple

import numpy as np

from ..ecs.component import Component, location_of, set_detached, values_of
from ..ecs.declarations import IMMUTABLE
from ..ecs.registry import Registry
from ..ecs.resources import Owner
from ..ecs.store import Store
from ..ecs.table import Table

_SCALARS = frozenset((NoneType, bool, int, float, complex, str, bytes, type))
_KEPT_ELSEWHERE = (Owner, Registry, Table, Store)
# Objects of these stand for windows, files and the like, which cannot go back.
_LIBRARIES = frozenset(
    (*sys.stdlib_module_names, "pyglet", "numpy", "numba", "matplotlib", "PIL", "_pytest")
)
_COPYING = ("__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__")
_HEAP_TYPE = 1 << 9  # the flag of a class that a class statement made
_NEUTRAL_BASES = ("builtins", "abc", "typing", "collections.abc")

_CONSTANT = (
    *(Number, str, bytes, range, slice, EllipsisType, np.generic, np.dtype, PurePath),
    *(Pattern, Match, date, time, timedelta, tzinfo, ModuleType, BaseException),
)
_CONSTANT_BY_NAME = ("builtins.object", "uuid.UUID", "logging.Logger", "logging.RootLogger")
_PACKAGE = os.path.dirname(os.path.dirname(__file__))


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
        if isinstance(slot, MemberDescriptorType) and not name.startswith("__")
    }


def transient_of(thing: Any) -> Collection[str]:
    """The attributes that its class and that one's bases want left alone."""
    return _transient(thing.__class__)


@cache
def _transient(kind: Any) -> frozenset[str]:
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
        with suppress(AttributeError):
            state[name] = slot.__get__(thing)
    return state


def attributes_of(thing: Any) -> dict[str, Any]:
    """The same, but for what its class calls transient."""
    state = whole_state(thing)
    for name in transient_of(thing):
        state.pop(name, None)
    return state


def set_attributes(thing: Any, state: dict[str, Any]) -> None:
    """Sets them directly, so that no property or `__setattr__` runs."""
    slots = slots_of(thing.__class__)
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

    return Keeper(attributes_of, write)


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
    return str(kind.__module__).partition(".")[0] in _LIBRARIES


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
            return (keeper,)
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
        hook is getattr(object, name, None) or getattr(hook, "__module__", "") == "dataclasses"
        for name, hook in zip(_COPYING, hooks, strict=True)
    )
    is_python = all(base is object or base.__flags__ & _HEAP_TYPE for base in kind.__mro__)
    return is_usual and is_python and _keepers(kind) == (_ATTRIBUTES,)


def is_declared_shared(kind: type) -> bool:
    return issubclass(kind, (type, Enum, SystemRandom, *IMMUTABLE, *_KEPT_ELSEWHERE))


def _by_type(things: list[Any]) -> dict[Any, list[Any]]:
    """Without the scalars."""
    kinds = set(map(type, things)) - _SCALARS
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
                    deeper += chain.from_iterable(distinct.values())
                elif keepers := _keepers(kind):
                    changeable = True
                    self._remember(alike, keepers, deeper)
                else:
                    changeable |= issubclass(kind, _KEPT_ELSEWHERE)
                    self.shared.append(alike)
            things = deeper
        return changeable

    def _remember(self, things: list[Any], keepers: tuple[Keeper, ...], deeper: list[Any]) -> None:
        seen = self.seen
        for thing in things:
            if (number := id(thing)) not in seen:
                seen[number] = thing
                for keeper in keepers:
                    if (state := keeper.read(thing)) is not None:
                        self.states.append((thing, keeper, state))
                        deeper += keeper.inside(state)

    def put_back(self, but: Collection[int] = ()) -> None:
        """`but` are the ids of objects to leave as they are."""
        # Innermost first, since a set or dict may hash what it holds.
        for thing, keeper, state in reversed(self.states):
            if id(thing) not in but:
                keeper.write(thing, state)

    @property
    def nbytes(self) -> int:
        sizes = (getattr(state, "nbytes", 0) or sys.getsizeof(state) for *_, state in self.states)
        return sum(sizes) + 150 * len(self.states)


def warn(message: str) -> None:
    """At the line that called stunecs."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, RuntimeWarning, level)


@cache
def _has_state(kind: type) -> bool:
    is_constant = issubclass(kind, _CONSTANT) or is_declared_shared(kind)
    return not (is_constant or f"{kind.__module__}.{kind.__name__}" in _CONSTANT_BY_NAME)


def warn_of_losses(memory: ObjectSnapshot, message: str) -> None:
    """`message` has a gap for the name of an object that `memory` could not look into."""
    for first, *_ in memory.shared:
        if _has_state(first.__class__) and not callable(first) and id(first) not in memory.seen:
            what = f"the {type(first).__name__}{_place_of(first, memory)}"
            warn(f"{message.format(what)}; keep plain data there, or name it in `transient`")


def _place_of(thing: Any, memory: ObjectSnapshot) -> str:
    """The attribute that holds it, through any lists and dicts between."""
    seen = set()
    while id(thing) not in seen:
        seen.add(id(thing))
        for holder, keeper, state in memory.states:
            if any(_holds(part, thing) for part in keeper.inside(state)):
                if isinstance(state, dict):
                    name = next((k for k, v in state.items() if _holds(v, thing)), None)
                    if not isinstance(holder, dict):
                        return f" in {type(holder).__name__}.{name}"
                    if "_steps_taken" in state:
                        return f" in world.{name}"
                thing = holder
                break
    return ""


def _holds(part: Any, thing: Any) -> bool:
    return part is thing or (isinstance(part, tuple) and any(_holds(one, thing) for one in part))


def warn_of_shared_memory(things: Iterable[Any], what: str) -> None:
    """Arrays that are views of each other are copied one by one."""
    by_base: dict[int, list[Any]] = {}
    for view in things:
        if isinstance(base := view, np.ndarray) and view.flags.writeable:
            while isinstance(base.base, np.ndarray):
                base = base.base
            by_base.setdefault(id(base), []).append(view)
    for arrays in by_base.values():
        arrays.sort(key=lambda view: view.ctypes.data)
        for one, two in pairwise(arrays):
            if np.shares_memory(one, two):
                shapes = f"{one.shape} and {two.shape}"
                return warn(
                    f"in {what}, two arrays of shapes {shapes} no longer share their memory"
                )
