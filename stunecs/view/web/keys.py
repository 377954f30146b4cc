"""Names for a key, from a `KeyboardEvent`'s `key` and `code`."""

from string import ascii_lowercase, digits

from ...play.input.controls import DIRECTIONS, KEYS
from ..device_input import with_place

_PUNCTUATION = [
    (",", "Comma", "comma"),
    (".", "Period", "period"),
    ("/", "Slash", "slash"),
    ("\\", "Backslash", "backslash"),
    (";", "Semicolon", "semicolon"),
    ("'", "Quote", "apostrophe"),
    ("`", "Backquote", "grave"),
    ("-", "Minus", "minus"),
    ("=", "Equal", "equal"),
    ("[", "BracketLeft", "bracketleft"),
    ("]", "BracketRight", "bracketright"),
]
_PLACES = {
    **{f"Key{letter.upper()}": letter for letter in ascii_lowercase},
    **{f"Digit{digit}": digit for digit in digits},
    **{code: name for _, code, name in _PUNCTUATION},
}
_BY_KEY = {
    **{name: name for name in KEYS},
    **{key: name for key, _, name in _PUNCTUATION},
    **{f"arrow{way}": way for way in DIRECTIONS},
    **{" ": "space", "+": "plus", "pause": "pause_break", "contextmenu": "context_menu"},
}
_BY_CODE = {
    **{f"Numpad{digit}": [digit, f"num_{digit}"] for digit in digits},
    **{f"Numpad{name.title()}": [f"num_{name}"] for name in ("multiply", "divide", "decimal")},
    "NumpadAdd": ["plus", "num_add"],
    "NumpadSubtract": ["minus", "num_subtract"],
    "NumpadEnter": ["enter", "num_enter"],
    **{
        f"{code}{side.title()}": [name, f"{side}_{name}"]
        for code, name in (("Shift", "shift"), ("Control", "ctrl"), ("Alt", "alt"))
        for side in ("left", "right")
    },
}


def names_of(key: str, code: str) -> list[str]:
    if code in _BY_CODE:
        return [*_BY_CODE[code]]
    name = _BY_KEY.get(key.lower())
    return with_place([name] if name else [], _PLACES.get(code))
