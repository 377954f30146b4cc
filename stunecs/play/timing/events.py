"""A game's own events: any object, handed to the handlers of its class."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ...ecs.checks import instance
from ...ecs.component import Handler
from ...ecs.declarations import listed_as, saved_as, world_processor
from ...ecs.errors import InvalidTypeError, SimulationError
from ...ecs.processor import TickingProcessor, require_arguments
from ...ecs.resources import InternalResource, table_of
from ...ecs.scope import first_in_play
from ...ecs.table import Kinds, Table

if TYPE_CHECKING:
    from ...world import World

MAX_EVENTS = 100_000


@saved_as("Listener")
class Listener(Handler):
    """What `world.on` spawns."""

    kind: type
    handler: Callable[[Any, Any], object]

    @classmethod
    def _prepare(cls, world: World) -> None:
        Events.of(world)

    def _admit(self, world: World) -> None:
        if not isinstance(self.kind, type):
            raise InvalidTypeError(f"events go by their class, not by {self.kind!r}")
        require_arguments("a handler", self.handler, "world, event")


@saved_as("events", fields={"waiting": instance(deque)})
class Events(InternalResource):
    """The events that are yet to be delivered."""

    def __init__(self, world: World) -> None:
        self.waiting: deque[object] = deque()
        world.add_processor(DeliverEvents())

    def add(self, event: object) -> None:
        if isinstance(event, type):
            name = event.__name__
            raise InvalidTypeError(f"got the class {name}, not an event: {name}(...)")
        self.waiting.append(event)


@listed_as("DeliverEvents")
@world_processor()
class DeliverEvents(TickingProcessor):
    """Hands out the step's events in order, and then those that their handlers emit."""

    def tick(self, world: World, dt: float) -> None:
        waiting, count = Events.of(world).waiting, 0
        limit = len(waiting) + MAX_EVENTS
        while waiting:
            event, count = waiting.popleft(), count + 1
            if count > limit:
                waiting.clear()
                raise SimulationError(f"handlers keep emitting {type(event).__name__} without end")
            for entity in _listening(world, event):
                if world.has(entity, Listener):
                    world.get(entity, Listener).handler(world, event)


def _listening(world: World, event: object) -> list[int]:
    """The entities in play whose `Listener` wants the event, oldest first."""
    first = first_in_play(world)
    return sorted(
        entity
        for kind, entities in table_of(world).cached(_by_kind, (Listener,)).items()
        if isinstance(event, kind)
        for entity in entities
        if entity >= first
    )


def _by_kind(table: Table, _: Kinds) -> dict[type, list[int]]:
    by_kind: dict[type, list[int]] = {}
    for entity, (listener,) in table.owner.world.query(Listener):
        by_kind.setdefault(listener.kind, []).append(entity)
    return by_kind
