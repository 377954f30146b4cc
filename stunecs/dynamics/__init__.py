"""Body components, and the processors that turn forces into motion."""

from .bodies import Bodies
from .components import (
    Acceleration,
    AngularVelocity,
    FixedRotation,
    Force,
    IgnoreGravity,
    Inertia,
    Mass,
    Position,
    Rotation,
    Static,
    Torque,
    Velocity,
)
from .conserved_quantities import Energy
from .crossing import Crossing
from .force_processor import ForceProcessor
from .processors import ClearForces, ForceIntegrator, GravityProcessor

__all__ = [
    "Acceleration",
    "AngularVelocity",
    "Bodies",
    "ClearForces",
    "Crossing",
    "Energy",
    "FixedRotation",
    "Force",
    "ForceIntegrator",
    "ForceProcessor",
    "GravityProcessor",
    "IgnoreGravity",
    "Inertia",
    "Mass",
    "Position",
    "Rotation",
    "Static",
    "Torque",
    "Velocity",
]
