"""Recordings that the window draws as they grow."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from ..ecs import InvalidTypeError, InvalidValueError
from ..ecs.checks import positive
from ..ecs.declarations import listed_as
from ..ecs.errors import suggestion
from .graphics.colors import ColorLike, rgba
from .recording import Quantities, Recording

SIDES = ("bottom", "top", "left", "right")
PALETTE = (
    *("#4fb4ff", "#ffc857", "#ff6b81", "#5fe0a0", "#c39bff", "#ff9f5a"),
    *("#62e3e8", "#f5f5f5", "#b5d94c", "#ff8fd8", "#8f9cff", "#c9a98b"),
)
_SAMPLES = 1200
_DEFAULT_STEPS = 600


@listed_as("Graph")
class Graph(Recording):
    """The last `seconds` of some quantities, for `World.graph`."""

    def __init__(
        self,
        world: Any,
        title: str,
        quantities: Quantities,
        seconds: float | None,
        side: str,
        colors: Sequence[ColorLike] | None,
    ) -> None:
        if not isinstance(title, str):
            raise InvalidTypeError(f"a graph's title must be text, not {title!r}")
        if side not in SIDES:
            raise InvalidValueError(f"unknown side {side!r}{suggestion(side, SIDES)}")
        self.title, self.side = title, side
        self.seconds = (
            _DEFAULT_STEPS * world.dt if seconds is None else positive("seconds", seconds)
        )
        steps = self.seconds / world.dt
        every = math.ceil(steps / _SAMPLES)
        super().__init__(world, quantities, every, keep=math.ceil(steps / every) + 1)
        self.labels = self._all_labels()
        if not 0 < len(self.labels) <= len(PALETTE):
            raise InvalidValueError(
                f"a graph has 1 to {len(PALETTE)} curves, not {len(self.labels)}"
            )
        if colors is not None and (isinstance(colors, str) or len(colors) != len(self.labels)):
            raise InvalidValueError(f"colors needs one colour for each of {self.labels}")
        self.colors = [rgba("colors", color) for color in colors or PALETTE[: len(self.labels)]]
