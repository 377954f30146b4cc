"""The part of a save that lists the processors, with their order and their attributes.

The loading world's own processors are used where they match. Others are made from the file.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from types import MethodType
from typing import TYPE_CHECKING, Any

import esper

from ..ecs.checks import finite
from ..ecs.declarations import LISTED, belongs_to_world
from ..ecs.processor import WRAPPERS, name_of, runs_per_frame
from ..ecs.resource_fields import added_by_resources
from ..ecs.resources import registry_of
from ..ecs.scope import SceneScope, all_processors, held_processors, owned_by_scenes
from .captured import pair_captured, read_captured, write_captured
from .container import SaveError, require, text
from .decoding import Decoder
from .encoding import Encoder, within
from .keepers import attributes_of, transient_of
from .type_registry import label

if TYPE_CHECKING:
    from ..world import World


def key_of(processor: Any) -> str:
    wrapped = type(processor) in WRAPPERS.values()
    return label(processor.function if wrapped else type(processor))


def _is_scheduled(processor: Any) -> bool:
    """Whether it lies between the stages, where this release's schedule and no file puts it."""
    return belongs_to_world(processor) and type(processor).priority % 1 != 0


def _only_listed(processor: Any) -> bool:
    return type(processor) in LISTED.values()


def write_processors(world: World, encode: Encoder) -> list[Any]:
    held = {*map(id, held_processors(world))}
    in_scenes, entries = owned_by_scenes(world), []
    for processor in all_processors(world):
        stage = processor.priority
        entry = {
            "key": key_of(processor),
            "name": name_of(processor),
            "stage": encode(finite("stage", round(stage) if _is_scheduled(processor) else stage)),
            "held": id(processor) in held,
        }
        if _only_listed(processor):
            entry |= {"optional": True, "enabled": bool(getattr(processor, "enabled", True))}
        else:
            with within(f"the processor {entry['name']}"):
                entry |= _write_state(processor, encode, id(processor) in in_scenes)
        entries.append(entry)
    return entries


def _write_state(processor: Any, encode: Encoder, in_scene: bool) -> dict[str, Any]:
    def is_code(value: Any) -> bool:
        named = value.__func__ if isinstance(value, MethodType) else value
        return callable(value) and not any(map(encode.names.can_name, (named, type(value))))

    kind = type(processor)
    state = {k: v for k, v in attributes_of(processor).items() if k not in ("name", "priority")}
    code = {name: state.pop(name) for name, value in list(state.items()) if is_code(value)}
    lacking = [name for name in transient_of(processor) if not hasattr(kind, name)]
    if in_scene:  # the loading world may be in another scene, so the file must hold it all
        state |= code
        code = {}
        if lacking:
            raise SaveError(f"a scene added it, so its transient {lacking[0]} needs a default")
    try:
        entry: dict[str, Any] = {"state": encode.state_of(processor, state)}
    except SaveError as error:
        advice = f"; to leave an attribute out, name it in {kind.__name__}.transient"
        raise SaveError(f"{error}{advice * (kind not in WRAPPERS.values())}") from None
    if captured := write_captured(processor, encode):
        entry["captured"] = captured
    if code or lacking:
        return entry
    for tag, wrapper in WRAPPERS.items():
        if kind is wrapper:
            return entry | {"class": tag}
    return entry | ({"class": encode.names.name(kind)} if encode.names.can_name(kind) else {})


class ProcessorReader:
    """Make it before the world is emptied, and `match` once the components have added theirs."""

    def __init__(self, world: World, entries: list[Any], decode: Decoder) -> None:
        self._world, self._entries, self._decode = world, entries, decode
        remade = added_by_resources(world)  # a load runs those constructors again
        self._old = [
            processor for processor in all_processors(world) if id(processor) not in remade
        ]
        self._in_scenes = owned_by_scenes(world)
        self._drawing = [*filter(runs_per_frame, registry_of(world).context.processors)]
        self.matched: list[Any] = []
        """For each of the file's, the world's processor, or None."""
        self.newer: list[esper.Processor] = []
        """Those that the file does not know. They stay."""

    def match(self, removed: Sequence[str]) -> None:
        fresh = list(self._world.processors)
        keys = {key_of(processor) for processor in fresh}
        old = [p for p in self._old if not (belongs_to_world(p) and key_of(p) in keys)]
        unused = {id(processor): processor for processor in (*fresh, *old)}
        by_key: dict[str, list[esper.Processor]] = {}
        for processor in unused.values():
            by_key.setdefault(key_of(processor), []).append(processor)
        self.matched = [None] * len(self._entries)
        for exactly in (True, False):  # two lambdas of one function differ only by their names
            for index, entry in enumerate(self._entries):
                alike = by_key.get(text(entry["key"]), []) if self.matched[index] is None else []
                for place, processor in enumerate(alike):
                    if not exactly or name_of(processor) == entry["name"]:
                        self.matched[index] = unused.pop(id(alike.pop(place)))
                        break
        for index, entry in enumerate(self._entries):
            if self.matched[index] is None:
                self.matched[index] = self._make(entry)
        self.newer = [
            processor
            for number, processor in unused.items()
            if key_of(processor) not in removed and number not in self._in_scenes
            if processor in fresh or not belongs_to_world(processor)
        ]
        self._decode.landmarks["processor"] = self.matched.__getitem__
        for processor, entry in zip(self.matched, self._entries, strict=True):
            if processor is not None and not _only_listed(processor):
                present = attributes_of(processor)
                self._decode.pairing.offer_each(type(processor), entry["state"], present)
                pair_captured(processor, entry.get("captured", []), self._decode)

    def _make(self, entry: dict[str, Any]) -> Any:
        if entry.get("optional"):
            with suppress(KeyError, TypeError):  # it is unknown, or needs the game's arguments
                return LISTED[entry["key"]]()
            return None
        name = entry.get("class")
        kind = name and (WRAPPERS.get(name) or self._decode.names.kind(name))
        if not kind:
            raise SaveError(f"it needs the processor {entry['name']}; add that before you load")
        require(issubclass(kind, esper.Processor), "a processor's class")
        require("function" in entry["state"] or name not in WRAPPERS, "a processor")
        processor = self._decode.blank(kind)
        vars(processor)["name"] = text(entry["name"])
        return processor

    def fill(self) -> None:
        order, held = [], []
        for processor, entry in zip(self.matched, self._entries, strict=True):
            if processor is None:
                continue
            if not _only_listed(processor):
                self._decode.fill(processor, entry["state"])
                read_captured(processor, entry.get("captured", []), self._decode)
            elif hasattr(processor, "enabled"):
                processor.enabled = bool(entry["enabled"])
            if not _is_scheduled(processor):
                stage = finite("stage", self._decode(entry["stage"]))
                processor.priority = int(stage) if stage.is_integer() else stage
            order.append(processor)
            held += [processor] * bool(entry["held"])
        order += self.newer
        still = {*map(id, held)}
        running = [processor for processor in order if id(processor) not in still]
        registry_of(self._world).context.replace_processors([*running, *self._drawing])
        if held:
            scope = SceneScope.of(self._world)
            scope.order, scope.held = order, held
