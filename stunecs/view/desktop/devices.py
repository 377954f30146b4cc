"""Passes pyglet's keyboard, mouse and gamepad events on to `world.input`. Imports pyglet."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import pyglet
from pyglet.window import key, mouse

from ...ecs.vector import Vec2
from ...play.input.state import CONTROLS, KEYS, MOUSE_BUTTONS, Input
from ...world import World
from .quirks import watch_for_gamepads

DEAD_ZONE = 0.2

_X_KEY_PRESS = 2
_IGNORES_SHIFT = sys.platform == "win32"
"""Whether a key has one symbol, so that "plus" would be only the number pad's."""

_TWINS = {
    "shift": ("LSHIFT", "RSHIFT"),
    "ctrl": ("LCTRL", "RCTRL"),
    "alt": ("LALT", "RALT", "LOPTION", "ROPTION"),
    "enter": ("ENTER", "NUM_ENTER"),
    "plus": ("PLUS", "NUM_ADD"),
    "minus": ("MINUS", "NUM_SUBTRACT"),
    "grave": ("GRAVE", "QUOTELEFT"),
    **{digit: (f"_{digit}", f"NUM_{digit}") for digit in "0123456789"},
}
_KEY_NAMES = {
    getattr(key, symbol): name for name in KEYS for symbol in _TWINS.get(name, [name.upper()])
}
_BUTTON_NAMES = dict(zip((mouse.LEFT, mouse.RIGHT, mouse.MIDDLE), MOUSE_BUTTONS, strict=True))


class Devices:
    """A set of pyglet event handlers, for a window and for each gamepad."""

    def __init__(
        self, window: Any, world: Callable[[], World], command: Callable[[str], bool]
    ) -> None:
        """`command(key)` acts on one of the window's own keys, and says whether it was one."""
        self._window, self._world, self._command = window, world, command
        self._symbols: set[int] = set()
        self.commands_down: set[str] = set()
        """The window's own keys that are still held."""
        self._pads: list[Any] = []
        self._manager: Any = None
        self._symbol_of_key: dict[int, int] = {}
        if hasattr(window, "_event_text_symbol"):
            window._event_text_symbol = partial(self._steady_symbol, window._event_text_symbol)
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

    def _steady_symbol(self, read: Callable[[Any], tuple[str, int]], event: Any) -> tuple[str, int]:
        """On X11, 7 let go under Shift is "&" to pyglet and would stick. Keep the first symbol."""
        text, symbol = read(event)
        recall = (
            self._symbol_of_key.setdefault
            if event.type == _X_KEY_PRESS
            else self._symbol_of_key.pop
        )
        return text, recall(event.xkey.keycode, symbol)

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        if _IGNORES_SHIFT and symbol == key.EQUAL and modifiers & key.MOD_SHIFT:
            symbol = key.PLUS
        name = _KEY_NAMES.get(symbol)
        if name and self._command(name):
            self.commands_down.add(name)
        elif name:
            self._symbols.add(symbol)
            self._input._set(name, 1.0)
        return True  # or pyglet would close the window on Escape

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        if _IGNORES_SHIFT and symbol == key.EQUAL and key.PLUS in self._symbols:
            symbol = key.PLUS
        self._symbols.discard(symbol)
        name = _KEY_NAMES.get(symbol)
        if name and name not in map(_KEY_NAMES.get, self._symbols):
            self.commands_down.discard(name)
            self._input._set(name, 0.0)

    def on_text(self, text: str) -> None:
        if text.isprintable():
            self._input.write(text)

    def on_deactivate(self) -> None:
        # Releases go to whichever window has the focus, so keys would stick. On X11 pyglet
        # would also take their next press for a repeat.
        getattr(self._window, "pressed_keys", set()).clear()
        self._symbols.clear()
        self.commands_down.clear()
        self._symbol_of_key.clear()
        self._release(*KEYS, *MOUSE_BUTTONS)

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
        with _despite_gamepad_faults():
            pad.open()
            pad.push_handlers(self)
            self._pads.append(pad)

    def on_disconnect(self, pad: Any) -> None:
        self._pads = [other for other in self._pads if other is not pad]
        self._release(*CONTROLS.difference(KEYS, MOUSE_BUTTONS))

    def on_button_press(self, pad: Any, button: str) -> None:
        self._set(_pad_name(button), 1.0)

    def on_button_release(self, pad: Any, button: str) -> None:
        self._set(_pad_name(button), 0.0)

    def on_trigger_motion(self, pad: Any, trigger: str, value: float) -> None:
        self._set(_pad_name(trigger), value)

    def on_dpad_motion(self, pad: Any, vector: Any) -> None:
        self._steer("pad", Vec2(*vector))

    def on_stick_motion(self, pad: Any, stick: str, vector: Any) -> None:
        # A round dead zone keeps the direction, and the strength rises from 0 at its rim.
        tilt = Vec2(*vector)
        push = tilt.normalized() * max((tilt.length - DEAD_ZONE) / (1 - DEAD_ZONE), 0.0)
        self._steer("stick" if stick == "leftstick" else "right_stick", push)

    def _steer(self, part: str, push: Vec2) -> None:
        for way, amount in (
            ("left", -push.x),
            ("right", push.x),
            ("down", -push.y),
            ("up", push.y),
        ):
            self._set(f"{part}_{way}", amount)

    def _set(self, name: str | None, strength: float) -> None:
        if name and name in CONTROLS:
            self._input._set(name, min(max(strength, 0.0), 1.0))

    def _release(self, *names: str) -> None:
        for name in names:
            self._input._set(name, 0.0)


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
