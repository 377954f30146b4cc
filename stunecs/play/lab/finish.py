"""Ends a trial at the moment when a function of the world falls to zero, not a step later."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ...ecs.checks import finite
from ...ecs.errors import InvalidTypeError
from ..timing.timers import Call

if TYPE_CHECKING:
    from ...world import World

_CLOSE = 1e-3
"""It has arrived once what is left would take less than this share of a step."""
_ROUNDING = 1e-9


class Finish:
    """Foresees the zero from the last three steps, so that the last can be cut short to meet it.

    Forces, contacts, trails and the energy account then all end at the same moment.
    """

    def __init__(self, remaining: Callable[[Any], float], then: Call | None) -> None:
        self.remaining, self.then = remaining, then
        self._past: list[tuple[float, float]] = []

    def seconds_left(self, world: World) -> float:
        """0 once it has arrived, and infinity if it is not on its way."""
        value = self.remaining(world)
        if isinstance(value, bool):
            raise InvalidTypeError("stop_at needs a number that falls to 0: for y < 2, give y - 2")
        now, value = world.time, finite("the result of stop_at's function", value)
        past = [one for one in self._past if one[0] < now][-2:]
        self._past = [*past, (now, value)]
        if not past:  # a ball may be thrown from the ground
            return math.inf
        if value <= 0:
            return 0.0
        before, last = past[-1]
        slope, bend = (value - last) / (now - before), 0.0
        if len(past) == 2:
            first, earliest = past[0]
            bend = (slope - (last - earliest) / (before - first)) / (now - first)
            slope += bend * (now - before)
        # The first root of value + slope t + bend t², in the form that stays exact as bend fades.
        if (square := slope * slope - 4 * bend * value) < 0:
            return math.inf
        speed = (math.sqrt(square) - slope) / 2
        left = value / speed if speed > 0 else math.inf
        if abs(left - world.dt) < _ROUNDING * world.dt:  # a whole step meets it
            return world.dt
        return 0.0 if left < _CLOSE * world.dt else left
