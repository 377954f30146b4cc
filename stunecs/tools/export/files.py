"""Which files go along with a game's code, in every kind of export.

A file goes if the code names it or could name it by a pattern, if a packed file refers to it, or
if it is media or a level in an asset folder. Keys, backups and what lies outside never go.
"""

from __future__ import annotations

import os
import posixpath
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ...play.assets import SUFFIXES, folded, locate, subfolders
from ...play.graphics import aseprite
from . import kinds, references
from .errors import refuse
from .game import Game, Module, shown
from .mentions import Mention, Strings, Use
from .patterns import ANY, ELSEWHERE, FILLED, UNKNOWN, Disk, fits, is_telling, literal_part

MAX_FILES = 20_000
MAX_BYTES = 2**30

_CODE = (".py", ".pyw", ".pyc")
_ASSET_FOLDERS = sorted({folder for kind in SUFFIXES for folder in subfolders(kind)})
_MOST_SHOWN = 10


def files_of(game: Game) -> list[Path]:
    """Its modules, and then its assets. Prints a note on each file that it might miss."""
    packing = Packing({game: game.modules})
    refuse(f"{game.name} cannot be packed", packing.problems)
    for note in packing.notes:
        print(f"note: {note}", file=sys.stderr)
    return [*sorted(module.path for module in game.modules), *sorted(packing.files)]


def print_files(game: Game, files: list[Path]) -> None:
    print(f"Packed from {game.root}:")
    for path in files:
        print(f"{path.stat().st_size / 1000:10,.1f} kB  {path.relative_to(game.root).as_posix()}")


class Claim(NamedTuple):
    """Why a file is wanted."""

    place: str = ""
    """The line that asks for it. Empty if it merely lies in a folder that goes along."""
    is_named: bool = False
    """Whether its name is written out, and not only matched by a wildcard."""
    is_level: bool = False


