"""Passes typing to the text field that has the focus."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..input.controls import TYPING_KEYS
from .keys import Keys
from .widgets import TextField, change

if TYPE_CHECKING:
    from ...world import World

_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 "


def type_into(world: World, field: TextField, keys: Keys) -> None:
    fired, cut = keys.fired, max(len(field.value) - field._after_caret, 0)
    before, after = field.value[:cut], field.value[cut:]
    typed = "".join(filter(str.isprintable, world.input.text)) + "A" * fired(("pad_y",), False)
    keys.claim((*TYPING_KEYS, "text"))
    before += typed[: max(field.limit - len(field.value), 0)]
    before = before[: len(before) - fired(("backspace", "pad_x"))]
    after = after[fired(("delete",)) :]
    if (turn := fired(("pad_right_shoulder",)) - fired(("pad_left_shoulder",))) and before:
        before = before[:-1] + _LETTERS[(_LETTERS.find(before[-1].upper()) + turn) % len(_LETTERS)]
    text, home, end = before + after, fired(("home",)), fired(("end",))
    back = fired(("left", "pad_left", "stick_left")) - fired(("right", "pad_right", "stick_right"))
    remaining = len(text) if home else 0 if end else min(max(len(after) + back, 0), len(text))
    if remaining != field._after_caret:
        field._after_caret = remaining
    change(world, field, text)
