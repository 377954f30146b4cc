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
    """Where the entity is, in metres. With nothing else, it stays put."""

    x: Annotated[float, Lane(POSE, 0)] = 0.0
    y: Annotated[float, Lane(POSE, 1)] = 0.0

    if TYPE_CHECKING:  # or a checker would derive a constructor that takes no pair

        def __init__(self, x: float | VectorLike = 0.0, y: float = 0.0) -> None: ...


@saved_as("Velocity")
class Velocity(VectorComponent):
    """Metres per second. Without `Mass` the entity is kinematic: no force acts on it."""

    x: Annotated[float, Lane(VELOCITY, 0)] = 0.0
    y: Annotated[float, Lane(VELOCITY, 1)] = 0.0

    if TYPE_CHECKING:

        def __init__(self, x: float | VectorLike = 0.0, y: float = 0.0) -> None: ...


@saved_as("Force")
class Force(VectorComponent):
    """The newtons gathered for this step. Add to it; it is cleared after each step."""

    x: Annotated[float, Lane(FORCE, 0)] = 0.0
    y: Annotated[float, Lane(FORCE, 1)] = 0.0

    if TYPE_CHECKING:

        def __init__(self, x: float | VectorLike = 0.0, y: float = 0.0) -> None: ...


@saved_as("Acceleration")
class Acceleration(VectorComponent):
    """A standing force `mass * a`, in m/s². It drives a body without mass directly."""

    x: Annotated[float, Lane(DRIVE, 0)] = 0.0
    y: Annotated[float, Lane(DRIVE, 1)] = 0.0

    if TYPE_CHECKING:

        def __init__(self, x: float | VectorLike = 0.0, y: float = 0.0) -> None: ...


@saved_as("Mass")
class Mass(Component):
    """Kilograms. Brings `Position`, `Velocity` and `Force` when they are missing."""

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
    """Which way the entity faces, in radians."""

    angle: Annotated[float, Lane(POSE, 2)] = 0.0


@saved_as("AngularVelocity")
class AngularVelocity(Component):
    """Radians per second. Brings `Rotation` and `Torque` when they are missing."""

    rate: Annotated[float, Lane(VELOCITY, 2)] = 0.0


@saved_as("Torque")
class Torque(Component):
    """The newton-metres gathered for this step, cleared with `Force`."""

    value: Annotated[float, Lane(FORCE, 2)] = 0.0


@saved_as("Inertia")
class Inertia(Component):
    """Moment of inertia in kg m², in place of the one that follows from the shape."""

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
    """Multiplies the body's weight. A negative one makes it rise."""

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
