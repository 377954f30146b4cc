"""Opens the window for a game, and closes all of it in order."""

import gc
import os
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from ...play.graphics.camera import window_size
from ...world import World
from .capture import picture_path
from .display import DisplayError, open_window
from .signals import unwinding_on_signals


def play_in_window(
    start: Callable[[ExitStack], tuple[World, Callable[[], World] | None]],
    title: str,
    fullscreen: bool,
    limit: float,
    screenshot: str | os.PathLike[str] | None,
    on_open: Callable[[World, Any], object] | None,
    live: Any,
) -> None:
    path = None if screenshot is None else picture_path(screenshot)
    with unwinding_on_signals(), ExitStack() as stack:
        world, build = start(stack)
        try:
            window = open_window(window_size(world.camera), caption=title, resizable=True)
        except DisplayError as error:
            error.add_note("To go without a window, call world.run(seconds=...) in place of run().")
            raise
        stack.callback(window.close)
        stack.enter_context(unwinding_on_signals())  # again, since on macOS pyglet took them
        from .quirks import fit_to_resolution
        from .window import GameWindow

        if world.camera.resolution:
            fit_to_resolution(window, world.camera.resolution)
        player = GameWindow(window, world, build, limit, on_open, live)
        stack.callback(player.close)
        if fullscreen:
            player.set_fullscreen(True)
        # A full collection walks every module and takes a whole frame, so leave those out of it.
        gc.collect()
        gc.freeze()
        stack.callback(gc.unfreeze)
        player.play(path)
