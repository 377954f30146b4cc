"""Takes fixed steps: as the uneven time between frames asks, or headless at full speed."""

import math
import sys
from collections.abc import Callable
from time import perf_counter

from ..ecs.interrupts import ctrl_c_deferred
from ..ecs.scope import time_played
from ..play.replays import Player, tape_of
from ..play.status import Status, hud_texts
from ..play.storage.gateway import gateway_of
from ..play.ui.interaction import work_widgets_between_steps
from ..world import World
from .desktop.signals import unwinding_on_signals

LONGEST_FRAME = 0.1
"""A stall counts as no more than this many seconds, so the game does not leap ahead."""

_PROGRESS_AFTER = 1.0
_PROGRESS_EVERY = 0.2


class FixedTimestep:
    """Owes the world the time that has passed, and pays in whole steps."""

    def __init__(self, world: World, seconds: float = math.inf) -> None:
        """The run is over after `seconds` of play."""
        self.world = world
        self._start, self._seconds = time_played(world), seconds
        self.paused = False
        self.speed = 1.0
        """The player's slow motion, on top of the game's own `time_scale`."""
        self.steps = 0
        Status.of(world).quitting = False  # that was about an earlier run
        self._owed = 0.0
        """In steps."""

    @property
    def alpha(self) -> float:
        """How far through the last step to draw."""
        return min(self._owed, 1.0)

    @property
    def played(self) -> float:
        """The seconds of this run so far, those under a scene that holds time still included."""
        return time_played(self.world) - self._start

    @property
    def over(self) -> bool:
        world = self.world
        ended = Status.of(world).quitting or bool((tape := tape_of(world)) and tape.finished)
        return ended or self.played + world.dt / 2 > self._seconds

    @property
    def _is_running(self) -> bool:
        return self.world.enabled and not (self.paused or self.over)

    def advance(self, elapsed: float, budget: float = math.inf) -> None:
        """Take the steps that `elapsed` seconds are worth.

        After `budget` seconds of work the rest is dropped: a slow game runs in slow motion,
        rather than taking ever more steps per frame.
        """
        world, deadline, steps = self.world, perf_counter() + budget, self.steps
        if not self.paused:
            status, elapsed = Status.of(world), min(elapsed, LONGEST_FRAME) * self.speed
            status.frozen, elapsed = (
                max(status.frozen - elapsed, 0),
                max(elapsed - status.frozen, 0),
            )
            self._owed += elapsed * world.time_scale / world.dt
        with ctrl_c_deferred() as interrupts:
            while self._owed >= 1 and self._is_running and not interrupts:
                self._step()
                self._owed -= 1
                if self._owed >= 1 and (perf_counter() > deadline or Status.of(world).frozen):
                    self._owed %= 1
        if self.paused or not world.enabled:
            self._owed = 1.0  # so the picture shows the true state, and goes on from there
            work_widgets_between_steps(world)
        if self.steps == steps or not world.enabled:
            gateway_of(world).sync()

    def single_step(self) -> None:
        """Pause, and take one step."""
        self.paused, self._owed = True, 1.0
        with ctrl_c_deferred():
            self._step()

    def toggle_pause(self) -> None:
        self.paused = not self.paused
        self.world.input._forget_news()

    def _step(self) -> None:
        self.steps += self.world.enabled
        self.world.step()


@unwinding_on_signals()
def play_headless(
    world: World,
    seconds: float,
    patience: float = math.inf,
    after_step: Callable[[], object] = lambda: None,
) -> None:
    """Step for `seconds` of the world's time or `patience` of real time, or until the game ends."""
    timestep, began = FixedTimestep(world, seconds), perf_counter()
    next_report = began + _PROGRESS_AFTER if sys.stderr.isatty() else math.inf
    line, replaying = "", isinstance(tape_of(world), Player)
    try:
        while world.enabled and (replaying or world.outcome is None) and not timestep.over:
            with ctrl_c_deferred():
                world.step()
            after_step()
            if (now := perf_counter()) > began + patience:
                break
            if now > next_report:
                done, next_report = timestep.played, now + _PROGRESS_EVERY
                line = f"{done / seconds:4.0%}  {done:.1f} of {seconds:g} s".ljust(len(line))
                print(f"\r{line}", end="", file=sys.stderr, flush=True)
    finally:
        if line:
            print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)


def report(world: World) -> str:
    """What the HUD says, and how the run ended."""
    ending = "Stopped" if world.outcome is None else f"Outcome: {world.outcome},"
    text = "\n".join([*hud_texts(world), f"{ending} after {time_played(world):.2f} s"])
    # Text may come from a player or a level, and must not steer the terminal.
    return "".join(letter for letter in text if letter.isprintable() or letter in "\n\t")
