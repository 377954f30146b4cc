"""A replay that is played a step at a time, beside the game, as for a ghost."""

from __future__ import annotations

import os
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Self

import esper

from ..ecs.checks import boolean, whole
from ..ecs.declarations import immutable, saved_as
from ..ecs.errors import InvalidTypeError, InvalidValueError, StateError
from ..history.container import PathLike, as_path
from ..history.snapshots import Snapshot, take
from .replays import Player, built

if TYPE_CHECKING:
    from ..world import World

_CHECKPOINT_STEPS = 120
_MOST_CHECKPOINTS = 16


@immutable
class _Reel:
    """The replayed world. Snapshots and forks share it, and each winds it to its own step."""

    def __init__(self, build: Callable[[], World], path: str, check: bool) -> None:
        self.player = Player(path, check=check)
        self.world = self.player.build(lambda: built(build))
        self.close = weakref.finalize(self, _close, self.player, self.world)
        self._at, self._checkpoints = 0, {0: take(Snapshot(self.world))}

    def wind_to(self, step: int) -> int:
        """Returns the step that it got to, which is earlier if the game stopped."""
        checkpoints, world = self._checkpoints, self.world
        if not 0 <= self._at <= step:
            self._at = max(one for one in checkpoints if one <= step)
            world.restore(checkpoints[self._at])
        while self._at < step and world.enabled:
            done, self._at = self._at + 1, -1  # nowhere, should the step raise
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
