"""Crossings, distances and clipping of straight lines, given as rows of x0, y0, x1, y1."""

from collections.abc import Iterator
from itertools import compress, pairwise

import numpy as np

from ...ecs.fields import Array
from ..clipping import bounds_of

Span = tuple[float, float]
"""A part of a line, from one share of its length to another."""

_MOST_PAIRS = 1 << 18  # of lines and edges in one array, which bounds the memory in use
_ROUNDING = 1e-12  # of an edge's length, so that no line slips between two edges at their corner


def _blocks(rows: Array, others: Array) -> Iterator[Array]:
    """The rows a few at a time, as columns that broadcast against those of `others`."""
    size = max(_MOST_PAIRS // max(len(others), 1), 1)
    for first in range(0, len(rows), size):
        yield rows[first : first + size].T[..., None]


def _crossing(block: Array, edges: Array) -> Array:
    """The share of its length at which each line of the block crosses each edge, or NaN."""
    (x0, y0, x1, y1), (x, y) = block, edges[:, :2].T
    edge_x, edge_y = (edges[:, 2:] - edges[:, :2]).T
    cross = (x1 - x0) * edge_y - (y1 - y0) * edge_x
    cross[cross == 0] = np.nan
    on_line = ((x - x0) * edge_y - (y - y0) * edge_x) / cross
    on_edge = ((x - x0) * (y1 - y0) - (y - y0) * (x1 - x0)) / cross
    meet = (abs(on_line - 0.5) <= 0.5) & (abs(on_edge - 0.5) <= 0.5 + _ROUNDING)
    return np.where(meet, on_line, np.nan)


def are_inside(points: Array, edges: Array) -> Array:
    """For each point, whether the edges wind round it.

    It counts the edges that pass under the point. A level ray would not do, because the upright
    edges of a `Region` meet their neighbours only to within rounding.
    """
    x0, y0, x1, y1 = edges.T
    inside = [np.empty(0, bool)]
    for x, y in _blocks(points, edges):
        side = (x1 - x0) * (y - y0) - (y1 - y0) * (x - x0)
        floors, roofs = (x0 <= x) & (x < x1) & (side > 0), (x1 <= x) & (x < x0) & (side < 0)
        inside.append(floors.sum(axis=1) != roofs.sum(axis=1))
    return np.concatenate(inside)


def are_within(lines: Array, edges: Array, distance: float) -> Array:
    """For each line, whether it comes that close to an edge. Either may be a single point."""
    close = [np.empty(0, bool)]
    for block in _blocks(lines, edges):
        squares = [_squared_distance(end, edges.T) for end in (block[:2], block[2:])]
        squares += [_squared_distance(end, block) for end in (edges.T[:2], edges.T[2:])]
        meet = (np.min(squares, axis=0) <= distance * distance) | ~np.isnan(_crossing(block, edges))
        close.append(meet.any(axis=1))
    return np.concatenate(close)


def _squared_distance(point: Array, line: Array) -> Array:
    (x, y), (x0, y0, x1, y1) = point, line
    x, y, way_x, way_y = x - x0, y - y0, x1 - x0, y1 - y0
    share = (x * way_x + y * way_y) / np.maximum(way_x * way_x + way_y * way_y, 1e-200)
    share = np.clip(share, 0, 1)
    x, y = x - share * way_x, y - share * way_y
    return np.asarray(x * x + y * y)


def spans_inside(lines: Array, edges: Array, grain: float) -> dict[int, list[Span]]:
    """For the number of each line that enters the area, its parts that lie inside, in order.

    What only runs along the outline is outside. Parts shorter than `grain` are ignored.
    """
    near = np.flatnonzero(bounds_of(edges).may_meet(lines))
    crossings = (row for block in _blocks(lines[near], edges) for row in _crossing(block, edges))
    spans: list[tuple[int, float, float]] = []
    for number, shares in zip(near.tolist(), crossings, strict=True):
        stops = sorted({0.0, 1.0, *shares[~np.isnan(shares)].tolist()})
        spans += [(number, *span) for span in pairwise(stops)]
    if not spans:
        return {}
    owners, starts, ends = map(np.array, zip(*spans, strict=True))
    ways = lines[owners, 2:] - lines[owners, :2]
    lengths = np.abs(ways).max(axis=1)
    middles = lines[owners, :2] + ways * ((starts + ends) / 2)[:, None]
    aside = ways[:, ::-1] * (-grain, grain) / lengths[:, None]
    inside = are_inside(middles + aside, edges) & are_inside(middles - aside, edges)
    found: dict[int, list[Span]] = {}
    for number, start, end in compress(spans, inside & ((ends - starts) * lengths > grain)):
        found.setdefault(number, []).append((start, end))
    return found
