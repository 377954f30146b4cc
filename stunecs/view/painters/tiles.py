"""The tiles in view."""

from __future__ import annotations

import cmath
import math
from bisect import bisect_right
from itertools import accumulate, pairwise
from operator import is_
from typing import Any, NamedTuple, cast
from weakref import WeakKeyDictionary

import numpy as np

from ...dynamics.components import Position
from ...ecs.fields import Array
from ...ecs.resources import table_of
from ...play.graphics.colors import rgba
from ...play.graphics.sprites import Sheet
from ...play.graphics.tiles import ID_BITS, TURN_120, TileLayer, Tileset, cells_near, in_draw_order
from ...play.hierarchy import drawn_pose
from ...world import World
from ..canvas import Canvas
from ..instances import QUAD, Batch, faded
from ..projection import Viewport
from ..records import HIDDEN, HUD, Frames, kernels
from ..textures import PAGES
from .sprites import frames_of, packed_frame
from .visibility import Placement, Visibility, clip_of, scene_of


class _Quads(NamedTuple):
    """The tiles in a window of cells, wherever the layer is."""

    runs: list[tuple[slice, Array, int]]
    """Those that share a page, their styles, and its number."""
    feet: Array
    """The middle of the bottom of each one's cell, as a complex number."""
    turned: tuple[Array, Array] | None
    """If any hexagon is turned: each tile's middle, and its sixths of a turn."""


_MOST_VIEWS = 16
_BLOCK = 4
"""The cells in view are taken in blocks this wide, so that they seldom change as a view scrolls."""


class _Kept:
    """What follows from a layer's look, and for each viewport its last quads and their key."""

    def __init__(self, layer: TileLayer, look: Any) -> None:
        self.look, self.views = look, dict[int, tuple[Any, _Quads | None]]()
        sets = layer.tilesets
        self.sheets = np.array([frames_of(cast(Sheet, one.sheet)) for one in sets], Frames.dtype)
        self.animations = [
            [
                (tile, steps, [*accumulate(time for _, time in steps)])
                for tile, steps in one.animations
            ]
            for one in sets
        ]
        # A tile larger than its cell can be seen from this many cells away.
        spill = max((max(one.size) + max(map(abs, one.offset)) for one in sets), default=1)
        spill *= max(layer.cell) / min(layer.cell)
        steps = zip(cells_near(layer.lattice, 1, 0), cells_near(layer.lattice, 0, 1), strict=True)
        self.ways = [
            (
                complex(across / layer.cell[0], down / layer.cell[1]),
                spill * (abs(across) + abs(down)),
            )
            for across, down in steps
        ]
        """For rows and for columns: what the number grows by in a metre, and the spill in cells."""


_kept: WeakKeyDictionary[TileLayer, _Kept] = WeakKeyDictionary()


def paint_tiles(world: World, canvas: Canvas) -> None:
    table, view = table_of(world), canvas.view
    store = table.store(TileLayer)
    scene, shaders = scene_of(world, view), Visibility.of(world).shaders
    rows = table.select(TileLayer, Position)
    planes = scene.plane[rows].tolist()
    for plane in {*planes} - {HIDDEN} - {HUD if view.owner else HIDDEN}:
        poses = Placement(world, rows, plane == HUD).poses(view)
        for index, row in enumerate(rows.tolist()):
            layer, pose = store.objects[row], poses[index : index + 1]
            if planes[index] != plane:
                continue
            if (quads := _kept_quads(layer, pose[0].tolist(), view, world.time)) is None:
                continue
            poses_of_tiles = _poses(quads, pose)
            if scene.sorts_by_y[row]:
                batches = _sorted_by_y(world, row, view, quads, poses_of_tiles)
            else:
                batches = [
                    Batch(poses_of_tiles[run], styles, layer.z, PAGES[page])
                    for run, styles, page in quads.runs
                ]
            owner = scene.owner.item(row) if plane == HUD else 0
            for batch in batches:
                batch.blend, batch.shader = layer.blend, shaders.get(row)
                batch.clip = clip_of(world, view, owner) if owner else None
                canvas.add(batch, hud=plane == HUD)


