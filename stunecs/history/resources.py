"""The part of a save that holds the world's settings, its attributes and its resources."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from ..ecs.checks import Check
from ..ecs.declarations import OWN_PREFIX, SAVED_FIELDS
from ..ecs.resources import InternalResource, Resource
from .container import require
from .decoding import Decoder
from .encoding import Encoder, within
from .object_snapshot import attributes_of
from .snapshots import stateful_resources
from .type_registry import Names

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


def saved_resources(world: World, names: Names) -> dict[str, Resource]:
    """By their names in a file. An internal one has a name only if it has fields to save."""
    with within("a resource"):
        return {
            names.name(kind).removeprefix(OWN_PREFIX): resource
            for kind, resource in stateful_resources(world).items()
            if kind in SAVED_FIELDS or not isinstance(resource, InternalResource)
        }


def resource_named(world: World, names: Names, name: str) -> Any:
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
        shadows = name in ("random", *_SETTINGS) or callable(getattr(type(world), name, None))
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
