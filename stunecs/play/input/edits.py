"""Typing and the keys that edit, in the order they came, which a step's other input has lost."""

import re
from collections.abc import Container
from typing import Any

from ...ecs.errors import InvalidValueError

Edit = tuple[str, str]
"""`("type", characters)`, a key with the modifiers that were held, or one of `POINTING`."""

POINTING = ("point", "drag", "point_twice")
"""What the mouse does in a field. Each comes with the field's entity and a place in its text.

Only a window can find that place, as it depends on the machine's fonts. A replay thus holds it.
"""
MOTION_KEYS = ("backspace", "delete", "home", "end", "left", "right")
MODIFIERS = ("shift", "ctrl", "alt", "meta")
_SHORTCUTS = ("a", "x")

_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def printable(text: str) -> str:
    """Without controls. `str.isprintable` also refuses spaces, joiners and the newest emoji."""
    return _UNPRINTABLE.sub("", text)


def modifiers_in(held: Container[str]) -> str:
    return " ".join([name for name in MODIFIERS if name in held])


def is_shortcut(modifiers: Container[str]) -> bool:
    """Ctrl or Command. Windows reports AltGr, which types letters, as Ctrl with Alt."""
    return ("ctrl" in modifiers or "meta" in modifiers) and "alt" not in modifiers


def edits_by(key: str, held: Container[str]) -> tuple[Edit, ...]:
    """What pressing a key adds to a step's edits."""
    if key in MOTION_KEYS or (key in _SHORTCUTS and is_shortcut(held)):
        return ((key, modifiers_in(held)),)
    return ()


def checked_edits(label: str, given: Any) -> tuple[Edit, ...]:
    edits = tuple((name, detail) for name, detail in given)
    for name, detail in edits:
        is_known = name in ("type", *MOTION_KEYS, *_SHORTCUTS, *POINTING) and type(detail) is str
        if not is_known or (name in POINTING and not re.fullmatch(r"\d{1,20} \d{1,9}", detail)):
            raise InvalidValueError(f"{label} has an unknown edit {(name, detail)!r:.60}")
    return edits
