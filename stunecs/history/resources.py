"""The part of a save that holds the clock, the settings, input, camera, sound and scenes."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import esper

from ..ecs.checks import (
    Check,
    any_number,
    finite,
    fraction,
    non_negative,
    optional,
    positive,
    rectangle,
    vector,
    whole,
)
from ..ecs.vector import Vec2
from ..play.assets import Asset
from ..play.audio import Audio
from ..play.graphics.camera import MAX_SCREEN, Camera
from ..play.graphics.colors import rgba
from ..play.graphics.particles import Particles
from ..play.input import Input, InputFrame, known_controls
from ..play.menus import Cursor
from ..play.pausing import Pause
from ..play.scenes import MAX_DEPTH, Scene, Scenes
from ..play.status import Status
from ..play.timing.calls import Call
from ..play.timing.events import Events
from .container import natural, require, text
from .decoding import Decoder
from .encoding import Encoder, fields_of, within
from .object_snapshot import attributes_of

if TYPE_CHECKING:
    from ..world import World


def _of_type(*kinds: type) -> Check:
    def check(label: str, value: Any) -> Any:
        require(isinstance(value, kinds), label)
        return value

    return check


def _by_name(check: Check) -> Check:
    return lambda label, given: {text(name): check(label, v) for name, v in dict(given).items()}


def _controls(label: str, names: Any) -> tuple[str, ...]:
    return known_controls(names) if names else ()


def _strengths(label: str, given: Any) -> dict[str, float]:
    strengths: dict[str, float] = _by_name(fraction)(label, given)
    _controls(label, strengths)
    return strengths


def _axis(label: str, ends: Any) -> tuple[tuple[str, ...], ...]:
    negative, positive = ends
    return known_controls(negative), known_controls(positive)


def _screen(label: str, size: Any) -> Vec2:
    return Vec2(*(float(whole(label, side, 1, MAX_SCREEN)) for side in vector(label, size)))


def _shake(label: str, shake: Any) -> tuple[float, float, float]:
    start, seconds, metres = shake
    return finite(label, start), positive(label, seconds), non_negative(label, metres)


def frame_from(label: str, given: Mapping[str, Any]) -> InputFrame:
    """A checked frame from its fields."""
    return InputFrame(
        tuple(_strengths(label, given["strengths"]).items()),
        _controls(label, given["pressed"]),
        _controls(label, given["released"]),
        vector(label, given["mouse"]),
        finite(label, given["wheel"]),
        text(given["text"]),
    )


_flag, _words = _of_type(bool, int), _of_type(str)

# In the file each goes by its name here, and its attributes by theirs without the underscore.
PARTS: dict[str, tuple[Any, dict[str, Check]]] = {
    "input": (
        Input,
        {
            "_frame": frame_from,
            "_actions": _by_name(_controls),
            "_axes": _by_name(_axis),
            "_down": _strengths,
            "_struck": _strengths,
            "_mouse": vector,
            "_wheel": finite,
            "_text": _words,
        },
    ),
    "camera": (
        Camera,
        {
            "letterbox": _flag,
            "_screen": _screen,
            "_background": rgba,
            "_position": vector,
            "_previous": vector,
            "_zoom": positive,
            "_bounds": optional(rectangle),
            "_aimed": _flag,
            "_target": optional(whole),
            "_offset": vector,
            "_smoothing": non_negative,
            "_shake": _shake,
        },
    ),
    "audio": (
        Audio,
        {
            "_music": optional(_of_type(Asset)),
            "_loop": _flag,
            "_volume": fraction,
            "_music_volume": fraction,
        },
    ),
    "status": (Status, {"outcome": optional(_words), "time_scale": positive}),
    "menus": (Cursor, {"mouse": vector, "until_repeat": any_number, "wheel": finite}),
    "particles": (Particles, {"time": non_negative, "serial": lambda _, n: natural(n)}),
    "events": (Events, {"waiting": _of_type(deque)}),
    "pause": (
        Pause,
        {
            "first_entity": whole,
            "still": _flag,
            "seconds": non_negative,
            "_pinned": lambda _, entities: [*map(natural, entities)],
        },
    ),
    "scenes": (Scenes, {}),
}
_SETTINGS = ("dt", "enabled", "gravity", "integrator", "sleep")
_SCENE_SETTINGS: dict[str, Check] = {"gravity": vector, "time_scale": positive}


def _write(state: Mapping[str, Any], checks: Mapping[str, Check], encode: Encoder) -> Any:
    values = {name.lstrip("_"): state[name] for name in checks}
    if "frame" in values:
        values["frame"] = fields_of(values["frame"])
    return {name: encode(value) for name, value in values.items()}


def _read(codes: dict[str, Any], checks: Mapping[str, Check], decode: Decoder) -> dict[str, Any]:
    return {
        name: check(key, decode(codes[key]))
        for name, check in checks.items()
        if (key := name.lstrip("_")) in codes
    }


def own_attributes(world: World) -> dict[str, Any]:
    """What the game has hung on the world."""
    ours = ("random", *_SETTINGS)
    return {k: v for k, v in attributes_of(world).items() if k[0] != "_" and k not in ours}


def write_parts(world: World, encode: Encoder, numbers: dict[int, int]) -> dict[str, Any]:
    """`numbers` gives each processor's place in the file, by its id."""
    motion, parts = world._motion, {}
    for name, (kind, checks) in PARTS.items():
        if kind in world._parts:
            with within(f"the world's {name}"):
                parts[name] = _write(vars(world._parts[kind]), checks, encode)
    if "scenes" in parts:
        parts["scenes"] = {"stack": [_write_scene(s, encode, numbers) for s in world.scenes._stack]}
    return {
        "settings": {name: encode(getattr(world, name)) for name in _SETTINGS},
        "clock": [motion.time, motion.steps, *motion._clock],
        "random": encode(world.random.getstate()),
        "attributes": encode.attributes(own_attributes(world), "world"),
        "parts": parts,
    }


