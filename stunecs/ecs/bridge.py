"""One esper context. The only module that touches esper's private names.

esper's public API cannot list processors, show pending deletes or revive an id, so this uses
`_entities`, `_components`, `_entity_count`, `_dead_entities`, `_processors` and `_processors_dict`.
esper also holds every world until it is deleted, so this uses `_context_map` to let go of a fork.
To notice plain esper calls, a context leaves a mark in `_get_component_cache`. Any change of
structure sets `_cache_dirty`, and the next query then empties that cache with `_clear_cache_now`.
tests/ecs/test_bridge.py pins each assumption.
"""

from __future__ import annotations

import sys
import weakref
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from types import FrameType
from typing import Any, ClassVar, TypeVar

import esper

from .processor_list import ProcessorList

T = TypeVar("T")


class _WeakState:
    """Stands in for the tuple in which esper keeps a world that is not current."""

    def __init__(self, context: Context) -> None:
        self._context = weakref.ref(context)

    def __iter__(self) -> Iterator[Any]:
        context = self._context()
        assert context, "a freed context has left esper"
        Context.open[context.name] = context  # esper is switching to it
        return iter(context.state)


def switch_world(name: str) -> None:
    """As esper does, but esper is left with no hold on a fork that was current."""
    left = Context.open.get(esper.current_world)
    esper.switch_world(name)
    if left and left.weak_state and left.name != name:
        left.let_go()


def inside_esper_process() -> bool:
    """Whether a bare `esper.process` is under way, in any esper world.

    Only the call stack can tell: esper keeps no such flag, and the world may be none of ours.
    """
    loops = (esper.process.__code__, esper.timed_process.__code__)
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_code is not loops[0] and frame.f_code is not loops[1]:
        frame = frame.f_back
    return frame is not None


