"""Input as data. Devices and tests write to it at any time; each step sees one latched frame."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from string import ascii_lowercase, digits
from typing import TYPE_CHECKING, Any

from ...ecs.attribute_guard import OnlySettings
from ...ecs.checks import Check, finite, fraction, instance, vector
from ...ecs.declarations import immutable, listed_as, saved_as, world_processor
from ...ecs.errors import InvalidTypeError, InvalidValueError, NotFoundError, suggestion
from ...ecs.processor import TickingProcessor
from ...ecs.resources import Resource
from ...ecs.vector import Vec2, VectorLike
from ...history.encoding import record_fields

if TYPE_CHECKING:
    from ...world import World

DIRECTIONS = ("left", "right", "up", "down")

TYPING_KEYS = (
    *ascii_lowercase,
    *digits,
    *("space", "comma", "period", "slash", "backslash", "semicolon", "apostrophe", "grave"),
    *("minus", "plus", "equal", "bracketleft", "bracketright"),
)
KEYS = (
    *TYPING_KEYS,
    *DIRECTIONS,
    *("enter", "escape", "tab", "backspace", "delete", "insert"),
    *("home", "end", "pageup", "pagedown", "shift", "ctrl", "alt"),
    *(f"f{number}" for number in range(1, 13)),
)
MOUSE_BUTTONS = ("mouse_left", "mouse_right", "mouse_middle")
PAD_CONTROLS = (
    *("pad_a", "pad_b", "pad_x", "pad_y", "pad_start", "pad_back"),
    *("pad_left_shoulder", "pad_right_shoulder", "pad_left_trigger", "pad_right_trigger"),
    *(f"{part}_{way}" for part in ("pad", "stick", "right_stick") for way in DIRECTIONS),
)
CONTROLS = frozenset((*KEYS, *MOUSE_BUTTONS, *PAD_CONTROLS))

# A stick or trigger counts as held from this far on.
_HELD = 0.5
_ORIGIN = Vec2()


@immutable
@dataclass(frozen=True)
class InputFrame:
    """All that one step knows of the player. A list of these is a play-through."""

    strengths: tuple[tuple[str, float], ...] = ()
    """Each control that is not at rest, by name."""
    pressed: tuple[str, ...] = ()
    released: tuple[str, ...] = ()
    mouse: Vec2 = _ORIGIN
    """In screen units from the middle, so it does not depend on the window's size."""
    wheel: float = 0.0
    text: str = ""


def _name(name: str) -> str:
    if not isinstance(name, str):
        raise InvalidTypeError(f"keys, actions and axes go by name, such as 'space', not {name!r}")
    return name


def known_controls(controls: str | Iterable[str]) -> tuple[str, ...]:
    names = (controls,) if isinstance(controls, str) else tuple(controls)
    if not names:
        raise InvalidValueError("bind at least one key or button")
    for name in names:
        if _name(name) not in CONTROLS:
            raise NotFoundError(f"unknown key {name!r}{suggestion(name.lower(), sorted(CONTROLS))}")
    return names


def _by_name(check: Check) -> Check:
    return lambda label, given: {_name(name): check(label, v) for name, v in dict(given).items()}


def _controls(label: str, names: Any) -> tuple[str, ...]:
    return known_controls(names) if names else ()


def _strengths(label: str, given: Any) -> dict[str, float]:
    strengths: dict[str, float] = _by_name(fraction)(label, given)
    _controls(label, strengths)
    return strengths


def _axis(label: str, ends: Any) -> tuple[tuple[str, ...], ...]:
    negative, positive = ends
    return known_controls(negative), known_controls(positive)


def frame_from(label: str, given: Mapping[str, Any]) -> InputFrame:
    """A checked frame from its fields."""
    return InputFrame(
        tuple(_strengths(label, given["strengths"]).items()),
        _controls(label, given["pressed"]),
        _controls(label, given["released"]),
        vector(label, given["mouse"]),
        finite(label, given["wheel"]),
        instance(str)(label, given["text"]),
    )


