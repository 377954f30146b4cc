"""Handlers are entities: despawning one removes it, and it goes with its scene."""

from collections.abc import Callable
from typing import Annotated, Any, TypeAlias

import numpy as np

from ..ecs.callbacks import require_arguments
from ..ecs.component import Handler, require_storable
from ..ecs.declarations import saved_as
from ..ecs.errors import InvalidTypeError
from ..ecs.resources import registry_of

Selector: TypeAlias = type | int | None
Components: TypeAlias = dict[type, Any]


def _selector(label: str, value: Any) -> Selector:
    if isinstance(value, (int, np.integer)):
        return int(value)
    if isinstance(value, type):
        require_storable(value)  # or no entity could ever match
    if value is None or isinstance(value, type):
        return value
    raise InvalidTypeError(f"expected a component class or an entity, not {value!r}")


def _of_contact(label: str, value: Any) -> Any:
    if value is not None:
        require_arguments("a collision handler", value, "world, a, b, contact")
    return value


def _of_joint(label: str, value: Any) -> Any:
    require_arguments("a break handler", value, "world, entity, joint, point")
    return value


@saved_as("_Handler")
class _Handler(Handler):
    @classmethod
    def _prepare(cls, world: Any) -> None:
        from .engine import Engine  # which imports this module

        Engine.of(world)  # made now, so that it sees every despawn


@saved_as("CollisionHandler")
class CollisionHandler(_Handler):
    """What `world.on_collision` spawns."""

    a: Annotated[Selector, _selector]
    b: Annotated[Selector, _selector]
    begin: Annotated[Callable[..., object] | None, _of_contact]
    end: Annotated[Callable[..., object] | None, _of_contact]

    def entities(self) -> list[int]:
        return [selector for selector in (self.a, self.b) if isinstance(selector, int)]

    def _admit(self, world: Any) -> None:
        if self.begin is None and self.end is None:
            raise InvalidTypeError("on_collision needs a function for begin, for end, or both")
        for entity in self.entities():
            registry_of(world).row(entity)


@saved_as("BreakHandler")
class BreakHandler(_Handler):
    """What `world.on_break` spawns."""

    function: Annotated[Callable[..., object], _of_joint]
