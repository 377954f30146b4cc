"""Who pushed whom in one step. It only keeps references, so it is free until asked."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from ..ecs.fields import Array
from ..ecs.table import Rows
from ..ecs.vector import Vec2

Share: TypeAlias = Callable[[int], Any]
"""Gives the force on the i-th of an entry's rows, or None if there was none."""


class Ledger:
    """The forces of one step, by source."""

    def __init__(self) -> None:
        self.sources: list[Any] = []
        """The processors that have had their turn."""
        self.integrated = False
        self.newest_entity = 0
        self._entries: list[tuple[str, Rows, Share, float]] = []

    def enlist(self, source: object) -> bool:
        """False if `source` is in already: `esper.process` was cut short and has restarted."""
        if id(source) in map(id, self.sources):
            return False
        self.sources.append(source)
        return True

    def note(self, name: str, rows: Rows, share: Share, weight: float = 1.0) -> None:
        self._entries.append((name, rows, share, weight))

    def forces_on(self, row: int) -> dict[str, Vec2]:
        forces: dict[str, Vec2] = {}
        for name, rows, share, weight in self._entries:
            index = _index_of(row, rows)
            if index is not None and (force := share(index)) is not None:
                x, y = force
                forces[name] = forces.get(name, Vec2()) + Vec2(float(x), float(y)) * weight
        return forces


def _index_of(row: int, rows: Rows) -> int | None:
    if isinstance(rows, slice):
        return row - rows.start if rows.start <= row < rows.stop else None
    found: Array = np.flatnonzero(rows == row)
    return int(found[0]) if len(found) else None
