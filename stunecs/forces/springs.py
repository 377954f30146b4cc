"""Damped springs, to a point and between two entities."""

from __future__ import annotations

from dataclasses import KW_ONLY
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from numpy.typing import ArrayLike

from ..dynamics import Bodies, Position
from ..dynamics.bodies import as_lanes
from ..dynamics.components import MOTION, POSE, VELOCITY
from ..dynamics.motion import Motion
from ..dynamics.periodic import nearest_image
from ..dynamics.step_state import kernels
from ..ecs import Component, InvalidValueError, Processor
from ..ecs.arrays import rows_of
from ..ecs.checks import non_negative
from ..ecs.component import fields_of
from ..ecs.declarations import listed_as, saved_as, world_processor
from ..ecs.fields import Array, Column, Field
from ..ecs.resources import table_of
from ..ecs.table import Rows, Table, gather
from .vectors import (
    ForceAtPosition,
    dot,
    length,
    perpendicular,
    rotated,
    velocity_at_position,
)

if TYPE_CHECKING:
    from ..world import World

_END_ROWS = Column("rows of a spring's ends", 2, int)
"""Where they were last found, which saves looking each up in every step."""


@saved_as("SpringTo")
class SpringTo(Component):
    """Ties its body to a fixed `point`.

    `stiffness` is in N/m, `damping` in N s/m, and `length` is that at rest. It is tied at
    `offset`, in the body's own frame.
    """

    point: tuple[float, float]
    stiffness: Annotated[float, non_negative]
    _: KW_ONLY
    length: Annotated[float, non_negative] = 0.0
    damping: Annotated[float, non_negative] = 0.0
    offset: tuple[float, float] = (0.0, 0.0)


@saved_as("Spring")
class Spring(Component):
    """Joins entities `a` and `b`. Spawn it as an entity of its own; it goes when either does.

    `stiffness` is in N/m, `damping` in N s/m, and `length` is that at rest. It is tied at
    `offset_a` and `offset_b`, each in its entity's own frame. Spawning it raises `NotFoundError` if
    an end has no `Position`.
    """

    a: int
    b: int
    stiffness: Annotated[float, non_negative]
    _: KW_ONLY
    length: Annotated[float, non_negative] = 0.0
    damping: Annotated[float, non_negative] = 0.0
    offset_a: tuple[float, float] = (0.0, 0.0)
    offset_b: tuple[float, float] = (0.0, 0.0)

    def _admit(self, world: World) -> None:
        if self.a == self.b:
            raise InvalidValueError(f"a Spring cannot join entity {self.a} to itself")
        for end in (self.a, self.b):
            world.get(end, Position)  # refuses an end that is gone or has no place


def _pull(spring: Any, reach: Array, rate: Array) -> Array:
    """The force on one end, given the other's relative position and velocity."""
    given = reach, rate, spring.stiffness, spring.length, spring.damping
    kernels().pull_springs(*map(as_lanes, given), forces := np.empty((2, len(reach))))
    return forces.T


def _energy(spring: Any, reach: Array) -> Array:
    energy: Array = spring.stiffness * (length(reach) - spring.length) ** 2 / 2
    return energy


_OFFSET, _OFFSET_A, _OFFSET_B = fields_of(SpringTo)[-1], *fields_of(Spring)[-2:]


class _End:
    """Where springs are tied to the entities on some rows."""

    def __init__(self, motion: Motion, rows: Rows, offset: Field, springs: Rows) -> None:
        self._motion, self._rows = motion, rows
        pose = gather(motion.table[POSE], rows)
        offsets = gather(motion.table[offset.column][offset.lanes], springs)
        self.point, self.arm = pose[:2].T, None
        if np.count_nonzero(offsets):
            self.arm = rotated(offsets.T, pose[2])
            self.point = self.point + self.arm

    def velocity(self) -> Array:
        velocity = velocity_at_position(self._motion, self._rows)
        if self.arm is None:
            return velocity
        spin = gather(self._motion.table[VELOCITY][2:], self._rows).T
        moving: Array = velocity + spin * perpendicular(self.arm)
        return moving

    def torque(self, force: Array) -> Array:
        """About each entity's `Position`."""
        return (
            np.zeros((len(force), 1)) if self.arm is None else dot(perpendicular(self.arm), force)
        )


