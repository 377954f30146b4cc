"""The component that gives an entity a solid or sensing shape."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Annotated, Any

from ..dynamics.components import AngularVelocity, Mass, Position
from ..ecs.checks import fraction, non_negative
from ..ecs.component import Component
from ..ecs.declarations import saved_as
from ..ecs.fields import Column, Lane
from ..ecs.required_components import bring
from .shapes import Shape, as_shape

ALL_LAYERS = -1

SHAPE = Column("shape", dtype=object)


@saved_as("Collider")
class Collider(Component):
    """A `shape`, or a list of shapes, that collides. Every field can change during play.

    With `Mass` the entity is dynamic, with only `Velocity` it is kinematic, and with
    neither it is immovable.
    """

    shape: Annotated[Shape | Sequence[Shape], as_shape, Lane(SHAPE)]
    _: KW_ONLY
    friction: Annotated[float, non_negative] = 0.5
    """Coulomb's coefficient. A pair uses the geometric mean."""
    restitution: Annotated[float, fraction] = 0.0
    """Speed after a bounce over speed before. A pair uses the larger."""
    sensor: bool = False
    """A sensor reports overlaps, and stops nothing."""
    one_way: bool = False
    """Solid only to what comes down on its top."""
    rolling_resistance: Annotated[float, non_negative] = 0.0
    """Resisting torque over (normal force * radius). A pair uses the larger."""
    surface_speed: float = 0.0
    """A conveyor's speed in m/s, clockwise: positive carries things on top to the right."""
    layer: int = 1
    """The layers it is on, as bits."""
    mask: int = ALL_LAYERS
    """The layers it collides with, as bits. Both sides of a pair must agree."""

    @classmethod
    def _prepare(cls, world: Any) -> None:
        from .engine import Engine  # which imports this module

        Engine.of(world).start()


bring(Position, along_with=[Collider])
bring(AngularVelocity, along_with=[Collider, Mass])
