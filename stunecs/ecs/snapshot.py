"""A copy of a registry's entities and columns, to go back to or to fill another world with."""

from collections.abc import Callable, Container, Iterator
from itertools import compress, count
from operator import is_not
from typing import Any

import numpy as np

from .component import DETACHED, ComponentType
from .fields import Column
from .registry import Registry, collector_paused
from .store import Store, Watch


class RegistrySnapshot:
    """The components themselves are kept, so that those which someone holds stay valid.

    It does not look inside plain components, nor inside the values in object columns.
    """

    def __init__(self, registry: Registry) -> None:
        registry.sync()
        self._registry, table, context = registry, registry.table, registry.context
        self._capacity, self._size = table.capacity, table.size
        self._row_of, self._free = table.row_of.copy(), table.free_rows.copy()
        self._arrays = {column: array.copy() for column, array in table.arrays.items()}
        self._stores = [(one, one.objects[:], one.count) for one in table.stores.values()]
        self._versions = self._live_versions()
        self._entities = context.entities.copy()
        with collector_paused():
            self._contents = [*map(dict.copy, self._entities.values())]
        self._dead, self._next_entity = context.dead.copy(), context.next_entity
        self._plans = registry.prepared.copy(), registry._plans.copy(), registry._spawned.copy()
        self._on_despawn = registry.on_despawn.copy()
        self._watches: list[tuple[list[Watch], list[Watch]]] = []

    def loose_ends(self) -> Iterator[tuple[Column | None, list[Any]]]:
        """The objects that may have state of their own, with their column if they are in one."""
        unused: set[Column] = set()
        for store, objects, members in self._stores:
            if not members:
                unused.update(store.object_columns)
            elif not isinstance(store.kind, ComponentType):
                yield None, objects
        for column, array in self._arrays.items():
            if column.dtype is object and column not in unused:
                yield column, array[0, : self._size].tolist()

    def keep_watches(self, kept: Container[int]) -> None:
        """Give the ids of the watches that go back with it. The others are cut off then."""
        self._watches = [
            (
                [watch for watch in store.member_watches if id(watch) in kept],
                [watch for watch in store.write_watches if id(watch) in kept],
            )
            if store.member_watches
            else ([], [])
            for store, _, _ in self._stores
        ]

    @property
    def nbytes(self) -> int:
        references = self._capacity * len(self._stores) + 50 * len(self._entities)
        return sum(array.nbytes for array in self._arrays.values()) + 8 * references

    def _live_versions(self) -> dict[Store, int]:
        return {store: store.version for store in self._registry.table.stores.values()}

    def put_back(self) -> None:
        registry = self._registry
        table, context = registry.table, registry.context
        if context.interrupted:
            registry.clear()
        versions = self._live_versions()
        same = versions == self._versions and table.row_of == self._row_of
        same = same and context.dead == self._dead
        arrivals = [] if same else self._take_off_newcomers(versions)
        if table.arrays.keys() != self._arrays.keys():
            table.arrays = {column: table[column] for column in self._arrays}
            table.forget_lookups()
        if table.capacity != self._capacity:
            table.resize(self._capacity)
        for column, array in self._arrays.items():
            table.arrays[column][...] = array
        table.size, table.free_rows = self._size, self._free.copy()
        if not same:
            self._put_structure_back(arrivals)
        for (store, _, _), watches in zip(self._stores, self._watches, strict=True):
            store.rewatch(*watches)
        context.next_entity = self._next_entity
        prepared, plans, spawned = self._plans
        registry.prepared, registry._plans = prepared.copy(), plans.copy()
        registry._spawned, registry.on_despawn = spawned.copy(), self._on_despawn.copy()

    def _take_off_newcomers(self, versions: dict[Store, int]) -> list[tuple[Store, list[int]]]:
        """Returns the rows on which the image has a component that is not there now."""
        table, arrivals = self._registry.table, []
        for store in versions.keys() - {store for store, _, _ in self._stores}:
            store.close()
        for store, objects, _ in self._stores:
            if store not in versions:
                arrivals.append((store, np.flatnonzero(self._arrays[store.presence]).tolist()))
            elif store.fields and versions[store] != self._versions[store]:
                differing = [*compress(count(), map(is_not, store.objects, objects))]
                differing += range(*sorted((table.capacity, self._capacity)))
                for row in differing:
                    if row < table.capacity and store.present[row]:
                        store.detach(row)
                present = self._arrays[store.presence][0]
                arrivals.append((store, [r for r in differing if r < len(present) and present[r]]))
        table.stores = {store.kind: store for store, _, _ in self._stores}
        return arrivals

    def _put_structure_back(self, arrivals: list[tuple[Store, list[int]]]) -> None:
        table = self._registry.table
        table.row_of.clear()
        table.row_of.update(self._row_of)
        table.forget_lookups()
        for store, objects, members in self._stores:
            store.objects, store.count = objects[:], members
            store.version += 1
            store.rebind()
        for components, contents in zip(self._entities.values(), self._contents, strict=True):
            components.clear()
            components.update(contents)
        for store, rows in arrivals:
            for row in rows if store.fields else ():
                view = store.objects[row]
                if view._store is not DETACHED:  # it has since been given to another world
                    view = store.objects[row] = object.__new__(store.kind)
                    self._entities[store.entity_at(row)][store.kind] = view
                view._store, view._row = store, row
        _tell_esper(self._registry, self._entities, self._dead)
        self._versions = self._live_versions()

    def fill(self, other: Registry) -> None:
        """Give an empty registry the same rows and numbers, and views of its own."""
        table = other.table
        table.resize(self._capacity)
        table.size, table.free_rows = self._size, self._free.copy()
        table.row_of.update(self._row_of)
        for old, objects, members in self._stores:
            new = table.store(old.kind)
            new.objects, new.count = objects[:], members
            new.present[:] = self._arrays[old.presence][0]
            if old.fields:
                for row in np.flatnonzero(new.present).tolist():
                    view: Any = object.__new__(old.kind)
                    new.objects[row] = view
                    view._store, view._row = new, row
        presences = {store.presence for store, _, _ in self._stores}
        for column in self._arrays.keys() - presences:
            table[column][...] = self._arrays[column]
        other.prepared = self._plans[0].copy()
        other._plans = self._plans[1].copy()
        other._spawned = self._plans[2].copy()
        other.context.next_entity = self._next_entity

    def finish_filling(
        self, other: Registry, entities: dict[int, dict[type, Any]], clone: Callable[[Any], Any]
    ) -> None:
        """After `fill`: clone what is not a number, and list the components in `entities`."""
        table = other.table
        for (old, _, _), watches in zip(self._stores, self._watches, strict=True):
            new = table.stores[old.kind]
            new.rewatch(*clone(watches))
            if not isinstance(old.kind, ComponentType):
                for row in np.flatnonzero(new.present).tolist():
                    new.objects[row] = clone(new.objects[row])
        objects = {kind: store.objects for kind, store in table.stores.items()}
        for entity, contents in zip(self._entities, self._contents, strict=True):
            if (place := self._row_of.get(entity)) is not None:
                entities[entity].update({kind: objects[kind][place] for kind in contents})
        other.on_despawn = clone(self._on_despawn)
        _tell_esper(other, entities, set())


def _tell_esper(registry: Registry, entities: dict[int, dict[type, Any]], dead: set[int]) -> None:
    table = registry.table
    holders = {
        kind: set(table.entities[store.present].tolist())
        for kind, store in table.stores.items()
        if store.count
    }
    for entity in dead:
        for kind in entities[entity]:
            holders.setdefault(kind, set()).add(entity)
    registry.context.replace_entities(entities, holders, dead)
