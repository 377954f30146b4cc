"""Sprites, as a batch for each run of them that shares a page."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...ecs.fields import Array
from ...ecs.resources import Resource, table_of
from ...play.fields import lanes
from ...play.graphics.looks import Parallax
from ...play.graphics.sprites import (
    BLENDS,
    Sheet,
    Sprite,
    framing,
    layout_of,
    no_such_frame,
    picture_of,
)
from ...world import World
from ..canvas import Canvas
from ..instances import QUAD, SHRUNKEN, Batch, faded
from ..projection import Viewport
from ..textures import spot_of
from .draw_list import DrawList, Instances
from .visibility import (
    Numbers,
    add_in_order,
    color_numbers,
    in_view,
)

_WAYS = ("repeat", 1), ("repeat_y", 2)
SHEET = np.dtype(
    [(name, int) for name in ("page", "left", "top", "width", "height", "gap", "columns", "count")]
)
_MAX_REPEATS = 1000, 300


def sheet_record(sheet: Sheet | None) -> tuple[int, ...]:
    """Where a sheet's frames are in the atlas, as a `SHEET`."""
    if sheet is None:
        return (0,) * len(SHEET.descr)
    (page, x, y), (left, top, *rest) = spot_of(sheet), layout_of(sheet)
    return page, x + left, y + top, *rest


def unpack(records: Array, sheets: Any, frames: Array) -> None:
    """Give each record of a packed sheet the box of its own frame, as if that were the only one."""
    for index in np.flatnonzero(records["columns"] == 0).tolist():
        (_, x, y), boxes = spot_of(sheets[index]), picture_of(sheets[index]).boxes
        left, top, width, height = boxes[frames[index]].tolist()
        records[["left", "top", "width", "height", "columns"]][index] = (
            x + left,
            y + top,
            width,
            height,
            1,
        )
        frames[index] = 0


def frame_texels(sheets: Array, frames: Array, flip_x: Array, flip_y: Array) -> Array:
    """(n, 4): the texels at the left, top, right and bottom of each frame."""
    row, column = np.divmod(frames, sheets["columns"])
    width, height = sheets["width"], sheets["height"]
    left = sheets["left"] + column * (width + sheets["gap"])
    top = sheets["top"] + row * (height + sheets["gap"])
    x, y = width * flip_x, height * flip_y
    return np.array([left + x, top + y, left + width - x, top + height - y]).T


