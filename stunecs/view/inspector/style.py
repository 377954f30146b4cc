"""The inspector's colours, and the arrow that it draws everywhere."""

import math
from typing import Any

import numpy as np

from ...ecs.fields import Array
from ..canvas import PixelPen

TOP = math.inf
"""The z of all that it draws, so that its order of drawing decides."""
INK, DIM, PANEL = (232, 237, 246), (140, 152, 176), (10, 12, 18, 232)
AWAKE, ASLEEP, KINEMATIC = (110, 235, 140), (150, 140, 255), (90, 200, 250)
IMMOVABLE, SENSOR = (200, 208, 222), (250, 210, 80)
CONTACT, JOINT, VELOCITY, SELECTED = (255, 110, 80), (255, 140, 220), (90, 220, 240), (255, 255, 0)
FORCES = (
    *((255, 196, 70), (255, 120, 110), (130, 230, 130)),
    *((220, 160, 255), (120, 190, 255), (255, 160, 210)),
)


def arrows(pen: PixelPen, starts: Array, spans: Array, color: Any, width: float = 1.5) -> None:
    """Arrows from (n, 2) points in the pen's units, along (n, 2) spans in screen units."""
    to_pen = pen.unit
    along = spans[:, 0] + 1j * spans[:, 1]
    barb = -np.exp(1j * np.angle(along)) * np.minimum(4 + 2 * width, abs(along) / 2)
    tips = starts + spans * to_pen
    pen.lines(starts, tips, color, width)
    for side in (barb * np.exp(0.45j), barb * np.exp(-0.45j)):
        pen.lines(tips, tips + np.column_stack([side.real, side.imag]) * to_pen, color, width)
