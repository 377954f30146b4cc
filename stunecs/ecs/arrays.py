"""The components of many entities at once, as arrays."""

from typing import Any, Self

import numpy as np

from .errors import InvalidTypeError, InvalidValueError, NotFoundError, suggestion
from .fields import Array, Column, Field
from .table import Rows, Table, gather


def read_only(array: Array) -> Array:
    view = array.view()
    view.setflags(write=False)
    return view


class Arrays:
    """Index with a component type for its fields: `(n, 1)` per scalar, `(n, 2)` per vector.

    They are read-only, except in a `with` block. Its changes are checked and stored when
    the block ends: all of them or, on an error, none.
    """

    __slots__ = ("_drafts", "_entities", "_kinds", "_rows", "_table")

    def __init__(self, table: Table, rows: Rows, kinds: tuple[type, ...]) -> None:
        self._table = table
        self._rows = rows
        self._kinds = kinds
        self._drafts: dict[Column, tuple[Array, Array]] | None = None
        self._entities: Array | None = None

    @property
    def entities(self) -> Array:
        """The entity ids, shape `(n,)`."""
        if self._entities is None:
            self._entities = read_only(self._table.entities[self._rows].copy())
        return self._entities

    def __len__(self) -> int:
        rows = self._rows
        return int(rows.stop - rows.start) if isinstance(rows, slice) else len(rows)

    def __getitem__(self, kind: type) -> Any:
        if not getattr(kind, "_fields", ()):
            raise InvalidTypeError(f"{kind!r} is not a Component with fields, so it has no arrays")
        self._require(kind)
        return _Fields(self, kind)

    def __enter__(self) -> Self:
        self._entities = self.entities  # now, since the block may despawn some
        self._drafts = {}
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        drafts, self._drafts = self._drafts, None
        if error_type is None and drafts:
            self._table.owner.sync()
            self._store(drafts)

    def _require(self, kind: type) -> None:
        if kind not in self._kinds:
            if not self._table.store(kind).present[self._rows].all():
                raise NotFoundError(f"not all of these entities have {kind.__name__}: ask for it")
            self._kinds += (kind,)

    def _read(self, column: Column, lanes: slice) -> Array:
        if self._drafts is None:
            values = gather(self._table[column][lanes], self._rows).T  # a view of its own
            values.setflags(write=False)
            return values
        if column not in self._drafts:
            before = gather(self._table[column], self._rows).copy()
            self._drafts[column] = (before, before.copy())
        return self._drafts[column][1][lanes].T

    def _write(self, label: str, column: Column, lanes: slice, value: Any) -> None:
        if self._drafts is None:
            raise InvalidValueError(f"{label} is read-only here; write in `with world.arrays(...)`")
        draft = self._read(column, lanes)
        if column.dtype is object and isinstance(value, np.ndarray) and value.shape[1:] > (1,):
            value = np.fromiter(map(tuple, value.tolist()), object, len(value))  # such as colours
        value = np.asarray(value, object if column.dtype is object else None)
        if draft.shape[1] == 1 and value.shape == (len(self),):
            value = value[:, None]
        try:
            np.copyto(draft, value, casting="same_kind")
        except (ValueError, TypeError) as error:
            raise InvalidValueError(f"cannot store that in {label}: {error}") from None

    def _store(self, drafts: dict[Column, tuple[Array, Array]]) -> None:
        table = self._table
        rows = self._rows
        if isinstance(rows, slice):
            rows = np.arange(rows.start, rows.stop)
        alive = table.entities.take(rows) == self.entities
        writes = []
        for store in [table.stores[kind] for kind in self._kinds if kind in table.stores]:
            for field in [field for field in store.fields if field.column in drafts]:
                before, after = drafts[field.column]
                differs = before[field.lanes] != after[field.lanes]
                changed = (differs[0] | differs[-1]) & alive & store.present.take(rows)
                if len(places := changed.nonzero()[0]):
                    values = after[field.lanes].take(places, axis=1)
                    checked = field.check_many(values.T if field.width == 2 else values[0])
                    writes.append((store, field, rows.take(places), checked))
        table.owner.write(writes)


class _Fields:
    """One component type's arrays, as attributes."""

    __slots__ = ("_arrays", "_kind")
    _arrays: Arrays
    _kind: Any

    def __init__(self, arrays: Arrays, kind: type) -> None:
        object.__setattr__(self, "_arrays", arrays)
        object.__setattr__(self, "_kind", kind)

    def _field(self, name: str) -> Field:
        fields: tuple[Field, ...] = self._kind._fields
        for field in fields:
            if field.name == name:
                return field
        hint = suggestion(name, [field.name for field in fields])
        raise AttributeError(f"{self._kind.__name__} has no field {name!r}{hint}")

    def __getattr__(self, name: str) -> Array:
        field = self._field(name)
        return self._arrays._read(field.column, field.lanes)

    def __setattr__(self, name: str, value: Any) -> None:
        field = self._field(name)
        self._arrays._write(field.label, field.column, field.lanes, field.rows(value))


def rows_of(arrays: Arrays) -> Rows:
    return arrays._rows


def table_behind(arrays: Arrays) -> Table:
    return arrays._table


class LaneAttribute:
    """Lanes of a column as an attribute. It reads as 0 where the component is missing."""

    def __init__(self, kind: type, column: Column, start: int, width: int = 1) -> None:
        self._kind, self._column, self._lanes = kind, column, slice(start, start + width)

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, arrays: Arrays | None, owner: type | None = None) -> Array:
        if arrays is None:
            return self  # type: ignore[return-value]
        if arrays._drafts is not None and self._kind not in arrays._kinds:
            arrays._kinds += (self._kind,)  # so that changes made in place are stored too
        return arrays._read(self._column, self._lanes)

    def __set__(self, arrays: Arrays, value: Any) -> None:
        arrays._require(self._kind)
        arrays._write(self._name, self._column, self._lanes, value)
