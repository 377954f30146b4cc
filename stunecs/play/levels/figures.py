"""Outlines that can be moved, flipped and stretched, and a grid's static colliders from them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from ...ecs.errors import InvalidValueError
from ...ecs.fields import Array
from ...ecs.vector import Vec2
from ...portable import atan2, unit
from ...rigid.collider import Collider
from ...rigid.shapes import (
    MAX_POLYGON_POINTS,
    Box,
    Capsule,
    Chain,
    Circle,
    Polygon,
    Region,
    Shape,
    as_shape,
)
from .files import MAX_OBJECTS

if TYPE_CHECKING:
    from .documents import Node

_ELLIPSE_SIDES = 24
_ALIKE = 1e-9

MATERIAL = ("friction", "restitution", "rolling_resistance", "surface_speed", "one_way", "sensor")

Material = tuple[tuple[str, Any], ...]


def vec(point: complex) -> Vec2:
    return Vec2(point.real + 0.0, point.imag + 0.0)  # adding zero turns -0.0 into 0.0


def turned(point: complex, turn: complex) -> complex:
    """`point * turn`, which some builds of Python for ARM round differently."""
    x, y = point.real, point.imag
    return complex(x * turn.real - y * turn.imag, x * turn.imag + y * turn.real)


def phase(point: complex) -> float:
    return atan2(point.imag, point.real)


def stretched(point: complex, factors: complex) -> complex:
    return complex(point.real * factors.real, point.imag * factors.imag)


def corners(low: complex, size: complex) -> tuple[complex, ...]:
    """Counter-clockwise from the bottom left."""
    return low, low + size.real, low + size, low + 1j * size.imag


def turn_of(node: Node) -> complex:
    """Tiled's clockwise degrees as a unit number, exact for right angles."""
    degrees = node.number("rotation", 0)
    return (1, -1j, -1, 1j)[int(degrees / 90) % 4] if degrees % 90 == 0 else _unit(-degrees / 360)


def _unit(turns: float) -> complex:
    return unit(math.tau * turns)


@dataclass(frozen=True)
class Figure:
    """A `"polygon"` or `"polyline"` through points, or a `"box"`, `"ellipse"` or `"capsule"`
    inside four corners, or one `"point"`."""

    form: str
    points: tuple[complex, ...]

    @classmethod
    def read(cls, node: Node) -> Figure:
        """A Tiled object in pixels from its own origin, before its rotation."""
        for form in ("polygon", "polyline"):
            if points := node.children(form):
                return cls(form, tuple(complex(p.number("x"), -p.number("y")) for p in points))
        size = complex(node.number("width", 0), node.number("height", 0))
        if node.flag("point") or not size:
            return cls("point", (0j,))
        if not size.real or not size.imag:
            return cls("polyline", (0j, size.conjugate()))
        form = next((form for form in ("ellipse", "capsule") if node.flag(form)), "box")
        return cls(form, corners(-1j * size.imag, size))

    def mapped(self, move: Callable[[complex], complex]) -> Figure:
        return Figure(self.form, tuple(map(move, self.points)))

    @property
    def extent(self) -> tuple[complex, complex]:
        """The low and high corners of the upright box around the points."""
        xs, ys = [point.real for point in self.points], [point.imag for point in self.points]
        return complex(min(xs), min(ys)), complex(max(xs), max(ys))

    @property
    def is_upright_box(self) -> bool:
        low, high = self.extent
        size = high - low
        return (
            self.form in ("box", "polygon")
            and len(self.points) == 4
            and all(
                any(abs(point - corner) <= _ALIKE * abs(size) for point in self.points)
                for corner in corners(low, size)
            )
        )

    def shape(self) -> Shape:
        if self.form == "polyline":
            return Chain(map(vec, self.points))
        if self.form == "polygon":
            return _area(self.points)
        first, second, third, _ = self.points
        middle, across, up = (first + third) / 2, second - first, third - second
        square = abs((across * up.conjugate()).real) <= _ALIKE * abs(across) * abs(up)
        if self.form == "ellipse":
            if square and math.isclose(abs(across), abs(up), rel_tol=1e-3):
                return Circle(vec(across).length / 2, offset=vec(middle))
            rim = (_unit(side / _ELLIPSE_SIDES) / 2 for side in range(_ELLIPSE_SIDES))
            return Polygon(vec(middle + across * at.real + up * at.imag) for at in rim)
        if not square:
            return Polygon(map(vec, self.points))
        oblong = Capsule if self.form == "capsule" else Box
        if self.is_upright_box or not across.real or not across.imag:
            low, high = self.extent
            return oblong(*vec(high - low), offset=vec(middle))
        return oblong(vec(across).length, vec(up).length, offset=vec(middle), angle=phase(across))


