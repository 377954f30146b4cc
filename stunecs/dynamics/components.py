"""What a body is made of. SI units, y up, radians counter-clockwise."""

from typing import TYPE_CHECKING, Annotated, final

from ..ecs.checks import positive
from ..ecs.component import Component, VectorComponent, location_of
from ..ecs.declarations import saved_as
from ..ecs.fields import Column, Lane
from ..ecs.required_components import bring
from ..ecs.vector import VectorLike

# Lanes x, y and angle share a column, so one NumPy call integrates all three.
POSE = Column("pose", 3)
VELOCITY = Column("velocity", 3)
FORCE = Column("force", 3)
MASS = Column("mass")
INERTIA = Column("inertia")
DRIVE = Column("drive", 2)
GRAVITY_SCALE = Column("gravity scale")


@saved_as("Position")
class Position(VectorComponent):
    """Where the entity is: `x` and `y` in metres, or one pair. With nothing else, it stays put."""

    x: Annotated[float, Lane(POSE, 0)] = 0.0
    y: Annotated[float, Lane(POSE, 1)] = 0.0

    if TYPE_CHECKING:  # or a checker would derive a constructor that takes no pair

        def __init__(self, x: float | VectorLike = 0.0, y: float = 0.0) -> None: ...


@saved_as("Velocity")
class Velocity(VectorComponent):
    """`x` and `y` in m/s, or one pair. Without `Mass` the entity is kinematic: no force acts."""

    x: Annotated[float, Lane(VELOCITY, 0)] = 0.0
    y: Annotated[float, Lane(VELOCITY, 1)] = 0.0

    if TYPE_CHECKING:

        def __init__(self, x: float | VectorLike = 0.0, y: float = 0.0) -> None: ...


@saved_as("Force")
class Force(VectorComponent):
    """`x` and `y` of the newtons gathered for this step. Add to it; it is cleared after each."""

    x: Annotated[float, Lane(FORCE, 0)] = 0.0
    y: Annotated[float, Lane(FORCE, 1)] = 0.0

    if TYPE_CHECKING:

        def __init__(self, x: float | VectorLike = 0.0, y: float = 0.0) -> None: ...


@saved_as("Acceleration")
class Acceleration(VectorComponent):
    """A standing force `mass * a`: `x` and `y` in m/s². It drives a massless body directly."""

    x: Annotated[float, Lane(DRIVE, 0)] = 0.0
    y: Annotated[float, Lane(DRIVE, 1)] = 0.0

    if TYPE_CHECKING:

        def __init__(self, x: float | VectorLike = 0.0, y: float = 0.0) -> None: ...


@saved_as("Mass")
class Mass(Component):
    """A `value` in kilograms. Brings `Position`, `Velocity` and `Force` when they are missing."""

    value: Annotated[float, positive, Lane(MASS)] = 1.0

    @property
    def inverse(self) -> float:
        """`1 / value`, or 0 on a `Static` body."""
        if place := location_of(self):
            place[0].table.owner.sync()
        if (place := location_of(self)) and place[0].table.store(Static).present[place[1]]:
            return 0.0
        return 1.0 / self.value


@saved_as("Rotation")
class Rotation(Component):
    """Which way the entity faces: an `angle` in radians, counter-clockwise."""

    angle: Annotated[float, Lane(POSE, 2)] = 0.0


@saved_as("AngularVelocity")
class AngularVelocity(Component):
    """A `rate` in rad/s. Brings `Rotation` and `Torque` when they are missing."""

    rate: Annotated[float, Lane(VELOCITY, 2)] = 0.0


@saved_as("Torque")
class Torque(Component):
    """The `value`, in N m, gathered for this step. It is cleared with `Force`."""

    value: Annotated[float, Lane(FORCE, 2)] = 0.0


@saved_as("Inertia")
class Inertia(Component):
    """Moment of inertia: a `value` in kg m², in place of the one that follows from the shape."""

    value: Annotated[float, positive, Lane(INERTIA)] = 1.0


@saved_as("Static")
@final
class Static(Component):
    """The body keeps its mass, but never moves."""


@saved_as("IgnoreGravity")
@final
class IgnoreGravity(Component):
    """The body has no weight, but keeps its inertia."""


@saved_as("GravityScale")
class GravityScale(Component):
    """Multiplies the body's weight by `value`. A negative one makes it rise."""

    value: Annotated[float, Lane(GRAVITY_SCALE)] = 1.0


@saved_as("FixedRotation")
@final
class FixedRotation(Component):
    """No torque or contact turns the body. An `AngularVelocity` that you set still does."""


bring(Position, Velocity, Force, along_with=[Mass])
bring(Position, along_with=[Velocity])
bring(Velocity, along_with=[Acceleration])
bring(Rotation, Torque, along_with=[AngularVelocity])
bring(AngularVelocity, along_with=[Inertia])

BODY = (Position, Velocity, Mass, Force)
MOTION = (Velocity, AngularVelocity)
"""An entity with either may move."""
