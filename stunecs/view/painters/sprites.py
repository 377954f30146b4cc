"""Sprites, as one batch for each page of the atlas."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...dynamics.components import Position
from ...ecs.fields import Array
from ...play.fields import lanes
from ...play.looks import Parallax
from ...play.pictures import Sheet
from ...play.sprites import Sprite, no_such_frame
from ...world import World
from ..atlas import Atlas
from ..canvas import Canvas
from ..instances import QUAD, SHRUNKEN, Batch, faded
from ..viewport import Viewport
from .staging import Numbers, Placement, by_plane, color_numbers, in_view, staging_of

IMAGES = Atlas()
"""Every image drawn so far, by any world."""

SHEET = np.dtype(
    [(name, int) for name in ("page", "left", "top", "width", "height", "gap", "columns", "count")]
)
_MAX_REPEATS = 1000


def sheet_record(sheet: Sheet | None) -> tuple[int, ...]:
    """Where a sheet's frames are in the atlas, as a `SHEET`."""
    if sheet is None:
        return (0,) * len(SHEET.descr)
    columns, rows = sheet._grid
    page, left, top = IMAGES.spot((sheet._path, sheet.transparent), sheet._pixels)
    corner = left + sheet.margin, top + sheet.margin
    return page, *corner, sheet.width, sheet.height, sheet.spacing, columns, columns * rows


def frame_texels(sheets: Array, frames: Array, flip_x: Array, flip_y: Array) -> Array:
    """(n, 4): the texels at the left, top, right and bottom of each frame."""
    row, column = np.divmod(frames, sheets["columns"])
    width, height = sheets["width"], sheets["height"]
    left = sheets["left"] + column * (width + sheets["gap"])
    top = sheets["top"] + row * (height + sheets["gap"])
    sides = (width * flip_x, height * flip_y, width * ~flip_x, height * ~flip_y)
    return np.column_stack([a + b for a, b in zip((left, top, left, top), sides, strict=True)])


@dataclass
class _Group:
    placement: Placement
    batch: Batch
    scale: Array
    reach: Array
    repeated: Array
    crisp_from: float
    """The fewest pixels per unit at which no sprite needs filtering."""


class SpritePainter:
    """Keeps the styles, which change far less often than the poses."""

    def __init__(self, world: World) -> None:
        self._world, table = world, world._table
        self._changed = table.watch(writes=(Sprite,))
        self._sheets = Numbers(table, Sprite, "image", sheet_record, SHEET)
        self._tints = color_numbers(table, Sprite, "tint")
        self._staged = -1
        self._groups: list[_Group] = []

    def paint(self, canvas: Canvas) -> None:
        version = staging_of(self._world).version
        if self._changed or version != self._staged:
            self._groups = self._regroup()
            self._staged = version
            self._changed.clear()
        for group in self._groups:
            batch, view = group.batch, canvas.view
            batch.poses = group.placement.poses(view, group.scale)
            batch.filtered = (view.unit if group.placement.hud else view.scale) < group.crisp_from
            if group.repeated.any():
                batch = _repeat_sideways(batch, group.repeated, view)
            else:
                batch = batch[in_view(batch.poses, group.reach, view)]
            canvas.add(batch, hud=group.placement.hud)

    def _regroup(self) -> list[_Group]:
        world, table = self._world, self._world._table
        pages, z = self._sheets.by_row()["page"], lanes(table, Sprite, "z")[0]
        return [
            self._group(rows[pages[rows] == page], hud, page)
            for hud, rows in by_plane(world, table.select(Sprite, Position), z)
            for page in np.unique(pages[rows]).tolist()
        ]

    def _group(self, rows: Array, hud: bool, page: int) -> _Group:
        table = self._world._table

        def field(name: str, lane: int = 0) -> Any:
            return lanes(table, Sprite, name)[lane].take(rows)

        sheets, frames = self._sheets.by_row().take(rows), field("frame")
        for row in rows[frames >= sheets["count"]][:1]:
            sprite = table.store(Sprite).objects[row]
            raise no_such_frame(int(table.entities[row]), sprite.image, sprite.frame)
        aspect, width, height = sheets["width"] / sheets["height"], field("width"), field("height")
        height = np.where(height > 0, height, np.where(width > 0, width / aspect, 1.0))
        half_x, half_y = np.where(width > 0, width, height * aspect) / 2, height / 2
        flip_x, flip_y = field("flip_x"), field("flip_y")
        x, y = field("offset") * (1 - 2 * flip_x), field("offset", 1) * (1 - 2 * flip_y)

        quads = np.zeros(len(rows), QUAD)
        quads["corners"] = np.column_stack([x - half_x, y + half_y, x + half_x, y - half_y])
        quads["texels"] = frame_texels(sheets, frames, flip_x, flip_y)
        quads["tint"] = faded(self._tints.by_row().take(rows, axis=0), field("opacity"))
        quads["flags"][:, 0] = field("smooth")
        density = np.maximum(sheets["width"] / half_x, sheets["height"] / half_y) / 2
        density /= np.where(field("scale") > 0, field("scale"), np.inf)
        return _Group(
            Placement(self._world, rows, hud),
            Batch(np.empty(0), quads, field("z"), IMAGES.pages[page]),
            field("scale"),
            (abs(x) + half_x + abs(y) + half_y).astype(np.float32),
            lanes(table, Parallax, "repeat")[0, rows],
            np.inf if field("smooth").any() else density.max() / SHRUNKEN,
        )


def _repeat_sideways(batch: Batch, repeated: Array, view: Viewport) -> Batch:
    """The batch with enough copies of each repeated sprite to span the view."""
    corners, poses = batch.styles["corners"], batch.poses
    width = corners[:, 2] - corners[:, 0]
    pitch = np.maximum(width * poses[:, 3], 2 * view.half.x / _MAX_REPEATS)
    left = poses[:, 0] + corners[:, 0] * poses[:, 3]
    poses[:, 0] -= np.ceil((left + view.half.x) / pitch) * pitch * repeated
    counts = np.where(repeated, 2 * view.half.x // pitch + 2, 1).astype(int)
    owners = np.repeat(np.arange(len(counts)), counts)
    number = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
    copies = batch[owners]
    # Shifting corners, not poses, gives neighbours the very same side.
    for side, step in ((0, 0), (2, 1)):
        copies.styles["corners"][:, side] = corners[owners, 0] + (number + step) * width[owners]
    return copies


def paint_sprites(world: World, canvas: Canvas) -> None:
    if Sprite in world._table.stores:
        world._part(SpritePainter).paint(canvas)
