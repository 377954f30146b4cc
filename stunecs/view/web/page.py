"""The game in its page. The browser owns the loop, and calls `GamePage.frame`."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import stunecs_page as page

from ...ecs.resources import Resource, table_of
from ...ecs.vector import Vec2
from ...play.ui.style import Style, theme_of
from ...world import World
from ..game_loop import GameLoop
from ..gpu import Gpu, warm_up
from .devices import Devices
from .touch import TouchScreen
from .webgl import WebGl

Size = tuple[int, int]


class Playing(BaseException):
    """`run` cannot wait for the game to end, so it leaves the script with this."""

    def __init__(self, start: Callable[[], GamePage]) -> None:
        self.start = start


def play_in_page(
    start: Callable[[ExitStack], tuple[World, Callable[[], World] | None]],
    title: str | None,
    fullscreen: bool,
    limit: float,
) -> None:
    with ExitStack() as stack:
        world, build = start(stack)
        if title:
            page.setTitle(str(title))
        if fullscreen:
            page.fillScreenOnInput()
        ending = stack.pop_all()
    # A script may have opened it in a `with` block, which is about to be left.
    vars(world)["close"] = lambda: None
    raise Playing(lambda: GamePage(world, build, limit, ending))


class _Restyled(Resource):
    """Notices when a `Style` comes, changes or goes."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self.watch = table_of(world).watch(writes=(Style,))


class GamePage(GameLoop):
    """Plays one world after another on the page's canvas."""

    def __init__(
        self, world: World, build: Callable[[], World] | None, seconds: float, ending: ExitStack
    ) -> None:
        del vars(world)["close"]
        super().__init__(world, build, seconds)
        self._ending = ending
        self._open_gpu()
        self._commands["f11"] = page.toggleFullscreen
        self._devices = Devices(lambda: self.world, self._command)
        self._touch_screen = TouchScreen(lambda: self.world)
        self._pointer = Vec2()
        self._restyled: _Restyled | None = None
        self._resolution: Size | None = (0, 0)
        self._begin()

    def frame(self, message: str) -> bool:
        """Takes the time, the canvas's size in points and in pixels, and the events, as JSON.

        Last come whether it is a touch screen, and whether touch is in use. Returns whether the
        game goes on.
        """
        now, points, pixels, events, (self.is_touch_screen, is_touched) = json.loads(message)
        for name, *values in events:
            self._handle(name, values, points, pixels)
        if self.timestep.over:
            return False
        elapsed = self._elapsed(now)
        self._advance(elapsed, points, self._devices.commands_down)
        page.showSelection(self._devices.typing.selection())
        self._touch_screen.update(is_touched)
        self._share_words()
        if self.is_touch_screen:
            self._fit_touch_screen(points)
        size, alpha = tuple(pixels), self.timestep.alpha
        self._render._frame(self.world, elapsed, lambda: self._gpu.draw(self._paint(size, alpha)))
        return True

    def _share_words(self) -> None:
        """The page's own screens use the game's translations."""
        if self._restyled is not (restyled := _Restyled.of(self.world)) or restyled.watch:
            self._restyled = restyled
            restyled.watch.forget()
            page.setWords(json.dumps(theme_of(self.world).words))

    def _fit_touch_screen(self, points: Size) -> None:
        self._touch_screen.check_fit(points)
        if self._resolution != (resolution := self.world.camera.resolution):
            self._resolution = resolution
            page.setResolution(*resolution or ())

    def close(self) -> None:
        self._touch_screen.close()
        self._audio_output.close()
        with self._ending:
            self._finish()

    def _open_gpu(self) -> None:
        self._gpu = Gpu(WebGl())
        warm_up(self._gpu, self.world)

    def _handle(self, name: str, values: list[Any], points: Size, pixels: Size) -> None:
        if name == "shown":
            self._last_frame = None
        elif name == "new_context":
            self._open_gpu()
        elif name == "thumb":
            self._touch_screen.on_thumb(*values)
        else:
            if name in ("move", "finger"):
                # In pixels, since a `resolution` is scaled by a whole number of those.
                x, y = (values[axis] * pixels[axis] / max(points[axis], 1) for axis in (0, 1))
                values = [self._devices.screen_point(x, y, pixels), *values[2:]]
                self._pointer = values[0] if name == "move" else self._pointer
            if not self._inspector_takes(name, values):
                getattr(self._devices, f"on_{name}")(*values)

    def _inspector_takes(self, name: str, values: list[Any]) -> bool:
        if not (inspector := self._inspector):
            return False
        if name == "move":
            inspector.drag(self._pointer)
        elif name == "wheel":
            return inspector.scroll(self._pointer, values[0])
        elif name == "button" and values == [0, True]:
            return inspector.press(self._pointer)
        elif name == "button":
            inspector.release()
        return False
