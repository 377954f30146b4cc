"""The inspector: what is inside a running world, drawn over it. No OpenGL."""

from __future__ import annotations

from collections.abc import Collection

from ...ecs.resources import registry_of
from ...ecs.vector import Vec2
from ..canvas import Canvas
from ..fixed_timestep import FixedTimestep
from ..rewinding import Timeline
from .bar import Bar
from .overlay import LAYERS, paint_overlay
from .panels import ENTITY_WIDTH, Stopwatch, paint_entity, paint_timings
from .picking import entity_at

SPEEDS = (1.0, 0.5, 0.25, 0.1)

_SCRUB_KEYS = {"comma": -1, "period": 1}
_REPEAT_AFTER = 0.3
_LINES_PER_CLICK = 3


class Inspector:
    """Exists only while it is open, so that a closed one costs nothing."""

    def __init__(self, timestep: FixedTimestep) -> None:
        self._pacer, self._world = timestep, timestep.world
        self.timeline = Timeline(self._world)
        self.selected: int | None = None
        self.layers = {*LAYERS, "timings"}
        self.commands = {
            "f2": timestep.toggle_pause,
            "f3": self._next_speed,
            "comma": lambda: self._scrub(-1),
            "period": lambda: self._scrub(1),
        }
        self.stopwatch = registry_of(self._world).stopwatch = Stopwatch()
        self._steps_seen = timestep.steps
        self._held_for = 0.0
        self._scrolled = 0
        self._dragging = False
        self._bar = Bar(self._world.camera.screen / 2)
        self._canvas: Canvas | None = None

    def close(self) -> None:
        registry_of(self._world).stopwatch = None
        self._pacer.speed = 1.0

    def update(self, elapsed: float, keys_down: Collection[str] = ()) -> None:
        """Call once per frame, after its steps."""
        self._catch_up()
        self.stopwatch.tick(elapsed)
        direction = sum(way for key, way in _SCRUB_KEYS.items() if key in keys_down)
        self._held_for = self._held_for + elapsed if direction else 0.0
        if self._held_for > _REPEAT_AFTER:
            self._scrub(direction)

    def press(self, point: Vec2) -> bool:
        """A click, in screen units from the middle. True if the game should not get it too."""
        self._dragging = self._bar.on_track(point)
        if self._dragging:
            self.drag(point)
        elif layer := self._bar.layer_at(point):
            self.layers ^= {layer}
        elif self._canvas and not self._bar.covers(point):
            self.selected = entity_at(self._world, self._canvas.view, point)
            self._scrolled = 0
            return self._pacer.paused
        return True

    def drag(self, point: Vec2) -> None:
        if self._dragging:
            self._pause()
            first, last = self.timeline.span
            self.timeline.seek(first + self._bar.share_at(point) * (last - first))

    def release(self) -> None:
        self._dragging = False

    def scroll(self, point: Vec2, clicks: float) -> bool:
        """Turn the wheel. True if it was over the selected entity's panel, which it scrolls."""
        if self.selected is None or point.x < self._bar.half.x - ENTITY_WIDTH:
            return False
        self._scrolled -= round(_LINES_PER_CLICK * clicks)
        return True

    def paint(self, canvas: Canvas) -> None:
        self._canvas, self._bar = canvas, Bar(canvas.view.half / canvas.view.unit)
        paint_overlay(self._world, canvas, self.layers, self.selected)
        if self.selected is not None:
            self._scrolled = paint_entity(self._world, canvas, self.selected, self._scrolled)
        if "timings" in self.layers:
            paint_timings(self.stopwatch.readings, self._world.solver_accuracy, canvas)
        self._bar.paint(canvas, self._pacer, self.timeline, self.layers)

    def _next_speed(self) -> None:
        self._pacer.speed = SPEEDS[(SPEEDS.index(self._pacer.speed) + 1) % len(SPEEDS)]

    def _scrub(self, direction: int) -> None:
        self._pause()
        if not self.timeline.move(direction) and direction > 0:
            self._pacer.single_step()

    def _pause(self) -> None:
        if not self._pacer.paused:
            self._pacer.toggle_pause()
        self._catch_up()

    def _catch_up(self) -> None:
        steps, self._steps_seen = self._pacer.steps - self._steps_seen, self._pacer.steps
        if steps:
            self.timeline.advance(steps, in_a_hurry=not self._pacer.paused)
