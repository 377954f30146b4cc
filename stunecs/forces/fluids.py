"""The drag of air or water."""

import numpy as np
from numpy.typing import ArrayLike

from ..dynamics import Bodies, ForceProcessor
from ..ecs import checks
from ..ecs.declarations import saved_as
from ..ecs.fields import Array
from ..ecs.vector import VectorLike
from .vectors import length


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
