"""Rows kept in draw order between frames, so that a change restyles only its own rows."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from ...dynamics.components import Position
from ...ecs.fields import Array
from ...ecs.resources import Resource, table_of
from ...play.graphics.looks import SortByY
from ...play.graphics.sprites import BLENDS
from ...world import World
from ..canvas import Canvas
from ..instances import Batch
from ..records import HUD, Entry, Listed, Listing, Output, Scene, kernels, records
from ..textures import PAGES
from .visibility import Visibility, clip_of

_MOST_VIEWS = 16


class _Buffers:
    """One view's instances. Each frame writes over the last one's, where they differ."""

    def __init__(self, room: int, dtype: Any) -> None:
        poses, sources = np.empty((room, 4), np.float32), np.full(room, -1, np.int32)
        self.output, self.styles = Output(poses, np.empty(room), sources), np.empty(room, dtype)
        self.room = room
        self.runs: list[list[float]] | None = None
        """Those that `batches` were made for, if they can serve again."""
        self.batches: list[tuple[Batch, bool]] = []

    def forget(self) -> None:
        """Styles have changed, and the batches may hold pages that nothing else needs."""
        self.output.source.fill(-1)
        self.runs, self.batches = None, []


class DrawList(Resource):
    """Draws one kind of look. Styles change far less often than poses, so it keeps them."""

    scope = "derived"
    style_dtype: ClassVar[Any]

    # A subclass sets these.
    _style_kernel: Callable[..., int]
    _fill_kernel: Callable[..., tuple[int, int, int]]

    def __init__(self, world: World, *kinds: type, writes: tuple[type, ...]) -> None:
        """A row is styled again when it gains or loses one of `kinds`, or `writes` are written."""
        self._world, self._table = world, table_of(world)
        self._visibility = Visibility.of(world)
        self._changed = self._table.watch(Position, *kinds, writes=writes)
        self._scene: Scene | None = None
        self._instances = 0
        self._buffers: dict[int, _Buffers] = {}
        """For the main view, and for each viewport."""
        self._by_y, self._was_sorted = self._table.store(SortByY), False

    def _convert(self, rows: Array) -> bool:
        """Turn these rows' objects into numbers. Returns whether `_bundle` is out of date."""
        raise NotImplementedError

    def _bundle(self) -> Any:
        """The arrays that its kernels read and write."""
        raise NotImplementedError

    def fault(self, row: int) -> Exception:
        raise NotImplementedError

    def restyle(self) -> Any:
        """Take in what has changed, once the visibility is up to date. Returns the bundle."""
        scene = self._visibility.scene
        if self._changed or scene is not self._scene:
            rows = self._changed.peek()
            if self._convert(rows) or scene is not self._scene:
                rows = np.arange(self._table.size, dtype=np.int64)
                self.listed, self._own = _listed(self._table.capacity), self._bundle()
            self._instances = self._style_kernel(scene, self.listed, self._own, rows)
            self._scene = scene
            for buffers in self._buffers.values():
                buffers.forget()
            self._changed.forget()  # only now, so that a refusal is made again
        return self._own

    def paint(self, canvas: Canvas) -> None:
        visibility = self._visibility
        columns = visibility.aim(canvas.view)
        own, scene, listed = self.restyle(), visibility.scene, self.listed
        if not self._instances:
            return
        if self._by_y.count or self._was_sorted:
            kernels().sort_by_y(columns, scene, listed)
            self._was_sorted = self._by_y.count > 0
        buffers = self._buffers.get(canvas.view.owner) or self._make_room(canvas, self._instances)
        while True:
            arrays = buffers.output, buffers.styles
            count, runs, faulty = self._fill_kernel(columns, scene, listed, own, *arrays)
            if count <= buffers.room:
                break
            buffers = self._make_room(canvas, count)
        if faulty >= 0:
            raise self.fault(faulty)
        if (found := listed.runs[:runs].tolist()) != buffers.runs or visibility.shaders:
            self._make_batches(canvas, buffers, found)
        for batch, hud in buffers.batches:
            canvas.add(batch, hud=hud)

    def _make_room(self, canvas: Canvas, count: int) -> _Buffers:
        if len(self._buffers) > _MOST_VIEWS:
            self._buffers.clear()
        buffers = self._buffers[canvas.view.owner] = _Buffers(count + count // 2, self.style_dtype)
        return buffers

    def _make_batches(self, canvas: Canvas, buffers: _Buffers, runs: list[list[float]]) -> None:
        output, shaders, start = buffers.output, self._visibility.shaders, 0
        buffers.runs, buffers.batches = None if shaders else runs, []
        for end, row, kind, plane, back, front, filtered, owner in runs:
            stop, (page, blend) = int(end), divmod(int(kind), len(BLENDS))
            z = back if back == front else output.depths[start:stop]
            batch = Batch(output.poses[start:stop], buffers.styles[start:stop], z)
            batch.page, batch.blend = PAGES.get(page) if page else None, BLENDS[blend]
            batch.filtered, batch.shader = filtered > 0, shaders.get(int(row))
            if plane == HUD and owner:
                batch.clip, buffers.runs = clip_of(self._world, canvas.view, int(owner)), None
            buffers.batches.append((batch, plane == HUD))
            start = stop


def _listed(rows: int) -> Listed:
    header, entries, runs = records(Listing, 1), records(Entry, rows), np.zeros((rows, 8))
    return Listed(header, entries, *np.zeros((2, rows)), *np.zeros((3, rows), np.int64), runs)
