"""Entities and their components, kept alike in esper and in the table.

Changes made here cost O(changes). Changes made with plain esper calls are noticed in O(1)
and then cost one scan of all components.
"""

import gc
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from operator import call
from typing import Any

import esper
import numpy as np

from .bridge import Context
from .cells import View
from .checks import whole
from .component import DETACHED, Component, ComponentType, Many, require_storable, set_detached
from .copying import copies_of
from .declarations import processors_joining
from .errors import InvalidTypeError, InvalidValueError, StateError, StunecsError
from .esper_diff import components_changed, entities_changed
from .fields import Array, Field
from .interrupts import INTERRUPTED, guarded
from .required_components import missing_requirements
from .resource_fields import start_resource
from .resources import Resource
from .scope import add_once
from .slips import no_such_entity, refuse_bare_arrays, refuse_bare_points
from .store import Store
from .table import MAX_ENTITIES, Table, scatter
from .variables import OwnVariables
from .vector import Vec2

# Tags that come and go in any order make ever new combinations of types.
_MAX_PLANS = 4096
_UNHOOKED = vars(Component)["_attached"].__func__


class Registry:
    """Every structural change goes through here."""

    def __init__(self, world: Any) -> None:
        self.world = world
        self.context = Context(world, self._catch_up)
        self.sync = self.context.sync
        """Catches up with plain esper calls. Everything that reads the table starts here."""
        self.table = Table(self)
        self.closed = False
        self.on_despawn: list[Callable[[int, int, dict[type, Any]], None]] = []
        """Called with each entity that has gone, its row and its components."""
        self.stopwatch: Callable[[Any, float, bool], None] | None = None
        """If set, it runs each processor in the world's place, given dt and `per_frame`."""
        self.resources: dict[Any, Any] = {}
        self.variables = OwnVariables()
        """Empty, unless this is a fork."""
        self.moved_out: list[tuple[Array, list[Any]]] | None = None
        """A fork's columns of objects with their contents, while the garbage collector runs."""
        self.prepared: set[type] = set()
        self._plans: dict[tuple[tuple[type, ...], tuple[type, ...]], list[type]] = {}
        self._spawned: dict[tuple[type, ...], tuple[list[Any], list[Any]]] = {}

    @property
    def is_usable(self) -> bool:
        return not (self.closed or self.context.interrupted)

    @guarded
    def _catch_up(self) -> None:
        context = self.context
        if self.closed or context.interrupted:
            raise StateError("this world is closed" if self.closed else INTERRUPTED)
        if context.changed_behind_our_back():
            self._rescan()
        elif context.more_dead():
            context.review_dead()
            self._announce(self._release_all(sorted(self.table.row_of.keys() & context.dead)))

    def sync_if_whole(self) -> None:
        """For what an interrupted world still does."""
        if self.closed or not self.context.interrupted:
            self.sync()

    def row(self, entity: int) -> int:
        """The row of a living entity."""
        self.sync()
        try:
            return self.table.row_of[entity]
        except (KeyError, TypeError):
            raise no_such_entity(entity) from None

    def spawn(self, components: tuple[Any, ...]) -> int:
        self.sync()
        kinds = tuple(map(type, components))
        plan = self._spawned.get(kinds)
        if plan is None:
            self._check_kinds(components)
            plan = self._spawned[kinds] = [*map(_maker_of, self._plan(kinds))], _hooked(kinds)
        makers, hooked = plan
        self._admit(components)
        components += tuple(map(call, makers))
        table = self.table
        if not table.free_rows:
            table.reserve(1)
        entity, row = self.context.edit(esper.create_entity, *components), table.take_row()
        table.seat(entity, row)
        stores = table.stores
        for component in components:
            stores[type(component)].attach(row, component)
        for kind in hooked:
            kind._attached(self.world, [row])
        return entity

    @guarded
    def spawn_many(self, parts: Sequence[Any], count: int | None) -> list[int]:
        self.sync()
        refuse_bare_arrays(parts)
        samples = [_sample(part) for part in parts]
        self._check_kinds(samples)
        parts = [*parts, *(kind() for kind in self._plan(tuple(map(type, samples))))]
        for part in parts:
            if isinstance(part, Component) and not type(part)._fields:
                part._admit(self.world)
        parts = [_as_many(part) for part in parts]
        count = _common_length(parts, count)
        parts = [self._admitted(part, count) if _checks_many(part) else part for part in parts]
        self.table.reserve(count)
        with collector_paused():
            return self._fill(parts, count)

    def _admitted(self, part: Many, count: int) -> Many:
        """Each is checked by itself, and may fill in its own fields as it is."""
        fields = part.kind._fields
        columns = [
            [*map(Vec2, *lanes)] if len(lanes) == 2 else lanes[0]
            for array in part.arrays
            for lanes in [np.broadcast_to(array, (len(array), count)).tolist()]
        ]
        rows = [[*values] for values in zip(*columns, strict=True)]
        for index, values in enumerate(rows):
            try:
                set_detached(object.__new__(part.kind), values)._admit(self.world)
            except StunecsError as error:
                raise type(error)(f"{part.kind.__name__} {index} of {count}: {error}") from None
        if not rows:
            return part
        filled = zip(fields, zip(*rows, strict=True), strict=True)
        return Many(part.kind, tuple(field.check_many([*column]) for field, column in filled))

    def _fill(self, parts: Sequence[Any], count: int) -> list[int]:
        table = self.table
        copies = [copies_of(part, count) for part in parts if not isinstance(part, Many)]
        numbers = sorted([table.take_row() for _ in range(count)])
        rows = np.array(numbers, np.int64)
        for plain in copies:
            for row, component in zip(numbers, plain, strict=True):
                table.stores[type(component)].attach(row, component)
        views = [
            table.stores[part.kind].attach_many(rows, numbers, part.arrays)
            for part in parts
            if isinstance(part, Many)
        ]
        each = zip(*views, *copies, strict=True) if parts else [()] * count
        entities = self.context.edit(lambda: [esper.create_entity(*own) for own in each])
        table.row_of.update(zip(entities, numbers, strict=True))
        table.entities[rows] = entities
        for kind in _hooked(part.kind for part in parts if isinstance(part, Many)):
            kind._attached(self.world, rows)
        return entities

    @guarded
    def add(self, entity: int, components: tuple[Any, ...]) -> None:
        row, entity = self.row(entity), int(entity)  # esper would keep a NumPy integer as it is
        self._check_kinds(components)
        present = self.context.entities[entity]
        new = [c for c in components if present.get(type(c), DETACHED) is not c]
        kinds = tuple(map(type, new))
        required = self._plan(kinds, tuple(present))
        self._admit(new)
        for kind in required:
            new.append(kind())
        for component in new:
            store = self.table.stores[type(component)]
            if store.present_cell[row]:
                store.detach(row)
            store.attach(row, component)
            self.context.edit(esper.add_component, entity, component)
        for kind in _hooked(kinds):
            kind._attached(self.world, [row])

    @guarded
    def remove(self, entity: int, store: Store) -> Any:
        self.context.edit(esper.remove_component, entity, store.kind)
        return store.detach(self.table.row_of[entity])

    def despawn(self, entity: int) -> None:
        self.sync()
        try:
            alive = entity in self.table.row_of
        except TypeError:
            raise InvalidTypeError(f"despawn takes one entity, not {entity!r}") from None
        if alive:
            gone = self._release(int(entity), self.context.entities[entity])
            self.context.delete(entity)
            for listener in self.on_despawn:
                listener(*gone)
        elif entity in self.context.dead:
            self.context.delete(entity)

    def close(self) -> None:
        """Free the esper context. Components that are still held keep their values."""
        self.closed = True
        self.context.close()
        self.table.forget_lookups()
        with collector_paused():
            for store in self.table.stores.values():
                store.close()
        self.on_despawn.clear()
        self.resources.clear()
        self.variables = OwnVariables()
        self.table = Table(self)

    def clear(self) -> None:
        """Start afresh, with no entity, store or processor. No listener is told."""
        self.table.clear()
        self.context.replace_entities({}, {})
        self.context.replace_processors(())
        self.on_despawn, self.prepared, self._plans, self._spawned = [], set(), {}, {}
        self.context.interrupted = False

    @guarded
    def write(self, writes: list[tuple[Store, Field, Array, Array]]) -> None:
        """Store checked values in some rows of each of these fields."""
        for store, field, rows, values in writes:
            scatter(self.table[field.column][field.lanes], rows, values)
            for watch in store.write_watches:
                watch.add_many(rows)

    def _plan(self, kinds: tuple[type, ...], present: tuple[type, ...] = ()) -> list[type]:
        """Get stores ready for `kinds`, and return the others that they require."""
        required = self._plans.get((kinds, present))
        if required is None:
            required = missing_requirements(kinds, present)
            for kind in (*kinds, *required):
                self.prepare(kind)
            if len(self._plans) < _MAX_PLANS:
                self._plans[kinds, present] = required
        return required

    def prepare(self, kind: Any) -> None:
        require_storable(kind)
        self.table.store(kind)
        bases = set(getattr(kind, "__mro__", ()))
        if kind in self.prepared:
            return
        joining = processors_joining(bases)
        if not (joining or Component in bases):
            return
        self.prepared.add(kind)  # first, since the hook may spawn one
        try:
            if Component in bases:
                kind._prepare(self.world)
            for processor in joining:
                add_once(self.world, processor)
        except BaseException:
            self.prepared.discard(kind)
            raise

    @guarded
    def add_resource(self, kind: type[Resource]) -> Any:
        self.sync()
        if kind not in self.resources:  # catching up may have made it
            start_resource(resource := kind.__new__(kind), self.world)
            self.resources[kind] = resource
        return self.resources[kind]

    def check_loaded(self) -> None:
        for store in self.table.stores.values():
            if store.fields and store.kind._check_loaded is not Component._check_loaded:  # type: ignore[attr-defined]
                for row in np.flatnonzero(store.present).tolist():
                    store.objects[row]._check_loaded(self.world)

    @staticmethod
    def _check_kinds(components: Sequence[Any]) -> None:
        refuse_bare_points(components)
        seen = set()
        for component in components:
            if isinstance(component, type):
                raise _class_for_instance(component)
            if isinstance(component, Many):
                raise InvalidTypeError(f"{component.kind.__name__}.many() is for spawn_many")
            if type(component) in (list, tuple) and any(
                isinstance(item, Component) for item in component
            ):
                raise InvalidTypeError(f"give components one by one, or unpack them: *{component}")
            if type(component) in seen:
                raise InvalidValueError(f"an entity can have only one {type(component).__name__}")
            seen.add(type(component))

    def _admit(self, components: Sequence[Any]) -> None:
        for component in components:
            if isinstance(component, View):  # quicker to ask than of a class with a metaclass
                if component._store is not DETACHED:
                    self._refuse_if_shared(component)
                component._admit(self.world)  # type: ignore[attr-defined]

    def _refuse_if_shared(self, component: View) -> None:
        owner = component._store.table.owner
        if owner is not self:
            owner.sync()  # plain esper calls may have taken it off its entity there
        if component._store is not DETACHED:
            raise InvalidValueError(
                f"this {component!r} already belongs to entity "
                f"{component._store.entity_at(component._row)}: give each entity its own"
            )

    def _release(self, entity: int, kinds: Collection[type]) -> tuple[int, int, dict[type, Any]]:
        table = self.table
        row, stores, components = table.row_of[entity], table.stores, {}
        for kind in kinds:
            components[kind] = stores[kind].detach(row)
        table.free_row(entity)
        return entity, row, components

    def _release_all(self, entities: Iterable[int]) -> list[tuple[int, int, dict[type, Any]]]:
        """Free the rows of entities that esper has deleted, or is about to."""
        row_of, stores = self.table.row_of, self.table.stores.values()
        return [
            self._release(entity, [s.kind for s in stores if s.present[row_of[entity]]])
            for entity in entities
        ]

    def _announce(self, gone: list[tuple[int, int, dict[type, Any]]]) -> None:
        for departure in gone:
            for listener in self.on_despawn:
                listener(*departure)

    def _rescan(self) -> None:
        table, context = self.table, self.context
        context.review_dead()
        # After clear_database, an id that we know belongs to a new entity.
        gone = self._release_all(sorted(table.row_of)) if context.was_cleared() else []
        deleted, newcomers = entities_changed(table, context)
        gone += self._release_all(deleted)
        table.reserve(len(newcomers))
        for entity in newcomers:
            table.seat(entity, table.take_row())
        # All removals come first, since a component may have moved to another entity.
        arrivals = []
        for store, row in list(components_changed(table, context)):
            if store.present[row]:
                store.detach(row)
            if store.kind in context.entities[entity := store.entity_at(row)]:
                arrivals.append((entity, store.kind))
        # Components that check the world wait until the rest of it is in place.
        arrivals.sort(key=lambda arrival: (_checks_world(arrival[1]), arrival[0]))
        orphans = self._drop_orphans(arrivals, set(deleted))
        errors = [error for arrival in arrivals if (error := self._adopt(*arrival))]
        self._announce(gone)
        for entity in orphans:
            self.despawn(entity)
        if errors:
            raise errors[0]

    def _drop_orphans(self, arrivals: list[tuple[int, type]], deleted: set[int]) -> list[int]:
        """Take out the arrivals that need an entity deleted since, and return their entities."""
        orphans = []
        for entity, kind in list(arrivals) if deleted else ():
            component = self.context.entities[entity][kind]
            needs = component._needs() if isinstance(component, Component) else ()
            if not deleted.isdisjoint(needs):
                arrivals.remove((entity, kind))
                self.context.edit(esper.remove_component, entity, kind)
                if entity not in needs:
                    orphans.append(entity)
        return orphans

    def _adopt(self, entity: int, kind: type) -> StunecsError | None:
        """Store a component that esper was given. A bad one is taken off again and reported."""
        present = self.context.entities[entity]
        component, row = present[kind], self.table.row_of[entity]
        try:
            if isinstance(component, ComponentType):
                raise _class_for_instance(component)
            if isinstance(kind, ComponentType) and not isinstance(component, kind):
                raise InvalidTypeError(f"{component!r} cannot stand in for a {kind.__name__}")
            required = self._plan((kind,), tuple(present))
            if type(component) is kind:
                self._admit([component])
        except StunecsError as error:
            self.context.edit(esper.remove_component, entity, kind)
            return type(error)(f"entity {entity}: {error}")
        self.table.stores[kind].attach(row, component)
        for requirement in required:
            self.table.stores[requirement].attach(row, default := requirement())
            self.context.edit(esper.add_component, entity, default)
        for hooked in _hooked([kind]):
            hooked._attached(self.world, [row])
        return None


