"""Which rows are shown, and where: what all kinds of look have in common."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from ...dynamics.components import Position
from ...dynamics.screen import ANCHORS, OnScreen
from ...ecs.fields import Array
from ...ecs.resources import Resource, table_of
from ...ecs.table import Table, as_slice
from ...play.fields import lanes
from ...play.graphics import viewports
from ...play.graphics.looks import Hidden, Parallax, SortByY, shown_rows
from ...play.graphics.sprites import BLENDS
from ...play.graphics.viewports import InViewport, screen_anchor
from ...play.hierarchy import Parent, drawn_pose, generations
from ...world import World
from ..canvas import Canvas
from ..instances import Batch, Clip
from ..projection import Viewport
from ..textures import PAGES
from .shading import shading_by_row

_FEW = 8


class Numbers:
    """A field of objects, such as colours, kept as an array of numbers in O(changes)."""

    def __init__(
        self, table: Table, kind: type, name: str, convert: Callable[[Any], Any], dtype: Any
    ) -> None:
        """`convert` gives one item of `dtype`. It is given None for rows without the component."""
        self._table, self._field, self._convert = table, (kind, name), convert
        self._changed = table.watch(writes=(kind,))
        self._blank = np.array([convert(None)], np.dtype(dtype).base)
        self._array = self._blank[:0]

    def by_row(self) -> Array:
        if missing := self._table.capacity - len(self._array):
            self._array = np.concatenate([self._array, np.repeat(self._blank, missing, axis=0)])
        if self._changed:
            rows = self._changed.take()
            values = lanes(self._table, *self._field)[0, rows]
            if len(rows) > _FEW:
                # Many rows share one object, as after spawn_many: convert each just once.
                identities = np.fromiter(map(id, values), np.uint64, len(rows))
                _, firsts, which = np.unique(identities, return_index=True, return_inverse=True)
                self._array[rows] = self._converted(values[firsts]).take(which, axis=0)
            elif len(rows):
                self._array[rows] = self._converted(values)
        return self._array

    def _converted(self, values: Array) -> Array:
        return np.array([*map(self._convert, values)], self._array.dtype)


def color_numbers(table: Table, kind: type, name: str) -> Numbers:
    return Numbers(table, kind, name, lambda color: color or (0, 0, 0, 0), np.uint8)


class Visibility(Resource):
    """By row: whether it is shown, and whether on the HUD. Children take after their parents."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self._world, self._table = world, table_of(world)
        self._changed = self._table.watch(
            Position, Hidden, SortByY, writes=(OnScreen, Parallax, Parent, InViewport)
        )
        self._anchors = Numbers(
            self._table, OnScreen, "anchor", lambda name: ANCHORS[name or "center"], float
        )
        self.version = 0
        self.shown: Array = np.empty(0, bool)
        self.hud: Array = np.empty(0, bool)
        self.distant: Array = np.empty(0, bool)
        """Whether it scrolls by a `Parallax`."""
        self._ancestors: Array = np.empty(0, int)

    def refresh(self) -> None:
        table = table_of(self._world)
        if not self._changed and len(self.shown) == table.size:
            return
        self.hud, self.distant = table.mask(OnScreen), table.mask(Parallax)
        self._ancestors = np.empty(0, int)
        for children, parents in generations(self._world):
            if not len(self._ancestors):
                self._ancestors = np.arange(table.size)
            for inherited in (self.hud, self.distant, self._ancestors):
                inherited[children] = inherited[parents]
        self.shown = shown_rows(self._world)
        self.version += 1
        self._changed.clear()

    def anchors(self, rows: Array) -> Array:
        """(2, n): where on the screen these rows of the HUD count from."""
        eldest, table = self._eldest(rows), self._table
        anchors = self._anchors.by_row()[eldest]
        for place in np.flatnonzero(table.store(InViewport).present[eldest]).tolist():
            anchors[place] = screen_anchor(self._world, int(table.entities[eldest[place]]))
        return anchors.T

    def owners(self, rows: Array) -> Array | None:
        """The only viewport that shows each of these rows, or 0. None if none has such."""
        if not self._table.store(InViewport).count:
            return None
        owners = lanes(self._table, InViewport, "entity")[0]
        found: Array = np.where(owners[rows], owners[rows], owners[self._eldest(rows)])
        return found

    def depths(self, rows: Array, z: Array, view: Viewport) -> Array | None:
        """`z` for those that are sorted by y, raised by under a half. None if there are none."""
        if not self._table.store(SortByY).count:
            return None
        is_sorted = self._table.store(SortByY).present
        leaders = np.where(is_sorted[rows], rows, self._eldest(rows))
        y = drawn_pose(self._world, leaders, view.alpha)[1] - view.centre.y
        y = (y + lanes(self._table, SortByY, "offset")[0, leaders]) * view.scale / view.size[1]
        depths: Array = z + is_sorted[leaders] * (0.25 - np.arctan(y) / 7)
        return depths

    def scroll(self, rows: Array) -> Array:
        """(2, n): these rows' shares of the camera's motion."""
        eldest = self._eldest(rows)
        shares = [lanes(self._table, Parallax, name)[0, eldest] for name in "xy"]
        return np.where(self.distant[rows], shares, 1.0)

    def _eldest(self, rows: Array) -> Array:
        return self._ancestors[rows] if len(self._ancestors) else rows


