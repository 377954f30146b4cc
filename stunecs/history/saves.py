"""Puts the parts of a save together, and takes them apart."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from ..ecs.registry import collector_paused
from ..ecs.resources import InternalResource, registry_of, table_of
from ..ecs.scope import all_processors
from . import container
from .container import Arrays, SaveError
from .decoding import Decoder
from .encoding import Encoder
from .entities import EntityReader, write_entities
from .losses import warn_of_shared_memory
from .object_snapshot import Memory
from .processors import ProcessorReader, write_processors
from .resources import Reader, Writer, read_world, resource_named, saved_resources, write_world
from .snapshots import Snapshot, put_back, replace_resources, take
from .type_registry import Names

if TYPE_CHECKING:
    from ..world import World


def names_for(world: World) -> Names:
    (registry := registry_of(world)).sync_if_whole()
    return Names([*registry.table.stores, *registry.resources, *map(type, all_processors(world))])


def packed(world: World, names: Names, *, between_steps: bool) -> bytes:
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
    world: World, names: Names, document: Any, arrays: Arrays, keep: Iterable[Any] = ()
) -> None:
    """All or nothing. The objects in `keep` stay as they are now."""
    context, present = registry_of(world).context, Memory()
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


def _finder(world: World, names: Names) -> Callable[..., Any]:
    def find(name: str | None = None) -> Any:
        if name in (None, "random"):
            return world.random if name else world
        resource = resource_named(world, names, container.text(name))
        container.require(not isinstance(resource, InternalResource), "a part of the world")
        return resource

    return find
