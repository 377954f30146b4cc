"""Holds still what a pushed scene covers."""

from __future__ import annotations

from typing import TYPE_CHECKING

import esper
import numpy as np

from .. import forces
from ..dynamics.components import AngularVelocity, Static, Velocity
from ..ecs.fields import Array
from ..ecs.processor import runs_per_frame
from ..history.callers import is_framework
from .hierarchy import CarryChildren
from .input import LatchInput
from .recording import Recording
from .ticking import TickingProcessor

if TYPE_CHECKING:
    from ..world import World

_MOVING = (Velocity, AngularVelocity)


class UnpausedProcessor(TickingProcessor):
    """A built-in processor that runs in every scene, since it acts only on rows `in_play`."""


class Pause:
    """Takes processors out of the world, and puts them back in their old order.

    Under a scene with no moving bodies the physics does not run at all, so the game goes on
    afterwards bit for bit. Under one that has some, the covered bodies are made `Static`.
    """

    def __init__(self, world: World) -> None:
        self._world = world
        self.first_entity = 0
        """Entities before this one are covered."""
        self.still = False
        """Whether the physics, and so `world.time`, stands still."""
        self.seconds = 0.0
        """How long it has stood still in all."""
        self._order: list[esper.Processor] = []
        self._held: list[esper.Processor] = []
        self._pinned: list[int] = []

    def cover(self, first_entity: int, covered: list[esper.Processor]) -> None:
        self.first_entity = first_entity
        self.still = not self._has(_MOVING)
        order = self._processors()
        self._hold(
            order,
            [
                processor
                for processor in order
                if not runs_per_frame(processor) and (processor in covered or self._idle(processor))
            ],
        )
        if not self.still:
            self._pin()

    def lift(self) -> None:
        world = self._world
        self.first_entity, self.still = 0, False
        self._hold(self._processors(), [])
        for entity in self._pinned:
            if world.has(entity, Static):
                world.remove(entity, Static)
        self._order, self._pinned = [], []

    def release(self, processor: esper.Processor) -> None:
        """Forget a processor that the game removes."""
        self._order = [other for other in self._order if other is not processor]
        self._held = [other for other in self._held if other is not processor]

    def _has(self, kinds: tuple[type, ...]) -> bool:
        table = self._world._table
        return any(
            len(rows := table.select(kind)) and table.entities[rows[-1]] >= self.first_entity
            for kind in kinds
        )

    def _idle(self, processor: esper.Processor) -> bool:
        if isinstance(processor, (UnpausedProcessor, LatchInput, CarryChildren)):
            return False
        # It runs only if the scene on top has what it acts on, by default a moving body.
        return is_built_in(processor) and not self._has(getattr(processor, "_acts_on", _MOVING))

    def _processors(self) -> list[esper.Processor]:
        """The running and the held ones, each stage in the order added."""
        present = [*self._held, *self._world.processors]
        known = [processor for processor in self._order if processor in present]
        return known + [processor for processor in present if processor not in known]

    def _hold(self, order: list[esper.Processor], held: list[esper.Processor]) -> None:
        context = self._world._registry.context
        if held != self._held:
            for processor in context.processors:
                context.remove_processor(processor)
            for processor in order:
                if processor not in held:
                    context.add_processor(processor, processor.priority)
        self._order, self._held = order, held

    def _pin(self) -> None:
        world, table = self._world, self._world._table
        moving = (table.mask(Velocity) | table.mask(AngularVelocity)) & ~table.mask(Static)
        entities = np.sort(table.entities[: table.size][moving])
        for entity in entities[entities < self.first_entity].tolist():
            world.add(entity, Static())
            self._pinned.append(entity)


def is_built_in(processor: esper.Processor) -> bool:
    """Whether the framework added it for itself, so that it belongs to no scene."""
    if isinstance(processor, Recording) or type(processor).__name__ in forces.__all__:
        return False
    code = getattr(processor, "function", type(processor))
    return is_framework(getattr(code, "__module__", None) or "")


def in_play(world: World, *kinds: type) -> Array:
    """The rows that have all of `kinds` and that no scene covers, in entity order."""
    table, pause = world._table, world._parts.get(Pause)
    rows = table.select(*kinds)
    if pause and pause.first_entity:
        rows = rows[table.entities[rows] >= pause.first_entity]
    return rows


def stands_still(world: World) -> bool:
    """Whether steps move nothing, so that drawing must not interpolate."""
    return Pause in world._parts and world._part(Pause).still


def time_played(world: World) -> float:
    """`world.time`, plus the time for which a scene has held it still."""
    return world.time + (world._part(Pause).seconds if Pause in world._parts else 0.0)