_SAVED: dict[str, Check] = {
    "_saved_frame": frame_from,
    "_actions": _by_name(_controls),
    "_axes": _by_name(_axis),
    "_down": _strengths,
    "_struck": _strengths,
    "_mouse": vector,
    "_wheel": finite,
    "_text": instance(str),
}


@saved_as("input", fields=_SAVED)
class Input(Resource, OnlySettings):
    """`world.input`: what the player is doing in this step.

    A name is a key (`"space"`), a mouse button (`"mouse_left"`), a gamepad control
    (`"pad_a"`) or an action given to `bind`.

    >>> from stunecs import World
    >>> with World() as world:
    ...     world.input.bind("jump", "space", "pad_a")
    ...     world.input.tap("space")
    ...     world.step()
    ...     world.input.pressed("jump")
    True
    """

    def __init__(self, world: World) -> None:
        self._world = world
        self._frame = InputFrame()
        self._actions: dict[str, tuple[str, ...]] = {}
        self._axes: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {}
        # What has happened since the last latch:
        self._down: dict[str, float] = {}
        self._struck: dict[str, float] = {}
        self._mouse, self._wheel, self._text = _ORIGIN, 0.0, ""
        self._asked: set[str] = set()
        """The controls that the game read in the last step. The window leaves those alone."""
        self._scripted: InputFrame | None = None
        """In a replay, what the next latch gives whatever the devices do."""
        self.bind_axis("horizontal", _steering("left", "a"), _steering("right", "d"))
        self.bind_axis("vertical", _steering("down", "s"), _steering("up", "w"))
        world.add_processor(LatchInput())

    def bind(self, action: str, *controls: str) -> None:
        """Name an action that any of `controls` performs. Binding it again replaces them."""
        self._actions[_name(action)] = known_controls(controls)

    def bind_axis(
        self, axis: str, negative: str | Iterable[str], positive: str | Iterable[str]
    ) -> None:
        """Name an axis, with the controls that push it toward -1 and toward 1."""
        self._axes[_name(axis)] = (known_controls(negative), known_controls(positive))

    def held(self, name: str) -> bool:
        """Whether it is down. Even the briefest tap is held for one step."""
        return self.strength(name) >= _HELD

    def pressed(self, name: str) -> bool:
        """Whether it went down since the step before."""
        return any(control in self._frame.pressed for control in self._ask(name))

    def released(self, name: str) -> bool:
        """Whether it was let go since the step before. An action waits for its last control."""
        controls, frame = self._ask(name), self._frame
        others = [control for control in controls if control not in frame.released]
        return len(others) < len(controls) and self._strongest(others) < _HELD

    def strength(self, name: str) -> float:
        """From 0 to 1: how far a stick or trigger is pushed. A key gives 0 or 1."""
        return self._strongest(self._ask(name))

    def axis(self, name: str) -> float:
        """From -1 to 1. `"horizontal"` and `"vertical"` come bound to arrows, WASD and pad."""
        if _name(name) not in self._axes:
            raise NotFoundError(f"unknown axis {name!r}{suggestion(name, self._axes)}")
        negative, positive = self._axes[name]
        self._asked.update(negative, positive)
        return self._strongest(positive) - self._strongest(negative)

    @property
    def mouse(self) -> Vec2:
        """The point of the world that the mouse is over, in metres."""
        return self._world.camera.to_world(self._frame.mouse)

    @property
    def mouse_on_screen(self) -> Vec2:
        """The mouse in screen units from the middle of the window, y up."""
        return self._frame.mouse

    @property
    def wheel(self) -> float:
        """Clicks of the mouse wheel since the step before, positive away from the player."""
        return self._frame.wheel

    @property
    def text(self) -> str:
        """The characters typed since the step before."""
        self._asked.update(TYPING_KEYS)
        return self._frame.text

    def press(self, name: str, strength: float = 1.0) -> None:
        """Put a control, or an action's first control, down from the next step on."""
        self._set(self._controls(name)[0], fraction("strength", strength))

    def release(self, name: str) -> None:
        """Let go of a control, or of all an action's controls."""
        for control in self._controls(name):
            self._set(control, 0.0)

    def tap(self, name: str) -> None:
        """Press and release, so that it is held for exactly the next step."""
        self.release(name)
        self.press(name)
        self.release(name)

    def move_mouse(self, point: VectorLike, *, on_screen: bool = False) -> None:
        """Put the mouse over a point of the world or, if `on_screen`, of the screen."""
        self._mouse = vector("point", point) if on_screen else self._world.camera.to_screen(point)

    def scroll(self, clicks: float) -> None:
        """Turn the mouse wheel."""
        self._wheel += finite("clicks", clicks)

    def write(self, text: str) -> None:
        """Type characters, for `text`. This presses no keys."""
        if not isinstance(text, str):
            raise InvalidTypeError(f"text must be a string, not {text!r}")
        self._text += text

    @property
    def _saved_frame(self) -> Any:
        return record_fields(self._frame)

    @_saved_frame.setter
    def _saved_frame(self, frame: InputFrame) -> None:
        self._frame = frame

    def _set(self, control: str, strength: float) -> None:
        if self._down.pop(control, 0.0) < _HELD <= strength:
            self._struck[control] = strength
        if strength:
            self._down[control] = strength

    def _forget_news(self) -> None:
        """Drop the taps, turns and typing since the last latch. What is held stays held."""
        self._struck, self._wheel, self._text = {}, 0.0, ""

    def _controls(self, name: str) -> tuple[str, ...]:
        if _name(name) in self._actions:
            return self._actions[name]
        if name not in CONTROLS:
            hint = suggestion(name.lower(), [*self._actions, *sorted(CONTROLS)])
            raise NotFoundError(f"unknown key or action {name!r}{hint}")
        return (name,)

    def _ask(self, name: str) -> tuple[str, ...]:
        controls = self._controls(name)
        self._asked.update(controls)
        return controls

    def _strongest(self, controls: Iterable[str]) -> float:
        strongest = 0.0
        for control, strength in self._frame.strengths:
            if strength > strongest and control in controls:
                strongest = strength
        return strongest

    def _latch(self) -> None:
        last, struck = self._frame, self._struck
        self._asked.clear()
        if self._scripted:
            self._frame = self._scripted
            self._forget_news()
            return
        busy = self._down or struck or self._wheel or self._text or self._mouse != last.mouse
        if not (busy or last.strengths or last.released or last.wheel or last.text):
            return
        strengths = self._down | {
            control: max(strength, self._down.get(control, 0.0))
            for control, strength in struck.items()
        }
        released = tuple(
            control
            for control, strength in last.strengths
            if strength >= _HELD and (control in struck or strengths.get(control, 0.0) < _HELD)
        )
        self._frame = InputFrame(
            tuple(sorted(strengths.items())),
            tuple(sorted(struck)),
            released,
            self._mouse,
            self._wheel,
            self._text,
        )
        self._forget_news()


@listed_as("LatchInput")
@world_processor()
class LatchInput(TickingProcessor):
    """Fixes what `world.input` reports for the whole of this step."""

    def tick(self, world: World, dt: float) -> None:
        world.input._latch()


def _steering(direction: str, letter: str) -> tuple[str, ...]:
    return direction, letter, f"pad_{direction}", f"stick_{direction}"


def device_state(controls: Input) -> tuple[dict[str, float], Vec2]:
    """What the player holds, and where the mouse is."""
    return dict(controls._down), controls._mouse


def set_device_state(controls: Input, held: dict[str, float], mouse: Vec2) -> None:
    """It also drops the taps, turns and typing since the last step."""
    controls._down, controls._mouse = held, mouse
    controls._forget_news()
