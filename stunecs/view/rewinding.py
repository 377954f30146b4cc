"""Going back in a world that someone is playing."""

from __future__ import annotations

import math
from time import perf_counter
from typing import NamedTuple

import numpy as np

from ..history import Snapshot
from ..play.input.devices import device_state, set_device_state
from ..world import World

SECONDS = 10.0
"""How far back a timeline reaches, in seconds of play at full speed."""
MAX_BYTES = 128 * 2**20
_MAX_MOMENTS = 1500
_SHARE_OF_TIME = 0.2
"""The most of a running game's time that goes to taking snapshots."""
_RECENT_STEPS = 30


def go_back(world: World, snapshot: Snapshot) -> None:
    """Restore a snapshot, but leave the keys and the mouse where the player has them now."""
    devices = device_state(world.input)
    world.restore(snapshot)
    set_device_state(world.input, *devices)


class Moment(NamedTuple):
    step: int
    snapshot: Snapshot
    nbytes: int


class Timeline:
    """The last seconds as snapshots. Short of memory, it keeps fewer of the older ones."""

    def __init__(self, world: World, max_bytes: int = MAX_BYTES) -> None:
        self._world, self._max_bytes = world, max_bytes
        self.moments: list[Moment] = []
        self.step = 0
        """The step that the world is at, counted from the timeline's start."""
        self.nbytes = 0
        self._rested_at = 0.0
        self._keep()

    @property
    def span(self) -> tuple[int, int]:
        """The first and the last step that can be reached."""
        if not self.moments:
            return self.step, self.step
        return self.moments[0].step, max(self.moments[-1].step, self.step)

    def advance(self, steps: int, *, in_a_hurry: bool = False) -> None:
        """Note that the world has taken steps. They replace any future that it had."""
        while self.moments and self.moments[-1].step > self.step:
            self._drop(-1)
        self.step += steps
        if not in_a_hurry or perf_counter() > self._rested_at:
            self._keep()

    def seek(self, step: float) -> None:
        """Go to the moment that is nearest to a step."""
        self._keep()
        if self.moments:
            self._visit(min(self.moments, key=lambda moment: abs(moment.step - step)))

    def move(self, direction: int) -> bool:
        """Go to the moment before (-1) or after (1) this one. False if there is none."""
        self._keep()
        ahead = [one for one in self.moments[::direction] if (one.step - self.step) * direction > 0]
        if ahead:
            self._visit(ahead[0])
        return bool(ahead)

    def _visit(self, moment: Moment) -> None:
        if moment.step != self.step:
            go_back(self._world, moment.snapshot)
            self.step = moment.step

    def _keep(self) -> None:
        if self.moments and self.moments[-1].step >= self.step:
            return
        world, began = self._world, perf_counter()
        snapshot = world.snapshot()
        self.moments.append(Moment(self.step, snapshot, snapshot.nbytes))
        self.nbytes += self.moments[-1].nbytes
        oldest = self.step - math.ceil(SECONDS * world.time_scale / world.dt)
        while len(self.moments) > 1 and self.moments[1].step <= oldest:
            self._drop(0)
        while self.nbytes > self._max_bytes or len(self.moments) > _MAX_MOMENTS:
            self._drop(self._least_missed())
        self._rested_at = began + (perf_counter() - began) / _SHARE_OF_TIME

    def _least_missed(self) -> int:
        """The moment that would leave the smallest gap for its age."""
        if len(self.moments) < 3:
            return 0
        steps = np.array([moment.step for moment in self.moments])
        gaps, ages = steps[2:] - steps[:-2], self.step - steps[1:-1]
        return 1 + int(np.argmin(gaps / (ages + _RECENT_STEPS)))

    def _drop(self, index: int) -> None:
        self.nbytes -= self.moments.pop(index).nbytes
