"""The built-in forces, and vector maths for writing your own."""

from .electromagnetism import Charge, ElectricField, MagneticField
from .fluids import Buoyancy, Buoyant, Drag
from .gravitation import Attractor, MutualGravity
from .regions import Confined
from .springs import Spring, SpringTo
from .vectors import dot, length, normalized, perpendicular, vector

__all__ = [
    "Attractor",
    "Buoyancy",
    "Buoyant",
    "Charge",
    "Confined",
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
    "vector",
]
