"""Uniform electric and magnetic fields."""

from numpy.typing import ArrayLike

from ..dynamics import Bodies, ForceProcessor
from ..ecs import Component, checks
from ..ecs.declarations import saved_as
from ..ecs.fields import Array
from ..ecs.vector import VectorLike
from .vectors import dot


@saved_as("Charge")
class Charge(Component):
    """Electric charge, for `ElectricField` and `MagneticField` to act on."""

    coulombs: float = 0.0


@saved_as("ElectricField")
class ElectricField(ForceProcessor):
    """The force `q * field`, with `field` in volts per metre."""

    requires = (Charge,)

    def __init__(self, field: VectorLike) -> None:
        self.field = checks.vector("ElectricField.field", field)

    def force(self, bodies: Bodies) -> ArrayLike:
        charge: Array = bodies[Charge].coulombs
        return charge * self.field

    def potential(self, bodies: Bodies) -> ArrayLike:
        return -dot(self.force(bodies), bodies.center_of_mass)


@saved_as("MagneticField")
class MagneticField(ForceProcessor):
    """Turns moving charges without changing their speed. Positive `tesla` is out of the screen."""

    requires = (Charge,)

    def __init__(self, tesla: float) -> None:
        self.tesla = checks.finite("MagneticField.tesla", tesla)

    def turning(self, bodies: Bodies) -> ArrayLike:
        charge: Array = bodies[Charge].coulombs
        return -charge * self.tesla / bodies.mass
