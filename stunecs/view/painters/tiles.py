"""The tiles in view."""

from __future__ import annotations

import cmath
import math
from bisect import bisect_right
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, cast
from weakref import WeakKeyDictionary

import numpy as np

from ...dynamics.components import Position
from ...ecs.fields import Array
from ...ecs.resources import table_of
from ...play.graphics.colors import rgba
from ...play.graphics.sprites import Sheet
from ...play.graphics.tiles import ID_BITS, TURN_120, TileLayer, Tileset, cells_near, in_draw_order
from ...world import World
from ..canvas import Canvas
from ..instances import QUAD, Batch, faded
from ..projection import Viewport
from ..textures import PAGES
from .sprites import SHEET, frame_texels, sheet_record, unpack
from .visibility import Placement, by_plane, visibility_of


class _Quads(NamedTuple):
    """The tiles in a window of cells, wherever the layer is."""

    styles: Array
    runs: list[tuple[slice, int]]
    """Those that share a page, and its number."""
    turned: tuple[Array, Array] | None
    """If any hexagon is turned: each tile's middle, and its sixths of a turn."""


_CORNERS = (-1, -1), (-1, 1), (1, -1), (1, 1)
_MOST_VIEWS = 16
# For each layer and viewport: the last quads, and all that they were made from.
_kept: WeakKeyDictionary[TileLayer, dict[int, tuple[Any, _Quads | None]]] = WeakKeyDictionary()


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
    sheets = [sheet_record(cast(Sheet, tileset.sheet)) for tileset in layer.tilesets]
    playing = [_frames_now(tileset, time) for tileset in layer.tilesets]
    look = [*layer.cell], rgba("TileLayer.tint", layer.tint), layer.opacity, layer.lattice
    cells = layer.tiles[window]
    key = window, cells.shape, cells.tobytes(), [*layer.tilesets], sheets, playing, look
    kept = _kept.setdefault(layer, {})
    if view.owner not in kept or kept[view.owner][0] != key:
        if len(kept) > _MOST_VIEWS:
            kept.clear()
        kept[view.owner] = key, _quads(layer, window, np.array(sheets, SHEET), playing)
    if (quads := kept[view.owner][1]) is None:
        return []
    poses = pose[None].repeat(len(quads.styles), axis=0)
    if quads.turned:
        middles, turns = quads.turned
        shift = middles.view(complex) * np.exp(1j * float(pose[2])) * float(pose[3])
        poses[:, :2], poses[:, 2] = pose[:2] + shift.view(float), pose[2] - turns * math.pi / 3
    return [
        Batch(poses[run], quads.styles[run], layer.z, PAGES[page], layer.blend)
        for run, page in quads.runs
    ]


def _quads(
    layer: TileLayer, window: tuple[slice, slice], sheets: Array, playing: list[dict[int, int]]
) -> _Quads | None:
    rows, columns = np.nonzero(layer.tiles[window] & ID_BITS)
    if not len(rows):
        return None
    rows, columns = rows + window[0].start, columns + window[1].start
    x, y = layer.lattice.corners(rows, columns)
    order = in_draw_order(layer.lattice, rows, columns)
    rows, columns, x, y = (one[order] for one in (rows, columns, x, y))
    (sets, frames), ids = layer._resolve(rows, columns), layer.tiles[rows, columns]
    for number, tileset in enumerate(layer.tilesets):
        if tileset.animations:
            shown = np.arange(len(tileset.sheet))
            shown[[*playing[number]]] = [*playing[number].values()]
            frames[sets == number] = shown[frames[sets == number]]
    sources: Any = np.fromiter((tileset.sheet for tileset in layer.tilesets), object)
    sheets = sheets[sets]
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
    turned = None
    if turns.any():
        turned = (middles := (corners[:, :2] + corners[:, 2:]) / 2), turns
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
        quads, pages = quads.take(order), pages[order]
    cuts = [0, *(np.flatnonzero(np.diff(pages)) + 1).tolist(), len(pages)]
    runs = [(slice(start, stop), int(pages[start])) for start, stop in pairwise(cuts)]
    return _Quads(quads, runs, turned)


def _fits(tileset: Tileset) -> bool:
    return (*tileset.size, *tileset.offset) == (1, 1, 0, 0)


def _cells_in_view(layer: TileLayer, pose: Array, view: Viewport) -> tuple[slice, slice]:
    x, y, angle, scale = pose.tolist()
    if not math.isfinite(x + y) or not scale:
        return slice(0, 0), slice(0, 0)
    turn, (right, top), (width, height) = cmath.rect(1 / scale, -angle), view.half, layer.cell
    local = [complex(i * right - x, j * top - y) * turn for i, j in _CORNERS]
    # A tile larger than its cell can be seen from this many cells away.
    spill = max((max(t.size) + max(map(abs, t.offset)) for t in layer.tilesets), default=1)
    spill *= max(layer.cell) / min(layer.cell)
    slack = int(layer.lattice.orientation != "orthogonal")

    def span(across: float, down: float) -> slice:
        """Of the number that grows by this much for each cell across and down."""
        cells = [across * one.real / width - down * one.imag / height for one in local]
        reach = spill * (abs(across) + abs(down))
        first, last = int(min(cells) - reach) - slack, int(max(cells) + reach) + slack
        return slice(max(first, 0), max(last + 1, 0))

    rows, columns = map(span, cells_near(layer.lattice, 1, 0), cells_near(layer.lattice, 0, 1))
    return rows, columns


def _frames_now(tileset: Tileset, time: float) -> dict[int, int]:
    """The frame that stands for each animated one."""
    shown = {}
    for tile, steps in tileset.animations:
        ends = [*accumulate(seconds for _, seconds in steps)]
        shown[tile] = steps[bisect_right(ends, (time + 1e-9) % ends[-1])][0]
    return shown
