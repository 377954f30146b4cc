"""The window and its loop. Imports pyglet, so `open_window` must have succeeded."""

from __future__ import annotations

import sys
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any

import pyglet
from pyglet.math import Mat4

from ...ecs.resources import registry_of
from ...ecs.vector import Vec2
from ...world import World
from ..game_loop import GameLoop
from ..gpu import Gpu, warm_up
from ..notices import error_screen, paint_notice
from ..projection import Viewport
from .capture import save_picture
from .devices import WHEEL_SIGN, Devices
from .opengl import OpenGl
from .quirks import Quirks

_NOTICE_SECONDS = 2.5


class Loop:
    """Windows calls event handlers through ctypes, and macOS the clock's functions too.

    ctypes only reports what they raise, and goes on. This ends the loop and raises it instead.
    """

    def __init__(self) -> None:
        self._error: BaseException | None = None

    @property
    def failed(self) -> bool:
        return self._error is not None

    def run(self) -> None:
        outer, thread = sys.unraisablehook, threading.current_thread()

        def catch(report: Any) -> None:
            if "ctypes callback" in str(report.err_msg) and threading.current_thread() is thread:
                self._error = self._error or report.exc_value  # later ones follow from the first
                pyglet.app.exit()
            else:
                outer(report)

        sys.unraisablehook = catch
        try:
            pyglet.app.run(None)
        except Exception:
            if not self._error:
                raise
        finally:
            sys.unraisablehook = outer
        if self._error:
            raise self._error


class GameWindow(GameLoop):
    """Plays one world after another in a pyglet window."""

    def __init__(
        self,
        window: Any,
        world: World,
        build: Callable[[], World] | None,
        seconds: float,
        on_open: Callable[[World, Any], object] | None,
        live: Any = None,
    ) -> None:
        """With a `LiveGame`, an edit is loaded at once, and an error is shown until the next."""
        self._on_open, self._live = on_open, live
        self.window, self._loop, self._closing = window, Loop(), False
        self._notice = ("", 0.0)
        super().__init__(world, build, seconds)
        self._gpu = Gpu(OpenGl())
        warm_up(self._gpu, world)
        self._commands |= {
            "escape": self.on_close,
            "f11": lambda: self.set_fullscreen(not window.fullscreen),
        }
        self._foreign_handlers = len(window._event_stack)
        self._quirks = Quirks(window)
        self._devices = Devices(window, lambda: self.world, self._command)
        window.push_handlers(self)
        self._own_handlers = len(window._event_stack)

    def play(self, screenshot: Path | None = None) -> None:
        """Show frames until the window is closed or the run is over."""
        self._begin()
        # A little faster than the screen, so that vsync sets the pace where there is one.
        pyglet.clock.schedule_interval(self._tick, 1 / (1.05 * _refresh_rate(self.window)))
        try:
            self._loop.run()
            if self._error:
                raise self._error
            if screenshot:
                self._draw(0.0, 1.0)
                save_picture(self._gpu.read(self.window.get_framebuffer_size()), screenshot)
        finally:
            pyglet.clock.unschedule(self._tick)

    def set_fullscreen(self, fullscreen: bool) -> None:
        self._quirks.set_fullscreen(fullscreen)

    def close(self) -> None:
        # Windows reports a loss of focus as it destroys the window, when the world is closed.
        self._pop_handlers(self._foreign_handlers)
        self._quirks.close()
        self._audio_output.close()
        self._devices.close()
        self.window.switch_to()
        self._gpu.close()
        if registry_of(self.world).is_usable:
            self.world.input._down.clear()
        self._finish()

    def on_close(self) -> bool:
        self._closing = True
        return True  # the window must outlive the last frame

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> bool | None:
        if self._inspector and button == pyglet.window.mouse.LEFT:
            return self._inspector.press(self._devices.screen_point(x, y)) or None
        return None

    def on_mouse_drag(self, x: float, y: float, *_: Any) -> None:
        if self._inspector:
            self._inspector.drag(self._devices.screen_point(x, y))

    def on_mouse_scroll(self, x: float, y: float, sideways: float, clicks: float) -> bool | None:
        point, clicks = self._devices.screen_point(x, y), WHEEL_SIGN * clicks
        return True if self._inspector and self._inspector.scroll(point, clicks) else None

    def on_mouse_release(self, *_: Any) -> None:
        if self._inspector:
            self._inspector.release()

    def _attempt(self, action: Callable[[], object]) -> None:
        try:
            action()
        except Exception as error:
            if not self._live:
                raise
            self._error = error
            self.world.activate()
            traceback.print_exception(error)

    def _rebuilt(self) -> World | None:
        return self._live.build() if self._live else None

    def _reload(self) -> None:
        if not (changed := self._live.changes()):
            return
        world, notice = self._live.reload(self.world, changed)
        if world is not self.world:
            paused = self.timestep.paused
            self._replace(world)
            self.timestep.paused = paused
        self._error, self._notice = None, (notice, perf_counter() + _NOTICE_SECONDS)

    def _introduce(self) -> None:
        """Let the user add handlers, in place of any that hold the world before this one."""
        self._pop_handlers(self._own_handlers)
        if self._on_open:
            self.window.push_handlers()  # `@window.event` writes to the topmost set
            self._on_open(self.world, self.window)

    def _pop_handlers(self, keep: int) -> None:
        while len(self.window._event_stack) > keep:
            self.window.pop_handlers()

    def _tick(self, _: float) -> None:
        elapsed = self._elapsed(perf_counter())
        if self._closing or self._loop.failed or self.timestep.over:
            pyglet.app.exit()
            return
        if self._live:
            self._attempt(self._reload)
        if not self._error:
            self._attempt(lambda: self._frame(elapsed))
        if self._error:
            self._audio_output.close()
            self.window.switch_to()
            self._gpu.draw(error_screen(self._error, self.window.get_framebuffer_size()))
        self.window.flip()

    def _frame(self, elapsed: float) -> None:
        self._advance(elapsed, self.window.get_size(), self._devices.commands_down)
        self._draw(elapsed, self.timestep.alpha)

    def _draw(self, elapsed: float, alpha: float) -> None:
        window = self.window
        draws_with_pyglet = self.world.processors[-1] is not self._render
        # Switching is slow. But it also frees the objects that a game's own drawing has dropped.
        if draws_with_pyglet or self._on_open or pyglet.gl.current_context is not window.context:
            window.switch_to()
        in_pixels = window.projection

        def draw() -> None:
            canvas = self._paint(window.get_framebuffer_size(), alpha)
            if perf_counter() < self._notice[1]:
                paint_notice(canvas, self._notice[0], line=1)
            self._gpu.draw(canvas)
            if draws_with_pyglet:
                window.projection = _in_metres(canvas.view)

        self._render._frame(self.world, elapsed, draw)
        if window.projection is not in_pixels:
            window.projection = in_pixels
        window.dispatch_event("on_draw")


def _in_metres(view: Viewport) -> Mat4:
    left, bottom = low = view.centre - (Vec2(*view.size) / 2 + view.corner) / view.scale
    right, top = low + Vec2(*(view.window or view.size)) / view.scale
    return Mat4.orthogonal_projection(left, right, bottom, top, -8192, 8192)


def _refresh_rate(window: Any) -> float:
    try:
        rate = float(window.screen.get_mode().rate)
    except (AttributeError, TypeError, NotImplementedError):  # not every screen has modes
        return 60.0
    return rate if 60 <= rate <= 500 else 60.0
