"""The reverse of `encoding`. The game's objects are filled in, and none of their code is run."""

from __future__ import annotations

import dataclasses
from collections import defaultdict, deque
from collections.abc import Callable, Collection
from datetime import date, datetime, timedelta
from enum import Enum, Flag
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from random import Random
from types import MethodType, NoneType, SimpleNamespace
from typing import Any

import esper
import numpy as np

from ..ecs.component import Component, ComponentType, fields_of, set_detached
from ..ecs.declarations import is_built_in
from ..ecs.fields import REQUIRED, Field
from ..ecs.resources import Resource
from ..ecs.vector import Vec2
from .container import Arrays, SaveError, natural, require, text
from .encoding import MAPPINGS, RECORD_CODECS, VALUE_CODECS
from .object_snapshot import attributes_of, keeps_attributes, set_attributes, slots_of, transient_of
from .type_registry import TypeRegistry, field_name, is_record

MAX_WEIGHT = 20_000_000
"""How many values one object may stand for. Forty lists, each holding the last twice, stand for
so many that hashing or printing them would never end."""
_TOO_LARGE = f"it is too large: one object holds over {MAX_WEIGHT:,} values"
_SELF_CONTAINED = frozenset((NoneType, bool, int, float, str, bytes))

_PLAIN: dict[str, Callable[..., Any]] = {
    "int": lambda digits: int(text(digits), 16),
    "float": lambda word: float(text(word)),
    "tuple": lambda *items: items,
    "vec": Vec2,
    "complex": complex,
    "bytes": bytes.fromhex,
    "range": range,
    "fraction": lambda above, below: Fraction(above, below),
    "timedelta": timedelta,
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
    "path": Path,
}


def default_of(field: Field) -> Any:
    if field.default is REQUIRED:
        raise SaveError(f"it has no {field.label}; give that field a default")
    return field.default


