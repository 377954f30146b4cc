"""What a game has read from the player's files, so that a replay can be given the same.

Each thing has a key. `settings/NAME` is a dictionary of codes, `slots/NAME` is each slot's time by
its name, and `save/HASH` is the bytes of a file, or None if it could not be read.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from ...ecs.checks import finite, instance
from ...history.container import Arrays, natural, require, text

_UNKNOWN = object()


class Moment(NamedTuple):
    step: int
    """Counted from 1, and 0 while the world is being built."""
    writes: int = 0
    """How many saves the game had written or deleted in that step."""


class Entry(NamedTuple):
    moment: Moment
    key: str
    value: Any


class Journal:
    """The recording side. It notes only what a replay would not know by itself."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.known: dict[str, Any] = {}

    def note(self, moment: Moment, key: str, value: Any) -> None:
        known = self.known.get(key, _UNKNOWN)
        # While the world is built, it must find what it found at first.
        if known is not value and known != value and (moment.step or known is _UNKNOWN):
            self.entries.append(Entry(moment, key, value))
            self.known[key] = value

    def forget_after(self, step: int) -> None:
        """For when the world has been rewound, and the player's files have not."""
        self.entries = [entry for entry in self.entries if entry.moment.step <= step]
        self.known = {}


class Sandbox:
    """Stands in for the player's files: it takes the writes of a fork or a replay.

    A replay's has the `entries` of a journal. One recorded by 0.2.0 has only its `settings`.
    """

    def __init__(self, entries: Sequence[Entry] = (), settings: Any = None) -> None:
        self.known: dict[str, Any] = {}
        self.settings = settings or {}
        self.news: set[str] = set()
        """The keys whose recorded values the world has yet to take."""
        self._entries, self._next, self._step = entries, 0, 0
        self._past: list[tuple[int, int, dict[str, Any]]] = []
        """A step, `_next` and `known` for each change, since a replay may be rewound."""
        self.advance(Moment(0))

    def advance(self, moment: Moment) -> None:
        """Learn what had been read by that moment."""
        while self._next < len(self._entries) and self._entries[self._next].moment <= moment:
            _, key, value = self._entries[self._next]
            self.known[key] = value
            self.news.add(key)
            self._next += 1

    def begin_step(self, step: int) -> None:
        place = bisect_right(self._past, step, key=itemgetter(0))
        if step != self._step + 1 and place:
            _, self._next, known = self._past[place - 1]
            self.known, self.news = dict(known), {*known}
        self._step = step
        self.advance(Moment(step))

    def remember(self, settings: dict[str, Any]) -> None:
        """Call it once the step that has begun has its `settings`."""
        state = self._next, self.known | settings
        if not self._past or (self._past[-1][0] < self._step and self._past[-1][1:] != state):
            self._past.append((self._step, *state))


def write_entries(entries: Iterable[Entry], arrays: Arrays) -> list[dict[str, Any]]:
    return [
        {
            **moment._asdict(),
            "key": key,
            "value": arrays.add(np.frombuffer(value, np.uint8)) if type(value) is bytes else value,
        }
        for moment, key, value in entries
    ]


def read_entries(codes: Any, arrays: Arrays) -> list[Entry]:
    entries = []
    for code in codes:
        key, value = text(code["key"]), code["value"]
        if key.startswith("save/"):
            value = None if value is None else arrays.get(value).tobytes()
        elif key.startswith("slots/"):
            value = {name: finite(key, time) for name, time in value.items()}
        else:
            instance(dict)(key, value)
        entries.append(Entry(Moment(natural(code["step"]), natural(code["writes"])), key, value))
    moments = [entry.moment for entry in entries]
    require(moments == sorted(moments), "the order of what was stored")
    return entries
