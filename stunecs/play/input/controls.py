"""The names of keys, mouse buttons and gamepad controls."""

from collections.abc import Iterable
from string import ascii_lowercase, digits

from ...ecs.errors import InvalidTypeError, InvalidValueError, NotFoundError, suggestion
from .touch import OTHER_FINGERS

MAX_PLAYERS = 8
DIRECTIONS = ("left", "right", "up", "down")

_PRINTING = (
    *ascii_lowercase,
    *digits,
    *("comma", "period", "slash", "backslash", "semicolon", "apostrophe", "grave"),
    *("minus", "equal", "bracketleft", "bracketright"),
)
PLACES = {name: f"key_{name}" for name in _PRINTING}
"""Each key's place on a US keyboard, which has the same name under any layout."""
TWINS = PLACES | {place: name for name, place in PLACES.items()}

_NUMBER_PAD = (*digits, "add", "subtract", "multiply", "divide", "decimal")
TYPING_KEYS = (*TWINS, "space", "plus", *(f"num_{name}" for name in _NUMBER_PAD))
KEYS = (
    *TYPING_KEYS,
    *DIRECTIONS,
    *("enter", "num_enter", "escape", "tab", "backspace", "delete", "insert"),
    *("home", "end", "pageup", "pagedown", "shift", "ctrl", "alt", "meta"),
    *(f"{side}_{name}" for side in ("left", "right") for name in ("shift", "ctrl", "alt")),
    *("capslock", "numlock", "scrolllock", "printscreen", "pause_break", "context_menu"),
    *(f"f{number}" for number in range(1, 13)),
)
MOUSE_BUTTONS = ("mouse_left", "mouse_right", "mouse_middle", "mouse_back", "mouse_forward")
PAD_CONTROLS = (
    *("pad_a", "pad_b", "pad_x", "pad_y", "pad_start", "pad_back", "pad_guide"),
    *(f"pad_{s}_{part}" for part in ("shoulder", "trigger", "stick") for s in ("left", "right")),
    *(f"{part}_{way}" for part in ("pad", "stick", "right_stick") for way in DIRECTIONS),
)
CONTROLS = frozenset((*KEYS, *MOUSE_BUTTONS, *PAD_CONTROLS))


def of_player(name: str, player: int) -> str:
    """How a frame names one pad's control, and the bindings one player's action."""
    return f"{player}:{name}"


OF_EACH_PAD = {
    name: tuple(of_player(name, player) for player in range(1, MAX_PLAYERS + 1))
    for name in PAD_CONTROLS
}
ANY_PAD = {own: name for name, each in OF_EACH_PAD.items() for own in each}
_KNOWN = CONTROLS | {*ANY_PAD, *OTHER_FINGERS.values()}


def checked_name(name: str) -> str:
    if not isinstance(name, str):
        raise InvalidTypeError(f"keys, actions and axes go by name, such as 'space', not {name!r}")
    return name


def known_controls(controls: str | Iterable[str]) -> tuple[str, ...]:
    names = (controls,) if isinstance(controls, str) else tuple(controls)
    if not names:
        raise InvalidValueError("bind at least one key or button")
    for name in names:
        if checked_name(name) not in _KNOWN:
            raise NotFoundError(f"unknown key {name!r}{suggestion(name.lower(), sorted(CONTROLS))}")
    return names
