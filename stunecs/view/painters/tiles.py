"""The tiles in view."""

from __future__ import annotations

import math
from itertools import pairwise
from typing import Any

import numpy as np

from ...dynamics.components import Position
from ...ecs.fields import Array
from ...ecs.resources import table_of
from ...play.graphics.colors import rgba
from ...play.graphics.tiles import ID_BITS, TURN_120, TileLayer, Tileset, cells_near, in_draw_order
from ...world import World
from ..canvas import Canvas, Viewport
from ..instances import QUAD, Batch, faded
from ..textures import PAGES
from .sprites import SHEET, frame_texels, sheet_record, unpack
from .visibility import Placement, by_plane, visibility_of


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
    x, y = layer.lattice.corners(rows, columns)
    order = in_draw_order(layer.lattice, rows, columns)
    rows, columns, x, y = (one[order] for one in (rows, columns, x, y))
    (sets, frames), ids = layer._resolve(rows, columns), layer.tiles[rows, columns]
    for number, tileset in enumerate(layer.tilesets):
        if tileset.animations:
            frames[sets == number] = _frames_now(tileset, time)[frames[sets == number]]
    sources: Any = np.fromiter((tileset.sheet for tileset in layer.tilesets), object)
    sheets = np.array([*map(sheet_record, sources)], SHEET)[sets]
    unpack(sheets, sources[sets], frames)
    across, up, shift_x, shift_y = np.array([(*t.size, *t.offset) for t in layer.tilesets])[sets].T

    flip_x, flip_y, diagonal = (
        ids & bit != 0 for bit in (layer.FLIP_X, layer.FLIP_Y, layer.FLIP_DIAGONAL)
    )
    is_hexagonal = layer.lattice.orientation == "hexagonal"  # where those bits mean turns
    turns, diagonal = (
        is_hexagonal * (diagonal + 2 * (ids & TURN_120 != 0)),
        diagonal & (not is_hexagonal),
    )
    width, height = layer.cell
    across, up = np.where(diagonal, (up * height / width, across * width / height), (across, up))
    left, bottom = x + shift_x, shift_y - y - 1
    corners = np.column_stack([left, bottom + up, left + across, bottom]) * (2 * layer.cell)
    poses = np.broadcast_to(pose, (len(rows), 4))
    if turns.any():
        middles, poses = (corners[:, :2] + corners[:, 2:]) / 2, poses.copy()
        shift = middles.view(complex) * np.exp(1j * float(pose[2])) * float(pose[3])
        poses[:, :2], poses[:, 2] = pose[:2] + shift.view(float), pose[2] - turns * math.pi / 3
        corners -= np.tile(middles, 2)
    quads = np.zeros(len(rows), QUAD)
    quads["corners"] = corners
    # After a diagonal flip, the picture's x runs down the screen.
    flip_x, flip_y = np.where(diagonal, (flip_y, flip_x), (flip_x, flip_y))
    quads["texels"] = frame_texels(sheets, frames, flip_x, flip_y)
    quads["tint"] = faded(np.array(rgba("TileLayer.tint", layer.tint)), layer.opacity)
    quads["flags"][:, 0] = 2 * diagonal
    pages = sheets["page"]
    if layer.lattice.orientation == "orthogonal" and all(_fits(one) for one in layer.tilesets):
        order = np.argsort(pages, kind="stable")  # none overlap, so the fewest runs will do
        poses, quads, pages = poses[order], quads.take(order), pages[order]
    cuts = [0, *(np.flatnonzero(np.diff(pages)) + 1).tolist(), len(pages)]
    return [
        Batch(poses[start:stop], quads[start:stop], layer.z, PAGES[pages[start]], layer.blend)
        for start, stop in pairwise(cuts)
    ]


def _fits(tileset: Tileset) -> bool:
    return (*tileset.size, *tileset.offset) == (1, 1, 0, 0)


def _cells_in_view(layer: TileLayer, pose: Array, view: Viewport) -> tuple[slice, slice]:
    x, y, angle, scale = pose.tolist()
    if not math.isfinite(x + y) or not scale:
        return slice(0, 0), slice(0, 0)
    corners = [complex(i * view.half.x - x, j * view.half.y - y) for i in (-1, 1) for j in (-1, 1)]
    local = np.array(corners) * np.exp(-1j * angle) / scale
    # A tile larger than its cell can be seen from this many cells away.
    spill = max((max(t.size) + max(map(abs, t.offset)) for t in layer.tilesets), default=1)
    spill *= max(layer.cell) / min(layer.cell)

    spills = spill * np.array([[-1 - 1j], [-1 + 1j], [1 - 1j], [1 + 1j]])
    places = local.real / layer.cell[0] - 1j * local.imag / layer.cell[1] + spills
    rows, columns = cells_near(layer.lattice, places.real, places.imag)

    slack = int(layer.lattice.orientation != "orthogonal")

    def span(cells: Array) -> slice:
        return slice(max(int(cells.min()) - slack, 0), max(int(cells.max()) + 1 + slack, 0))

    return span(rows), span(columns)


def _frames_now(tileset: Tileset, time: float) -> Array:
    shown = np.arange(len(tileset.sheet))
    for tile, steps in tileset.animations:
        ends = np.cumsum([seconds for _, seconds in steps])
        shown[tile] = steps[np.searchsorted(ends, (time + 1e-9) % ends[-1], side="right")][0]
    return shown