@contextmanager
def collector_paused() -> Iterator[None]:
    """While objects are made in bulk, it would walk them all again and again for nothing."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


@cache
def _maker_of(kind: type) -> Callable[[], Any]:
    """What makes a default. To copy one takes a fifth of the time of a constructor."""
    default = kind()
    return default._twin if isinstance(default, Component) else kind


def _checks_world(kind: Any) -> bool:
    return getattr(kind, "_admit", None) is not Component._admit and isinstance(kind, ComponentType)


def _checks_many(part: Any) -> bool:
    return isinstance(part, Many) and bool(part.arrays) and _checks_world(part.kind)


def _hooked(kinds: Iterable[type]) -> list[Any]:
    """The kinds that want to hear when they are attached."""
    return [
        kind
        for kind in kinds
        if isinstance(kind, ComponentType) and kind._attached.__func__ is not _UNHOOKED  # type: ignore[attr-defined]
    ]


def _class_for_instance(kind: type) -> InvalidTypeError:
    return InvalidTypeError(f"got the class {kind.__name__}, not an instance: {kind.__name__}(...)")


def _sample(part: Any) -> Any:
    return object.__new__(part.kind) if isinstance(part, Many) else part


def _as_many(part: Any) -> Any:
    if not isinstance(part, Component):
        return part
    values = zip(type(part)._fields, part._values(), strict=True)
    return Many(type(part), tuple(field.check_many([value]) for field, value in values))


def _common_length(parts: Sequence[Any], count: int | None) -> int:
    lengths = {
        field.label: array.shape[1]
        for part in parts
        if isinstance(part, Many)
        for field, array in zip(part.kind._fields, part.arrays, strict=True)
        if array.shape[1] != 1
    }
    if count is not None:
        lengths["count"] = whole("count", count, 0, MAX_ENTITIES)
    if len(set(lengths.values())) > 1:
        raise InvalidValueError(f"spawn_many needs arrays of one length, not {lengths}")
    return next(iter(lengths.values()), 1)
