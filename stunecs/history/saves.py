"""Puts the parts of a save together, and takes them apart.

The world's settings, attributes and resources are written here.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import esper

from ..ecs.attribute_guard import is_reserved
from ..ecs.callers import is_framework
from ..ecs.checks import Check
from ..ecs.declarations import OWN_PREFIX, SAVED_FIELDS, present_name, renamed_fields_of
from ..ecs.registry import collector_paused
from ..ecs.resources import InternalResource, Resource, registry_of, table_of
from ..ecs.scope import all_processors
from ..ecs.slips import warn
from . import container
from .captured import pair_captured, read_captured, write_captured
from .container import Arrays, SaveError, require
from .decoding import Decoder
from .encoding import Encoder, within
from .entities import EntityReader, write_entities
from .keepers import attributes_of, set_attributes, transient_of
from .object_snapshot import ObjectSnapshot
from .pairing import pair_globals, write_globals
from .processors import ProcessorReader, write_processors
from .renames import no_place, renamed
from .snapshots import Snapshot, objects_in, put_back, replace_resources, stateful_resources, take
from .type_registry import TypeRegistry, label

if TYPE_CHECKING:
    from ..world import World

_MAX_REPORTS = 100
_SETTINGS = ("dt", "enabled", "gravity", "integrator", "sleep")
_PRIVATE = ("_dt", "_removed", "_seed", "_steps_taken")
_NOT_THE_GAMES = ("random", "renamed_fields", *_SETTINGS, *_PRIVATE)
"""The attributes of a world that are not the game's state, besides those in `World.transient`."""


class Writer(NamedTuple):
    """What a resource's `save` gets."""

    document: dict[str, Any]
    encode: Encoder
    numbers: dict[int, int]
    """Each processor's place in the file, by its id."""
    between_steps: bool


class Reader(NamedTuple):
    """What a resource's `load` gets."""

    document: dict[str, Any]
    decode: Decoder
    processors: list[Any]
    """For each of the file's, the world's, or None."""
    newer: list[Any]
    """The world's processors that the file does not know."""


def saved_resources(world: World, names: TypeRegistry) -> dict[str, Resource]:
    """By their names in a file. An internal one has a name only if it has fields to save."""
    with within("a resource"):
        return {
            names.name(kind).removeprefix(OWN_PREFIX): resource
            for kind, resource in stateful_resources(world).items()
            if kind in SAVED_FIELDS or not isinstance(resource, InternalResource)
        }


def resource_named(world: World, names: TypeRegistry, name: str) -> Any:
    kind = names.kind(name if ":" in name else OWN_PREFIX + name)
    require(issubclass(kind, Resource) and kind.scope != "derived", f"the resource {name}")
    return kind.of(world)


def field_key(name: str) -> str:
    """In a file, `_zoom` is `zoom`. So is `_saved_zoom`, a property that converts it."""
    return name.removeprefix("_saved").lstrip("_")


def write_fields(state: Mapping[str, Any], checks: Mapping[str, Check], encode: Encoder) -> Any:
    return {field_key(name): encode(state[name]) for name in checks}


def read_fields(codes: Any, checks: Mapping[str, Check], decode: Decoder) -> dict[str, Any]:
    return {
        name: check(key, decode(codes[key]))
        for name, check in checks.items()
        if (key := field_key(name)) in codes
    }


def own_attributes(world: World) -> dict[str, Any]:
    """What the game has hung on the world, but for the names that start with `_`."""
    return {k: v for k, v in _games_attributes(world).items() if k[0] != "_"}


def _games_attributes(world: World) -> dict[str, Any]:
    return {k: v for k, v in attributes_of(world).items() if k not in _NOT_THE_GAMES}


def _write_attributes(world: World, encode: Encoder) -> dict[str, Any]:
    """A private attribute often holds a window or a cache, which is no reason to refuse a save."""
    codes = encode.attributes(own_attributes(world), "world")
    for name, value in _games_attributes(world).items():
        if name not in codes:
            codes |= encode.if_possible(name, value, f"world.{name}")
    return codes


