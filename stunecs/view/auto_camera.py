"""The view of a world whose camera has not been aimed."""

import numpy as np

from ..dynamics.components import POSE
from ..ecs.resources import table_of
from ..ecs.vector import Vec2
from ..world import World
from .painters.joints import borrow_looks
from .painters.shapes import ShapePainter


def frame_bodies(world: World) -> None:
    """Keep the default view if all that is drawn is in it, or else take everything in."""
    if world.camera._aimed:
        return
    borrow_looks(world)
    rows = ShapePainter.of(world).rows_in_world()
    if len(rows):
        places = table_of(world)[POSE][:2, rows]
        low, high = (Vec2(*extreme(places, axis=1).tolist()) for extreme in (np.min, np.max))
        world.camera._take_in(low, high)
    world.camera._aimed = True
