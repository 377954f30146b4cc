"""Collision and break handlers, and which of them want which contacts.

Handlers are entities: despawning one removes it, and it goes with its scene. Kernels report a pair
only if its bodies' bit masks say that someone may be listening, so other contacts cost no Python
time. The masks can give false alarms, but never miss.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, TypeAlias

import numpy as np

from ..ecs.component import Handler, require_storable, values_of
from ..ecs.declarations import saved_as
from ..ecs.errors import InvalidTypeError
from ..ecs.processor import require_arguments
from ..ecs.resources import registry_of, table_of
from ..ecs.store import Watch
from .collider import Collider, engine_of

if TYPE_CHECKING:
    from ..world import World

Selector: TypeAlias = type | int | None
Components: TypeAlias = dict[type, Any]

_ANYTHING = 1
_BITS = 31  # for types, and as many for entities

Role: TypeAlias = frozenset[type]
"""Of the types that handlers name, those that an entity has."""
Listener: TypeAlias = tuple[int, bool, Callable[..., object] | None, bool]
"""A handler, whether it takes the two entities swapped, its `begin`, and whether it has an end."""

_NO_ROLE: Role = frozenset()


def _selector(label: str, value: Any) -> Selector:
    if isinstance(value, (int, np.integer)):
        return int(value)
    if isinstance(value, type):
        require_storable(value)  # or no entity could ever match
    if value is None or isinstance(value, type):
        return value
    raise InvalidTypeError(f"expected a component class or an entity, not {value!r}")


def _of_contact(label: str, value: Any) -> Any:
    if value is not None:
        require_arguments("a collision handler", value, "world, a, b, contact")
    return value


def _of_joint(label: str, value: Any) -> Any:
    require_arguments("a break handler", value, "world, entity, joint, point")
    return value


@saved_as("_Handler")
class _Handler(Handler):
    @classmethod
    def _prepare(cls, world: Any) -> None:
        engine_of(world)  # made now, so that it sees every despawn


@saved_as("CollisionHandler")
class CollisionHandler(_Handler):
    """What `world.on_collision` spawns."""

    a: Annotated[Selector, _selector]
    b: Annotated[Selector, _selector]
    begin: Annotated[Callable[..., object] | None, _of_contact]
    end: Annotated[Callable[..., object] | None, _of_contact]

    def entities(self) -> list[int]:
        return [selector for selector in (self.a, self.b) if isinstance(selector, int)]

    def _admit(self, world: Any) -> None:
        if self.begin is None and self.end is None:
            raise InvalidTypeError("on_collision needs a function for begin, for end, or both")
        for entity in self.entities():
            registry_of(world).row(entity)


@saved_as("BreakHandler")
class BreakHandler(_Handler):
    """What `world.on_break` spawns."""

    function: Annotated[Callable[..., object], _of_joint]


class _Filed(NamedTuple):
    handler: int
    a: Selector
    b: Selector
    begin: Callable[..., object] | None
    has_end: bool


@dataclass
class _Named:
    """An entity that handlers name. It may have thousands, so nothing goes through them all."""

    handlers: dict[int, None] = field(default_factory=dict)
    partners: Counter[Selector] = field(default_factory=Counter)
    """Their other selectors. One entity stands for all that share its bit."""


class CollisionListeners:
    """An index of the `CollisionHandler` entities."""

    def __init__(self, world: World, edited_bodies: Watch) -> None:
        self._registry, self._edited_bodies = registry_of(world), edited_bodies
        self._watch = table_of(world).watch(CollisionHandler)
        self._on_row: dict[int, _Filed] = {}
        self._filed: dict[tuple[int, ...], dict[int, _Filed]] = {}
        """By the entities that they name, in order, and then by handler."""
        self._named: dict[int, _Named] = {}
        self._roles: dict[int, Role] = {}
        self.type_bits: dict[type, int] = {}
        self._of_kinds: dict[tuple[type, ...], tuple[Role, int, int]] = {}
        self._of_roles: dict[Role, dict[Role, tuple[Listener, ...]]] = {}
        self._watched: set[tuple[type, type]] = set()
        self._stores_seen = 0

    def read(self) -> None:
        """Take in new and gone handlers. Watch the types they name, and subclasses as they come."""
        table = self._registry.table
        for row in self._watch.take().tolist() if self._watch else ():
            if row in self._on_row:
                self._file(self._on_row.pop(row), keep=False)
            if handler := table.stores[CollisionHandler].objects[row]:
                a, b, begin, end = values_of(handler)
                self._on_row[row] = _Filed(int(table.entities[row]), a, b, begin, end is not None)
                self._file(self._on_row[row], keep=True)
        if self._stores_seen != len(table.stores):
            self._stores_seen = len(table.stores)
            self._of_kinds.clear()
            for kind in self.type_bits:
                for store in table.family(kind):
                    if (store.kind, kind) not in self._watched:
                        self._watched.add((store.kind, kind))
                        store.watch(self._edited_bodies, writes=False)

    def _file(self, filed: _Filed, keep: bool) -> None:
        table, (handler, a, b, _, _) = self._registry.table, filed
        entities = tuple(sorted({selector for selector in (a, b) if isinstance(selector, int)}))
        folder = self._filed.setdefault(entities, {})
        if keep:
            folder[handler] = filed
        elif folder.pop(handler) and not folder:
            del self._filed[entities]
        for selector in (a, b):
            if isinstance(selector, type) and selector not in self.type_bits:
                self.type_bits[selector] = 2 << len(self.type_bits) % _BITS
                self._stores_seen = 0
        for entity in entities:
            self._name(entity, handler, b if a == entity else a, keep)
        if not entities:
            self._of_roles.clear()
            self._of_kinds.clear()
            self._edited_bodies.add_many(
                np.flatnonzero(table.mask(a if isinstance(a, type) else Collider))
            )

    def _name(self, entity: int, handler: int, partner: Selector, keep: bool) -> None:
        named = self._named.setdefault(entity, _Named())
        once = Counter([partner % _BITS if isinstance(partner, int) else partner])
        if keep:
            named.handlers[handler] = None
            named.partners += once
        else:
            del named.handlers[handler]
            named.partners -= once
            if not named.handlers:
                del self._named[entity]
        if (row := self._registry.table.row_of.get(entity)) is not None:
            self._edited_bodies.add(row)

    def forget(self, entity: int) -> list[int]:
        """For an entity that has gone. Returns the handlers that name it."""
        if self._watch:
            self.read()
        self._roles.pop(entity, None)
        return list(self._named[entity].handlers) if entity in self._named else []

    def _bit(self, selector: Selector) -> int:
        if isinstance(selector, type):
            return self.type_bits[selector]
        return _ANYTHING if selector is None else 1 << (1 + _BITS + selector % _BITS)

    def enrol(self, entity: int) -> tuple[int, int]:
        """Note a body's role. Returns the bits of what it listens for, and of what it is."""
        kinds = tuple(self._registry.context.entities[entity]) if self.type_bits else ()
        role, wants, offers = self._of_kinds.get(kinds) or self._assess(kinds)
        if role or entity in self._roles:
            self._roles[entity] = role
        for partner in self._named[entity].partners if entity in self._named else ():
            wants |= self._bit(partner)
        return wants, offers | 1 << (1 + _BITS + entity % _BITS)

    def _assess(self, kinds: tuple[type, ...]) -> tuple[Role, int, int]:
        bases = {base for kind in kinds for base in getattr(kind, "__mro__", ())}
        role = frozenset(bases.intersection(self.type_bits)) or _NO_ROLE
        wants, offers = 0, _ANYTHING
        for _, a, b, _, _ in self._filed.get((), {}).values():
            wants |= self._bit(b) * _selects(a, 0, role)
        for kind in role:
            offers |= self.type_bits[kind]
        return self._of_kinds.setdefault(kinds, (role, wants, offers))

    def interested(self, one: int, two: int) -> Sequence[Listener]:
        """The handlers for two entities, oldest first. `one` is the older entity."""
        of_one, of_two = self._roles.get(one, _NO_ROLE), self._roles.get(two, _NO_ROLE)
        if one in self._named or two in self._named:
            return self._search(one, two, of_one, of_two)
        try:
            return self._of_roles[of_one][of_two]
        except KeyError:
            known = self._of_roles.setdefault(of_one, {})
            return known.setdefault(of_two, self._search(one, two, of_one, of_two))

    def _search(self, one: int, two: int, of_one: Role, of_two: Role) -> tuple[Listener, ...]:
        found = []
        for entities in ((), (one,), (two,), (one, two)):
            for handler, a, b, begin, has_end in self._filed.get(entities, {}).values():
                if _selects(a, one, of_one) and _selects(b, two, of_two):
                    found.append((handler, False, begin, has_end))
                elif _selects(a, two, of_two) and _selects(b, one, of_one):
                    found.append((handler, True, begin, has_end))
        return tuple(sorted(found))


def _selects(selector: Selector, entity: int, role: Role) -> bool:
    return selector is None or selector == entity or selector in role
