"""Puts the parts of a save together, and takes them apart.

The world's settings, attributes and resources are written here.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from ..ecs.attribute_guard import is_reserved
from ..ecs.checks import Check
from ..ecs.declarations import OWN_PREFIX, SAVED_FIELDS
from ..ecs.registry import collector_paused
from ..ecs.resources import InternalResource, Resource, registry_of, table_of
from ..ecs.scope import all_processors
from . import container
from .container import Arrays, SaveError, require
from .decoding import Decoder
from .encoding import Encoder, within
from .entities import EntityReader, write_entities
from .object_snapshot import ObjectSnapshot, attributes_of, warn_of_shared_memory
from .processors import ProcessorReader, write_processors
from .snapshots import Snapshot, put_back, replace_resources, stateful_resources, take
from .type_registry import TypeRegistry

if TYPE_CHECKING:
    from ..world import World

_SETTINGS = ("dt", "enabled", "gravity", "integrator", "sleep")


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
    """What the game has hung on the world."""
    ours = ("random", *_SETTINGS)
    return {k: v for k, v in attributes_of(world).items() if k[0] != "_" and k not in ours}


def write_world(world: World, file: Writer) -> None:
    encode, parts = file.encode, {}
    for name, resource in saved_resources(world, encode.names).items():
        kind = type(resource)
        if (checks := SAVED_FIELDS.get(kind)) is None:
            parts[name] = encode.attributes(attributes_of(resource), kind.__name__)
        else:
            with within(f"the world's {name}"):
                state = {field: getattr(resource, field) for field in checks}
                parts[name] = write_fields(state, checks, encode)
    file.document["world"] = {
        "settings": {name: encode(getattr(world, name)) for name in _SETTINGS},
        "random": encode(world.random.getstate()),
        "attributes": encode.attributes(own_attributes(world), "world"),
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
    for name, code in section["attributes"].items():
        shadows = name in ("random", *_SETTINGS) or is_reserved(type(world), name)
        require(name[0] != "_" and not shadows, f"world.{name}")
        vars(world)[name] = decode(code, vars(world).get(name))
    for name, codes in section["parts"].items():
        resource = resource_named(world, decode.names, name)
        if (checks := SAVED_FIELDS.get(type(resource))) is None:
            decode.fill(resource, codes)
        else:
            for field, value in read_fields(codes, checks, decode).items():
                object.__setattr__(resource, field, value)
    for resource in stateful_resources(world).values():
        if isinstance(resource, InternalResource):
            resource.load(file)


def names_for(world: World) -> TypeRegistry:
    (registry := registry_of(world)).sync_if_whole()
    return TypeRegistry(
        [*registry.table.stores, *registry.resources, *map(type, all_processors(world))]
    )


def packed(world: World, names: TypeRegistry, *, between_steps: bool) -> bytes:
    """The bytes of a save. The world is only read."""
    numbers = {id(processor): number for number, processor in enumerate(all_processors(world))}
    landmarks: dict[int, Any] = {key: ["processor", number] for key, number in numbers.items()}
    landmarks |= {id(world): ["world"], id(world.random): ["world", "random"]}
    try:
        landmarks |= {id(one): ["world", key] for key, one in saved_resources(world, names).items()}
        encode = Encoder(names, table_of(world), landmarks)
        document = {
            "processors": write_processors(world, encode),
            "removed": sorted(world._removed),
            "entities": write_entities(world, encode),
        }
        write_world(world, Writer(document, encode, numbers, between_steps))
        _require_readable(world, encode)
        warn_of_shared_memory(encode.user_arrays, "a save")
        return container.pack("save", document | {"objects": encode.objects}, encode.arrays)
    except SaveError as error:
        raise SaveError(f"cannot save: {error}") from None
    except RecursionError:
        raise SaveError("cannot save: some lists or tuples are nested too deeply") from None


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
    context, present = registry_of(world).context, ObjectSnapshot()
    before = None if context.interrupted else take(Snapshot(world))
    present.take_in([*keep])
    try:
        _replace(world, document, Decoder(names, Arrays(arrays.data), document["objects"]))
    except BaseException:
        if before:
            put_back(before)
        else:
            context.interrupted = True
        raise
    present.put_back()


def _replace(world: World, document: Any, decode: Decoder) -> None:
    decode.landmarks["world"] = _finder(world, decode.names)
    entities = EntityReader(world, document["entities"], decode)
    processors = ProcessorReader(world, document["processors"], decode)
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


def _finder(world: World, names: TypeRegistry) -> Callable[..., Any]:
    def find(name: str | None = None) -> Any:
        if name in (None, "random"):
            return world.random if name else world
        resource = resource_named(world, names, container.text(name))
        container.require(not isinstance(resource, InternalResource), "a part of the world")
        return resource

    return find
