"""Draws a lesson's backdrop, its clock and stopwatch, and its ruler."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from ...ecs.fields import Array
from ...ecs.vector import Vec2
from .regions import STRIP, Area

if TYPE_CHECKING:
    from ...view.canvas import Pen

MUTED, GOLD, GREEN = "#a9b4c9", "#ffc857", "#5fe0a0"
SMALL = 12.0
REACH = 24.0
"""A press this near to an end of the ruler takes hold of that."""

_BACKDROP, _EDGE, _SHADE = "#10131b", (255, 255, 255, 30), (12, 15, 23, 215)
_FAR = 1e4
_LEAST_TICK = 7.0


def seconds(time: float, step: float) -> str:
    """With enough decimals to show a tenth of a step."""
    return f"{time:,.{min(max(math.ceil(1 - math.log10(step)), 0), 15)}f} s"


def _length(metres: float) -> str:
    return f"{metres / 1000:.5g} km" if metres >= 9999 else f"{metres:.4g} m"


def draw_backdrop(pen: Pen, stage: Area) -> None:
    """It covers the world everywhere but on the stage."""
    pen.boxes(*_around(stage), _BACKDROP)
    pen.boxes(stage[:2], stage[2:], (0, 0, 0, 0), _EDGE, 1)


@lru_cache(maxsize=4)
def _around(stage: Area) -> tuple[Array, Array]:
    """The low and the high corners of four boxes."""
    left, bottom, right, top = stage
    lows = [(-_FAR, -_FAR), (right, -_FAR), (-_FAR, -_FAR), (-_FAR, top)]
    highs = [(left, _FAR), (_FAR, _FAR), (_FAR, bottom), (_FAR, _FAR)]
    return np.array(lows), np.array(highs)


def draw_status(pen: Pen, stage: Area, clock: str, stopwatch: str, notes: list[str]) -> None:
    """The clocks share the stage's top line, and the notes lie under that."""
    y = stage.top - STRIP / 2
    pen.label(clock, (stage.left + 8, y), "white", SMALL, "left", "mono")
    if stopwatch:
        pen.label(stopwatch, (stage.right - 8, y), GOLD, SMALL, "right", "mono")
    for line, note in enumerate(notes, 1):
        pen.label(note, (stage.left + 8, y - 16 * line), GREEN, SMALL, "left")


def draw_hint(pen: Pen, stage: Area, words: str) -> None:
    pen.label(words, (stage.right - 8, stage.top - STRIP / 2), MUTED, SMALL, "right")


def draw_ruler(pen: Pen, stage: Area, start: Vec2, end: Vec2, zoom: float) -> None:
    """Its ends are points of the screen, and `zoom` is the screen units in a metre."""
    span = end - start
    along = span / span.length if span.length else Vec2(1, 0)
    aside = Vec2(-along.y, along.x) * (-1 if along.x < 0 else 1)
    tick = 10.0 ** math.ceil(math.log10(_LEAST_TICK / zoom)) * zoom
    tick /= 5 if tick >= 5 * _LEAST_TICK else 1
    numbers = np.arange(min(int(span.length / tick), 1000) + 1)[:, None]
    feet = np.array(start) + numbers * tick * np.array(along)
    pen.lines(feet, feet + np.where(numbers % 5, 5, 10) * np.array(aside), GOLD, 1.2)
    pen.lines(start, end, GOLD, 2)
    pen.circles([start, end], REACH / 2, (255, 200, 87, 40), GOLD, 1.2)
    words = f"{_length(span.length / zoom)}   {round(math.degrees(math.atan2(span.y, span.x)))}°"
    x, y = (start + end) / 2 + (0, 30)  # above it, where no finger is
    x, y = min(max(x, stage.left + 70), stage.right - 70), min(y, stage.top - 2 * STRIP)
    pen.label(words, (x, y), GOLD, SMALL + 1, backdrop=_SHADE)
