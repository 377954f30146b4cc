"""The shapes in use, as corner records. Equal shapes share theirs."""

from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ..ecs.fields import Array
from ..ecs.vector import Vec2
from .decomposition import Piece, edges
from .pools import Pools
from .records import CORNER
from .shapes import Fixture, Shape

_POINT = Piece((Vec2(),), 0.0)


class Entry(NamedTuple):
    number: int
    first_corner: int
    last_corner: int
    pieces: int


class ShapeCache:
    """The shape `None` is a bare point."""

    def __init__(self, pools: Pools) -> None:
        self._pools = pools
        self.entries: dict[Shape | None, Entry] = {}
        self.shapes_made = 0
        self.corners_used = 0
        self.tidy_at = 4096

    def entry(self, shape: Shape | None) -> Entry:
        """Valid until the next `tidy`."""
        pieces: Any
        entry = self.entries.get(shape)
        if entry is None:
            if shape and (pieces := shape._table) is not None:
                corners = _corners_of_table(pieces)
            else:
                pieces = shape._pieces if shape else (_POINT,)
                corners = corners_of(pieces, shape._fixtures if shape else ())
            first, self.corners_used = self.corners_used, self.corners_used + len(corners)
            self._pools.reserve("corners", self.corners_used)
            self._pools.space.corners[first : self.corners_used] = corners
            self.shapes_made += 1
            entry = self.entries[shape] = Entry(
                self.shapes_made, first, self.corners_used, len(pieces)
            )
        return entry

    def tidy(self) -> None:
        """Now and then forget unused shapes, so that one that changes every step leaks nothing."""
        if self.corners_used < self.tidy_at:
            return
        space = self._pools.space
        in_use = set(space.bodies["shape"][space.bodies["entity"] != 0].tolist())
        old, self.entries = self.entries, {}
        moved_to = np.zeros(self.corners_used, np.int64)
        self.corners_used = 0
        for shape, (number, first, last, pieces) in old.items():
            if number in in_use:
                start, self.corners_used = self.corners_used, self.corners_used + last - first
                space.corners[start : self.corners_used] = space.corners[first:last].copy()
                moved_to[first:last] = range(start, self.corners_used)
                self.entries[shape] = Entry(number, start, self.corners_used, pieces)
        live = space.pieces["body"] != 0
        space.pieces["first"][live] = moved_to[space.pieces["first"][live]]
        self.tidy_at = 2 * self.corners_used + max(4096, len(space.pieces))


def corners_of(pieces: Iterable[Piece], fixtures: Iterable[Fixture] = ()) -> Array:
    numbers = {fixture: number for number, fixture in enumerate(fixtures, 1)}
    corners = [_corners(piece, numbers.get(piece.fixture, 0)) for piece in pieces]
    return np.array([*chain.from_iterable(corners)], CORNER)


def _corners(piece: Piece, fixture: int) -> list[tuple[Any, ...]]:
    points, sides = piece.points, [end - start for start, end in edges(piece.points)]
    normals = [Vec2(side.y, -side.x).normalized() if any(side) else Vec2(0, 1) for side in sides]
    middle = sum(points, Vec2()) / len(points)
    inside = min((p - middle).dot(n) for p, n in zip(points, normals, strict=True))
    core = piece.radius + (inside if len(points) > 2 else 0.0)
    size = max(core, 0.1 * max((point - middle).length for point in points))
    return [
        (complex(*p), complex(*n), piece.radius, size, core, len(points), fixture)
        for p, n in zip(points, normals, strict=True)
    ]


def _corners_of_table(points: Array) -> Array:
    """The same for (n, 4, 2) corners, of which two may lie together."""
    sides = np.roll(points, -1, axis=1) - points
    lengths = np.sqrt(np.square(sides).sum(axis=2, keepdims=True))
    is_corner = lengths[..., 0] > 0
    counts = is_corner.sum(axis=1, keepdims=True)
    normals = sides[..., ::-1] * (1, -1) / np.where(lengths > 0, lengths, 1)
    arms = points - (points * is_corner[..., None]).sum(axis=1, keepdims=True) / counts[..., None]
    core = np.where(is_corner, (arms * normals).sum(axis=2), np.inf).min(axis=1, keepdims=True)
    size = np.maximum(core, 0.1 * np.sqrt(np.square(arms).sum(axis=2).max(axis=1, keepdims=True)))
    vectors = (np.ascontiguousarray(one).view(complex)[..., 0] for one in (points, normals))
    corners = np.zeros(is_corner.shape, CORNER)
    for name, values in zip(CORNER.names or (), (*vectors, 0, size, core, counts, 0), strict=True):
        corners[name] = values
    return np.asarray(corners[is_corner])
