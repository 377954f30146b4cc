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
from ...play.input.controls import MOUSE_BUTTONS
from ...play.input.edits import is_shortcut
from ...world import World
from ..device_input import DeviceInput
from ..text_input import TextInput
from .keys import KeyPlaces, names_of
from .quirks import watch_for_gamepads

_IGNORES_SHIFT = sys.platform == "win32"
"""Whether a key has one symbol, so that "plus" would be only the number pad's."""

WHEEL_SIGN = -1 if sys.platform == "darwin" else 1
"""pyglet negates the wheel on macOS, against every other program there."""

_BUTTONS = mouse.LEFT, mouse.RIGHT, mouse.MIDDLE, mouse.MOUSE4, mouse.MOUSE5
_BUTTON_NAMES = dict(zip(_BUTTONS, MOUSE_BUTTONS, strict=True))


class Devices(DeviceInput):
    """A set of pyglet event handlers, for a window and for each gamepad."""

    def __init__(
        self, window: Any, world: Callable[[], World], command: Callable[[str], bool]
    ) -> None:
        super().__init__(world, command)
        self._window = window
        self._manager: Any = None
        self._places = KeyPlaces(window)
        self._typing = TextInput(world)
        window.push_handlers(self)
        with _despite_gamepad_faults():
            self._manager = pyglet.input.ControllerManager()
            self._manager.push_handlers(self)
            watch_for_gamepads(window)
            for pad in self._manager.get_controllers():
                self.on_connect(pad)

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
        if names:
            self._use_clipboard(names[0])
        self._press(place or symbol, names)
        return True  # or pyglet would close the window on Escape

    def _use_clipboard(self, name: str) -> None:
        """Only for a text field, so that no other replay holds what was in the clipboard."""
        held = {one for names in self._keys.values() for one in names}
        if is_shortcut(held):
            copies, pastes = name in ("c", "x", "insert"), name == "v"
        else:
            copies, pastes = ("shift" in held and name == one for one in ("delete", "insert"))
        if copies and (selection := self._typing.selection()):
            self._window.set_clipboard_text(selection)
        elif pastes and self._typing.selection() is not None:
            self._typing.paste(self._window.get_clipboard_text())

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        self._release(self._places.take() or symbol)

    def on_text(self, text: str) -> None:
        self._typing.type(text)

    def on_deactivate(self) -> None:
        # Releases go to whichever window has the focus, so keys would stick. On X11 pyglet
        # would also take their next press for a repeat.
        getattr(self._window, "pressed_keys", set()).clear()
        self._places.forget()
        self._typing.release()
        self._release_all()

    def screen_point(self, x: float, y: float) -> Vec2:
        """A pixel of the window in screen units from its middle."""
        return self._on_screen(x + 0.5, y + 0.5, self._window.get_size())

    def on_mouse_motion(self, x: float, y: float, *_: Any) -> None:
        self._input.move_mouse(point := self.screen_point(x, y), on_screen=True)
        self._typing.move(point)

    def on_mouse_drag(self, x: float, y: float, *_: Any) -> None:
        self.on_mouse_motion(x, y)

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> None:
        self.on_mouse_motion(x, y)
        self._set(_BUTTON_NAMES.get(button), 1.0)
        if button == mouse.LEFT:
            self._typing.press(self.screen_point(x, y))

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> None:
        self.on_mouse_motion(x, y)
        self._set(_BUTTON_NAMES.get(button), 0.0)
        if button == mouse.LEFT:
            self._typing.release()

    def on_mouse_scroll(self, x: float, y: float, sideways: float, clicks: float) -> None:
        self._input.scroll(WHEEL_SIGN * clicks)

    def on_connect(self, pad: Any) -> None:
        with _despite_gamepad_faults():
            if player := self._player_for(pad):
                pad.open()
                pad.push_handlers(self)
                self._pads[pad] = player

    def on_button_press(self, pad: Any, button: str) -> None:
        self._set_on(pad, _pad_name(button), 1.0)

    def on_button_release(self, pad: Any, button: str) -> None:
        self._set_on(pad, _pad_name(button), 0.0)

    def on_trigger_motion(self, pad: Any, trigger: str, value: float) -> None:
        self._set_on(pad, _pad_name(trigger), value)

    def on_dpad_motion(self, pad: Any, vector: Any) -> None:
        self._steer(pad, "pad", Vec2(*vector))

    def on_stick_motion(self, pad: Any, stick: str, vector: Any) -> None:
        self._tilt(pad, "stick" if stick == "leftstick" else "right_stick", Vec2(*vector))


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
