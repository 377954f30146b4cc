"""Uniform electric and magnetic fields, and the force between charges."""

import numpy as np
from numpy.typing import ArrayLike

from ..dynamics import Bodies, ForceProcessor
from ..ecs import Component, checks
from ..ecs.declarations import saved_as
from ..ecs.fields import Array
from ..ecs.vector import VectorLike
from .gravitation import exact_field
from .vectors import dot


@saved_as("Charge")
class Charge(Component):
    """Electric charge in `coulombs`, for `ElectricField`, `MagneticField` and `Coulomb`."""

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


@saved_as("Coulomb")
class Coulomb(ForceProcessor):
    """The force `constant * q * Q / r²` between all charges, immovable ones included.

    A `softening` s makes distances count as `sqrt(r² + s²)`. Every pair is summed.
    """

    requires = (Charge,)

    def __init__(self, constant: float = 8.98755179e9, *, softening: float = 0.0) -> None:
        self.constant = checks.finite("Coulomb.constant", constant)
        self.softening = checks.non_negative("Coulomb.softening", softening)

    def force(self, bodies: Bodies) -> ArrayLike:
        sources = bodies.others(Charge)
        pull, _ = exact_field(sources.center_of_mass, sources[Charge].coulombs, self.softening)
        mine = pull[np.searchsorted(sources.entities, bodies.entities)]
        force: Array = -self.constant * bodies[Charge].coulombs * mine
        return force

    def potential(self, bodies: Bodies) -> ArrayLike:
        sources = bodies.others(Charge)
        places = np.searchsorted(sources.entities, bodies.entities)
        charge = sources[Charge].coulombs.copy()
        charge[places] /= 2  # two moving charges share their pair's energy
        _, depth = exact_field(sources.center_of_mass, charge, self.softening)
        energy: Array = self.constant * bodies[Charge].coulombs * depth[places, None]
        return energy
