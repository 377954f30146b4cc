"""What follows from the components of a body: its inverse mass, its weight, and how it may move."""

from __future__ import annotations

import numpy as np

from ..ecs.fields import Array
from ..ecs.table import Kinds, Rows, Table, as_slice
from ..native.bundle import Bundle
from .columns import (
    CENTRE,
    FREE,
    GRAVITATIONAL_MASS,
    GYRATION,
    INVERSE,
    MOVING,
    PINNED,
    WEIGHT,
)
from .components import (
    GRAVITY_SCALE,
    INERTIA,
    MASS,
    Acceleration,
    AngularVelocity,
    FixedRotation,
    Force,
    GravityScale,
    IgnoreGravity,
    Position,
    Rotation,
    Static,
    Velocity,
)
from .screen import OnScreen

# Sweeping blank rows beats gathering the moving ones until about this share is left.
_DENSE_SHARE = 0.2
_SMALL_TABLE = 512

SHAPING = (
    *(Position, Velocity, Force, Rotation, AngularVelocity, Acceleration),
    *(Static, IgnoreGravity, FixedRotation, GravityScale, OnScreen),
)
_COLUMNS = (
    *(MASS, INERTIA, GYRATION, GRAVITY_SCALE, CENTRE),
    *(INVERSE, GRAVITATIONAL_MASS, WEIGHT, FREE, MOVING, PINNED),
)


class Makeup(Bundle):
    """Which rows have each of `SHAPING`, the columns that `derive` reads, and those it writes."""

    has_position: Array
    has_velocity: Array
    has_force: Array
    has_rotation: Array
    has_angular_velocity: Array
    has_acceleration: Array
    is_static: Array
    ignores_gravity: Array
    has_fixed_rotation: Array
    has_gravity_scale: Array
    is_on_screen: Array

    mass: Array
    inertia: Array
    gyration: Array
    gravity_scale: Array
    centre: Array

    inverse: Array
    gravitational_mass: Array
    weight: Array
    free: Array
    moving: Array
    pinned: Array


BLANK_MAKEUP = Makeup(
    *[np.zeros((1, 1), bool)] * len(SHAPING), *(np.zeros((c.lanes, 1), c.storage) for c in _COLUMNS)
)


def makeup_of(table: Table) -> Makeup:
    presence = [table.stores[kind].presence for kind in SHAPING]
    return Makeup(*map(table.__getitem__, (*presence, *_COLUMNS)))


def rows_to_sweep(table: Table) -> Rows:
    """Rows that cover every moving one, found if possible without a look at them."""
    stores = table.stores
    rows: Rows = slice(0, table.size)
    enough = _DENSE_SHARE * table.size
    if table.capacity <= _SMALL_TABLE:
        rows = slice(0, table.capacity)  # NumPy is twice as quick to start on whole lanes
    elif stores[Velocity].count - stores[Static].count < enough:
        moving = table[MOVING][0, rows]
        if np.count_nonzero(moving) < enough:
            rows = as_slice(np.flatnonzero(moving))
    return rows


def dynamic_rows_matching(table: Table, kinds: Kinds) -> Rows:
    """`kinds` ends with `Static` and `OnScreen`, so that the table's cache watches those too."""
    *wanted, static, on_screen = kinds
    left_out = table.mask(static) | table.mask(on_screen)
    return as_slice(np.flatnonzero(table.mask(*wanted) & ~left_out))
