"""Which rows are shown, and where: what all kinds of look have in common."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from operator import is_not
from typing import Any

import numpy as np

from ...dynamics.components import Position
from ...dynamics.screen import ANCHORS, OnScreen
from ...ecs.fields import Array
from ...ecs.resources import Resource, table_of
from ...ecs.table import Table
from ...play.fields import lanes
from ...play.graphics import viewports
from ...play.graphics.colors import word_of
from ...play.graphics.looks import Hidden, Parallax, SortByY, shown_rows
from ...play.graphics.viewports import InViewport, screen_anchor
from ...play.hierarchy import Parent, generations, poses_within_step
from ...play.poses import Poses
from ...world import World
from ..instances import Clip
from ..projection import Viewport
from ..records import Scene, View, kernels, records
from .shading import shading_by_row

_FEW = 32


class Converted:
    """A field of objects, such as colours, as an array of numbers by row."""

    def __init__(
        self, table: Table, kind: type, name: str, convert: Callable[[Any], Any], dtype: Any
    ) -> None:
        """`convert` gives one item of `dtype`. It is given None for rows without the component."""
        self._table, self._field, self._convert = table, (kind, name), convert
        self._blank = np.array([convert(None)], np.dtype(dtype).base)
        self.array = self._blank[:0]
        self._store, self._was_used = table.store(kind), False
        self._table_arrays: object = None
        self._values: Array = np.empty(0, object)
        self.converted: Array = np.empty(0, object)
        """The object from which each row's numbers came."""

    def update(self, rows: Array) -> None:
        """Convert those of these rows that now hold another object."""
        if self._table_arrays is not self._table.view(_token):
            self._rebind()
        self._was_used = self._was_used or self._store.count > 0
        if not self._was_used:
            return
        values, converted = self._values, self.converted
        if len(rows) <= _FEW:
            for row in rows.tolist():
                if (value := values[row]) is not converted[row]:
                    self.array[row], converted[row] = self._convert(value), value
            return
        differs = map(is_not, values[rows].tolist(), converted[rows].tolist())
        if len(rows := rows[np.frombuffer(bytes(differs), bool)]):
            # Many rows share one object, as after spawn_many: convert each just once.
            fresh = values[rows]
            identities = np.fromiter(map(id, fresh.tolist()), np.uint64, len(rows))
            _, firsts, which = np.unique(identities, return_index=True, return_inverse=True)
            numbers = np.array([*map(self._convert, fresh[firsts])], self.array.dtype)
            _as_bytes(self.array)[rows], converted[rows] = _as_bytes(numbers).take(which), fresh

    def _rebind(self) -> None:
        table = self._table
        self._table_arrays, self._values = table.view(_token), lanes(table, *self._field)[0]
        if (known := len(self.array)) < table.capacity:
            array = np.zeros((table.capacity, *self._blank.shape[1:]), self._blank.dtype)
            if any(self._blank.tobytes()):
                array[:] = self._blank
            converted = np.empty(table.capacity, object)
            array[:known], converted[:known] = self.array, self.converted
            self.array, self.converted = array, converted


def _as_bytes(array: Array) -> Array:
    """Each row as one item, since NumPy copies records field by field."""
    return array.reshape(len(array), -1).view(f"V{array.nbytes // len(array)}")[:, 0]


def _token(table: Table) -> object:
    """With `table.view`, an object that is new whenever the table's arrays are."""
    return object()


class Numbers(Converted):
    """One that keeps itself up to date, in O(changes)."""

    def __init__(
        self, table: Table, kind: type, name: str, convert: Callable[[Any], Any], dtype: Any
    ) -> None:
        super().__init__(table, kind, name, convert, dtype)
        self._changed = table.watch(writes=(kind,))

    def by_row(self) -> Array:
        if self._changed or len(self.array) < self._table.capacity:
            self.update(self._changed.peek())
            self._changed.forget()
        return self.array


def color_numbers(table: Table, kind: type, name: str) -> Numbers:
    return Numbers(table, kind, name, lambda color: color or (0, 0, 0, 0), np.uint8)


def color_words(table: Table, kind: type, name: str) -> Converted:
    """Each colour as one number, with red in its lowest byte."""
    return Converted(table, kind, name, lambda color: word_of(color or ()), np.uint32)


