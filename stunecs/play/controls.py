"""The names of keys, mouse buttons and gamepad controls."""

from string import ascii_lowercase, digits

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
