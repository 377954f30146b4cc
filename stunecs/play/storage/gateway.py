"""All that a world reads from its player's files, or writes to them, passes through its gateway.

That is how a recording learns what was read, and how a fork or a replay is kept from writing.
"""

from __future__ import annotations

import hashlib
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import esper

from ...ecs.bridge import Context
from ...ecs.processor import stepping
from ...ecs.resources import find_resource
from ...history import container
from ...history.container import MissingSaveError, PathLike, SaveError
from ..scenes import SceneStack
from . import folders, save_files
from .journal import Journal, Moment, Sandbox
from .profile import BINDINGS, Profile

if TYPE_CHECKING:
    from ...world import World

_BUILDING: ContextVar[Gateway | None] = ContextVar("building a replay", default=None)
_last_read: tuple[int, str] | None = None
"""The profile and the key, if the last thing done with any settings was to read that."""
_MOST_UNRECORDED = 32
"""A world that reads more files than this before its first step is no game being built."""


class Gateway:
    """Holds a world's profiles, and reads and writes its saves.

    With a `sandbox`, writes go there. What the sandbox lacks, a fork reads through its `original`.
    """

    def __init__(
        self, world: World | None, sandbox: Sandbox | None = None, original: Gateway | None = None
    ) -> None:
        self.world, self.sandbox, self.original = world, sandbox, original
        self.profiles: dict[str, Profile] = {}
        self.settings: Any = None
        """The `Settings` that was made last."""
        self.journal: Journal | None = Journal()
        """It starts with the world, since a recording may begin only once that has been built."""
        self.moment = Moment(0)
        self.is_recording = self.is_replaying = False
        self.is_in_taped_step = False
        """Whether a step is under way that is being recorded or replayed."""
        self.is_idle = False
        """Whether a step may pass it by."""
        self._is_rewinding = False

    @classmethod
    def for_new(cls, world: World) -> Gateway:
        """A world that a fork or a replay makes shares that one's sandbox."""
        maker = _playing_sandboxed()
        return cls(world, maker.sandbox, maker.original) if maker else cls(world)

    def for_fork(self, fork: World) -> Gateway:
        twin = Gateway(fork, sandbox := Sandbox(), self.original or self)
        if self.original and self.sandbox:  # so that a fork does not keep a line of forks alive
            sandbox.known = dict(self.sandbox.known)
        self._collect(quietly=True)
        twin.profiles = {name: profile.copy_for(fork) for name, profile in self.profiles.items()}
        twin.settings = self.settings
        return twin

    def _look(self, key: str, read: Callable[[], Any], lacking: Callable[[], Any]) -> Any:
        """`read` gives what the disk has, and `lacking` what a replay gets if it has no record."""
        if self.sandbox is None:
            value = read()
        elif key in self.sandbox.known:
            value = self.sandbox.known[key]
        else:
            value = self.original._look(key, read, lacking) if self.original else lacking()
        if self.journal:
            self.journal.note(self.moment, key, value)
            if not self.is_recording and len(self.journal.entries) > _MOST_UNRECORDED:
                self.journal = None
        return value

    # Settings

    def open(self, name: str) -> Profile:
        if profile := self.profiles.get(name):
            return profile
        folder = folders.find(name) if self.sandbox else folders.prepare(name)
        profile = Profile(self.world, folder, has_file=self.sandbox is None)

        def read() -> Any:
            profile.flush_peers()
            source = profile if self.sandbox is None else Profile(None, folder, has_file=True)
            source.refresh()
            return source.stored.codes

        recorded = self.sandbox.settings if self.sandbox else {}
        profile.stored.codes = self._look(f"settings/{name}", read, lambda: recorded)
        if self.sandbox:
            self.sandbox.news.discard(f"settings/{name}")
        self.profiles[name], self.is_idle = profile, False
        return profile

    def include(self, name: str, profile: Profile) -> None:
        """Unless it has a profile of that name, copy another world's."""
        if name not in self.profiles:
            self.profiles[name], self.is_idle = profile.copy_for(None), False

    def current(self, name: str, reads: str = "", assigns: str = "") -> Profile:
        """The profile of that name, brought up to date for reading or assigning a key.

        During a step it stays as it was at the start, like the input. An assignment is then a
        change to that, and is merged with what another copy has written since. Between steps, so
        is one that directly follows a read, as in `settings[key] = max(settings[key], score)`.
        """
        global _last_read
        profile = self.profiles[name]
        if self.is_in_taped_step or self.world in stepping:
            return profile
        self._finish_rewinding()
        if profile.watched:
            profile.collect()
        follows_read = _last_read == (id(profile), assigns)
        _last_read = (id(profile), reads) if reads else None
        if not follows_read:
            profile.flush_peers()
            profile.refresh()
            profile.stored.write(insist=False)
        return profile

    def sync(self) -> None:
        """Store this world's changes, and take in those of other copies."""
        global _last_read
        self._collect()
        for profile in self.profiles.values():
            _last_read = None
            profile.refresh()
            profile.stored.write(insist=False)

    def before_step(self) -> None:
        if not self.is_recording:
            self.journal = None
        self.sync()
        if self.original:
            self.original._collect(quietly=True)

    def after_step(self, *, failed: bool) -> None:
        if self.original:  # a global may have given the fork's code the original's objects
            self.original._put_back()
        self._collect(quietly=failed)
        for profile in self.profiles.values():
            profile.stored.write(insist=False)
        self.is_idle = not (self.profiles or self.journal)

    def close(self) -> None:
        self._finish_rewinding()
        for profile in self.profiles.values():
            profile.close()

    @contextmanager
    def settings_left_alone(self) -> Iterator[None]:
        """Around what rewinds or resets resources: their kept attributes come out unchanged."""
        self._collect(quietly=True)
        self._is_rewinding = True
        try:
            yield
        except Exception:
            self._finish_rewinding()
            raise
        self._finish_rewinding()  # after Ctrl-C, the next `_collect` does that

    def _finish_rewinding(self) -> None:
        if self._is_rewinding:
            self._put_back()
            self._is_rewinding = False

    def _put_back(self) -> None:
        for profile in self.profiles.values():
            profile.put_back()

    def _collect(self, *, quietly: bool = False) -> None:
        if self._is_rewinding:
            self._finish_rewinding()
        for profile in self.profiles.values():
            # What a fork does to the player's objects is no change of the player's.
            if profile.watched and (self.sandbox or not _playing_sandboxed()):
                profile.collect(quietly=quietly)

    def bind_default(self, section: str, name: str, controls: Any) -> bool:
        """Where bindings are kept, tell the game's own from the player's, and return which it is.

        Those of a scene's function are the game's, and so are new ones before the first step. They
        only change the default, so that what the player chose stands.
        """
        world = self.world
        for profile in self.profiles.values():
            if world and (default := profile.defaults.get(BINDINGS)) and BINDINGS in profile.kept:
                is_new = name not in default[section] and not world._steps_taken
                if is_new or is_setting_up(world):
                    own = default[section] | {name: controls}
                    profile.declare({BINDINGS: default | {section: own}})
                    return True
        return False

    # Recording and replaying

    def record(self) -> Journal:
        self.journal, self.is_recording = self.journal or Journal(), True
        self._note_settings()
        return self.journal

    def begin_taped_step(self, step: int) -> None:
        if self.is_in_taped_step and self.moment.step == step:
            return  # rerecording begins it twice: as a replay, and as a recording
        self.moment = Moment(step)
        if self.is_replaying and (sandbox := self.sandbox):
            sandbox.begin_step(step)
            for name, profile in self.profiles.items():
                if (key := f"settings/{name}") in sandbox.news:
                    sandbox.news.remove(key)
                    profile.adopt(sandbox.known[key])
            sandbox.remember(self._all_codes())
        self._note_settings()
        self.is_in_taped_step = True

    def end_taped_step(self, step: int) -> None:
        """What is read from now on counts as read at the start of the next."""
        self.is_in_taped_step = False
        self._advance(Moment(step + 1))
        if self.journal:  # a replay makes the step's own changes by itself
            self.journal.known |= self._all_codes()

    def forget_after(self, step: int) -> None:
        self.moment = Moment(step + 1)
        if self.journal:
            self.journal.forget_after(step)

    def end_tape(self) -> None:
        self.journal, self.moment = None, Moment(0)
        self.is_recording = self.is_replaying = self.is_in_taped_step = False

    def _advance(self, moment: Moment) -> None:
        self.moment = moment
        if self.sandbox:
            self.sandbox.advance(moment)

    def _note_settings(self) -> None:
        if self.journal:
            for key, codes in self._all_codes().items():
                self.journal.note(self.moment, key, codes)

    def _all_codes(self) -> dict[str, Any]:
        return {f"settings/{name}": one.stored.codes for name, one in self.profiles.items()}

    def replay_from(self, sandbox: Sandbox) -> None:
        """For a world that was built before anyone knew that it would play a replay."""
        if self.sandbox is not sandbox:
            self._collect(quietly=True)
            for name, profile in [*self.profiles.items()]:
                self.profiles[name] = twin = profile.copy_for(self.world)
                profile.close()
                twin.adopt(sandbox.known.get(f"settings/{name}", sandbox.settings))
            self.sandbox, self.original = sandbox, None
        self.is_replaying = True

    # Saves

    @property
    def _is_playing(self) -> bool:
        """Whether the game's own code is running, and not that of whoever drives the world."""
        world = self.world
        return world is None or world._in_step or is_setting_up(world)

    def _stands_in_for(self, path: PathLike) -> bool:
        """A save that a fork is asked for from outside goes to the disk, unless it is a slot."""
        if self.sandbox is None:
            return False
        return bool(self.is_replaying or self._slot_of(path) or _playing_sandboxed())

    def _slot_of(self, path: PathLike) -> tuple[str, str] | None:
        """The name of the profile whose slot that is, and the file's."""
        target = Path(os.path.abspath(container.as_path(path)))
        for name, profile in self.profiles.items():
            if target.parent == profile.folder / save_files.FOLDER:
                return name, target.name
        return None

    def _key_of(self, path: PathLike) -> str:
        """A hash, since a path may hold the name of the player, and a replay is passed on."""
        place = self._slot_of(path) or Path(os.path.normpath(path)).as_posix()
        return "save/" + hashlib.sha256(ascii(place).encode()).hexdigest()[:24]

    def slot_times(self, name: str) -> dict[str, float]:
        folder = self.profiles[name].folder / save_files.FOLDER
        times: dict[str, float] = self._look(
            f"slots/{name}", lambda: save_files.times_in(folder), dict
        )
        return times

    def read_save(self, path: PathLike) -> bytes:
        key = self._key_of(path)
        failure: SaveError = MissingSaveError(f"cannot load {os.fspath(path)}: there is none")

        def read() -> bytes | None:
            nonlocal failure
            try:
                return save_files.read(path)
            except SaveError as error:
                failure = error
                return None

        if self.sandbox and not self._stands_in_for(path):
            data = read()
        else:
            data = self._look(key, read, read)
        if data is None:
            raise failure
        return data

    def writer_of(self, path: PathLike) -> Callable[[bytes | None], None]:
        """What writes that save, or deletes it if given None. Where that goes is decided now."""
        sandbox = self.sandbox if self._stands_in_for(path) else None
        return partial(self._write_save, sandbox, path)

    def _write_save(self, sandbox: Sandbox | None, path: PathLike, data: bytes | None) -> None:
        slot, key = self._slot_of(path), self._key_of(path)
        if sandbox:
            sandbox.known[key] = data
            if slot:
                times = self.slot_times(slot[0]) | {slot[1]: time.time()}
                if data is None:
                    del times[slot[1]]
                sandbox.known[f"slots/{slot[0]}"] = times
        elif data is None:
            save_files.delete(Path(path))
        else:
            save_files.write(path, data, is_slot=slot is not None)
        if self.is_in_taped_step:
            if self.journal:
                self.journal.known[key] = data
            self._advance(self.moment._replace(writes=self.moment.writes + 1))


def acting_for(world: World) -> Gateway:
    """The gateway to use for that world's files, which is not always its own.

    A closure or a global may hand a fork or a replay the player's own world, or its settings.
    """
    own = gateway_of(world)
    return own if own.sandbox else _playing_sandboxed() or own


def gateway_of(world: World) -> Gateway:
    return world._gateway


def is_setting_up(world: World) -> bool:
    """Whether a scene's function is running."""
    return bool((scenes := find_resource(world, SceneStack)) and scenes._busy)


def _playing_sandboxed() -> Gateway | None:
    """That of the fork or the replay whose game code is running, if one is."""
    context = Context.open.get(esper.current_world)
    for world in (*stepping[::-1], context and context.owner):
        gateway: Gateway | None = getattr(world, "_gateway", None)
        if gateway and gateway.sandbox and (gateway.is_replaying or gateway._is_playing):
            return gateway
    return _BUILDING.get()


@contextmanager
def building_in(sandbox: Sandbox) -> Iterator[None]:
    token = _BUILDING.set(Gateway(None, sandbox))
    try:
        yield
    finally:
        _BUILDING.reset(token)
