"""Body components, and the processors that turn forces into motion."""

from .bodies import Bodies
from .components import (
    Acceleration,
    AngularVelocity,
    FixedRotation,
    Force,
    GravityScale,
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
from .force_evaluation import ForceAt
from .force_processor import ForceProcessor
from .pairs import Pairs
from .periodic import WrapAround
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
    "ForceAt",
    "ForceIntegrator",
    "ForceProcessor",
    "GravityProcessor",
    "GravityScale",
    "IgnoreGravity",
    "Inertia",
    "Mass",
    "Pairs",
    "Position",
    "Rotation",
    "Static",
    "Torque",
    "Velocity",
    "WrapAround",
]
