"""Remembers the state of Python objects, and puts it back.

Nothing is replaced, so shared references, cycles and whatever the user holds stay valid.
"""

from __future__ import annotations

import sys
from collections import defaultdict, deque
from collections.abc import Iterable
from functools import cache, cached_property
from types import (
    FunctionType,
    MethodType,
)
from typing import Any

import numpy as np

from ..ecs.fields import Column
from ..native.c_api import WORD
from . import walk_layout as at
from .array_images import LargeArrays
from .closures import (
    closures_of,
    holds_snapshots,
    put_variables_back,
)
from .keepers import (
    ATTRIBUTES,
    CONTAINERS,
    KEPT_ELSEWHERE,
    REFILLERS,
    SCALARS,
    Keeper,
    ObjectColumn,
    has_unreachable_state,
    hides_state,
    is_compiled,
    keepers_of,
    read_variables,
    slots_of,
    transient_names,
    type_of,
    write_attributes,
)
from .walker import Cookbook, Recipe, State, Walker

_LARGE_ARRAY = Keeper(np.copy, lambda array, image: image.put_back(array))
_READ_BY_KERNELS = {list: at.LIST, dict: at.DICT, set: at.ITERABLE, deque: at.ITERABLE}


def _items_of(kind: Any, keepers: tuple[Keeper, ...]) -> int:
    """How the kernels read what its objects hold, besides their attributes."""
    if keepers == (ATTRIBUTES,):
        return at.NO_ITEMS
    for base, items in _READ_BY_KERNELS.items():
        if issubclass(kind, base) and keepers[0] is CONTAINERS[base]:
            is_usual = kind.__iter__ is base.__iter__ and kind.__len__ is base.__len__  # type: ignore[attr-defined]
            return items if is_usual else at.BY_KEEPER
    return at.BY_KEEPER


@cache
def _recipe_of(kind: Any) -> Recipe:
    if kind in SCALARS:
        return Recipe(at.SCALAR)
    if kind is ObjectColumn:
        return Recipe(at.LISTED, at.OBJECT_ARRAY)
    if kind is frozenset:
        return Recipe(at.LISTED, at.ITERABLE)
    if kind is MethodType:
        return Recipe(at.LISTED, slots=(vars(kind)["__self__"],))
    if not (keepers := keepers_of(kind)):
        if issubclass(kind, (tuple, frozenset)):
            return Recipe(at.LISTED, at.TUPLE if issubclass(kind, tuple) else at.BY_KEEPER)
        is_suspect = has_unreachable_state(kind)
        is_listed = is_suspect or issubclass(kind, (*KEPT_ELSEWHERE, Column))  # a fork has others
        return Recipe(at.LISTED if is_listed else at.SHARED, is_suspect=is_suspect)
    items, transient = _items_of(kind, keepers), transient_names(kind)
    recipe = Recipe(at.LISTED, items, companions=closures_of(kind), is_suspect=hides_state(kind))
    if items == at.BY_KEEPER or ATTRIBUTES not in keepers:
        return recipe
    slots = tuple(slot for name, slot in slots_of(kind).items() if name not in transient)
    if any(is_compiled(slot.__objclass__) for slot in slots):  # those may hold plain numbers
        return recipe._replace(items=at.BY_KEEPER)
    return recipe._replace(has_dict=bool(kind.__dictoffset__), transient=transient, slots=slots)


def is_constant(kind: type) -> bool:
    """Whether a world and its fork share the objects of this class."""
    return _recipe_of(kind).rank < at.LISTED


def holds_no_objects(thing: Any) -> bool:
    """Whether it is known to hold only numbers."""
    if type(thing) is np.ndarray:
        return bool(thing.dtype != object)
    keepers = keepers_of(type_of(thing))
    return len(keepers) == 1 and not keepers[0].inside


COOKBOOK = Cookbook(_recipe_of)


