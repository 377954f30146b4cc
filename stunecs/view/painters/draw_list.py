"""Rows kept in draw order between frames, so that a change restyles only its own rows."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from ...dynamics.components import Position
from ...ecs.resources import Resource, table_of
from ...play.graphics.sprites import BLENDS
from ...world import World
from ..canvas import Canvas
from ..instances import Batch
from ..records import HUD, Entry, Listed, Listing, Scene, records
from ..textures import PAGES
from .visibility import Visibility, clip_of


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
        self._instances = self._room = 0

    def _convert(self, rows: list[int]) -> bool:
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
            if self._convert(rows.tolist()) or scene is not self._scene:
                rows = np.arange(self._table.size, dtype=np.int64)
                self.listed, self._own = _listed(self._table.capacity), self._bundle()
            self._instances = self._style_kernel(scene, self.listed, self._own, rows)
            self._scene = scene
            self._changed.forget()  # only now, so that a refusal is made again
        return self._own

    def paint(self, canvas: Canvas) -> None:
        visibility = self._visibility
        columns = visibility.aim(canvas.view)
        own, scene, listed = self.restyle(), visibility.scene, self.listed
        if not self._instances:
            return
        room = max(self._instances, self._room)
        while True:
            poses, styles = np.empty((room, 4), np.float32), np.empty(room, self.style_dtype)
            z = np.empty(room)
            count, runs, faulty = self._fill_kernel(columns, scene, listed, own, poses, styles, z)
            if count <= room:
                break
            room = count  # repeated sprites have as many instances as the view takes
        if faulty >= 0:
            raise self.fault(faulty)
        self._room, start = count + count // 8, 0
        for end, row, kind, plane, filtered, back, front in listed.runs[:runs].tolist():
            stop, (page, blend) = int(end), divmod(int(kind), len(BLENDS))
            depth = back if back == front else z[start:stop]
            batch = Batch(poses[start:stop], styles[start:stop], depth)
            batch.page, batch.blend = PAGES.get(page) if page else None, BLENDS[blend]
            batch.filtered, batch.shader = filtered > 0, visibility.shaders.get(row)
            if plane == HUD and (owner := scene.owner.item(int(row))):
                batch.clip = clip_of(self._world, canvas.view, owner)
            canvas.add(batch, hud=plane == HUD)
            start = stop


def _listed(rows: int) -> Listed:
    order, seen, spare = np.zeros((3, rows), np.int64)
    z, depth = np.zeros((2, rows))
    poses, runs = np.zeros((rows, 4), np.float32), np.zeros((rows, 7))
    return Listed(
        records(Listing, 1), records(Entry, rows), z, order, seen, spare, depth, poses, runs
    )
