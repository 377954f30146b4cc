"""Gets an OpenGL window from pyglet, or says plainly why there is none."""

from __future__ import annotations

import ctypes
import os
import sys
from typing import Any

from ...ecs.errors import StateError

# Library -> its package on Debian and Ubuntu.
_X11_LIBRARIES = {
    "libX11.so.6": "libx11-6",
    "libXrender.so.1": "libxrender1",
    "libGL.so.1": "libgl1",
}
_EGL_LIBRARIES = {"libEGL.so.1": "libegl1", "libGL.so.1": "libgl1"}


class DisplayError(StateError):
    """No window can be opened here: there is no display, or no OpenGL 3.3."""


def open_window(size: tuple[int, int], *, visible: bool = True, **options: Any) -> Any:
    """A pyglet window. One that is not `visible` needs no display where there is EGL."""
    offscreen = False
    if sys.platform == "linux":
        offscreen = not visible and not has_display()
        if visible and not os.environ.get("DISPLAY"):
            raise DisplayError("there is no display to open a window on (DISPLAY is not set)")
        _require(_EGL_LIBRARIES if offscreen else _X11_LIBRARIES)
        if visible and not has_display():
            raise DisplayError(f"there is no display at DISPLAY={os.environ['DISPLAY']}")
    import pyglet

    if "pyglet.gl" not in sys.modules:  # later, these are the user's and too late to change
        pyglet.options.shadow_window = False
        pyglet.options.debug_gl = False
        pyglet.options.dpi_scaling = "scaled"
        pyglet.options.headless = offscreen or pyglet.options.headless
    try:
        from pyglet import gl, window

        config = gl.Config(double_buffer=True, major_version=3, minor_version=3)  # type: ignore[abstract]
        return window.Window(*size, visible=visible, config=config, **options)
    except Exception as error:  # pyglet's have no common base
        advice = "; on Debian and Ubuntu, install libgl1-mesa-dri" * (sys.platform == "linux")
        raise DisplayError(f"OpenGL 3.3 is not available ({error!r}){advice}") from error


def has_display() -> bool:
    """Whether an X server answers. Asked without pyglet, which must be told before it loads."""
    if not os.environ.get("DISPLAY") or not (xlib := _load("libX11.so.6")):
        return False
    xlib.XOpenDisplay.restype = ctypes.c_void_p
    if connection := xlib.XOpenDisplay(None):
        _connections.append(connection)
        if len(_connections) > 1:
            xlib.XCloseDisplay(ctypes.c_void_p(_connections.pop(0)))
    return bool(connection)


# One stays open, because an X server resets, and refuses callers, when its last client leaves.
_connections: list[int] = []


def _require(libraries: dict[str, str]) -> None:
    if missing := [library for library in libraries if not _load(library)]:
        packages = " ".join(libraries[library] for library in missing)
        raise DisplayError(
            f"a system library is missing: {', '.join(missing)} "
            f"(on Debian and Ubuntu: sudo apt install {packages})"
        )


def _load(library: str) -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL(library)
    except OSError:
        return None
