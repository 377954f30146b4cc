"""The text of a `TextField`, with its selection and its caret."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...ecs.resources import Resource
from ...ecs.vector import Vec2
from ...play.graphics.segmentation import cluster_bounds, is_right_to_left
from ...play.ui.typing import line_of
from ...play.ui.widgets import TextField
from ...world import World
from ..canvas import PixelPen
from ..glyphs import cluster_extents

if TYPE_CHECKING:
    from .controls import Painter

_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
# In letter sizes:
_INSET = 0.5
_CARET = 0.58  # up and down from the middle
_SELECTION_ALPHA = 110


class DrawnField(NamedTuple):
    """In screen units from the middle of its box."""

    left: float
    """Where the label ends and the field begins."""
    stops: dict[int, float]
    """The x of the caret at each place in the text where it can be."""
    scroll: float
    """How far the text has moved from where it would begin."""

    def place_at(self, x: float) -> int:
        return min(self.stops, key=lambda place: abs(self.stops[place] - x))


class DrawnFields(Resource):
    """Each text field as it was last drawn, by its entity."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self._world = world
        self.fields: dict[int, DrawnField] = {}

    def note(self, entity: int, field: DrawnField) -> None:
        if entity not in self.fields:
            self.fields = {old: one for old, one in self.fields.items() if self._world.exists(old)}
        self.fields[entity] = field


def paint_field_text(
    painter: Painter, field: TextField, left: float, right: float, back: PixelPen, front: PixelPen
) -> None:
    """Between `left` and `right` of the painter's box. The pen `back` draws the selection."""
    line, size, unit = line_of(field), painter.size, painter.canvas.view.unit
    text = _CONTROLS.sub(" ", line.text)  # a game may have put these in the value
    layout, scale = painter.canvas.set_text(
        text, painter.font, size * unit, Vec2(-1, 0), grain=painter.grain
    )
    bounds, width = cluster_bounds(text), layout.width * scale / unit
    extents = np.reshape(cluster_extents(layout.text, layout.face), (-1, 2)) * scale / unit
    # The caret follows the character before it, whichever way that one runs.
    stops = dict(zip(bounds, [*extents[:1, 0], *extents[:, 1]] or [0.0], strict=False))
    caret, half = stops.get(line.caret, width), _CARET * size
    first, last = left + _INSET * size, right - _INSET * size
    start, scroll = last - width if is_right_to_left(text) else first, 0.0
    drawn, entity = DrawnFields.of(painter.world), painter.box.key
    if painter.state.is_focused and width > last - first:
        # As little as shows the caret, and leaves no gap at either side.
        scroll = drawn.fields[entity].scroll if entity in drawn.fields else 0.0
        least = max(first - caret, last - width) - start
        scroll = min(max(scroll, least), min(first, last - caret) - start)
    start += scroll
    drawn.note(entity, DrawnField(left, {place: start + x for place, x in stops.items()}, scroll))
    window = (first - 1, -2 * size), (last + 1, 2 * size)
    inside: Any = front.clipped(*window)
    inside.block(layout, scale, (start * unit, 0), (-1, 0), painter.color)
    if painter.state.is_focused:
        chosen = np.array([line.span[0] <= n < line.span[1] for n in bounds[: len(extents)]], bool)
        for low, high in _joined(start + extents[chosen]):
            color = (*painter.accent[:3], _SELECTION_ALPHA)
            back.clipped(*window).boxes((low, -half), (high, half), color)
        front.lines((start + caret, -half), (start + caret, half), painter.accent)


def _joined(extents: Any) -> list[tuple[float, float]]:
    """The left and right of each stretch of neighbours. Mixed directions can make several."""
    sides = sorted(np.sort(extents, axis=1).tolist())
    gaps = [n for n, (a, b) in enumerate(pairwise(sides), 1) if b[0] - a[1] > 0.01]
    return [(sides[a][0], sides[b - 1][1]) for a, b in pairwise([0, *gaps, len(sides)]) if sides]
