"""The dynamics half of `World`."""

from collections.abc import Callable
from typing import Self

from numpy.typing import ArrayLike

from ..ecs.callbacks import require_arguments
from ..ecs.checks import finite, non_negative, vector
from ..ecs.errors import InvalidTypeError, InvalidValueError, suggestion
from ..ecs.front import EntityWorld
from ..ecs.save_names import saved_as
from ..ecs.vector import Vec2, VectorLike
from .bodies import Bodies
from .components import (
    FORCE,
    AngularVelocity,
    Force,
    Mass,
    Torque,
    Velocity,
)
from .crossing import Crossing, run_until
from .force_processor import ForceProcessor, FunctionForce
from .integrators import INTEGRATORS
from .motion import ACCELERATION, INVERSE, MOVING, Motion
from .processors import ClearForces, ForceIntegrator, GravityProcessor
from .totals import Energy, Totals


def _known_integrator(name: str) -> str:
    if not isinstance(name, str) or name not in INTEGRATORS:
        raise InvalidValueError(f"unknown integrator {name!r}{suggestion(name, INTEGRATORS)}")
    return name


class DynamicsWorld(EntityWorld):
    """Adds bodies, forces and time."""

    def __init__(self, gravity: VectorLike, dt: float, integrator: str) -> None:
        # Checked first, so that a refused world leaves no esper context behind.
        gravity, integrator = vector("gravity", gravity), _known_integrator(integrator)
        super().__init__(dt)
        self.gravity = gravity
        self.integrator = integrator
        for processor in (GravityProcessor(), ForceIntegrator(), ClearForces()):
            self.add_processor(processor)

    @property
    def _motion(self) -> Motion:
        return self._part(Motion)

    @property
    def gravity(self) -> Vec2:
        """The acceleration of free fall, in m/s²."""
        return self._motion.gravity

    @gravity.setter
    def gravity(self, value: VectorLike) -> None:
        self._motion.set_gravity(vector("gravity", value))

    @property
    def integrator(self) -> str:
        """One of `"semi_implicit"`, `"euler"`, `"verlet"` and `"rk4"`."""
        return self._motion.integrator

    @integrator.setter
    def integrator(self, name: str) -> None:
        self._motion.integrator = _known_integrator(name)

    @property
    def time(self) -> float:
        """The seconds simulated so far."""
        return self._motion.time

    def arrays(self, *kinds: type) -> Bodies:
        """The entities that have all of `kinds` as arrays, in entity order.

        To write to them, use `with world.arrays(...) as bodies:`.
        """
        table = self._table
        return Bodies(table, table.select(*kinds), kinds, self.time, self.dt)

    def add_force(self, force: Callable[[Bodies], ArrayLike], *requires: type) -> ForceProcessor:
        """Let `force(bodies)` act on the dynamic bodies that have all of `requires`."""
        if not callable(force) or isinstance(force, type):
            raise InvalidTypeError(
                f"add_force takes a function of bodies, not {force!r}; "
                "a ForceProcessor goes to add_processor"
            )
        require_arguments("a force", force, "bodies")
        for kind in requires:
            self._table.family(kind)  # refuses what is not a class
        processor = FunctionForce(force, requires)
        self.add_processor(processor)
        return processor

    def apply_force(self, entity: int, force: VectorLike, *, at: VectorLike | None = None) -> None:
        """Push a body during the next step, at its centre of mass or the world point `at`."""
        force = vector("force", force)
        self.get(entity, Mass)
        total, torque = self.get(entity, Force), self._moment(entity, force, at)
        total.set((total.x + force[0], total.y + force[1]))
        if torque:
            self.apply_torque(entity, torque)

    def apply_torque(self, entity: int, torque: float) -> None:
        """Twist a body counter-clockwise during the next step."""
        self.get(entity, Torque).value += finite("torque", torque)

    @saved_as("World.apply_impulse")
    def apply_impulse(
        self, entity: int, impulse: VectorLike, *, at: VectorLike | None = None
    ) -> None:
        """Change a body's momentum at once, at its centre of mass or the world point `at`."""
        impulse = vector("impulse", impulse)
        mass, velocity = self.get(entity, Mass), self.get(entity, Velocity)
        moment = self._moment(entity, impulse, at)
        velocity += impulse * mass.inverse
        if moment:
            inverse_inertia = float(self._table[INVERSE][2, self._registry.row(entity)])
            self.get(entity, AngularVelocity).rate += moment * inverse_inertia

    def _moment(self, entity: int, push: Vec2, at: VectorLike | None) -> float:
        if at is None:
            return 0.0
        arm = vector("at", at) - self._motion.centre_of_mass(self._registry.row(entity))
        return arm.cross(push) if self.has(entity, AngularVelocity) else 0.0

    def acceleration(self, entity: int) -> Vec2:
        """A body's mean acceleration over the last step, contacts included."""
        row, motion = self._registry.row(entity), self._motion
        motion.refresh()
        if entity > motion.last_ledger.newest_entity or not motion.table[MOVING][0, row]:
            return Vec2()
        return Vec2(*motion.table[ACCELERATION][:2, row].tolist())

    def forces_on(self, entity: int) -> dict[str, Vec2]:
        """The forces on a body in the last step, by source. They sum to mass * acceleration.

        What `apply_force` and plain processors added is listed as `"applied"`, and sources
        of one name are summed.
        """
        acceleration, motion = self.acceleration(entity), self._motion
        row, table = self._registry.row(entity), motion.table
        mass, _ = motion.last_masses(row)
        if entity > motion.last_ledger.newest_entity or not (mass and table[INVERSE][0, row]):
            return {}
        forces = motion.last_ledger.forces_on(row)
        rest = acceleration * mass - sum(forces.values(), Vec2())
        if rest.length > 1e-9 * sum(force.length for force in forces.values()):  # not rounding
            forces["applied"] = rest
        return {name: force for name, force in forces.items() if name != "gravity" or any(force)}

    def energy(self) -> Energy:
        """The kinetic and potential energy of the dynamic bodies.

        The potentials of gravity and of `Acceleration` are zero at the origin.
        """
        return Totals(self._motion).energy()

    def momentum(self) -> Vec2:
        """The sum of mass times velocity over the dynamic bodies."""
        return Totals(self._motion).momentum()

    def angular_momentum(self, about: VectorLike = (0.0, 0.0)) -> float:
        """The dynamic bodies' angular momentum about a point, spin included."""
        return Totals(self._motion).angular_momentum(vector("about", about))

    def run_until(self, function: Callable[[Self], float], *, limit: float) -> Crossing | None:
        """Step until `function(world)` changes sign. None if `limit` seconds pass first.

        A zero at the start does not count. The world is left at the end of the step that
        crossed, and the result has the time and the bodies' state at the crossing itself.
        The function is also called at moments inside that step, so it must only read.
        """
        require_arguments("what run_until watches", function, "world")
        return run_until(self._motion, function, round(non_negative("limit", limit) / self.dt))

    def _advance(self, dt: float) -> None:
        motion: Motion = self._parts[Motion]
        before, table = motion.steps, motion.table
        if pending := bool(motion.pushed):
            rows = motion.pushed.peek()
            entities, forces = table.entities.take(rows), table[FORCE].take(rows, axis=1)
        try:
            EntityWorld._advance(self, dt)
        except BaseException:
            # Drop what the failed step gathered, so that the next does not add it twice.
            if motion.steps == before or motion.ledger.integrated:
                motion.clear_forces()
            if motion.steps == before and pending:
                same = table.entities[rows] == entities
                table[FORCE][:, rows[same]] = forces[:, same]
                motion.pushed.add_many(rows)
            raise
