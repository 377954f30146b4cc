"""The bar along the bottom: the timeline, the keys, and a button for each layer."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from ...ecs.vector import Vec2
from ..canvas import Canvas
from ..fixed_timestep import FixedTimestep
from ..rewinding import Timeline
from . import style
from .overlay import LAYERS
from .panels import BAR_HEIGHT

_BUTTONS = {name: color for name, (_, color) in LAYERS.items()} | {"timings": style.INK}
_BUTTON = Vec2(68, 18)
_MARGIN, _CLOCK = 12.0, 190.0
_SIZE = 12.0


@dataclass(frozen=True)
class Bar:
    """Points are screen units from the middle of a screen that reaches `half` each way."""

    half: Vec2

    def covers(self, point: Vec2) -> bool:
        return point.y < BAR_HEIGHT - self.half.y

    def on_track(self, point: Vec2) -> bool:
        start, _ = self.track
        return abs(point.y - start.y) < 12 and point.x > start.x - 12

    def share_at(self, point: Vec2) -> float:
        start, end = self.track
        return min(max((point.x - start.x) / max(end.x - start.x, 1.0), 0.0), 1.0)

    def layer_at(self, point: Vec2) -> str | None:
        for name, middle in self.buttons.items():
            if abs(point.x - middle.x) < _BUTTON.x / 2 and abs(point.y - middle.y) < _BUTTON.y / 2:
                return name
        return None

    @property
    def track(self) -> tuple[Vec2, Vec2]:
        y = BAR_HEIGHT - 15 - self.half.y
        return Vec2(_MARGIN + _CLOCK - self.half.x, y), Vec2(self.half.x - _MARGIN - 6, y)

    @property
    def buttons(self) -> dict[str, Vec2]:
        last = Vec2(self.half.x - _MARGIN - _BUTTON.x / 2, 15 - self.half.y)
        return {
            name: last - ((len(_BUTTONS) - 1 - index) * (_BUTTON.x + 4), 0)
            for index, name in enumerate(_BUTTONS)
        }

    def paint(
        self, canvas: Canvas, timestep: FixedTimestep, timeline: Timeline, layers: Collection[str]
    ) -> None:
        pen, (start, end), left = canvas.screen(z=style.TOP), self.track, _MARGIN - self.half.x
        pen.boxes(-self.half - (2, 2), (self.half.x + 2, BAR_HEIGHT - self.half.y), style.PANEL)
        pace = "paused" if timestep.paused else "playing" if timestep.speed == 1 else ""
        slowed = "" if timestep.speed == 1 else f" 1/{1 / timestep.speed:g}"
        clock = f"{timestep.world.time:.3f} s  {pace or 'speed'}{slowed}"
        pen.label(clock, (left, start.y), style.INK, _SIZE, "left", "mono")
        first, last = timeline.span
        if timeline.moments:
            share = (timeline.step - first) / (last - first) if last > first else 1.0
            knob = start + (end - start) * share
            pen.lines(start, end, (60, 68, 88), 5)
            pen.lines(start, knob, style.KINEMATIC, 5)
            pen.circles(knob, 7, style.INK)
        else:
            pen.label("This world is too large to rewind.", start, style.DIM, _SIZE, "left")
        keys = "F1 close    F2 pause    F3 slow motion    [,] back    [.] forward    Click a body"
        pen.label(keys, (left, 15 - self.half.y), style.DIM, _SIZE, "left")
        for name, middle in self.buttons.items():
            color = _BUTTONS[name] if name in layers else (96, 104, 124)
            fill = (*color, 40) if name in layers else style.PANEL
            pen.boxes(middle - _BUTTON / 2, middle + _BUTTON / 2, fill, color, 1.0, rounding=9)
            pen.label(name, middle, color, _SIZE - 1)
