"""Adds what force processors return to the `Force` column."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ..ecs.arrays import rows_of
from ..ecs.fields import Array
from ..ecs.table import Rows, accumulate, gather
from .columns import (
    CENTRE,
    INVERSE,
    START_POSE,
)
from .components import FORCE, POSE
from .force_evaluation import blaming, bodies_of, evaluate
from .motion import Motion

if TYPE_CHECKING:
    from .force_processor import ForceProcessor


def add_lanes(lanes: Array, rows: Rows, amounts: Array) -> None:
    for index in range(len(lanes)):
        accumulate(lanes[index], rows, amounts[index])


def add_forces(
    processor: ForceProcessor, motion: Motion, time: float, dt: float, weight: float = 1.0
) -> None:
    """Add the processor's force and torque to the columns. `weight` is for the log."""
    bodies = bodies_of(processor, motion, time, dt)
    if not len(bodies):
        return
    with blaming(processor, bodies):
        force, torque = evaluate(processor, bodies)
    if force is not None:
        add_lanes(motion.table[FORCE][:2], rows_of(bodies), force)
        motion.log.note(processor.name, rows_of(bodies), partial(gather, force), weight)
    if torque is not None and motion.axes == 3:
        add_lanes(motion.table[FORCE][2:], rows_of(bodies), torque)


def add_all_forces(motion: Motion, time: float, dt: float, weight: float) -> None:
    """Add this step's forces at a trial state, in which origins have moved as centres of mass."""
    pose, rows = motion.table[POSE][:2], None
    if motion.any_off_centre and motion.axes == 3:
        rows = np.flatnonzero(motion.table[CENTRE].any(axis=0) & (motion.table[INVERSE][0] > 0))
        kept = pose[:, rows]
        pose[:, rows] += motion.arms(rows, START_POSE) - motion.arms(rows)
    try:
        for processor in motion.log.forces:
            add_forces(processor, motion, time, dt, weight)
    finally:
        if rows is not None:
            pose[:, rows] = kept
