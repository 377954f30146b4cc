"""Shapes, colliders, contacts, joints and queries."""

from .collider import Collider
from .shapes import Box, Capsule, Chain, Circle, Polygon, Segment, Shape

__all__ = ["Box", "Capsule", "Chain", "Circle", "Collider", "Polygon", "Segment", "Shape"]
