"""A world's energy and momentum, summed over its dynamic bodies."""

import math
from dataclasses import dataclass

from ..ecs.declarations import saved_as
from ..ecs.fields import Array, Column
from ..ecs.table import gather
from ..ecs.vector import Vec2
from .columns import GRAVITATIONAL_MASS
from .components import DRIVE, MASS, POSE, VELOCITY
from .force_evaluation import potential_of
from .force_processor import ForceProcessor
from .motion import Motion


@saved_as("Energy")
@dataclass(frozen=True)
class Energy:
    """A world's energy in joules, from `World.energy`."""

    translational: float
    """The sum of m v² / 2."""
    rotational: float
    """The sum of I w² / 2."""
    potentials: dict[str, float]
    """By source: `"gravity"`, `"Acceleration"`, and each force processor that gives one."""

    @property
    def kinetic(self) -> float:
        """Translational plus rotational."""
        return self.translational + self.rotational

    @property
    def potential(self) -> float:
        """The sum of `potentials`."""
        return math.fsum(self.potentials.values())

    @property
    def total(self) -> float:
        """Kinetic plus potential."""
        return self.kinetic + self.potential


class ConservedQuantities:
    """Sums over the dynamic bodies as they are now."""

    def __init__(self, motion: Motion) -> None:
        motion.refresh()
        self._motion, self._rows = motion, motion.dynamic_rows()
        self._mass = self._get(MASS)[0]
        velocity = self._get(VELOCITY)
        self._velocity, self._spin = velocity[:2], velocity[2]

    def _get(self, column: Column) -> Array:
        return gather(self._motion.table[column], self._rows)

    def _inertia(self) -> Array:
        inertia: Array = self._motion.inertias(self._rows)[0]
        return inertia

    def _centres(self) -> Array:
        centres: Array = self._get(POSE)[:2] + self._motion.arms(self._rows)
        return centres

    def energy(self) -> Energy:
        motion, centres = self._motion, self._centres()
        potentials = {}
        if any(motion.gravity):
            potentials["gravity"] = 0.0 - motion.gravity.dot(
                (centres * self._get(GRAVITATIONAL_MASS)).sum(axis=1).tolist()
            )
        if motion.any_driven:
            potentials["Acceleration"] = 0.0 - float(
                (self._mass * self._get(DRIVE) * centres).sum()
            )
        for source in motion.world.processors:
            if isinstance(source, ForceProcessor) and source.enabled and source._gives("potential"):
                stored = potential_of(source, motion)
                potentials[source.name] = potentials.get(source.name, 0.0) + stored
        return Energy(
            float((self._mass * self._velocity**2).sum() / 2),
            float((self._inertia() * self._spin**2).sum() / 2),
            potentials,
        )

    def momentum(self) -> Vec2:
        return Vec2(*(self._mass * self._velocity).sum(axis=1).tolist())

    def angular_momentum(self, about: Vec2) -> float:
        (x, y), (vx, vy) = self._centres(), self._velocity
        orbital = self._mass * ((x - about.x) * vy - (y - about.y) * vx)
        return float((orbital + self._inertia() * self._spin).sum())
