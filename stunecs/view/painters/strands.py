"""Ropes, rods, springs and pins that have a `Look` or a `Sprite` of their own."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...ecs.fields import Array
from ...ecs.resources import table_of
from ...play.fields import lanes
from ...play.graphics.looks import Look
from ...play.graphics.sprites import BLENDS, Sprite
from ...world import World
from ..canvas import Canvas, PixelPen
from ..instances import QUAD, Batch
from ..textures import PAGES
from .shapes import ShapePainter
from .sprites import SpritePainter
from .visibility import Visibility

_ALONG = np.array([0, 0.08, *np.linspace(0.1, 0.86, 20), 0.88, 1])[:, None]
_ACROSS = np.array([0, 0, *[1j, -1j] * 10, 0, 0])[:, None]
_HALF_WIDTH = 8.0
"""Of a spring's zigzag, in screen units."""
_CURVE = np.linspace(0, 1, 25)[:, None]
_MOST_COPIES = 1000
"""Of a picture, along one strand."""


class Strands(NamedTuple):
    """Lines between points of the world, which are complex numbers."""

    rows: Array
    starts: Array
    ends: Array
    lengths: Array
    """At rest, or 0 for one that has none."""
    hangs: Array
    """Whether it is a rope, which sags while it is slack."""
    coils: Array
    """Whether it is a spring."""


def zigzags(pen: PixelPen, starts: Array, ends: Array) -> Array:
    """(corners, n): the points of springs."""
    reach = ends - starts
    sideways = reach * (_HALF_WIDTH * pen.unit / np.maximum(abs(reach), 1e-100))
    points: Array = starts + _ALONG * reach + _ACROSS * sideways
    return points


def _curves(world: World, strands: Strands) -> Array:
    """(points, n). A slack rope is drawn as the parabola that is about as long as it."""
    reach, gravity = strands.ends - strands.starts, complex(*world.gravity)
    span, length = abs(reach), strands.lengths * strands.hangs
    slack = np.sqrt(np.maximum(length * length - span * span, 0))
    # A shallow parabola sags by sqrt(3) / 4 of that, and a rope that is folded in two by a half.
    sag = slack * (0.5 - (0.5 - 3**0.5 / 4) * span / np.maximum(length, 1e-100))
    down = gravity / abs(gravity) if gravity else 0
    points: Array = strands.starts + _CURVE * reach + 4 * _CURVE * (1 - _CURVE) * sag * down
    return points


def _looks(world: World, rows: Array) -> Iterator[tuple[float, Array, Array]]:
    """For each z of their looks: which of the rows are there, and the outfits of those."""
    table = table_of(world)
    styled, z = table.store(Look).present[rows], lanes(table, Look, "z")[0, rows]
    for depth in {*z[styled].tolist()}:
        chosen = np.flatnonzero(styled & (z == depth))
        yield depth, chosen, ShapePainter.of(world).restyle().outfits.take(rows[chosen])


def _bytes(words: Array) -> Array:
    return np.ascontiguousarray(words).view(np.uint8).reshape(-1, 4)


def _flat(points: Array) -> Array:
    return np.ascontiguousarray(points).view(float)


def paint_strands(world: World, canvas: Canvas, strands: Strands) -> None:
    curves = _curves(world, strands)
    for z, chosen, outfits in _looks(world, strands.rows):
        pen, coils = canvas.world(z), strands.coils[chosen]
        springs = zigzags(pen, strands.starts[chosen], strands.ends[chosen])
        for points, among in ((curves[:, chosen], ~coils), (springs, coils)):
            if not among.any():
                continue
            # A NaN after each keeps them apart.
            joined = np.vstack([points[:, among], np.full(among.sum(), np.nan)]).T.ravel()
            colors, widths = (
                outfits[name][among].repeat(len(points) + 1)[:-1] for name in ("fill", "width")
            )
            if among is coils:
                pen.lines(_flat(joined[:-1]), _flat(joined[1:]), _bytes(colors), widths)
            else:
                pen.path(_flat(joined), _bytes(colors), widths)
    if (pictured := table_of(world).store(Sprite).present[strands.rows]).any():
        _paint_copies(
            world, canvas, strands.rows[pictured], curves[:, pictured], strands.lengths[pictured]
        )


