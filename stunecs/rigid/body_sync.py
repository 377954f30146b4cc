"""Turns the components of edited rows into the kernels' records, children's mounts included."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..dynamics.columns import INVERSE, MOVING
from ..dynamics.components import Position
from ..dynamics.screen import OnScreen
from ..ecs.fields import Array
from ..ecs.table import Table
from .collider import Collider, setting_of
from .records import DYNAMIC, KINEMATIC, SLOT, STATIC, Edit, Material
from .shapes import MATERIAL_CHECKS

if TYPE_CHECKING:
    from ..play.hierarchy import Hierarchy
    from .engine import Engine


_EDIT, _MATERIAL = Edit.struct(), Material.struct()
_NOT_SOLID, _NO_MOUNT = (0,) * 9, (0,) * 3
_FEW_ROWS = 24


def body_edits(engine: Engine) -> tuple[Array, Array]:
    """What the body on each edited row should now be, and the materials. It makes room too."""
    table, holding, mounts = engine.table, engine.joints.holding, engine.mounts
    rows, colliders = engine.edited.rows(), table.stores[Collider].objects
    if len(rows) > _FEW_ROWS and not (holding or mounts.of):  # most may be no bodies at all
        many = np.array(rows)
        rows = many[(table[SLOT][0, many] != 0) | table.stores[Collider].present[many]].tolist()
    engine.edited.forget()
    slots, inverse, moving, placed, on_screen, shapes, settings = table.view(_cells_of)
    friction, restitution, sensor, one_way, rolling, belt, layer, mask, group, static = settings
    enrol, entities = engine.listeners.enrol, table.entity_cell
    edits: list[bytes] = []
    materials: list[bytes] = []
    pieces, shape = 0, None
    for row in rows:
        entity, collider = entities[row], colliders[row]
        is_held = entity in holding or row in mounts.carrier_rows
        if collider is None and not (slots[row] or is_held):
            continue
        if not placed[row]:
            engine.joints.unsent |= holding.get(entity, {})
        kind = DYNAMIC if inverse[row] > 0 else KINEMATIC * moving[row]
        if mount := mounts.of.get(row):
            kind = KINEMATIC * moving[mount.carrier_row]
        solid: tuple[Any, ...] = _NOT_SOLID
        if collider is not None and placed[row] and not on_screen[mount[1] if mount else row]:
            if shapes[row] is not shape:  # neighbours often share one
                *entry, count = engine.shapes.entry(shape := shapes[row])
                outline, has_fixtures = (*shape._mass.centroid, *entry), bool(shape._fixtures)
            solid = (*outline, len(materials), group[row], *enrol(entity))
            grip = friction[row] if static[row] is None else static[row]
            surface = friction[row], grip, restitution[row], rolling[row], belt[row]
            own = _MATERIAL.pack(*surface, layer[row], mask[row], 0, sensor[row], one_way[row])
            materials += (own, *_of_fixtures(collider)) if has_fixtures else (own,)
            pieces += count
        elif not is_held:
            entity, kind = 0, STATIC
        edits.append(_EDIT.pack(*solid, row, entity, kind, *(mount or _NO_MOUNT)))
    pools = engine.pools
    pools.reserve("bodies", int(pools.header["live_bodies"]) + len(edits))
    pools.reserve("pieces", int(pools.header["live_pieces"]) + pieces)
    records = np.frombuffer(b"".join(edits), Edit.dtype)
    return records, np.frombuffer(b"".join(materials), Material.dtype)


def _cells_of(table: Table) -> tuple[Any, ...]:
    numbers = [table.cells(column)[0] for column in (SLOT, INVERSE, MOVING)]
    presence = [table.stores[kind].present_cell for kind in (Position, OnScreen)]
    shapes, *settings = table.stores[Collider].cells
    return *numbers, *presence, shapes, settings


def _of_fixtures(collider: Any) -> Iterator[bytes]:
    for number, fixture in enumerate(collider.shape._fixtures, 1):
        own = {name: setting_of(collider, fixture, name) for name in MATERIAL_CHECKS}
        if own["static_friction"] is None:
            own["static_friction"] = own["friction"]
        yield _MATERIAL.pack(*map((own | {"fixture": number}).get, Material.fields))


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
