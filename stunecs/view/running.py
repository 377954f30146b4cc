"""`run`, which opens the window."""

from __future__ import annotations

import math
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from ..ecs.checks import non_negative
from ..ecs.errors import StateError
from ..ecs.processor import stepping
from ..play.replays import built, tape_for
from ..world import World

OFFERED: ContextVar[list[Callable[[], World]] | None] = ContextVar("offered", default=None)
"""While the command imports a game, `run` only puts its function here."""
PLAYER: ContextVar[Callable[..., None] | None] = ContextVar("player", default=None)
"""Meanwhile, this stands in for `play` when `run` is given a world that is already built."""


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
    """Play a world in a window until that is closed.

    F1 opens the inspector, P pauses, N takes one step, R restarts, F11 fills the screen and Escape
    quits, each unless the game reads that key itself. Raises `DisplayError` if no window can be
    opened, and `StateError` during a step.

    Args:
        game: A function that builds the world, which a restart calls again. Or a world, which a
            restart takes back to how it was when the window opened.
        title: The window's. By default, the program's name.
        fullscreen: Whether it starts by filling the screen.
        seconds: Stop after this much of the world's time.
        screenshot: A file for the last frame.
        on_open: `fn(world, window)` gets the pyglet window to add event handlers to, and again for
            each world that is built anew, which drops them.
        record, replay: A file to write the input since the last restart to, or else one to take the
            input from.
    """
    if callable(game) and (builders := OFFERED.get()) is not None:
        return builders.append(game)
    given: Any = {"seconds": seconds, "screenshot": screenshot, "record": record, "replay": replay}
    (PLAYER.get() or play)(game, title, fullscreen=fullscreen, on_open=on_open, **given)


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
    limit = math.inf if seconds is None else non_negative("seconds", seconds)
    if stepping:
        raise StateError("run() cannot be called during a step")

    def start(stack: ExitStack) -> tuple[World, Callable[[], World] | None]:
        """The first world, and what builds the next. The host closes `stack` when play ends."""
        if tape := tape_for(record, replay):
            stack.enter_context(closing(tape))

        def make() -> World:
            return game if isinstance(game, World) else built(game)

        def build() -> World:
            return tape.build(make) if tape else make()

        return (build(), None) if isinstance(game, World) else (stack.enter_context(build()), build)

    if sys.platform == "emscripten":
        from .web.page import play_in_page

        if screenshot or on_open:
            raise StateError("a browser has no pyglet window, so no `screenshot` or `on_open`")
        play_in_page(start, title, fullscreen, limit)
    else:
        from .desktop.opening import play_in_window

        play_in_window(
            start, title or _program_name(), fullscreen, limit, screenshot, on_open, live
        )


def _program_name() -> str:
    return Path(getattr(sys.modules.get("__main__"), "__file__", None) or "stunecs").stem
