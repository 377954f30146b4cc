"""Passes the events that `site/input.js` has queued on to `world.input`."""

from __future__ import annotations

from ...ecs.vector import Vec2
from ..device_input import DeviceInput
from .keys import names_of

_MOUSE_BUTTONS = ("mouse_left", "mouse_middle", "mouse_right", "mouse_back", "mouse_forward")
# The W3C's standard gamepad.
_PAD_BUTTONS = (
    *("pad_a", "pad_b", "pad_x", "pad_y", "pad_left_shoulder", "pad_right_shoulder"),
    *("pad_left_trigger", "pad_right_trigger", "pad_back", "pad_start"),
    *("pad_left_stick", "pad_right_stick", "pad_up", "pad_down", "pad_left", "pad_right"),
    "pad_guide",
)


class Devices(DeviceInput):
    """Each `on_` method handles the event of that name."""

    def screen_point(self, x: float, y: float, size: tuple[int, int]) -> Vec2:
        """A point from the canvas's top left corner, in screen units from its middle."""
        return self._on_screen(x, size[1] - y, size)

    def on_key_down(self, key: str, code: str) -> None:
        self._release(code)
        self._press(code, names_of(key, code))

    def on_key_up(self, code: str) -> None:
        self._release(code)

    def on_text(self, text: str) -> None:
        if text.isprintable():
            self._input.write(text)

    def on_blur(self) -> None:
        self._release_all()

    def on_move(self, point: Vec2) -> None:
        self._input.move_mouse(point, on_screen=True)

    def on_button(self, number: int, is_down: bool) -> None:
        self._set(_MOUSE_BUTTONS[number], float(is_down))

    def on_wheel(self, clicks: float) -> None:
        self._input.scroll(clicks)

    def on_pad(self, pad: int, buttons: list[float], axes: list[float]) -> None:
        if player := self._player_for(pad):
            self._pads[pad] = player
        for name, strength in zip(_PAD_BUTTONS, buttons, strict=False):
            self._set_on(pad, name, strength)
        left_x, left_y, right_x, right_y, *_ = *axes, 0.0, 0.0, 0.0, 0.0
        self._tilt(pad, "stick", Vec2(left_x, -left_y))
        self._tilt(pad, "right_stick", Vec2(right_x, -right_y))
