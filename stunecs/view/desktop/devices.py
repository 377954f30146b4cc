"""Passes pyglet's keyboard, mouse and gamepad events on to `world.input`. Imports pyglet."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import pyglet
from pyglet.window import key, mouse

from ...ecs.vector import Vec2
from ...play.input.controls import (
    DIRECTIONS,
    KEYS,
    MAX_PLAYERS,
    MOUSE_BUTTONS,
    PAD_CONTROLS,
    of_player,
)
from ...play.input.state import Input, set_control
from ...world import World
from .keys import KeyPlaces, names_of
from .quirks import watch_for_gamepads

DEAD_ZONE = 0.2

_IGNORES_SHIFT = sys.platform == "win32"
"""Whether a key has one symbol, so that "plus" would be only the number pad's."""

_BUTTONS = mouse.LEFT, mouse.RIGHT, mouse.MIDDLE, mouse.MOUSE4, mouse.MOUSE5
_BUTTON_NAMES = dict(zip(_BUTTONS, MOUSE_BUTTONS, strict=True))


class Devices:
    """A set of pyglet event handlers, for a window and for each gamepad."""

    def __init__(
        self, window: Any, world: Callable[[], World], command: Callable[[str], bool]
    ) -> None:
        """`command(key)` acts on one of the window's own keys, and says whether it was one."""
        self._window, self._world, self._command = window, world, command
        self._keys: dict[str | int, list[str]] = {}
        """The names of each key that is down, by its place or else its symbol."""
        self.commands_down: set[str] = set()
        """The window's own keys that are still held."""
        self._pads: dict[Any, int] = {}
        self._manager: Any = None
        self._places = KeyPlaces(window)
        window.push_handlers(self)
        with _despite_gamepad_faults():
            self._manager = pyglet.input.ControllerManager()
            self._manager.push_handlers(self)
            watch_for_gamepads(window)
            for pad in self._manager.get_controllers():
                self.on_connect(pad)

    @property
    def _input(self) -> Input:
        return self._world().input

    def close(self) -> None:
        for pad in self._pads:
            pad.remove_handlers(self)
            with _despite_gamepad_faults():
                pad.close()
        if self._manager:
            watch_for_gamepads(None)
            self._manager.remove_handlers(self)
            getattr(pyglet.app.platform_event_loop, "select_devices", set()).discard(self._manager)

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        place, shifted = self._places.take(), symbol == key.EQUAL and modifiers & key.MOD_SHIFT
        names = names_of(key.PLUS if _IGNORES_SHIFT and shifted else symbol, place)
        if names and self._command(names[0]):
            self.commands_down.add(names[0])
            names = names[:1]
        else:
            for name in names:
                self._set(name, 1.0)
        self._keys[place or symbol] = names
        return True  # or pyglet would close the window on Escape

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        for name in self._keys.pop(self._places.take() or symbol, ()):
            if not any(name in names for names in self._keys.values()):
                self.commands_down.discard(name)
                self._set(name, 0.0)

    def on_text(self, text: str) -> None:
        if text.isprintable():
            self._input.write(text)

    def on_deactivate(self) -> None:
        # Releases go to whichever window has the focus, so keys would stick. On X11 pyglet
        # would also take their next press for a repeat.
        getattr(self._window, "pressed_keys", set()).clear()
        self._keys.clear()
        self.commands_down.clear()
        self._places.forget()
        for name in (*KEYS, *MOUSE_BUTTONS):
            self._set(name, 0.0)

    def screen_point(self, x: float, y: float) -> Vec2:
        """A point of the window in screen units from its middle."""
        (width, height), screen = self._window.get_size(), self._world().camera.screen
        unit = min(max(width, 1) / screen.x, max(height, 1) / screen.y)
        return Vec2(x + 0.5 - width / 2, y + 0.5 - height / 2) / unit

    def on_mouse_motion(self, x: float, y: float, *_: Any) -> None:
        self._input.move_mouse(self.screen_point(x, y), on_screen=True)

    def on_mouse_drag(self, x: float, y: float, *_: Any) -> None:
        self.on_mouse_motion(x, y)

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> None:
        self.on_mouse_motion(x, y)
        self._set(_BUTTON_NAMES.get(button), 1.0)

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> None:
        self.on_mouse_motion(x, y)
        self._set(_BUTTON_NAMES.get(button), 0.0)

    def on_mouse_scroll(self, x: float, y: float, sideways: float, clicks: float) -> None:
        self._input.scroll(clicks)

    def on_connect(self, pad: Any) -> None:
        """It takes the first free number, so one that is plugged in again gets its own back."""
        free = [player for player in range(1, MAX_PLAYERS + 1) if player not in self._pads.values()]
        with _despite_gamepad_faults():
            if free and pad not in self._pads:
                pad.open()
                pad.push_handlers(self)
                self._pads[pad] = free[0]

    def on_disconnect(self, pad: Any) -> None:
        for name in PAD_CONTROLS:
            self._set_on(pad, name, 0.0)
        self._pads.pop(pad, None)

    def on_button_press(self, pad: Any, button: str) -> None:
        self._set_on(pad, _pad_name(button), 1.0)

    def on_button_release(self, pad: Any, button: str) -> None:
        self._set_on(pad, _pad_name(button), 0.0)

    def on_trigger_motion(self, pad: Any, trigger: str, value: float) -> None:
        self._set_on(pad, _pad_name(trigger), value)

    def on_dpad_motion(self, pad: Any, vector: Any) -> None:
        self._steer(pad, "pad", Vec2(*vector))

    def on_stick_motion(self, pad: Any, stick: str, vector: Any) -> None:
        # A round dead zone keeps the direction, and the strength rises from 0 at its rim.
        tilt = Vec2(*vector)
        push = tilt.normalized() * max((tilt.length - DEAD_ZONE) / (1 - DEAD_ZONE), 0.0)
        self._steer(pad, "stick" if stick == "leftstick" else "right_stick", push)

    def _steer(self, pad: Any, part: str, push: Vec2) -> None:
        for way, amount in zip(DIRECTIONS, (-push.x, push.x, push.y, -push.y), strict=True):
            self._set_on(pad, f"{part}_{way}", amount)

    def _set_on(self, pad: Any, name: str, strength: float) -> None:
        if name in PAD_CONTROLS and pad in self._pads:
            self._set(of_player(name, self._pads[pad]), strength)

    def _set(self, name: str | None, strength: float) -> None:
        if name:
            set_control(self._input, name, min(max(strength, 0.0), 1.0))


@contextmanager
def _despite_gamepad_faults() -> Iterator[None]:
    """A game goes on without gamepads, whatever a driver raises."""
    try:
        yield
    except Exception as error:
        # A Linux without /dev/input and a pad that is in use are nothing to warn about.
        if not isinstance(error, OSError) and type(error).__module__ != "pyglet.input.base":
            warnings.warn(f"a gamepad cannot be used: {error!r}", stacklevel=3)


def _pad_name(name: str) -> str:
    return "pad_" + name.replace("left", "left_").replace("right", "right_")
