"""Forces that act only in part of the world."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..dynamics import Bodies, ForceAt, ForceProcessor
from ..ecs import InvalidTypeError, SimulationError
from ..ecs.checks import any_number, rectangle
from ..ecs.declarations import saved_as
from ..ecs.fields import Array


@saved_as("Confined")
class Confined(ForceProcessor):
    """Lets `inner` act only on the bodies whose position is in `region`.

    The region is `(left, bottom, right, top)`, or a function of bodies that gives `(n, 1)`
    booleans. A force cut off at an edge has no potential, so `World.energy` leaves it out.
    """

    def __init__(
        self,
        inner: ForceProcessor,
        region: tuple[float, float, float, float] | Callable[[Bodies], ArrayLike],
    ) -> None:
        if not isinstance(inner, ForceProcessor):
            raise InvalidTypeError(f"Confined takes a ForceProcessor instance, not {inner!r}")
        self.inner = inner
        if not callable(region):
            region = Rectangle(*rectangle("a region", region, any_number))
        self.region = region
        self.requires = inner.requires
        self.name = inner.name

    def force(self, bodies: Bodies) -> ArrayLike | ForceAt:
        if isinstance(force := self.inner.force(bodies), ForceAt):
            return ForceAt(self._masked(bodies, force.force, 2), force.point)
        return self._masked(bodies, force, 2)

    def torque(self, bodies: Bodies) -> ArrayLike:
        return self._masked(bodies, self.inner.torque(bodies), 1)

    def turning(self, bodies: Bodies) -> ArrayLike:
        return self._masked(bodies, self.inner.turning(bodies), 1)

    def damping(self, bodies: Bodies) -> tuple[ArrayLike, ...]:
        rate, toward, *angular = self.inner.damping(bodies)
        return self._masked(bodies, rate, 1), toward, *(self._masked(bodies, r, 1) for r in angular)

    def _gives(self, method: str) -> bool:
        return super()._gives(method) and self.inner._gives(method)

    def _masked(self, bodies: Bodies, result: ArrayLike, width: int) -> ArrayLike:
        if result is None or np.shape(result) not in ((len(bodies), width), (2,) * (width - 1)):
            return result  # to be refused as usual; broadcasting would hide the mistake
        inside = np.asarray(self.region(bodies))
        if inside.shape != (len(bodies), 1):
            raise SimulationError(
                f"the region must give shape ({len(bodies)}, 1), not {inside.shape}"
            )
        return np.where(inside, result, 0.0)


@saved_as("Rectangle")
@dataclass(frozen=True)
class Rectangle:
    """A region as plain data, so that it can be saved."""

    left: float
    bottom: float
    right: float
    top: float

    def __call__(self, at: Bodies, /) -> Array:
        return (self.left <= at.x) & (at.x < self.right) & (self.bottom <= at.y) & (at.y < self.top)
