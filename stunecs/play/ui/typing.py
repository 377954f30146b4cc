"""Passes typing to the text field that has the focus."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..input.controls import TYPING_KEYS
from ..input.edits import MOTION_KEYS, POINTING, Edit, modifiers_in
from ..input.frames import InputFrame
from ..input.routing import frame_of
from .editing import Line, edited
from .focus import Focus
from .keys import Keys
from .layout import layouts_of
from .widgets import TextField, change, shown_value

if TYPE_CHECKING:
    from ...world import World

_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 "
"""What a pad's shoulders turn through."""
_CONTROLS = {
    **{key: (key,) for key in MOTION_KEYS},
    "backspace": ("backspace", "pad_x"),
    **{way: (way, f"pad_{way}", f"stick_{way}") for way in ("left", "right")},
}


def line_of(field: TextField) -> Line:
    """The caret counts from the end, so that it stays there when the game sets the value."""
    text = shown_value(field)
    caret = len(text) - field._after_caret
    return Line.at(text, caret, caret + field._selected)


def selection_in(world: World) -> str | None:
    """What is selected in the field that has the focus, or None if no field has."""
    if layouts_of(world) is None or not world.has(entity := Focus.of(world).focused, TextField):
        return None
    return line_of(world.get(entity, TextField)).selection


def type_into(world: World, entity: int, field: TextField, keys: Keys) -> None:
    keys.claim((*TYPING_KEYS, "text"))
    edits = _edits(frame_of(world.input), keys)
    turn = keys.fired(("pad_right_shoulder",)) - keys.fired(("pad_left_shoulder",))
    if not (edits or turn):
        return
    line = line_of(field)
    for name, detail in edits:
        if name not in POINTING or detail.startswith(f"{entity} "):
            line = edited(line, (name, detail), field.limit)
    text, caret, anchor = line
    if turn and caret:
        letter = _LETTERS[(_LETTERS.find(text[caret - 1].upper()) + turn) % len(_LETTERS)]
        text = text[: caret - 1] + letter + text[caret:]
    field._after_caret, field._selected = len(text) - caret, anchor - caret
    if text != line_of(field).text:
        change(world, field, text)


def _edits(frame: InputFrame, keys: Keys) -> list[Edit]:
    """The frame's own, and then what is not among them: a key that repeats, and the pad.

    A frame of release 0.2.0 has none of its own, so its text comes first and then its keys.
    """
    edits = [*frame.edits] or [("type", frame.text)] * bool(frame.text)
    edits += [("type", "A")] * keys.fired(("pad_y",), False)
    for key, names in _CONTROLS.items():
        if keys.fired(names) and all(name != key for name, _ in frame.edits):
            edits.append((key, modifiers_in(dict(frame.strengths))))
    return edits
