"""Which handlers want which contacts.

Kernels report a pair only if its bodies' bit masks say that someone may be listening, so
other contacts cost no Python time. The masks can give false alarms, but never miss.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from ..ecs.store import Watch
from .collider import Collider
from .handlers import CollisionHandler, Components, Selector, selects

if TYPE_CHECKING:
    from .front import RigidWorld

_ANYTHING = 1
_BITS = 31  # for types, and as many for entities
_MAX_PAIRS_OF_KINDS = 256

Listener: TypeAlias = tuple[int, bool, Callable[..., object] | None, bool]
"""A handler, whether it takes the two entities swapped, its `begin`, and whether it has an end."""


class _Filed(NamedTuple):
    handler: int
    a: Selector
    b: Selector
    begin: Callable[..., object] | None
    has_end: bool


class Audience:
    """An index of the `CollisionHandler` entities."""

    def __init__(self, world: RigidWorld, edited_bodies: Watch) -> None:
        self._registry, self._edited_bodies = world._registry, edited_bodies
        self._watch = world._table.watch(CollisionHandler)
        self._on_row: dict[int, _Filed] = {}
        # By the first entity that they name, or else under 0, and then by handler.
        self._filed: dict[int, dict[int, _Filed]] = {}
        self._listeners_of_kinds: dict[tuple[tuple[type, ...], ...], tuple[Listener, ...]] = {}
        self._type_bits: dict[type, int] = {}
        self._bits_of_kinds: dict[tuple[type, ...], tuple[int, int]] = {}
        self._watched: set[tuple[type, type]] = set()
        self._stores_seen = 0

    def read(self) -> None:
        """Take in new and gone handlers. Watch the types they name, and subclasses as they come."""
        table = self._registry.table
        for row in self._watch.take().tolist() if self._watch else ():
            if row in self._on_row:
                self._file(self._on_row.pop(row), keep=False)
            if handler := table.stores[CollisionHandler].objects[row]:
                a, b, begin, end = handler._values()
                self._on_row[row] = _Filed(int(table.entities[row]), a, b, begin, end is not None)
                self._file(self._on_row[row], keep=True)
        if self._stores_seen != len(table.stores):
            self._stores_seen = len(table.stores)
            self._bits_of_kinds.clear()
            for kind in self._type_bits:
                for store in table.family(kind):
                    if (store.kind, kind) not in self._watched:
                        self._watched.add((store.kind, kind))
                        store.watch(self._edited_bodies, writes=False)

    def _file(self, filed: _Filed, keep: bool) -> None:
        table, (handler, a, b, _, _) = self._registry.table, filed
        named = next((selector for selector in (a, b) if isinstance(selector, int)), 0)
        folder = self._filed.setdefault(named, {})
        if keep:
            folder[handler] = filed
        elif folder.pop(handler) and not folder:
            del self._filed[named]
        for selector in (a, b):
            if isinstance(selector, type) and selector not in self._type_bits:
                self._type_bits[selector] = 2 << len(self._type_bits) % _BITS
                self._stores_seen = 0
        if named in table.row_of:
            self._edited_bodies.add(table.row_of[named])
        elif not named:
            self._listeners_of_kinds.clear()
            self._bits_of_kinds.clear()
            self._edited_bodies.add_many(
                np.flatnonzero(table.mask(a if isinstance(a, type) else Collider))
            )

    def naming(self, entity: int) -> list[int]:
        """The handlers that are filed under an entity."""
        self.read()
        return list(self._filed.get(entity, ()))

    def _bit(self, selector: Selector) -> int:
        if isinstance(selector, type):
            return self._type_bits[selector]
        return _ANYTHING if selector is None else 1 << (1 + _BITS + selector % _BITS)

    def bits(self, entity: int) -> tuple[int, int]:
        """What the entity listens for, and what it is. A pair is heard if the two meet."""
        components = self._registry.context.entities[entity]
        kinds = tuple(components)
        if kinds not in self._bits_of_kinds:
            wants, offers = 0, _ANYTHING
            for _, a, b, _, _ in self._filed.get(0, {}).values():
                wants |= self._bit(b) * selects(a, 0, components)
            for kind, bit in self._type_bits.items():
                offers |= bit * selects(kind, 0, components)
            self._bits_of_kinds[kinds] = wants, offers
        wants, offers = self._bits_of_kinds[kinds]
        for _, a, b, _, _ in self._filed.get(entity, {}).values():
            wants |= self._bit(b if a == entity else a)
        return wants, offers | self._bit(entity)

    def interested(
        self, one: int, of_one: Components, two: int, of_two: Components
    ) -> Sequence[Listener]:
        """The handlers for two entities, oldest first."""
        if one in self._filed or two in self._filed:
            return self._search(one, of_one, two, of_two)
        known, kinds = self._listeners_of_kinds, (tuple(of_one), tuple(of_two))
        found = known.get(kinds)
        if found is None:
            if len(known) == _MAX_PAIRS_OF_KINDS:
                known.clear()
            found = known[kinds] = tuple(self._search(one, of_one, two, of_two))
        return found

    def _search(self, one: int, of_one: Components, two: int, of_two: Components) -> list[Listener]:
        found = []
        for named in (0, one, two):
            for handler, a, b, begin, has_end in self._filed.get(named, {}).values():
                if selects(a, one, of_one) and selects(b, two, of_two):
                    found.append((handler, False, begin, has_end))
                elif selects(a, two, of_two) and selects(b, one, of_one):
                    found.append((handler, True, begin, has_end))
        return sorted(found)
