"""An independent copy of a world, to look ahead with."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import esper
import numpy as np

from ..ecs.component import Component, ComponentType, location_of
from ..ecs.declarations import belongs_to_world
from ..ecs.forgotten_forks import free_when_forgotten, objects_uncounted
from ..ecs.processor import runs_per_frame
from ..ecs.registry import Registry
from ..ecs.resources import InternalResource, registry_of
from ..ecs.snapshot import blank_columns, copy_components, copy_rows
from .keepers import attributes_of
from .object_copy import ObjectCopier, globals_of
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
    with objects_uncounted():
        twin = object.__new__(type(world))
        vars(twin).update(vars(world))  # so that a subclass's transient attributes are shared
        twin._open()
        try:
            with registry_of(world).variables:
                _copy(world, twin, runs)
        except BaseException:
            twin.close()
            raise
    free_when_forgotten(registry_of(twin))
    return twin


def _copy(world: World, twin: World, runs: Callable[[esper.Processor], bool]) -> None:
    old, new = registry_of(world), registry_of(twin)
    resources = stateful_resources(world)
    # A processor that the fork does not run is copied only if the game's state refers to it.
    internal = [one for one in resources.values() if isinstance(one, InternalResource)]
    lists = [listed for resource in internal for listed in resource.processor_lists()]
    shortened = {id(listed): type(listed)(filter(runs, listed)) for listed in lists}

    state = attributes_of(world), resources, [*filter(runs, world.processors)]
    stores, drawing = old.table.stores.values(), [*filter(runs_per_frame, world.processors)]
    plain = [tuple(s.objects) for s in stores if s.count and not isinstance(s.kind, ComponentType)]
    unused = blank_columns(old.table)
    columns = {
        column: tuple(array[0, : old.table.size].tolist())
        for column, array in old.table.arrays.items()
        if column.dtype is object and column not in unused
    }
    roots = *state, *shortened.values(), *plain, *columns.values()
    copy = ObjectCopier(roots, skipped=(*drawing, *lists))
    entities, namespaces = copy_rows(old, new, copy.met), globals_of(copy.memory)
    known = _counterparts(old, new, entities, copy, namespaces)
    copy.copy_all(known | {id(processor): processor for processor in drawing}, shortened)
    for column, values in columns.items():
        if id(values) in copy.met:
            new.table[column][0, : len(values)] = np.fromiter(
                copy.each(values), object, len(values)
            )
    copy_components(old, new, entities, copy, copy.met)
    attributes, new.resources, processors = map(copy, state)
    vars(twin).update(attributes)
    new.context.replace_processors(processors)
    new.variables.entries = copy.uncopied_variables(namespaces)
    for kind, resource in [*new.resources.items()]:
        if isinstance(resource, InternalResource):
            resource.after_fork(old.resources[kind])


def _counterparts(
    old: Registry,
    new: Registry,
    entities: dict[int, dict[type, Any]],
    copy: ObjectCopier,
    namespaces: list[dict[str, Any]],
) -> dict[int, Any]:
    """By id, what `copy_rows` has made to stand in the fork for parts of the original."""
    known = {id(old.world): new.world, id(old): new, id(old.table): new.table}
    if not copy.met.isdisjoint(map(id, old.context.entities.values())):
        known |= {id(old.context.entities[entity]): own for entity, own in entities.items()}
    for kind, counterpart in new.table.stores.items():
        store = old.table.stores[kind]
        known[id(store)], known[id(store.presence)] = counterpart, counterpart.presence
    by_kind = copy.memory.by_kind
    held = [one for kind in by_kind if issubclass(kind, Component) for one in by_kind[kind]]
    held += [
        one
        for names in namespaces
        for one in names.values()
        if isinstance(type(one), ComponentType)
    ]
    for component in held:
        if (location := location_of(component)) and location[0].table is old.table:
            known[id(component)] = new.table.stores[type(component)].objects[location[1]]
    return known
