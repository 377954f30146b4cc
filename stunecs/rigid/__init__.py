"""Shapes, colliders, contacts, joints and queries."""

from .account import EnergyAccount
from .buoyancy import Buoyancy, Buoyant, Liquid
from .collider import Collider, Density
from .contact import Contact, Hit, Hits
from .engine import ContactSolver
from .joints import DistanceJoint, HingeJoint, Joint, MouseJoint, SliderJoint, WeldJoint, WheelJoint
from .shapes import Box, Capsule, Chain, Circle, Fixture, Polygon, Region, Segment, Shape, arc
from .transmissions import GearJoint, PulleyJoint, RackJoint

__all__ = [
    "Box",
    "Buoyancy",
    "Buoyant",
    "Capsule",
    "Chain",
    "Circle",
    "Collider",
    "Contact",
    "ContactSolver",
    "Density",
    "DistanceJoint",
    "EnergyAccount",
    "Fixture",
    "GearJoint",
    "HingeJoint",
    "Hit",
    "Hits",
    "Joint",
    "Liquid",
    "MouseJoint",
    "Polygon",
    "PulleyJoint",
    "RackJoint",
    "Region",
    "Segment",
    "Shape",
    "SliderJoint",
    "WeldJoint",
    "WheelJoint",
    "arc",
]
