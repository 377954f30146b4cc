"""Cutting and dividing areas, given as edges x0, y0, x1, y1 with the solid on their left."""

from __future__ import annotations

import math
from collections.abc import Iterable
from copy import copy
from typing import NamedTuple

import numpy as np

from ..ecs.errors import InvalidValueError
from ..ecs.fields import Array
from ..native.loader import load

MAX_EDGES = 100_000
_RESOLUTION = 2.0**-26  # of the area's size. Every x is a multiple, so that no strip is a sliver.


class Bounds(NamedTuple):
    """An upright rectangle round something."""

    left: float
    bottom: float
    right: float
    top: float

    @property
    def girth(self) -> float:
        """Its width plus its height."""
        return self.right - self.left + self.top - self.bottom

    def grown(self, margin: float) -> Bounds:
        left, bottom, right, top = self
        return Bounds(left - margin, bottom - margin, right + margin, top + margin)

    def meets(self, other: Bounds) -> bool:
        left, bottom, right, top = other
        return (
            self.left <= right and left <= self.right and self.bottom <= top and bottom <= self.top
        )

    def may_meet(self, edges: Array) -> Array:
        """For each edge, whether its own bounds meet these."""
        low, high = np.minimum(edges[:, :2], edges[:, 2:]), np.maximum(edges[:, :2], edges[:, 2:])
        return np.asarray(((low <= self[2:]) & (high >= self[:2])).all(axis=1))


def bounds_of(edges: Array) -> Bounds:
    x, y = edges.ravel()[::2], edges.ravel()[1::2]
    return Bounds(float(x.min()), float(y.min()), float(x.max()), float(y.max()))


def grain_of(edges: Array) -> float:
    """The finest detail that a cut of these edges keeps, in metres."""
    return math.ldexp(_RESOLUTION, math.frexp(float(np.abs(edges).max(initial=1e-300)))[1])


def require_few_edges(edges: Array) -> None:
    if len(edges) > MAX_EDGES:
        raise InvalidValueError(f"an area has at most {MAX_EDGES:,} edges")


