"""Who pushed whom in one step. It only keeps references, so it is free until asked."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any, TypeAlias

import numpy as np

from ..ecs.fields import Array
from ..ecs.table import MAX_ENTITIES, Rows
from ..ecs.vector import Vec2

Share: TypeAlias = Callable[[int], Any]
"""Gives the force on the i-th of an entry's rows, or None if there was none."""

ALL_ROWS = slice(0, MAX_ENTITIES)

_MAX_BATCHES = 16


class ForceLog:
    """The forces of one step, by source."""

    # Each step makes a log, and most never change these.
    integrated = False
    newest_entity = 0
    forces: tuple[Any, ...] = ()
    """The force processors among `sources`."""
    drags: tuple[Any, ...] = ()
    """Those of them that give damping or turning."""
    noise_key: int | None = None
    solver: Any = None
    """What solved the step's contacts. It has a `forces_on` of its own."""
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

    def keep_masses(self, rows: Array, masses: Array) -> None:
        """Remember a column's values on rows that are about to change. The first ones count."""
        batches = (*self._old_masses, (rows, masses))
        if len(batches) > _MAX_BATCHES:  # a world that is edited without being stepped
            all_rows, all_masses = map(np.hstack, zip(*batches, strict=True))
            rows, first = np.unique(all_rows, return_index=True)
            batches = ((rows, all_masses[:, first]),)
        self._old_masses = batches

    def kept_masses(self, row: int) -> Array | None:
        for rows, masses in self._old_masses:
            if (index := _index_of(row, rows)) is not None:
                return masses[:, index]
        return None

    def forces_on(self, row: int) -> dict[str, Vec2]:
        forces: dict[str, Vec2] = {}
        for name, rows, share, weight in self._entries:
            index = _index_of(row, rows)
            if index is not None and (force := share(index)) is not None:
                x, y = force
                forces[name] = forces.get(name, Vec2()) + Vec2(float(x), float(y)) * weight
        return forces | self.solver.forces_on(row) if self.solver else forces


def _index_of(row: int, rows: Rows) -> int | None:
    if isinstance(rows, slice):
        return row - rows.start if rows.start <= row < rows.stop else None
    found: Array = np.flatnonzero(rows == row)
    return int(found[0]) if len(found) else None
