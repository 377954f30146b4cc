"""What handlers and queries are told."""

from dataclasses import dataclass, field
from typing import Any, TypeVar

from ..ecs.errors import NotFoundError
from ..ecs.vector import Vec2

C = TypeVar("C")


@dataclass(frozen=True, slots=True)
class Contact:
    """Two entities that touch."""

    a: int
    b: int
    point: Vec2
    normal: Vec2
    """A unit vector from `a` towards `b`."""
    impulse: float
    """Along the normal, during the step, in N s. 0 for a sensor, and in an `end`."""
    _components: dict[int, dict[type, Any]] = field(repr=False, compare=False)

    def get(self, entity: int, kind: type[C]) -> C:
        """A component of `a` or `b`. Unlike `World.get`, it works after the entity has gone."""
        for component in self._components.get(entity, {}).values():
            if isinstance(component, kind):
                return component
        raise NotFoundError(f"entity {entity} of this contact has no {kind.__name__}")


@dataclass(frozen=True, slots=True)
class Hit:
    """Where a ray or a moving shape first meets a collider."""

    entity: int
    point: Vec2
    normal: Vec2
    """The unit vector out of the surface that was hit."""
    distance: float
    """How far it travelled."""
    fraction: float
    """The same, as a share of the whole way."""


def as_vector(value: complex) -> Vec2:
    return Vec2(value.real, value.imag)
