"""The columns from which kernels work out where a row is, at the end of a step or within it."""

from functools import cache, partial
from typing import Any

import numpy as np

from ..dynamics.columns import ACCELERATION, FREE, START_POSE, START_VELOCITY
from ..dynamics.components import POSE
from ..ecs.fields import Array
from ..ecs.table import Table
from ..native.bundle import Bundle
from ..native.loader import load

kernels: Any = cache(partial(load, "stunecs.play.kernels"))


class Poses(Bundle):
    """All are indexed by row. Those from `is_child` on are empty in a world with no `Parent`."""

    pose: Array
    start: Array
    free: Array
    start_velocity: Array
    acceleration: Array
    is_child: Array
    offset: Array
    angle: Array
    upright: Array
    carried: Array
    """The children's poses within the step, which `carry_children` writes."""


def motion_columns(table: Table) -> list[Array]:
    return [table[column] for column in (POSE, START_POSE, FREE, START_VELOCITY, ACCELERATION)]


def without_children(table: Table) -> Poses:
    flags, lanes = np.zeros(0, bool), np.zeros((3, 0))
    return Poses(*motion_columns(table), flags, lanes, lanes[0], flags, lanes)


BLANK_POSES = without_children(Table(None))
"""Gives the compiler the types."""
