"""Names what a snapshot, a fork or a save cannot carry, and where it is kept."""

from __future__ import annotations

import contextlib
import os
import sys
import warnings
from collections.abc import Iterable
from datetime import date, time, timedelta, tzinfo
from functools import cache
from numbers import Number
from pathlib import PurePath
from re import Match, Pattern
from types import EllipsisType, FunctionType, ModuleType
from typing import Any

import numpy as np

from ..ecs.processor import name_of
from .object_snapshot import ObjectSnapshot, hides_state, is_declared_shared

_CONSTANT = (
    *(Number, str, bytes, range, slice, EllipsisType, np.generic, np.dtype, PurePath),
    *(Pattern, Match, date, time, timedelta, tzinfo, ModuleType, BaseException),
)
_CONSTANT_BY_NAME = ("builtins.object", "uuid.UUID", "logging.Logger", "logging.RootLogger")
_PACKAGE = os.path.dirname(os.path.dirname(__file__))
ADVICE = "keep plain data there, or name it in `transient`"


def warn(message: str) -> None:
    """At the line that called stunecs."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith((_PACKAGE, contextlib.__file__)):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, RuntimeWarning, level)


@cache
def _has_state(kind: type) -> bool:
    if issubclass(kind, _CONSTANT) or is_declared_shared(kind):
        return False
    name = f"{kind.__module__}.{kind.__name__}"
    return name not in _CONSTANT_BY_NAME and not name.startswith("stunecs.view.")


def unreachable_state(memory: ObjectSnapshot) -> list[list[Any]]:
    """By class, the objects that can change and that `memory` could not look into."""
    groups = [alike for alike in memory.shared if _has_state(alike[0].__class__)]
    return [alike for alike in groups if not callable(alike[0]) and id(alike[0]) not in memory.seen]


def hidden_state(memory: ObjectSnapshot) -> list[list[Any]]:
    """By class, the objects of which it has only the attributes, which are not all of them."""
    return [alike for kind, alike in memory.by_kind.items() if alike and hides_state(kind)]


def warn_of_losses(memory: ObjectSnapshot, groups: Iterable[list[Any]], message: str) -> None:
    """`message` has a gap for the name of the first object in a group."""
    for first, *_ in groups:
        warn(f"{message.format(describe(first, memory))}; {ADVICE}")


def describe(thing: Any, memory: ObjectSnapshot) -> str:
    return f"the {type(thing).__name__}{_place_of(thing, memory)}"


def variable_label(function: Any, name: str) -> str:
    owner = name_of(function)
    return f"{owner}{name}" if name[0] == "." else f"the variable {name} of {owner}"


def _place_of(thing: Any, memory: ObjectSnapshot) -> str:
    """The attribute that holds it, through any lists and dicts between."""
    seen = set()
    while id(thing) not in seen:
        seen.add(id(thing))
        for holder, keeper, state in memory.states:
            if any(_holds(part, thing) for part in keeper.inside(state)):
                if isinstance(state, dict):
                    name = next((k for k, v in state.items() if _holds(v, thing)), None)
                    if isinstance(holder, FunctionType):
                        return f" in {variable_label(holder, str(name))}"
                    if not isinstance(holder, dict):
                        return f" in {type(holder).__name__}.{name}"
                    if "_steps_taken" in state:
                        return f" in world.{name}"
                thing = holder
                break
    return ""


def _holds(part: Any, thing: Any) -> bool:
    return part is thing or (isinstance(part, tuple) and any(_holds(one, thing) for one in part))
