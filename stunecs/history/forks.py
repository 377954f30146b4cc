"""An independent copy of a world, to look ahead with."""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeVar

import esper
import numpy as np

from ..ecs.component import Component, location_of
from ..ecs.declarations import belongs_to_world
from ..ecs.processor import runs_per_frame
from ..ecs.registry import Registry, collector_paused
from ..ecs.resources import InternalResource, registry_of
from ..ecs.scope import held_processors
from ..ecs.snapshot import RegistrySnapshot
from .object_snapshot import (
    ObjectSnapshot,
    attributes_of,
    is_plain,
    set_attributes,
    transient_of,
    warn_of_losses,
    warn_of_shared_memory,
    whole_state,
)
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
        with collector_paused():
            _copy(world, twin, runs)
    except BaseException:
        twin.close()
        raise
    return twin


def _copy(world: World, twin: World, runs: Any) -> None:
    old, new = registry_of(world), registry_of(twin)
    image, memory = RegistrySnapshot(old), ObjectSnapshot()
    # What deepcopy is to put in place of each of these.
    memo: dict[int, Any] = {id(world): twin, id(old): new, id(old.table): new.table}
    memo |= {id(p): p for p in (*world.processors, *held_processors(world)) if not runs(p)}
    memory.seen.update(dict.fromkeys(memo))

    state = attributes_of(world), stateful_resources(world), [*filter(runs, world.processors)]
    memory.take_in([*state])
    for objects in image.loose_ends():
        memory.take_in(objects)
    image.keep_watches(lambda watch: id(watch) in memory.seen)
    image.fill(new)

    entities: dict[int, dict[type, Any]] = {entity: {} for entity in old.table.row_of}
    memo |= {id(old.context.entities[entity]): own for entity, own in entities.items()}
    for kind, store in old.table.stores.items():
        memo[id(store)] = counterpart = new.table.stores[kind]
        memo[id(store.presence)] = counterpart.presence
    _settle_special_cases(memory, memo, old, new)
    warn_of_losses(memory, "a fork shares {} with the original")
    warn_of_shared_memory([one for one in memory.seen.values() if id(one) not in memo], "a fork")
    _copy_objects(memory, memo)
    for column, values in new.table.arrays.items():
        if column.dtype is object and ObjectSnapshot().take_in(values[0].tolist()):
            for row, value in enumerate(values[0].tolist()):
                values[0, row] = deepcopy(value, memo)
    image.finish_filling(new, entities, lambda thing: deepcopy(thing, memo))
    attributes, new.resources, processors = deepcopy(state, memo)
    vars(twin).update(attributes)
    new.context.replace_processors(processors)
    for kind, resource in [*new.resources.items()]:
        if isinstance(resource, InternalResource):
            resource.after_fork(old.resources[kind])


def _settle_special_cases(
    memory: ObjectSnapshot, memo: dict[int, Any], old: Registry, new: Registry
) -> None:
    for thing in chain.from_iterable(memory.shared):
        memo.setdefault(id(thing), thing)
    for thing in memory.seen.values():
        if isinstance(thing, Component):
            if (location := location_of(thing)) and location[0].table is old.table:
                memo[id(thing)] = new.table.stores[type(thing)].objects[location[1]]
        elif isinstance(thing, np.ndarray) and not thing.flags.writeable:
            memo[id(thing)] = thing
        for name in transient_of(thing):
            value = getattr(thing, name, None)
            if id(value) not in memory.seen:
                memo.setdefault(id(value), value)


def _copy_objects(memory: ObjectSnapshot, memo: dict[int, Any]) -> None:
    """One by one, since `deepcopy` would recurse, and hash some objects before filling them."""
    kinds: dict[int, Any] = {key: type(one) for key, one in memory.seen.items() if key not in memo}
    originals = [memory.seen[key] for key, kind in kinds.items() if is_plain(kind)]
    states = [*map(whole_state, originals)]
    for original, state in zip(originals, states, strict=True):
        memo[id(original)] = object.__new__(type(original))
        set_attributes(memo[id(original)], state)
    for original, state in zip(reversed(originals), reversed(states), strict=True):
        set_attributes(memo[id(original)], {k: deepcopy(v, memo) for k, v in state.items()})
    if any(kind.__hash__ not in (None, object.__hash__) for kind in {*kinds.values()}):
        for key, kind in kinds.items():  # a hash may have changed with what it reads
            if kind in (set, dict) and (copy := memo.get(key)):
                items = [*(copy.items() if kind is dict else copy)]
                copy.clear()
                copy.update(items)
