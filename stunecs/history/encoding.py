"""Python values as JSON. Each but the plainest becomes a list that starts with a tag.

Whatever has an identity is listed once among `objects`, so sharing and cycles are kept.
"""

from __future__ import annotations

import dataclasses
import math
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date, datetime, timedelta, timezone
from enum import Enum
from fractions import Fraction
from functools import partial
from pathlib import PurePath
from random import Random
from types import FunctionType, MethodType, NoneType
from typing import Any, NamedTuple

import numpy as np

from ..ecs.component import Component, fields_of, location_of, values_of
from ..ecs.declarations import is_built_in
from ..ecs.slips import warn
from ..ecs.variables import AttributePath
from ..ecs.vector import Vec2
from .container import Arrays, SaveError
from .keepers import attributes_of
from .losses import ADVICE
from .renames import attributes_declared_by
from .type_registry import TypeRegistry, field_name, is_record, label
from .views import shared_memory

MAPPINGS: dict[str, Any] = {
    "dict": dict,
    "ordered": OrderedDict,
    "counter": Counter,
    "default": defaultdict,
}
_MAPPING_TAGS = {kind: tag for tag, kind in MAPPINGS.items()}
# Wrappers that users never meet, so errors leave them out.
_UNSEEN = ("Call", "FunctionForce", "FunctionProcessor")


def save_mapping_as(tag: str, kind: type) -> None:
    """Let saves hold a subclass of `dict` that has no state but its items."""
    MAPPINGS[tag], _MAPPING_TAGS[kind] = kind, tag


@contextmanager
def within(place: str) -> Iterator[None]:
    """Says where the thing was that cannot be saved."""
    try:
        yield
    except SaveError as error:
        raise SaveError(f"{place}: {error}") from None


class ValueCodec(NamedTuple):
    """For a type that is written as its tag and some strings."""

    tag: str
    write: Callable[[Any, TypeRegistry], list[str]]
    read: Callable[..., Any]
    """Takes the names, and then those strings."""


class RecordCodec(NamedTuple):
    """For a dataclass of ours that is saved by other fields than its constructor's."""

    fields: Callable[[Any], dict[str, Any]]
    make: Callable[..., Any]


VALUE_CODECS: dict[type, ValueCodec] = {}
RECORD_CODECS: dict[type, RecordCodec] = {}


def record_fields(record: Any) -> dict[str, Any]:
    """What it takes to make it again."""
    if codec := RECORD_CODECS.get(type(record)):
        return codec.fields(record)
    if isinstance(record, tuple):
        return dict(zip(record._fields, record, strict=True))  # type: ignore[attr-defined]
    return {f.name: getattr(record, f.name) for f in dataclasses.fields(record) if f.init}


