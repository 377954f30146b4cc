"""What a game does to bodies through the solver: blasts, and putting to sleep."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..dynamics.bodies import Bodies
from ..dynamics.columns import INVERSE
from ..dynamics.components import BODY
from ..ecs.errors import InvalidValueError, StateError
from ..ecs.resources import registry_of
from ..ecs.scope import rows_in_play
from ..ecs.vector import Vec2
from ..forces import dot, length, normalized, perpendicular
from . import queries
from .collider import Collider
from .engine import Engine
from .pools import kernels

if TYPE_CHECKING:
    from ..world import World


def blast(world: World, centre: Vec2, radius: float, impulse: float, mask: int) -> list[int]:
    engine = Engine.of(world)
    hits = queries.all_within(engine, centre, radius, queries.filter_of(mask, None, None, False))
    table, rows = engine.table, rows_in_play(world, *BODY)
    rows = rows[table[INVERSE][0, rows] > 0]
    with Bodies(table, rows, BODY, world.time, world.dt) as bodies:
        middles = bodies.center_of_mass
        points = np.where(table.store(Collider).present[rows, None], np.inf, middles)
        places = dict(zip(bodies.entities.tolist(), range(len(rows)), strict=True))
        for hit in hits:
            if hit.entity in places:
                points[places[hit.entity]] = hit.point
        distance = length(points - centre)
        near = distance[:, 0] < radius
        points, middles, distance = points[near], middles[near], distance[near]
        # From inside a body it pushes the centre of mass away, or else up.
        outward = np.where(distance > 0, points, middles) - centre
        push = np.where(length(outward) > 0, normalized(outward), (0, 1)) * (1 - distance / radius)
        inverse = table[INVERSE].T[rows[near]] * impulse
        bodies.velocity[near] += push * inverse[:, :2]
        bodies.angular_velocity[near] += dot(perpendicular(points - middles), push) * inverse[:, 2:]
    pushed: list[int] = bodies.entities[near].tolist()
    return pushed


def is_asleep(world: World, entity: int) -> bool:
    engine, slot = _body(world, entity)
    return bool(engine.pools.space.bodies["asleep"][slot])


def set_asleep(world: World, entity: int, asleep: bool) -> None:
    engine, slot = _body(world, entity)
    if asleep and not (slot and engine.table[INVERSE][0, engine.table.row_of[entity]]):
        raise InvalidValueError(
            f"entity {entity} needs a Mass, and a Collider or a joint, to sleep"
        )
    if asleep and not world.sleep:
        raise StateError("nothing sleeps while world.sleep is false")
    if slot:
        kernels().set_asleep(engine.pools.space, engine.columns, slot, asleep)


def _body(world: World, entity: int) -> tuple[Engine, int]:
    row, engine = registry_of(world).row(entity), Engine.of(world)
    engine.flush()
    return engine, int(engine.columns.slot[0, row])
