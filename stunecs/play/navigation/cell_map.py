"""One grid's cells, and the searches across them that are kept for later."""

from __future__ import annotations

import math
from random import Random
from types import ModuleType
from typing import NamedTuple

import numpy as np

from ...ecs.errors import InvalidValueError
from ...ecs.fields import Array
from ...ecs.vector import Vec2
from ...native.loader import load
from ..records import AT_GOAL, BLOCKED, FLUSH, NO_WAY, Cells, Entry, WallPiece, new_cells
from ..solids import Slots

MAX_CELLS = 16_000_000

_KEPT_CELLS = 16_000_000  # in all of a grid's searches, at four bytes each
_FEWEST_KEPT, _MOST_KEPT = 16, 256  # searches
_MOST_CHANGES = 64  # of the walls that a search may miss before it is dropped
_OWNED_PIECE = np.dtype((np.void, WallPiece.dtype.itemsize + 8))


def _kernels() -> ModuleType:
    return load("stunecs.play.kernels")


class MapKey(NamedTuple):
    """The fields of a `NavGrid`."""

    bounds: tuple[float, float, float, float]
    cell: float
    radius: float
    mask: int

    def size(self) -> tuple[int, int]:
        """Columns and rows, with a blocked border."""
        left, bottom, right, top = self.bounds
        across, up = (side / self.cell for side in (right - left, top - bottom))
        if (across + 2) * (up + 2) > MAX_CELLS:
            raise InvalidValueError(f"a NavGrid has at most {MAX_CELLS:,} cells: make them larger")
        return math.ceil(across - FLUSH) + 2, math.ceil(up - FLUSH) + 2


class _Search:
    """The costs to one goal, as far as they have been needed."""

    def __init__(self, count: int, goals: Array) -> None:
        self.costs = np.zeros(count, np.int32)
        self.costs[goals] = AT_GOAL
        self.seeds = np.sort(goals + (AT_GOAL << 32))
        self.changes: list[Array] = []
        """The cells whose moves have changed since it was last used."""

    def mend(self, cells: Cells) -> None:
        changed, self.changes = np.concatenate(self.changes), []
        lost = cells.straights[: _kernels().mend(cells, self.costs, changed)]
        reached = changed[self.costs[changed] != 0]  # they may lead through a new opening
        again = (self.costs[reached].astype(np.int64) << 32) + reached
        seeds = np.sort(np.concatenate([self.seeds, lost, again]))
        self.seeds = seeds[np.diff(seeds, append=0) != 0]  # `np.unique` is slow to import

    def pause(self, cells: Cells) -> None:
        """Keep what is left in the queues, to go on from there."""
        seed, straight, diagonal, straights, diagonals = cells.search[0].tolist()
        if seed:
            left = cells.straights[straight:straights], cells.diagonals[diagonal:diagonals]
            self.seeds = np.sort(np.concatenate([self.seeds[seed:], *left]))


