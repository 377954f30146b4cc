"""The lists that `World.query` returns, kept up to date at the cost of what has changed."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

import numpy as np

from .cells import JOURNAL_LENGTH
from .store import Store
from .table import Kinds, Table

Match = tuple[int, tuple[Any, ...]]


def matches(table: Table, kinds: Kinds, without: Kinds) -> list[Match]:
    """`(entity, components)` in entity order. Shared: do not change it."""
    try:
        query: _Query = table.queries[kinds, without]
    except (KeyError, TypeError):  # `family` names what is no class
        query = _Query(table, kinds, without)
        if kinds:  # or no store would tell of a new entity
            table.queries[kinds, without] = query
    changes = 0  # versions only rise, so their sum tells
    for store in query.stores:
        changes += store.version
    if changes != query.changes:
        query.update(changes)
    return query.found


class _Query:
    def __init__(self, table: Table, kinds: Kinds, without: Kinds) -> None:
        self._table, self._kinds, self._without = table, kinds, without
        self._families = [table.family(kind) for kind in kinds]
        self._barred = [store for kind in without for store in table.family(kind)]
        self.stores = [store for family in self._families for store in family] + self._barred
        self.changes = -1
        """The sum of the stores' versions that `found` is of."""
        self.found: list[Match] = []
        self._entity_on: Any = None
        """By row, the entity that is in `found`, or 0."""
        self._versions: list[int] = []
        """Each store's own."""
        for store in self.stores:
            store.journal = store.journal or [0] * JOURNAL_LENGTH

    def update(self, changes: int) -> None:
        most = min(16 + len(self.found) // 8, JOURNAL_LENGTH)
        are_few = self.changes >= 0 and changes - self.changes <= most
        self.changes = -1  # in case of an interrupt
        if are_few:
            self._revise(self._changed_rows())
        else:
            self._find_all()
        self._versions = [store.version for store in self.stores]
        self.changes = changes

    def _changed_rows(self) -> set[int]:
        return {
            store.journal[version % JOURNAL_LENGTH]
            for store, seen in zip(self.stores, self._versions, strict=True)
            if store.journal
            for version in range(seen, store.version)
        }

    def _find_all(self) -> None:
        table = self._table
        rows = table.select_without(self._kinds, self._without)
        entity_on = np.zeros(table.capacity, np.int64)
        entity_on[rows] = entities = table.entities[rows]
        self.found = [*zip(entities.tolist(), self._components(rows.tolist()), strict=True)]
        self._entity_on = entity_on.data

    def _revise(self, rows: set[int]) -> None:
        found, entity_on = self.found, self._entity_on
        for row in rows:
            if entity_on[row]:
                del found[bisect_left(found, (entity_on[row],))]
                entity_on[row] = 0
        matching = [row for row in rows if self._matches(row)]
        for row, components in zip(matching, self._components(matching), strict=True):
            entity = entity_on[row] = self._table.entity_cell[row]
            found.insert(bisect_left(found, (entity,)), (entity, components))

    def _matches(self, row: int) -> bool:
        for family in self._families:
            if not _holder(family, row):
                return False
        return not _holder(self._barred, row)

    def _components(self, rows: list[int]) -> Any:
        """A tuple for each of the rows, which match."""
        columns = [
            map(family[0].objects.__getitem__, rows)
            if len(family) == 1
            else [_holder(family, row).objects[row] for row in rows]
            for family in self._families
        ]
        return zip(*columns, strict=True) if columns else [()] * len(rows)


def _holder(stores: Sequence[Store], row: int) -> Any:
    """The first of them that has a component on the row, or None."""
    for store in stores:
        if store.present_cell[row]:
            return store
    return None
