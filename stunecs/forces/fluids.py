"""Air and water."""

from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike

from ..dynamics import Bodies, ForceProcessor
from ..ecs import Component, checks
from ..ecs.declarations import saved_as
from ..ecs.fields import Array
from ..ecs.vector import VectorLike
from .vectors import ForceAtPosition, dot, length


@saved_as("Drag")
class Drag(ForceProcessor):
    """The force `-(linear + quadratic * |u|) * u`, where u is the velocity less the `wind`.

    `linear` is in N s/m, `quadratic` in N s²/m², and `wind` in m/s. `angular`, in N m s, gives the
    torque `-angular * angular_velocity`. It never reverses a body, however light or fast. It acts
    on the bodies that have all of `requires`.
    """

    angular = 0.0  # for saves from before there was one

    def __init__(
        self,
        *,
        linear: float = 0.0,
        quadratic: float = 0.0,
        wind: VectorLike = (0.0, 0.0),
        angular: float = 0.0,
        requires: tuple[type, ...] = (),
    ) -> None:
        self.linear = checks.non_negative("Drag.linear", linear)
        self.quadratic = checks.non_negative("Drag.quadratic", quadratic)
        self.wind = checks.vector("Drag.wind", wind)
        self.angular = checks.non_negative("Drag.angular", angular)
        self.requires = requires

    def damping(self, bodies: Bodies) -> tuple[ArrayLike, ...]:
        resistance: Array | float = self.linear
        if self.quadratic:
            airspeed = length(bodies.velocity - self.wind) if any(self.wind) else bodies.speed
            resistance = self.linear + self.quadratic * airspeed
        if not self.angular:
            return resistance / bodies.mass, self.wind
        inertia = np.where(bodies.inertia > 0, bodies.inertia, np.inf)
        return resistance / bodies.mass, self.wind, self.angular / inertia


@saved_as("Buoyant")
class Buoyant(Component):
    """What a body displaces: `volume` in m³, spread evenly over `height` about its position."""

    volume: Annotated[float, checks.non_negative]
    height: Annotated[float, checks.positive] = 1.0


@saved_as("Buoyancy")
class Buoyancy(ForceAtPosition):
    """A fluid up to `level` lifts `Buoyant` bodies by the weight of what they displace.

    Up is against the world's gravity. `density` is in kg/m³, and `drag` in N s/m for a body
    that is wholly under.
    """

    requires = (Buoyant,)

    def __init__(self, level: float = 0.0, *, density: float = 1000.0, drag: float = 0.0) -> None:
        self.level = checks.finite("Buoyancy.level", level)
        self.density = checks.non_negative("Buoyancy.density", density)
        self.drag = checks.non_negative("Buoyancy.drag", drag)

    def force(self, bodies: Bodies) -> ArrayLike:
        displaced: Array = self.density * bodies[Buoyant].volume * self._share_under(bodies)
        return displaced * -self.world.gravity

    def damping(self, bodies: Bodies) -> tuple[ArrayLike, ArrayLike]:
        return self.drag * self._share_under(bodies) / bodies.mass, (0.0, 0.0)

    def potential(self, bodies: Bodies) -> ArrayLike:
        # The work to push the body down: the lift grows evenly until it is under, then holds.
        share, height = self._share_under(bodies), bodies[Buoyant].height
        full_lift = self.density * bodies[Buoyant].volume * self.world.gravity.length
        work: Array = full_lift * share * (self._draught(bodies) - share * height / 2)
        return work

    def _draught(self, bodies: Bodies) -> Array:
        """How far each body's underside lies below the surface."""
        down = self.world.gravity.normalized() if any(self.world.gravity) else (0.0, -1.0)
        depth: Array = self.level + dot(bodies.position, down) + bodies[Buoyant].height / 2
        return depth

    def _share_under(self, bodies: Bodies) -> Array:
        share: Array = np.clip(self._draught(bodies) / bodies[Buoyant].height, 0.0, 1.0)
        return share
