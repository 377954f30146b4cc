"""Passes the events that `site/input.js` has queued on to `world.input`."""

from __future__ import annotations

from collections.abc import Callable

from ...ecs.vector import Vec2
from ...world import World
from ..device_input import DeviceInput
from ..text_input import TextInput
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

    def __init__(self, world: Callable[[], World], command: Callable[[str], bool]) -> None:
        super().__init__(world, command)
        self.typing, self._point = TextInput(world), Vec2()

    def screen_point(self, x: float, y: float, size: tuple[int, int]) -> Vec2:
        """A point from the canvas's top left corner, in screen units from its middle."""
        return self._on_screen(x, size[1] - y, size)

    def on_key_down(self, key: str, code: str) -> None:
        self._release(code)
        self._press(code, names_of(key, code))

    def on_key_up(self, code: str) -> None:
        self._release(code)

    def on_text(self, text: str) -> None:
        self.typing.paste(text)  # it may have come from the clipboard

    def on_blur(self) -> None:
        self.typing.release()
        self._release_all()

    def on_move(self, point: Vec2) -> None:
        self._input.move_mouse(point, on_screen=True)
        self.typing.move(point)
        self._point = point

    def on_button(self, number: int, is_down: bool) -> None:
        self._set(_MOUSE_BUTTONS[number], float(is_down))
        if number == 0:
            self.typing.press(self._point) if is_down else self.typing.release()

    def on_finger(self, point: Vec2, finger: int) -> None:
        self._input.touch(point, finger=finger, on_screen=True)

    def on_lift(self, finger: int) -> None:
        self._input.lift(finger)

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
