"""One esper context. The only module that touches esper's private names.

esper's public API cannot list processors or show pending deletes, so this reads
`_entities`, `_components`, `_dead_entities` and `_processors`. tests/ecs/test_bridge.py
pins each assumption.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import count
from typing import Any, ClassVar, TypeVar

import esper

T = TypeVar("T")


class _Marker:
    """On no entity. esper returns one cached list for it until the structure changes."""


class Context:
    """Owns an esper world, and edits it whichever world is current."""

    open: ClassVar[dict[str, Context]] = {}
    _numbers = count(1)

    def __init__(self, owner: Any) -> None:
        self.owner = owner
        self.name = f"stunecs-{next(self._numbers)}"
        self._previous = esper.current_world
        Context.open[self.name] = self
        esper.switch_world(self.name)
        self.entities: dict[int, dict[type, Any]] = esper._entities
        self.components: dict[type, set[int]] = esper._components
        self.dead: set[int] = esper._dead_entities
        self._token = esper.get_component(_Marker)
        esper.switch_world(self._previous)

    @classmethod
    def current(cls) -> Context | None:
        """The context esper's own functions act on, if a stunecs world owns it."""
        return cls.open.get(esper.current_world)

    def activate(self) -> None:
        if esper.current_world != self.name:
            esper.switch_world(self.name)

    def close(self) -> None:
        del Context.open[self.name]
        for other in Context.open.values():
            if other._previous == self.name:
                other._previous = self._previous
        if esper.current_world == self.name:
            esper.switch_world(self._previous)
        esper.delete_world(self.name)
        self.entities.clear()
        self.components.clear()

    def within(self, function: Callable[..., T], *args: Any) -> T:
        """Call an esper function on this context, leaving the current one current."""
        outer = esper.current_world
        if outer == self.name:
            return function(*args)
        esper.switch_world(self.name)
        try:
            return function(*args)
        finally:
            esper.switch_world(outer)

    def changed_behind_our_back(self) -> bool:
        """Whether plain esper calls changed the structure since we last looked. O(1)."""
        seen, self._token = self._token, self.within(esper.get_component, _Marker)
        return seen is not self._token

    def edit(self, function: Callable[..., T], *args: Any) -> T:
        """Make a structural change that will not count as one behind our back."""
        if esper.current_world != self.name:
            return self.within(lambda: self.edit(function, *args))
        result = function(*args)
        self._token = esper.get_component(_Marker)
        return result

    def bury_dead(self) -> None:
        """Finish esper's deferred deletes. It would raise for ever on one that is gone."""
        self.dead.intersection_update([entity for entity in self.dead if entity in self.entities])
        self.edit(esper.clear_dead_entities)

    @property
    def processors(self) -> tuple[esper.Processor, ...]:
        return self.within(lambda: tuple(esper._processors))

    def add_processor(self, processor: esper.Processor, priority: int) -> None:
        def add() -> None:
            # A fresh list, so that a running esper.process() finishes the one it started on.
            esper._processors = list(esper._processors)
            esper.add_processor(processor, priority)

        self.within(add)

    def remove_processor(self, processor: esper.Processor) -> None:
        def remove(kept: Iterable[esper.Processor]) -> None:
            # esper removes by class and remembers one instance of each: re-register a sibling.
            esper._processors = list(esper._processors)
            esper.remove_processor(type(processor))
            for sibling in kept:
                if type(sibling) is type(processor):
                    esper.add_processor(sibling, sibling.priority)
            esper._processors = list(kept)

        self.within(remove, [other for other in self.processors if other is not processor])
