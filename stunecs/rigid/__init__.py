"""Shapes, colliders, contacts, joints and queries."""

from .collider import Collider
from .contact import Contact, Hit
from .engine import ContactSolver
from .joints import DistanceJoint, HingeJoint, Joint, MouseJoint, SliderJoint, WeldJoint, WheelJoint
from .shapes import Box, Capsule, Chain, Circle, Polygon, Segment, Shape, arc

__all__ = [
    "Box",
    "Capsule",
    "Chain",
    "Circle",
    "Collider",
    "Contact",
    "ContactSolver",
    "DistanceJoint",
    "HingeJoint",
    "Hit",
    "Joint",
    "MouseJoint",
    "Polygon",
    "Segment",
    "Shape",
    "SliderJoint",
    "WeldJoint",
    "WheelJoint",
    "arc",
]
