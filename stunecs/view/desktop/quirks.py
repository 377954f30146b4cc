"""Works around what pyglet does differently on Windows and macOS. Imports pyglet."""

import math
import sys
from contextlib import ExitStack
from functools import cache
from importlib import import_module
from typing import Any

import pyglet

_TITLE_BAR = 40  # pixels
_COCOA_KEY_DOWN = 10
_COCOA_CANCEL, _COCOA_TERMINATE = range(2)

_playing: list[Any] = []


class Quirks:
    """Holds while a game is played in the window."""

    def __init__(self, window: Any) -> None:
        self._window, self._undo = window, ExitStack()
        # While Windows drags a window, pyglet would show buffers that nothing has drawn.
        window.draw = lambda dt: None
        self._keep_vsync()
        if window.__module__ == "pyglet.window.cocoa":
            _close_windows_on_quit()
            _playing.append(window)
            self._undo.callback(_playing.remove, window)
            self._keep_first_symbols(import_module("pyglet.window.cocoa.pyglet_view"))

    def close(self) -> None:
        self._undo.close()

    def set_fullscreen(self, fullscreen: bool) -> None:
        window, size = self._window, dict[str, int]()
        in_pixels = pyglet.options.dpi_scaling in ("scaled", "platform")
        if sys.platform == "darwin" and in_pixels and window.fullscreen:
            # pyglet noted the size in pixels and takes it for points, which doubles it on Retina.
            width, height = (round(side / window.scale) for side in window._windowed_size)
            size = {} if fullscreen else {"width": width, "height": height}
        window.set_fullscreen(fullscreen, **size)
        self._keep_vsync()

    def _keep_vsync(self) -> None:
        """On Windows pyglet leaves it to the compositor, and then does not wait for that."""
        if sys.platform == "win32":
            self._window.switch_to()
            self._window.context.set_vsync(self._window.vsync)

    def _keep_first_symbols(self, view: Any) -> None:
        """7 let go under Shift is "&" to pyglet, and would stick."""
        read, symbols = view.getSymbol, dict[int, Any]()

        def first_symbol(event: Any) -> Any:
            if event.type() == _COCOA_KEY_DOWN:
                symbols[event.keyCode()] = read(event)
                return symbols[event.keyCode()]
            return symbols.pop(event.keyCode(), read(event))

        view.getSymbol = first_symbol
        self._undo.callback(setattr, view, "getSymbol", read)


@cache
def _close_windows_on_quit() -> None:
    """Cmd+Q would end the process without unwinding, and a recording would be lost."""

    def applicationShouldTerminate_(delegate: Any, sender: Any) -> int:  # noqa: N802
        for window in _playing:
            window.dispatch_event("on_close")
        return _COCOA_CANCEL if _playing else _COCOA_TERMINATE

    if delegate := getattr(import_module("pyglet.app.cocoa"), "_AppDelegate_Implementation", None):
        delegate._AppDelegate.method("Q@")(applicationShouldTerminate_)


def fit_to_resolution(window: Any, resolution: tuple[int, int]) -> None:
    """Make a new window a whole multiple of it again, and one that the screen has room for.

    Windows and X11 scale a window by any factor, such as 1.25. macOS sees to both by itself.
    """
    if sys.platform == "darwin":
        return
    (width, height), size, screen = resolution, window.get_framebuffer_size(), window.screen
    room = min(screen.width // width, (screen.height - _TITLE_BAR) // height)
    times = max(min(int(size[0] / width + 0.5), room), 1)
    if size != (times * width, times * height):
        is_scaled = sys.platform == "win32" and pyglet.options.dpi_scaling in ("scaled", "stretch")
        scale = window.scale if is_scaled else 1
        window.set_size(*(math.ceil(times * side / scale) for side in resolution))


def watch_for_gamepads(window: Any) -> None:
    """DirectInput hears of new gamepads through one window, and stays with the first."""
    if module := sys.modules.get("pyglet.input.win32.directinput"):
        manager = module._di_manager
        if manager.registered and manager.window is window:
            return
        if manager.registered:
            manager._unregister_device_events()
        if window and manager.register_device_events(window=window):
            manager._recheck_devices()  # for those plugged in while nothing listened
