"""Questions about where colliders are, and what the last step left in the solver."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from ..ecs.checks import Range, coordinates, finite, vector, whole
from ..ecs.errors import InvalidValueError
from ..ecs.fields import REQUIRED, Array, declare
from ..ecs.resources import find_resource, registry_of, table_of
from ..ecs.vector import Vec2, VectorLike
from ..forces import length
from ..portable import unit
from .contact import Contact, Hit, Hits, as_vector, fixture_in
from .engine import Engine
from .pools import kernels
from .records import Finding
from .shapes import Shape

if TYPE_CHECKING:
    from ..world import World


Filter: TypeAlias = tuple[int, int, int, int, bool]
"""The mask, the layer or 0, the entity and the group to pass through, and whether sensors count."""

MAX_RAYS = 10_000_000

_reach = Range(0.0, math.inf, "at least 0")
_new = tuple.__new__


def filter_of(mask: int, layer: int | None, ignore: int | None, sensors: bool) -> Filter:
    if type(mask) is int and abs(mask) < 2**63 and layer is None and ignore is None:
        return mask, 0, 0, 0, sensors  # the usual case
    return whole("mask", mask), whole("layer", layer or 0), whole("ignore", ignore or 0), 0, sensors


def _point(label: str, value: VectorLike) -> complex:
    return complex(*vector(label, value))


def _aim(engine: Engine, shape: Shape | None, origin: complex, angle: float, only: Filter) -> None:
    turn = unit(finite("angle", angle))
    _, first, last, _ = engine.prepare_query(shape)
    kernels().aim(engine.pools.space, origin, turn, first, last, *only)


def _hit(engine: Engine, finding: Any, whole_way: float) -> Hit:
    point, normal, fraction, entity, fixture = finding
    own = fixture_in(_components(engine, entity), fixture)
    return Hit(entity, as_vector(point), as_vector(normal), whole_way * fraction, fraction, own)


def first_hit(
    engine: Engine,
    shape: Shape | None,
    start: VectorLike,
    end: VectorLike,
    angle: float,
    only: Filter,
) -> Hit | None:
    """Of a ray, or of a shape. Spelt out, since games cast hundreds in a step."""
    (x, y), (end_x, end_y) = coordinates("start", start), coordinates("end", end)
    (_, first, last, _), (mask, layer, ignore, group, sensors) = engine.prepare_query(shape), only
    entity, x, y, nx, ny, distance, fraction, fixture = kernels().cast_first(
        engine.pools.space, x, y, end_x - x, end_y - y, angle, first, last,
        mask, layer, ignore, group, sensors,
    )  # fmt: skip
    if not entity:
        return None
    hit: Any = _Unfrozen()
    hit.entity, hit.distance, hit.fraction = entity, distance, fraction
    hit.point, hit.normal = _new(Vec2, (x, y)), _new(Vec2, (nx, ny))
    hit.fixture = fixture_in(_components(engine, entity), fixture) if fixture else None
    hit.__class__ = Hit
    return hit  # type: ignore[no-any-return]


class _Unfrozen:
    """Becomes a `Hit`, whose own constructor takes three times as long."""

    __slots__ = Hit.__slots__


def _components(engine: Engine, entity: int) -> dict[type, Any]:
    return registry_of(engine.world).context.entities[entity]


def raycast_all(engine: Engine, start: VectorLike, end: VectorLike, only: Filter) -> list[Hit]:
    travel = _point("end", end) - (origin := _point("start", start))
    _aim(engine, None, origin, 0.0, only)
    found = all_found(partial(kernels().cast, engine.pools.space, travel), Finding.dtype)
    return [_hit(engine, one, as_vector(travel).length) for one in _nearest_of_each(found)]


def _nearest_of_each(findings: list[Any]) -> list[Any]:
    """One for each entity, the nearest first."""
    first: dict[int, Any] = {}
    for finding in sorted(findings, key=itemgetter(2, 3, 4)):
        first.setdefault(finding[3], finding)
    return [*first.values()]


def raycast_many(engine: Engine, starts: Any, ends: Any, only: Filter) -> Hits:
    origins, goals = _points("starts", starts), _points("ends", ends)
    if 1 not in (len(origins), len(goals)) and len(origins) != len(goals):
        raise InvalidValueError(f"there are {len(origins):,} starts but {len(goals):,} ends")
    origins, goals = map(np.array, np.broadcast_arrays(origins, goals))
    found, travel = np.empty(len(goals), Finding.dtype), goals - origins
    _aim(engine, None, 0j, 0.0, only)
    kernels().cast_rays(engine.pools.space, origins, goals, found)
    point, normal = (found[name].copy().view(float).reshape(-1, 2) for name in ("point", "normal"))
    fraction = found["fraction"].copy()[:, None]
    distance = length(travel.view(float).reshape(-1, 2)) * fraction
    return Hits(found["entity"].copy(), point, normal, distance, fraction)


def _points(label: str, values: Any) -> Array:
    x, y = declare("raycast_many", label, Vec2, REQUIRED).check_many(values)
    if len(x) > MAX_RAYS:
        raise InvalidValueError(f"raycast_many takes at most {MAX_RAYS:,} rays")
    return np.column_stack([x, y]).view(complex)[:, 0]


def nearest(engine: Engine, point: VectorLike, within: float, only: Filter) -> Hit | None:
    within = _reach("within", within)
    _aim(engine, None, _point("point", point), 0.0, only)
    if not kernels().find_nearest(space := engine.pools.space, within, space.findings[:0]):
        return None
    hit = _hit(engine, space.probe[0].tolist()[:5], 1.0)
    return replace(hit, fraction=hit.distance / within if within else 0.0)


def all_within(engine: Engine, point: Vec2, within: float, only: Filter) -> list[Hit]:
    """The nearest point of each collider."""
    _aim(engine, None, complex(*point), 0.0, only)
    found = all_found(partial(kernels().find_nearest, engine.pools.space, within), Finding.dtype)
    return [_hit(engine, one, 1.0) for one in _nearest_of_each(found)]


def overlaps(
    engine: Engine, shape: Shape | None, position: VectorLike, angle: float, only: Filter
) -> list[int]:
    _aim(engine, shape, _point("position", position), angle, only)
    return sorted(set(all_found(partial(kernels().find_overlaps, engine.pools.space))))


def contacts_of(engine: Engine, entity: int, row: int) -> list[Contact]:
    engine.flush()
    space, slot = engine.pools.space, int(engine.columns.slot[0, row])
    components = registry_of(engine.world).context.entities
    contacts = []
    for link in all_found(lambda found: kernels().find_touching(space, slot, found)):
        pair, is_b = space.pairs[link // 2], link % 2
        other = int(space.bodies[pair["body_a" if is_b else "body_b"]]["entity"])
        point, normal = complex(pair["point"]), complex(pair["normal"]) * (-1 if is_b else 1)
        both = components[entity], components[other]
        place = point.real, point.imag, normal.real, normal.imag
        blow = float(pair["impulse"]), max(int(pair["bounces"]), 1)
        step, speed, *_ = space.meetings[link // 2].tolist()
        rub = float(pair["friction_impulse"])
        numbers = space.materials["fixture"][[pair["a"], pair["b"]][:: -1 if is_b else 1]].tolist()
        speed = speed if step == engine.pools.header["step"] else 0.0
        ours, theirs = map(fixture_in, both, numbers)
        contacts.append(Contact(entity, other, *blow, *place, *both, speed, ours, theirs, rub))
    return sorted(contacts, key=lambda contact: contact.b)


def all_found(search: Callable[[Array], int], kind: Any = np.int64) -> list[Any]:
    """Run a kernel that fills a buffer, again with a larger one if that was too small."""
    found = np.empty(32, kind)
    while (count := search(found)) > len(found):
        found = np.empty(count, kind)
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


def accuracy(world: World) -> float:
    engine = find_resource(world, Engine)
    header = engine.pools.header if engine else None
    return float(header["accuracy"]) if header is not None and header["step"] else 1.0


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
