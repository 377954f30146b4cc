"""Static colliders for a grid, with runs of boxes merged."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ...ecs.errors import InvalidValueError
from ...ecs.fields import Array
from ...ecs.vector import Vec2
from ...rigid.collider import Collider
from ...rigid.shapes import Box, Shape
from .figures import Figure, stretched, vec
from .files import MAX_OBJECTS

MATERIAL = ("friction", "restitution", "rolling_resistance", "surface_speed", "one_way", "sensor")

Material = tuple[tuple[str, Any], ...]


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
