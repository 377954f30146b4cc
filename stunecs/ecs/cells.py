"""The parts of components and stores that machine code reads and writes.

`kernels/cells.py` has the code. It keeps no address between two calls: each time it goes from the
component to its store, and from there to the column, so growth, restores and forks need no care.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from ..native import c_api
from ..native.bundle import address_of
from ..native.loader import load
from . import checks
from .errors import InvalidTypeError, InvalidValueError, SimulationError
from .fields import Field

if TYPE_CHECKING:
    from .store import Watch

JOURNAL_LENGTH = 512
NO_VALUES, DELETED, WRONG_COUNT = range(3)
"""The misuses that machine code has Python report."""

ANY_VALUE, REAL, WHOLE, BOOLEAN = range(4)
FIELD = np.dtype(
    [("index", np.int64), ("takes", np.int64), ("low", float), ("high", float), ("check", np.int64)]
)
"""What machine code knows of a field. A plain value of the sort that it `takes`, and within the
bounds, is good as it is. Any other goes to `check(component, value)`, whose address this holds."""


class View:
    """A component: a `_store` and a `_row` in it, or else `DETACHED` and a list of its values."""

    __slots__ = ("_row", "_store")
    _row: Any
    _store: Any

    def _values(self) -> list[Any]:
        """Those of its fields."""
        _no_library()

    def _assign(self, values: tuple[Any, ...]) -> None:
        """Check and write its first fields."""
        _no_library()

    def _twin(self) -> Any:
        """A new one of its class with the same values, on no entity."""
        _no_library()


class Cells:
    """A store's components and their fields, by row."""

    __slots__ = (
        *("blanks", "cells", "count", "journal", "member_watches"),
        *("objects", "present_cell", "version", "write_watches"),
    )
    cells: list[Any]
    """For each field, something to index by row. A memoryview must be contiguous."""
    blanks: list[Any]
    """For each field, what its cell holds in a row without the component."""
    present_cell: Any
    objects: Any
    """By row, or None. Most stores never have a member, and those share one tuple."""
    count: int
    version: int
    """It rises whenever a component comes or goes. A change in bulk overruns the journal."""
    journal: list[int] | None
    """Unless it is None, a ring in which `attach` and `detach` put their row at `version`."""
    member_watches: list[Watch]
    write_watches: list[Watch]

    def attach(self, row: int, component: Any) -> None:
        """Put a detached component on a row that has none."""
        _no_library()

    def detach(self, row: int) -> Any:
        """Take the component off its row. It keeps its values, and the cells are blanked."""
        _no_library()

    def make_views(self, kind: type, rows: list[int], holders: list[dict[type, Any]]) -> None:
        """Put a new `kind` of view on each of these rows, which have values, and in its holder."""
        _no_library()


DETACHED: Any = object.__new__(Cells)
"""The store of the components that are on no entity."""


def _misuse(problem: int, thing: object) -> NoReturn:
    name = type(thing).__name__
    if problem == DELETED:
        raise AttributeError(f"a field of {name} cannot be deleted")
    if problem == WRONG_COUNT:
        raise InvalidTypeError(f"{name} was given the wrong number of values")
    raise AttributeError(f"this {name} has no values: call Component.__init__")


@cache
def _kernels() -> Any:
    given = c_api.slot_offsets(View) | c_api.slot_offsets(Cells)
    given["code of int64"] = ord(np.zeros(1, np.int64).data.format)  # "l" or "q", by platform
    objects = {"View": View, "Cells": Cells, "DETACHED": DETACHED, "misuse": _misuse}
    return load("stunecs.ecs.kernels", **given, **{k: c_api.pinned(v) for k, v in objects.items()})


def _no_library(*_: object) -> NoReturn:
    """A build imports stunecs before there is a library, so the error waits until it is needed."""
    _kernels()
    raise OSError("the kernels were compiled after stunecs was imported; start Python again")


def _checked(field: Field, component: View, value: Any) -> Any:
    try:
        return field.check(field.label, value)
    except InvalidValueError as error:
        if component._store is DETACHED:
            raise
        entity = component._store.entity_at(component._row)
        raise SimulationError(f"entity {entity}: {error}") from None


def _takes(field: Field) -> tuple[int, float, float]:
    if isinstance(field.check, checks.Range):
        return REAL, field.check.low, field.check.high
    if field.check is checks.whole:
        return WHOLE, 0, 0
    return BOOLEAN if field.check is checks.boolean else ANY_VALUE, 0, 0


def add_accessors(kind: Any, fields: tuple[Field, ...]) -> None:
    """Give a class of components an attribute for each field."""
    names = [field.name.encode() for field in fields]
    checkers = [partial(_checked, field) for field in fields]
    described = [(n, *_takes(field), id(checkers[n])) for n, field in enumerate(fields)]
    records = np.array([*described, (-1, 0, 0, 0, 0)], FIELD)  # the last marks the end
    definitions = np.zeros((len(fields), 5), np.uintp)
    # Machine code has their addresses. An accessor holds its class, and so keeps them alive.
    kind._held_for_accessors = names, checkers, records, definitions
    kind._field_records = address_of(records)
    for index, field in enumerate(fields):
        accessor = property(_no_library, _no_library)
        if _library:
            name, record = c_api.address_of_text(names[index]), address_of(records[index:])
            definitions[index] = name, _library.read_field, _library.write_field, 0, record
            accessor = c_api.accessor(kind, address_of(definitions[index]))
        setattr(kind, field.name, accessor)


def intercept_writes(kind: type, name: str, write: Callable[[Any, Any, Any], None]) -> None:
    """Have `write(accessor, component, value)` make each assignment to that field."""
    accessor = getattr(kind, name)
    setattr(kind, name, property(accessor.__get__, partial(write, accessor)))


_library = None
with suppress(OSError):
    _library = _kernels()
    for _kind, _name, _arguments in (
        *((View, "_values", 0), (View, "_assign", 1), (View, "_twin", 0)),
        *((Cells, "attach", 2), (Cells, "detach", 1), (Cells, "make_views", 3)),
    ):
        _code = getattr(_library, _name.lstrip("_"))
        setattr(_kind, _name, c_api.method(_kind, _name, _code, _arguments))
