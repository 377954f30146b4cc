"""Names what a snapshot, a fork or a save cannot carry, and where it is kept."""

from __future__ import annotations

from collections.abc import Iterable
from types import FunctionType
from typing import Any

from ..ecs.processor import name_of
from ..ecs.slips import warn
from .keepers import has_unreachable_state, hides_state, type_of
from .object_snapshot import ObjectSnapshot

ADVICE = "keep plain data there, or name it in `transient`"


def unreachable_state(memory: ObjectSnapshot) -> list[list[Any]]:
    """By class, the objects that can change and that `memory` could not look into."""
    groups = [alike for alike in memory.shared if has_unreachable_state(type_of(alike[0]))]
    return [alike for alike in groups if not callable(alike[0])]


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
        for holder, state in zip(memory.things, memory.states, strict=True):
            if holder is not state and _holds(state, thing):
                for name, value in memory.names_in(holder, state).items():
                    if _holds(value, thing) and isinstance(holder, FunctionType):
                        return f" in {variable_label(holder, name)}"
                    if _holds(value, thing):
                        return f" in {type(holder).__name__}.{name}"
                if type(holder) is dict and "_steps_taken" in holder:
                    return f" in world.{next(k for k, v in holder.items() if _holds(v, thing))}"
                thing = holder
                break
    return ""


def _holds(part: Any, thing: Any) -> bool:
    return part is thing or (isinstance(part, tuple) and any(_holds(one, thing) for one in part))
