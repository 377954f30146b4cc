"""Brings back in what has left a `WrapAround`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..dynamics.columns import FREE, START_POSE
from ..dynamics.components import MOTION, POSE, Position
from ..dynamics.motion import Motion
from ..dynamics.periodic import WrapAround, periods_of, wrap_of
from ..dynamics.screen import OnScreen
from ..ecs.declarations import listed_as, world_processor
from ..ecs.processor import TickingProcessor
from ..ecs.resources import find_resource
from ..rigid.engine import Engine
from .hierarchy import Parent

if TYPE_CHECKING:
    from ..world import World


@listed_as("WrapPositions")
@world_processor(joins_with=WrapAround, acts_on=MOTION)
class WrapPositions(TickingProcessor):
    """Shifts the start of the step too, so that drawing and trails see no jump."""

    def tick(self, world: World, dt: float) -> None:
        motion = Motion.of(world)
        motion.refresh()
        if not (found := wrap_of(table := motion.table)):
            return
        movable = table[FREE][0] & ~table.store(Parent).present & ~table.store(OnScreen).present
        if engine := find_resource(world, Engine):  # a joint would be torn apart
            engine.joints.read()
            movable[[table.row_of[entity] for entity in engine.joints.holding]] = False
        for axis, period in enumerate(periods_of(table)):
            low, high, place = *found[1].bounds[axis::2], table[POSE][axis]
            if not len(rows := np.flatnonzero(((place < low) | (place >= high)) & movable)):
                continue
            for watch in table.stores[Position].write_watches:
                if watch is not motion.placed:  # which would count it as a teleport
                    watch.add_many(rows)
            old = place[rows]
            place[rows] = np.minimum(low + (old - low) % period, np.nextafter(high, low))
            table[START_POSE][axis, rows] += place[rows] - old
