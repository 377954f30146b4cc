"""Lights. They are only a picture, and change nothing in the game."""

import math
from dataclasses import KW_ONLY
from typing import Annotated

from ...dynamics.components import Position
from ...ecs.checks import Range, positive
from ...ecs.component import Component
from ...ecs.declarations import saved_as
from ...ecs.required_components import bring
from ...rigid.collider import ALL_LAYERS
from ..fields import Opacity, Size
from .colors import WHITE, Color

LIGHT_Z = 50.0
"""What is drawn in front of this is not lit, and never dark."""


@saved_as("Light")
class Light(Component):
    """Adds its `color` to `camera.ambient`, fading to nothing at `radius`. Darken that to see it.

    Each solid shape in `mask` casts a shadow, and is itself lit to a `depth`. The light's own body
    casts none. It shines within `spread` radians about the entity's x axis, and `intensity` is
    from 0 to 1.
    """

    radius: Annotated[float, positive] = 5.0
    color: Color = WHITE
    _: KW_ONLY
    intensity: Opacity = 1.0
    spread: Annotated[float, Range(0.0, math.tau, "between 0 and 2 pi")] = math.tau
    mask: int = ALL_LAYERS
    depth: Size = 0.3


bring(Position, along_with=[Light])
