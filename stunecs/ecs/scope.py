"""Which entities and processors the scenes own, and which of them are in play."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import esper

from .checks import each, flag, non_negative, whole
from .declarations import belongs_to_world, saved_as
from .fields import Array
from .processor import runs_per_frame
from .resources import InternalResource, find_resource, registry_of, table_of

if TYPE_CHECKING:
    from ..world import World


@saved_as(
    "pause",
    fields={"first_entity": whole, "still": flag, "seconds": non_negative, "pinned": each(whole)},
)
class SceneScope(InternalResource):
    """The scene stack keeps it up to date. Ids only rise, so a scene's entities are a range."""

    def __init__(self, world: World) -> None:
        self._world = world
        self.first_entity = 0
        """The first entity in play. Those before it are under a pushed scene."""
        self.still = False
        """Whether the physics, and so `world.time`, stands still."""
        self.seconds = 0.0
        """How long it has stood still in all."""
        self.pinned: list[int] = []
        """The covered bodies that were made `Static`."""
        self.first_owned: float = math.inf
        """The first entity that some scene owns."""
        self.unowned: tuple[esper.Processor, ...] | None = None
        """The game's processors from before the first scene, while there is a scene."""
        self.order: list[esper.Processor] = []
        self.held: list[esper.Processor] = []
        """The processors that are taken out of the world while a scene covers them."""

    def processors(self) -> list[esper.Processor]:
        """The running and the held ones, each stage in the order added."""
        present = [*self.held, *registry_of(self._world).context.processors]
        known = [processor for processor in self.order if processor in present]
        return known + [processor for processor in present if processor not in known]

    def hold(self, held: list[esper.Processor]) -> None:
        """Run all but these, in their old order."""
        context, order = registry_of(self._world).context, self.processors()
        if held != self.held:
            for processor in context.processors:
                context.remove_processor(processor)
            for processor in order:
                if processor not in held:
                    context.add_processor(processor, processor.priority)
        self.order, self.held = [p for p in order if held and not runs_per_frame(p)], held

    def forget(self, gone: list[esper.Processor]) -> None:
        ids = {*map(id, gone)}
        self.order = [processor for processor in self.order if id(processor) not in ids]
        self.held = [processor for processor in self.held if id(processor) not in ids]

    def processor_lists(self) -> list[Any]:
        return [self.order, self.held, self.unowned or ()]


def all_processors(world: World) -> list[esper.Processor]:
    """Those of a step, the ones that a scene holds included."""
    scope = find_resource(world, SceneScope)
    listed = scope.processors() if scope else registry_of(world).context.processors
    return [processor for processor in listed if not runs_per_frame(processor)]


def held_processors(world: World) -> list[esper.Processor]:
    return scope.held if (scope := find_resource(world, SceneScope)) else []


def owned_by_scenes(world: World) -> set[int]:
    """The ids of the processors that end with some scene."""
    if (scope := find_resource(world, SceneScope)) is None or scope.unowned is None:
        return set()
    games = {id(p) for p in all_processors(world) if not belongs_to_world(p)}
    return games - {*map(id, scope.unowned)}


def first_in_play(world: World) -> int:
    scope: SceneScope | None = world._registry.resources.get(SceneScope)
    return scope.first_entity if scope else 0


def rows_in_play(world: World, *kinds: type) -> Array:
    """The rows that have all of `kinds` and that no scene covers, in entity order."""
    table, first = table_of(world), first_in_play(world)
    rows = table.select(*kinds)
    return rows[table.entities[rows] >= first] if first else rows


def stands_still(world: World) -> bool:
    """Whether steps move nothing, so that drawing must not interpolate."""
    return scope.still if (scope := find_resource(world, SceneScope)) else False


def time_played(world: World) -> float:
    """`world.time`, plus the time for which a scene has held it still."""
    return world.time + (scope.seconds if (scope := find_resource(world, SceneScope)) else 0.0)


def add_once(world: World, kind: type[esper.Processor]) -> None:
    """Add a processor of this class, unless the world has one."""
    if kind not in map(type, (*world.processors, *held_processors(world))):
        world.add_processor(kind())
