"""The part of a save that holds what the game's functions have captured, as a closure does.

A file holds no code. The loading world has its own functions, and gets the saved values of their
variables. A variable that no function assigns, and whose value cannot change, is left out.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from types import BuiltinMethodType, FunctionType, MethodType, MethodWrapperType
from typing import Any

import esper

from ..ecs.callers import is_framework
from ..ecs.copying import hashes_its_contents
from ..ecs.processor import name_of
from ..ecs.resources import Owner, Resource
from ..ecs.variables import is_assigned_by, set_variable, transient_variables, variables_of
from .closures import closures_of, state_of_function
from .container import text
from .decoding import Decoder
from .encoding import Encoder
from .keepers import attributes_of, owner_of
from .losses import unreachable_state, variable_label
from .object_snapshot import ObjectSnapshot
from .renames import no_place, renamed
from .type_registry import TypeRegistry, label

_CODE = (FunctionType, MethodType, BuiltinMethodType, MethodWrapperType, partial)


def _captured_by(code: Any) -> dict[str, Any]:
    match code:
        case FunctionType():
            return state_of_function(code)
        case MethodType():
            return {"self": code.__self__, "function": code.__func__}
        case BuiltinMethodType() | MethodWrapperType():
            return {"self": owner_of(code)}
        case partial():
            return {str(n): one for n, one in enumerate((code.func, *code.args))} | code.keywords
    return {}


def _items(value: Any) -> list[Any]:
    if isinstance(value, (list, tuple, dict)) and value:
        return [*(value.values() if isinstance(value, dict) else value)]
    return [value]


def _code_in(root: Any) -> list[Any]:
    """The functions that a function, a class or a processor holds, and those that they hold."""
    kind: type = type(root)
    if isinstance(root, esper.Processor):
        waiting = [*attributes_of(root).values(), *closures_of(kind)]
    else:
        waiting = [*closures_of(root)] if isinstance(root, type) else [root]
    found: dict[int, Any] = {}
    for value in waiting:
        for code in _items(value):
            if isinstance(code, _CODE) and id(code) not in found:
                found[id(code)] = code
                waiting += _captured_by(code).values()
    return [*found.values()]


def _is_state(code: Any, name: str, value: Any, names: TypeRegistry) -> bool:
    """Whether a variable can change. The loading game makes its own code, levels and world."""

    def is_fixed(item: Any) -> bool:
        is_asset = is_framework(type(item).__module__) and not names.can_name(type(item))
        return is_asset or isinstance(item, (*_CODE, Owner, Resource))

    if isinstance(code, FunctionType) and is_assigned_by(code, name):
        return True
    if all(map(is_fixed, _items(value))):
        return False
    memory = ObjectSnapshot([value])
    kinds = [kind for kind in memory.by_kind if not issubclass(kind, _CODE)]
    return bool(unreachable_state(memory)) or not all(map(hashes_its_contents, kinds))


def write_captured(root: Any, encode: Encoder) -> list[Any]:
    """For each function in `root`, its name and its variables. Empty if none has any to save."""
    entries = []
    for code in _code_in(root):
        codes: dict[str, Any] = {}
        for name, value in _captured_by(code).items():
            if not _is_state(code, name, value, encode.names):
                continue
            if isinstance(value, FunctionType) and not encode.names.can_name(value):
                codes[name] = ["handler", label(value)]
            else:
                codes |= encode.if_possible(name, value, variable_label(code, name))
        entries.append([label(code), codes])
    return entries if any(codes for _, codes in entries) else []


def pair_captured(root: Any, entries: list[Any], decode: Decoder) -> None:
    """Before anything is decoded: have the objects in the variables refilled."""
    for code, _, codes in _matches(root, entries):
        decode.pairing.offer_each(code, codes, _captured_by(code))


def read_captured(root: Any, entries: list[Any], decode: Decoder) -> None:
    for code, function, codes in _matches(root, entries):
        present, left_alone = _captured_by(code), _left_alone(code)
        for name, saved in renamed(code, codes).items():
            if name in left_alone:
                continue
            if name not in present and not _can_have(code, name):
                whose = name_of(code) if code else function
                decode.report(no_place(f"variable {name} of {whose}", name, whose))
            elif (old := present.get(name)) is None or _is_state(code, name, old, decode.names):
                value = _value(root, saved, old, decode)
                if isinstance(code, FunctionType):
                    decode.at_the_end.append(partial(set_variable, code, name, value))


def _value(root: Any, saved: Any, present: Any, decode: Decoder) -> Any:
    if not (type(saved) is list and saved[0] == "handler"):
        return decode(saved)
    for code in (present, *_code_in(root)):
        if isinstance(code, FunctionType) and label(code) == saved[1]:
            return code
    decode.report(f"the saved function {saved[1]} has no place")
    return present


def _left_alone(code: Any) -> set[str]:
    """A function's variables that are transient or hold snapshots."""
    if not isinstance(code, FunctionType):
        return set()
    return {*transient_variables(code), *variables_of(code).keys() - state_of_function(code).keys()}


def _can_have(code: Any, name: str) -> bool:
    """Whether it is a function that could be given a variable of this name."""
    is_public = isinstance(code, FunctionType) and not name.lstrip(".").startswith("__")
    return is_public and (name[0] == "." or name in code.__code__.co_freevars)


def _matches(root: Any, entries: list[Any]) -> Iterator[tuple[Any, str, dict[str, Any]]]:
    """Each entry with the next function of its name, or with None if there is no more."""
    by_name = defaultdict(list)
    for code in _code_in(root) if entries else ():
        by_name[label(code)].append(code)
    for name, codes in entries:
        alike = by_name[text(name)]
        yield alike.pop(0) if alike else None, name, codes
