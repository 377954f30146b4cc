"""Bodies as arrays: what forces are given, and what `World.arrays` returns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ..ecs.arrays import Arrays, read_only
from ..ecs.fields import Array, Column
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

if TYPE_CHECKING:
    from .motion import Motion


class _Lanes:
    """Lanes of a body column as an attribute. It reads as 0 where the component is missing."""

    def __init__(self, kind: type, column: Column, start: int, width: int = 1) -> None:
        self._kind, self._column, self._lanes = kind, column, slice(start, start + width)

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, bodies: Bodies | None, owner: type | None = None) -> Array:
        if bodies is None:
            return self  # type: ignore[return-value]
        if bodies._drafts is not None and self._kind not in bodies._kinds:
            bodies._kinds += (self._kind,)  # so that changes made in place are stored too
        return bodies._read(self._column, self._lanes)

    def __set__(self, bodies: Bodies, value: Any) -> None:
        bodies._require(self._kind)
        bodies._write(self._name, self._column, self._lanes, value)


class Bodies(Arrays):
    """Many entities as arrays: `(n, 2)` per vector and `(n, 1)` per scalar, so they broadcast.

    The vectors are `position` and `velocity`. The scalars are `x`, `y`, `vx`, `vy`, `angle`,
    `angular_velocity` and `mass`. Your own components' fields are at `bodies[Charge].coulombs`.
    """

    __slots__ = ("dt", "time")  # so that assigning to a misspelt name is an error

    position = _Lanes(Position, POSE, 0, 2)
    x = _Lanes(Position, POSE, 0)
    y = _Lanes(Position, POSE, 1)
    angle = _Lanes(Rotation, POSE, 2)
    velocity = _Lanes(Velocity, VELOCITY, 0, 2)
    vx = _Lanes(Velocity, VELOCITY, 0)
    vy = _Lanes(Velocity, VELOCITY, 1)
    angular_velocity = _Lanes(AngularVelocity, VELOCITY, 2)
    mass = _Lanes(Mass, MASS, 0)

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
        motion: Motion = self._table.owner.world._motion
        motion.refresh()
        return motion

    def others(self, *kinds: type) -> Bodies:
        """All entities with `Position` and `kinds`, static ones too, at the same moment.

        They are in entity order, and include these bodies where they match.
        """
        kinds = (Position, *kinds)
        return Bodies(self._table, self._table.select(*kinds), kinds, self.time, self.dt)
