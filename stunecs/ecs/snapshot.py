"""Which entities a registry has, with which components: to go back to, or to copy for a fork.

The values in the columns, and what is inside plain components, are left to `history`.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable
from functools import lru_cache
from itertools import chain, compress, count
from operator import is_not
from typing import Any, NamedTuple, Protocol

from .cells import JOURNAL_LENGTH
from .component import DETACHED, ComponentType
from .fields import Column
from .registry import Registry
from .store import Store, Watch
from .table import Table


class Contents(Protocol):
    """What some dicts held."""

    def put_back(self) -> None: ...


class StoreImage(NamedTuple):
    objects: tuple[Any, ...]
    members: int


class Structure:
    """The components themselves are kept, so that those which someone holds stay valid."""

    def __init__(
        self, registry: Registry, stores: dict[Store, StoreImage], contents: Contents
    ) -> None:
        table, context = registry.table, registry.context
        self.stores, self.contents = stores, contents
        self.size, self.row_of, self.free = table.size, table.row_of.copy(), table.free_rows.copy()
        self.entities, self.dead = context.entities.copy(), context.dead.copy()
        self.next_entity = context.next_entity
        self.plans, self.on_despawn = _plans_of(registry), registry.on_despawn.copy()
        self.plain_components = [
            image.objects
            for store, image in stores.items()
            if image.members and not isinstance(store.kind, ComponentType)
        ]

    @property
    def nbytes(self) -> int:
        return 8 * sum(len(image.objects) for image in self.stores.values()) + 200 * len(
            self.entities
        )


class Watches:
    """Who was told of changes to each store."""

    def __init__(self, stores: list[Store]) -> None:
        self.stores = stores
        self.members = [store.member_watches.copy() for store in stores]
        self.writes = [store.write_watches.copy() for store in stores]
        self.all_go_back = False
        """Whether each of them is known to be part of the world's state."""


def _plans_of(registry: Registry) -> tuple[Any, ...]:
    """Copies of what it has worked out about types. A type that it has prepared is in use."""
    return registry.prepared.copy(), registry._plans.copy(), registry._spawned.copy()


def _give_plans(registry: Registry, plans: tuple[Any, ...]) -> None:
    registry.prepared, registry._plans, registry._spawned = (one.copy() for one in plans)


class Structures:
    """Makes a registry's `Structure`s, which share all that has not changed, and puts them back."""

    def __init__(self, registry: Registry, remember: Callable[[Iterable[Any]], Contents]) -> None:
        self._registry, self._remember = registry, remember
        self._last: Structure | None = None
        """The last one that was made or put back."""
        self._signature: tuple[Any, ...] = ()
        """The registry's signature then."""
        self._watches: Watches | None = None

    def _present_signature(self) -> tuple[Any, ...]:
        """Any change of structure changes it."""
        registry = self._registry
        table, context = registry.table, registry.context
        stores = [*table.stores.values()]
        return (
            table.capacity, stores, [store.version for store in stores],
            context._ids, repr(context._ids), len(table.row_of), len(context.dead),
            len(registry.prepared), len(registry.on_despawn),
        )  # fmt: skip

    def _unchanged(self, signature: tuple[Any, ...]) -> dict[Store, StoreImage]:
        """The images in `_last` that still fit their stores."""
        if not self._last or signature[0] != self._signature[0]:
            return {}
        images, versions = self._last.stores, dict(zip(*self._signature[1:3], strict=True))
        pairs = zip(*signature[1:3], strict=True)
        return {store: images[store] for store, version in pairs if versions.get(store) == version}

    def present(self) -> tuple[Structure, Watches]:
        signature, registry = self._present_signature(), self._registry
        watches = self._present_watches(signature[1])
        if self._last and signature == self._signature:
            return self._last, watches
        same = self._unchanged(signature)
        stores = {
            store: same.get(store) or StoreImage(tuple(store.objects), store.count)
            for store in registry.table.stores.values()
        }
        structure = Structure(registry, stores, self._remember(registry.context.entities.values()))
        self._last, self._signature = structure, signature
        return structure, watches

    def put_back(self, wanted: Structure, put_columns_back: Callable[[], None]) -> None:
        """The columns go back after the components that leave have taken their values along."""
        signature, registry = self._present_signature(), self._registry
        if wanted is self._last and signature == self._signature:
            return put_columns_back()
        table, context = registry.table, registry.context
        same, self._last = self._unchanged(signature), None
        changed = {s: image for s, image in wanted.stores.items() if same.get(s) is not image}
        arrivals = [(store, _take_off(store, image)) for store, image in changed.items()]
        if has_other_stores := signature[1] != [*wanted.stores]:
            for store in set(table.stores.values()).difference(wanted.stores):
                store.close()
            table.stores = {store.kind: store for store in wanted.stores}
        for store, (objects, members) in changed.items():
            store.objects, store.count = [*objects] if members else objects, members
            store.version += JOURNAL_LENGTH + 1
        put_columns_back()
        table.size, table.free_rows = wanted.size, wanted.free.copy()
        table.row_of.clear()
        table.row_of.update(wanted.row_of)
        wanted.contents.put_back()
        is_exact = True
        for store, rows in arrivals:
            for row in rows:
                view = store.objects[row]
                if view._store is not DETACHED:  # it has since been given to another world
                    view = store.objects[row] = object.__new__(store.kind)
                    wanted.entities[store.entity_at(row)][store.kind], is_exact = view, False
                view._store, view._row = store, row
        afresh = has_other_stores or context.dead or wanted.dead
        _tell_esper(registry, wanted.entities, wanted.dead, None if afresh else changed)
        context.next_entity = wanted.next_entity
        _give_plans(registry, wanted.plans)
        registry.on_despawn = wanted.on_despawn.copy()
        self._last, self._signature = wanted if is_exact else None, self._present_signature()

    def _present_watches(self, stores: list[Store]) -> Watches:
        """Between restores, watches are only ever added. So `==` can tell them apart."""
        last = self._watches
        if not last or last.stores != stores or last.members != [s.member_watches for s in stores]:
            last = self._watches = Watches(stores)
        return last

    def put_watches_back(self, wanted: Watches, state: Callable[[], Container[int]]) -> None:
        """`state` gives the ids of the objects that go back. Any other watch is cut off."""
        if wanted.all_go_back and wanted is self._present_watches(wanted.stores):
            return
        self._watches, kept = None, state()
        for store, members, writes in zip(
            wanted.stores, wanted.members, wanted.writes, strict=True
        ):
            if members or store.member_watches:
                store.rewatch(_among(members, kept), _among(writes, kept))
        wanted.all_go_back = all(id(watch) in kept for watch in chain(*wanted.members))
        self._watches = wanted if wanted.all_go_back else None


