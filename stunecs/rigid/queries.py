"""Questions about where colliders are, and what the last step left in the solver."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..ecs.checks import finite, vector, whole
from ..ecs.fields import Array
from ..ecs.resources import find_resource, registry_of, table_of
from ..ecs.vector import VectorLike
from ..portable import unit
from .contact import Contact, Hit, as_vector
from .engine import Engine
from .pools import kernels
from .shapes import Shape

if TYPE_CHECKING:
    from ..world import World


def aim_probe(
    engine: Engine,
    shape: Shape | None,
    start: VectorLike,
    end: VectorLike | None,
    angle: float,
    mask: int,
    ignore: int | None,
    sensors: bool,
    layer: int | None = None,
) -> None:
    origin = complex(*vector("position" if end is None else "start", start))
    travel = 0j if end is None else complex(*vector("end", end)) - origin
    turn = unit(finite("angle", angle))
    filters = whole("mask", mask), whole("layer", layer or 0), whole("ignore", ignore or 0)
    _, first, last, _ = engine.prepare_query(shape)
    path, answer = (origin, turn, travel), (0j, 0j, 0.0, 0)
    engine.pools.space.probe[0] = (*path, first, last, *filters, sensors, *answer)


def first_hit(engine: Engine) -> Hit | None:
    space = engine.pools.space
    if not kernels().cast(space):
        return None
    _, _, travel, *_, point, normal, fraction, entity = space.probe[0].tolist()
    return Hit(
        entity, as_vector(point), as_vector(normal), as_vector(travel).length * fraction, fraction
    )


def overlaps(engine: Engine) -> list[int]:
    space = engine.pools.space
    return sorted(set(_all(lambda found: kernels().find_overlaps(space, found))))


def contacts_of(engine: Engine, entity: int, row: int) -> list[Contact]:
    engine.flush()
    space, slot = engine.pools.space, int(engine.columns.slot[0, row])
    components = registry_of(engine.world).context.entities
    contacts = []
    for link in _all(lambda found: kernels().find_touching(space, slot, found)):
        pair, is_b = space.pairs[link // 2], link % 2
        other = int(space.bodies[pair["body_a" if is_b else "body_b"]]["entity"])
        point, normal = complex(pair["point"]), complex(pair["normal"]) * (-1 if is_b else 1)
        both = components[entity], components[other]
        place = point.real, point.imag, normal.real, normal.imag
        blow = float(pair["impulse"]), max(int(pair["bounces"]), 1)
        contacts.append(Contact(entity, other, *blow, *place, *both))
    return sorted(contacts, key=lambda contact: contact.b)


def _all(search: Callable[[Array], int]) -> list[Any]:
    """Run a kernel that fills a buffer, again with a larger one if that was too small."""
    found = np.empty(32, np.int64)
    while (count := search(found)) > len(found):
        found = np.empty(count, np.int64)
    return list(found[:count].tolist())


class Touches(NamedTuple):
    """The pairs of solid colliders that touch."""

    entities: Array
    """(n, 2)"""
    points: Array
    normals: Array
    """From the first entity towards the second."""
    impulses: Array


def touches(world: World) -> Touches:
    """This and `asleep` run no kernel and pass on no change, so looking cannot alter a game."""
    if not find_resource(world, Engine):
        return Touches(np.empty((0, 2), int), np.empty((0, 2)), np.empty((0, 2)), np.empty(0))
    space = Engine.of(world).pools.space
    pairs, owners = space.pairs, space.bodies["entity"]
    found = pairs[
        np.flatnonzero(pairs["touching"] & ~pairs["is_sensor_pair"] & (pairs["body_a"] != 0))
    ]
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