def _write_scene(scene: Scene, encode: Encoder, numbers: dict[int, int]) -> dict[str, Any]:
    with within("a scene"):
        return {
            "setup": encode(scene.setup),
            "pushed": scene.pushed,
            "first_entity": scene.first_entity,
            "processors": [numbers[id(p)] for p in scene.processors if id(p) in numbers],
            "settings": _write(dict(scene.settings), _SCENE_SETTINGS, encode),
            "camera": _write(dict(scene.camera), PARTS["camera"][1], encode),
        }


def make_parts(world: World, section: dict[str, Any]) -> None:
    for name, (kind, _) in PARTS.items():
        if name in section["parts"]:
            world._part(kind)


def read_parts(world: World, section: dict[str, Any], decode: Decoder) -> None:
    for name in _SETTINGS:
        value = decode(section["settings"][name])
        setattr(world, name, bool(value) if name in ("enabled", "sleep") else value)
    motion, (time, steps, since, count, length) = world._motion, section["clock"]
    motion.time, motion.steps = non_negative("time", time), natural(steps)
    motion._clock = non_negative("time", since), natural(count), non_negative("dt", length)
    world.random.setstate(decode(section["random"]))
    for name, code in section["attributes"].items():
        shadows = name in ("random", *_SETTINGS) or callable(getattr(type(world), name, None))
        require(name[0] != "_" and not shadows, f"world.{name}")
        vars(world)[name] = decode(code, vars(world).get(name))
    for name, (kind, checks) in PARTS.items():
        if name in section["parts"]:
            vars(world._part(kind)).update(_read(section["parts"][name], checks, decode))


def read_scenes(
    world: World,
    section: dict[str, Any],
    decode: Decoder,
    matched: list[Any],
    outside: list[esper.Processor],
) -> None:
    """`matched` are the file's processors. Those `outside` belong to no scene."""
    camera_checks = PARTS["camera"][1]
    usual = {name: value for name, value in vars(Camera(world)).items() if name in camera_checks}
    for entry in section["parts"].get("scenes", {"stack": ()})["stack"]:
        require(len(world.scenes._stack) < MAX_DEPTH, "the stack of scenes")
        before = [matched[natural(number)] for number in entry["processors"]]
        scene = Scene(
            _of_type(Call)("a scene", decode(entry["setup"])),
            bool(entry["pushed"]),
            natural(entry["first_entity"]),
            (*filter(None, before), *outside),
            tuple(_read(entry["settings"], _SCENE_SETTINGS, decode).items()),
            tuple((usual | _read(entry["camera"], camera_checks, decode)).items()),
        )
        world.scenes._stack.append(scene)
