"""Warns, by name, of what a snapshot, a fork or a save cannot carry."""

import os
import sys
import warnings
from collections.abc import Iterable
from datetime import date, time, timedelta, tzinfo
from functools import cache
from itertools import pairwise
from numbers import Number
from pathlib import PurePath
from re import Match, Pattern
from types import EllipsisType, ModuleType
from typing import Any

import numpy as np

from .object_snapshot import Memory, is_declared_shared

_CONSTANT = (
    *(Number, str, bytes, range, slice, EllipsisType, np.generic, np.dtype, PurePath),
    *(Pattern, Match, date, time, timedelta, tzinfo, ModuleType, BaseException),
)
_CONSTANT_BY_NAME = ("builtins.object", "uuid.UUID", "logging.Logger", "logging.RootLogger")
_PACKAGE = os.path.dirname(os.path.dirname(__file__))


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


def warn_of_losses(memory: Memory, message: str) -> None:
    """`message` has a gap for the name of an object that `memory` could not look into."""
    for first, *_ in memory.shared:
        if _has_state(first.__class__) and not callable(first) and id(first) not in memory.seen:
            what = f"the {type(first).__name__}{_place_of(first, memory)}"
            warn(f"{message.format(what)}; keep plain data there, or name it in `transient`")


def _place_of(thing: Any, memory: Memory) -> str:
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
    for array in things:
        if isinstance(base := array, np.ndarray) and array.flags.writeable:
            while isinstance(base.base, np.ndarray):
                base = base.base
            by_base.setdefault(id(base), []).append(array)
    for arrays in by_base.values():
        arrays.sort(key=lambda array: array.ctypes.data)
        for one, two in pairwise(arrays):
            if np.shares_memory(one, two):
                shapes = f"{one.shape} and {two.shape}"
                return warn(
                    f"in {what}, two arrays of shapes {shapes} no longer share their memory"
                )
