"""Bodies as arrays: what forces are given, and what `World.arrays` returns."""

from __future__ import annotations

import math
import sys

import numpy as np
from numpy.typing import ArrayLike

from ..ecs.arrays import Arrays, LaneAttribute, read_only
from ..ecs.checks import Range
from ..ecs.errors import InvalidTypeError, StateError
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
from .pairs import Pairs
from .periodic import periods_of
from .screen import OnScreen
from .step_state import kernels

_reach = Range(sys.float_info.min, math.inf, "positive")


def as_lanes(values: Array) -> Array:
    """(n, k) values as the contiguous (k, n) that kernels take."""
    return np.ascontiguousarray(values.T)


class Bodies(Arrays):
    """Many entities as arrays: `(n, 2)` per vector and `(n, 1)` per scalar, so they broadcast.

    The vectors are `position` and `velocity`. The scalars are `x`, `y`, `vx`, `vy`, `angle`,
    `angular_velocity` and `mass`. Your own components' fields are at `bodies[Charge].coulombs`.
    Asking for a component that some of them lack raises `NotFoundError`. Writing outside
    `with world.arrays(...)` is refused.
    """

    __slots__ = ("_draws", "_force", "dt", "time")  # so that a misspelt name is an error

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
        self._force: object = None
        """The force that is being evaluated for a step, if one is."""
        self._draws = 0

    @property
    def speed(self) -> Array:
        """The length of each velocity."""
        kernels().measure_lengths(as_lanes(self.velocity), speeds := np.empty((1, len(self))))
        return read_only(speeds.T)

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
        """All entities in the world with `Position` and `kinds`, static ones too, at this moment.

        They are in entity order, and include these bodies where they match.
        """
        kinds, table = (Position, *kinds), self._table
        return Bodies(table, table.select_without(kinds, [OnScreen]), kinds, self.time, self.dt)

    def velocity_at(self, points: ArrayLike) -> Array:
        """The velocity of each body's material, spin included, at its row of world `points`."""
        (x, y), (spin,) = (points - self.center_of_mass).T, self.angular_velocity.T
        moving: Array = self.velocity + np.array([-spin * y, spin * x]).T
        return moving

    def pairs(self, within: float, *, others: Bodies | None = None) -> Pairs:
        """Each pair of these bodies whose centres of mass are at most `within` apart, once.

        With `others`, such as `bodies.others(Wall)`, each pair of one of these and one of those.
        Past 20,000,000 pairs it raises `SimulationError`.
        """
        if not (others is None or isinstance(others, Bodies)):
            raise InvalidTypeError(f"others must be bodies.others(...), not {others!r}")
        return Pairs(self, others, _reach("within", within), periods_of(self._table))

    def noise(self) -> Array:
        """White noise for a force: `(n, 2)` normal numbers of variance `1 / dt`, new at each call.

        It comes from `world.random` once a step, and is the same at each of its trial states.
        In a step that is subdivided, the same goes for each substep and its length.
        Raises `StateError` outside a force or a torque.
        """
        log, world = self._motion.log, self._motion.world
        if self._force is None:
            raise StateError("noise is for a force or a torque; elsewhere use world.random")
        if not log.forces and any(force is self._force for force in self._motion.last_log.forces):
            log = self._motion.last_log  # the energy account asks again once the step is over
        if log.noise_key is None:
            log.noise_key = world.random.getrandbits(63)
        place = next((n for n, force in enumerate(log.forces) if force is self._force), 0)
        normals, self._draws = np.empty((2, len(self))), self._draws + 1
        kernels().fill_with_noise(log.noise_key, place, self._draws, self.entities, normals)
        return normals.T / math.sqrt(log.substep.length if log.substep else self.dt)

    def _at(self, indices: Array) -> Bodies:
        rows = self._rows
        chosen = indices + rows.start if isinstance(rows, slice) else rows.take(indices)
        return Bodies(self._table, chosen, self._kinds, self.time, self.dt)
