"""Damped springs, to a point and between two entities."""

from __future__ import annotations

from dataclasses import KW_ONLY
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from numpy.typing import ArrayLike

from ..dynamics import Bodies, Position
from ..dynamics.components import MOTION, POSE
from ..dynamics.motion import Motion
from ..dynamics.periodic import nearest_image
from ..ecs import Component, InvalidValueError, Processor
from ..ecs.arrays import rows_of
from ..ecs.checks import non_negative
from ..ecs.component import fields_of
from ..ecs.declarations import listed_as, saved_as, world_processor
from ..ecs.fields import Array, Column
from ..ecs.resources import table_of
from ..ecs.table import Table, gather
from .vectors import ForceAtPosition, dot, length, normalized, velocity_at_position

if TYPE_CHECKING:
    from ..world import World

_END_ROWS = Column("rows of a spring's ends", 2, int)
"""Where they were last found, which saves looking each up in every step."""


@saved_as("SpringTo")
class SpringTo(Component):
    """Ties its body to a fixed `point`.

    `stiffness` is in N/m, `damping` in N s/m, and `length` is that at rest.
    """

    point: tuple[float, float]
    stiffness: Annotated[float, non_negative]
    _: KW_ONLY
    length: Annotated[float, non_negative] = 0.0
    damping: Annotated[float, non_negative] = 0.0


@saved_as("Spring")
class Spring(Component):
    """Joins entities `a` and `b`. Spawn it as an entity of its own; it goes when either does.

    `stiffness` is in N/m, `damping` in N s/m, and `length` is that at rest. Spawning it raises
    `NotFoundError` if an end has no `Position`.
    """

    a: int
    b: int
    stiffness: Annotated[float, non_negative]
    _: KW_ONLY
    length: Annotated[float, non_negative] = 0.0
    damping: Annotated[float, non_negative] = 0.0

    def _admit(self, world: World) -> None:
        if self.a == self.b:
            raise InvalidValueError(f"a Spring cannot join entity {self.a} to itself")
        for end in (self.a, self.b):
            world.get(end, Position)  # refuses an end that is gone or has no place


def _pull(spring: Any, reach: Array, rate: Array) -> Array:
    """The force on one end, given the other's relative position and velocity."""
    axis = normalized(reach)
    # A spring of no length has no axis of its own, so it damps in every direction.
    stretching = np.where(spring.length > 0, dot(rate, axis) * axis, rate)
    force: Array = spring.stiffness * (reach - spring.length * axis) + spring.damping * stretching
    return force


def _energy(spring: Any, reach: Array) -> Array:
    energy: Array = spring.stiffness * (length(reach) - spring.length) ** 2 / 2
    return energy


@listed_as("SpringsToPoints")
@world_processor(joins_with=SpringTo)
class SpringsToPoints(ForceAtPosition):
    """Applies every `SpringTo`."""

    requires = (SpringTo,)

    def force(self, bodies: Bodies) -> ArrayLike:
        spring = bodies[SpringTo]
        velocity = velocity_at_position(Motion.of(self.world), rows_of(bodies))
        return _pull(spring, self._reach(bodies), -velocity)

    def potential(self, bodies: Bodies) -> ArrayLike:
        return _energy(bodies[SpringTo], self._reach(bodies))

    def _reach(self, bodies: Bodies) -> Array:
        return nearest_image(table_of(self.world), bodies[SpringTo].point - bodies.position)


@listed_as("Springs")
@world_processor(joins_with=Spring)
class Springs(ForceAtPosition):
    """Applies every `Spring`."""

    def force(self, bodies: Bodies) -> ArrayLike:
        spring, (a, b), whole = _wiring(self.world)
        motion = Motion.of(self.world)
        rate = velocity_at_position(motion, b) - velocity_at_position(motion, a)
        pull = whole * _pull(spring, _reach(self.world, a, b), rate)
        return _totals(bodies, a, pull) - _totals(bodies, b, pull)

    def potential(self, bodies: Bodies) -> ArrayLike:
        spring, (a, b), whole = _wiring(self.world)
        energy = whole * _energy(spring, _reach(self.world, a, b))
        # Booked to one end, which must be a body that forces act on.
        return _totals(bodies, np.where(_places(bodies, a) < len(bodies), a, b), energy)


def spring_ends(table: Table) -> tuple[Array, Array, Array]:
    """The springs' rows, the (2, n) rows of their ends, and whether both of those are there."""
    rows = table.select(Spring)
    wanted = np.concatenate([gather(table[f.column][f.lanes], rows) for f in fields_of(Spring)[:2]])
    ends = gather(table[_END_ROWS], rows)
    if (moved := table.entities[ends] != wanted).any():
        ends[moved] = [table.row_of.get(entity, 0) for entity in wanted[moved].tolist()]
        table[_END_ROWS][:, rows] = ends
    there = (table.entities[ends] == wanted) & table.store(Position).present[ends]
    return rows, ends, there[0] & there[1]


def _wiring(world: World) -> tuple[Any, Array, Array]:
    """The springs' fields, the rows of their ends, and as a column whether both are there."""
    _, ends, whole = spring_ends(table_of(world))
    return world.arrays(Spring)[Spring], ends, whole[:, None]


def _reach(world: World, a: Array, b: Array) -> Array:
    lanes = table_of(world)[POSE][:2]
    return nearest_image(table_of(world), (gather(lanes, b) - gather(lanes, a)).T)


def _places(bodies: Bodies, rows: Array) -> Array:
    """Where these rows are among a force's bodies, whose rows ascend. Past the end if not."""
    own = rows_of(bodies)
    if isinstance(own, slice):
        return np.where((own.start <= rows) & (rows < own.stop), rows - own.start, len(bodies))
    places = np.searchsorted(own, rows)
    return np.where(np.append(own, -1)[places] == rows, places, len(bodies))


def _totals(bodies: Bodies, rows: Array, amounts: Array) -> Array:
    """For each of the bodies, the sum of the (n, k) amounts that go to its row."""
    places, count = _places(bodies, rows), len(bodies)
    return np.array([np.bincount(places, lane, count + 1)[:count] for lane in amounts.T], float).T


@listed_as("despawn_loose_springs")
@world_processor(joins_with=Spring, acts_on=MOTION)
class DespawnLooseSprings(Processor):
    """Despawns each `Spring` that has lost an end."""

    name = "despawn_loose_springs"

    def process(self, *_: Any, **__: Any) -> None:
        world = self.world
        rows, _ends, whole = spring_ends(table_of(world))
        for entity in table_of(world).entities[rows[~whole]].tolist():
            world.despawn(entity)
