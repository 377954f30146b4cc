"""What the last step left in the solver, for drawing.

Nothing here passes on the user's changes or runs a kernel, so looking cannot alter a game.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..ecs.fields import Array
from ..ecs.resources import find_resource, table_of
from .engine import Engine

if TYPE_CHECKING:
    from ..world import World


class Touches(NamedTuple):
    """The pairs of solid colliders that touch."""

    entities: Array
    """(n, 2)"""
    points: Array
    normals: Array
    """From the first entity towards the second."""
    impulses: Array


def touches(world: World) -> Touches:
    if not find_resource(world, Engine):
        return Touches(np.empty((0, 2), int), np.empty((0, 2)), np.empty((0, 2)), np.empty(0))
    space = Engine.of(world).pools.space
    pairs, owners = space.pairs, space.bodies["entity"]
    found = pairs[np.flatnonzero(pairs["touching"] & ~pairs["ghost"] & (pairs["body_a"] != 0))]
    points, normals = (
        np.column_stack([found[name].real, found[name].imag]) for name in ("point", "normal")
    )
    entities = np.column_stack([owners[found["body_a"]], owners[found["body_b"]]])
    return Touches(entities, points, normals, found["impulse"])


def asleep(world: World) -> Array:
    """For each row of the table, whether its body sleeps."""
    table = table_of(world)
    result = np.zeros(table.capacity, bool)
    if find_resource(world, Engine):
        bodies = Engine.of(world).pools.space.bodies
        sleeping = np.flatnonzero(bodies["asleep"] & (bodies["entity"] != 0))
        rows = bodies["row"][sleeping]
        result[rows[table.entities[rows] == bodies["entity"][sleeping]]] = True
    return result