class CellMap:
    """Its answers depend on the walls alone, and never on what it was asked before."""

    def __init__(self, key: MapKey) -> None:
        self.key, (self._width, self._height) = key, key.size()
        self._corner = Vec2(*key.bounds[:2]) - (key.cell, key.cell)
        self._cells = new_cells(self._width, self._height, key.radius / key.cell)
        self._pieces = Slots(WallPiece.dtype)
        self._searches: dict[bytes, _Search] = {}
        room = _KEPT_CELLS // len(self._cells.moves)
        self._most_searches = min(max(room, _FEWEST_KEPT), _MOST_KEPT)
        self._dice = Random(0)
        across, up = np.arange(self._width), np.arange(self._height) * self._width
        border = np.concatenate([across, across + up[-1], up, up + across[-1]]).astype(np.int64)
        self._cells.marks[border] = BLOCKED
        _kernels().join_cells(self._cells, border)

    def replace_walls(self, rows: Array, pieces: Array, owners: Array) -> None:
        """Give those rows these (n, 9) pieces. Any that a row has already costs no cells."""
        pieces = (pieces - [*[*self._corner] * 4, 0.0]) / self.key.cell
        if len(old := self._pieces.of(rows)) and len(pieces):
            before = _as_keys(self._pieces.records[old].view(float), self._pieces.owners[old])
            after = _as_keys(pieces, owners)
            is_new, old = _not_among(after, before), old[_not_among(before, after)]
            pieces, owners = pieces[is_new], owners[is_new]
        if not (len(old) or len(pieces)):
            return
        marked = [self._mark(old, adding=False)]
        self._pieces.remove(old)
        new = self._pieces.add(pieces.view(WallPiece.dtype)[:, 0], owners)
        self._swap(pieces=self._pieces.records, owners=self._pieces.owners)
        marked.append(self._mark(new, adding=True))
        if count := _kernels().join_cells(self._cells, np.concatenate(marked)):
            changed = self._cells.straights[:count].copy()
            for goals, search in [*self._searches.items()]:
                search.changes.append(changed)
                if len(search.changes) > _MOST_CHANGES:
                    del self._searches[goals]

    def _mark(self, slots: Array, *, adding: bool) -> Array:
        """Returns the cells whose marks have changed."""
        most, entries = _kernels().count_cells_near(self._cells, slots), self._cells.entries
        needed = int(self._cells.layout[0]["live_entries"]) + most + 1
        if adding and needed > len(entries):
            self._swap(entries=np.zeros(needed + len(entries) // 2, Entry.dtype))
            self._cells.entries[: len(entries)] = entries
        changed = np.empty(most, np.int64)
        return changed[: _kernels().mark_cells(self._cells, slots, adding, changed)]

    def _swap(self, **arrays: Array) -> None:
        if any(self._cells.arrays[name] is not array for name, array in arrays.items()):
            self._cells = Cells(*(self._cells.arrays | arrays).values())

    def _in_cells(self, point: Vec2) -> complex:
        return complex(*(point - self._corner) / self.key.cell)

    def _middle(self, cell: int) -> Vec2:
        row, column = divmod(cell, self._width)
        return self._corner + Vec2(column + 0.5, row + 0.5) * self.key.cell

    def _search_for(self, goal: Vec2) -> tuple[bytes, _Search]:
        """It is taken out until `_keep`, so that an interrupted one is not used again."""
        cells = self._cells
        goals = cells.exits[: _kernels().find_goal(cells, self._in_cells(goal))]
        search = self._searches.pop(key := goals.tobytes(), None)
        if search and search.changes:
            search.mend(cells)
        return key, search or _Search(len(cells.moves), goals)

    def _keep(self, key: bytes, search: _Search) -> None:
        search.pause(self._cells)
        if len(self._searches) >= self._most_searches:
            # Always dropping the oldest would lose every search of a game with one goal too many.
            older_half = [*self._searches][: self._most_searches // 2]
            del self._searches[self._dice.choice(older_half)]
        self._searches[key] = search

    def is_free(self, point: Vec2) -> bool:
        place = self._in_cells(point)
        if not (0 <= place.real < self._width and 0 <= place.imag < self._height):
            return False
        return not self._cells.marks[int(place.real) + int(place.imag) * self._width] & BLOCKED

    def path(self, start: Vec2, goal: Vec2) -> list[Vec2] | None:
        cells, place, (key, search) = self._cells, self._in_cells(start), self._search_for(goal)
        first = _kernels().find_first_cell(cells, search.costs, search.seeds, place)
        self._keep(key, search)
        if first == NO_WAY:
            return None
        count = _kernels().find_turns(cells, search.costs, place, first) if first >= 0 else 0
        return [*map(self._middle, cells.straights[:count].tolist()), goal]

    def nearest(self, start: Vec2, point: Vec2) -> Vec2 | None:
        """The middle of the cell nearest to `point` that has a way to `start`."""
        cells, place, (key, search) = self._cells, self._in_cells(point), self._search_for(start)
        cell = _kernels().find_nearest_cell(cells, search.costs, search.seeds, place)
        self._keep(key, search)
        return None if cell == NO_WAY else self._middle(cell)

    def directions(self, points: Array, goal: Vec2) -> tuple[Array, Array]:
        """For (n, 2) points, unit vectors along their ways, and those ways' lengths in cells."""
        places = np.empty((len(points), 2))
        np.divide(points - self._corner, self.key.cell, out=places)
        directions, distances = np.empty((len(points), 2)), np.empty(len(points))
        key, search = self._search_for(goal)
        vectors = places.view(complex)[:, 0], directions.view(complex)[:, 0]
        _kernels().find_directions(self._cells, search.costs, search.seeds, *vectors, distances)
        self._keep(key, search)
        return directions, distances


def _as_keys(pieces: Array, owners: Array) -> list[bytes]:
    rows = np.column_stack([pieces.reshape(len(owners), -1), owners])
    keys: list[bytes] = np.ascontiguousarray(rows).view(_OWNED_PIECE)[:, 0].tolist()
    return keys


def _not_among(keys: list[bytes], others: list[bytes]) -> Array:
    return ~np.fromiter(map(set(others).__contains__, keys), bool, len(keys))
