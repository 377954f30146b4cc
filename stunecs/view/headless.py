"""Plays a game with no window, as fast as it will go."""

import math
import sys
from collections.abc import Callable
from time import perf_counter

from ..ecs.interrupts import ctrl_c_deferred
from ..ecs.scope import time_played
from ..play.replays import Player, tape_of
from ..play.status import hud_texts
from ..world import World
from .desktop.signals import unwinding_on_signals
from .fixed_timestep import Pacer

_PROGRESS_AFTER = 1.0
_PROGRESS_EVERY = 0.2


@unwinding_on_signals()
def play_headless(
    world: World,
    seconds: float,
    patience: float = math.inf,
    after_step: Callable[[], object] = lambda: None,
) -> None:
    """Step for `seconds` of the world's time or `patience` of real time, or until the game ends."""
    pacer, began = Pacer(world, seconds), perf_counter()
    next_report = began + _PROGRESS_AFTER if sys.stderr.isatty() else math.inf
    line, replaying = "", isinstance(tape_of(world), Player)
    try:
        while world.enabled and (replaying or world.outcome is None) and not pacer.over:
            with ctrl_c_deferred():
                world.step()
            after_step()
            if (now := perf_counter()) > began + patience:
                break
            if now > next_report:
                done, next_report = pacer.played, now + _PROGRESS_EVERY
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
