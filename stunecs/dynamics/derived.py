"""What follows from the components of a body: its inverse mass, its weight, and how it may move."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ..ecs.fields import Array, Column
from ..ecs.table import Kinds, Rows, Table, as_slice
from ..ecs.vector import Vec2
from .columns import (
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
# Up to this many rows, Python's own arithmetic beats the fixed cost of NumPy calls.
_FEW_ROWS = 24

SHAPING = (
    *(Position, Velocity, Force, Rotation, AngularVelocity, Acceleration),
    *(Static, IgnoreGravity, FixedRotation, GravityScale, OnScreen),
)
_READ = (MASS, INERTIA, GYRATION, GRAVITY_SCALE)
_DERIVED = (INVERSE, GRAVITATIONAL_MASS, WEIGHT, FREE, MOVING, PINNED)


def derive(table: Table, presence: list[Column], gravity: Vec2, rows: Array) -> None:
    """Bring the derived columns of `rows` up to date. `presence` is that of each of `SHAPING`."""
    if len(rows) <= _FEW_ROWS:
        _derive(table.cells, presence, gravity, rows.tolist())
    else:
        with np.errstate(all="ignore"):
            _derive(table.__getitem__, presence, gravity, [rows])


def _derive(
    lanes: Callable[[Column], Any], presence: list[Column], gravity: Vec2, places: Iterable[Any]
) -> None:
    """Fill in the derived columns. Each place is one row or an array of them.

    So that both work alike, conditions are multiplied in, and `^ True` stands for `not`.
    """
    (position,), (velocity,), (force,), (rotation,), (spin,), (drive,), *tags = map(lanes, presence)
    (static,), (weightless,), (fixed,), (scaled,), (on_screen,) = tags
    (masses,), (inertias,), (gyration,), (scales,) = map(lanes, _READ)
    inverse, (heavy,), weight, free, (moving,), (pinned,) = map(lanes, _DERIVED)
    gravity_x, gravity_y = gravity
    for at in places:
        loose, slides, spins, given = static[at] ^ True, velocity[at], spin[at], inertias[at]
        moves, turns = loose & slides & position[at], loose & spins & rotation[at]
        mass = masses[at] * (moves & force[at] & (on_screen[at] ^ True))
        inertia = given + mass * gyration[at] * (given == 0)
        inertia *= turns & (mass > 0) & (fixed[at] ^ True)
        inverse[0][at] = inverse[1][at] = (mass > 0) / (mass + (mass == 0))
        inverse[2][at] = (inertia > 0) / (inertia + (inertia == 0))
        heavy[at] = pulled = mass * (weightless[at] ^ True) * (scales[at] + (scaled[at] ^ True))
        weight[0][at], weight[1][at] = pulled * gravity_x, pulled * gravity_y
        free[0][at] = free[1][at] = moves
        free[2][at], moving[at] = turns, moves | turns
        pinned[at] = (slides ^ moves) | (spins ^ turns) | (drive[at] > moves)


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
