"""A replay that is played a step at a time, beside the game, as for a ghost."""

from __future__ import annotations

import os
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from inspect import getmodule
from pathlib import Path
from typing import TYPE_CHECKING, Self

import esper

from ..ecs.checks import boolean, whole
from ..ecs.declarations import immutable, saved_as
from ..ecs.errors import InvalidTypeError, InvalidValueError, StateError
from ..history.container import PathLike, as_path
from ..history.snapshots import Snapshot, take
from .assets import locate
from .replays import Player, built

if TYPE_CHECKING:
    from ..world import World

_CHECKPOINT_STEPS = 120
_MOST_CHECKPOINTS = 16
_PLAYING: ContextVar[tuple[Path, ...]] = ContextVar("replays being played back", default=())


def _find(path: str, build: Callable[[], World]) -> Path:
    """In the working folder, as a save is, or else among the files that come with the game."""
    source = getattr(getmodule(getattr(build, "func", build)), "__file__", None)
    if source and not os.path.exists(path):
        home = Path(source).parent
        return locate([home, home / "assets"], [path]) or Path(path)
    return Path(path)


@immutable
class _Reel:
    """The replayed world. Snapshots and forks share it, and each winds it to its own step."""

    def __init__(self, build: Callable[[], World], path: str, check: bool) -> None:
        self._file = (found := _find(path, build)).absolute()
        if self._file in _PLAYING.get():
            raise StateError(
                f"the game that plays back {path} makes a Playback of it in turn, without end: "
                "give Playback a function that builds the game with no ghost"
            )
        self.player = Player(found, check=check)
        with self._playing():
            self.world = self.player.build(lambda: built(build))
        self.close = weakref.finalize(self, _close, self.player, self.world)
        self._at, self._checkpoints = 0, {0: take(Snapshot(self.world))}

    @contextmanager
    def _playing(self) -> Iterator[None]:
        token = _PLAYING.set((*_PLAYING.get(), self._file))
        try:
            yield
        finally:
            _PLAYING.reset(token)

    def wind_to(self, step: int) -> int:
        """Returns the step that it got to, which is earlier if the game stopped."""
        checkpoints, world = self._checkpoints, self.world
        if not 0 <= self._at <= step:
            self._at = max(one for one in checkpoints if one <= step)
            world.restore(checkpoints[self._at])
        while self._at < step and world.enabled:
            done, self._at = self._at + 1, -1  # nowhere, should the step raise
            with self._playing():
                world.step()
            self._at = done
            if done % _CHECKPOINT_STEPS == 0 and done not in checkpoints:
                checkpoints[done] = take(Snapshot(world))
                if len(checkpoints) > _MOST_CHECKPOINTS:
                    del checkpoints[[*checkpoints][1]]  # the oldest but for the start
        if self._at < step:
            self.player.require_the_end()
        return self._at


def _close(player: Player, world: World) -> None:
    player.close()
    world.close()


@saved_as("Playback")
class Playback(esper.Processor):
    """Calls `build()`, and plays the replay at `path` in that world, a step at a time.

    Call `step`, or add it to a game as a processor, which plays one step in each of that game's.
    The game can draw a ghost from what it reads in `world`. How far it has played is rewound and
    saved with the game. `check` and the errors are those of `replay`.

    A relative `path` is looked for in the working folder, and then beside the file that defines
    `build` or there in `assets/`. `StateError` is raised if that game makes this playback in turn.
    """

    transient = ("_reel",)
    _reel: _Reel | None = None

    def __init__(self, build: Callable[[], World], path: PathLike, *, check: bool = True) -> None:
        if not callable(build):
            raise InvalidTypeError(f"Playback takes the function that builds a game, not {build!r}")
        self._build, self._path = build, os.fspath(as_path(path))
        self._check, self._played = boolean("check", check), 0
        self._open_reel()

    def _open_reel(self) -> _Reel:
        if self._reel is None:  # as after a load
            self._reel = _Reel(self._build, self._path, self._check)
        if not self._reel.close.alive:
            raise StateError("this Playback has been closed")
        return self._reel

    @property
    def world(self) -> World:
        """The replayed world, as it is after `steps_played`. Read it, and change nothing."""
        reel = self._open_reel()
        reel.wind_to(min(self._played, reel.player.steps))
        return reel.world

    @property
    def steps(self) -> int:
        """How many the replay has."""
        return self._open_reel().player.steps

    @property
    def steps_played(self) -> int:
        """How many have been played."""
        return self._played

    @property
    def finished(self) -> bool:
        """Whether there is nothing left to play."""
        return self._played >= self.steps or not (self._check or self.world.enabled)

    def step(self) -> None:
        """Play the next step, if there is one."""
        self.seek(min(self._played + 1, self.steps))

    def process(self, *_: object, **__: object) -> None:
        """The same as `step`, for when it is one of a game's processors."""
        self.step()

    def seek(self, step: int) -> None:
        """Go forward or back, to just after that `step`. 0 is the world as it was built.

        Raises `InvalidValueError` if the replay has no such step.
        """
        if not 0 <= (step := whole("step", step)) <= self.steps:
            raise InvalidValueError(f"step must be from 0 to {self.steps}, not {step}")
        self._played = self._open_reel().wind_to(step)

    def close(self) -> None:
        """Close its world now, and not only once nothing holds the playback."""
        if self._reel:
            self._reel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
