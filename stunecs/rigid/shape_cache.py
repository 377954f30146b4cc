"""The shapes in use, as corner records. Equal shapes share theirs."""

from typing import NamedTuple

import numpy as np

from ..ecs.vector import Vec2
from .decomposition import Piece, measure, pack
from .pools import Pools
from .shapes import Shape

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
        entry = self.entries.get(shape)
        if entry is None:
            corners = shape._measured[0] if shape else measure(pack([_POINT]))[0]
            first, self.corners_used = self.corners_used, self.corners_used + len(corners)
            self._pools.reserve("corners", self.corners_used)
            # As bytes, since NumPy copies records field by field.
            place = self._pools.space.corners[first : self.corners_used]
            place.view(np.uint8)[:] = corners.view(np.uint8)
            self.shapes_made += 1
            is_convex = corners[0]["count"] == len(corners)
            pieces = 1 if is_convex or not shape else len(shape._packed.rows)
            entry = self.entries[shape] = Entry(self.shapes_made, first, self.corners_used, pieces)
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