def _area(points: tuple[complex, ...]) -> Shape:
    """Of an outline that may cross itself."""
    try:
        return Polygon(map(vec, points))
    except InvalidValueError:
        if not 3 < len(points) <= MAX_POLYGON_POINTS:
            raise
    return Region([(*vec(a), *vec(b)) for a, b in pairwise((*points, points[0]))])


def shape_of(figures: Iterable[Figure]) -> Shape | None:
    shapes = [figure.shape() for figure in figures if figure.form != "point"]
    return as_shape("shape", shapes if shapes[1:] else shapes[0]) if shapes else None


def material_of(properties: Mapping[str, Any]) -> Material:
    """The properties that are fields of a `Collider`, checked."""
    material = {name: properties[name] for name in MATERIAL if name in properties}
    if material:
        Collider(Box(1, 1), **material)
    return tuple(material.items())


def is_solid(properties: Mapping[str, Any], default: bool) -> bool:
    solid = properties.get("solid", default or bool(properties.get("one_way")))
    if solid not in (True, False):
        raise InvalidValueError(f"the property solid must be a bool, not {solid!r}")
    return bool(solid)


def blocks(
    cells: Array, figure: Figure, corner: complex, cell: complex, stack: bool
) -> Iterator[tuple[Vec2, Shape]]:
    """Positions and shapes that put `figure`, given about a cell's middle, in each true cell.

    `corner` is the grid's top left. Boxes that meet side by side become one, and if `stack`
    so do those that meet above one another.
    """
    low, high = figure.extent
    size, is_box = high - low, figure.is_upright_box
    across = is_box and np.isclose(size.real, cell.real, atol=0)
    down = is_box and stack and np.isclose(size.imag, cell.imag, atol=0)
    shapes: dict[complex, Shape] = {}
    for row, column, rows, columns in _rectangles(cells, bool(across), bool(down)).tolist():
        middle = corner + stretched(complex(column + columns / 2, -row - rows / 2), cell)
        more = stretched(complex(columns - 1, rows - 1), cell)
        if more not in shapes:
            shapes[more] = Box(*vec(size + more)) if is_box else figure.shape()
        yield vec(middle + is_box * (low + high) / 2), shapes[more]


def _rectangles(cells: Array, across: bool, down: bool) -> Array:
    """(row, column, rows, columns) in reading order: runs, and then equal runs in a stack."""
    starts = ends = cells
    if across:
        edges = np.diff(cells.view(np.int8), prepend=np.int8(0), append=np.int8(0))
        starts, ends = edges[:, :-1] > 0, edges[:, 1:] < 0
    row, column = np.nonzero(starts)
    width = np.nonzero(ends)[1] - column + 1
    found = np.column_stack([row, column, np.ones_like(row), width])
    if down and len(found):
        found = found[np.lexsort((row, width, column))]
        tops = np.flatnonzero(np.r_[True, (np.diff(found, axis=0) != (1, 0, 0, 0)).any(axis=1)])
        found, heights = found[tops], np.diff(tops, append=len(found))
        found[:, 2] = heights
        found = found[np.lexsort((found[:, 1], found[:, 0]))]
    if len(found) > MAX_OBJECTS:
        raise InvalidValueError(f"the tiles make over {MAX_OBJECTS:,} separate blocks")
    return found
