"""A world's columns. Every entity has one row, which it keeps for life.

Rows never move, so anything may index by row. A freed row is blank and is reused.
"""

from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any, Self, TypeAlias, TypeVar

import numpy as np

from .errors import InvalidTypeError, InvalidValueError
from .fields import Array, Column
from .store import Store, Watch

Rows: TypeAlias = slice | Array
Kinds: TypeAlias = tuple[type, ...]
T = TypeVar("T")

MAX_ENTITIES = 20_000_000

ENTITY = Column("entity", dtype=int)


def as_slice(rows: Array) -> Rows:
    """Ascending `rows` as a slice if they have no gaps: that indexes without copying."""
    if len(rows) and rows[-1] - rows[0] == len(rows) - 1:
        return slice(int(rows[0]), int(rows[-1]) + 1)
    return rows


def row_at(rows: Rows, index: Array) -> Array:
    return int(rows.start) + index if isinstance(rows, slice) else rows[index]


def gather(array: Array, rows: Rows) -> Array:
    """`array[:, rows]`, each lane in one contiguous run. A view if `rows` is a slice."""
    if isinstance(rows, slice):
        return array[:, rows]
    return array.take(rows, axis=1)


def scatter(array: Array, rows: Rows, values: Array) -> None:
    """`array[:, rows] = values`. Lane by lane is several times quicker for an array of rows."""
    for index in range(len(array)):
        array[index][rows] = values[index]


def accumulate(lane: Array, rows: Rows, amounts: Array) -> None:
    """`lane[rows] += amounts`, without the copies that this would make."""
    if isinstance(rows, slice):
        part = lane[rows]
        part += amounts
    else:
        np.add.at(lane, rows, amounts)


class Section(dict[Any, Array]):
    """Some rows of a table: `[column]` in its first `lanes`, `[column, lane]` or `[column, bytes]`.

    A slice of rows gives views, which are remembered. An array of rows gives a copy each time.
    """

    def __init__(self, table: "Table", lanes: int, rows: Rows) -> None:
        self.table, self.lanes, self.rows = table, lanes, rows
        self.is_view = isinstance(rows, slice)

    def __missing__(self, key: Column | tuple[Column, Any]) -> Array:
        if isinstance(key, Column):
            values = gather(self.table[key][: self.lanes], self.rows)
        else:
            column, part = key
            values = self[column].view(np.uint8) if part is bytes else self[column][part]
        return self.setdefault(key, values) if self.is_view else values

    def put(self, column: Column, values: Array) -> None:
        # NumPy skips the copy when `values` is that very view.
        scatter(self.table[column][: self.lanes], self.rows, values)


class _Memo(dict[Any, Any]):
    """Like `functools.cache`, but quicker to make and to call."""

    def __init__(self, find: Callable[[Any], Any]) -> None:
        self._find = find

    def __missing__(self, key: Any) -> Any:
        return self.setdefault(key, self._find(key))