class Decoder:
    def __init__(self, names: TypeRegistry, arrays: Arrays, objects: list[Any]) -> None:
        self.names, self.arrays = names, arrays
        self.landmarks: dict[str, Callable[..., Any]] = {}
        """By tag, what finds the world, its resources, its components and its processors."""
        for codec in VALUE_CODECS.values():
            self.landmarks[codec.tag] = cache(partial(codec.read, names))
        self._codes = objects
        self._made: dict[int, Any] = {}
        self._reused: set[int] = set()
        self._weights: dict[int, int] = {}
        self._weight = 0
        self._key_weights: dict[int, tuple[Any, int]] = {}
        self._busy = False
        self._unfilled: deque[tuple[Any, Any]] = deque()
        """Objects wait here, so that a chain of them may be of any length."""
        self._unhashed: list[tuple[Any, list[Any], list[Any]]] = []
        """Sets and dicts wait here, with their keys and items, until those keys are filled."""

    def __call__(self, code: Any, present: Any = None) -> Any:
        """The value. If `present` is an object of the right kind, that one is refilled."""
        self._weight += 1
        if type(code) is not list:
            require(type(code) is not dict, "a value")
            return code
        if self._busy:
            return self._compound(code, present)
        self._busy = True
        value = self._compound(code, present)
        self._fill_objects()
        self._busy = False
        unhashed, self._unhashed = self._unhashed, []
        for shell, keys, items in reversed(unhashed):  # a key's hash may read a set inside it
            self._require_hashable(keys)
            shell.update(items if isinstance(shell, set) else dict(items))
        return value

    def _compound(self, code: list[Any], present: Any) -> Any:
        tag, *rest = code
        if tag in _PLAIN:
            return _PLAIN[tag](*map(self, rest))
        if tag in self.landmarks:
            return self.landmarks[tag](*rest)
        match code:
            case ["ref", index]:
                return self._listed(natural(index), present)
            case ["class", name]:
                return self.names.kind(name)
            case ["function", name]:
                return self.names.function(name)
            case ["method", name, owner]:
                function = self.names.function(name)
                owner = self(owner, getattr(present, "__self__", None))
                owned = (vars(base).get(function.__name__) for base in type(owner).__mro__)
                require(function in owned, f"the method {name}")
                return MethodType(function, owner)
            case ["partial", name, keywords]:
                return partial(self.names.function(name), **self.each(keywords))
            case ["enum", name, member, flags]:
                kind = self.names.kind(name)
                require(issubclass(kind, Enum), name)
                if issubclass(kind, Flag):
                    return kind(natural(flags))
                if member not in kind.__members__:
                    raise SaveError(f"it needs {name}.{member}, which this game has not defined")
                return kind.__members__[member]
            case ["number", place]:
                return self.arrays.get(place).reshape(())[()]
        raise ValueError(f"unknown tag {tag!r}")

    def each(self, codes: dict[str, Any]) -> dict[str, Any]:
        return {name: self(code) for name, code in codes.items()}

    def _listed(self, index: int, present: Any) -> Any:
        if index in self._made:
            self._weight += self._weights.get(index, 0)
            return self._made[index]
        before = self._weight
        made = self._made[index] = self._make(index, present)
        self._weights[index] = self._weight - before
        if self._weights[index] > MAX_WEIGHT:
            raise SaveError(_TOO_LARGE)
        return made

    def _shell(self, index: int, kind: Any, present: Any, make: Callable[[], Any]) -> Any:
        """Listed before it is filled, since what it holds may refer back to it."""
        frozen = _hashes_its_contents(kind)
        reuse = type(present) is kind and id(present) not in self._reused and not frozen
        shell = self._made[index] = present if reuse else make()
        self._reused.add(id(shell))
        return shell

    def _make(self, index: int, present: Any) -> Any:
        match self._codes[index]:
            case ["list", *items]:
                shell = self._shell(index, list, present, list)
                shell[:] = map(self, items)
            case ["set", *items]:
                shell = self._shell(index, set, present, set)
                shell.clear()
                keys = [*map(self, items)]
                self._put(shell, keys, keys)
            case ["deque", longest, *items]:
                shell = self._made[index] = deque(maxlen=longest)
                shell.extend(map(self, items))
            case [str(tag), factory, *pairs] if tag in MAPPINGS:
                shell = self._shell(index, MAPPINGS[tag], present, MAPPINGS[tag])
                shell.clear()
                if isinstance(shell, defaultdict):
                    shell.default_factory = self(factory)
                items = [(self(key), self(value)) for key, value in pairs]
                self._put(shell, [key for key, _ in items], items)
            case ["object", name, state]:
                kind = self.names.kind(name)
                shell = self._shell(index, kind, present, partial(self.blank, kind))
                self._unfilled.append((shell, state))
            case code:
                return self._whole(code)
        return shell

    def _whole(self, code: Any) -> Any:
        match code:
            case ["frozenset", *items]:
                keys = [*map(self, items)]
                self._fill_objects()
                self._require_hashable(keys)
                return frozenset(keys)
            case ["bytearray", digits]:
                return bytearray.fromhex(digits)
            case ["array", place]:
                return self.arrays.get(place)
            case ["random", state]:
                (random := Random(0)).setstate(self(state))
                return random
            case ["generator", state]:
                (generator := np.random.default_rng(0)).bit_generator.state = self(state)
                return generator
            case ["loose", name, fields]:
                return self._detached(self.names.kind(name), self.each(fields))
            case ["record", name, fields]:
                return self._record(self.names.kind(name), self.each(fields))
        raise ValueError("an object is of no known kind")

    def _detached(self, kind: Any, given: dict[str, Any]) -> Component:
        require(isinstance(kind, ComponentType), kind.__name__)
        values = [
            f.check(f.label, given[name])
            if (name := field_name(kind, f)) in given
            else default_of(f)
            for f in fields_of(kind)
        ]
        return set_detached(object.__new__(kind), values)

    def _record(self, kind: Any, given: dict[str, Any]) -> Any:
        require(is_record(kind), kind.__name__)
        if codec := RECORD_CODECS.get(kind):
            return codec.make(**given)
        if is_built_in(kind):  # through its constructor, which checks what kernels will rely on
            return kind(**given)
        values = kind._field_defaults | given
        for name in set(kind._fields) - values.keys():
            raise SaveError(f"it has no {kind.__name__}.{name}; give that field a default")
        return tuple.__new__(kind, [values[name] for name in kind._fields])

    def blank(self, kind: Any) -> Any:
        """An object of the class, with no attributes. Its constructor is not called."""
        if kind is SimpleNamespace:
            return SimpleNamespace()
        is_ours = is_built_in(kind) and not issubclass(kind, esper.Processor)
        checked = is_ours or issubclass(kind, (Component, Resource))
        require(not checked, f"a bare {kind.__name__}")
        return object.__new__(kind)

    def _fill_objects(self) -> None:
        weight = self._weight  # what an object holds does not count for the list that holds it
        while self._unfilled:
            self.fill(*self._unfilled.popleft())
        self._weight = weight

    def _put(self, shell: Any, keys: list[Any], items: list[Any]) -> None:
        if _SELF_CONTAINED.issuperset(map(type, keys)):
            shell.update(items if isinstance(shell, set) else dict(items))
        else:
            self._unhashed.append((shell, keys, items))

    def _require_hashable(self, keys: list[Any]) -> None:
        """Count the values that hashing each key would visit, each object's only once."""
        known, stack = self._key_weights, [(key, False) for key in keys]
        while stack:
            key, is_opened = stack.pop()
            if is_opened:
                weight = 1 + sum(known.get(id(part), (0, 1))[1] for part in _hashed_parts(key))
                if weight > MAX_WEIGHT:
                    raise SaveError(_TOO_LARGE)
                known[id(key)] = key, weight
            elif id(key) not in known and (parts := _hashed_parts(key)):
                known[id(key)] = key, 1
                stack += [(key, True), *((part, False) for part in parts)]

    def fill(self, thing: Any, codes: dict[str, Any]) -> None:
        """A dataclass's newer fields get their defaults. Other newer attributes stay."""
        kind, present = type(thing), attributes_of(thing)
        require(not any(name.startswith("__") for name in codes), "an attribute's name")
        if _hashes_its_contents(kind):  # a frozenset inside it may need its hash already
            plain = {name: code for name, code in codes.items() if type(code) is not list}
            _set_known(thing, plain)
        state = {name: self(code, present.get(name)) for name, code in codes.items()}
        for field in dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ():
            transient = field.name in transient_of(thing)
            if field.name not in state and not (transient and hasattr(thing, field.name)):
                state |= _default(kind, field, transient)
        for name in present.keys() - state.keys():
            shadows = hasattr(kind, name) and name not in slots_of(thing.__class__)
            if shadows and name not in ("name", "priority") and not callable(present[name]):
                del vars(thing)[name]  # it was set after the save
        _set_known(thing, state)


def _set_known(thing: Any, state: dict[str, Any]) -> None:
    if not hasattr(thing, "__dict__"):
        state = {name: state[name] for name in state if name in slots_of(thing.__class__)}
    set_attributes(thing, state)


def _hashed_parts(key: Any) -> Collection[Any]:
    if isinstance(key, (tuple, frozenset)):
        return key
    if keeps_attributes(type(key)) and _hashes_its_contents(type(key)):
        return attributes_of(key).values()
    return ()


def _hashes_its_contents(kind: Any) -> bool:
    return kind.__hash__ not in (None, object.__hash__)


def _default(kind: type, field: dataclasses.Field[Any], transient: bool) -> dict[str, Any]:
    if field.default is not dataclasses.MISSING:
        return {field.name: field.default}
    if field.default_factory is not dataclasses.MISSING:
        return {field.name: field.default_factory()}
    if field.init and not transient:
        raise SaveError(f"it has no {kind.__name__}.{field.name}; give that field a default")
    return {}
