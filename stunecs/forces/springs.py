"""Damped springs, to a point and between two entities."""

from __future__ import annotations

from dataclasses import KW_ONLY
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from numpy.typing import ArrayLike

from ..dynamics import Bodies, ForceProcessor, Position
from ..ecs import Component, InvalidValueError, Stage
from ..ecs.checks import non_negative
from ..ecs.fields import Array
from .vectors import dot, length, normalized, vector

if TYPE_CHECKING:
    from ..world import World


class SpringTo(Component):
    """Ties its body to a fixed point. `stiffness` is in N/m and `damping` in N s/m."""

    point: tuple[float, float]
    stiffness: Annotated[float, non_negative]
    _: KW_ONLY
    length: Annotated[float, non_negative] = 0.0
    damping: Annotated[float, non_negative] = 0.0

    @classmethod
    def _prepare(cls, world: World) -> None:
        world.add_processor(SpringsToPoints())


class Spring(Component):
    """Joins entities `a` and `b`. Spawn it as an entity of its own; it goes when either does."""

    a: int
    b: int
    stiffness: Annotated[float, non_negative]
    _: KW_ONLY
    length: Annotated[float, non_negative] = 0.0
    damping: Annotated[float, non_negative] = 0.0

    @classmethod
    def _prepare(cls, world: World) -> None:
        world.add_processor(Springs())
        world.add_processor(despawn_loose_springs, Stage.LATE)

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


class SpringsToPoints(ForceProcessor):
    """Applies every `SpringTo`."""

    requires = (SpringTo,)

    def force(self, bodies: Bodies) -> ArrayLike:
        spring = bodies[SpringTo]
        return _pull(spring, spring.point - bodies.position, -bodies.velocity)

    def potential(self, bodies: Bodies) -> ArrayLike:
        spring = bodies[SpringTo]
        return _energy(spring, spring.point - bodies.position)


class Springs(ForceProcessor):
    """Applies every `Spring`."""

    def force(self, bodies: Bodies) -> ArrayLike:
        ends = bodies.others()
        spring, a, b, whole = _wiring(self.world, ends)
        position, velocity = ends.position, ends.velocity
        pull = whole * _pull(spring, position[b] - position[a], velocity[b] - velocity[a])
        x, y = (np.bincount(a, f, len(ends)) - np.bincount(b, f, len(ends)) for f in pull.T)
        return vector(x, y)[np.searchsorted(ends.entities, bodies.entities)]

    def potential(self, bodies: Bodies) -> ArrayLike:
        ends = bodies.others()
        spring, a, b, whole = _wiring(self.world, ends)
        energy = (whole * _energy(spring, ends.position[b] - ends.position[a])).ravel()
        # Booked to one end, which must be a body that forces act on.
        holder = np.where(np.isin(ends.entities[a], bodies.entities), a, b)
        total = np.bincount(holder, energy, len(ends))
        return total[np.searchsorted(ends.entities, bodies.entities), None]


def _wiring(world: World, ends: Bodies) -> tuple[Any, Array, Array, Array]:
    """The springs' fields, where in `ends` their two ends are, and whether both are there."""
    spring = world.arrays(Spring)[Spring]
    wanted, entities = np.hstack([spring.a, spring.b]), np.append(ends.entities, 0)
    places = np.minimum(np.searchsorted(ends.entities, wanted), len(ends) - 1)
    whole = (entities[places] == wanted).all(axis=1, keepdims=True)
    return spring, places[:, 0], places[:, 1], whole


def despawn_loose_springs(world: World, dt: float) -> None:
    *_, whole = _wiring(world, world.arrays(Position))
    for entity in world.arrays(Spring).entities[~whole.ravel()].tolist():
        world.despawn(entity)