class Table:
    """Rows, columns and stores. Index it with a `Column` to get that array."""

    def __init__(self, owner: Any) -> None:
        self.owner = owner
        self.capacity = 64
        self.size = 0
        """Rows at or past this have never been used."""
        self.row_of: dict[int, int] = {}
        self.stores: dict[type, Store] = {}
        self.free_rows: list[int] = []
        self.arrays: dict[Column, Array] = {}
        self._memos = _Memo(self._cells), _Memo(lambda make: make(self))
        self.cells, self.view = (memo.__getitem__ for memo in self._memos)
        """`view(make)` is `make(table)`, redone once the arrays have been replaced."""
        self._section: Section | None = None
        self._families: dict[type, list[Store]] = {}
        self._cache: dict[Any, tuple[list[Store], int | None, Any]] = {}
        self.queries: dict[tuple[Kinds, Kinds], Any] = {}
        self.entities = self[ENTITY][0]
        """The entity on each row, or 0."""
        self.entity_cell: Any = self.entities.data
        """The same, quick for one row at a time."""

    def __getitem__(self, column: Column) -> Array:
        """The column's (lanes, capacity) array. Growth replaces it: do not keep it."""
        array = self.arrays.get(column)
        if array is None:
            array = self.arrays[column] = self._blank(column)
        return array

    def _cells(self, column: Column) -> list[Any]:
        """The lanes of a numeric column, quick for one row at a time. Do not keep them."""
        array = self[column]
        return [array[lane].data for lane in range(column.lanes)]

    def section(self, lanes: int, rows: Rows) -> Section:
        """The last one is remembered, since making views is much of a small step."""
        last = self._section
        if last is None or last.rows is not rows or last.lanes != lanes:
            last = self._section = Section(self, lanes, rows)
        return last

    def _blank(self, column: Column) -> Array:
        make = np.empty if column.dtype is object else np.zeros  # empty objects are None
        return make((column.lanes, self.capacity), column.storage)

    def store(self, kind: type) -> Store:
        """The store of exactly this type, made on first use."""
        if kind not in self.stores:
            self._families.clear()
            self.queries.clear()
            if self._cache:
                bases = set(getattr(kind, "__mro__", ()))
                self._cache = {k: one for k, one in self._cache.items() if bases.isdisjoint(k[1])}
            self.stores[kind] = Store(self, kind)
        return self.stores[kind]

    def family(self, kind: type) -> list[Store]:
        """The stores of this type and its subclasses."""
        try:
            return self._families[kind]
        except (KeyError, TypeError):
            if not isinstance(kind, type):
                raise InvalidTypeError(f"expected a component class, not {kind!r}") from None
        # Plain esper can file a component under an alias that is no class.
        found = [s for s in self.stores.values() if kind in getattr(s.kind, "__mro__", ())]
        self._families[kind] = sorted(found, key=lambda store: store.kind is not kind)
        return self._families[kind]

    def watch(self, *kinds: type, writes: tuple[type, ...] = ()) -> Watch:
        """Rows that gain or lose one of `kinds` or `writes`, or have one of `writes` written."""
        watch = Watch()
        for kind in (*kinds, *writes):
            self.store(kind).watch(watch, writes=kind in writes)
        return watch

    def cached(self, find: Callable[[Self, Kinds], T], kinds: Kinds) -> T:
        """`find(table, kinds)`, redone only after some entity has gained or lost one of `kinds`."""
        result: T
        try:
            stores, seen, result = self._cache[find, kinds]
        except (KeyError, TypeError):
            stores, seen = [store for kind in kinds for store in self.family(kind)], None
        changes = 0  # versions only rise, so their sum tells
        for store in stores:
            changes += store.version
        if changes != seen:
            result = find(self, kinds)
            self._cache[find, kinds] = stores, changes, result
        return result

    def mask(self, *kinds: type) -> Array:
        """For each row up to `size`, whether it has all of `kinds`."""
        result = self.entities[: self.size] != 0 if not kinds else np.ones(self.size, bool)
        for kind in kinds:
            lanes = [store.present[: self.size] for store in self.family(kind)]
            result &= reduce(np.logical_or, lanes) if lanes else np.zeros(self.size, bool)
        return result

    def select(self, *kinds: type) -> Array:
        """The rows that have all of `kinds`, in entity order. Shared: do not change it."""
        return self.cached(Table._in_entity_order, kinds) if kinds else self._in_entity_order(())

    def select_without(self, kinds: Kinds, without: Iterable[type]) -> Array:
        """Like `select`, less the rows that have any of `without`."""
        rows = self.select(*kinds)
        for kind in without:
            for store in self.family(kind):
                if store.count:
                    rows = rows[~store.present[rows]]
        return rows

    def _in_entity_order(self, kinds: Kinds) -> Array:
        rows = np.flatnonzero(self.mask(*kinds))
        return rows[np.argsort(self.entities[rows], kind="stable")]

    def reserve(self, count: int) -> None:
        """Make room for `count` more entities."""
        needed = self.size + count - len(self.free_rows)
        if needed <= self.capacity:
            return
        if needed > MAX_ENTITIES:
            raise InvalidValueError(f"a world holds at most {MAX_ENTITIES:,} entities")
        self.resize(min(max(needed, self.capacity * 3 // 2), MAX_ENTITIES))

    def resize(self, capacity: int) -> None:
        """Replace every array by one of this many rows."""
        kept, self.capacity = min(capacity, self.capacity), capacity
        for column, old in self.arrays.items():
            self.arrays[column] = self._blank(column)
            self.arrays[column][:, :kept] = old[:, :kept]
        self.entities = self[ENTITY][0]
        self.entity_cell = self.entities.data
        self.forget_lookups()
        for store in self.stores.values():
            store.rebind()

    def clear(self) -> None:
        """Drop all rows, columns and stores. Components that are still held keep their values."""
        for store in self.stores.values():
            store.close()
        self.stores, self.arrays, self.free_rows, self.size = {}, {}, [], 0
        self.row_of.clear()
        self.resize(self.capacity)

    def forget_lookups(self) -> None:
        """For when arrays or stores have been replaced."""
        for memo in self._memos:
            memo.clear()
        self._section = None
        self._families.clear()
        self._cache.clear()
        self.queries.clear()

    def take_row(self) -> int:
        """A blank row. `reserve` must have made room."""
        if self.free_rows:
            return self.free_rows.pop()
        self.size += 1
        return self.size - 1

    def seat(self, entity: int, row: int) -> None:
        self.row_of[entity] = row
        self.entity_cell[row] = entity

    def free_row(self, entity: int) -> None:
        row = self.row_of.pop(entity)
        self.entity_cell[row] = 0
        self.free_rows.append(row)