class ObjectSnapshot:
    """The state of everything that can be reached from `roots`.

    Args:
        walker: The one that took an earlier snapshot, to share what has not changed with that.
        skipped: Objects not to look into.
        lists_shared: Whether `shared` is to be complete.
        arrays: Likewise for large arrays.
        deep: If false, it holds the roots alone.
        only_finds: Whether it will never be put back, so that it need not copy any numbers.
    """

    def __init__(
        self,
        roots: Iterable[Any],
        *,
        walker: Walker | None = None,
        arrays: LargeArrays | None = None,
        skipped: tuple[Any, ...] = (),
        lists_shared: bool = False,
        deep: bool = True,
        only_finds: bool = False,
    ) -> None:
        self._only_finds, self._arrays = only_finds, arrays
        if arrays:
            arrays.begin_walk()
        roots, walker, found = tuple(roots), walker or Walker(COOKBOOK), None
        while not found:
            self.variables: list[tuple[FunctionType, dict[str, Any]]] = []
            """The functions that have variables to put back, with their values."""
            self._kept: list[tuple[Any, Keeper, Any]] = []
            """What the kernels left to a keeper, with that and the state that it read."""
            least_rank = at.SHARED if lists_shared else at.LISTED
            found = walker.take_in(roots, skipped, self._keep, least_rank, deep)
        self.things, self.states, self._words, suspects = found
        self.may_lose_state, self._walker = suspects > 0, walker

    def _keep(self, thing: Any) -> State:
        """Read what the kernels cannot, and return the objects inside."""
        if (kind := type_of(thing)) is FunctionType:
            if (variables := read_variables(thing)) is None:
                return ()
            self.variables.append((thing, variables))
            return (*variables.values(),)
        if self._only_finds and holds_no_objects(thing):
            return ()
        if kind is np.ndarray and self._arrays and LargeArrays.suits(thing):
            self._kept.append((thing, _LARGE_ARRAY, self._arrays.read(thing)))
            return ()
        inside = (*thing,) if isinstance(thing, (tuple, frozenset)) else ()
        for keeper in keepers_of(kind):
            read, _, objects_in = keeper
            if (state := read(thing)) is not None:
                self._kept.append((thing, keeper, state))
                if objects_in:
                    inside += (*objects_in(state),)
        return inside

    @cached_property
    def _groups(self) -> dict[type, list[Any]]:
        groups = defaultdict(list)
        for thing in self.things:
            groups[type(thing)].append(thing)
        return groups

    @cached_property
    def by_kind(self) -> dict[type, list[Any]]:
        """The objects that it looked into, but for tuples."""
        return {kind: alike for kind, alike in self._groups.items() if keepers_of(kind)}

    @cached_property
    def shared(self) -> list[list[Any]]:
        """By class, objects that it did not look into: at least those that can change."""
        groups = self._groups.items()
        return [
            alike
            for kind, alike in groups
            if not (keepers_of(kind) or issubclass(kind, (tuple, frozenset)))
        ]

    @cached_property
    def seen(self) -> dict[int, Any]:
        """The objects in `by_kind`, by id, in the order that it met them."""
        return {id(thing): thing for thing in self.things if keepers_of(type_of(thing))}

    def put_back(self) -> None:
        """It writes only to the objects that have changed."""
        changed = iter(self._walker.changed(self.things, self.states))
        left_alone: set[int] = set()  # such as a list that has been given snapshots to hold since
        for function, variables in self.variables:
            left_alone.update(map(id, filter(holds_snapshots, variables.values())))
            put_variables_back(function, variables)
        writes = self._kept.copy()
        for thing in changed:
            kind, items = type_of(thing), next(changed)
            if (keeper := REFILLERS.get(kind)) is None:
                attributes, items = (recipe := _recipe_of(kind)).split(items)
                if recipe.has_dict or recipe.slots:
                    write_attributes(thing, attributes)
                if not recipe.items:
                    continue
                keeper = REFILLERS[dict] if recipe.items == at.DICT else keepers_of(kind)[0]
            writes.append((thing, keeper, items))
        # Innermost first, and after the attributes, since a set or dict may hash what it holds.
        for thing, keeper, state in reversed(writes):
            if id(thing) not in left_alone:
                keeper.write(thing, state)

    def names_in(self, thing: Any, state: State) -> dict[str, Any]:
        """By name, the attributes or variables in the state that it has for an object."""
        kept = [own for one, keeper, own in self._kept if one is thing and keeper is ATTRIBUTES]
        kept += [own for one, own in self.variables if one is thing]
        return kept[0] if kept else _recipe_of(type_of(thing)).split(state)[0]

    @property
    def nbytes(self) -> int:
        sizes = (getattr(state, "nbytes", 0) or sys.getsizeof(state) for *_, state in self._kept)
        return sum(sizes) + WORD * (self._words + 7 * len(self.things))
