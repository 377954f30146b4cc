"""`run`, which opens the window."""

from __future__ import annotations

import math
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from ..ecs.checks import non_negative
from ..ecs.errors import StateError
from ..ecs.processor import stepping
from ..play.replays import built, tape_for
from ..world import World
from .desktop.display import DisplayError, open_window
from .desktop.signals import unwinding_on_signals


def run(
    game: World | Callable[[], World],
    title: str | None = None,
    *,
    fullscreen: bool = False,
    seconds: float | None = None,
    screenshot: str | os.PathLike[str] | None = None,
    on_open: Callable[[World, Any], object] | None = None,
    record: str | os.PathLike[str] | None = None,
    replay: str | os.PathLike[str] | None = None,
) -> None:
    """Play a world in a window until that is closed, or for `seconds` of the world's time.

    F1 opens the inspector, P pauses, N takes one step, R restarts, F11 fills the screen and
    Escape quits, each unless the game reads that key itself. A restart calls the function that
    builds the world again, or else takes the world back to how it was when the window opened.
    `on_open(world, window)` gets the pyglet window to add event handlers to, and again for each
    world that is built anew, which drops them. The last frame is saved as `screenshot`.
    The input since the last restart is written to the file `record`, or taken from `replay`.
    """
    play(game, title, fullscreen, seconds, screenshot, on_open, record, replay)


def play(
    game: World | Callable[[], World],
    title: str | None,
    fullscreen: bool,
    seconds: float | None = None,
    screenshot: str | os.PathLike[str] | None = None,
    on_open: Callable[[World, Any], object] | None = None,
    record: str | os.PathLike[str] | None = None,
    replay: str | os.PathLike[str] | None = None,
    live: Any = None,
) -> None:
    from .desktop.capture import picture_path

    limit = math.inf if seconds is None else non_negative("seconds", seconds)
    path = None if screenshot is None else picture_path(screenshot)
    if stepping:
        raise StateError("run() cannot be called during a step")
    with unwinding_on_signals(), ExitStack() as stack:
        if tape := tape_for(record, replay):
            stack.enter_context(closing(tape))

        def make() -> World:
            return game if isinstance(game, World) else built(game)

        def start() -> World:
            return tape.build(make) if tape else make()

        build = None if isinstance(game, World) else start
        world = stack.enter_context(start()) if build else start()
        size = int(world.camera.screen.x), int(world.camera.screen.y)
        try:
            window = open_window(size, caption=title or _program_name(), resizable=True)
        except DisplayError as error:
            error.add_note("To go without a window, call world.run(seconds=...) in place of run().")
            raise
        stack.callback(window.close)
        stack.enter_context(unwinding_on_signals())  # again, since on macOS pyglet took them
        from .desktop.window import GameWindow

        player = GameWindow(window, world, build, limit, on_open, live)
        stack.callback(player.close)
        if fullscreen:
            player.set_fullscreen(True)
        player.play(path)


def _program_name() -> str:
    return Path(getattr(sys.modules.get("__main__"), "__file__", None) or "stunecs").stem
