"""Shapes, in metres and in their entity's own frame. They are immutable, so share them freely."""

from .areas import Polygon, Region
from .base import MAX_POLYGON_POINTS, Shape
from .compound import MATERIAL_CHECKS, Compound, Fixture, as_shape
from .curves import arc
from .geometry import (
    boundary_of,
    contains,
    fixture_of,
    members_of,
    pieces_of,
    reach_of,
    table_of_pieces,
)
from .primitives import Box, Capsule, Chain, Circle, Segment

__all__ = [
    "MATERIAL_CHECKS",
    "MAX_POLYGON_POINTS",
    "Box",
    "Capsule",
    "Chain",
    "Circle",
    "Compound",
    "Fixture",
    "Polygon",
    "Region",
    "Segment",
    "Shape",
    "arc",
    "as_shape",
    "boundary_of",
    "contains",
    "fixture_of",
    "members_of",
    "pieces_of",
    "reach_of",
    "table_of_pieces",
]
