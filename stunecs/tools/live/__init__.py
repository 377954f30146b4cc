"""Live reload: what `stunecs play` does when a game's files are saved."""

from __future__ import annotations

import importlib.util
import sys
import tempfile
import warnings
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import Any

from ...ecs.errors import StunecsError
from ...history import saves
from ...play import assets
from ...play.graphics.looks import Look
from ...play.graphics.sprites import Sprite, refreshed
from ...play.graphics.tiles import TileLayer
from ...play.replays import built, seeded
from ...world import World
from .. import catalogue

_QUIET = 0.15  # seconds without a write, since an editor may save in several
_LOOK_EVERY = 0.5


class LiveGame:
    """Builds a game from its source as that is now, and watches the files that it uses."""

    def __init__(self, name: str) -> None:
        self._name, self._build = name, catalogue.builder(name)
        _, file, root = catalogue.source_of(name)
        # All of its package, or else the folder of its script.
        top = root / file.relative_to(root).parts[0]
        self._source = file.resolve()
        self._home = self._source.parent if top == file else top.resolve()
        self._observer: Any = None
        self._folders: set[Path] = set()
        self._stamps: dict[Path, Any] = {self._source: assets.stamp(self._source)}
        self._stirred: float | None = None
        self._next_look = perf_counter() + _LOOK_EVERY
        self._is_stale = False

    def build(self) -> World:
        if self._is_stale:
            self._import_again()
        return built(self._build)

    def close(self) -> None:
        if self._observer:
            self._observer.stop()

    def dispatch(self, event: Any) -> None:
        """Called by watchdog, on its own thread."""
        if event.event_type not in ("opened", "closed_no_write"):
            self._stirred = perf_counter()

    def changes(self) -> set[Path]:
        """The files that have been saved since the last call."""
        now = perf_counter()
        if now > self._next_look:
            self._next_look = now + _LOOK_EVERY
            self._watch({*self._modules().values(), *assets.FOUND})
        if self._stirred is None or now < self._stirred + _QUIET:
            return set()
        self._stirred, before = None, self._stamps
        self._stamps = {path: assets.stamp(path) for path in before}
        return {path for path, stamp in self._stamps.items() if stamp and stamp != before[path]}

    def _watch(self, files: set[Path]) -> None:
        from watchdog.observers import Observer

        for path in files - self._stamps.keys():
            self._stamps[path] = assets.stamp(path)
        for folder in {path.parent for path in self._stamps} - self._folders:
            self._folders.add(folder)
            self._stirred = perf_counter()
            try:
                if self._observer is None:
                    self._observer = Observer()
                    self._observer.start()
                self._observer.schedule(self, str(folder))
            except OSError as error:
                warnings.warn(f"edits in {folder} will not show: {error}", stacklevel=1)

    def _modules(self) -> dict[str, Path]:
        """The game's own: those in its folder, but not in a package that is installed there."""
        home, found = self._home, {}
        for name, module in [*sys.modules.items()]:
            file = getattr(module, "__dict__", {}).get("__file__") or ""
            is_ours = name.partition(".")[0] == "stunecs" and not name.startswith("stunecs.games.")
            if (
                file.startswith(str(home))
                and "site-packages" not in file[len(str(home)) :]
                and not is_ours
            ):
                found[name] = Path(file)
        found.pop("__main__", None)
        return found

    def _import_again(self) -> None:
        old = {name: sys.modules.pop(name) for name in self._modules()}
        for module in old.values():  # bytecode goes by whole seconds, and may pass for current
            with suppress(OSError):
                Path(importlib.util.cache_from_source(module.__file__ or "")).unlink()
        importlib.invalidate_caches()
        try:
            self._build = catalogue.builder(self._name)
        except BaseException:
            self._watch({*self._modules().values()})
            sys.modules.update(old)
            raise
        self._is_stale = False

    def reload(self, world: World, changed: set[Path]) -> tuple[World, str]:
        """The world to go on with, and a word for its author. An error leaves `world` intact."""
        assets.forget_names()
        kinds = {assets.kind_of(path) for path in changed}
        names = ", ".join(sorted(path.name for path in changed))
        if kinds <= {"image", "sound"} and not self._is_stale:
            refresh_pictures(world, changed)
            return world, f"Reloaded {names}"
        with tempfile.TemporaryDirectory() as folder:
            path, beginning = Path(folder, "state"), None
            with suppress(Exception):  # then it starts again
                beginning = self._beginning(world)
                world.save(path)
            self._is_stale = True
            with seeded(world):
                fresh = self.build()
            try:
                if not path.exists() or _contents(fresh) != beginning:
                    return fresh, f"Reloaded {names}, and started again"
                fresh.load(path)
                refresh_pictures(fresh, changed)
                if "level" in kinds and fresh.scenes.stack:
                    fresh.scenes.restart()
            except StunecsError as error:
                return fresh, f"Reloaded {names}, and started again: {error}"
        if "level" in kinds and not fresh.scenes.stack:
            fresh.close()
            return self.build(), f"Reloaded {names}, and started again"
        return fresh, f"Reloaded {names}"

    def _beginning(self, world: World) -> Any:
        with seeded(world), built(self._build) as fresh:
            return _contents(fresh)


def _contents(world: World) -> bytes:
    """An edit that changes how the game begins would not show in a state that was kept."""
    return saves.packed(world, saves.names_for(world), between_steps=True)


def refresh_pictures(world: World, changed: set[Path]) -> None:
    holders: list[tuple[Any, str]] = [(Sprite, "image"), (Look, "texture")]
    for kind, name in holders:
        for _, (holder,) in world.query(kind):
            if (sheet := getattr(holder, name)) and (
                fresh := refreshed(sheet, changed)
            ) is not sheet:
                setattr(holder, name, fresh)
    for _, (layer,) in world.query(TileLayer):
        sets: Any = layer.tilesets
        layer.tilesets = tuple(replace(one, sheet=refreshed(one.sheet, changed)) for one in sets)
