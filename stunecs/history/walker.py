"""Reads the state of many Python objects in machine code. `kernels/walk.py` is the other side.

Besides what `native/c_api.py` knows of Python's memory, the kernels rely on where a dict has its
length, a tuple its items, and an object its slots. tests/history/test_walker.py pins each.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..ecs.fields import Array
from ..native.bundle import address_of
from ..native.c_api import WORD, pinned
from ..native.loader import load
from . import walk_layout as at
from .walk_layout import Walk

State = tuple[Any, ...]
"""The name and value of each attribute, then the items. A dict's are its keys and values."""

_SEPARATOR = object()
_CACHED_RECIPES = 4096
_FIRST_ROOM = 1024


@cache
def kernels() -> Any:
    offsets = {"tuple.items": tuple.__basicsize__, "array.data": object.__basicsize__}
    return load(
        "stunecs.history.kernels", **offsets, separator=pinned(_SEPARATOR), empty=pinned(())
    )


class Recipe(NamedTuple):
    """How the kernels read the objects of one type. `walk_layout.py` explains the fields."""

    rank: int
    items: int = at.NO_ITEMS
    has_dict: bool = False
    transient: frozenset[str] = frozenset()
    companions: tuple[Any, ...] = ()
    is_suspect: bool = False
    slots: tuple[Any, ...] = ()
    """Their descriptors."""

    def split(self, state: State) -> tuple[dict[str, Any], State]:
        """The attributes and the items."""
        if not (self.has_dict or self.slots):
            return {}, state
        names = state[::2]
        end = 2 * names.index(_SEPARATOR) if self.items and _SEPARATOR in names else len(state)
        return dict(zip(names, state[1:end:2], strict=False)), state[end + 1 :]


def offset_of(slot: Any) -> int:
    """From the `PyMemberDef` that ends its descriptor: a name, a type code and then the offset."""
    member = ctypes.c_size_t.from_address(id(slot) + type(slot).__basicsize__ - WORD).value
    return ctypes.c_ssize_t.from_address(member + 2 * WORD).value


class Cookbook:
    """The recipes as the kernels read them. They are kept for ever, with their types."""

    def __init__(self, recipe_of: Callable[[type], Recipe]) -> None:
        self._recipe_of = recipe_of
        self._known: dict[int, tuple[Array, type, Recipe]] = {}
        self._look_up, self._recent = self._address_of, np.zeros(_CACHED_RECIPES, np.int64)

    def _address_of(self, kind: type) -> int:
        if id(kind) not in self._known:
            recipe = self._recipe_of(kind)
            rank, items, has_dict, transient, companions, is_suspect, slots = recipe
            held = [id(one) if one else 0 for one in (transient, companions)]
            numbers = [id(kind), rank, items, has_dict, *held, is_suspect, len(slots)]
            numbers += [part for slot in slots for part in (id(slot.__name__), offset_of(slot))]
            self._known.setdefault(id(kind), (np.array(numbers, np.int64), kind, recipe))
        return address_of(self._known[id(kind)][0])

    def new_walk(self, room: int) -> Walk:
        walk = Walk(
            self._recent, np.zeros(4 * room, np.int64), np.zeros(at.DICT_VALUE + 1, np.int64)
        )
        walk.cursor[at.LOOK_UP] = id(self._look_up)
        return walk


class Walker:
    """Each of its walks shares the states that have not changed with the one before."""

    def __init__(self, cookbook: Cookbook) -> None:
        self._cookbook, self._room = cookbook, _FIRST_ROOM
        self._walk = cookbook.new_walk(self._room)
        self._states: list[State] = []

    def take_in(
        self,
        roots: tuple[Any, ...],
        skipped: tuple[Any, ...],
        keep: Callable[[Any], State],
        least_rank: int,
        deep: bool,
    ) -> tuple[list[Any], list[State], int, int] | None:
        """The objects and their states, with what the kernel of this name returns.

        None if it has had to make room: then call it again.
        """
        things: list[Any] = []
        states: list[State] = []
        lists = id(things), id(states), id(earlier := self._states)
        words, suspects = kernels().take_in(
            self._walk, id(roots), id(skipped), *lists, id(keep), least_rank, deep
        )
        del earlier  # it had to stay alive until now
        if words == at.TOO_MANY:
            self._room *= 4
            self._walk = self._cookbook.new_walk(self._room)
            return None
        self._states, self._walk.cursor[at.IS_UNFINISHED] = states, 0
        return things, states, words, suspects

    def changed(self, things: list[Any], states: list[State]) -> list[Any]:
        """Put back the values of attributes. Returns each thing and state that still differ."""
        changed: list[Any] = []
        kernels().find_changed(self._walk, id(things), id(states), id(changed))
        return changed
