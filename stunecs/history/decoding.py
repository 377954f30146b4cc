"""The reverse of `encoding`. The game's objects are filled in, and none of their code is run."""

from __future__ import annotations

import dataclasses
import math
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Mapping
from copy import deepcopy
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
from ..ecs.copying import hashes_its_contents
from ..ecs.declarations import is_built_in
from ..ecs.fields import REQUIRED, Field
from ..ecs.resources import Resource
from ..ecs.vector import Vec2
from .container import Arrays, SaveError, natural, require, text
from .encoding import MAPPINGS, RECORD_CODECS, VALUE_CODECS
from .keepers import attributes_of, keeps_attributes, set_attributes, slots_of, transient_of
from .pairing import Pairing
from .renames import no_default, no_place, pydantic_fields, renamed, strays
from .type_registry import TypeRegistry, field_name, is_record, label

MAX_WEIGHT = 20_000_000
"""How many values one object may stand for. Forty lists, each holding the last twice, stand for
so many that hashing or printing them would never end."""
_TOO_LARGE = f"it is too large: one object holds over {MAX_WEIGHT:,} values"
_SELF_CONTAINED = frozenset((NoneType, bool, int, float, str, bytes))


def _in_zone(moment: str, key: str) -> datetime:
    from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

    try:
        return datetime.fromisoformat(moment).astimezone(ZoneInfo(key))
    except ZoneInfoNotFoundError:
        raise SaveError(f"it needs the time zone {key}; install the package tzdata") from None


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
    "zoned": _in_zone,
    "path": Path,
}


def default_of(field: Field) -> Any:
    if field.default is REQUIRED:
        raise no_default(field.label)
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
        self.pairing = Pairing(objects)
        self.undeclared: Mapping[str, Collection[str]] = {}
        """As the encoder listed them."""
        self.reports: dict[str, None] = {}
        """A sentence for each saved value that has no place."""
        self.at_the_end: list[Callable[[], object]] = []
        """Changes that a snapshot could not take back, to make once nothing can fail."""
        self._weights: dict[int, int] = {}
        self._weight = 0
        self._key_weights: dict[int, tuple[Any, int]] = {}
        self._busy = False
        self._unfilled: deque[tuple[Any, Any]] = deque()
        """Objects wait here, so that a chain of them may be of any length."""
        self._unhashed: list[tuple[Any, list[Any], list[Any]]] = []
        """Sets and dicts wait here, with their keys and items, until those keys are filled."""

    def __call__(self, code: Any) -> Any:
        self._weight += 1
        if type(code) is not list:
            require(type(code) is not dict, "a value")
            return code
        if self._busy:
            return self._compound(code)
        self._busy = True
        value = self._compound(code)
        self._fill_objects()
        self._busy = False
        unhashed, self._unhashed = self._unhashed, []
        for shell, keys, items in reversed(unhashed):  # a key's hash may read a set inside it
            self._require_hashable(keys)
            shell.update(items if isinstance(shell, set) else dict(items))
        return value

    def _compound(self, code: list[Any]) -> Any:
        tag, *rest = code
        if tag in _PLAIN:
            return _PLAIN[tag](*map(self, rest))
        if tag in self.landmarks:
            return self.landmarks[tag](*rest)
        match code:
            case ["ref", index]:
                return self._listed(natural(index))
            case ["class", name]:
                return self.names.kind(name)
            case ["function", name]:
                return self.names.function(name)
            case ["method", name, owner]:
                function = self.names.function(name)
                owner = self(owner)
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

    def report(self, sentence: str) -> None:
        self.reports[sentence] = None

    def report_strays(self, kind: type, names: Iterable[str]) -> None:
        for name in () if is_built_in(kind) else names:
            self.report(no_place(f"{kind.__name__}.{name}", name, kind.__name__))

    def fields_for(self, kind: type, codes: Any, names: Collection[str]) -> dict[str, Any]:
        """Of a class that has just these fields, the codes by their present names."""
        codes = renamed(kind, codes)
        self.report_strays(kind, [name for name in codes if name not in names])
        return {name: codes[name] for name in codes if name in names}

    def _listed(self, index: int) -> Any:
        if index in self._made:
            self._weight += self._weights.get(index, 0)
            return self._made[index]
        before = self._weight
        made = self._made[index] = self._make(index)
        self._weights[index] = self._weight - before
        if self._weights[index] > MAX_WEIGHT:
            raise SaveError(_TOO_LARGE)
        return made

    def _shell(self, index: int, make: Callable[[], Any]) -> Any:
        """Listed before it is filled, since what it holds may refer back to it."""
        paired = self.pairing.shells
        shell = self._made[index] = paired[index] if index in paired else make()
        return shell

    def _make(self, index: int) -> Any:
        match self._codes[index]:
            case ["list", *items]:
                shell = self._shell(index, list)
                shell[:] = map(self, items)
            case ["set", *items]:
                shell = self._shell(index, set)
                shell.clear()
                keys = [*map(self, items)]
                self._put(shell, keys, keys)
            case ["deque", longest, *items]:
                shell = self._made[index] = deque(maxlen=longest)
                shell.extend(map(self, items))
            case [str(tag), factory, *pairs] if tag in MAPPINGS:
                shell = self._shell(index, MAPPINGS[tag])
                shell.clear()
                if isinstance(shell, defaultdict):
                    shell.default_factory = self(factory)
                items = [(self(key), self(value)) for key, value in pairs]
                self._put(shell, [key for key, _ in items], items)
            case ["object", name, state]:
                shell = self._shell(index, partial(self.blank, self.names.kind(name)))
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
            case ["view", whole, str(kind), shape, offset, strides]:
                return _view(self(whole), np.dtype(kind), [*map(natural, shape)], offset, strides)
            case ["random", state]:
                (random := Random(0)).setstate(self(state))
                return random
            case ["generator", state]:
                (generator := np.random.default_rng(0)).bit_generator.state = self(state)
                return generator
            case ["loose", name, fields]:
                return self._detached(self.names.kind(name), fields)
            case ["record", name, fields]:
                return self._record(self.names.kind(name), fields)
        raise ValueError("an object is of no known kind")

    def _detached(self, kind: Any, codes: dict[str, Any]) -> Component:
        require(isinstance(kind, ComponentType), kind.__name__)
        names = [field_name(kind, field) for field in fields_of(kind)]
        given = self.each(self.fields_for(kind, codes, names))
        values = [
            f.check(f.label, given[name])
            if (name := field_name(kind, f)) in given
            else default_of(f)
            for f in fields_of(kind)
        ]
        return set_detached(object.__new__(kind), values)

    def _record(self, kind: Any, codes: dict[str, Any]) -> Any:
        require(is_record(kind), kind.__name__)
        if codec := RECORD_CODECS.get(kind):
            return codec.make(**self.each(codes))
        if is_built_in(kind):  # through its constructor, which checks what kernels will rely on
            return kind(**self.each(codes))
        values = kind._field_defaults | self.each(self.fields_for(kind, codes, kind._fields))
        for name in set(kind._fields) - values.keys():
            raise no_default(f"{kind.__name__}.{name}")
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

    def fill(self, thing: Any, codes: Mapping[str, Any]) -> None:
        """Newer fields of a dataclass or a pydantic model get their defaults. Others stay."""
        kind, present, slots = type(thing), attributes_of(thing), slots_of(thing.__class__)
        codes = renamed(kind, codes)
        require(all(name[:2] != "__" or name in slots for name in codes), "an attribute's name")
        if hasattr(thing, "__dict__"):
            undeclared = self.undeclared.get(label(kind), ()) if self.undeclared else ()
            self.report_strays(kind, strays(kind, codes, present, undeclared))
        else:
            codes = self.fields_for(kind, {**codes}, slots)
        if hashes_its_contents(kind):  # a frozenset inside it may need its hash already
            plain = {name: code for name, code in codes.items() if type(code) is not list}
            set_attributes(thing, plain)
        state = {name: self(code) for name, code in codes.items()}
        if pydantic_fields(kind):
            self.report_strays(kind, _complete_model(kind, state))
        for field in dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ():
            transient = field.name in transient_of(thing)
            if field.name not in state and not (transient and hasattr(thing, field.name)):
                state |= _default(kind, field, transient)
        for name in () if isinstance(thing, Resource) else present.keys() - state.keys():
            shadows = hasattr(kind, name) and name not in slots
            if shadows and name not in ("name", "priority") and not callable(present[name]):
                del vars(thing)[name]  # it was set after the save
        set_attributes(thing, state)


