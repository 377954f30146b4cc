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
from .force_evaluation import blaming, bodies_of, evaluate, pushes
from .force_log import Result
from .motion import Motion

if TYPE_CHECKING:
    from .force_processor import ForceProcessor


def add_lanes(lanes: Array, rows: Rows, amounts: Array) -> None:
    if type(rows) is slice and amounts.strides[1] <= amounts.itemsize:  # one call does all lanes
        part = lanes[:, rows]
        part += amounts
        return
    for index in range(len(lanes)):
        accumulate(lanes[index], rows, amounts[index])


def add_forces(
    processor: ForceProcessor, motion: Motion, time: float, dt: float, weight: float
) -> Result | None:
    """Add the processor's force and torque to the columns. `weight` is for the log."""
    bodies = bodies_of(processor, motion, time, dt)
    rows = rows_of(bodies)
    if rows.start == rows.stop if isinstance(rows, slice) else not len(rows):
        return None
    if not pushes(processor):
        return processor, rows, None, None
    with blaming(processor, bodies):
        force, torque = evaluate(processor, bodies)
    if force is not None:
        add_lanes(motion.table[FORCE][:2], rows, force)
        if weight:
            motion.log.note(processor.name, rows, partial(gather, force), weight)
    if torque is not None and motion.axes == 3:
        add_lanes(motion.table[FORCE][2:], rows, torque)
    return processor, rows, force, torque


def add_all_forces(motion: Motion, time: float, dt: float, weight: float) -> None:
    """Add this step's forces at a trial state, in which origins have moved as centres of mass."""
    pose, rows = motion.table[POSE][:2], None
    if motion.any_off_centre and motion.axes == 3:
        rows = np.flatnonzero(motion.table[CENTRE].any(axis=0) & (motion.table[INVERSE][0] > 0))
        kept = pose[:, rows]
        pose[:, rows] += motion.arms(rows, START_POSE) - motion.arms(rows)
    try:
        for processor in motion.log.forces:
            if processor not in motion.log.impure:
                add_forces(processor, motion, time, dt, weight)
    finally:
        if rows is not None:
            pose[:, rows] = kept
