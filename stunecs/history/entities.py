"""The part of a save that holds the entities and their components."""

from __future__ import annotations

import math
from functools import partial
from types import MethodType
from typing import TYPE_CHECKING, Any

import numpy as np

from ..ecs import checks
from ..ecs.component import ComponentType, Handler, fields_of
from ..ecs.declarations import is_built_in
from ..ecs.fields import Array, Field
from ..ecs.resources import find_resource, registry_of, table_of
from ..ecs.scope import SceneScope
from ..ecs.store import Store
from ..ecs.table import MAX_ENTITIES
from ..ecs.variables import AttributePath
from ..ecs.vector import Vec2
from .captured import pair_captured, read_captured, write_captured
from .container import SaveError, natural, require
from .decoding import Decoder, default_of
from .encoding import Encoder, within
from .renames import renamed
from .type_registry import field_name, label

if TYPE_CHECKING:
    from ..world import World

_NONE: dict[type, Any] = {}


def write_entities(world: World, encode: Encoder) -> dict[str, Any]:
    table, context = table_of(world), registry_of(world).context
    scope = find_resource(world, SceneScope)
    first_in_scene = scope.first_owned if scope else math.inf
    rows = table.select()
    ids = table.entities[rows]
    stores = [
        store
        for store in table.stores.values()
        if store.count or store.kind in registry_of(world).prepared
    ]
    numbers = {store.kind: number for number, store in enumerate(stores)}
    layouts: dict[tuple[type, ...], int] = {}
    layout = [layouts.setdefault(tuple(context.entities[e]), len(layouts)) for e in ids.tolist()]
    return {
        "ids": encode.arrays.add(ids),
        "next": context.next_entity,
        "layouts": [[numbers[kind] for kind in kinds] for kinds in layouts],
        "layout": encode.arrays.add(np.array(layout, np.int32)),
        "kinds": [_write_kind(s, rows[s.present[rows]], encode, first_in_scene) for s in stores],
        "rows": encode.arrays.add(rows),
        "free_rows": encode.arrays.add(np.array(table.free_rows, np.int64)),
        "capacity": table.capacity,
    }


def _write_kind(store: Store, rows: Array, encode: Encoder, first_in_scene: float) -> Any:
    kind, table = store.kind, store.table
    ids = table.entities[rows].tolist()

    def each(values: list[Any], place: str) -> list[Any]:
        codes = []
        for entity, value in zip(ids, values, strict=True):
            try:
                standing = issubclass(kind, Handler) and entity < first_in_scene
                codes.append(_write_handler(value, encode) if standing else encode(value))
            except SaveError as error:
                raise SaveError(f"entity {entity}: {place}{error}") from None
        return codes

    with within(f"entity {ids[0] if ids else 0}"):
        if not isinstance(kind, type):
            raise SaveError(f"a component is filed under {kind!r}, which is no class")
        name = encode.names.name(kind) if ids else label(kind)
    if not isinstance(kind, ComponentType):
        return {"name": name, "values": each([store.objects[row] for row in rows.tolist()], "")}
    fields: dict[str, Any] = {}
    for field in store.fields:
        values = table[field.column][field.lanes][:, rows]
        if field.column.dtype is object:
            fields[field_name(kind, field)] = each(values[0].tolist(), f"{field.label}: ")
        else:
            fields[field_name(kind, field)] = encode.arrays.add(values)
    return {"name": name, "fields": fields}


def _write_handler(value: Any, encode: Encoder) -> Any:
    nameless = callable(value) and not isinstance(value, type) and not encode.names.can_name(value)
    if nameless and not (isinstance(value, MethodType) and encode.names.can_name(value.__func__)):
        return ["handler", label(value), *filter(None, [write_captured(value, encode)])]
    return encode(value)


