"""Names for a key, from pyglet's symbol and from its place on the keyboard. Imports pyglet."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from pyglet.window import key

from ...play.input.controls import KEYS
from ..device_input import with_place

_SYMBOLS = {
    **{f"{side}_shift": (f"{side[0]}SHIFT",) for side in ("left", "right")},
    **{f"{side}_ctrl": (f"{side[0]}CTRL",) for side in ("left", "right")},
    **{f"{side}_alt": (f"{side[0]}ALT", f"{side[0]}OPTION") for side in ("left", "right")},
    "shift": ("LSHIFT", "RSHIFT"),
    "ctrl": ("LCTRL", "RCTRL"),
    "alt": ("LALT", "RALT", "LOPTION", "ROPTION"),
    "meta": ("LWINDOWS", "RWINDOWS", "LCOMMAND", "RCOMMAND", "LMETA", "RMETA"),
    "enter": ("ENTER", "NUM_ENTER"),
    "plus": ("PLUS", "NUM_ADD"),
    "minus": ("MINUS", "NUM_SUBTRACT"),
    "grave": ("GRAVE", "QUOTELEFT"),
    "printscreen": ("PRINT",),
    "pause_break": ("PAUSE",),
    "context_menu": ("MENU",),
    **{digit: (f"_{digit}", f"NUM_{digit}") for digit in "0123456789"},
}
_NAMES: dict[int, list[str]] = {}
for _name in (name for name in KEYS if not name.startswith("key_")):
    for _symbol in {getattr(key, one.upper()) for one in _SYMBOLS.get(_name, [_name])}:
        _NAMES.setdefault(_symbol, []).append(_name)


def _numbered(rows: dict[int, str]) -> dict[int, str]:
    return {first + n: name for first, row in rows.items() for n, name in enumerate(row.split())}


# The PC's scan codes, which X11 gives plus 8, and Apple's virtual key codes.
_SCAN_CODES = _numbered(
    {
        2: "1 2 3 4 5 6 7 8 9 0 minus equal",
        16: "q w e r t y u i o p bracketleft bracketright",
        30: "a s d f g h j k l semicolon apostrophe grave",
        43: "backslash z x c v b n m comma period slash",
    }
)
_MAC_CODES = _numbered(
    {
        0: "a s d f h g z x c v",
        11: "b q w e r y t 1 2 3 4 6 5 equal 9 7 minus 8 0 bracketright o u bracketleft i p",
        37: "l j apostrophe k semicolon backslash comma slash n m period",
        50: "grave",
    }
)
_X_KEY_PRESS = 2
_WINDOWS_KEY_MESSAGES = (0x100, 0x101, 0x104, 0x105)


def names_of(symbol: int, place: str | None) -> list[str]:
    return with_place(_NAMES.get(symbol, []), place)


class KeyPlaces:
    """Reads the place of the key that is being handled, which pyglet does not pass on."""

    def __init__(self, window: Any) -> None:
        self._code = -1
        self._symbol_of_code: dict[int, int] = {}
        if hasattr(window, "_event_text_symbol"):
            window._event_text_symbol = partial(self._on_x11, window._event_text_symbol)
        elif sys.platform == "win32":
            for message in _WINDOWS_KEY_MESSAGES:
                handlers = window._event_handlers
                handlers[message] = partial(self._on_windows, handlers[message])

    def take(self) -> str | None:
        if sys.platform == "darwin":
            from pyglet.libs.darwin import cocoapy

            event = cocoapy.ObjCClass("NSApplication").sharedApplication().currentEvent()
            is_key = event is not None and event.type() in (cocoapy.NSKeyDown, cocoapy.NSKeyUp)
            return _MAC_CODES.get(event.keyCode()) if is_key else None
        code, self._code = self._code, -1
        return _SCAN_CODES.get(code)

    def forget(self) -> None:
        self._symbol_of_code.clear()

    def _on_x11(self, read: Callable[[Any], tuple[str, int]], event: Any) -> tuple[str, int]:
        """7 let go under Shift is "&" to pyglet, and would stick. So keep the first symbol."""
        (text, symbol), code, known = read(event), event.xkey.keycode, self._symbol_of_code
        self._code = code - 8
        symbol = symbol or key.user_key(code)
        return text, (known.setdefault if event.type == _X_KEY_PRESS else known.pop)(code, symbol)

    def _on_windows(self, handle: Callable[..., Any], message: int, word: int, bits: int) -> Any:
        self._code = bits >> 16 & 0x1FF  # with the flag for an extended key, which has no place
        try:
            return handle(message, word, bits)
        finally:
            self._code = -1