class Context:
    """Owns an esper world, and edits it whichever world is current."""

    open: ClassVar[dict[str, Context]] = {}
    """By name, all but the forks that are not current."""
    _displaced: ClassVar[dict[str, None]] = {}
    """The esper worlds that `activate` has switched away from, the latest last."""
    _numbers = count(1)

    def __init__(self, owner: Any, catch_up: Callable[[], None]) -> None:
        self.owner, self._catch_up = owner, catch_up
        self.name = f"stunecs-{next(self._numbers)}"
        Context.open[self.name] = self
        self.weak_state: _WeakState | None = None
        self.state: tuple[Any, ...] = ()
        """For a fork that is not current, what esper would otherwise keep of it."""
        outer = esper.current_world
        switch_world(self.name)
        self.entities: dict[int, dict[type, Any]] = esper._entities
        self.components: dict[type, set[int]] = esper._components
        self.dead: set[int] = esper._dead_entities
        self._dead_seen = 0
        self.interrupted = False
        """Whether a change may be half made."""
        self.listed = esper._processors = ProcessorList(esper._processors_dict)
        self._ids = esper._entity_count
        self._key: Any = object()
        self._mark()
        switch_world(outer)

    def hold_weakly(self) -> None:
        """From now on, esper keeps this world alive only while it is the current one."""
        self.weak_state = _WeakState(self)
        weakref.finalize(self, esper._context_map.pop, self.name, None)
        self.let_go()

    def let_go(self) -> None:
        worlds: dict[str, Any] = esper._context_map
        self.state, worlds[self.name] = worlds[self.name], self.weak_state
        del Context.open[self.name]

    @property
    def is_in_use(self) -> bool:
        return self.name in Context.open

    @classmethod
    def current(cls) -> Context | None:
        """The context esper's own functions act on, if a stunecs world owns it."""
        return cls.open.get(esper.current_world)

    def activate(self) -> None:
        outer = esper.current_world
        if outer != self.name:
            self._displaced[outer] = self._displaced.pop(outer, None)
            switch_world(self.name)

    def close(self) -> None:
        Context.open.pop(self.name, None)
        self.state = ()
        remaining = set(esper.list_worlds()) - {self.name}
        for name in self._displaced.keys() - remaining:
            del self._displaced[name]
        if esper.current_world == self.name:
            switch_world(next(reversed(self._displaced), "default"))
        if self.name in esper.list_worlds():
            esper.delete_world(self.name)
        self.entities.clear()
        self.components.clear()
        self.dead.clear()

    def within(self, function: Callable[..., T], *args: Any) -> T:
        """Call an esper function on this context, leaving the current one current."""
        outer = esper.current_world
        if outer == self.name:
            return function(*args)
        switch_world(self.name)
        try:
            return function(*args)
        finally:
            switch_world(outer)

    def sync(self) -> None:
        """Call `catch_up`, unless a quick look shows that nothing happened behind our back."""
        if (
            esper._cache_dirty
            or self._key not in esper._get_component_cache  # as when another world is current
            or len(self.dead) != self._dead_seen
            or self.interrupted
        ):
            self._catch_up()

    def changed_behind_our_back(self) -> bool:
        """Whether plain esper calls changed the structure since we last asked. O(1)."""
        return self.within(self._mark)

    def _mark(self) -> bool:
        """Put our mark in the cache of this context, which is current. True if it had gone."""
        if esper._cache_dirty:
            esper._clear_cache_now()
        cache = esper._get_component_cache
        had_gone, cache[self._key] = self._key not in cache, []
        return had_gone

    def was_cleared(self) -> bool:
        """Whether `esper.clear_database` has started the ids afresh since we last asked."""
        seen, self._ids = self._ids, self.within(getattr, esper, "_entity_count")
        return seen is not self._ids

    def more_dead(self) -> bool:
        """Whether there are deferred deletes that we have not seen."""
        return len(self.dead) != self._dead_seen

    def review_dead(self) -> None:
        """Drop deferred deletes of entities that are gone, on which esper would raise for ever."""
        self.dead -= self.dead.difference(self.entities)
        self._dead_seen = len(self.dead)

    def edit(self, function: Callable[..., T], *args: Any) -> T:
        """Make a structural change that will not count as one behind our back."""
        if esper.current_world != self.name:
            result: T = self.within(self.edit, function, *args)
            return result
        result = function(*args)
        self._mark()
        return result

    def delete(self, entity: int) -> None:
        """Delete an entity at once, also one whose deferred delete is pending."""
        self.edit(esper.delete_entity, entity, True)
        if self.dead:
            self.dead.discard(entity)
            self._dead_seen = len(self.dead)

    def bury_dead(self) -> None:
        """Finish esper's deferred deletes."""
        self.edit(esper.clear_dead_entities)
        self._dead_seen = 0

    @property
    def next_entity(self) -> int:
        """The id that the next entity gets. A counter shows it in no other way than its repr."""
        return int(repr(self._ids).removeprefix("count(").removesuffix(")"))

    @next_entity.setter
    def next_entity(self, entity: int) -> None:
        self._ids = count(entity)
        self.within(setattr, esper, "_entity_count", self._ids)

    def replace_entities(
        self,
        entities: dict[int, dict[type, Any]],
        holders: dict[type, set[int]],
        dead: Iterable[int] = (),
    ) -> None:
        """Swap the whole database. `entities` must be in ascending order."""
        self.entities.clear()
        self.entities.update(entities)
        self.components.clear()
        self.components.update(holders)
        self.dead.clear()
        self.dead.update(dead)
        self._dead_seen = len(self.dead)
        self.edit(esper.clear_cache)

    @property
    def processors(self) -> tuple[esper.Processor, ...]:
        return self.listed.all

    def replace_processors(self, processors: Iterable[esper.Processor]) -> None:
        """Run just these, by their own priorities and then in the order given."""
        self.listed.replace(sorted(processors, key=lambda processor: -processor.priority))

    def add_processor(self, processor: esper.Processor, priority: int) -> None:
        processor.priority = priority
        self.listed.add(processor)

    def remove_processor(self, processor: esper.Processor) -> None:
        self.listed.replace([other for other in self.processors if other is not processor])