class SpritePainter(Resource):
    """Keeps the styles, which change far less often than the poses."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self._world, table = world, table_of(world)
        self._draw_list = DrawList(world, self._style, writes=(Sprite, Parallax))
        self._sheets = Numbers(table, Sprite, "image", sheet_record, SHEET)
        self._tints = color_numbers(table, Sprite, "tint")
        self._flashes = color_numbers(table, Sprite, "flash")
        self._blends = Numbers(
            table, Sprite, "blend", lambda name: BLENDS.index(name or "normal"), int
        )

    def paint(self, canvas: Canvas) -> None:
        view = canvas.view
        for placement, group in self._draw_list:
            poses = placement.poses(view, group["scale"])
            batch = Batch(poses, group["style"], group["z"])
            zoom = view.unit if placement.hud else view.scale
            batch.filtered = zoom < group["crisp from"].max()
            seen = in_view(poses, group["reach"], view)
            if group["repeated"].any():
                batch, seen = _repeated(batch, group["repeated"], seen, view)
            else:
                batch = batch[seen]
            rows, kinds = group["row"][seen], group["kind"][seen]
            add_in_order(self._world, canvas, batch, rows, kinds, placement.hud)

    def _style(self, rows: Array) -> Instances | None:
        if not len(rows := rows[table_of(self._world).store(Sprite).present[rows]]):
            return None
        table = table_of(self._world)

        def field(name: str, lane: int = 0) -> Any:
            return lanes(table, Sprite, name)[lane].take(rows)

        sheets, frames = self._sheets.by_row().take(rows), field("frame")
        for row in rows[frames >= sheets["count"]][:1]:
            sprite = table.store(Sprite).objects[row]
            raise no_such_frame(int(table.entities[row]), sprite.image, sprite.frame)
        packed = np.flatnonzero(sheets["columns"] == 0)
        if len(packed):
            picked = (field(name)[packed].tolist() for name in ("image", "frame", "_basis"))
            across, down, right, up = np.array([*map(framing, *picked)], float).T
        unpack(sheets, field("image"), frames)
        aspect, width, height = sheets["width"] / sheets["height"], field("width"), field("height")
        if len(packed):
            aspect[packed] = across / down
        height = np.where(height > 0, height, np.where(width > 0, width / aspect, 1.0))
        half_x, half_y = np.where(width > 0, width, height * aspect) / 2, height / 2
        x, y = field("offset"), field("offset", 1)
        if len(packed):  # each frame has its own size and pivot
            x[packed] += 2 * half_x[packed] * right / across
            y[packed] += 2 * half_y[packed] * up / down
            half_x[packed] *= sheets["width"][packed] / across
            half_y[packed] *= sheets["height"][packed] / down
        flip_x, flip_y = field("flip_x"), field("flip_y")
        x, y = x * (1 - 2 * flip_x), y * (1 - 2 * flip_y)

        quads = np.zeros(len(rows), QUAD)
        quads["corners"] = np.array([x - half_x, y + half_y, x + half_x, y - half_y]).T
        quads["corners"] *= np.array([field("stretch"), field("stretch", 1)] * 2).T
        red, green, blue, flash = self._flashes.by_row().take(rows, axis=0).T.astype(np.uint32)
        mixed = (red >> 3) << 19 | (green >> 2) << 13 | (blue >> 3) << 8 | flash << 24
        quads["texels"] = frame_texels(sheets, frames, flip_x, flip_y)
        quads["tint"] = faded(self._tints.by_row().take(rows, axis=0), field("opacity"))
        quads["flags"] = (mixed | field("smooth")).astype("<u4").view(np.uint8).reshape(-1, 4)
        density = np.maximum(sheets["width"] / half_x, sheets["height"] / half_y) / 2
        density /= np.where(field("scale") > 0, field("scale"), np.inf)
        return {
            "row": rows,
            "z": field("z"),
            "style": quads,
            "scale": field("scale"),
            "reach": 2 * np.abs(quads["corners"]).max(axis=1),
            "kind": len(BLENDS) * sheets["page"] + self._blends.by_row().take(rows),
            "repeated": sum(lanes(table, Parallax, name)[0, rows] * bit for name, bit in _WAYS),
            # The fewest pixels per unit at which it needs no filtering.
            "crisp from": np.where(field("smooth") | (flash > 0), np.inf, density / SHRUNKEN),
        }


def _repeated(batch: Batch, ways: Array, seen: Any, view: Viewport) -> tuple[Batch, Array]:
    """With enough copies of each repeated sprite to span the view, and what each is a copy of."""
    wanted = (ways > 0) & np.isfinite(batch.poses[:, 0])
    wanted[seen] = True
    sources = np.flatnonzero(wanted)
    batch = batch[sources]
    for axis, (low, high) in enumerate(((0, 2), (3, 1))):
        if not (repeats := ways[sources] >> axis & 1).any():
            continue
        corners, poses, half = batch.styles["corners"], batch.poses, view.half[axis]
        size = corners[:, high] - corners[:, low]
        pitch = np.maximum(size * poses[:, 3], 2 * half / _MAX_REPEATS[axis])
        edge = poses[:, axis] + corners[:, low] * poses[:, 3]
        poses[:, axis] -= np.ceil((edge + half) / pitch) * pitch * repeats
        counts = np.where(repeats, 2 * half // pitch + 2, 1).astype(int)
        owners = np.repeat(np.arange(len(counts)), counts)
        number = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
        batch, sources = batch[owners], sources[owners]
        # Shifting corners, not poses, gives neighbours the very same side.
        for side, step in ((low, 0), (high, 1)):
            batch.styles["corners"][:, side] = corners[owners, low] + (number + step) * size[owners]
    return batch, sources


def paint_sprites(world: World, canvas: Canvas) -> None:
    if Sprite in table_of(world).stores:
        SpritePainter.of(world).paint(canvas)