def _kept_quads(layer: TileLayer, pose: list[float], view: Viewport, time: float) -> _Quads | None:
    """They are made again only when the cells in view, or their look, have changed."""
    kept = _kept.get(layer)
    # Pictures go by identity, since a file that is loaded again gives an equal sheet.
    pictures = [one.sheet for one in layer.tilesets]
    look = pictures, [*layer.tilesets], [*layer.cell], layer.tint, layer.opacity, layer.lattice
    if (
        kept is None
        or kept.look != look
        or len(kept.views) > _MOST_VIEWS
        or not all(map(is_, kept.look[0], pictures))
    ):
        kept = _kept[layer] = _Kept(layer, look)
    window = _cells_in_view(layer, kept.ways, pose, view)
    playing = [_frames_now(animations, time) for animations in kept.animations]
    cells = layer.tiles[window]
    key = window, cells.shape, cells.tobytes(), playing
    if (last := kept.views.get(view.owner)) is None or last[0] != key:
        last = kept.views[view.owner] = key, _quads(layer, window, kept.sheets, playing)
    return last[1]


def _poses(quads: _Quads, pose: Array) -> Array:
    poses = pose.repeat(len(quads.feet), axis=0)
    if quads.turned:
        (middles, turns), (x, y, angle, scale) = quads.turned, pose[0].tolist()
        shift = middles.view(complex) * cmath.rect(scale, angle)
        poses[:, :2], poses[:, 2] = (x, y) + shift.view(float), angle - turns * math.pi / 3
    return poses


def _sorted_by_y(
    world: World, row: int, view: Viewport, quads: _Quads, poses: Array
) -> list[Batch]:
    """Each tile takes its place among the sprites by the foot of its cell."""
    scene, z = scene_of(world, view), table_of(world).store(TileLayer).objects[row].z
    _, y, angle = drawn_pose(world, np.array([row]), view.alpha)[:, 0].tolist()
    depths = (quads.feet * cmath.rect(1, angle)).imag + (y + scene.sort_offset[row])
    kernels().raise_by_y(scene, depths, z)
    return [
        Batch(poses[run], styles, depths[run], PAGES[page])[depths[run].argsort(kind="stable")]
        for run, styles, page in quads.runs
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
    sheets = sheets.take(sets)
    for index in np.flatnonzero(sheets["columns"] == 0).tolist():
        sheets[index] = packed_frame(
            cast(Sheet, layer.tilesets[sets[index]].sheet), int(frames[index])
        )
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
    kernels().cut_frames(sheets, frames.astype(np.int64), flip_x, flip_y, quads)
    quads["tint"] = faded(np.array(rgba("TileLayer.tint", layer.tint)), layer.opacity)
    quads["flags"][:, 0] = 2 * diagonal
    pages, feet = sheets["page"], (x + 0.5) * width - 1j * (y + 1) * height
    if layer.lattice.orientation == "orthogonal" and all(_fits(one) for one in layer.tilesets):
        order = np.argsort(pages, kind="stable")  # none overlap, so the fewest runs will do
        quads, pages, feet = quads.take(order), pages[order], feet[order]
    cuts = [0, *(np.flatnonzero(np.diff(pages)) + 1).tolist(), len(pages)]
    runs = [
        (slice(start, stop), quads[start:stop], int(pages[start])) for start, stop in pairwise(cuts)
    ]
    return _Quads(runs, feet, turned)


def _fits(tileset: Tileset) -> bool:
    return (*tileset.size, *tileset.offset) == (1, 1, 0, 0)


def _cells_in_view(
    layer: TileLayer, ways: list[tuple[complex, float]], pose: list[float], view: Viewport
) -> tuple[slice, slice]:
    x, y, angle, scale = pose
    if not math.isfinite(x + y) or not scale:
        return slice(0, 0), slice(0, 0)
    turn, (right, top), spans = cmath.rect(1 / scale, -angle), view.half, []
    slack = layer.lattice.orientation != "orthogonal"
    for way, spill in ways:
        growth = way * turn  # for each pixel to the right, and in its imaginary part downwards
        middle = y * growth.imag - x * growth.real
        reach = right * abs(growth.real) + top * abs(growth.imag) + spill
        first, last = int(middle - reach) - slack, int(middle + reach) + slack
        first, last = first // _BLOCK * _BLOCK, last // _BLOCK * _BLOCK + _BLOCK - 1
        spans.append(slice(max(first, 0), max(last + 1, 0)))
    return spans[0], spans[1]


def _frames_now(animations: list[Any], time: float) -> dict[int, int]:
    """The frame that stands for each animated one."""
    return {
        tile: steps[bisect_right(ends, (time + 1e-9) % ends[-1])][0]
        for tile, steps, ends in animations
    }
