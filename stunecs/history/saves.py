"""Puts the parts of a save together, and takes them apart."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ..dynamics.motion import Motion
from ..ecs.processor import runs_per_frame
from ..ecs.registry import collector_paused
from ..play.input import Input
from ..play.pausing import Pause
from ..play.scenes import Scenes
from ..rigid.saving import read_physics, write_physics
from . import container, resources
from .container import Arrays, SaveError
from .decoding import Decoder
from .encoding import Encoder
from .entities import EntityReader, write_entities
from .losses import warn_of_shared_memory
from .object_snapshot import Memory
from .processors import ProcessorReader, all_processors, write_processors
from .snapshots import Snapshot, replace_parts
from .type_registry import Names

if TYPE_CHECKING:
    from ..world import World

_HELD = ("input", "camera", "scenes", "audio", "random")


def names_for(world: World) -> Names:
    return Names([*world._table.stores, *map(type, all_processors(world))])


def packed(world: World, names: Names, *, between_steps: bool) -> bytes:
    """The bytes of a save. The world is only read."""
    numbers = {id(processor): number for number, processor in enumerate(all_processors(world))}
    landmarks: dict[int, Any] = {key: ["processor", number] for key, number in numbers.items()}
    landmarks |= {id(world): ["world"], id(world.random): ["world", "random"]}
    for name, (kind, _) in resources.PARTS.items():
        if name in _HELD and kind in world._parts:
            landmarks[id(world._parts[kind])] = ["world", name]
    encode = Encoder(names, world._table, landmarks)
    stack = world.scenes._stack if Scenes in world._parts else []
    try:
        document = {
            "processors": write_processors(world, encode),
            "removed": sorted(world._removed),
            "entities": write_entities(world, encode, stack[0].first_entity if stack else 2**63),
            "world": resources.write_parts(world, encode, numbers),
            "physics": write_physics(world, encode, with_cache=between_steps),
            "objects": encode.objects,
        }
        _require_readable(world, encode)
        warn_of_shared_memory(encode.user_arrays, "a save")
        return container.pack("save", document, encode.arrays)
    except SaveError as error:
        raise SaveError(f"cannot save: {error}") from None
    except RecursionError:
        raise SaveError("cannot save: some lists or tuples are nested too deeply") from None


def _require_readable(world: World, encode: Encoder) -> None:
    """Make the game's objects again, since only that runs their `__hash__` as a load will."""
    decode = Decoder(encode.names, Arrays(encode.arrays.data), encode.objects)
    decode.landmarks |= {
        "world": _finder(world),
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
    world: World, names: Names, document: Any, arrays: Arrays, *, keep_input: bool = False
) -> bool:
    """All or nothing. Returns whether the world goes on bit for bit."""
    before, controls = Snapshot(world), Memory()
    before._take()
    if keep_input:
        controls.take_in([world._parts.get(Input)])
    try:
        exact = _replace(world, document, Decoder(names, Arrays(arrays.data), document["objects"]))
    except BaseException:
        before._put_back()
        raise
    controls.put_back()
    return exact


def _replace(world: World, document: Any, decode: Decoder) -> bool:
    decode.landmarks["world"] = _finder(world)
    entities = EntityReader(world, document["entities"], decode)
    processors = ProcessorReader(world, document["processors"], decode)
    world._registry.clear()
    replace_parts(world, {})
    world._part(Motion)
    entities.make_room()
    resources.make_parts(world, document["world"])
    world._removed = {*map(container.text, document["removed"])}
    processors.match(sorted(world._removed))
    order, held = processors.fill()
    entities.fill()
    resources.read_parts(world, document["world"], decode)
    outside = [*processors.newer, *filter(runs_per_frame, world.processors)]
    resources.read_scenes(world, document["world"], decode, processors.matched, outside)
    if held or Pause in world._parts:
        pause = world._part(Pause)
        pause._order, pause._held = order if held else [], held
    return read_physics(world, document["physics"], decode)


def _finder(world: World) -> Callable[..., Any]:
    def find(name: str | None = None) -> Any:
        container.require(name in (None, *_HELD), "a part of the world")
        return getattr(world, name) if name else world

    return find
