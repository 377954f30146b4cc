"""Corrects a step of higher order for the forces along the path that the solver gave a body."""

from __future__ import annotations

import numpy as np

from ..ecs.fields import Array
from ..ecs.table import gather, scatter
from .columns import (
    ACCELERATION,
    CHANGE,
    DEVIATION,
)
from .components import POSE, VELOCITY
from .motion import Motion
from .trial import Trial


@np.errstate(all="ignore")  # each force's result is checked
def respond(motion: Motion, dt: float, bounced: bool) -> None:
    """Add to each body's state what the forces would have added, and leave that in `CHANGE`.

    To first order it is the force at the mean deviation, less that on the free path, times dt.
    All bodies are at one trial state, so momentum is kept, and a body whose force does not
    depend on the others keeps its bits.
    """
    table, rows, lanes = motion.table, motion.active_rows, motion.axes
    section = table.section(lanes, rows)
    x, v = section[POSE].copy(), section[VELOCITY].copy()
    deviation = gather(table[DEVIATION], rows).copy()
    table[DEVIATION][:, rows] = 0.0
    dx, dv, shift = deviation[:lanes], deviation[3 : 3 + lanes], np.zeros_like(x)
    with Trial(motion, dt) as trial:

        def kick(pose: Array, velocity: Array, weight: float) -> Array:
            return trial.acceleration(pose, velocity, motion.time, weight) * (dt / 2)

        free = kick(x, v, -0.5)
        if bounced:  # a bounce changes the velocity so much that the second order counts
            dv = dv + 2 * (kick(x, v + dx / dt, 0.0) - free)
            shift = 2 * dt * (kick(x + deviation[6 : 6 + lanes], v, 0.0) - free)
        change = kick(x + dx, v + dv, 0.5) - free
    section.put(CHANGE, change)
    scatter(table[CHANGE][3 : 3 + lanes], rows, shift)
    section.put(POSE, np.where(shift, x + shift, x))
    section.put(VELOCITY, np.where(change, v + change, v))
    table[ACCELERATION][:lanes, rows] += change / dt
