"""Editing one line of text. It knows no world, font or clipboard, so it replays anywhere."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from ..graphics.segmentation import cluster_bounds, is_right_to_left, word_bounds
from ..input.edits import POINTING, Edit, is_shortcut, printable


class Line(NamedTuple):
    """The selection runs between the `caret` and the `anchor`, which count code points."""

    text: str
    caret: int
    anchor: int

    @classmethod
    def at(cls, text: str, caret: int, anchor: int) -> Line:
        """With both moved onto the text, and out of the middle of any character."""
        bounds = cluster_bounds(text)
        return cls(text, _next(bounds, caret - 1), _next(bounds, anchor - 1))

    @property
    def span(self) -> tuple[int, int]:
        return min(self.caret, self.anchor), max(self.caret, self.anchor)

    @property
    def selection(self) -> str:
        return self.text[slice(*self.span)]


def edited(line: Line, edit: Edit, limit: int) -> Line:
    """What the edit makes of the line, which grows to at most `limit` code points."""
    name, detail = edit
    if name == "type":
        return _typed(line, printable(detail), limit)
    if name in POINTING:
        return _pointed(line, name, int(detail.split()[1]))
    text, modifiers = line.text, detail.split()
    if name == "a":
        return Line(text, len(text), 0)
    if name == "x" or (name in ("backspace", "delete") and line.selection):
        return _replaced(line, "")
    is_forward = name in ("delete", "end", "right")
    if name in ("left", "right") and is_right_to_left(text):
        is_forward = not is_forward
    if name in ("home", "end") or "meta" in modifiers:
        caret = len(text) * is_forward
    elif is_shortcut(modifiers) or "alt" in modifiers:
        caret = _past_word(text, line.caret, is_forward)
    elif line.selection and "shift" not in modifiers:
        caret = line.span[is_forward]
    else:
        caret = (_next if is_forward else _previous)(cluster_bounds(text), line.caret)
    if name in ("backspace", "delete"):
        return _replaced(Line(text, caret, line.caret), "")
    return Line.at(text, caret, line.anchor if "shift" in modifiers else caret)


def _typed(line: Line, typed: str, limit: int) -> Line:
    """What does not fit is left out, in whole characters."""
    room = max(limit - len(line.text) + len(line.selection), 0)
    if len(typed) > room:
        typed = typed[: _previous(cluster_bounds(typed[: room + 1]), room + 1)]
    return _replaced(line, typed) if typed else line


def _replaced(line: Line, new: str) -> Line:
    start, stop = line.span
    return Line.at(line.text[:start] + new + line.text[stop:], start + len(new), start + len(new))


def _pointed(line: Line, how: str, place: int) -> Line:
    if how != "point_twice":
        return Line.at(line.text, place, line.anchor if how == "drag" else place)
    words = word_bounds(line.text)
    stop = _next(words, place)
    return Line.at(line.text, stop, _previous(words, stop))


def _past_word(text: str, place: int, is_forward: bool) -> int:
    """Past any spaces and punctuation, and then past one word."""
    words = word_bounds(text)
    while True:
        start, place = place, (_next if is_forward else _previous)(words, place)
        if place == start or any(map(str.isalnum, text[min(start, place) : max(start, place)])):
            return place


def _next(bounds: Sequence[int], place: int) -> int:
    return bounds[min(bisect_right(bounds, place), len(bounds) - 1)]


def _previous(bounds: Sequence[int], place: int) -> int:
    return bounds[max(bisect_left(bounds, place) - 1, 0)]