class Encoder:
    def __init__(self, names: TypeRegistry, table: Any, landmarks: Mapping[int, Any]) -> None:
        """`landmarks` are, by id, the codes of the world, its resources and its processors."""
        self.names, self.arrays = names, Arrays()
        self.objects: list[Any] = []
        self._table, self._codes = table, dict(landmarks)
        self.paths: list[AttributePath] = []
        """What the widgets are tied to."""
        self.undeclared: dict[str, set[str]] = {}
        """By a class's name, the attributes that its objects have and that its code never sets."""
        self._kept: list[Any] = []
        """The values in `objects`. Holding them keeps their ids from being used again."""
        self._waiting: deque[tuple[int, Any]] | None = None

    def __call__(self, value: Any) -> Any:
        kind = type(value)
        if value is None or kind in (bool, str):
            return value
        if kind is np.str_:
            return str(value)
        if kind is int:
            return value if abs(value) <= 2**64 else ["int", hex(value)]
        if kind is float:
            return value if math.isfinite(value) else ["float", repr(value)]
        if kind is tuple or kind is Vec2:
            return ["tuple" if kind is tuple else "vec", *map(self, value)]
        if id(value) in self._codes:
            return self._codes[id(value)]
        return self._simple(value) or self._listed(value)

    def code_of(self, value: Any) -> Any:
        """The code of an object that has been written, or None."""
        return self._codes.get(id(value))

    def if_possible(self, name: str, value: Any, place: str) -> dict[str, Any]:
        """`{name: code}`, or else a warning that the value at this `place` is left out."""
        count, paths = len(self.objects), len(self.paths)
        try:
            return {name: self(value)}
        except SaveError as error:
            for dropped in self._kept[count:]:
                del self._codes[id(dropped)]
            del self.objects[count:], self._kept[count:], self.paths[paths:]
            warn(f"a save leaves out {place}: {error}; {ADVICE}")
            return {}

    def state_of(self, thing: Any, state: Mapping[str, Any]) -> dict[str, Any]:
        """These attributes of one of the game's objects."""
        kind: type = type(thing)
        if undeclared := state.keys() - attributes_declared_by(kind).known:
            self.undeclared.setdefault(label(kind), set()).update(undeclared)
        return self.attributes(state, kind.__name__)

    def finish(self) -> None:
        """Write the arrays, now that it is known which of them share their memory."""
        arrays = {id(one): index for index, one in enumerate(self._kept) if type(one) is np.ndarray}
        for data, views in shared_memory(self._kept[index] for index in arrays.values()):
            whole = ["ref", len(self.objects)]
            self.objects.append(["array", self.arrays.add(np.frombuffer(data, np.uint8))])
            for view, offset in views:
                layout = view.dtype.str, [*view.shape], offset, [*view.strides]
                if view.nbytes <= len(data):  # or a load would take it for a file that lies
                    self.objects[arrays.pop(id(view))] = ["view", whole, *layout]
        for index in arrays.values():
            self.objects[index] = ["array", self.arrays.add(self._kept[index])]

    def attributes(self, state: Mapping[str, Any], owner: str) -> dict[str, Any]:
        encoded = {}
        for name, value in state.items():
            try:
                encoded[name] = self(value)
            except SaveError as error:
                place = "" if owner in _UNSEEN else f"{owner}.{name}: "
                raise SaveError(f"{place}{error}") from None
        return encoded

    def _simple(self, value: Any) -> Any:
        """The code of a value whose identity does not matter, or None."""
        kind = type(value)
        match value:
            case type():
                return ["class", self.names.name(value)]
            case Enum():
                return ["enum", self.names.name(kind), value.name, self._flags(value)]
            case FunctionType():
                return ["function", self.names.name(value)]
            case MethodType() if not isinstance(value.__self__, type):
                return ["method", self.names.name(value.__func__), self(value.__self__)]
            case partial() if not value.args:  # which would choose what comes in the world's place
                name = self.names.name(value.func)
                return ["partial", name, self.attributes(value.keywords, name)]
            case Component() if (place := location_of(value)) and place[0].table is self._table:
                return ["component", place[0].entity_at(place[1]), self.names.name(kind)]
            case np.generic():
                return ["number", self.arrays.add(np.asarray(value))]
            case AttributePath():
                self.paths.append(value)
                return ["tuple", *map(self, value)]
            case PurePath():
                return ["path", value.as_posix()]
        if codec := VALUE_CODECS.get(kind):
            return [codec.tag, *codec.write(value, self.names)]
        if kind is bytes:
            return ["bytes", value.hex()]
        if kind is complex:
            return ["complex", self(value.real), self(value.imag)]
        if kind is range:
            return ["range", value.start, value.stop, value.step]
        if kind is Fraction:
            return ["fraction", self(value.numerator), self(value.denominator)]
        if kind is timedelta:
            return ["timedelta", value.days, value.seconds, value.microseconds]
        if kind in (date, datetime):
            zone = getattr(value, "tzinfo", None)
            if type(zone).__module__ == "zoneinfo" and (key := getattr(zone, "key", None)):
                return ["zoned", value.isoformat(), key]
            if not isinstance(zone, (NoneType, timezone)):
                warn(f"a save keeps only the UTC offset of the time zone {value.tzinfo}")
            return [kind.__name__, value.isoformat()]
        return None

    @staticmethod
    def _flags(member: Enum) -> int | None:
        return member.value if type(member.value) is int else None

    def _listed(self, value: Any) -> Any:
        index = len(self.objects)
        code = self._codes[id(value)] = ["ref", index]
        self._kept.append(value)
        self.objects.append(None)
        self.objects[index] = self._container(value)
        if self.objects[index] is None:
            self._object(index, value)
        return code

    def _container(self, value: Any) -> Any:
        kind = type(value)
        if kind in (list, set, frozenset):
            return [kind.__name__, *map(self, value)]
        if kind is deque:
            return ["deque", value.maxlen, *map(self, value)]
        if kind in _MAPPING_TAGS:
            factory = self(getattr(value, "default_factory", None))
            return [_MAPPING_TAGS[kind], factory, *([self(k), self(v)] for k, v in value.items())]
        if kind is bytearray:
            return ["bytearray", value.hex()]
        if kind is np.ndarray:
            return ["array", Arrays().add(np.empty(0, value.dtype))]  # `finish` writes it
        if kind is Random:
            return ["random", self(value.getstate())]
        if (kind.__module__[:5], kind.__name__) == ("numpy", "Generator"):
            if (state := value.bit_generator.state)["bit_generator"] == "PCG64":
                return ["generator", self(state)]
        elif isinstance(value, Component):
            names = [field_name(kind, field) for field in fields_of(kind)]
            fields = dict(zip(names, values_of(value), strict=True))
            return ["loose", self.names.name(kind), self.attributes(fields, kind.__name__)]
        elif is_record(kind) and (is_built_in(kind) or isinstance(value, tuple)):
            name = self.names.name(kind)
            return ["record", name, self.attributes(record_fields(value), kind.__name__)]
        return None

    def _object(self, index: int, value: Any) -> None:
        """By a queue, so that a chain of objects may be of any length."""
        if callable(value) and not self.names.can_name(type(value)):
            self.names.name(value)
        self.names.name(type(value))
        if self._waiting is not None:
            self._waiting.append((index, value))
            return
        self._waiting = deque([(index, value)])
        try:
            while self._waiting:
                index, value = self._waiting.popleft()
                state = self.state_of(value, attributes_of(value))
                self.objects[index] = ["object", self.names.name(type(value)), state]
        finally:
            self._waiting = None