def _read_attributes(world: World, codes: Any, decode: Decoder) -> None:
    codes, present = renamed(world, codes), _games_attributes(world)
    # An attribute that the file lacks may be the new name of one that the world lacks.
    # A file of release 0.2.0 lacks all that are private.
    lacking = [name for name in present if name not in codes and not callable(present[name])]
    has_private = any(name[0] == "_" for name in codes)
    may_be_renamed = any(has_private or name[0] != "_" for name in lacking if name != "tolerance")
    for name, code in codes.items():
        require(name[:2] != "__" and name not in _NOT_THE_GAMES, f"world.{name}")
        member = getattr(type(world), name, None)
        is_taken = is_reserved(type(world), name) or isinstance(member, property)
        is_taken |= name in transient_of(world)
        is_known = name in present or name in renamed_fields_of(world).values()
        if is_taken or (may_be_renamed and not is_known and not hasattr(type(world), name)):
            decode.report(no_place(f"world.{name}", name, "the world"))
        if not is_taken:
            set_attributes(world, {name: decode(code)})


def write_world(world: World, file: Writer) -> None:
    encode, parts = file.encode, {}
    for name, resource in saved_resources(world, encode.names).items():
        kind = type(resource)
        if (checks := SAVED_FIELDS.get(kind)) is None:
            parts[name] = encode.state_of(resource, attributes_of(resource))
        else:
            with within(f"the world's {name}"):
                state = {field: getattr(resource, field) for field in checks}
                parts[name] = write_fields(state, checks, encode)
    file.document["world"] = {
        "settings": {name: encode(getattr(world, name)) for name in _SETTINGS},
        "random": encode(world.random.getstate()),
        "attributes": _write_attributes(world, encode),
        "parts": parts,
    }
    for resource in stateful_resources(world).values():
        if isinstance(resource, InternalResource):
            resource.save(file)


def read_world(world: World, file: Reader) -> None:
    section, decode = file.document["world"], file.decode
    for name in _SETTINGS:
        value = decode(section["settings"][name])
        setattr(world, name, bool(value) if name in ("enabled", "sleep") else value)
    world.random.setstate(decode(section["random"]))
    _read_attributes(world, section["attributes"], decode)
    for name, codes in section["parts"].items():
        resource = resource_named(world, decode.names, name)
        if (checks := SAVED_FIELDS.get(type(resource))) is None:
            decode.fill(resource, codes)
        else:
            codes = decode.fields_for(type(resource), codes, [*map(field_key, checks)])
            for field, value in read_fields(codes, checks, decode).items():
                object.__setattr__(resource, field, value)
    for resource in stateful_resources(world).values():
        if isinstance(resource, InternalResource):
            resource.load(file)


def names_for(world: World, kind: type[TypeRegistry] = TypeRegistry) -> TypeRegistry:
    (registry := registry_of(world)).sync_if_whole()
    return kind([*registry.table.stores, *registry.resources, *map(type, all_processors(world))])


def packed(world: World, names: TypeRegistry, *, between_steps: bool) -> bytes:
    """The bytes of a save. The world is only read."""
    numbers = {id(processor): number for number, processor in enumerate(all_processors(world))}
    landmarks: dict[int, Any] = {key: ["processor", number] for key, number in numbers.items()}
    landmarks |= {id(world): ["world"], id(world.random): ["world", "random"]}
    try:
        landmarks |= {id(one): ["world", key] for key, one in saved_resources(world, names).items()}
        encode = Encoder(names, table_of(world), landmarks)
        with registry_of(world).variables:
            document = {
                "processors": write_processors(world, encode),
                "removed": sorted(world._removed),
                "entities": write_entities(world, encode),
            }
            write_world(world, Writer(document, encode, numbers, between_steps))
            document["captured"] = _write_named_code(encode)
            document["globals"] = write_globals(encode)
        encode.finish()
        _require_readable(world, encode)
        document["undeclared"] = {kind: sorted(own) for kind, own in encode.undeclared.items()}
        return container.pack("save", document | {"objects": encode.objects}, encode.arrays)
    except SaveError as error:
        raise SaveError(f"cannot save: {error}") from None
    except RecursionError:
        raise SaveError("cannot save: some lists or tuples are nested too deeply") from None


def _write_named_code(encode: Encoder) -> dict[str, Any]:
    """What the classes and functions that the file names have captured."""
    section = {}
    for code in encode.names.named:  # which may grow meanwhile
        is_processor = isinstance(code, type) and issubclass(code, esper.Processor)
        if not is_processor and (captured := write_captured(code, encode)):
            section[encode.names.name(code)] = captured
    return section


