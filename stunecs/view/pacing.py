"""Turns the uneven time between frames into fixed steps."""

import math
from time import perf_counter

from ..play.status import Status
from ..world import World

LONGEST_FRAME = 0.1
"""A stall counts as no more than this many seconds, so the game does not leap ahead."""


class Pacer:
    """Owes the world the time that has passed, and pays in whole steps."""

    def __init__(self, world: World, until: float = math.inf) -> None:
        self.world = world
        self.until = until
        """The world's time at which the run ends."""
        self.paused = False
        world._part(Status).quitting = False  # that was about an earlier run
        self._owed = 0.0
        """In steps."""

    @property
    def alpha(self) -> float:
        """How far through the last step to draw."""
        return min(self._owed, 1.0)

    @property
    def over(self) -> bool:
        world = self.world
        return world._part(Status).quitting or world.time + world.dt / 2 > self.until

    def advance(self, elapsed: float, budget: float = math.inf) -> None:
        """Take the steps that `elapsed` seconds are worth.

        After `budget` seconds of work the rest is dropped: a slow game runs in slow motion,
        rather than taking ever more steps per frame.
        """
        world, deadline = self.world, perf_counter() + budget
        if not self.paused:
            self._owed += min(elapsed, LONGEST_FRAME) * world.time_scale / world.dt
        while self._owed >= 1 and not self.paused and world.enabled and not self.over:
            world.step()
            self._owed -= 1
            if self._owed >= 1 and perf_counter() > deadline:
                self._owed %= 1
        if self.paused or not world.enabled:
            self._owed = 1.0  # so the picture shows the true state, and goes on from there

    def single_step(self) -> None:
        """Pause, and take one step."""
        self.paused, self._owed = True, 1.0
        self.world.step()
