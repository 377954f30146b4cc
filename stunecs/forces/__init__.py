"""The built-in forces, and vector maths for writing your own."""

from .electromagnetism import Charge, Coulomb, ElectricField, MagneticField
from .fluids import Drag
from .gravitation import Attractor, MutualGravity
from .regions import Confined
from .springs import Spring, SpringTo
from .vectors import dot, length, normalized, perpendicular, rotated, vector

__all__ = [
    "Attractor",
    "Charge",
    "Confined",
    "Coulomb",
    "Drag",
    "ElectricField",
    "MagneticField",
    "MutualGravity",
    "Spring",
    "SpringTo",
    "dot",
    "length",
    "normalized",
    "perpendicular",
    "rotated",
    "vector",
]