def _require_readable(world: World, encode: Encoder) -> None:
    """Make the game's objects again, since only that runs their `__hash__` as a load will."""
    decode = Decoder(encode.names, Arrays(encode.arrays.data), encode.objects)
    decode.landmarks |= {
        "world": _finder(world, encode.names),
        "processor": all_processors(world).__getitem__,
        "component": lambda entity, name: world.get(entity, encode.names.kind(name)),
    }
    for index, code in enumerate(encode.objects):
        if code[0] not in ("array", "record"):  # which were checked when they were made
            try:
                decode(["ref", index])
            except Exception as error:
                what = code[1] if code[0] in ("object", "loose") else f"a {code[0]}"
                raise SaveError(f"{what} could not be loaded again: {error!r}") from None


@collector_paused()
def load(
    world: World, names: TypeRegistry, document: Any, arrays: Arrays, keep: Iterable[Any] = ()
) -> None:
    """All or nothing. The objects in `keep` stay as they are now."""
    context, present, outside = registry_of(world).context, ObjectSnapshot(keep), ObjectSnapshot(())
    before = None if context.interrupted else take(Snapshot(world))
    decode = Decoder(names, Arrays(arrays.data), document["objects"])
    with registry_of(world).variables:
        try:
            if "globals" in document:
                in_world = objects_in(before) if before else ()
                outside = ObjectSnapshot(
                    pair_globals(document["globals"], decode.pairing, names, in_world)
                )
            _replace(world, document, decode)
            _report(decode)
        except BaseException:
            outside.put_back()
            if before:
                put_back(before)
            else:
                context.interrupted = True
            raise
        for change in decode.at_the_end:
            change()
    present.put_back()


def _report(decode: Decoder) -> None:
    try:
        for sentence in [*decode.reports][:_MAX_REPORTS]:
            warn("".join(filter(str.isprintable, sentence[:500])))  # it quotes the file
    except Warning as error:  # a filter has made it an error
        raise SaveError(str(error)) from None


def _pair_world(world: World, section: dict[str, Any], decode: Decoder) -> None:
    decode.pairing.offer_each(world, section["attributes"], _games_attributes(world))
    for kind, resource in stateful_resources(world).items():
        if kind not in SAVED_FIELDS and (codes := section["parts"].get(label(kind))):
            decode.pairing.offer_each(kind, codes, attributes_of(resource))


def _read_tied_attributes(entries: list[Any], decode: Decoder) -> None:
    """Those of classes. A file can only replace a value by one like it."""
    for entry in (entry for entry in entries if "class" in entry):
        kind, value = decode.names.kind(entry["class"]), decode(entry["value"])
        name = present_name(kind, entry["name"])
        kinds = {type(value), type(getattr(kind, name, None))}
        is_like = len(kinds) == 1 or all(issubclass(one, Real) for one in kinds)
        is_data = name[0] != "_" and not callable(value) and hasattr(kind, name)
        if is_like and is_data and not is_framework(kind.__module__):
            decode.at_the_end.append(partial(setattr, kind, name, value))
        else:
            decode.report_strays(kind, [name])


def _replace(world: World, document: Any, decode: Decoder) -> None:
    decode.landmarks["world"] = _finder(world, decode.names)
    decode.undeclared = document.get("undeclared", {})
    named = [(decode.names.find(name), own) for name, own in document.get("captured", {}).items()]
    entities = EntityReader(world, document["entities"], decode)
    processors = ProcessorReader(world, document["processors"], decode)
    _pair_world(world, document["world"], decode)
    for code, captured in named:
        pair_captured(code, captured, decode)
    registry_of(world).clear()
    replace_resources(world, {})
    entities.make_room()
    for name in document["world"]["parts"]:
        resource_named(world, decode.names, name)
    world._removed = removed = {*map(container.text, document["removed"])}
    processors.match(sorted(removed))
    processors.fill()
    entities.fill()
    read_world(world, Reader(document, decode, processors.matched, processors.newer))
    for code, captured in named:
        read_captured(code, captured, decode)
    _read_tied_attributes(document.get("globals", []), decode)


def _finder(world: World, names: TypeRegistry) -> Callable[..., Any]:
    def find(name: str | None = None) -> Any:
        if name in (None, "random"):
            return world.random if name else world
        resource = resource_named(world, names, container.text(name))
        container.require(not isinstance(resource, InternalResource), "a part of the world")
        return resource

    return find
