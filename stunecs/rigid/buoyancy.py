"""Archimedes' lift. `Liquid` takes a body's size from its shape, and `Buoyancy` from `Buoyant`."""

from collections import defaultdict
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..dynamics import Bodies, ForceAt, ForceProcessor
from ..ecs import Component, Vec2, checks
from ..ecs.arrays import rows_of
from ..ecs.declarations import saved_as
from ..ecs.fields import Array
from ..ecs.resources import table_of
from ..ecs.table import row_at
from ..ecs.vector import VectorLike
from ..forces import dot, perpendicular
from ..forces.vectors import ForceAtPosition
from .collider import Collider
from .pools import kernels


class _Submerged(NamedTuple):
    """By body, how much is under the surface, and its first moments. Each is `(n, 1)`."""

    amount: Array
    along: Array
    """About the point of the surface that is over the body's `Position`, to the right."""
    above: Array


class _Fluid(ForceProcessor):
    """Lifts by the weight of what is displaced, at the middle of that."""

    level: float
    density: float

    def _displaced(self, bodies: Bodies) -> _Submerged:
        raise NotImplementedError

    def potential(self, bodies: Bodies) -> ArrayLike:
        work: Array = -self.density * self.world.gravity.length * self._displaced(bodies).above
        return work

    def _lift(self, amount: Array) -> Array:
        lift: Array = amount * -self.world.gravity
        return lift

    def _arm(self, under: _Submerged) -> Array:
        """From each `Position` to the line of the lift."""
        along = under.along / np.where(under.amount > 0, under.amount, 1.0)
        arm: Array = -perpendicular(self._up()) * along
        return arm

    def _up(self) -> Vec2:
        return -self.world.gravity.normalized() if any(self.world.gravity) else Vec2(0.0, 1.0)

    def _depth(self, bodies: Bodies) -> Array:
        depth: Array = self.level - dot(bodies.position, self._up())
        return depth

    def _area_under(self, bodies: Bodies) -> _Submerged:
        """For bodies that all have colliders. A sensor displaces nothing."""
        up, shapes = self._up(), bodies[Collider].shape[:, 0].tolist()
        poses = np.hstack([self._depth(bodies), bodies.angle - Vec2(up.y, -up.x).angle])
        moments, places = np.zeros((len(bodies), 3)), defaultdict(list)
        for place, shape in enumerate(shapes):
            places[id(shape)].append(place)
        for alike in places.values():
            own = np.zeros((len(alike), 3))
            kernels().measure_submerged(shapes[alike[0]]._solid._measured[0], poses[alike], own)
            moments[alike] = own
        moments *= ~bodies[Collider].sensor
        return _Submerged(np.maximum(moments[:, :1], 0.0), moments[:, 1:2], moments[:, 2:])


@saved_as("Liquid")
class Liquid(_Fluid):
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
        under = self._displaced(bodies)
        return ForceAt(self._lift(self.density * under.amount), bodies.position + self._arm(under))

    def damping(self, bodies: Bodies) -> tuple[ArrayLike, ...]:
        if not self.drag:
            return 0.0, self.flow
        rate = self.drag * self.density * self._displaced(bodies).amount / bodies.mass
        return rate, self.flow, rate

    def _displaced(self, bodies: Bodies) -> _Submerged:
        return self._area_under(bodies)


@saved_as("Buoyant")
class Buoyant(Component):
    """What a body displaces: `volume` in m³, spread evenly over its collider's shape.

    Without a solid shape, it is spread over `height` about the body's position.
    """

    volume: Annotated[float, checks.non_negative]
    height: Annotated[float, checks.positive] = 1.0


@saved_as("Buoyancy")
class Buoyancy(_Fluid, ForceAtPosition):
    """A fluid up to `level` lifts `Buoyant` bodies by the weight of what they displace.

    Up is against the world's gravity. `density` is in kg/m³, and `drag` in N s/m for a body
    that is wholly under. A body with a shape rights itself, and the drag slows its spin too.
    """

    requires = (Buoyant,)

    def __init__(self, level: float = 0.0, *, density: float = 1000.0, drag: float = 0.0) -> None:
        self.level = checks.finite("Buoyancy.level", level)
        self.density = checks.non_negative("Buoyancy.density", density)
        self.drag = checks.non_negative("Buoyancy.drag", drag)

    def force(self, bodies: Bodies) -> ArrayLike:
        return self._lift(self.density * bodies[Buoyant].volume * self._shares(bodies)[0].amount)

    def damping(self, bodies: Bodies) -> tuple[ArrayLike, ...]:
        under, has_shape = self._shares(bodies)
        rate = self.drag * under.amount / bodies.mass
        return (rate, (0.0, 0.0)) if has_shape is None else (rate, (0.0, 0.0), rate * has_shape)

    def _has_own_torque(self) -> bool:
        store = table_of(self.world).stores.get(Collider)
        return bool(store and store.count)

    def _own_torque(self, bodies: Bodies, force: Array) -> Array:
        return dot(perpendicular(self._arm(self._shares(bodies)[0])), force)

    def _displaced(self, bodies: Bodies) -> _Submerged:
        return _Submerged(*(bodies[Buoyant].volume * part for part in self._shares(bodies)[0]))

    def _shares(self, bodies: Bodies) -> tuple[_Submerged, Array | None]:
        """What is under as a share of each body, and which have a solid shape, if any may."""
        height = bodies[Buoyant].height
        draught = self._depth(bodies) + height / 2
        share = np.minimum(np.maximum(draught / height, 0.0), 1.0)
        under = _Submerged(share, np.zeros(share.shape), share * (share * height / 2 - draught))
        if not self._has_own_torque():
            return under, None
        has_shape = np.zeros(share.shape, bool)
        rows = row_at(rows_of(bodies), np.arange(len(bodies)))
        places = np.flatnonzero(table_of(self.world).stores[Collider].present[rows])
        shaped = bodies._at(places)
        whole = np.array([shape.area for shape in shaped[Collider].shape[:, 0]])[:, None]
        is_solid = ((whole > 0) & ~shaped[Collider].sensor)[:, 0]
        has_shape[places[is_solid]] = True
        for part, area in zip(under, self._area_under(shaped), strict=True):
            part[places[is_solid]] = area[is_solid] / whole[is_solid]
        return under, has_shape