class Visibility(Resource):
    """By row: whether it is shown, and where. Children take after their parents."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self._world, self._table = world, table_of(world)
        self._arranged = self._table.watch(Hidden, Parent, writes=(OnScreen, Parallax, InViewport))
        self._moved_children = self._table.watch(writes=(Parent,))
        self._moved_frames = self._table.watch(writes=(viewports.Viewport,))
        self._placed = self._table.watch(Position, SortByY)
        self._anchors = Numbers(
            self._table, OnScreen, "anchor", lambda name: ANCHORS[name or "center"], float
        )
        self.version = 0
        """It rises whenever a row may have appeared, gone or changed its plane."""
        self.shown: Array = np.empty(0, bool)
        self.hud: Array = np.empty(0, bool)
        self.distant: Array = np.empty(0, bool)
        """Whether it scrolls by a `Parallax`."""
        self.shaders: dict[int, Any] = {}
        """By row, for those that have one."""
        self._table_arrays: object = None
        self._view: Viewport | None = None
        self._poses: Poses
        self._in_frames: list[int] = []
        """The rows of the HUD that count from a viewport's frame."""
        self._frames: list[Any] | None = None

    def refresh(self) -> None:
        table = table_of(self._world)
        if self._table_arrays is not (arrays := table.view(_token)):
            self.scene = _scene(table)
            self._camera = self.scene.camera.view(np.uint8).data
            self._arrange()
            self._table_arrays = arrays
        elif self._arranged or (self._moved_children and self._has_new_parents()):
            self._arrange()
        elif not self._placed and len(self.shown) == table.size:
            return
        self.shown, self.hud, self.distant = self._flags[:, : table.size]
        self.version += 1
        self._placed.forget()

    def _has_new_parents(self) -> bool:
        """Most writes to a `Parent` only move the child."""
        parents, rows = lanes(self._table, Parent, "entity")[0], self._moved_children.take()
        return bool(np.count_nonzero(parents[rows] != self._parents[rows]))

    def _arrange(self) -> None:
        """For all rows that the table has room for, so that a plain spawn changes nothing here."""
        table, scene = self._table, self.scene
        eldest = scene.eldest
        eldest[:] = np.arange(table.capacity)
        for children, parents in generations(self._world):
            eldest[children] = eldest[parents]
        shown, hud, distant = self._flags = np.ones((3, table.capacity), bool)
        shown[: table.size] = shown_rows(self._world)
        hud[:], distant[:] = (table.store(kind).present[eldest] for kind in (OnScreen, Parallax))
        scene.plane[:] = shown.view(np.int8) << hud.view(np.int8)
        owners = lanes(table, InViewport, "entity")[0]
        scene.owner[:] = np.where(owners, owners, owners[eldest])
        scene.plain[:] = ~(distant | table.store(Parent).present) & (scene.owner == 0)
        scene.scroll[:] = 1.0
        if len(rows := distant.nonzero()[0]):
            scene.scroll[:, rows] = [lanes(table, Parallax, name)[0, eldest[rows]] for name in "xy"]
        rows = hud.nonzero()[0]
        scene.anchor[:, rows] = self._anchors.by_row()[eldest[rows]].T
        self._in_frames, self._frames = rows[owners[eldest[rows]] != 0].tolist(), None
        self._view = None
        self._parents = lanes(table, Parent, "entity")[0].copy()
        self._arranged.forget()
        self._moved_children.forget()

    def aim(self, view: Viewport) -> Poses:
        """Get `scene` ready for a picture, and give its poses. A view serves for one picture."""
        if view is self._view:
            return self._poses
        self.refresh()
        world = self._world
        self._poses = poses_within_step(world, view.alpha)
        _VIEW.pack_into(
            self._camera, 0, *view.centre, *view.half, view.unit, view.scale, view.alpha,
            view.size[1], view.pixel, view.owner,
        )  # fmt: skip
        if self._in_frames and (self._moved_frames or self._frames is None):
            self._anchor_in_frames()
        if (shaders := shading_by_row(world)) or self.shaders:
            self._number(shaders)
        self._view = view
        return self._poses

    def _anchor_in_frames(self) -> None:
        self._moved_frames.forget()
        table, scene = self._table, self.scene
        rows = table.select(viewports.Viewport)
        frames = [
            *lanes(table, viewports.Viewport, "frame")[0, rows],
            *table.entities[rows].tolist(),
        ]
        if frames != self._frames:
            self._frames = frames
            for row in self._in_frames:
                entity = int(table.entities[scene.eldest[row]])
                scene.anchor[:, row] = screen_anchor(self._world, entity)

    def _number(self, shaders: dict[int, Any]) -> None:
        """Neighbours that are shaded alike get one number, so that they can share a batch."""
        shading, number, last = self.scene.shading, 0, None
        shading[[*self.shaders]] = 0
        for row, shader in shaders.items():
            number, last = number + (shader != last), shader
            shading[row] = number
        self.shaders = dict(shaders)

    def owners(self, rows: Array) -> Array | None:
        """The only viewport that shows each of these rows, or 0. None if none has such."""
        return self.scene.owner[rows] if self._table.store(InViewport).count else None


_VIEW = View.struct()


def _scene(table: Table) -> Scene:
    rows = table.capacity
    (eldest, owner), shading = np.zeros((2, rows), np.int64), np.zeros(rows, np.int32)
    plain, borrowed = np.zeros((2, rows), bool)
    anchor, scroll = np.zeros((2, 2, rows))
    sorting = table.store(SortByY).present, lanes(table, SortByY, "offset")[0]
    placing = np.zeros(rows, np.int8), plain, eldest, owner, anchor, scroll
    return Scene(records(View, 1), *placing, *sorting, table.entities, shading, borrowed)


def visibility_of(world: World) -> Visibility:
    visibility = Visibility.of(world)
    visibility.refresh()
    return visibility


def scene_of(world: World, view: Viewport) -> Scene:
    """For a kernel that draws in this view."""
    (visibility := Visibility.of(world)).aim(view)
    return visibility.scene


class Placement:
    """Turns the poses of some rows into pixels. They are all in the world or all on the HUD."""

    def __init__(self, world: World, rows: Array, hud: bool) -> None:
        self._world, self._rows, self.hud = world, np.ascontiguousarray(rows, np.int64), hud

    def poses(self, view: Viewport) -> Array:
        """(n, 4) poses for a batch. Those that belong to another viewport are at NaN."""
        visibility, poses = Visibility.of(self._world), np.empty((len(self._rows), 4), np.float32)
        kernels().place_rows(visibility.aim(view), visibility.scene, self._rows, self.hud, poses)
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


def in_view(poses: Array, reach: Array, view: Viewport) -> slice | Array:
    """Which instances may be seen, given how far each reaches from its origin in local units."""
    margin = reach * poses[:, 3] + 16 * view.unit  # and its outline
    seen = (abs(poses[:, 0]) - margin < view.half.x) & (abs(poses[:, 1]) - margin < view.half.y)
    return slice(None) if seen.all() else np.flatnonzero(seen)
