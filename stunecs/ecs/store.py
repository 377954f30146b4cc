"""All of a world's components of one type, by row."""

from __future__ import annotations

from itertools import compress
from sys import getrefcount
from typing import TYPE_CHECKING, Any

import numpy as np

from .cells import DETACHED, JOURNAL_LENGTH, Cells
from .component import ComponentType
from .fields import Array, Column, Field
from .vector import Vec2

if TYPE_CHECKING:
    from .table import Table

NO_ROWS = np.empty(0, np.int64)
NO_ROWS.setflags(write=False)
_MANY, _FEW = -1, 32
_NO_VALUES: list[Any] = []


def _union(first: Array, second: Array) -> Array:
    """Sorted, without repeats. Marking rows is far quicker than `np.union1d`."""
    marked = np.zeros(max(first.max(initial=0), second.max(initial=0)) + 1, bool)
    marked[first] = marked[second] = True
    return np.flatnonzero(marked).astype(np.int64, copy=False)


class Watch(set[int]):
    """Collects the rows that changed, so that derived data is redone in O(changes).

    It is a set because every step asks a dozen of them whether they are empty. Rows that
    come as a long array stay one, and `_MANY` stands for them: read it with `peek` or `take`.
    """

    _bulk = NO_ROWS

    def add_many(self, rows: Array) -> None:
        if 0 < len(rows) <= _FEW:
            return self.update(rows.tolist())
        rows = np.ascontiguousarray(rows, np.int64)  # as kernels take them, in a browser too
        self._bulk = _union(self._bulk, rows) if _MANY in self else rows
        self.add(_MANY)

    def peek(self) -> Array:
        """The changed rows, sorted."""
        rows = np.fromiter(sorted(self), np.int64, len(self))
        return _union(rows[1:], self._bulk) if _MANY in self else rows

    def rows(self) -> list[int]:
        """The same as a list, which is quicker for a few."""
        return self.peek().tolist() if _MANY in self else sorted(self)

    def forget(self) -> None:
        """Empty it, and let go of the array."""
        if _MANY in self:
            self._bulk = NO_ROWS
        self.clear()

    def take(self) -> Array:
        """The changed rows, sorted, which are then forgotten."""
        rows = self.peek()
        self.forget()
        return rows


class _VectorCell:
    def __init__(self, lanes: Array) -> None:
        self._x, self._y = lanes[0].data, lanes[1].data

    def __getitem__(self, row: int) -> Vec2:
        return tuple.__new__(Vec2, (self._x[row], self._y[row]))

    def __setitem__(self, row: int, value: Any) -> None:
        self._x[row], self._y[row] = value


def _cell(field: Field, array: Array) -> Any:
    """Indexed by row. A memoryview is twice as fast as an array, and gives Python numbers."""
    if field.width == 2:
        return _VectorCell(array[field.lanes])
    lane = array[field.lanes.start]
    return lane if field.column.dtype is object else lane.data


def _no_objects(table: Table) -> tuple[None, ...]:
    return (None,) * table.capacity


class Store(Cells):
    """Who has the component, the objects esper holds, and the cells that views read."""

    present: Array

    def __init__(self, table: Table, kind: type) -> None:
        self.table = table
        self.kind = kind
        self.fields = kind._fields if isinstance(kind, ComponentType) else ()
        self.objects, self.blanks = (), [field.blank for field in self.fields]
        self.count, self.version, self.journal = 0, 0, None
        self.member_watches, self.write_watches = [], []
        self.presence = Column(getattr(kind, "__name__", None) or str(kind), 1, bool)
        self.rebind()

    def rebind(self) -> None:
        """Point at the table's arrays, which growth replaces."""
        table = self.table
        self.cells = [_cell(field, table[field.column]) for field in self.fields]
        self.present = table[self.presence][0]
        self.present_cell = self.present.data
        if type(self.objects) is tuple:
            self.objects = table.view(_no_objects)
        else:
            self.objects += [None] * (table.capacity - len(self.objects))
            del self.objects[table.capacity :]

    def watch(self, watch: Watch, *, writes: bool) -> None:
        self.member_watches.append(watch)
        if writes:
            self.write_watches.append(watch)
        if self.count:
            watch.add_many(np.flatnonzero(self.present))

    def rewatch(self, members: list[Watch], writes: list[Watch]) -> None:
        """Report to just these watches from now on."""
        self.member_watches, self.write_watches = list(members), list(writes)

    def entity_at(self, row: int) -> int:
        return int(self.table.entities[row])

    def adopt(self, row: int, view: Any) -> None:
        """Make a detached component the view of a row, in place of the one that is there."""
        self.objects[row] = view
        view._store, view._row = self, row

    def close(self) -> None:
        """Hand their values to the components that someone else still holds."""
        objects, self.objects = self.objects, []
        if not (self.fields and self.count):
            return
        views = [*compress(objects, self.present.tobytes())]
        del objects
        # Two references are those of the list and of `getrefcount`.
        for view in compress(views, [count > 2 for count in map(getrefcount, views)]):
            if view is not None and view._store is self:
                view._store, view._row = DETACHED, view._values()

    def attach_many(self, rows: Array, numbers: list[int], arrays: tuple[Array, ...]) -> list[Any]:
        """Fill `rows` (also given as `numbers`) from an array per field, and make their views."""
        for field, array in zip(self.fields, arrays, strict=True):
            self.table[field.column][field.lanes, rows] = array
        if type(self.objects) is tuple:
            self.objects = list(self.objects)
        views: list[Any] = list(map(object.__new__, [self.kind] * len(numbers)))
        for row, view in zip(numbers, views, strict=True):
            self.objects[row] = view
            view._store, view._row = (self, row) if self.fields else (DETACHED, _NO_VALUES)
        self.present[rows] = True
        self.count += len(rows)
        self.version += JOURNAL_LENGTH + 1
        for watch in self.member_watches:
            watch.add_many(rows)
        return views
