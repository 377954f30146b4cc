"""Cutting and dividing areas, given as edges x0, y0, x1, y1 with the solid on their left."""

import math

import numpy as np

from ..ecs.errors import InvalidValueError
from ..ecs.fields import Array
from ..native.loader import load

MAX_EDGES = 100_000
_RESOLUTION = 2.0**-26  # of the area's size. Every x is a multiple, so that no strip is a sliver.


class Trapezoids:
    """What `solid` has and `cut` has not. `corners` are (n, 4, 2), counter-clockwise."""

    def __init__(self, solid: Array, cut: Array | None = None) -> None:
        both = solid if cut is None else np.concatenate([solid, cut])
        if len(both) > MAX_EDGES:
            raise InvalidValueError(f"an area has at most {MAX_EDGES:,} edges")
        size = float(np.abs(solid).max(initial=1e-300))
        self._grain = grain = math.ldexp(_RESOLUTION, math.frexp(size)[1])
        both = both.copy()
        both[:, ::2] = np.round(both[:, ::2] / grain) * grain
        way = np.sign(both[:, 2] - both[:, 0]).astype(np.int64)
        is_solid = np.arange(len(both)) < len(solid)
        edges = np.where(way[:, None] < 0, both[:, [2, 3, 0, 1]], both)
        order = np.flatnonzero(way)[np.argsort(edges[way != 0, 0], kind="stable")]
        edges, windings = edges[order], np.column_stack([way * is_solid, way * ~is_solid])[order]
        run = load("stunecs.rigid.kernels")
        crossings = np.empty(MAX_EDGES)
        count = run.find_crossings(edges, crossings)
        found, scratch = np.empty((4 * MAX_EDGES, 4), np.int64), np.empty((2, len(edges)), np.int64)
        stops = np.union1d(edges[:, ::2], np.round(crossings[:count] / grain) * grain)
        if (
            count > MAX_EDGES
            or (count := run.sweep(edges, windings, stops, grain, scratch, found)) < 0
        ):
            raise InvalidValueError(f"an area's edges cross over {MAX_EDGES:,} times")
        self._sides = found[:count, 2:].copy()
        x = stops[found[:count, :2]]
        bottom, top = (_heights(edges[side], x) for side in self._sides.T)
        top = np.where(top - bottom > grain, top, bottom)
        self.corners = np.dstack([np.hstack([x, x[:, ::-1]]), np.hstack([bottom, top[:, ::-1]])])

    def boundary(self) -> Array:
        bottoms = _joined(self.corners[:, :2], self._sides[:, 0])
        tops = _joined(self.corners[:, :1:-1], self._sides[:, 1])[:, [2, 3, 0, 1]]
        return np.concatenate([bottoms, tops, self._upright_edges()])

    def _upright_edges(self) -> Array:
        """Along each upright line, where the sides to its left and to its right do not cancel."""
        x, y = self.corners.reshape(-1, 2).T
        order = np.lexsort((y, x))
        x, y, count = (
            x[order],
            y[order],
            np.cumsum(np.tile([-1, 1, -1, 1], len(self.corners))[order]),
        )
        at = np.flatnonzero((count[:-1] != 0) & (np.diff(y) > 8 * self._grain))
        rises = count[at] > 0
        return np.column_stack([x[at], y[at + ~rises], x[at], y[at + rises]])


def _heights(edges: Array, x: Array) -> Array:
    x0, y0, x1, y1 = edges.T[..., None]
    heights: Array = np.where(x == x1, y1, y0 + (y1 - y0) * ((x - x0) / (x1 - x0)))
    return heights


def _joined(segments: Array, sources: Array) -> Array:
    """Neighbouring parts of one edge become one again. Each runs from left to right."""
    order = np.lexsort((segments[:, 0, 0], sources))
    segments, sources = segments[order], sources[order]
    starts = np.ones(len(sources), bool)
    starts[1:] = (sources[1:] != sources[:-1]) | (segments[1:, 0, 0] != segments[:-1, 1, 0])
    return np.hstack([segments[starts, 0], segments[np.roll(starts, -1), 1]])


def ring_edges(points: Array) -> Array:
    return np.hstack([points, np.roll(points, -1, axis=0)])