class Packing:
    """Chooses the files for the modules of one program, which may come from several folders."""

    def __init__(self, parts: Mapping[Game, Sequence[Module]]) -> None:
        self.files: dict[Path, Game] = {}
        self.problems: list[str] = []
        """What the game needs and cannot have."""
        self._games = sorted(parts, key=lambda game: -len(game.root.parts))
        self._left: dict[Path, str] = {}
        self._waiting: list[Path] = []
        self._disk = Disk(self._may_enter)
        modules = [module for game in parts for module in parts[game]]
        entries = [game.entry for game in parts]
        # stunecs looks for a file beside the module that asks for it, and beside the main one.
        self._homes = [*{m.path.parent: None for m in modules if m.has_code or m in entries}]
        self._asset_folders = [
            folder
            for home in self._homes
            for name in _ASSET_FOLDERS
            for folder, _ in self._disk.folders(home, name.split("/"), ())
        ]
        strings = Strings(modules)
        self._words, mentions = strings.words, [*strings.mentions()]
        self._whole_strings = {folded(mention.pattern) for mention in mentions}

        self._check_code(modules)
        self._add_asset_folders()
        for mention in mentions:
            self._add_mentioned(mention)
        for file in self._waiting:
            self._add_referred_to(file)
        if len(self.files) > MAX_FILES or sum(p.stat().st_size for p in self.files) > MAX_BYTES:
            self.problems.append(f"it has over {MAX_FILES:,} files or {MAX_BYTES >> 20} MB")

    @property
    def notes(self) -> list[str]:
        """On the files that stay behind, though the author may expect them to go."""
        left = {path: note for path, note in self._left.items() if path not in self.files}
        loose = (file for home in self._homes for file in self._disk.listing(home).files)
        unnamed = [
            shown(path)
            for path in dict.fromkeys([*filter(kinds.is_media, loose), *self._in_asset_folders()])
            if not (path in self.files or path in left or _is_code_or_hidden(path))
        ]
        notes = [*left.values()]
        if unnamed:
            more = len(unnamed) - _MOST_SHOWN
            names = ", ".join(unnamed[:_MOST_SHOWN]) + f" and {more:,} more" * (more > 0)
            notes.append(f"the game does not name these, so they stay behind: {names}")
        return notes

    def _check_code(self, modules: list[Module]) -> None:
        for path in (module.path for module in modules):
            if (game := self._game_of(path)) and not game.real_way_to(path):
                self.problems.append(_leads_out(path, game))
            elif line := kinds.line_of_key(path):
                self.problems.append(f"{shown(path)}:{line}: players could read this key")

    def _game_of(self, path: Path) -> Game | None:
        return next((game for game in self._games if path.is_relative_to(game.root)), None)

    def _may_enter(self, folder: Path) -> bool:
        if folder.name.startswith(".") or not (game := self._game_of(folder)):
            return False
        if not game.real_way_to(folder):
            self._left[folder] = _leads_out(folder, game)
            return False
        if kinds.is_backup_folder(folder.name):
            self._left[folder] = f"{shown(folder)} stays behind: it looks like a backup"
            return False
        return not kinds.is_foreign(folder)

    def _add(self, path: Path, claim: Claim) -> None:
        if path in self.files or path.suffix.lower() in _CODE:
            return
        place = f"{claim.place}: " * bool(claim.place)
        if not (game := self._game_of(path)):
            self._left[path] = f"{place}{path} lies outside {self._games[-1].root}; move it in"
            if claim.is_named:
                self.problems.append(self._left[path])
            return
        way, real_way = path.relative_to(game.root), game.real_way_to(path)
        if any(kinds.is_foreign(game.root / folder) for folder in way.parents[:-1]):
            return
        if path.name.startswith(".") and not claim.is_named:
            return
        if real_way is None:
            if claim.place:
                self.problems.append(place + _leads_out(path, game))
            self._left[path] = _leads_out(path, game)
            return
        for one in dict.fromkeys([way, real_way]):
            why = kinds.why_private(
                game.root, one, is_named=claim.is_named, is_level=claim.is_level
            )
            if why:
                self._left.setdefault(path, f"{place}{shown(path)} stays behind: {why}")
                return
        # A save is the author's own progress, unless it has been put among the assets.
        if not kinds.is_save(path) or any(map(path.is_relative_to, self._asset_folders)):
            self.files[path] = game
            self._waiting.append(path)

    def _in_asset_folders(self) -> Iterator[Path]:
        for top in filter(self._may_enter, self._asset_folders):
            for folder in self._disk.tree(top):
                yield from self._disk.listing(folder).files

    def _add_asset_folders(self) -> None:
        for_levels = [folder for folder in self._asset_folders if folded(folder.name) == "levels"]
        for path in self._in_asset_folders():
            is_level = path.suffix.lower() in kinds.PLAIN and (
                any(map(path.is_relative_to, for_levels)) or kinds.is_level_or_atlas(path)
            )
            if is_level or kinds.is_media(path) or kinds.is_licence(path):
                self._add(path, Claim())

    def _add_referred_to(self, file: Path) -> None:
        text = references.text_in(file)
        for path, line in references.linked_files(file, text):
            self._add(path, Claim(f"{shown(file)}:{line}", is_named=True))
        for value in references.values_in(file, text):
            if "/" not in value:
                listings = map(self._disk.listing, [*self._homes, *self._asset_folders])
                found = [path for one in listings for path in one.by_name.get(folded(value), ())]
            elif value.lower().endswith(kinds.MEDIA) and not value.startswith(("/", "..")):
                found = [*filter(None, [locate(self._homes, [value])])]
            else:
                continue
            for path in filter(kinds.is_media, found):
                self._add(Path(os.path.normpath(path)), Claim(shown(file), is_named=True))

    def _add_mentioned(self, mention: Mention) -> None:
        pattern, use, place = mention
        if not pattern or ELSEWHERE in pattern or "\n" in pattern:
            return
        if use in (Use.OTHER, Use.ASSIGNED) and not any(map(str.isalpha, pattern)):
            pattern = pattern.replace(FILLED, UNKNOWN)  # such as f"{score}", which is for the HUD
        is_named = pattern == literal_part(pattern)
        found = [*self._matches(pattern, use)]
        if use is Use.READ and found:
            spelled_alike = [*self._matches(pattern, use, fold=False)]
            for path in () if is_named and spelled_alike else sorted({*found} - {*spelled_alike}):
                self.problems.append(
                    f"{place}: {shown(path)} differs in letter case from the name here, so Python "
                    "would not find it in a browser or on Linux; make the two alike"
                )
            found = spelled_alike
        for path in found:
            is_known = is_named or not self._words.isdisjoint(map(folded, (path.stem, path.name)))
            self._add(path, Claim(place, is_known, is_level=is_known and use is Use.LEVEL))
        if is_named and "/" in pattern and use is not Use.ASSIGNED:
            self._add_whole_folder(pattern)

    def _add_whole_folder(self, pattern: str) -> None:
        """A folder's path that is handed on may lead to any file in it."""
        for start, parts in self._starts(pattern):
            for top, is_spelled in self._disk.folders(start, parts, ()):
                if is_spelled and not self._is_home_or_above(top) and self._may_enter(top):
                    for folder in self._disk.tree(top):
                        for path in self._disk.listing(folder).files:
                            self._add(path, Claim())

    def _is_home_or_above(self, folder: Path) -> bool:
        return any(home.is_relative_to(folder) for home in self._homes)

    def _starts(self, pattern: str) -> Iterator[tuple[Path, list[str]]]:
        """Each folder that the pattern may start from, with its parts from there on."""
        path = Path(posixpath.normpath(pattern))
        if path.is_absolute():
            for folder in (path, *path.parents):
                if self._is_home_or_above(folder):
                    yield folder, [*path.relative_to(folder).parts]
                    return
        else:
            yield from ((home, [*path.parts]) for home in self._homes)

    def _matches(self, pattern: str, use: Use, fold: bool = True) -> Iterator[Path]:
        starts = [*self._starts(pattern)]
        if use is not Use.READ and not Path(pattern).is_absolute():
            parts = [*Path(posixpath.normpath(pattern)).parts]
            starts += [(folder, parts) for folder in self._asset_folders]
        for start, parts in starts:
            if not parts:
                continue
            *way, name = parts
            for folder, is_spelled in self._disk.folders(start, way, self._words, fold):
                is_own = is_spelled and not self._is_home_or_above(folder)
                is_open = is_own and name[0] in (UNKNOWN, FILLED)  # which may hold subfolders
                for inner in self._disk.tree(folder) if is_open else [folder]:
                    found = self._files_like(inner, name, use, is_own, fold)
                    if Path(pattern).is_absolute() and not self._game_of(inner):
                        # It is on the player's machine, unless it is a picture or the like.
                        found = filter(kinds.is_media, found)
                    yield from found

    def _files_like(
        self, folder: Path, name: str, use: Use, is_own: bool, fold: bool
    ) -> Iterator[Path]:
        """`is_own` says that the code spells out this folder, which is then there for the game."""
        listing, is_named = self._disk.listing(folder), name == literal_part(name)
        words = None if is_own or is_telling(name) else self._words
        has_suffix = bool(literal_part(os.path.splitext(name)[1])[1:])
        for path in listing.candidates(name):
            suffix = path.suffix.lower()
            if fits(name, path.name, words, fold):
                if name in (ANY, f"{ANY}.{ANY}") and not is_own:
                    # Code that lists its own folder picks files by a suffix that it has written.
                    is_meant = not self._whole_strings.isdisjoint(
                        [suffix or "/", suffix[1:] or "/"]
                    )
                elif use is Use.LEVEL and not (has_suffix or is_named):
                    is_meant = _could_be_level(path)
                else:
                    is_meant = has_suffix or is_own or use is Use.READ or kinds.is_media(path)
            elif use is not Use.READ and fits(name, path.stem, words):  # stunecs adds the suffix
                is_level = use is Use.LEVEL and suffix in kinds.PLAIN
                is_meant = kinds.is_media(path) or (
                    is_level and (is_named or _could_be_level(path))
                )
                if use is Use.LEVEL and suffix in aseprite.SUFFIXES:
                    # The artist's own file goes only if nothing that was exported from it is there.
                    names = [path.stem + one for one in SUFFIXES["atlas"]]
                    is_meant = locate([folder], names) == path
            else:
                continue
            if is_meant:
                yield path


def _could_be_level(path: Path) -> bool:
    return path.suffix.lower() in (".txt", *kinds.EDITORS) or kinds.is_level_or_atlas(path)


def _is_code_or_hidden(path: Path) -> bool:
    return path.suffix.lower() in _CODE or path.name.startswith(".")


def _leads_out(path: Path, game: Game) -> str:
    return f"{shown(path)} is reached by a link that leads out of {game.folder}; copy it in"
