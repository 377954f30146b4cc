"""Bodies as arrays: what forces are given, and what `World.arrays` returns."""

from __future__ import annotations

import numpy as np

from ..ecs.arrays import Arrays, LaneAttribute, read_only
from ..ecs.fields import Array
from ..ecs.table import Rows, Table
from .components import (
    MASS,
    POSE,
    VELOCITY,
    AngularVelocity,
    Mass,
    Position,
    Rotation,
    Velocity,
)
from .motion import Motion


class Bodies(Arrays):
    """Many entities as arrays: `(n, 2)` per vector and `(n, 1)` per scalar, so they broadcast.

    The vectors are `position` and `velocity`. The scalars are `x`, `y`, `vx`, `vy`, `angle`,
    `angular_velocity` and `mass`. Your own components' fields are at `bodies[Charge].coulombs`.
    """

    __slots__ = ("dt", "time")  # so that assigning to a misspelt name is an error

    position = LaneAttribute(Position, POSE, 0, 2)
    x = LaneAttribute(Position, POSE, 0)
    y = LaneAttribute(Position, POSE, 1)
    angle = LaneAttribute(Rotation, POSE, 2)
    velocity = LaneAttribute(Velocity, VELOCITY, 0, 2)
    vx = LaneAttribute(Velocity, VELOCITY, 0)
    vy = LaneAttribute(Velocity, VELOCITY, 1)
    angular_velocity = LaneAttribute(AngularVelocity, VELOCITY, 2)
    mass = LaneAttribute(Mass, MASS, 0)

    def __init__(
        self, table: Table, rows: Rows, kinds: tuple[type, ...], time: float, dt: float
    ) -> None:
        super().__init__(table, rows, kinds)
        self.time = time
        """The moment that the state belongs to. Integrators try moments inside the step."""
        self.dt = dt
        """The length of the step."""

    @property
    def speed(self) -> Array:
        """The length of each velocity."""
        squares = np.square(self.velocity)
        squared = squares[:, :1] + squares[:, 1:]
        return read_only(np.sqrt(squared, out=squared))

    @property
    def center_of_mass(self) -> Array:
        """Where forces act, and what `velocity` is of. It is `position` for a centred shape."""
        motion = self._motion
        if not motion.any_off_centre:
            return self.position
        return read_only(self.position + motion.arms(self._rows).T)

    @property
    def inertia(self) -> Array:
        """The moment of inertia about the centre of mass: the `Inertia`, or else the shape's."""
        return read_only(self._motion.inertias(self._rows).T)

    @property
    def _motion(self) -> Motion:
        motion = Motion.of(self._table.owner.world)
        motion.refresh()
        return motion

    def others(self, *kinds: type) -> Bodies:
        """All entities with `Position` and `kinds`, static ones too, at the same moment.

        They are in entity order, and include these bodies where they match.
        """
        kinds = (Position, *kinds)
        return Bodies(self._table, self._table.select(*kinds), kinds, self.time, self.dt)
