"""Where the cells and the objects of a Tiled map lie, in each orientation. Pixels, y up."""

from __future__ import annotations

from dataclasses import dataclass
from typing import cast

import numpy as np

from ..graphics.tiles import ORDERS, ORIENTATIONS, Lattice, Stagger
from .documents import Node
from .figures import Figure, stretched
from .files import blaming


@dataclass(frozen=True)
class Projection:
    """From the coordinates in which objects are stored to those of the picture."""

    right: complex = 1
    up: complex = 1j
    zero: complex = 0

    @classmethod
    def isometric(cls, cell: complex, top: complex) -> Projection:
        """Both axes count in a cell's heights, from the `top` corner of the map."""
        slope = cell.real / cell.imag / 2
        return cls(complex(slope, -0.5), complex(slope, 0.5), top)

    def vector(self, point: complex) -> complex:
        return self.right * point.real + self.up * point.imag

    def point(self, point: complex) -> complex:
        return self.zero + self.vector(point)


class Geometry:
    """Points count from Tiled's own origin, which is mostly the map's top left corner."""

    def __init__(self, node: Node) -> None:
        self.cell = complex(node.whole("tilewidth", low=1), node.whole("tileheight", low=1))
        columns, rows = node.whole("width", 0), node.whole("height", 0)
        self.projection, self.first = Projection(), 0j
        """The top left corner of the box around cell (0, 0)."""
        is_empty = not node.children("layers")  # and so the same in every orientation
        with blaming(node.place):
            self.lattice = Lattice() if is_empty else self._lattice(node, rows)
        edges = [np.clip([0, 1, n - 2, n - 1], 0, max(n - 1, 0)) for n in (rows, columns)]
        self.low, self.high = self.extent(*np.meshgrid(*edges))
        if not (rows and columns):
            self.low, self.high = -1j * rows * self.cell.imag, columns * self.cell.real + 0j

    def _lattice(self, node: Node, rows: int) -> Lattice:
        kind = node.choice("orientation", ORIENTATIONS, "orthogonal")
        width, height = self.cell.real, self.cell.imag
        if kind == "isometric":
            self.projection = Projection.isometric(self.cell, rows * width / 2)
            self.first = (rows - 1) * width / 2
            return Lattice(kind)
        if kind in ("staggered", "hexagonal"):
            across = node.choice("staggeraxis", ("x", "y"), "y") == "x"
            index = node.choice("staggerindex", ("odd", "even"), "odd")
            side = node.whole("hexsidelength", 0) * (kind == "hexagonal")
            # Tiled halves whole numbers, so an odd pixel is lost.
            width, height = (
                width - (width - side * across) % 2,
                height - (height - side * (not across)) % 2,
            )
            self.cell = complex(width or 1, height or 1)
            share = side / (self.cell.real if across else self.cell.imag)
            stagger = cast(Stagger, f"{index} {'columns' if across else 'rows'}")
            return Lattice(kind, stagger=stagger, side=share)
        x, y = (node.number(f"skew{axis}", 0) * (kind == "oblique") for axis in "xy")
        self.projection = Projection(complex(1, -y / width), complex(-x / height, 1))
        self.first = x  # a tile stands on the bottom left corner of its cell
        order = node.choice("renderorder", ORDERS, "right-down")
        return Lattice(kind, skew=(x / width, y / height), order=order)

    def corner(self, row: float, column: float) -> complex:
        """The top left of the box around a cell."""
        x, y = self.lattice.corners(row, column)
        return self.first + stretched(complex(x, -y), self.cell)

    def extent(self, rows: object, columns: object) -> tuple[complex, complex]:
        """The low and high corners of the box around these cells."""
        x, y = self.lattice.corners(rows, columns)
        low, high = complex(x.min(), -y.max() - 1), complex(x.max() + 1, -y.min())
        if self.lattice.orientation == "oblique":
            (across, down), skew = self.lattice.skew, complex(*self.lattice.skew)
            low -= complex(max(across, 0), max(down, 0))
            high -= skew - complex(max(across, 0), max(down, 0))
        return self.first + stretched(low, self.cell), self.first + stretched(high, self.cell)

    @property
    def is_rectangular(self) -> bool:
        return self.lattice.orientation == "orthogonal"

    @property
    def outline(self) -> Figure:
        """A cell's, about the middle of its box."""
        lattice, side = self.lattice, self.lattice.side
        if lattice.orientation in ("orthogonal", "oblique"):
            across, up = complex(2, -2 * lattice.skew[1]), complex(-2 * lattice.skew[0], 2)
            points = [-1 - 1j + step for step in (0, across, across + up, up)]
        else:
            points = [-1j, 1 - 1j * side, 1 + 1j * side, 1j, -1 + 1j * side, -1 - 1j * side]
            points = [point * (1j if "columns" in lattice.stagger else 1) for point in points]
        return Figure("polygon", tuple(stretched(p, self.cell) / 2 for p in dict.fromkeys(points)))
