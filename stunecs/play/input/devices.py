"""How a host's keyboard, mouse and gamepads write to `Input`."""

from ...ecs.vector import Vec2
from .state import Input


def device_state(controls: Input) -> tuple[dict[str, float], Vec2]:
    """What the player holds, and where the mouse is."""
    return dict(controls._down), controls._mouse


def add_edit(controls: Input, how: str, field: int, place: int) -> None:
    """For a window, which alone knows at which `place` in a field's text the mouse is."""
    controls._edits += ((how, f"{field} {place}"),)


def set_window_size(controls: Input, size: tuple[int, int], is_touch: bool = False) -> None:
    """`Input.resize_window` without its checks, for each frame."""
    width, height = float(max(size[0], 1)), float(max(size[1], 1))
    controls._aspect, controls._window = width / height, Vec2(width, height)
    controls._is_touch_screen = is_touch


def set_control(controls: Input, name: str, strength: float) -> None:
    """For a device, which knows a key's letter and its place apart."""
    controls._set(name, strength)


def set_device_state(controls: Input, held: dict[str, float], mouse: Vec2) -> None:
    """It also drops the taps, turns and typing since the last step."""
    controls._down, controls._mouse = held, mouse
    controls._forget_news()