class EntityReader:
    """Reads in two turns, since components and processors may refer to each other."""

    def __init__(self, world: World, section: dict[str, Any], decode: Decoder) -> None:
        self._world, self._section, self._decode = world, section, decode
        arrays, context = decode.arrays, registry_of(world).context
        self._old = {e: own for e, own in context.entities.items() if e not in context.dead}
        self._present = _handlers_and_ties(world)
        self._ids, self._rows = arrays.integers(section["ids"]), arrays.integers(section["rows"])
        self._layout = arrays.integers(section["layout"])
        require(len(self._ids) == len(self._rows) == len(self._layout), "the number of entities")
        edges = np.concatenate([[0], self._ids, [natural(section["next"])]])
        require((edges[:-1] < edges[1:]).all(), "the order of the entities")
        self._layouts = [[*map(natural, kinds)] for kinds in section["layouts"]]
        require(all(len(set(kinds)) == len(kinds) for kinds in self._layouts), "a layout")
        require(np.isin(self._layout, range(len(self._layouts))).all(), "an entity's layout")
        self._kinds: dict[int, Any] = {}
        self._members: dict[int, Array] = {}

    def make_room(self) -> None:
        """In an empty world: seat the entities, and give them their column components, blank."""
        registry, section = registry_of(self._world), self._section
        table, free = registry.table, self._decode.arrays.integers(section["free_rows"])
        size = len(free) + len(self._rows)
        require(size <= MAX_ENTITIES, "the number of entities")
        require((np.sort(np.append(free, self._rows)) == np.arange(size)).all(), "an entity's row")
        users: dict[int, list[int]] = {}
        for number, kinds in enumerate(self._layouts):
            for kind in kinds:
                users.setdefault(natural(kind, len(section["kinds"]) - 1), []).append(number)
        for number, entry in enumerate(section["kinds"]):
            if number in users:
                self._kinds[number] = self._decode.names.kind(entry["name"])
                self._members[number] = np.flatnonzero(np.isin(self._layout, users[number]))
            if isinstance(kind := self._decode.names.find(entry["name"]), type):
                registry.prepare(kind)
        require(len(set(self._kinds.values())) == len(self._kinds), "the list of components")
        table.resize(min(max(natural(section["capacity"]), size, 64), 2 * size + 64))
        table.size, table.free_rows = size, free.tolist()
        table.entities[self._rows] = self._ids
        table.row_of.update(zip(self._ids.tolist(), self._rows.tolist(), strict=True))
        for number, kind in self._kinds.items():
            if isinstance(kind, ComponentType):
                self._attach_views(table.stores[kind], self._members[number])
        self._decode.landmarks["component"] = self._component
        for number, kind in self._kinds.items():
            self._pair(kind, section["kinds"][number], self._ids[self._members[number]].tolist())

    def _pair(self, kind: type, entry: dict[str, Any], ids: list[int]) -> None:
        """Have the objects refilled that the same entities held: components, handlers and ties."""
        offer = self._decode.pairing.offer
        if "fields" not in entry:
            for entity, code in zip(ids, entry["values"], strict=True):
                offer(code, self._old.get(entity, _NONE).get(kind))
            return
        columns = renamed(kind, entry["fields"])
        for field in fields_of(kind):
            if not isinstance(codes := columns.get(field_name(kind, field)), list):
                continue
            present = self._present.get((kind, field.name), {})
            for entity, code in zip(ids, codes, strict=False) if present else ():
                if issubclass(kind, Handler) and _is_nameless(code):
                    handler = _find_handler(present, entity, code[1])
                    pair_captured(handler, code[2] if code[2:] else [], self._decode)
                else:
                    offer(code, present.get(entity))

    def _attach_views(self, store: Store, members: Array) -> None:
        kind, rows = store.kind, self._rows[members]
        blanks: tuple[Array, ...] = tuple(
            np.zeros((field.width, 1), field.column.dtype) for field in store.fields
        )
        store.attach_many(rows, rows.tolist(), blanks)
        if not (store.fields and self._old):
            return
        for entity, row in zip(self._ids[members].tolist(), rows.tolist(), strict=True):
            # A view that the game's code took while building the world goes on working.
            if (view := self._old.get(entity, _NONE).get(kind)) is not None:
                store.adopt(row, view)

    def _component(self, entity: int, name: str) -> Any:
        table = registry_of(self._world).table
        component = table.stores[self._decode.names.kind(name)].objects[table.row_of[entity]]
        require(component is not None, "a reference to a component")
        return component

    def fill(self) -> None:
        registry = registry_of(self._world)
        table, holders = registry.table, {}
        for number, kind in self._kinds.items():
            entry, store = self._section["kinds"][number], table.stores[kind]
            members = self._members[number]
            ids, rows = self._ids[members].tolist(), self._rows[members]
            holders[kind] = set(ids)
            if ("fields" in entry) != isinstance(kind, ComponentType):
                raise SaveError(f"{kind.__name__} has become, or ceased to be, a Component")
            names = [field_name(kind, field) for field in store.fields]
            columns = self._decode.fields_for(kind, entry.get("fields", {}), names)
            for name, field in zip(names, store.fields, strict=True):
                codes = columns.get(name)
                table[field.column][field.lanes, rows] = self._read_field(kind, field, codes, ids)
            if "fields" not in entry:
                for row, code in zip(rows.tolist(), entry["values"], strict=True):
                    value = self._decode(code)
                    require(isinstance(value, kind) or not is_built_in(kind), f"a {kind.__name__}")
                    store.attach(row, value)
        objects = [[table.stores[self._kinds[n]] for n in kinds] for kinds in self._layouts]
        seats = zip(self._ids.tolist(), self._rows.tolist(), self._layout.tolist(), strict=True)
        entities = {
            entity: {store.kind: store.objects[row] for store in objects[layout]}
            for entity, row, layout in seats
        }
        registry.context.replace_entities(entities, {k: v for k, v in holders.items() if v})
        registry.context.next_entity = self._section["next"]
        registry.check_loaded()

    def _read_field(self, kind: type, field: Field, codes: Any, ids: list[int]) -> Array:
        if codes is None:  # the field is newer than the file
            return field.check_many([default_of(field)])
        if field.column.dtype is object and isinstance(codes, list):
            require(len(codes) == len(ids), f"the length of {field.label}")
            if issubclass(kind, Handler):
                values = [*map(partial(self._read_handler, kind, field), ids, codes)]
            else:
                values = self._read_each_once(field, codes)
            return np.fromiter(values, object, len(values))[None]
        if isinstance(codes, list):
            return field.check_many([*map(self._decode, codes)]).reshape(field.width, len(ids))
        array = self._decode.arrays.get(codes)
        require(array.shape[1:] == (len(ids),), f"the length of {field.label}")
        given = array.T if len(array) == 2 else array[0]
        if field.column.dtype is object:
            return field.check_many([Vec2(*v) if len(array) == 2 else v for v in given.tolist()])
        if isinstance(field.check, checks.Range) or field.check is checks.vector:
            return field.check_many(given)
        for value in np.unique(given, axis=0).tolist():
            field.check(field.label, value)
        return array

    def _read_each_once(self, field: Field, codes: list[Any]) -> list[Any]:
        """Most entities share their colour or shape with many others."""
        keys = [*map(repr, codes)]  # which, unlike ==, tells 1 from 1.0 and True
        distinct = dict(zip(keys, codes, strict=True))
        values = {key: field.check(field.label, self._decode(c)) for key, c in distinct.items()}
        return [*map(values.__getitem__, keys)]

    def _read_handler(self, kind: type, field: Field, entity: int, code: Any) -> Any:
        if not _is_nameless(code):
            return field.check(field.label, self._decode(code))
        handler = _find_handler(self._present.get((kind, field.name), {}), entity, code[1])
        read_captured(handler, code[2] if code[2:] else [], self._decode)
        return field.check(field.label, handler)


def _handlers_and_ties(world: World) -> dict[tuple[type, str], dict[int, Any]]:
    """By class, field and entity: the values of handlers' fields, and what widgets are tied to."""
    table, found = registry_of(world).table, {}
    for store in table.stores.values():
        for field in (field for field in store.fields if field.column.dtype is object):
            rows = np.flatnonzero(store.present)
            values = zip(
                table.entities[rows].tolist(), table[field.column][0, rows].tolist(), strict=True
            )
            wanted = object if issubclass(store.kind, Handler) else AttributePath
            found[store.kind, field.name] = {e: one for e, one in values if isinstance(one, wanted)}
    return found


def _is_nameless(code: Any) -> bool:
    return isinstance(code, list) and code[0] == "handler"


def _find_handler(present: dict[int, Any], entity: int, name: str) -> Any:
    if callable(own := present.get(entity)) and label(own) == name:
        return own
    found = [one for one in present.values() if callable(one) and label(one) == name]
    if len(found) != 1:
        raise SaveError(f"it needs the handler {name}; add that before you load")
    return found[0]
