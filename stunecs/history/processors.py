"""The part of a save that lists the processors, with their order and their attributes.

The loading world's own processors are used where they match. Others are made from the file.
"""

from __future__ import annotations

from collections.abc import Sequence
from types import MethodType
from typing import TYPE_CHECKING, Any

import esper

from ..dynamics.force_processor import FunctionForce
from ..dynamics.processors import ClearForces, ForceIntegrator, GravityProcessor
from ..ecs.checks import finite
from ..ecs.processor import FunctionProcessor, name_of, runs_per_frame
from ..play.graphics.camera import FollowCamera
from ..play.pausing import Pause, is_built_in
from ..play.recording import Recording
from ..play.scenes import Scenes
from ..rigid.solver import ContactSolver
from .container import SaveError, require, text
from .decoding import Decoder
from .encoding import Encoder, within
from .object_snapshot import attributes_of, transient_of
from .type_registry import label

if TYPE_CHECKING:
    from ..world import World

_WRAPPERS = {"function": FunctionProcessor, "force": FunctionForce}
_BASIC = (GravityProcessor, ForceIntegrator, ClearForces)
_ADDED_ON_REQUEST = {label(kind): kind for kind in (*_BASIC, FollowCamera, ContactSolver)}


def all_processors(world: World) -> list[esper.Processor]:
    """Those of a step, the ones that a scene holds still included."""
    pause = world._parts.get(Pause)
    return [
        p for p in (pause._processors() if pause else world.processors) if not runs_per_frame(p)
    ]


def owned_by_scenes(world: World) -> set[int]:
    """The ids of the processors that end with some scene."""
    if not (Scenes in world._parts and world.scenes._stack):
        return set()
    outside = {*map(id, world.scenes._stack[0].processors)}
    return {id(p) for p in all_processors(world) if not is_built_in(p)} - outside


def key_of(processor: Any) -> str:
    wrapped = type(processor) in _WRAPPERS.values()
    return label(processor.function if wrapped else type(processor))


def _is_hidden(processor: Any) -> bool:
    """Where such a one runs is up to this release's schedule, not to the one that saved."""
    return is_built_in(processor) and type(processor) not in (*_BASIC, ContactSolver)


def _only_listed(processor: Any) -> bool:
    """Whether it has no state that decides the future."""
    if type(processor) in _WRAPPERS.values() and "function" not in vars(processor):
        return False  # it is yet to be filled in
    return isinstance(processor, Recording) or is_built_in(processor)


def write_processors(world: World, encode: Encoder) -> list[Any]:
    held = {*map(id, world._parts[Pause]._held)} if Pause in world._parts else set()
    in_scenes, entries = owned_by_scenes(world), []
    for processor in all_processors(world):
        stage = processor.priority
        entry = {
            "key": key_of(processor),
            "name": name_of(processor),
            "stage": encode(finite("stage", round(stage) if _is_hidden(processor) else stage)),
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
        entry = {"state": encode.attributes(state, kind.__name__)}
    except SaveError as error:
        advice = f"; to leave an attribute out, name it in {kind.__name__}.transient"
        raise SaveError(f"{error}{advice * (kind not in _WRAPPERS.values())}") from None
    if code or lacking:
        return entry
    for tag, wrapper in _WRAPPERS.items():
        if kind is wrapper:
            return entry | {"class": tag}
    return entry | ({"class": encode.names.name(kind)} if encode.names.can_name(kind) else {})


class ProcessorReader:
    """Make it before the world is emptied, and `match` once the components have added theirs."""

    def __init__(self, world: World, entries: list[Any], decode: Decoder) -> None:
        self._world, self._entries, self._decode = world, entries, decode
        self._old, self._in_scenes = all_processors(world), owned_by_scenes(world)
        self._drawing = [p for p in world.processors if runs_per_frame(p)]
        self.matched: list[Any] = []
        """For each of the file's, the world's processor, or None."""
        self.newer: list[esper.Processor] = []
        """Those that the file does not know. They stay."""

    def match(self, removed: Sequence[str]) -> None:
        fresh = list(self._world.processors)
        keys = {key_of(processor) for processor in fresh}
        old = [p for p in self._old if not (is_built_in(p) and key_of(p) in keys)]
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
            if processor in fresh or not is_built_in(processor) or type(processor) in _BASIC
        ]
        self._decode.landmarks["processor"] = self.matched.__getitem__

    def _make(self, entry: dict[str, Any]) -> Any:
        if entry.get("optional"):
            return _ADDED_ON_REQUEST.get(entry["key"], lambda: None)()
        name = entry.get("class")
        kind = name and (_WRAPPERS.get(name) or self._decode.names.kind(name))
        if not kind:
            raise SaveError(f"it needs the processor {entry['name']}; add that before you load")
        require(issubclass(kind, esper.Processor), "a processor's class")
        require("function" in entry["state"] or name not in _WRAPPERS, "a processor")
        processor = self._decode.blank(kind)
        vars(processor)["name"] = text(entry["name"])
        return processor

    def fill(self) -> tuple[list[esper.Processor], list[esper.Processor]]:
        """Returns all of them in order, and those that are held still."""
        order, held = [], []
        for processor, entry in zip(self.matched, self._entries, strict=True):
            if processor is None:
                continue
            if not _only_listed(processor):
                self._decode.fill(processor, entry["state"])
            elif hasattr(processor, "enabled"):
                processor.enabled = bool(entry["enabled"])
            if not _is_hidden(processor):
                stage = finite("stage", self._decode(entry["stage"]))
                processor.priority = int(stage) if stage.is_integer() else stage
            order.append(processor)
            held += [processor] * bool(entry["held"])
        order += self.newer
        still = {*map(id, held)}
        running = [processor for processor in order if id(processor) not in still]
        self._world._registry.context.replace_processors([*running, *self._drawing])
        return order, held
