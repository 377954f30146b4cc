"""Notices when files are saved, by comparing their times and sizes.

Only the given files are looked at, so it makes no difference what else happens in their folders.
"""

from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from ...play.assets import stamp

_LOOK_EVERY = 0.1  # seconds
_BUDGET = 0.001  # seconds of one frame; a game with many files takes several frames to check
_QUIET = 0.15  # seconds without a write, since an editor may save in several
_PATIENCE = 1.0  # seconds that a saved file waits for others that are still being written


class _Writes(NamedTuple):
    first: float
    last: float


class Watcher:
    def __init__(self) -> None:
        self._stamps: dict[Path, tuple[int, ...]] = {}
        self._writes: dict[Path, _Writes] = {}
        self._unchecked: list[Path] = []
        self._next_round = 0.0

    def watch(self, path: Path) -> None:
        """It need not exist yet."""
        if path not in self._stamps:
            self.accept(path)

    def accept(self, path: Path) -> None:
        """Watch it, and take it for unchanged as it is now."""
        self._stamps[path] = stamp(path)
        self._writes.pop(path, None)

    def saved(self) -> set[Path]:
        """The files that have changed and then come to rest, since the last call."""
        now = perf_counter()
        if not self._unchecked and now >= self._next_round:
            self._unchecked, self._next_round = [*self._stamps], now + _LOOK_EVERY
        for path in [*self._writes]:
            self._check(path, now)
        while self._unchecked:
            self._check(self._unchecked.pop(), now)
            if perf_counter() > now + _BUDGET:
                break
        done = {path for path, writes in self._writes.items() if now > writes.last + _QUIET}
        if any(now < self._writes[path].first + _PATIENCE for path in self._writes.keys() - done):
            return set()
        for path in done:
            del self._writes[path]
        return {path for path in done if self._stamps[path]}

    def _check(self, path: Path, now: float) -> None:
        if (current := stamp(path)) != self._stamps[path]:
            self._stamps[path] = current
            self._writes[path] = _Writes(self._writes.get(path, (now,))[0], now)
