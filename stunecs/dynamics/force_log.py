"""Who pushed whom in one step. It only keeps references, so it is free until asked."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..ecs.fields import Array
from ..ecs.table import MAX_ENTITIES, Rows, gather

Share: TypeAlias = Callable[[Array], Any]
"""Gives the x and the y of the force on those of an entry's rows that have these indices."""
Result: TypeAlias = tuple[Any, Rows, Array | None, Array | None]
"""A force processor, its rows, and the lanes of its force and of its torque."""

ALL_ROWS = slice(0, MAX_ENTITIES)

_MAX_BATCHES = 16


class Substep(NamedTuple):
    whole: float
    """The length of the step that it is a part of."""
    length: float


class ForceLog:
    """The forces of one step, by source."""

    # Each step makes a log, and most never change these.
    integrated = False
    newest_entity = 0
    forces: tuple[Any, ...] = ()
    """The force processors among `sources`."""
    drags: tuple[Any, ...] = ()
    """Those of them that give damping or turning."""
    impure: tuple[Any, ...] = ()
    """Those of them that must not be called again."""
    results: tuple[Result, ...] = ()
    """What they added to `Force` before the integrator's turn."""
    substep: Substep | None = None
    after_substep: Callable[[float], None] | None = None
    """For the energy account. It is given the length of each substep that is kept."""
    noise_key: int | None = None
    solver: Any = None
    """What solved the step's contacts."""
    _old_masses: tuple[tuple[Array, Array], ...] = ()

    def __init__(self) -> None:
        self.sources: list[Any] = []
        """The processors that have had their turn."""
        self._entries: list[tuple[str, Rows, Share, float]] = []

    def __deepcopy__(self, memo: Any) -> "ForceLog":
        """Without the entries, which read the original world."""
        copy = ForceLog()
        copy.newest_entity, copy.integrated = self.newest_entity, self.integrated
        copy.sources, copy.forces, copy.drags = deepcopy(self.turns(), memo)
        return copy

    def turns(self) -> tuple[list[Any], tuple[Any, ...], tuple[Any, ...]]:
        return self.sources, self.forces, self.drags

    def enlist(self, source: object) -> bool:
        """False if `source` is in already: `esper.process` was cut short and has restarted."""
        for known in self.sources:
            if known is source:
                return False
        self.sources.append(source)
        return True

    def note(self, name: str, rows: Rows, share: Share, weight: float = 1.0) -> None:
        self._entries.append((name, rows, share, weight))

    def mark(self) -> int:
        return len(self._entries)

    def forget_since(self, mark: int) -> None:
        """For a substep that was rejected."""
        del self._entries[mark:]

    def forget(self, force: Array | None) -> None:
        """Take out the entry that was made for one of `results`."""
        self._entries = [
            entry
            for entry in self._entries
            if not (isinstance(share := entry[2], partial) and share.args[0] is force)
        ]

    def keep_masses(self, rows: Array, masses: Array) -> None:
        """Remember a column's values on rows that are about to change. The first ones count."""
        batches = (*self._old_masses, (rows, masses))
        if len(batches) > _MAX_BATCHES:  # a world that is edited without being stepped
            all_rows, all_masses = map(np.hstack, zip(*batches, strict=True))
            rows, first = np.unique(all_rows, return_index=True)
            batches = ((rows, all_masses[:, first]),)
        self._old_masses = batches

    def kept_masses(self, rows: Array) -> Iterator[tuple[Array, Array]]:
        """Indices into `rows`, and their masses. The earliest come last."""
        for changed, masses in reversed(self._old_masses):
            _, asked, kept = np.intersect1d(rows, changed, return_indices=True)
            yield asked, masses[:, kept]

    def forces_by_row(self, wanted: Array, capacity: int) -> dict[str, Array]:
        """(n, 2) for each source but the solver."""
        forces: dict[str, Array] = {}
        shared: dict[int, tuple[Rows, Array]] = {}  # by the id of rows, which entries often share
        for name, rows, share, weight in self._entries:
            if id(rows) not in shared:
                shared[id(rows)] = _in_common(wanted, rows, capacity)
            has, places = shared[id(rows)]
            if len(places):
                x, y = share(places)
                if name not in forces:
                    forces[name] = np.zeros((len(wanted), 2))
                total = forces[name]
                total[has, 0] += weight * x
                total[has, 1] += weight * y
        return forces


def _in_common(wanted: Array, rows: Rows, capacity: int) -> tuple[Rows, Array]:
    """The rows that are in both, as indices into `wanted` and into `rows`."""
    if isinstance(rows, slice):
        places = np.where(wanted < rows.stop, wanted - rows.start, -1)
    else:
        place_of = np.full(capacity, -1)
        place_of[rows] = np.arange(len(rows))
        places = place_of[wanted]
    (has,) = (places >= 0).nonzero()
    return (slice(None), places) if len(has) == len(wanted) else (has, places[has])


class Totals:
    """The entries of many substeps, summed by source so that they take the memory of one."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._sums: dict[str, tuple[Array, Array]] = {}

    def take_from(self, log: ForceLog, mark: int, share_of_step: float) -> None:
        """Move here the log's entries since `mark`."""
        every = np.arange(self._capacity)
        for name, rows, share, weight in log._entries[mark:]:
            if name not in self._sums:
                self._sums[name] = np.zeros((2, len(every))), np.zeros(len(every), bool)
            total, acted = self._sums[name]
            total[:, rows] += share(every[: len(every[rows])]) * (weight * share_of_step)
            acted[rows] = True
        log.forget_since(mark)

    def enter_in(self, log: ForceLog) -> None:
        for name, (total, acted) in self._sums.items():
            log.note(name, np.flatnonzero(acted), partial(gather, total[:, acted]))
