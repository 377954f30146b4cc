"""Cuts one shape out of another."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...ecs.checks import finite, vector
from ...ecs.vector import VectorLike
from ...portable import unit
from ..clipping import Trapezoids
from .areas import NoAreaError, Region
from .base import Shape
from .compound import as_shape
from .geometry import boundary_of


def subtract(
    shape: Shape, other: Shape | Sequence[Shape], at: VectorLike, angle: float
) -> Region | None:
    turn, (x, y) = unit(finite("angle", angle)), vector("at", at)
    along, across = boundary_of(as_shape("other", other)).reshape(-1, 2).T
    cut = x + along * turn.real - across * turn.imag, y + along * turn.imag + across * turn.real
    edges = Trapezoids(boundary_of(shape), np.column_stack(cut).reshape(-1, 4)).boundary()
    try:
        return Region(edges)
    except NoAreaError:
        return None