class Trapezoids:
    """What `solid` has and `cut` has not. `corners` are (n, 4, 2), counter-clockwise.

    With a `slab`, only what lies between its two values of x. `solid` must then have each edge that
    reaches into it, and `grain` be that of the whole solid.
    """

    def __init__(
        self,
        solid: Array,
        cut: Array | None = None,
        slab: tuple[float, float] | None = None,
        grain: float | None = None,
    ) -> None:
        both = solid if cut is None else np.concatenate([solid, cut])
        require_few_edges(both)
        self.grain = grain = grain or grain_of(solid)
        both = both.copy()
        both[:, ::2] = np.round(both[:, ::2] / grain) * grain
        way = np.sign(both[:, 2] - both[:, 0]).astype(np.int64)
        is_solid = np.arange(len(both)) < len(solid)
        edges = np.where(way[:, None] < 0, both[:, [2, 3, 0, 1]], both)
        order = np.flatnonzero(way)[np.argsort(edges[way != 0, 0], kind="stable")]
        edges, windings = edges[order], np.column_stack([way * is_solid, way * ~is_solid])[order]
        self._edges, self._ways, self._slab = edges, windings[:, 0], slab
        run = load("stunecs.rigid.kernels")
        crossings = np.empty(MAX_EDGES)
        count = run.find_crossings(edges, crossings)
        found, scratch = np.empty((4 * MAX_EDGES, 4), np.int64), np.empty((2, len(edges)), np.int64)
        # `np.union1d` would import `numpy.ma`, which stalls the frame of the first cut.
        stops = np.sort(np.append(edges[:, ::2], np.round(crossings[:count] / grain) * grain))
        stops = stops[np.diff(stops, prepend=-np.inf) > 0]
        if slab:
            stops = np.concatenate(
                [slab[:1], stops[(slab[0] < stops) & (stops < slab[1])], slab[1:]]
            )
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

    def area(self) -> float:
        (left, right, _, _), (a, b, c, d) = self.corners.T
        return float(((right - left) * (c + d - a - b)).sum()) / 2

    def islands(self) -> list[Trapezoids]:
        """The groups that are joined by their upright sides. A shared corner joins nothing."""
        islands = []
        for members in connected_groups(len(self.corners), self._neighbours()):
            island = copy(self)
            island.corners, island._sides = self.corners[members], self._sides[members]
            islands.append(island)
        return islands

    def _neighbours(self) -> Iterable[tuple[int, int]]:
        """Walks through all left sides and all right sides together, in the order of x, then y."""
        x, y = self.corners.T.tolist()
        lefts = sorted(zip(x[0], y[3], y[0], range(len(self.corners)), strict=True))
        rights = sorted(zip(x[1], y[2], y[1], range(len(self.corners)), strict=True))
        while lefts and rights:
            (x_a, top_a, bottom_a, a), (x_b, top_b, bottom_b, b) = lefts[-1], rights[-1]
            if x_a == x_b and min(top_a, top_b) - max(bottom_a, bottom_b) > self.grain:
                yield a, b
            (lefts if (x_a, bottom_a) > (x_b, bottom_b) else rights).pop()

    def boundary(self) -> Array:
        """With a slab, the solid's edges go on outside it as they did."""
        bottoms = self._joined(self.corners[:, :2], self._sides[:, 0], 1)
        tops = self._joined(self.corners[:, :1:-1], self._sides[:, 1], -1)[:, [2, 3, 0, 1]]
        uprights = self._upright_edges()
        if self._slab:
            uprights = uprights[(self._slab[0] < uprights[:, 0]) & (uprights[:, 0] < self._slab[1])]
        return np.concatenate([bottoms, tops, uprights])

    def _joined(self, segments: Array, sources: Array, way: int) -> Array:
        """Neighbouring parts of one edge become one again. Each runs from left to right."""
        for outer, end in enumerate(self._slab or ()):  # the parts to its left, then to its right
            overhang = self._edges[:, 2] - end if outer else end - self._edges[:, 0]
            own = np.flatnonzero((self._ways == way) & (overhang > 0))
            parts = self._edges[own].reshape(-1, 2, 2)
            parts[:, 1 - outer, 0] = end
            parts[:, 1 - outer, 1:] = _heights(self._edges[own], parts[:, 1 - outer, :1])
            segments, sources = np.concatenate([segments, parts]), np.concatenate([sources, own])
        order = np.lexsort((segments[:, 0, 0], sources))
        segments, sources = segments[order], sources[order]
        starts = np.ones(len(sources) + 1, bool)
        starts[1:-1] = (sources[1:] != sources[:-1]) | (segments[1:, 0, 0] != segments[:-1, 1, 0])
        return np.hstack([segments[starts[:-1], 0], segments[starts[1:], 1]])

    def _upright_edges(self) -> Array:
        """Along each upright line, where the sides to its left and to its right do not cancel."""
        x, y = self.corners.reshape(-1, 2).T
        order = np.lexsort((y, x))
        x, y, count = (
            x[order],
            y[order],
            np.cumsum(np.tile([-1, 1, -1, 1], len(self.corners))[order]),
        )
        at = np.flatnonzero((count[:-1] != 0) & (np.diff(y) > 8 * self.grain))
        rises = count[at] > 0
        return np.column_stack([x[at], y[at + ~rises], x[at], y[at + rises]])


def _heights(edges: Array, x: Array) -> Array:
    x0, y0, x1, y1 = edges.T[..., None]
    heights: Array = np.where(x == x1, y1, y0 + (y1 - y0) * ((x - x0) / (x1 - x0)))
    return heights


def ring_edges(points: Array) -> Array:
    return np.hstack([points, np.roll(points, -1, axis=0)])


def connected_groups(count: int, pairs: Iterable[tuple[int, int]]) -> list[list[int]]:
    """The numbers below `count`, in the groups that `pairs` join them into (union-find)."""
    parents = list(range(count))

    def root(member: int) -> int:
        while parents[member] != member:
            parents[member] = parents[parents[member]]
            member = parents[member]
        return member

    for a, b in pairs:
        parents[root(a)] = root(b)
    groups: dict[int, list[int]] = {}
    for member in range(count):
        groups.setdefault(root(member), []).append(member)
    return list(groups.values())
