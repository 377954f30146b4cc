"""Live reload: what `stunecs play` does when a game's files are saved."""

from __future__ import annotations

import importlib
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from ...ecs.errors import StunecsError
from ...play import assets
from ...play.replays import built, seeded
from ...view.desktop.fonts import forget_fonts
from ...view.glyphs import forget_glyphs
from ...world import World
from .. import catalogue
from .modules import OwnModules
from .pictures import refresh_pictures
from .trials import Trials, contents, files_asked_for, restart, same_chance, scenes_of, trials_of
from .watcher import Watcher

_SEEK_EVERY = 0.5  # seconds between searches for a file that was missing
_AGAIN = ", and started again"


class Before(NamedTuple):
    """What the code from before an edit makes."""

    beginning: bytes
    trials: Trials


class LiveGame:
    """Builds a game from its source as that is now, and watches the files that it uses."""

    def __init__(self, name: str) -> None:
        assets.forget_names()
        self._name, self._modules = name, OwnModules(catalogue.source_of(name))
        self._build = catalogue.builder(name)
        self._watcher, self._module_count, self._next_search = Watcher(), 0, 0.0
        self._unloaded: set[Path] = set()
        """Files that were saved, but whose reload has failed."""
        self._watch_new_files()

    def build(self) -> World:
        with self._newest_code() if self._unloaded else nullcontext():
            world = built(self._build)
        self._watch_new_files()
        return world

    def changes(self) -> set[Path]:
        """The files that have been saved since the last call."""
        self._watch_new_files()
        changed = self._watcher.saved()
        if assets.MISSING and perf_counter() > self._next_search:
            self._next_search = perf_counter() + _SEEK_EVERY
            if path := assets.locate(*assets.MISSING):
                assets.MISSING.clear()
                changed.add(path)
        return changed

    def _watch_new_files(self) -> None:
        if len(sys.modules) != self._module_count:
            self._module_count = len(sys.modules)
            for path in self._modules.files():
                self._watcher.watch(path)
        while assets.FOUND:
            # A level that was just read shows as it is, also if the game has written it itself.
            is_level = assets.kind_of(path := assets.FOUND.pop()) == "level"
            (self._watcher.accept if is_level else self._watcher.watch)(path)

    @contextmanager
    def _newest_code(self) -> Iterator[None]:
        """Imports the game again. If that or the block fails, the old code stays in force."""
        old_build = self._build
        with self._modules.forgotten(self._unloaded) as names:
            try:
                self._build = catalogue.builder(self._name)
                self._import_the_rest(names)
                yield
            except BaseException as error:
                self._build = old_build
                for path in self._modules.files() | self._modules.files_to_blame(error):
                    self._watcher.watch(path)
                raise
        self._unloaded, self._module_count = set(), 0

    def _import_the_rest(self, names: list[str]) -> None:
        """The kept state may refer to modules that the game imported only in play."""
        for name in names:
            try:
                importlib.import_module(name)
            except Exception as error:
                # One that was not edited fails because the game has done away with it.
                if self._modules.files_to_blame(error) & self._unloaded:
                    raise

    def reload(self, world: World, changed: set[Path]) -> tuple[World, str]:
        """The world to go on with, and a word for its author. An error leaves `world` intact."""
        assets.forget_names()
        notice = "Reloaded " + ", ".join(sorted(path.name for path in changed))
        changed = changed | self._unloaded
        if (kinds := {*map(assets.kind_of, changed)}) != {"source"}:  # a font's page is an image
            forget_fonts()
            forget_glyphs()
        if not self._unloaded and kinds <= {"image", "sound"}:
            refresh_pictures(world, changed)
            return world, notice
        self._unloaded = changed
        with tempfile.TemporaryDirectory() as folder, ExitStack() as on_error:
            state = Path(folder, "state")
            before = self._before(world, state)
            with self._newest_code():
                with seeded(world), same_chance(), files_asked_for() as first_files:
                    fresh = on_error.enter_context(built(self._build))
                if isinstance(before, str):
                    outcome = f"{_AGAIN}: {before}"
                else:
                    outcome = _carry_on(fresh, state, before, changed, first_files)
                refresh_pictures(fresh, changed)
            on_error.pop_all()
        return fresh, notice + outcome

    def _before(self, world: World, state: Path) -> Before | str:
        """Saves the world as `state` and tries the old code, or says why that cannot be done."""
        try:
            world.save(state)
            with seeded(world), same_chance():
                new_game = built(self._build)
            with new_game:
                beginning = contents(new_game)
                return Before(beginning, trials_of(new_game, state))
        except Exception as error:
            return str(error)


def _carry_on(
    fresh: World, state: Path, before: Before, changed: set[Path], first_files: set[Path]
) -> str:
    """Brings a new game as near to `state` as lets the edit show. Returns words for how near.

    `first_files` are those that building it has read.
    """
    try:
        if contents(fresh) != before.beginning:
            return _AGAIN
        now = trials_of(fresh, state)
    except StunecsError as error:
        return f"{_AGAIN}: {error}"
    levels = {path for path in changed if assets.kind_of(path) == "level"}
    pairs = enumerate(zip(before.trials.restarts, now.restarts, strict=True))
    edited = [n for n, (old, new) in pairs if old.contents != new.contents or new.files & levels]
    if not edited:
        if now.from_scratch.contents != before.trials.from_scratch.contents:
            return _AGAIN
        # A scene whose setup has raised leaves no scene at all.
        has_lost_scene = not now.restarts and any(not one.pushed for one in scenes_of(fresh))
        if has_lost_scene or levels & first_files or (levels and not now.restarts):
            return _AGAIN
        edited = [len(now.restarts) - 1] if levels else []
    fresh.load(state)
    if not edited:
        return ""
    restart(fresh, edited[0])
    return ", and started the scene again"
