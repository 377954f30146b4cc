"""One esper context. The only module that touches esper's private names.

esper's public API cannot list processors, show pending deletes or revive an id, so this uses
`_entities`, `_components`, `_entity_count`, `_dead_entities` and `_processors`. esper also holds
every world until it is deleted, so this uses `_context_map` to let go of a fork.
tests/ecs/test_bridge.py pins each assumption.
"""

from __future__ import annotations

import sys
import weakref
from bisect import insort
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from types import FrameType
from typing import Any, ClassVar, TypeVar

import esper

T = TypeVar("T")


class _Marker:
    """On no entity. esper returns one cached list for it until the structure changes."""


class _Afterwards(esper.Processor):
    def __init__(self, action: Callable[[], object]) -> None:
        self._action = action

    def process(self, *_: Any, **__: Any) -> None:
        self._action()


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


def inside_esper_process() -> FrameType | None:
    """The frame of a bare `esper.process` that is under way. Only the call stack can tell."""
    loops = (esper.process.__code__, esper.timed_process.__code__)
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_code is not loops[0] and frame.f_code is not loops[1]:
        frame = frame.f_back
    return frame


def _key(thing: object) -> int:
    """Alike for functions that may be equal, as two look-ups of one bound method are."""
    try:
        return id(thing) if isinstance(thing, esper.Processor) else hash(thing)
    except TypeError:
        return 0


def _keys_of(processor: esper.Processor) -> tuple[int, int]:
    return _key(processor), _key(getattr(processor, "function", processor))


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
        self._loop: tuple[FrameType | None, list[esper.Processor]] = None, []
        """A bare `esper.process`, and the list that it goes through."""
        self._keys: set[int] = set()
        self._keyed_list, self._keyed = self._loop[1], 0
        """The list of processors that `_keys` were taken from, and its length then."""
        self._ids = esper._entity_count
        self._token = esper.get_component(_Marker)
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
            esper.current_world != self.name
            or esper.get_component(_Marker) is not self._token
            or len(self.dead) != self._dead_seen
            or self.interrupted
        ):
            self._catch_up()

    def changed_behind_our_back(self) -> bool:
        """Whether plain esper calls changed the structure since we last asked. O(1)."""
        seen, self._token = self._token, self.within(esper.get_component, _Marker)
        return seen is not self._token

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
            return self.within(lambda: self.edit(function, *args))
        result = function(*args)
        self._token = esper.get_component(_Marker)
        return result

    def delete(self, entity: int) -> None:
        """Delete an entity at once, also one whose deferred delete is pending."""
        self.edit(esper.delete_entity, entity, True)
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

    def replace_processors(self, processors: Iterable[esper.Processor]) -> None:
        """Run just these, by their own priorities and then in the order given."""

        def replace(wanted: list[esper.Processor]) -> None:
            self._renew_list()
            for kind in {type(processor) for processor in esper._processors}:
                esper.remove_processor(kind)
            esper._processors = []
            for processor in wanted:
                esper.add_processor(processor, processor.priority)

        wanted = sorted(processors, key=lambda processor: -processor.priority)
        if [*map(id, wanted)] != [*map(id, self.processors)]:
            self.within(replace, wanted)

    @property
    def processors(self) -> tuple[esper.Processor, ...]:
        if esper.current_world == self.name:
            return tuple(esper._processors)
        return tuple(self.within(getattr, esper, "_processors"))

    def _renew_list(self) -> None:
        """So that a running `esper.process` finishes the list that it started on."""
        if (frame := inside_esper_process()) is not self._loop[0]:
            self._loop = frame, esper._processors if frame else []
        esper._processors = list(esper._processors)

    def is_processing(self) -> bool:
        """Whether a bare `esper.process` is running one of this context's processors."""
        if (frame := inside_esper_process()) is None:
            return False
        running = frame.f_locals.get("processor")
        listed = self._loop[1] if self._loop[0] is frame else self.processors
        return not isinstance(running, _Afterwards) and any(running is one for one in listed)

    def after_processing(self, action: Callable[[], object]) -> None:
        """While `is_processing`: have it call `action` after the last processor."""
        self.within(self._renew_list)
        self._loop[1].append(_Afterwards(action))

    def add_processor(self, processor: esper.Processor, priority: int) -> None:
        def add() -> None:
            if inside_esper_process():
                self._renew_list()
            listed, esper._processors = esper._processors, []  # or esper would sort them all
            try:
                esper.add_processor(processor, priority)
                insort(listed, processor, key=lambda one: -one.priority)
            finally:
                esper._processors = listed
            if self._keyed_list is listed and len(listed) == self._keyed + 1:
                self._keys.update(_keys_of(processor))
                self._keyed += 1

        self.within(add)

    def may_have(self, processor: object) -> bool:
        """False if that processor or function is surely not among them. O(1) in a run of adds."""
        listed = self.within(getattr, esper, "_processors")
        if self._keyed_list is not listed or self._keyed != len(listed):
            self._keyed_list, self._keyed = listed, len(listed)
            self._keys = {key for one in listed for key in _keys_of(one)}
        return _key(processor) in self._keys

    def remove_processor(self, processor: esper.Processor) -> None:
        def remove(kept: Iterable[esper.Processor]) -> None:
            # esper removes by class and remembers one instance of each: re-register a sibling.
            self._renew_list()
            esper.remove_processor(type(processor))
            for sibling in kept:
                if type(sibling) is type(processor):
                    esper.add_processor(sibling, sibling.priority)
            esper._processors = list(kept)

        self.within(remove, [other for other in self.processors if other is not processor])