def _among(watches: list[Watch], kept: Container[int]) -> list[Watch]:
    return [watch for watch in watches if id(watch) in kept]


def _take_off(store: Store, image: StoreImage) -> list[int]:
    """Detach the views that the image lacks. Returns the rows on which it has others."""
    if not store.fields:
        return []
    present = store.objects if store.table.stores.get(store.kind) is store else ()
    wanted = image.objects
    rows = [*compress(count(), map(is_not, present, wanted))]
    if len(present) != len(wanted):
        rows += range(*sorted((len(present), len(wanted))))
    for row in rows:
        if row < len(present) and present[row] is not None:
            store.detach(row)
    return [row for row in rows if row < len(wanted) and wanted[row] is not None]


def copy_rows(
    registry: Registry, other: Registry, kept: Container[int]
) -> dict[int, dict[type, Any]]:
    """Give an empty registry the same rows and columns, and views of its own.

    `kept` has the ids of the objects that the fork has copies of. Returns each entity's components.
    The plain ones are still the original's.
    """
    source, table = registry.table, other.table
    table.size, table.free_rows = source.size, source.free_rows.copy()
    table.row_of.update(source.row_of)
    table.resize(source.capacity)
    table.entities[:] = source.entities
    skipped = {store.presence for store in source.stores.values()} | blank_columns(source)
    skipped.update(table.arrays)
    table.arrays |= {c: array.copy() for c, array in source.arrays.items() if c not in skipped}
    originals = map(registry.context.entities.__getitem__, source.row_of)
    entities = dict(zip(source.row_of, map(dict.copy, originals), strict=True))
    for old in source.stores.values():
        if not _is_in_use(registry, old, kept):
            continue
        new = table.store(old.kind)
        if old.count:
            new.objects, new.count, new.present[:] = old.objects[:], old.count, old.present
            if old.fields:
                new.make_views(old.kind, *_members(new, entities))
    _give_plans(other, (registry.prepared, registry._plans, registry._spawned))
    other.context.next_entity = registry.context.next_entity
    return entities


def blank_columns(table: Table) -> set[Column]:
    """Those that belong to one type of component alone, which no entity has."""
    empty = [store.kind for store in table.stores.values() if store.fields and not store.count]
    return set().union(*map(_own_columns, empty))


@lru_cache(maxsize=1024)
def _own_columns(kind: Any) -> frozenset[Column]:
    return frozenset(field.column for field in kind._fields if field.column.name == field.label)


def _is_in_use(registry: Registry, store: Store, kept: Container[int]) -> bool:
    """Painters and other caches make many stores that the game itself has no use for."""
    if store.count or store.kind in registry.prepared or not isinstance(store.kind, ComponentType):
        return True
    return id(store) in kept or bool(_among(store.member_watches, kept))


def _members(
    store: Store, entities: dict[int, dict[type, Any]]
) -> tuple[list[int], list[dict[type, Any]]]:
    """Their rows, and the components of each one's entity."""
    (rows,) = store.present.nonzero()
    return rows.tolist(), [*map(entities.__getitem__, store.table.entities.take(rows).tolist())]


def copy_components(
    registry: Registry,
    other: Registry,
    entities: dict[int, dict[type, Any]],
    clone: Callable[[Any], Any],
    kept: Container[int],
) -> None:
    """After `copy_rows`: clone the plain components and the watches, and give esper `entities`.

    `kept` has the ids of the watches that the fork has copies of.
    """
    for kind, new in other.table.stores.items():
        old = registry.table.stores[kind]
        if old.member_watches:
            watches = _among(old.member_watches, kept), _among(old.write_watches, kept)
            new.rewatch(*([*map(clone, some)] for some in watches))
        if old.count and not isinstance(kind, ComponentType):
            for row, holder in zip(*_members(new, entities), strict=True):
                new.objects[row] = holder[kind] = clone(old.objects[row])
    other.on_despawn = [*map(clone, registry.on_despawn)]
    _tell_esper(other, entities, set(), None)


def _tell_esper(
    registry: Registry,
    entities: dict[int, dict[type, Any]],
    dead: set[int],
    changed: Iterable[Store] | None,
) -> None:
    """`changed` are the stores whose members esper has wrong. None stands for all."""
    table = registry.table
    holders = {} if changed is None else registry.context.components.copy()
    for store in table.stores.values() if changed is None else changed:
        if store.count:
            holders[store.kind] = set(table.entities[store.present].tolist())
        else:
            holders.pop(store.kind, None)
    for entity in dead:
        for kind in entities[entity]:
            holders.setdefault(kind, set()).add(entity)
    registry.context.replace_entities(entities, holders, dead)
