"""Finds what plain esper calls changed, by comparing esper's dictionaries with the table.

esper does not say what changed, so this looks at every component. The loops over all
entities are therefore chains of `map` and `compress`, which run in C.
"""

from collections.abc import Iterable, Iterator
from itertools import compress, count, filterfalse, repeat, takewhile
from operator import is_not
from types import NoneType
from typing import Any

import numpy as np

from .bridge import Context
from .store import Store
from .table import Table


def entities_changed(table: Table, context: Context) -> tuple[list[int], list[int]]:
    """The entities that have a row but were deleted, and those that lack one, ascending."""
    known, theirs = table.row_of, context.entities
    # Every change of ours starts by catching up, so newcomers are the last in esper's order.
    new = [*takewhile(lambda entity: entity not in known, reversed(theirs))]
    new = [entity for entity in reversed(new) if entity not in context.dead]
    gone = [entity for entity in context.dead if entity in known]
    if len(known) - len(gone) + len(new) != len(theirs) - len(context.dead):
        gone += filterfalse(theirs.__contains__, known)
    return sorted(gone), new


def components_changed(table: Table, context: Context) -> Iterator[tuple[Store, int]]:
    """Each store and row where esper has gained, lost or replaced a component."""
    held = list(map(context.entities.get, table.entities[: table.size].tolist(), repeat({})))
    for kind in context.components:
        table.store(kind)
    for kind, store in table.stores.items():
        holders = context.components.get(kind, ())
        rows: Iterable[int] = ()
        if 4 * len(holders) > table.size and kind is not NoneType:  # None marks an empty cell
            rows = compress(count(), map(is_not, map(dict.get, held, repeat(kind)), store.objects))
        elif holders or store.count:
            rows = _among_few(store, holders, held)
        yield from zip(repeat(store), rows)


def _among_few(store: Store, holders: Iterable[int], held: list[dict[Any, Any]]) -> list[int]:
    row_of = store.table.row_of
    theirs = {row_of[entity] for entity in holders if entity in row_of}
    ours = set(np.flatnonzero(store.present).tolist())
    replaced = [row for row in theirs & ours if held[row][store.kind] is not store.objects[row]]
    return sorted([*(theirs ^ ours), *replaced])
