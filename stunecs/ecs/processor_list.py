"""The list of a world's processors, which esper holds and goes through too."""

from bisect import insort
from collections.abc import Callable, Iterator
from typing import Any

import esper


def _key(thing: object) -> int:
    """Alike for functions that may be equal, as two look-ups of one bound method are."""
    try:
        return id(thing) if isinstance(thing, esper.Processor) else hash(thing)
    except TypeError:
        return 0


def _keys_of(processor: esper.Processor) -> tuple[int, int]:
    return _key(processor), _key(getattr(processor, "function", processor))


class ProcessorList(list[esper.Processor]):
    """In running order. It notices esper's changes, and a bare `esper.process` that loops over it.

    So do not loop over it yourself: use `all`.
    """

    def __init__(self, by_class: dict[type, esper.Processor]) -> None:
        self._by_class = by_class
        """esper's, in which it finds one processor of each class."""
        self._keys: set[int] | None = None
        self.plan: Any = None
        """What a step has worked out from the list. A change resets it."""
        self.afterwards: list[Callable[[], object]] | None = None
        """While a bare `esper.process` runs the processors, what it is to call after the last."""

    def __iter__(self) -> Iterator[esper.Processor]:
        outer, actions = self.afterwards, list[Callable[[], object]]()
        try:
            self.afterwards = actions
            yield from self.copy()  # so that a change takes effect at the next step
            self.afterwards = None
            for action in actions:
                action()
        finally:
            self.afterwards = outer

    @property
    def all(self) -> tuple[esper.Processor, ...]:
        return tuple(self.copy())

    def append(self, processor: esper.Processor) -> None:
        self.plan = self._keys = None
        super().append(processor)

    def remove(self, processor: esper.Processor) -> None:
        self.plan = self._keys = None
        super().remove(processor)

    def add(self, processor: esper.Processor) -> None:
        """After the others of its priority. `esper.add_processor` would sort them all."""
        self.plan, self._by_class[type(processor)] = None, processor
        if self._keys is not None:
            self._keys.update(_keys_of(processor))
        insort(self, processor, key=lambda one: -one.priority)

    def replace(self, processors: list[esper.Processor]) -> None:
        self.plan = self._keys = None
        self[:] = processors
        self._by_class.clear()
        self._by_class.update(zip(map(type, processors), processors, strict=True))

    def may_have(self, processor: object) -> bool:
        """False if that processor or function is surely not among them. O(1) in a run of adds."""
        if self._keys is None:
            self._keys = {key for one in self.all for key in _keys_of(one)}
        return _key(processor) in self._keys