def _view(whole: Any, kind: np.dtype[Any], shape: list[int], offset: int, strides: Any) -> Any:
    """NumPy checks that it lies within `whole`."""
    require(type(whole) is np.ndarray and kind.kind in "biufc", "a view")
    require(math.prod(shape) * kind.itemsize <= whole.nbytes, "a view's size")
    require(
        all(
            abs(stride) <= whole.nbytes or side == 1
            for stride, side in zip(strides, shape, strict=True)
        ),
        "a view's strides",
    )
    return np.ndarray(shape, kind, whole, natural(offset), strides)


def _complete_model(kind: Any, state: dict[str, Any]) -> list[str]:
    """Give a pydantic model what is newer than the file, and list its stray private attributes."""
    for name, field in pydantic_fields(kind).items():
        if name not in state:
            if field.is_required():
                raise no_default(f"{kind.__name__}.{name}")
            state[name] = field.get_default(call_default_factory=True)
    if not (declared := kind.__private_attributes__):
        return []
    private = state["__pydantic_private__"] = {**renamed(kind, state["__pydantic_private__"] or {})}
    for name in declared.keys() - private.keys():
        if factory := declared[name].default_factory:
            private[name] = factory()
        elif type(default := declared[name].default).__name__ != "PydanticUndefinedType":
            private[name] = deepcopy(default)
    return sorted(private.keys() - declared.keys())


def _hashed_parts(key: Any) -> Collection[Any]:
    if isinstance(key, (tuple, frozenset)):
        return key
    if keeps_attributes(type(key)) and hashes_its_contents(type(key)):
        return attributes_of(key).values()
    return ()


def _default(kind: type, field: dataclasses.Field[Any], transient: bool) -> dict[str, Any]:
    if field.default is not dataclasses.MISSING:
        return {field.name: field.default}
    if field.default_factory is not dataclasses.MISSING:
        return {field.name: field.default_factory()}
    if field.init and not transient:
        raise no_default(f"{kind.__name__}.{field.name}")
    return {}
