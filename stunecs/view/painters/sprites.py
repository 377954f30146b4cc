"""Sprites, and the tiles in view, as one batch for each page of the atlas."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...dynamics.components import Position
from ...ecs.fields import Array
from ...ecs.resources import Resource, table_of
from ...play.assets import stamp
from ...play.fields import lanes
from ...play.graphics.colors import rgba
from ...play.graphics.looks import Parallax
from ...play.graphics.sprites import Sheet, Sprite, no_such_frame
from ...play.graphics.tiles import ID_BITS, TileLayer, Tileset
from ...world import World
from ..canvas import Canvas, Viewport
from ..instances import QUAD, SHRUNKEN, Atlas, Batch, faded
from .draw_list import DrawList, Instances
from .visibility import Numbers, Placement, by_plane, color_numbers, in_view, visibility_of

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
    page, left, top = IMAGES.spot(
        (sheet._path, stamp(sheet._path), sheet.transparent), sheet._pixels
    )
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


class SpritePainter(Resource):
    """Keeps the styles, which change far less often than the poses."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self._world, table = world, table_of(world)
        self._draw_list = DrawList(world, self._style, writes=(Sprite, Parallax))
        self._sheets = Numbers(table, Sprite, "image", sheet_record, SHEET)
        self._tints = color_numbers(table, Sprite, "tint")

    def paint(self, canvas: Canvas) -> None:
        view = canvas.view
        for placement, page, group in self._draw_list:
            poses = placement.poses(view, group["scale"])
            batch = Batch(poses, group["style"], group["z"], IMAGES.pages[page])
            batch.filtered = (view.unit if placement.hud else view.scale) < group[
                "crisp from"
            ].max()
            if group["repeated"].any():
                batch = _repeat_sideways(batch, group["repeated"], group["reach"], view)
            else:
                batch = batch[in_view(poses, group["reach"], view)]
            canvas.add(batch, hud=placement.hud)

    def _style(self, rows: Array) -> Iterator[tuple[int, Instances]]:
        rows = rows[table_of(self._world).store(Sprite).present[rows]]
        pages = self._sheets.by_row()["page"][rows]
        for page in np.unique(pages).tolist():
            yield page, self._instances(rows[pages == page])

    def _instances(self, rows: Array) -> Instances:
        table = table_of(self._world)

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
        return {
            "row": rows,
            "z": field("z"),
            "style": quads,
            "scale": field("scale"),
            "reach": (abs(x) + half_x + abs(y) + half_y).astype(np.float32),
            "repeated": lanes(table, Parallax, "repeat")[0, rows],
            # The fewest pixels per unit at which it needs no filtering.
            "crisp from": np.where(field("smooth"), np.inf, density / SHRUNKEN),
        }


def _repeat_sideways(batch: Batch, repeated: Array, reach: Array, view: Viewport) -> Batch:
    """The batch with enough copies of each repeated sprite to span the view."""
    wanted = repeated.copy()
    wanted[in_view(batch.poses, reach, view)] = True
    batch, repeated = batch[np.flatnonzero(wanted)], repeated[wanted]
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
    if Sprite in table_of(world).stores:
        SpritePainter.of(world).paint(canvas)


def paint_tiles(world: World, canvas: Canvas) -> None:
    table = table_of(world)
    if TileLayer not in table.stores:
        return
    visibility_of(world)
    for hud, rows in by_plane(world, table.select(TileLayer, Position)):
        for row, pose in zip(rows, Placement(world, rows, hud).poses(canvas.view), strict=True):
            layer = world.get(int(table.entities[row]), TileLayer)
            for batch in _batches(layer, pose, canvas.view, world.time):
                canvas.add(batch, hud=hud)


def _batches(layer: TileLayer, pose: Array, view: Viewport, time: float) -> list[Batch]:
    window = _cells_in_view(layer, pose, view)
    rows, columns = np.nonzero(layer.tiles[window] & ID_BITS)
    if not len(rows):
        return []
    rows, columns = rows + window[0].start, columns + window[1].start
    (sets, frames), ids = layer._resolve(rows, columns), layer.tiles[rows, columns]
    for number, tileset in enumerate(layer.tilesets):
        if tileset.animations:
            frames[sets == number] = _frames_now(tileset, time)[frames[sets == number]]
    sheets = np.array([sheet_record(tileset.sheet) for tileset in layer.tilesets], SHEET)[sets]  # type: ignore[arg-type]
    across, up, shift_x, shift_y = np.array([(*t.size, *t.offset) for t in layer.tilesets])[sets].T

    flip_x, flip_y, diagonal = (
        ids & bit != 0 for bit in (layer.FLIP_X, layer.FLIP_Y, layer.FLIP_DIAGONAL)
    )
    width, height = layer.cell
    across, up = np.where(diagonal, (up * height / width, across * width / height), (across, up))
    left, bottom = columns + shift_x, shift_y - rows - 1
    quads = np.zeros(len(rows), QUAD)
    quads["corners"] = np.column_stack([left, bottom + up, left + across, bottom]) * (
        2 * layer.cell
    )
    # After a diagonal flip, the picture's x runs down the screen.
    flip_x, flip_y = np.where(diagonal, (flip_y, flip_x), (flip_x, flip_y))
    quads["texels"] = frame_texels(sheets, frames, flip_x, flip_y)
    quads["tint"] = faded(np.array(rgba("TileLayer.tint", layer.tint)), layer.opacity)
    quads["flags"][:, 1] = diagonal
    poses = np.broadcast_to(pose, (len(rows), 4))
    pages = np.unique(sheets["page"]).tolist()
    return [Batch(poses, quads, layer.z, IMAGES.pages[p])[sheets["page"] == p] for p in pages]


def _cells_in_view(layer: TileLayer, pose: Array, view: Viewport) -> tuple[slice, slice]:
    x, y, angle, scale = pose.tolist()
    if not math.isfinite(x + y) or not scale:
        return slice(0, 0), slice(0, 0)
    corners = [complex(i * view.half.x - x, j * view.half.y - y) for i in (-1, 1) for j in (-1, 1)]
    local = np.array(corners) * np.exp(-1j * angle) / scale
    # A tile larger than its cell can be seen from this many cells away.
    spill = max((max(t.size) + max(map(abs, t.offset)) for t in layer.tilesets), default=1)
    spill *= max(layer.cell) / min(layer.cell)

    def span(cells: Array) -> slice:
        return slice(max(int(cells.min() - spill), 0), max(int(cells.max() + spill) + 1, 0))

    return span(-local.imag / layer.cell[1]), span(local.real / layer.cell[0])


def _frames_now(tileset: Tileset, time: float) -> Array:
    shown = np.arange(len(tileset.sheet))
    for tile, steps in tileset.animations:
        ends = np.cumsum([seconds for _, seconds in steps])
        shown[tile] = steps[np.searchsorted(ends, (time + 1e-9) % ends[-1], side="right")][0]
    return shown
