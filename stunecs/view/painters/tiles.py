"""The tiles that are in view."""

import math

import numpy as np

from ...dynamics.components import Position
from ...ecs.fields import Array
from ...ecs.resources import table_of
from ...play.graphics.colors import rgba
from ...play.graphics.tiles import ID_BITS, TileLayer, Tileset
from ...world import World
from ..canvas import Canvas
from ..instances import QUAD, Batch, faded
from ..viewport import Viewport
from .sprites import IMAGES, SHEET, frame_texels, sheet_record
from .visibility import Placement, by_plane, staging_of


def paint_tiles(world: World, canvas: Canvas) -> None:
    table = table_of(world)
    if TileLayer not in table.stores:
        return
    staging_of(world)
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
