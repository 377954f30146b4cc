"""Between a level's points and its cells."""

from __future__ import annotations

from dataclasses import dataclass

from ..graphics.tiles import Lattice
from .figures import stretched


@dataclass(frozen=True)
class Cells:
    """A map's cells in the world. Lengths are metres."""

    lattice: Lattice
    corner: complex
    """The top left of the box around cell (0, 0)."""
    size: complex
    shape: tuple[int, ...] | None
    """The rows and the columns, unless the map is infinite."""

    def at(self, point: complex) -> tuple[int, int]:
        way = point - self.corner
        row, column = self.lattice.cell_at(way.real / self.size.real, -way.imag / self.size.imag)
        return int(row), int(column)

    def holds(self, point: complex) -> bool:
        if self.shape is None:
            return True
        return all(0 <= n < count for n, count in zip(self.at(point), self.shape, strict=True))

    def center(self, row: int, column: int) -> complex:
        (x, y), (skew_x, skew_y) = self.lattice.corners(row, column), self.lattice.skew
        # An oblique cell leans from the bottom left corner of its box.
        middle = complex(x + (1 - skew_x) / 2, -y - (1 + skew_y) / 2)
        return self.corner + stretched(middle, self.size)
