"""Finds the saved values that have no place in the game's present classes."""

from __future__ import annotations

import dataclasses
import dis
from collections.abc import Collection, Mapping
from functools import cache
from itertools import pairwise
from types import FunctionType
from typing import Any, NamedTuple

from ..ecs.declarations import renamed_fields_of
from ..ecs.resource_fields import declared_fields
from ..ecs.resources import Resource
from .closures import methods_of
from .container import SaveError
from .keepers import slots_of, transient_names

_ALWAYS_KNOWN = ("name", "priority")  # which a processor is given when it is added


def renamed(owner: Any, codes: Mapping[str, Any]) -> Mapping[str, Any]:
    """The saved values under the names that the owner's `renamed_fields` gives them."""
    if not (renames := renamed_fields_of(owner)):
        return codes
    kept = {name: code for name, code in codes.items() if renames.get(name, name) == name}
    moved = {new: codes[old] for old, new in renames.items() if new and old in codes}
    return moved | kept  # a file that has both names is of the newer game


def no_place(label: str, name: str, declarer: str) -> str:
    return (
        f"the saved {label} has no place; to keep it, give {declarer} "
        f"renamed_fields = {{{name!r}: 'its_new_name'}}, or use None there to drop it"
    )


def no_default(label: str) -> SaveError:
    return SaveError(
        f"it has no {label}; give that field a default, or list its old name in renamed_fields"
    )


class Attributes(NamedTuple):
    """What a class's code says of the attributes of its objects."""

    expected: frozenset[str]
    """Those that each of them has."""
    known: frozenset[str]
    """Those, and any that it may have."""


@cache
def attributes_declared_by(kind: type) -> Attributes:
    methods = methods_of(kind)
    assigned = {name for method in methods for name in _assigned_to_self(method)}
    expected = {name for name in assigned if hasattr(kind, name)}
    for constructor in (method for method in methods if method.__name__ == "__init__"):
        expected |= _assigned_to_self(constructor)
    if dataclasses.is_dataclass(kind):
        expected |= {field.name for field in dataclasses.fields(kind)}
    expected |= {*pydantic_fields(kind)}
    if Resource in kind.__mro__:
        expected |= {*declared_fields(kind)}
    expected -= {name for name in expected if isinstance(getattr(kind, name, None), property)}
    known = {*expected, *assigned, *dir(kind), *slots_of(kind), *_ALWAYS_KNOWN}
    return Attributes(
        frozenset(expected - {*transient_names(kind), *_ALWAYS_KNOWN}), frozenset(known)
    )


def pydantic_fields(kind: type) -> Mapping[str, Any]:
    is_model = any(base.__module__ == "pydantic.main" for base in kind.__mro__)
    return kind.model_fields if is_model else {}  # type: ignore[attr-defined]


def _assigned_to_self(method: FunctionType) -> set[str]:
    """The names in its statements of the form `self.name = ...`."""
    own = method.__code__.co_varnames[:1]
    return {
        second.argval
        for first, second in pairwise(dis.get_instructions(method))
        if second.opname == "STORE_ATTR"
        if (first.argval if isinstance(first.argval, tuple) else (first.argval,))[-1:] == own
    }


def strays(
    kind: type, saved: Collection[str], present: Mapping[str, Any], undeclared: Collection[str]
) -> list[str]:
    """The saved attributes that look renamed: nothing knows them, and others are missing.

    Any attribute can be put on such an object, so an unknown one alone means nothing. `present`
    are those of the object that is being filled, and `undeclared` those that its class did not
    know when the file was written either.
    """
    expected, known = attributes_declared_by(kind)
    if not (unknown := [name for name in saved if name not in known and name not in present]):
        return []
    unknown = [name for name in unknown if name not in renamed_fields_of(kind).values()]
    missing = {name for name in (*expected, *present) if not callable(present.get(name))}
    missing -= {*saved, *_ALWAYS_KNOWN}
    if missing - known:
        return unknown
    return [name for name in unknown if name not in undeclared] if missing else []
