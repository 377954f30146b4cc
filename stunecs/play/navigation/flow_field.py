"""A force that leads a crowd round the walls."""

import numpy as np
from numpy.typing import ArrayLike

from ...dynamics import Bodies, ForceProcessor, Position
from ...dynamics.columns import INVERSE
from ...ecs import checks
from ...ecs.declarations import saved_as
from ...ecs.errors import NotFoundError
from ...ecs.fields import Array
from ...ecs.resources import table_of
from ...ecs.vector import Vec2
from ...native.loader import load
from ...rigid.queries import touches
from .grid import NavGrid, map_of

# In units of 1 / rate, the time that a body takes to answer: how often a stuck one eases off,
# and for how long.
_PULSE, _EASING = 6.0, 1.5


@saved_as("FlowField")
class FlowField(ForceProcessor):
    """Steers bodies to the entity `target` at `speed`, by the shortest way on the newest `NavGrid`.

    They take on that velocity at `rate`, in 1/s, and stop where there is no way or no target. It
    acts on the bodies that have all of `requires`. With no grid, the step raises `NotFoundError`.
    They slide along walls, and give way to those that are ahead, so a crowd does not jam.
    """

    def __init__(
        self, target: int, speed: float, *, rate: float = 8.0, requires: tuple[type, ...] = ()
    ) -> None:
        self.target = checks.whole("FlowField.target", target)
        self.speed = checks.non_negative("FlowField.speed", speed)
        self.rate = checks.non_negative("FlowField.rate", rate)
        self.requires = requires

    def damping(self, bodies: Bodies) -> tuple[ArrayLike, ...]:
        world = self.world
        if not (grids := world.query(NavGrid)):
            raise NotFoundError("a FlowField needs a NavGrid: spawn one")
        if not world.has(self.target, Position):
            return self.rate, (0.0, 0.0)
        goal = Vec2(*world.get(self.target, Position))
        ways, distances = map_of(grids[-1][1][0]).directions(bodies.position, goal)
        if self.speed:
            self._give_way(bodies, ways, distances)
        return self.rate, self.speed * ways

    def _give_way(self, bodies: Bodies, ways: Array, distances: Array) -> None:
        """Turn the `ways` aside from the walls and the bodies that they would press on."""
        crowd, (pairs, _, normals, _) = bodies.entities, touches(self.world)
        if not (len(pairs) and len(crowd)):
            return
        # Each contact twice, as each of its two bodies meets it.
        pairs, normals = np.vstack([pairs, pairs[:, ::-1]]), np.vstack([normals, -normals])
        by_entity, turns = np.argsort(crowd), np.argsort(np.lexsort((crowd, distances)))
        places = by_entity[np.searchsorted(crowd, pairs, sorter=by_entity) % len(crowd)]
        (own, other), (is_ours, is_fellow) = places.T, (crowd[places] == pairs).T
        arrived = distances < 1.0  # cell
        arrived[own[is_ours & (pairs[:, 1] == self.target)]] = True
        yields = is_ours & (pairs[:, 1] != self.target)
        if (strangers := yields & ~is_fellow).any():  # it may push a loose thing, but not a wall
            table = table_of(self.world)
            inverse_mass = table.cells(INVERSE)[0]
            rows = map(table.row_of.get, pairs[strangers, 1].tolist())
            yields[strangers] = [row is not None and not inverse_mass[row] for row in rows]
        contacts = np.flatnonzero(yields)
        contacts = contacts[np.lexsort((pairs[contacts, 1], turns[own[contacts]]))]
        load("stunecs.play.kernels").give_way(
            ways.view(complex)[:, 0],
            np.ascontiguousarray(bodies.velocity / self.speed).view(complex)[:, 0],
            turns.astype(np.int64),
            own[contacts].astype(np.int64),
            np.where(is_fellow, other, -1)[contacts].astype(np.int64),
            normals[contacts].view(complex)[:, 0],
            arrived,
            self.world.time * self.rate % _PULSE > _PULSE - _EASING,
        )