def _paint_copies(world: World, canvas: Canvas, rows: Array, curves: Array, lengths: Array) -> None:
    """The whole number of copies of each picture that best fits its length, stretched to fit."""
    painter = SpritePainter.of(world)
    quads = painter.restyle().quads
    widths = abs(quads["right"][rows] - quads["left"][rows]) * painter.listed.entries["scale"][rows]
    steps = abs(np.diff(curves, axis=0, prepend=curves[:1])).cumsum(axis=0)
    fitting = np.where(lengths > 0, lengths, steps[-1]) / np.maximum(widths, 1e-100)
    counts = np.rint(fitting).clip(1, _MOST_COPIES).astype(int)
    owners = np.repeat(np.arange(len(rows)), counts)
    numbers = np.arange(len(owners)) - (counts.cumsum() - counts)[owners]
    # Strand i lies from 2 i to 2 i + 1 on one scale of length, so one interpolation serves all.
    scale = (steps / np.maximum(steps[-1], 1e-100) + 2 * np.arange(len(rows))).T.ravel()
    starts, ends = (
        np.interp(2 * owners + (numbers + end) / counts[owners], scale, curves.T.ravel())
        for end in (0, 1)
    )
    reach = ends - starts
    _paint_pictures(world, canvas, rows[owners], (starts + ends) / 2, np.angle(reach), abs(reach))


def paint_pins(world: World, canvas: Canvas, rows: Array, points: Array, angles: Array) -> None:
    """A look's dot, or a sprite, at each of these points."""
    for z, chosen, outfits in _looks(world, rows):
        pen, radii = canvas.world(z), ShapePainter.of(world).listed.entries["scale"][rows[chosen]]
        colors = _bytes(outfits["fill"]), _bytes(outfits["stroke"])
        pen.circles(_flat(points[chosen]), radii * pen.unit, *colors, outfits["width"])
    if (pictured := table_of(world).store(Sprite).present[rows]).any():
        _paint_pictures(world, canvas, rows[pictured], points[pictured], angles[pictured])


def _paint_pictures(
    world: World,
    canvas: Canvas,
    rows: Array,
    points: Array,
    angles: Array,
    widths: Array | None = None,
) -> None:
    """These rows' sprites at these poses, and with `widths` stretched to so many metres."""
    painter, view = SpritePainter.of(world), canvas.view
    quads = painter.restyle().quads.take(rows).view(QUAD)
    entries, z = painter.listed.entries[rows], painter.listed.z[rows]
    for row in rows[entries["kind"] < 0][:1]:
        raise painter.fault(row)
    pixels = (points - complex(*view.centre)) * view.scale
    poses = np.column_stack([pixels.real, pixels.imag, angles, entries["scale"] * view.scale])
    if widths is not None:
        half = widths / np.maximum(2 * entries["scale"], 1e-30)
        quads["corners"][:, 0], quads["corners"][:, 2] = -half, half
    filtered = bool(view.scale < entries["crisp_from"].max())
    whole, visibility = (
        Batch(poses.astype(np.float32), quads, filtered=filtered),
        Visibility.of(world),
    )
    ways = np.column_stack([z, entries["kind"], visibility.scene.shading[rows]])
    cuts = [0, *(np.flatnonzero((ways[1:] != ways[:-1]).any(axis=1)) + 1).tolist(), len(rows)]
    for start, stop in pairwise(cuts):
        batch, (page, blend) = whole[start:stop], divmod(int(ways[start, 1]), len(BLENDS))
        batch.z, batch.page, batch.blend = float(z[start]), PAGES[page], BLENDS[blend]
        batch.shader = visibility.shaders.get(rows[start])
        canvas.add(batch)
