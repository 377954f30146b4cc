"""What playing a game is in any host: steps, frames, restarts, the pause and the inspector."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

from ..ecs.resources import registry_of
from ..history import Snapshot
from ..play.input.devices import device_state, set_device_state, set_window_size
from ..play.input.routing import is_free
from ..play.input.state import Input
from ..play.storage.gateway import gateway_of
from ..play.ui.style import PAUSED, theme_of
from ..world import World
from .audio_output import AudioOutput
from .auto_camera import frame_bodies
from .canvas import Canvas
from .fixed_timestep import FixedTimestep
from .notices import paint_notice
from .painters import paint
from .render import Render
from .rewinding import go_back

if TYPE_CHECKING:
    from .inspector import Inspector

_STEP_BUDGET = 0.05
"""The seconds that one frame may spend on steps."""
_WHILE_PAUSED = ("p", "n", "f2", "comma", "period")
"""These are the window's during a pause even if the game reads them, or it could not end."""


class GameLoop:
    """Plays one world after another. A host adds the clock, the devices and a place to draw."""

    is_touch_screen = False

    def __init__(self, world: World, build: Callable[[], World] | None, seconds: float) -> None:
        self._build, self._seconds = build, seconds
        self._render, self._audio_output = Render(), AudioOutput()
        self._error: Exception | None = None
        self._inspector: Inspector | None = None
        self._beginning: Snapshot | None = None
        self._commands: dict[str, Callable[[], object]] = {
            "p": lambda: self.timestep.toggle_pause(),
            "n": lambda: self._attempt(self.timestep.single_step),
            "r": lambda: self._attempt(self._restart),
            "f1": self._toggle_inspector,
        }
        self._start(world)

    def _attempt(self, action: Callable[[], object]) -> None:
        """A host may catch what the game raises, and keep it in `_error`."""
        action()

    def _introduce(self) -> None:
        """Called with each world that has been built, before its first frame."""

    def _rebuilt(self) -> World | None:
        """A host may build the next world before this one is closed."""
        return None

    def _begin(self) -> None:
        self._introduce()
        if not self._build:
            self._beginning = self.world.snapshot()

    def _start(self, world: World) -> None:
        self.world, self.timestep = world, FixedTimestep(world, self._seconds)
        world.activate()
        Input.of(world)  # so that the first step is latched too
        frame_bodies(world)
        self._render._join(world)
        self._last_frame: float | None = None

    def _finish(self) -> None:
        if self._inspector:
            self._toggle_inspector()
        if self._build:
            self.world.close()
        elif registry_of(self.world).is_usable:
            self.world.remove_processor(self._render)
            gateway_of(self.world).sync()

    def _restart(self) -> None:
        inspecting = self._inspector is not None
        if self._build:
            self._replace(self._rebuilt())
        elif self._beginning:
            self._finish()
            go_back(self.world, self._beginning)
            self._start(self.world)
        if inspecting:
            self._toggle_inspector()

    def _replace(self, world: World | None) -> None:
        """By that one, or else by one that is built once this one has been closed."""
        assert self._build
        devices = device_state(self.world.input)
        self._finish()
        self._start(world or self._build())
        set_device_state(self.world.input, *devices)
        self._error = None
        self._introduce()

    def _toggle_inspector(self) -> None:
        from .inspector import Inspector

        if self._inspector:
            self._inspector.close()
        self._inspector = None if self._inspector else Inspector(self.timestep)

    def _command(self, key: str) -> bool:
        commands = self._commands | (self._inspector.commands if self._inspector else {})
        controls = self.world.input
        ours = is_free(controls, key) or (self.timestep.paused and key in _WHILE_PAUSED)
        if not (key in commands and ((ours and controls.window_keys) or self._error)):
            return False
        commands[key]()
        return True

    def _elapsed(self, now: float) -> float:
        elapsed, self._last_frame = now - (self._last_frame or now), now
        return max(elapsed, 0.0)

    def _advance(self, elapsed: float, size: tuple[int, int], held: Collection[str]) -> None:
        """`held` are those of the window's own keys that are down."""
        set_window_size(self.world.input, size, self.is_touch_screen)
        self.timestep.advance(elapsed, _STEP_BUDGET)
        if self._inspector:
            self._inspector.update(elapsed, held)
        self._audio_output.update(self.world, paused=self.timestep.paused)

    def _paint(self, size: tuple[int, int], alpha: float) -> Canvas:
        canvas = paint(self.world, size, alpha)
        if self._inspector:
            self._inspector.paint(canvas)
        elif self.timestep.paused:
            paint_notice(canvas, theme_of(self.world).word(PAUSED))
        return canvas