def _has_offsets(world: World, kind: type, *offsets: Field) -> bool:
    table = table_of(world)
    rows = table.select(kind)
    return any(np.count_nonzero(gather(table[f.column][f.lanes], rows)) for f in offsets)


@listed_as("SpringsToPoints")
@world_processor(joins_with=SpringTo)
class SpringsToPoints(ForceAtPosition):
    """Applies every `SpringTo`."""

    requires = (SpringTo,)

    def force(self, bodies: Bodies) -> ArrayLike:
        end, reach = self._stretched(bodies)
        return _pull(bodies[SpringTo], reach, -end.velocity())

    def potential(self, bodies: Bodies) -> ArrayLike:
        return _energy(bodies[SpringTo], self._stretched(bodies)[1])

    def _has_own_torque(self) -> bool:
        return _has_offsets(self.world, SpringTo, _OFFSET)

    def _own_torque(self, bodies: Bodies, force: Array) -> Array:
        return self._stretched(bodies)[0].torque(force)

    def _stretched(self, bodies: Bodies) -> tuple[_End, Array]:
        """The bodies' ends, and the way from each to its point."""
        motion, rows = Motion.of(self.world), rows_of(bodies)
        end = _End(motion, rows, _OFFSET, rows)
        return end, nearest_image(motion.table, bodies[SpringTo].point - end.point)


@listed_as("Springs")
@world_processor(joins_with=Spring)
class Springs(ForceAtPosition):
    """Applies every `Spring`."""

    def force(self, bodies: Bodies) -> ArrayLike:
        wiring = _Wiring(self.world)
        pull = wiring.pull()
        return _totals(bodies, wiring.rows_a, pull) - _totals(bodies, wiring.rows_b, pull)

    def potential(self, bodies: Bodies) -> ArrayLike:
        wiring = _Wiring(self.world)
        a, b, energy = wiring.rows_a, wiring.rows_b, wiring.energy()
        # Booked to one end, which must be a body that forces act on.
        return _totals(bodies, np.where(_places(bodies, a) < len(bodies), a, b), energy)

    def _has_own_torque(self) -> bool:
        return _has_offsets(self.world, Spring, _OFFSET_A, _OFFSET_B)

    def _own_torque(self, bodies: Bodies, force: Array) -> Array:
        wiring = _Wiring(self.world)
        pull = wiring.pull()
        on_a = _totals(bodies, wiring.rows_a, wiring.a.torque(pull))
        torque: Array = on_a - _totals(bodies, wiring.rows_b, wiring.b.torque(pull))
        return torque


class _Wiring:
    """Every `Spring` with its two ends. One that has lost an end gives nothing."""

    def __init__(self, world: World) -> None:
        motion, spring = Motion.of(world), world.arrays(Spring)[Spring]
        springs, (self.rows_a, self.rows_b), whole = spring_ends(table := motion.table)
        self.a = _End(motion, self.rows_a, _OFFSET_A, springs)
        self.b = _End(motion, self.rows_b, _OFFSET_B, springs)
        self._spring, self._whole = spring, whole[:, None]
        self._reach = nearest_image(table, self.b.point - self.a.point)

    def pull(self) -> Array:
        """The force on end a."""
        rate = self.b.velocity() - self.a.velocity()
        pull: Array = self._whole * _pull(self._spring, self._reach, rate)
        return pull

    def energy(self) -> Array:
        energy: Array = self._whole * _energy(self._spring, self._reach)
        return energy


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
