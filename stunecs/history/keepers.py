"""Which Python objects have state, and how to read and write that of each kind."""

from __future__ import annotations

import ctypes
from array import array
from collections import ChainMap, UserDict, UserList, UserString, deque
from collections.abc import Callable, Collection, Iterable
from datetime import date, time, timedelta, tzinfo
from enum import Enum
from functools import cache, partial
from itertools import chain
from numbers import Number
from pathlib import PurePath
from random import Random, SystemRandom
from re import Match, Pattern
from types import (
    BuiltinMethodType,
    EllipsisType,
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
from ..ecs.variables import AttributePath, assigns_variables, variables_of
from .closures import (
    has_variables,
    is_games,
    is_library,
    put_variables_back,
    without_snapshots,
)
from .walker import State

SCALARS = frozenset((NoneType, bool, int, float, complex, str, bytes, type))
type_of: Callable[[Any], Any] = type  # to mypy, what `type` gives is no key for a cache
KEPT_ELSEWHERE = (Owner, Registry, Table, Store)
_COPYING = ("__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__")
_FIELD_COPIERS = ("dataclasses", "pydantic.main")  # their hooks copy just the attributes
_HEAP_TYPE = 1 << 9  # the flag of a class that a class statement made
_NEUTRAL_BASES = ("builtins", "abc", "typing", "collections.abc")
_CONSTANT = (
    *(Number, str, bytes, range, slice, EllipsisType, np.generic, np.dtype, PurePath),
    *(Pattern, Match, date, time, timedelta, tzinfo, ModuleType, BaseException, tuple, frozenset),
)
_CONSTANT_BY_NAME = ("builtins.object", "uuid.UUID", "logging.Logger", "logging.RootLogger")
_TWISTER = ctypes.c_char * (Random.__mro__[1].__basicsize__ - object.__basicsize__)


class Keeper(NamedTuple):
    """How to remember one kind of object."""

    read: Callable[[Any], Any]
    """Gives its state, or None if there is nothing to put back."""
    write: Callable[[Any, Any], object]
    inside: Callable[[Any], Iterable[Any]] | None = None
    """Gives the objects in a state, unless that holds only numbers."""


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


def write_attributes(thing: Any, state: dict[str, Any]) -> None:
    for name in attributes_of(thing).keys() - state.keys():
        object.__delattr__(thing, name)
    set_attributes(thing, state)


def _refill(method: str) -> Callable[[Any, Any], None]:
    def write(container: Any, items: Any) -> None:
        container.clear()
        getattr(container, method)(items)

    return write


def _write_set(target: set[Any], items: Iterable[Any]) -> None:
    if target != (items := set(items)):  # refilling may change the order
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


def read_variables(function: FunctionType) -> dict[str, Any] | None:
    """None if nothing in it can change, as with most functions."""
    if not has_variables(function):
        return None
    variables = variables_of(function)
    if SCALARS.issuperset(map(type, variables.values())):
        return variables if assigns_variables(function) else None
    return without_snapshots(variables)


def _read_random(generator: Random) -> tuple[bytes, Any]:
    """The bytes of its C structure, since `getstate` takes ten times the time and the memory."""
    return _twister_of(generator).raw, getattr(generator, "gauss_next", None)


def _write_random(generator: Random, state: tuple[bytes, Any]) -> None:
    _twister_of(generator).raw, generator.gauss_next = state  # type: ignore[attr-defined]


def _twister_of(generator: Random) -> Any:
    return _TWISTER.from_address(id(generator) + object.__basicsize__)


class ObjectColumn(np.ndarray[Any, Any]):
    """A view of a table's column of objects, which the kernels can read."""

    @classmethod
    def of(cls, array: Any) -> ObjectColumn:
        lane: ObjectColumn = array[0].view(cls)
        return lane

    def refill(self, values: State) -> None:
        self[:] = np.fromiter(values, object, len(values))


def _read_tied(path: AttributePath) -> list[Any] | None:
    """Any other owner is looked into as a whole."""
    return [getattr(path[0], path.first_name)] if isinstance(path[0], (type, ModuleType)) else None


ATTRIBUTES = Keeper(attributes_of, write_attributes, dict.values)
KEEPERS: dict[type, Keeper] = {
    Component: Keeper(lambda c: None if location_of(c) else values_of(c), _write_detached, iter),
    **dict.fromkeys((SimpleNamespace, ChainMap, UserDict, UserList, UserString), ATTRIBUTES),
    Random: Keeper(_read_random, _write_random),
    ObjectColumn: Keeper(tuple, ObjectColumn.refill),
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
    FunctionType: Keeper(read_variables, put_variables_back, dict.values),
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
    ("argparse", "Namespace"): ATTRIBUTES,
}
CONTAINERS: dict[type, Keeper] = {
    list: Keeper(list, _write_slice, iter),
    dict: Keeper(dict, _refill("update"), lambda items: chain(items, items.values())),
    set: Keeper(set, _write_set, iter),
    deque: Keeper(list, _refill("extend"), iter),
    bytearray: Keeper(bytes, _write_slice),
    array: Keeper(lambda numbers: numbers[:], _write_slice),
}


def _write_entries(target: dict[Any, Any], state: State) -> None:
    entries = iter(state)
    CONTAINERS[dict].write(target, dict(zip(entries, entries, strict=False)))


REFILLERS: dict[type, Keeper] = {kind: CONTAINERS[kind] for kind in (list, set, deque)}
REFILLERS[dict] = CONTAINERS[dict]._replace(write=_write_entries)
"""For the states that the kernels read."""


def _is_from_a_library(kind: type) -> bool:
    return is_library(str(kind.__module__))


@cache
def keepers_of(kind: type) -> tuple[Keeper, ...]:
    """Empty for what is immutable, or cannot go back."""
    if is_declared_shared(kind):
        return ()
    for base in kind.__mro__:
        if named := _BY_NAME.get((str(base.__module__).partition(".")[0], base.__name__)):
            return (named,)
    for base, keeper in KEEPERS.items():
        if issubclass(kind, base):
            extended = base in (Random, np.ndarray) and is_games(str(kind.__module__))
            return (keeper, ATTRIBUTES) if extended else (keeper,)
    if issubclass(kind, (tuple, frozenset)):
        return (ATTRIBUTES,) if kind.__dictoffset__ and is_games(str(kind.__module__)) else ()
    own = () if _is_from_a_library(kind) else (ATTRIBUTES,)
    for base, keeper in CONTAINERS.items():
        if issubclass(kind, base):
            return (keeper, *own)
    bases = [base for base in kind.__mro__ if base.__module__ not in _NEUTRAL_BASES]
    return () if any(map(_is_from_a_library, bases)) else own


def keeps_attributes(kind: type) -> bool:
    return ATTRIBUTES in keepers_of(kind)


@cache
def is_plain(kind: type) -> bool:
    """Whether its attributes are all of it, and it has no way of its own to be copied."""
    hooks = [getattr(kind, name, None) for name in _COPYING]
    is_usual = all(
        hook is getattr(object, name, None) or getattr(hook, "__module__", "") in _FIELD_COPIERS
        for name, hook in zip(_COPYING, hooks, strict=True)
    )
    is_python = all(base is object or not is_compiled(base) for base in kind.__mro__)
    return is_usual and is_python and keepers_of(kind) == (ATTRIBUTES,)


def is_compiled(kind: type) -> bool:
    makes_itself = isinstance(vars(kind).get("__new__"), BuiltinMethodType)
    return makes_itself or not kind.__flags__ & _HEAP_TYPE


@cache
def hides_state(kind: type) -> bool:
    """Whether it can change in compiled code, past its attributes, as a `pygame.Rect` can."""
    compiled = [base for base in kind.__mro__ if is_compiled(base) and not _is_from_a_library(base)]
    return bool(compiled) and not hashes_its_contents(kind)


def is_declared_shared(kind: type) -> bool:
    return issubclass(kind, (type, Enum, SystemRandom, *IMMUTABLE, *KEPT_ELSEWHERE))


@cache
def has_unreachable_state(kind: type) -> bool:
    """Whether its objects can change, although no keeper can look into them."""
    if keepers_of(kind) or issubclass(kind, _CONSTANT) or is_declared_shared(kind):
        return False
    name = f"{kind.__module__}.{kind.__name__}"
    return name not in _CONSTANT_BY_NAME and not name.startswith("stunecs.view.")