def visibility_of(world: World) -> Visibility:
    visibility = Visibility.of(world)
    visibility.refresh()
    return visibility


class Placement:
    """Turns the poses of some rows into pixels. They are all in the world or all on the HUD."""

    def __init__(self, world: World, rows: Array, hud: bool) -> None:
        self._world, self.hud, self._listed = world, hud, rows
        self._rows = as_slice(rows) if (rows[1:] - rows[:-1] == 1).all() else rows
        self.refresh_anchors()

    def refresh_anchors(self) -> None:
        """Look up the anchors and the parallax again."""
        visibility, rows = Visibility.of(self._world), self._listed
        self._anchor = visibility.anchors(rows) if self.hud else None
        self._owners = visibility.owners(rows)
        self._distant = np.flatnonzero(visibility.distant[self._rows])
        self._scroll = visibility.scroll(rows[self._distant]) if len(self._distant) else None

    def poses(self, view: Viewport, scale: Array | float = 1.0) -> Array:
        """(n, 4) poses for a batch. Far places lose no precision, since the camera goes first."""
        pose = drawn_pose(self._world, self._rows, view.alpha)
        place, zoom = pose[:2], view.unit if self.hud else view.scale
        if self._owners is not None and self.hud:
            self.refresh_anchors()  # a viewport's frame may have moved
        elif self._owners is not None:
            place[:, (self._owners != 0) & (self._owners != view.owner)] = np.nan
        if self._anchor is not None:
            place += self._anchor * np.array(view.half / zoom)[:, None]
        elif self._scroll is None:
            place -= np.array(view.centre)[:, None]
        else:
            centre = np.array(view.centre)[:, None]
            distant = place[:, self._distant] - self._scroll * centre
            place -= centre
            place[:, self._distant] = distant
        poses = np.empty((len(self._listed), 4), np.float32)
        with np.errstate(over="ignore"):
            place *= zoom
            for lane, values in enumerate((*pose, scale * zoom)):
                poses[:, lane] = values
        return poses


def clip_of(world: World, view: Viewport, owner: int) -> Clip | None:
    """The frame of the entity's `Viewport`, which that one's HUD stays in, if it has one."""
    if not world.has(owner, viewports.Viewport):
        return None
    middle, half = viewports.area_of(world.get(owner, viewports.Viewport), view.half)
    return (*(middle - half), *(middle + half))


def by_plane(world: World, rows: Array) -> Iterator[tuple[bool, Array]]:
    """The rows that are shown, for the world and for the HUD, in the order given."""
    visibility = Visibility.of(world)
    rows = rows[visibility.shown[rows]]
    for hud in (False, True):
        chosen = rows[visibility.hud[rows] == hud]
        if len(chosen):
            yield hud, chosen


def add_in_order(
    world: World, canvas: Canvas, batch: Batch, rows: Array, kinds: Array, hud: bool
) -> None:
    """Sort it by y, and add each run of one kind: page * len(BLENDS) + blend."""
    if not len(rows):
        return
    if (depths := Visibility.of(world).depths(rows, np.asarray(batch.z), canvas.view)) is not None:
        order, batch.z = np.argsort(depths, kind="stable"), depths
        batch, kinds, rows = batch[order], kinds[order], rows[order]
    cuts = [0, *(np.flatnonzero(kinds[1:] != kinds[:-1]) + 1).tolist(), len(kinds)]
    if by_row := shading_by_row(world):
        shaders = [*map(by_row.get, rows.tolist())]
        cuts = sorted({*cuts, *(n for n in range(1, len(rows)) if shaders[n] != shaders[n - 1])})
    for start, stop in pairwise(cuts):
        run, (page, blend) = batch[start:stop], divmod(int(kinds[start]), len(BLENDS))
        run.page, run.blend = PAGES.get(page), BLENDS[blend]
        run.shader = by_row.get(int(rows[start]))
        canvas.add(run, hud=hud)


def in_view(poses: Array, reach: Array, view: Viewport) -> slice | Array:
    """Which instances may be seen, given how far each reaches from its origin in local units."""
    margin = reach * poses[:, 3] + 16 * view.unit  # and its outline
    seen = (abs(poses[:, 0]) - margin < view.half.x) & (abs(poses[:, 1]) - margin < view.half.y)
    return slice(None) if seen.all() else np.flatnonzero(seen)
