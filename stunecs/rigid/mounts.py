"""Which bodies ride on which, so that a child's collider moves with its parent."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from ..dynamics.motion import INVERSE
from ..ecs.fields import Array
from .collider import Collider

if TYPE_CHECKING:
    from .engine import Engine


class Hierarchy(Protocol):
    """What the solver needs to know about parents and children."""

    def place(self, mid_step: bool) -> None:
        """Put the children in place, if they are not. In mid-step, that is where it began."""

    def lineage(self) -> Array:
        """(3, n) rows: children, their roots, and their pivots. It is replaced when it changes.

        A child keeps a fixed offset from its pivot's `Position`, which is fixed in the root.
        """


class Mount(NamedTuple):
    carrier: int = 0
    carrier_row: int = 0
    pivot_row: int = 0


class Mounts:
    """The children that are bodies without a mass. All of it follows from the components."""

    def __init__(self) -> None:
        self.of: dict[int, Mount] = {}
        self.carrier_rows: set[int] = set()
        self._lineage: Array | None = None

    def read(self, engine: Engine, hierarchy: Hierarchy) -> None:
        """Mark as edited the bodies whose mount has changed, or whose carrier is edited."""
        table, lineage, edited = engine.table, hierarchy.lineage(), engine.edited
        if lineage is self._lineage and not edited:
            return
        self._lineage, children = lineage, lineage[0]
        is_body = table.stores[Collider].present[children]
        if engine.joints.holding:
            is_body |= np.isin(table.entities[children], [*engine.joints.holding])
        rows, roots, pivots = lineage[:, is_body & (table[INVERSE][0, children] == 0)].tolist()
        mounts = map(Mount, table.entities[roots].tolist(), roots, pivots)
        before, self.of = self.of, dict(zip(rows, mounts, strict=True))
        touched = self.carrier_rows.intersection(edited.peek().tolist())
        edited.update(row for row, mount in self.of.items() if mount.carrier_row in touched)
        edited.update(row for row, _ in before.items() ^ self.of.items())
        edited.update(self.carrier_rows.symmetric_difference(roots))
        self.carrier_rows = set(roots)
