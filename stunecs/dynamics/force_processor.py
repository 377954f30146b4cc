"""Forces as pure functions from arrays to an array."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from numpy.typing import ArrayLike

from ..ecs.processor import WRAPPERS, name_of
from .bodies import Bodies
from .force_accumulation import add_forces
from .force_evaluation import ForceAt
from .integrators import SINGLE_EVALUATION
from .motion import Motion
from .processors import PhysicsProcessor

ForceFunction: TypeAlias = Callable[[Bodies], ArrayLike | ForceAt]


class ForceProcessor(PhysicsProcessor):
    """Override `force`, or any of the other methods, with a pure function of `bodies`.

    An integrator may call it several times in a step, at trial states. Scalar results are `(n, 1)`
    or one number; vector results are `(n, 2)`, or `(2,)` for all alike. A wrong shape, NaN or
    infinity makes the step raise `SimulationError`.

    >>> from stunecs.testing import evaluate_force
    >>> class Lift(ForceProcessor):
    ...     def force(self, bodies):
    ...         return bodies.mass * (0, 2)
    >>> evaluate_force(Lift())
    Vec2(x=0.0, y=2.0)
    """

    requires: tuple[type, ...] = ()
    """The force acts on the dynamic bodies that have all of these components."""
    enabled = True
    """Set it to false to switch the force off."""

    def force(self, bodies: Bodies) -> ArrayLike | ForceAt:
        """The newtons on each of `bodies`. They act at the centre of mass, or are a `ForceAt`."""
        return (0.0, 0.0)

    def torque(self, bodies: Bodies) -> ArrayLike:
        """The torque on each of `bodies`, in newton-metres."""
        return 0.0

    def potential(self, bodies: Bodies) -> ArrayLike:
        """The potential energy of each of `bodies`, in joules, for `World.energy`."""
        return 0.0

    def damping(self, bodies: Bodies) -> tuple[ArrayLike, ...]:
        """For `bodies`, a rate c (1/s) and a velocity w of the force `mass * c * (w - velocity)`.

        Given this way, drag is stable however stiff, and its terminal speed is exact. A third
        value is a rate for the spin: the torque `-inertia * c * angular_velocity`.
        """
        return 0.0, (0.0, 0.0)

    def turning(self, bodies: Bodies) -> ArrayLike:
        """The rate (rad/s, counter-clockwise) at which the velocities of `bodies` are turned.

        Given this way, a magnetic or Coriolis force leaves the speed alone.
        """
        return 0.0

    def _gives(self, method: str) -> bool:
        """Whether `method` is overridden: the others need not be called."""
        return getattr(type(self), method) is not _UNSET[method] or method in self.__dict__

    def _run(self, motion: Motion, dt: float) -> None:
        log = motion.log
        if not (self.enabled and log.enlist(self)):
            return
        log.forces += (self,)
        if self._gives("damping") or self._gives("turning"):
            log.drags += (self,)
        # An integrator that evaluates forces itself needs Force to hold only the rest.
        if motion.integrator in SINGLE_EVALUATION and (
            result := add_forces(self, motion, motion.time, dt, 1.0)
        ):
            log.results += (result,)


_UNSET = dict(vars(ForceProcessor))


class FunctionForce(ForceProcessor):
    """What `World.add_force` wraps a function in."""

    def __init__(self, function: Callable[[Bodies], Any], requires: tuple[type, ...]) -> None:
        self.function = function
        self.requires = requires
        self.name = name_of(function)

    def _gives(self, method: str) -> bool:
        return method == "force" or method in self.__dict__

    def force(self, bodies: Bodies) -> ArrayLike | ForceAt:
        result: ArrayLike | ForceAt = self.function(bodies)
        return result


WRAPPERS["force"] = FunctionForce
