"""The component that gives an entity a solid or sensing shape."""

from collections.abc import Sequence
from typing import Annotated

from ..dynamics.components import AngularVelocity, Mass, Position
from ..ecs.checks import fraction, non_negative
from ..ecs.companions import bring
from ..ecs.component import Component
from ..ecs.fields import Column, Lane
from .shapes import Shape, as_shape

ALL_LAYERS = -1

SHAPE = Column("shape", dtype=object)
MATERIAL = Column("material", 4)
FILTER = Column("filter", 2, int)
MODE = Column("mode", 2, bool)


class Collider(Component):
    """A shape, or a list of shapes, that collides. Every field can change during play.

    With `Mass` the entity is dynamic, with only `Velocity` it is kinematic, and with
    neither it is immovable.
    """

    shape: Annotated[Shape | Sequence[Shape], as_shape, Lane(SHAPE)]
    friction: Annotated[float, non_negative, Lane(MATERIAL, 0)] = 0.5
    """Coulomb's coefficient. A pair uses the geometric mean."""
    restitution: Annotated[float, fraction, Lane(MATERIAL, 1)] = 0.0
    """Speed after a bounce over speed before. A pair uses the larger."""
    sensor: Annotated[bool, Lane(MODE, 0)] = False
    """A sensor reports overlaps, and stops nothing."""
    one_way: Annotated[bool, Lane(MODE, 1)] = False
    """Solid only to what comes down on its top."""
    rolling_resistance: Annotated[float, non_negative, Lane(MATERIAL, 2)] = 0.0
    """Resisting torque over (normal force * radius). A pair uses the larger."""
    surface_speed: Annotated[float, Lane(MATERIAL, 3)] = 0.0
    """A conveyor's speed in m/s, clockwise: positive carries things on top to the right."""
    layer: Annotated[int, Lane(FILTER, 0)] = 1
    """The layers it is on, as bits."""
    mask: Annotated[int, Lane(FILTER, 1)] = ALL_LAYERS
    """The layers it collides with, as bits. Both sides of a pair must agree."""


bring(Position, along_with=[Collider])
bring(AngularVelocity, along_with=[Collider, Mass])
