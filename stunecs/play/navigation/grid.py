"""A grid of the cells that no wall blocks, and the shortest ways across it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from numpy.typing import ArrayLike

from ...dynamics.components import POSE, AngularVelocity, Mass, Position, Rotation, Velocity
from ...dynamics.screen import OnScreen
from ...ecs.checks import positive, rectangle, vector
from ...ecs.component import Component, location_of, values_of
from ...ecs.declarations import saved_as
from ...ecs.errors import InvalidValueError, StateError
from ...ecs.fields import REQUIRED, Array, declare
from ...ecs.resources import Resource, table_of
from ...ecs.table import Table
from ...ecs.vector import Vec2, VectorLike
from ...forces import normalized
from ...native.loader import load
from ...rigid.collider import ALL_LAYERS, Collider, setting_of
from ...rigid.shapes import pieces_of
from ..fields import Size
from ..hierarchy import Parent

if TYPE_CHECKING:
    from ...world import World

MAX_CELLS = 16_000_000

_REMEMBERED = 8  # goals
_FLUSH = 1e-6  # of a cell: a wall along its edge leaves it free
_POINTS = declare("NavGrid", "points", Vec2, REQUIRED)
_NONE = np.empty(0, np.int64)
_NO_WALLS = (Mass, Parent, OnScreen)
_DECIDING = (Collider, Position, Velocity, AngularVelocity, *_NO_WALLS)

_Piece = tuple[Array, float, int]
"""Its corners in the world, its radius and its layer."""


@saved_as("NavGrid")
class NavGrid(Component):
    """Square cells over `bounds`, such as a level's. It keeps up as walls come, go and move.

    A wall is a solid collider in `mask` with no `Mass` and no `Parent`. It blocks each cell that it
    overlaps, or whose middle is within `radius` of it. Give that the radius of those who walk. It
    has at most 16,000,000 cells. Its methods raise `StateError` until it is spawned.

    >>> from stunecs import Box, World
    >>> with World() as world:
    ...     wall = world.spawn(Position(1.5, 1), Collider(Box(1, 2)))
    ...     _ = world.spawn(grid := NavGrid((0, 0, 3, 3)))
    ...     [tuple(corner) for corner in grid.path((0.5, 0.5), (2.5, 0.5))]
    [(0.5, 2.5), (2.5, 2.5), (2.5, 0.5)]
    """

    bounds: Annotated[tuple[float, float, float, float], rectangle]
    cell: Annotated[float, positive] = 1.0
    """Its side, in metres."""
    _: KW_ONLY
    radius: Size = 0.0
    mask: int = ALL_LAYERS

    def _admit(self, world: World) -> None:
        _shape_of(self)

    def is_free(self, point: VectorLike) -> bool:
        """Whether `point` lies in the grid, in a cell that is not blocked."""
        cells = self._cells()
        return not cells.walls[cells.index(np.array([vector("point", point)]))[0]]

    def path(self, start: VectorLike, goal: VectorLike) -> list[Vec2] | None:
        """The corners of a shortest way in eight directions from `start` to `goal`, or None.

        The last is `goal`, and the others are middles of cells. An end in a blocked cell counts as
        beside it.
        """
        cells, goal = self._cells(), vector("goal", goal)
        onward, way = cells.onward(goal), cells.index(np.array([vector("start", start)])).tolist()
        if onward[way[0]] < 0:
            return None
        while (cell := int(onward[way[-1]])) != way[-1]:
            way.append(cell)
        moves = [b - a for a, b in pairwise(way)]
        turns = [cell for cell, (a, b) in zip(way[1:], pairwise(moves), strict=False) if a != b]
        return [Vec2(*at) for at in cells.middles(np.array(turns, np.int64)).tolist()] + [goal]

    def directions(self, points: ArrayLike | Sequence[VectorLike], goal: VectorLike) -> Array:
        """For `(n, 2)` `points`, unit vectors along the shortest way to `goal`, or else zero."""
        cells, goal, places = self._cells(), vector("goal", goal), _POINTS.check_many(points).T
        onward = cells.onward(goal)
        ahead = onward[cells.index(places)]
        aims = np.where((onward[ahead] == ahead)[:, None], goal, cells.middles(ahead))
        directions: Array = normalized(aims - places) * (ahead >= 0)[:, None]
        return directions

    def _cells(self) -> _Cells:
        if (place := location_of(self)) is None:
            raise StateError("spawn a NavGrid before you ask it")
        world = place[0].table.owner.world
        return _Grids.of(world).cells(world, self)


def _shape_of(grid: NavGrid) -> tuple[int, int]:
    """Columns and rows, with a blocked border."""
    left, bottom, right, top = grid.bounds
    across, up = (side / grid.cell for side in (right - left, top - bottom))
    if (across + 2) * (up + 2) > MAX_CELLS:
        raise InvalidValueError(f"a NavGrid has at most {MAX_CELLS:,} cells: make them larger")
    return math.ceil(across - _FLUSH) + 2, math.ceil(up - _FLUSH) + 2


class _Cells:
    """`walls` counts what blocks each cell, row by row from the bottom."""

    def __init__(self, grid: NavGrid) -> None:
        self.cell, self.radius, self.mask = grid.cell, grid.radius, grid.mask
        self.size = np.array(_shape_of(grid))
        self.corner = np.array(grid.bounds[:2]) - self.cell
        self.walls = np.pad(np.zeros(self.size[::-1] - 2, np.int32), 1, constant_values=1).ravel()
        self._blocked: dict[int, Array] = {}
        self._ways: dict[int, Array] = {}

    def index(self, points: Array) -> Array:
        """A point outside counts as on the border."""
        cells = np.minimum(
            np.maximum(np.floor((points - self.corner) / self.cell), 0), self.size - 1
        )
        return np.asarray(cells[:, 0] + cells[:, 1] * self.size[0], np.int64)

    def middles(self, cells: Array) -> Array:
        rows, columns = np.divmod(cells, self.size[0])
        middles: Array = self.corner + (np.column_stack([columns, rows]) + 0.5) * self.cell
        return middles

    def set_wall(self, row: int, pieces: Iterable[_Piece]) -> None:
        each = [
            self._under(points, radius) for points, radius, layer in pieces if self.mask & layer
        ]
        old, new = self._blocked.pop(row, _NONE), np.unique(np.concatenate([_NONE, *each]))
        if len(new):
            self._blocked[row] = new
        if not np.array_equal(old, new):
            self.walls[old] -= 1
            self.walls[new] += 1
            self._ways.clear()

    def _under(self, points: Array, radius: float) -> Array:
        """A convex piece overlaps a cell unless a side of either one parts them."""
        half = self.cell * (0.5 - _FLUSH)
        low, high = points.min(axis=0), points.max(axis=0)
        ends = self.index(np.array([low - radius - self.radius, high + radius + self.radius]))
        (bottom, top), (left, right) = np.divmod(ends, self.size[0])
        cells = (
            np.arange(bottom, top + 1)[:, None] * self.size[0] + np.arange(left, right + 1)
        ).ravel()
        middles = self.middles(cells)
        overlaps = ((middles + half > low - radius) & (middles - half < high + radius)).all(axis=1)
        nearest = np.full(len(cells), np.inf)
        for start, end in zip(points, np.roll(points, -1, axis=0), strict=True):
            (dx, dy), (x, y) = end - start, (middles - start).T
            squared = dx * dx + dy * dy
            if squared:
                reach = radius * math.sqrt(squared) + half * (abs(dx) + abs(dy))
                overlaps &= x * dy - y * dx < reach
            along = np.clip((x * dx + y * dy) / (squared or 1.0), 0, 1)
            nearest = np.minimum(nearest, (x - along * dx) ** 2 + (y - along * dy) ** 2)
        if len(points) == 1:
            overlaps = (
                np.square(np.maximum(abs(middles - points) - half, 0)).sum(axis=1) < radius * radius
            )
        under: Array = cells[
            overlaps | (np.sqrt(nearest) < radius + self.radius - _FLUSH * self.cell)
        ]
        return under

    def onward(self, goal: Vec2) -> Array:
        cell, count = self._free_beside(goal), len(self.walls)
        if cell not in self._ways:
            if len(self._ways) >= _REMEMBERED:
                del self._ways[next(iter(self._ways))]
            onward = self._ways[cell] = np.full(count, -1, np.int32)
            if not self.walls[cell]:
                scratch = np.empty(count), onward, np.empty((2, count), np.int32)
                load("stunecs.play.kernels").find_ways(
                    self.walls, int(self.size[0]), cell, *scratch
                )
        return self._ways[cell]

    def _free_beside(self, goal: Vec2) -> int:
        cell = int(self.index(np.array([goal]))[0])
        if not self.walls[cell]:
            return cell
        around = self.index(np.array(goal) + (np.indices((3, 3)).reshape(2, -1).T - 1) * self.cell)
        gaps = np.square(self.middles(around) - goal).sum(axis=1)
        return int(around[np.where(self.walls[around], np.inf, gaps).argmin()])


class _Grids(Resource):
    """The cells of each grid, which follow the colliders in O(changes)."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self._table = table = table_of(world)
        self._changed = table.watch(Mass, Parent, OnScreen, writes=(Collider, Position, Rotation))
        self._poses: dict[int, list[float]] = {}
        """Each wall's, by its row."""
        self._grids: dict[tuple[Any, ...], _Cells] = {}

    def cells(self, world: World, grid: NavGrid) -> _Cells:
        table, key = table_of(world), tuple(values_of(grid))
        is_wall, moving = table.cached(_walls, _DECIDING)
        changed = {row for row in moving if self._poses.get(row) != table[POSE][:, row].tolist()}
        if self._changed:
            rows = self._changed.take().tolist()
            changed.update(row for row in rows if row in is_wall or row in self._poses)
        for row in changed:
            self._poses.pop(row, None)
            if row in is_wall:
                self._poses[row] = table[POSE][:, row].tolist()
            for cells in self._grids.values():
                cells.set_wall(row, self._pieces(row))
        if key not in self._grids:
            live = {tuple(values_of(one)) for _, (one,) in world.query(NavGrid)}
            self._grids = {k: cells for k, cells in self._grids.items() if k in live}
            self._grids[key] = cells = _Cells(grid)
            for row in self._poses:
                cells.set_wall(row, self._pieces(row))
        return self._grids[key]

    def _pieces(self, row: int) -> Iterator[_Piece]:
        if row not in self._poses:
            return
        (x, y, angle), collider = self._poses[row], self._table.store(Collider).objects[row]
        for piece in pieces_of(collider.shape):
            if not setting_of(collider, piece.fixture, "sensor"):
                layer = setting_of(collider, piece.fixture, "layer")
                is_solid = bool(setting_of(collider, piece.fixture, "mask"))
                points = np.array([point.rotated(angle) for point in piece.points]) + (x, y)
                yield points, piece.radius, layer * is_solid


def _walls(table: Table, kinds: object) -> tuple[set[int], list[int]]:
    """Their rows, and those of them that a velocity may move."""
    rows = table.select_without((Collider, Position), _NO_WALLS)
    moves = table.store(Velocity).present[rows] | table.store(AngularVelocity).present[rows]
    return {*rows.tolist()}, rows[moves].tolist()
