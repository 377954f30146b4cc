"""A grid of the cells that no wall blocks, and the shortest ways across it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import TYPE_CHECKING, Annotated

from numpy.typing import ArrayLike

from ...ecs.checks import positive, rectangle, vector
from ...ecs.component import Component, location_of, values_of
from ...ecs.declarations import saved_as
from ...ecs.errors import StateError
from ...ecs.fields import REQUIRED, Array, declare
from ...ecs.resources import registry_of
from ...ecs.vector import Vec2, VectorLike
from ...rigid.collider import ALL_LAYERS
from ..fields import Size
from .cell_map import CellMap, MapKey
from .walls import Walls

if TYPE_CHECKING:
    from ...world import World

_POINTS = declare("NavGrid", "points", Vec2, REQUIRED)


@saved_as("NavGrid")
class NavGrid(Component):
    """Square cells over `bounds`, such as a level's. It keeps up as walls come, go and move.

    A wall is a solid collider in `mask` with no `Mass` and no `Parent`. It blocks each cell that it
    overlaps, or whose middle is within `radius` of it. Give that the radius of those who walk. It
    has at most 16,000,000 cells. No way crosses a wall, however thin. Its methods raise
    `StateError` until it is spawned.

    >>> from stunecs import Box, Collider, Position, World
    >>> with World() as world:
    ...     wall = world.spawn(Position(1.5, 1), Collider(Box(1, 2)))
    ...     _ = world.spawn(grid := NavGrid((0, 0, 3, 3)))
    ...     [tuple(corner) for corner in grid.path((0.5, 0.5), (2.5, 0.5))]
    [(0.5, 2.5), (2.5, 2.5), (2.5, 0.5)]
    """

    bounds: Annotated[tuple[float, float, float, float], rectangle]
    cell: Annotated[float, positive] = 1.0
    """Its side, in metres."""
    _: KW_ONLY
    radius: Size = 0.0
    mask: int = ALL_LAYERS

    def _admit(self, world: World) -> None:
        _key_of(self).size()

    def is_free(self, point: VectorLike) -> bool:
        """Whether `point` lies in the grid, in a cell that is not blocked."""
        return map_of(self).is_free(vector("point", point))

    def path(self, start: VectorLike, goal: VectorLike) -> list[Vec2] | None:
        """The corners of a shortest way in eight directions from `start` to `goal`, or None.

        The last is `goal`, and the others are middles of cells. An end in a blocked cell is joined
        to a free one on its own side of the wall.
        """
        return map_of(self).path(vector("start", start), vector("goal", goal))

    def nearest_reachable(self, start: VectorLike, goal: VectorLike) -> Vec2 | None:
        """`goal` if `start` has a way there, or else the middle of the nearest cell that has one.

        It is None if `start` can reach no cell at all.
        """
        cells, start, goal = map_of(self), vector("start", start), vector("goal", goal)
        return goal if cells.path(start, goal) else cells.nearest(start, goal)

    def directions(self, points: ArrayLike | Sequence[VectorLike], goal: VectorLike) -> Array:
        """For `(n, 2)` `points`, unit vectors along the shortest way to `goal`, or else zero."""
        return map_of(self).directions(_POINTS.check_many(points).T, vector("goal", goal))[0]


def map_of(grid: NavGrid) -> CellMap:
    """Its cells, as the walls now stand."""
    if (place := location_of(grid)) is None:
        raise StateError("spawn a NavGrid before you ask it")
    world, key = place[0].table.owner.world, _key_of(grid)
    registry_of(world).sync()
    walls = Walls.of(world)
    if (found := walls.map_for(key)) is None:
        found = walls.add_map(key, {_key_of(one) for _, (one,) in world.query(NavGrid)})
    return found


def _key_of(grid: NavGrid) -> MapKey:
    return MapKey(*values_of(grid))
