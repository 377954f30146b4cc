"""Follows a world's walls, and hands the pieces that have changed to each grid's map."""

from __future__ import annotations

from collections.abc import Iterator
from operator import is_not
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np

from ... import portable
from ...dynamics.components import POSE, AngularVelocity, Mass, Position, Rotation, Velocity
from ...dynamics.screen import OnScreen
from ...ecs.fields import Array
from ...ecs.resources import Resource, table_of
from ...ecs.table import Table
from ...rigid.collider import SHAPE, Collider
from ...rigid.shapes import Shape, pieces_of, table_of_pieces
from ..fields import lanes
from ..hierarchy import Parent
from ..solids import solid_parts
from .cell_map import CellMap, MapKey

if TYPE_CHECKING:
    from ...world import World

_NO_WALLS = (Mass, Parent, OnScreen)
_MOVERS = (Velocity, AngularVelocity)
_DECIDING = (Collider, Position, *_MOVERS, *_NO_WALLS)
_FILTER = ("layer", "mask", "sensor")


class _Known:
    """The walls as the maps have them, by row. It holds nothing that leads back to the world."""

    def __init__(self) -> None:
        self.is_wall: Array = np.zeros(0, bool)
        self.shapes: Array = np.empty(0, object)
        self.poses: Array = np.zeros((3, 0))
        self.filters: Array = np.zeros((3, 0), np.int64)
        self.maps: dict[MapKey, CellMap] = {}

    def update(self, table: Table, rows: Array, is_wall: Array) -> Array:
        """Take in these rows, and return those that were not as they are now."""
        if (more := table.capacity - len(self.shapes)) > 0:
            self.shapes = np.concatenate([self.shapes, np.empty(more, object)])
            self.is_wall = np.pad(self.is_wall, (0, more))
            self.poses = np.pad(self.poses, ((0, 0), (0, more)))
            self.filters = np.pad(self.filters, ((0, 0), (0, more)))
        if not len(rows := rows[is_wall[rows] | self.is_wall[rows]]):
            return rows
        shapes = np.where(is_wall[rows], table[SHAPE][0, rows], None)
        poses = table[POSE][:, rows]
        filters = np.array([lanes(table, Collider, name)[0, rows] for name in _FILTER], np.int64)
        differs = ((poses != self.poses[:, rows]) | (filters != self.filters[:, rows])).any(axis=0)
        differs &= is_wall[rows]
        differs |= np.fromiter(map(is_not, shapes, self.shapes[rows]), bool, len(rows))
        self.shapes[rows], self.poses[:, rows], self.filters[:, rows] = shapes, poses, filters
        self.is_wall[rows] = is_wall[rows]
        changed: Array = rows[differs]
        return changed

    def forget_from(self, row: int) -> Array:
        """Returns the walls' rows from there on, which a restore has taken off the table."""
        rows = row + np.flatnonzero(self.is_wall[row:])
        self.is_wall[rows], self.shapes[rows] = False, None
        return rows


# A restore drops derived resources, and this outlasts it, so that only what differs is redone.
_KNOWN: WeakKeyDictionary[Table, _Known] = WeakKeyDictionary()


class Walls(Resource):
    """Keeps the maps up to date in O(changes)."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self._table = table = table_of(world)
        self._changed = table.watch(*_MOVERS, *_NO_WALLS, writes=(Collider, Position, Rotation))
        self._changed.add_many(np.arange(table.capacity))
        self._is_new = True

    def map_for(self, key: MapKey) -> CellMap | None:
        """None if it has not been made."""
        table = self._table
        # It is put back at the end, so that an error or a Ctrl-C leaves nothing half done.
        if (known := _KNOWN.pop(table, None)) is None:
            known = _Known()
            self._changed.add_many(np.arange(table.capacity))
        is_wall, rows = table.cached(_find_walls, _DECIDING)
        if len(is_wall) < table.capacity:
            is_wall = np.pad(is_wall, (0, table.capacity - len(is_wall)))
        if self._changed:
            self._changed.add_many(rows)
            rows = self._changed.take()
        if len(rows):
            rows = known.update(table, rows, is_wall)
        if self._is_new:
            rows, self._is_new = np.concatenate([rows, known.forget_from(table.capacity)]), False
        for one in known.maps.values() if len(rows) else ():
            one.replace_walls(rows, *self._pieces(known, rows, one.key.mask))
        _KNOWN[table] = known
        return known.maps.get(key)

    def add_map(self, key: MapKey, in_use: set[MapKey]) -> CellMap:
        """Call `map_for` first. Maps that are not `in_use` are dropped."""
        known, new = _KNOWN[self._table], CellMap(key)
        rows = np.flatnonzero(known.is_wall)
        new.replace_walls(rows, *self._pieces(known, rows, key.mask))
        known.maps = {old: one for old, one in known.maps.items() if old in in_use} | {key: new}
        return new

    def _pieces(self, known: _Known, rows: Array, mask: int) -> tuple[Array, Array]:
        """The (n, 9) quadrilaterals of these rows in the world, and the row of each."""
        colliders, made = self._table.store(Collider).objects, dict[Any, Array]()
        rows = rows[known.is_wall[rows]]
        each = []
        for row, own in zip(rows.tolist(), known.filters[:, rows].T.tolist(), strict=True):
            if (key := (id(known.shapes[row]), *own)) not in made:
                parts = [part for part, layer in solid_parts(colliders[row]) if layer & mask]
                made[key] = np.concatenate([np.empty((0, 9)), *map(_quadrilaterals, parts)])
            each.append(made[key])
        owners = np.repeat(rows, np.array([*map(len, each)], np.intp))
        pieces = np.concatenate([np.empty((0, 9)), *each])
        (left, bottom, angle), x, y = known.poses[:, owners, None], pieces[:, :8:2], pieces[:, 1::2]
        cos, sin = portable.cos(angle), portable.sin(angle)
        x[:], y[:] = left + cos * x - sin * y, bottom + sin * x + cos * y
        return pieces, owners


def _quadrilaterals(shape: Shape) -> Array:
    """Rows of four corners and a radius, which together cover the shape."""
    if (corners := table_of_pieces(shape)) is not None:
        return np.column_stack([corners.reshape(-1, 8), np.zeros(len(corners))])
    return np.array([*_fans(shape)], float)


def _fans(shape: Shape) -> Iterator[tuple[float, ...]]:
    for points, radius, _ in pieces_of(shape):
        last = len(points) - 1
        for n in range(1, max(last, 2), 2):
            b, c, d = points[min(n, last)], points[min(n + 1, last)], points[min(n + 2, last)]
            yield *points[0], *b, *c, *d, radius


def _find_walls(table: Table, kinds: object) -> tuple[Array, Array]:
    """For each row whether it is a wall, and the rows of those that a velocity may move."""
    rows = table.select_without((Collider, Position), _NO_WALLS)
    is_wall = np.zeros(table.capacity, bool)
    is_wall[rows] = True
    moves = table.store(Velocity).present[rows] | table.store(AngularVelocity).present[rows]
    return is_wall, rows[moves]
