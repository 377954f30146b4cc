"""Cells against Shapely, and ways against SciPy."""

import math
from itertools import pairwise

import numpy as np
import pytest
import shapely
from scipy.sparse import lil_array
from scipy.sparse.csgraph import dijkstra

from stunecs import (
    Box,
    Circle,
    Collider,
    FlowField,
    InvalidValueError,
    Level,
    Mass,
    NavGrid,
    Position,
    Rotation,
    Segment,
    StateError,
    Tile,
    Velocity,
    length,
)

pytestmark = pytest.mark.kernels


def shortest(free, goal):
    size = len(free)
    graph = lil_array((size * size, size * size))
    for x, y in np.argwhere(free):
        for u, v in np.argwhere(free[max(x - 1, 0) : x + 2, max(y - 1, 0) : y + 2]):
            u, v = u + max(x - 1, 0), v + max(y - 1, 0)
            if free[x, v] and free[u, y]:
                graph[x * size + y, u * size + v] = math.hypot(u - x, v - y)
    return dijkstra(graph.tocsr(), indices=goal[0] * size + goal[1]).reshape(size, size)


@pytest.mark.parametrize("seed", range(8))
def test_paths_are_as_short_as_scipys(world, seed):
    dice = np.random.default_rng(seed)
    free = dice.random((20, 20)) > 0.1 + 0.04 * seed
    rows = ["".join(".#"[not cell] for cell in row) for row in free.T[::-1].tolist()]
    (level := Level.from_text("\n".join(rows))).spawn(world, {"#": Tile()})
    world.spawn(grid := NavGrid(level.bounds))
    goal = dice.choice(np.argwhere(free))
    for cell, expected in zip(np.argwhere(free), shortest(free, goal)[free], strict=True):
        path = grid.path(cell + 0.5, goal + 0.5)
        legs = [*pairwise([cell + 0.5, *path])] if path else []
        assert (sum(math.dist(*leg) for leg in legs) if path else math.inf) == pytest.approx(
            expected
        )
        assert not any(world.raycast(*leg) for leg in legs)


@pytest.mark.parametrize("seed", range(12))
def test_blocked_cells_are_those_that_shapely_finds(world, seed):
    dice, radius = np.random.default_rng(seed), (0, 0.9)[seed % 2]
    (x, y), angle, (a, b) = dice.uniform(2, 8, 2), dice.uniform(0, 7), dice.uniform(0.3, 4, 2)
    shape, outline = [
        (Box(a, b), shapely.box(-a / 2, -b / 2, a / 2, b / 2)),
        (Circle(a / 2), shapely.Point(0, 0).buffer(a / 2, 256)),
        (Segment((0, 0), (a, b)), shapely.LineString([(0, 0), (a, b)])),
    ][seed % 3]
    outline = shapely.affinity.translate(
        shapely.affinity.rotate(outline, angle, (0, 0), True), x, y
    )
    world.spawn(Position(x, y), Rotation(angle), Collider(shape))
    world.spawn(grid := NavGrid((0, 0, 10, 10), 0.5, radius=radius))
    for point in np.indices((20, 20)).reshape(2, -1).T / 2 + 0.25:
        cell = shapely.box(*point - 0.25, *point + 0.25)
        is_blocked = outline.intersects(cell) or outline.distance(cell.centroid) < radius
        assert grid.is_free(point) != is_blocked


def test_the_grid_keeps_up_with_its_walls(world):
    world.spawn(grid := NavGrid((0, 0, 9, 3), mask=1))
    ends = (0.5, 1.5), (8.5, 1.5)
    assert grid.path(*ends) == [ends[1]]
    world.spawn(Position(2, 1), Collider(Box(1, 9), layer=2))
    world.spawn(Position(3, 1), Collider(Box(1, 9), sensor=True))
    door = world.spawn(Position(4.5, 1.5), Collider(Box(1, 3)))
    snapshot = world.snapshot()
    for open_it in (
        lambda: world.despawn(door),
        lambda: world.get(door, Position).set((4.5, 2.5)),
        lambda: setattr(world.get(door, Collider), "mask", 0),
        lambda: world.add(door, Mass(1)),
        lambda: (world.add(door, Velocity(0, 1)), grid.path(*ends), world.run(seconds=1.1)),
    ):
        assert grid.path(*ends) is None
        open_it()
        assert grid.path(*ends)
        world.restore(snapshot)


@pytest.mark.parametrize("integrator", ["semi_implicit", "rk4"])
def test_a_crowd_flows_round_the_walls_to_a_target(world, integrator):
    world.gravity, world.integrator = (0, 0), integrator
    level = Level.from_text("....#......\n....#..#...\n....#..#...\n.......#...\n.......#...")
    level.spawn(world, {"#": Tile(friction=0)})
    world.spawn(NavGrid(level.bounds))
    places = np.indices((5, 6)).reshape(2, -1).T * 0.6 + 0.6
    world.spawn_many(Position.many(places), Mass(1), Collider(Circle(0.15), friction=0))
    world.add_processor(FlowField(world.spawn(Position(9.5, 1.5)), speed=3))
    world.run(seconds=10)
    assert length(world.arrays(Mass).position - (9.5, 1.5)).max() < 1.3


def test_queries_can_leave_kinds_out(world):
    plain, _, moving = world.spawn(Position()), world.spawn(Mass(1)), world.spawn(Velocity())
    assert [entity for entity, _ in world.query(Position, without=Mass)] == [plain, moving]
    assert world.arrays(Position, without=(Mass, Velocity)).entities.tolist() == [plain]


def test_slips_are_named(world):
    with pytest.raises(InvalidValueError, match="16,000,000 cells"):
        world.spawn(NavGrid((0, 0, 1e9, 1e9)))
    with pytest.raises(StateError, match="spawn"):
        NavGrid((0, 0, 1, 1)).is_free((0, 0))
    world.spawn(grid := NavGrid((0, 0, 4, 4)))
    assert grid.directions([(1.5, 1.5), (50, 50)], (3.5, 1.5)).tolist() == [[1, 0], [0, 0]]
