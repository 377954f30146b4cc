"""Corrects a step of higher order for the forces along the path that the solver gave a body."""

from __future__ import annotations

import numpy as np

from ..ecs.fields import Array
from ..ecs.table import gather, scatter
from .columns import (
    ACCELERATION,
    CHANGE,
    DEVIATION,
    INVERSE,
)
from .components import FORCE, POSE, VELOCITY
from .force_accumulation import add_all_forces
from .motion import Motion


@np.errstate(all="ignore")  # each force's result is checked
def respond(motion: Motion, dt: float, bounced: bool) -> None:
    """Add to each body's state what the forces would have added, and leave that in `CHANGE`.

    To first order it is the force at the mean deviation, less that on the free path, times dt.
    All bodies are at one trial state, so momentum is kept, and a body whose force does not
    depend on the others keeps its bits.
    """
    table, rows, lanes = motion.table, motion.active_rows, motion.axes
    columns = [table[column][:lanes] for column in (POSE, VELOCITY, FORCE)]
    x, v, held = kept = [gather(column, rows).copy() for column in columns]
    deviation = gather(table[DEVIATION], rows).copy()
    table[DEVIATION][:, rows] = 0.0
    dx, dv = deviation[:lanes], deviation[3 : 3 + lanes]

    def kick(pose: Array, velocity: Array, weight: float) -> Array:
        for column, values in zip(columns, (pose, velocity, np.zeros_like(held)), strict=True):
            scatter(column, rows, values)
        add_all_forces(motion, motion.time, dt, weight)
        half: Array = gather(columns[2], rows) * gather(table[INVERSE][:lanes], rows) * (dt / 2)
        return half

    shift = np.zeros_like(x)
    try:
        free = kick(x, v, -0.5)
        if bounced:  # a bounce changes the velocity so much that the second order counts
            dv = dv + 2 * (kick(x, v + dx / dt, 0.0) - free)
            shift = 2 * dt * (kick(x + deviation[6 : 6 + lanes], v, 0.0) - free)
        change = kick(x + dx, v + dv, 0.5) - free
    finally:
        for column, values in zip(columns, kept, strict=True):
            scatter(column, rows, values)
    scatter(table[CHANGE][:lanes], rows, change)
    scatter(table[CHANGE][3 : 3 + lanes], rows, shift)
    scatter(columns[0], rows, np.where(shift, x + shift, x))
    scatter(columns[1], rows, np.where(change, v + change, v))
    table[ACCELERATION][:lanes, rows] += change / dt
