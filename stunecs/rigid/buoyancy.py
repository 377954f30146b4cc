"""Buoyancy that follows from the colliders' shapes."""

from collections import defaultdict

import numpy as np
from numpy.typing import ArrayLike

from ..dynamics import Bodies, ForceAt, ForceProcessor
from ..ecs import Vec2, checks
from ..ecs.declarations import saved_as
from ..ecs.fields import Array
from ..ecs.vector import VectorLike
from ..forces import dot, perpendicular
from .collider import Collider
from .pools import kernels


@saved_as("Liquid")
class Liquid(ForceProcessor):
    """Up to `level`, it lifts each collider by the weight of what its shape displaces.

    The lift acts at the middle of that, so boats float level and right themselves. `density` is in
    kg/m², like `Density`. `drag` is the rate, in 1/s, at which a body as dense as the liquid and
    wholly under takes on the velocity `flow`, and loses its spin. It acts on the bodies that have
    all of `requires`.
    """

    def __init__(
        self,
        level: float = 0.0,
        *,
        density: float = 1000.0,
        drag: float = 1.0,
        flow: VectorLike = (0.0, 0.0),
        requires: tuple[type, ...] = (),
    ) -> None:
        self.level = checks.finite("Liquid.level", level)
        self.density = checks.non_negative("Liquid.density", density)
        self.drag = checks.non_negative("Liquid.drag", drag)
        self.flow = checks.vector("Liquid.flow", flow)
        self.requires = (Collider, *requires)

    def force(self, bodies: Bodies) -> ForceAt:
        area, moment, _ = self._submerged(bodies)
        along = -perpendicular(self._up()) * (moment / np.where(area > 0, area, 1.0))
        return ForceAt(self.density * area * -self.world.gravity, bodies.position + along)

    def damping(self, bodies: Bodies) -> tuple[ArrayLike, ...]:
        if not self.drag:
            return 0.0, self.flow
        rate = self.drag * self.density * self._submerged(bodies)[0] / bodies.mass
        return rate, self.flow, rate

    def potential(self, bodies: Bodies) -> ArrayLike:
        work: Array = -self.density * self.world.gravity.length * self._submerged(bodies)[2]
        return work

    def _up(self) -> Vec2:
        return -self.world.gravity.normalized() if any(self.world.gravity) else Vec2(0.0, 1.0)

    def _submerged(self, bodies: Bodies) -> tuple[Array, Array, Array]:
        """The areas, and their moments along and above the surface, from over each `Position`."""
        up, shapes = self._up(), bodies[Collider].shape[:, 0].tolist()
        tilt = -Vec2(up.y, -up.x).angle
        poses = np.hstack([self.level - dot(bodies.position, up), bodies.angle + tilt])
        moments, places = np.zeros((len(bodies), 3)), defaultdict(list)
        for place, shape in enumerate(shapes):
            places[id(shape)].append(place)
        for alike in places.values():
            own = np.zeros((len(alike), 3))
            kernels().measure_submerged(shapes[alike[0]]._solid._measured[0], poses[alike], own)
            moments[alike] = own
        moments *= ~bodies[Collider].sensor
        return np.maximum(moments[:, :1], 0.0), moments[:, 1:2], moments[:, 2:]
