"""The controller acts twice in a step: just before the physics, and just after it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...dynamics.components import Mass, Position, Static, Velocity
from ...dynamics.motion import Motion
from ...ecs.declarations import listed_as, world_processor
from ...ecs.errors import SimulationError
from ...ecs.processor import TickingProcessor
from ...ecs.resources import table_of
from ...ecs.scope import rows_in_play
from ...rigid.collider import Collider
from .component import Character
from .controller import Walker

if TYPE_CHECKING:
    from ...world import World


@listed_as("SteerCharacters")
@world_processor(joins_with=Character, acts_on=Character)
class SteerCharacters(TickingProcessor):
    """Turns each `Character`'s `move` and `jump` into a velocity."""

    def tick(self, world: World, dt: float) -> None:
        for walker in _walkers(world, dt):
            walker.steer()


@listed_as("SettleCharacters")
@world_processor(joins_with=Character, acts_on=Character)
class SettleCharacters(TickingProcessor):
    """Finds each `Character`'s ground, and keeps it there over crests and down steps."""

    def tick(self, world: World, dt: float) -> None:
        for walker in _walkers(world, dt):
            walker.settle()


def _walkers(world: World, dt: float) -> Iterator[Walker]:
    Motion.of(world).refresh()
    for entity in (
        table_of(world).entities[rows_in_play(world, Character, Position, Mass, Velocity)].tolist()
    ):
        if not world.has(entity, Collider):
            raise SimulationError(
                f"entity {entity} is a Character with no shape; "
                "give it one, such as Collider(Capsule(0.6, 1.8))"
            )
        if not world.has(entity, Static):
            yield Walker(world, entity, dt)
