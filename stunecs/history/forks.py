"""An independent copy of a world, to look ahead with."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import esper
import numpy as np

from ..ecs.component import Component, ComponentType, location_of
from ..ecs.declarations import belongs_to_world
from ..ecs.forgotten_forks import free_when_forgotten
from ..ecs.processor import runs_per_frame
from ..ecs.registry import collector_paused
from ..ecs.resources import InternalResource, registry_of
from ..ecs.snapshot import copy_components, copy_rows
from .object_copy import ObjectCopier, globals_of
from .object_snapshot import ObjectSnapshot, attributes_of
from .snapshots import stateful_resources

if TYPE_CHECKING:
    from ..world import World

W = TypeVar("W", bound="World")


def fork(world: W, also: Sequence[esper.Processor], pure: type) -> W:
    """It runs the world's own processors, those of the class `pure`, and `also`."""
    wanted = {*map(id, also)}

    def runs(processor: esper.Processor) -> bool:
        usual = belongs_to_world(processor) or isinstance(processor, pure)
        return (usual or id(processor) in wanted) and not runs_per_frame(processor)

    registry_of(world).sync()
    twin = object.__new__(type(world))
    vars(twin).update(vars(world))  # so that a subclass's transient attributes are shared
    twin._open()
    try:
        with collector_paused(), registry_of(world).variables:
            _copy(world, twin, runs)
    except BaseException:
        twin.close()
        raise
    free_when_forgotten(registry_of(twin))
    return twin


def _copy(world: World, twin: World, runs: Callable[[esper.Processor], bool]) -> None:
    old, new = registry_of(world), registry_of(twin)
    resources = stateful_resources(world)
    # What is to stand in the fork for each of these.
    memo: dict[int, Any] = {id(world): twin, id(old): new, id(old.table): new.table}
    drawing = [*filter(runs_per_frame, world.processors)]
    memo |= {id(processor): processor for processor in drawing}
    # A processor that the fork does not run is copied only if the game's state refers to it.
    internal = [one for one in resources.values() if isinstance(one, InternalResource)]
    lists = [listed for resource in internal for listed in resource.processor_lists()]
    shortened = {id(listed): type(listed)(filter(runs, listed)) for listed in lists}

    state = attributes_of(world), resources, [*filter(runs, world.processors)]
    columns = {c: tuple(a[0].tolist()) for c, a in old.table.arrays.items() if c.dtype is object}
    plain = [
        s.objects
        for s in old.table.stores.values()
        if s.count and not isinstance(s.kind, ComponentType)
    ]
    roots = *state, *shortened.values(), *map(tuple, plain), *columns.values()
    memory = ObjectSnapshot(roots, skipped=(*drawing, *lists), lists_shared=True)
    copy_rows(old, new)

    entities: dict[int, dict[type, Any]] = {entity: {} for entity in old.table.row_of}
    memo |= {id(old.context.entities[entity]): own for entity, own in entities.items()}
    for kind, store in old.table.stores.items():
        memo[id(store)] = counterpart = new.table.stores[kind]
        memo[id(store.presence)] = counterpart.presence
    namespaces = globals_of(memory)
    held = [
        one
        for kind in memory.by_kind
        if issubclass(kind, Component)
        for one in memory.by_kind[kind]
    ]
    held += [
        one
        for names in namespaces
        for one in names.values()
        if isinstance(type(one), ComponentType)
    ]
    for component in held:
        if (location := location_of(component)) and location[0].table is old.table:
            memo[id(component)] = new.table.stores[type(component)].objects[location[1]]

    copy = ObjectCopier(memory, memo)
    copy.copy_all(shortened)
    for column, values in columns.items():
        if copy.changes_any(values):
            new.table[column][0] = np.fromiter(map(copy, values), object, len(values))
    copy_components(old, new, entities, copy, memory.seen)
    attributes, new.resources, processors = copy(state)
    vars(twin).update(attributes)
    new.context.replace_processors(processors)
    new.variables.entries = copy.uncopied_variables(namespaces)
    for kind, resource in [*new.resources.items()]:
        if isinstance(resource, InternalResource):
            resource.after_fork(old.resources[kind])
