"""Poses between two steps, for drawing."""

from __future__ import annotations

import numpy as np

from ..ecs.fields import Array
from ..ecs.table import Rows, gather
from .columns import (
    ACCELERATION,
    FREE,
    START_POSE,
    START_VELOCITY,
)
from .components import (
    POSE,
)
from .motion import Motion


def interpolated_pose(motion: Motion, rows: Rows, alpha: float) -> Array:
    """(3, n) poses at `alpha` of the way through the last step. Teleports do not smear."""
    motion.refresh()
    table = motion.table
    if motion.placed:
        _cut_paths(motion, motion.placed.peek())
    pose = gather(table[POSE], rows)
    travel = pose - gather(table[START_POSE], rows)
    travel *= gather(table[FREE], rows)
    travel *= alpha - 1.0
    travel += pose
    return travel


def _cut_paths(motion: Motion, rows: Array) -> None:
    """Of the rows that were written, those that are not where the last step took them."""
    dt, (start, end, velocity, gain) = (
        motion.last_dt,
        (
            motion.table[column][:, rows]
            for column in (START_POSE, POSE, START_VELOCITY, ACCELERATION)
        ),
    )
    travel, bend = velocity * dt, gain * (dt * dt)
    strays = abs(end - start - travel) > 1.01 * abs(bend) + 0.01 * abs(travel) + 1e-9 * abs(end)
    strays[:2] = strays[0] | strays[1]
    motion.table[START_POSE][:, rows] = np.where(strays, end, start)
