"""Patterns of file names, and the files on the disk that fit them.

A pattern is a path with forward slashes. Its wildcards are control characters, which no name of a
file has.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from ...play.assets import folded
from .errors import ExportError

UNKNOWN = "\x01"
"""A value that the code does not show."""
FILLED = "\x02"
"""Such a value inside a longer string, where it may also be a number or a letter."""
ANY, ONE, DEEP = "\x03", "\x04", "\x05"
"""A glob's `*`, `?` and `**`."""
ELSEWHERE = "\x06"
"""A folder of the player's, such as their home."""

MAX_ENTRIES = 500_000
"""Files and folders that are looked at."""
_WILDCARD = re.compile("([\x00-\x06])")
_NUMBER_OR_LETTER = re.compile(r"-?\d{1,4}|\w")
_TELLING = 3
"""A name with this many letters written out is taken to match no file by chance."""


def literal_part(pattern: str) -> str:
    return _WILDCARD.sub("", pattern)


def from_glob(glob: str) -> str:
    return re.sub(r"\?|\[[^\]/]+\]", ONE, glob).replace("**/", f"{DEEP}/").replace("*", ANY)


def is_telling(name: str) -> bool:
    """Whether a pattern for one name says enough, apart from its suffix."""
    return sum(map(str.isalpha, os.path.splitext(name)[0])) >= _TELLING


def fits(pattern: str, name: str, words: Collection[str] | None, fold: bool = True) -> bool:
    """Whether a pattern with no slash matches a name.

    With `words`, an unknown part must be one of those, or else a short number or a letter where it
    is `FILLED`. Otherwise `f"{name}.png"` would match every picture in its folder.
    """
    pattern, name = (folded(pattern), folded(name)) if fold else (pattern, name)

    def stands_for(wildcard: str, text: str) -> bool:
        if wildcard == ONE:
            return len(text) == 1
        if words is None or wildcard == ANY or not text or folded(text) in words:
            return True
        return wildcard == FILLED and bool(_NUMBER_OR_LETTER.fullmatch(text))

    ends = {0}  # how much of the name the pattern so far can match
    for piece in filter(None, _WILDCARD.split(pattern)):
        if literal_part(piece):
            ends = {end + len(piece) for end in ends if name.startswith(piece, end)}
        else:
            spans = ((start, end) for start in ends for end in range(start, len(name) + 1))
            ends = {end for start, end in spans if stands_for(piece, name[start:end])}
    return len(name) in ends


class Listing(NamedTuple):
    folders: list[Path]
    files: list[Path]
    by_name: dict[str, list[Path]]
    """Each file under its folded name, with and without its suffix."""

    def candidates(self, pattern: str) -> list[Path]:
        """The files that could fit a pattern for one name. It is quick, and `fits` decides."""
        if pattern == literal_part(pattern):
            return self.by_name.get(folded(pattern), [])
        longest = max(_WILDCARD.split(folded(pattern))[::2], key=len)
        found = (paths for name, paths in self.by_name.items() if longest in name)
        return [*dict.fromkeys(path for paths in found for path in paths)]


class Disk:
    """Lists each folder once, and follows patterns through them."""

    def __init__(self, may_enter: Callable[[Path], bool]) -> None:
        """`may_enter` says whether a wildcard may lead into a folder."""
        self._may_enter = may_enter
        self._listings: dict[Path, Listing] = {}
        self._entries = 0

    def listing(self, folder: Path) -> Listing:
        if folder not in self._listings:
            self._listings[folder] = listing = Listing([], [], {})
            for name in sorted(os.listdir(folder)) if os.access(folder, os.R_OK) else ():
                if os.path.isdir(path := folder / name):
                    listing.folders.append(path)
                elif os.path.isfile(path):
                    listing.files.append(path)
                    for key in {folded(name), folded(path.stem)}:
                        listing.by_name.setdefault(key, []).append(path)
            self._entries += len(listing.folders) + len(listing.files)
            if self._entries > MAX_ENTRIES:
                raise ExportError(f"the game's paths lead to over {MAX_ENTRIES:,} files: {folder}")
        return self._listings[folder]

    def folders(
        self, start: Path, parts: list[str], words: Collection[str], fold: bool = True
    ) -> Iterator[tuple[Path, bool]]:
        """The folders that `parts` lead to, each with whether the pattern spells out its own.

        `art/` and `art/*/` do, and `*/` does not: that may be any folder of the author's.
        """
        found = [(start, False)]
        for part in parts:
            found = [
                (inner, part != ".." and (is_spelled or part == literal_part(part)))
                for folder, is_spelled in found
                for inner in self._step(folder, part, None if is_spelled else words, fold)
            ]
        return iter(found)

    def _step(
        self, folder: Path, part: str, words: Collection[str] | None, fold: bool
    ) -> Iterator[Path]:
        if part == "..":
            yield folder.parent
        elif part == DEEP:
            yield from self.tree(folder)
        else:
            words = None if is_telling(part) else words
            for inner in self.listing(folder).folders:
                if fits(part, inner.name, words, fold) and (
                    part == literal_part(part) or self._may_enter(inner)
                ):
                    yield inner

    def tree(self, folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
        """A folder and all those below it. A link that leads back up is not followed."""
        yield folder
        above = (*above, folder.resolve())
        for inner in self.listing(folder).folders:
            real = inner.resolve()
            if not any(one.is_relative_to(real) for one in above) and self._may_enter(inner):
                yield from self.tree(inner, above)
