"""Turns the components of edited rows into the kernels' records, children's mounts included."""

from __future__ import annotations

from collections import namedtuple
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..dynamics.components import Position
from ..dynamics.motion import INVERSE, MOVING
from ..dynamics.screen import OnScreen
from ..ecs.fields import Array
from .collider import Collider, setting_of
from .records import DYNAMIC, EDIT, KINEMATIC, MATERIAL, STATIC
from .shape_cache import Entry
from .shapes import MATERIAL_CHECKS

if TYPE_CHECKING:
    from ..play.hierarchy import Hierarchy
    from .engine import Engine


def _maker(record: Any) -> Any:
    """Takes a record's fields by name, and gives a tuple in their order. The rest are 0."""
    return namedtuple("Record", record.names, defaults=[0] * len(record))


_edit, _material = _maker(EDIT), _maker(MATERIAL)


def body_edits(engine: Engine) -> tuple[Array, Array]:
    """What the body on each edited row should now be, and the materials. It makes room too."""
    table, rows = engine.table, engine.edited.take()
    relevant = (engine.columns.slot[0, rows] != 0) | table.stores[Collider].present[rows]
    if engine.joints.holding:
        held = [entity in engine.joints.holding for entity in table.entities[rows].tolist()]
        relevant |= np.array(held, bool)  # an empty list would count as floats
    mounts = engine.mounts
    if mounts.of:
        relevant |= np.array([row in mounts.carrier_rows for row in rows.tolist()], bool)
    rows = rows[relevant]
    kinds = np.where(table[INVERSE][0, rows] > 0, DYNAMIC, table[MOVING][0, rows] * KINEMATIC)
    colliders, placed = table.stores[Collider].objects, table.stores[Position].present
    edits, pieces, on_screen = [], 0, table.stores[OnScreen].present
    materials: list[tuple[Any, ...]] = []
    for row, entity, kind in zip(
        rows.tolist(), table.entities[rows].tolist(), kinds.tolist(), strict=True
    ):
        if not placed[row]:
            engine.joints.unsent |= engine.joints.holding.get(entity, {})
        mount = mounts.of.get(row)
        if mount:
            kind = KINEMATIC if table[MOVING][0, mount.carrier_row] else STATIC
        in_world = placed[row] and not on_screen[mount.carrier_row if mount else row]
        if colliders[row] is not None and in_world:
            entry = engine.shapes.entry(colliders[row].shape)
            pieces += entry.pieces
            edits.append(_solid(engine, row, entity, kind, colliders[row], entry, len(materials)))
            materials += _materials(colliders[row])
        elif entity in engine.joints.holding or row in mounts.carrier_rows:
            edits.append(_edit(row=row, entity=entity, kind=kind))
        else:
            edits.append(_edit(row=row, entity=0, kind=STATIC))
        if mount:
            edits[-1] = edits[-1]._replace(**mount._asdict())
    header = engine.pools.header
    engine.pools.reserve("bodies", max(header["bodies_used"], header["live_bodies"] + len(edits)))
    engine.pools.reserve("pieces", max(header["pieces_used"], header["live_pieces"] + pieces))
    return np.array(edits, EDIT), np.array(materials, MATERIAL)


def _materials(c: Any) -> list[tuple[Any, ...]]:
    """The collider's own, and then those of its fixtures."""
    surface = c.friction, c.restitution, c.rolling_resistance, c.surface_speed
    materials = [(*surface, c.layer, c.mask, 0, c.sensor, c.one_way)]
    for number, fixture in enumerate(c.shape._fixtures, 1):
        own = {name: setting_of(c, fixture, name) for name in MATERIAL_CHECKS}
        materials.append(_material(**own, fixture=number))
    return materials


def _solid(
    engine: Engine, row: int, entity: int, kind: int, collider: Any, entry: Entry, material: int
) -> Any:
    hears_first, hears_second = engine.listeners.enrol(entity)
    return _edit(
        row=row,
        entity=entity,
        kind=kind,
        shape=entry.number,
        first_corner=entry.first_corner,
        last_corner=entry.last_corner,
        centroid=complex(*collider.shape.centroid),
        first_material=material,
        group=collider.group,
        hears_first=hears_first,
        hears_second=hears_second,
    )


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
