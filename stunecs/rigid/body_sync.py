"""Turns the components of edited rows into the kernels' records, children's mounts included."""

from __future__ import annotations

from bisect import bisect_left
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..dynamics.columns import INVERSE
from ..dynamics.components import Position
from ..ecs.fields import Array
from ..ecs.table import Table
from .collider import SHAPE, Collider, setting_of
from .parts import STATIC_FRICTION, parts_of
from .pools import kernels
from .records import SLOT, Material
from .shapes import MATERIAL_CHECKS

if TYPE_CHECKING:
    from ..play.hierarchy import Hierarchy
    from .engine import Engine

_MATERIAL = Material.struct()
_NO_OUTLINE = (0, 0, 0, 0, 0j)
"""In place of a shape's `Entry` and its centroid."""
_NO_MOUNT = (0, 0, 0)
_FEW_ROWS = 24


def _sources_of(table: Table) -> tuple[Any, ...]:
    return parts_of(table), table.cells(SLOT)[0], table[SHAPE][0], table[STATIC_FRICTION][0]


def send_bodies(engine: Engine, mid_step: bool) -> None:
    """Create, change or remove the body on each edited row."""
    table, pools, holding, mounts = engine.table, engine.pools, engine.joints.holding, engine.mounts
    rows = engine.edited.rows()
    if len(rows) > _FEW_ROWS and not (holding or mounts.of):  # most may be no bodies at all
        many = np.array(rows)
        rows = many[(table[SLOT][0, many] != 0) | table.stores[Collider].present[many]].tolist()
    engine.edited.forget()
    parts, slots, shapes, static_frictions = table.view(_sources_of)
    columns, edit_row = engine.columns, kernels().edit_row
    last_shape, outline = None, _NO_OUTLINE
    for row in rows:
        entity, shape, had_body = table.entity_cell[row], shapes[row], slots[row]
        is_held = entity in holding or row in mounts.carrier_rows
        if shape is None and not (had_body or is_held):
            continue
        if is_held and not table.stores[Position].present_cell[row]:
            engine.joints.unsent |= holding.get(entity, {})
        if shape is not last_shape:  # neighbours often share one
            last_shape, outline = shape, _NO_OUTLINE
            if shape is not None:
                outline = (*engine.shapes.entry(shape), complex(*shape._mass.centroid))
        materials, wants, offers, grip = parts.materials, 0, 0, static_frictions[row]
        if shape is not None:
            wants, offers = engine.listeners.enrol(entity)
            if shape._fixtures:
                materials = _with_fixtures(table.stores[Collider].objects[row])
        carrier, carrier_row, pivot_row = mounts.of.get(row, _NO_MOUNT)
        number, first, last, pieces, centroid = outline
        while not edit_row(
            pools.space, columns, parts, row, mid_step, is_held, carrier, carrier_row, pivot_row,
            number, first, last, pieces, centroid, -1.0 if grip is None else grip, materials,
            wants, offers,
        ):  # fmt: skip
            to_come = len(rows) - bisect_left(rows, row)
            pools.reserve("bodies", int(pools.header["live_bodies"]) + to_come)
            pools.reserve("pieces", int(pools.header["live_pieces"]) + pieces + to_come)
        if not (had_body and slots[row]):  # a new body is in its place already
            engine.moved.discard(row)


def _with_fixtures(collider: Any) -> Array:
    """A place for the collider's own material, and then those of its fixtures."""
    packed = bytearray(_MATERIAL.size)
    for number, fixture in enumerate(collider.shape._fixtures, 1):
        own = {name: setting_of(collider, fixture, name) for name in MATERIAL_CHECKS}
        if own["static_friction"] is None:
            own["static_friction"] = own["friction"]
        packed += _MATERIAL.pack(*map((own | {"fixture": number}).get, Material.fields))
    return np.frombuffer(packed, Material.dtype)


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
