"""The component that gives an entity a solid or sensing shape."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any

from ..dynamics.components import AngularVelocity, Mass, Position
from ..ecs.cells import intercept_writes
from ..ecs.checks import Range, fraction, non_negative, optional
from ..ecs.component import Component, location_of
from ..ecs.declarations import saved_as
from ..ecs.fields import Column, Lane
from ..ecs.required_components import bring
from ..ecs.resources import registry_of
from .shapes import Fixture, Shape, as_shape

if TYPE_CHECKING:
    from .engine import Engine

ALL_LAYERS = -1

SHAPE = Column("shape", dtype=object)
DENSITY = Column("density")

_density = Range(1e-100, 1e100, "positive and finite (1e-100 to 1e100)")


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
    group: int = 0
    """Colliders with the same number, other than 0, ignore each other."""
    static_friction: Annotated[float | None, optional(non_negative)] = None
    """The coefficient while it does not slide, if that is more than `friction`. Mixed likewise."""

    @classmethod
    def _prepare(cls, world: Any) -> None:
        engine_of(world).start()

    @classmethod
    def _attached(cls, world: Any, rows: Any) -> None:
        if Density in registry_of(world).table.stores:
            engine_of(world).weigh_shapes()


@saved_as("Density")
class Density(Component):
    """Keeps `Mass` at `value` kilograms per square metre of the collider's shape. Brings `Mass`.

    For bare segments it is per metre.
    """

    value: Annotated[float, _density, Lane(DENSITY)] = 1.0

    @classmethod
    def _prepare(cls, world: Any) -> None:
        engine_of(world).watch_densities()

    @classmethod
    def _attached(cls, world: Any, rows: Any) -> None:
        engine_of(world).weigh_shapes()


def _write_and_reweigh(accessor: Any, component: Component, value: Any) -> None:
    """Brings the body's mass up to date at once."""
    accessor.__set__(component, value)
    if place := location_of(component):
        engine_of(place[0].table.owner.world).weigh_shapes()


def setting_of(collider: Collider, fixture: Fixture | None, name: str) -> Any:
    """A field of the material or the filter, as it is for that part of the collider."""
    own = getattr(fixture, name, None)
    return getattr(collider, name) if own is None else own


@cache
def _engine_class() -> type["Engine"]:
    from .engine import Engine  # which imports this module

    return Engine


def engine_of(world: Any) -> "Engine":
    return _engine_class().of(world)


intercept_writes(Collider, "shape", _write_and_reweigh)
intercept_writes(Density, "value", _write_and_reweigh)
bring(Mass, along_with=[Density])
bring(Position, along_with=[Collider])
bring(AngularVelocity, along_with=[Collider, Mass])
