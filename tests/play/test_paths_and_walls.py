"""Ways among walls of any thickness, against Shapely's exact geometry."""

from itertools import combinations

import numpy as np
import pytest
import shapely
from shapely import affinity

from stunecs import (
    Box,
    Chain,
    Circle,
    Collider,
    FixedRotation,
    Fixture,
    FlowField,
    Level,
    Mass,
    NavGrid,
    Polygon,
    Position,
    Rotation,
    Segment,
    Tile,
    Vec2,
    Velocity,
    World,
)
from stunecs.play.navigation import cell_map

pytestmark = pytest.mark.kernels

SIDE = 12


def random_walls(dice, count=9):
    """Some lie along the cells' sides, some pass through their corners, and some anywhere."""
    starts = dice.uniform(0, SIDE, (count, 2))
    spans = dice.uniform(-7, 7, (count, 2))
    spans[::3, dice.integers(2)] = 0
    ends = np.stack([starts, starts + spans], axis=1)
    ends[::2] = np.round(ends[::2] * (1, 2)[dice.integers(2)]) / (1, 2)[dice.integers(2)]
    return [(a, b) for a, b in ends.tolist() if a != b]


def places_beside(dice, walls, count):
    """Half of them are within a few centimetres of a wall."""
    near = [
        np.add(a, np.subtract(b, a) * dice.random()) + dice.normal(0, 0.03, 2)
        for a, b in dice.choice(walls, count // 2)
    ]
    return np.clip([*near, *dice.uniform(0, SIDE, (count - len(near), 2))], 0.011, SIDE - 0.013)


@pytest.mark.parametrize("seed", range(24))
def test_no_way_crosses_a_line_and_every_wide_one_is_found(world, seed):
    dice, cell, radius = np.random.default_rng(seed), (1, 0.5, 0.3)[seed % 3], (0, 0.3)[seed % 2]
    walls = random_walls(dice)
    for a, b in walls:
        world.spawn(Collider(Segment(a, b)))
    world.spawn(grid := NavGrid((0, 0, SIDE, SIDE), cell, radius=radius))
    lines, room = shapely.MultiLineString(walls), radius + 1.5 * cell
    # Where a disc that is sure to hold a free cell can go.
    wide = shapely.box(0, 0, SIDE, SIDE).buffer(-room).difference(lines.buffer(room))

    def regions_of(place):
        links = [(part, shapely.shortest_line(place, part)) for part in shapely.get_parts(wide)]
        return {
            number
            for number, (_, link) in enumerate(links)
            if link.length < room + 0.01 and not link.intersects(lines)
            if link.length + lines.distance(place) < room + 0.02 or not link.length
        }

    places = places_beside(dice, walls, 16)
    regions = [regions_of(shapely.Point(place)) for place in places]
    for goal, its_regions in zip(places[::2], regions[::2], strict=True):
        directions = grid.directions(places, goal)
        for start, own, direction in zip(places, regions, directions, strict=True):
            if (start == goal).all():
                continue
            path = grid.path(start, goal)
            assert (path is not None) == direction.any()
            if path is None:
                assert not own & its_regions
                continue
            assert path[-1] == tuple(goal)
            assert not shapely.LineString([start, *path]).intersects(lines)
            assert not shapely.LineString([start, start + direction * 1e-3]).crosses(lines)
            if len(path) > 2:
                assert shapely.LineString(path[:-1]).distance(lines) >= radius - 1e-5


@pytest.mark.parametrize("seed", range(8))
def test_no_way_enters_a_solid_wherever_its_ends_lie(world, seed):
    dice, outlines = np.random.default_rng(seed), []
    for number in range(9):
        at, angle, (a, b) = dice.uniform(0, SIDE, 2), dice.uniform(0, 7), dice.uniform(0.05, 4, 2)
        hook = [(0, 0), (a, 0), (a, b), (0.9 * a, b), (0.9 * a, 0.1 * b), (0, 0.1 * b)]
        shape, outline = [
            (Box(a, b / 9), shapely.box(-a / 2, -b / 18, a / 2, b / 18)),
            (Circle(a / 4), shapely.Point(0, 0).buffer(a / 4, 64)),
            (Polygon(hook), shapely.Polygon(hook)),
        ][number % 3]
        world.spawn(Position(*at), Rotation(angle), Collider(shape))
        outlines.append(affinity.translate(affinity.rotate(outline, angle, (0, 0), True), *at))
    world.spawn(grid := NavGrid((0, 0, SIDE, SIDE), 0.7, radius=seed % 2 * 0.5))
    solid, found = shapely.union_all(outlines), 0
    beside = shapely.get_coordinates(solid.buffer(0.005, 1))
    places = [*dice.choice(beside, 14), *dice.uniform(-3, SIDE + 3, (6, 2))]
    for start, goal in combinations([p for p in places if not shapely.intersects_xy(solid, *p)], 2):
        if path := grid.path(start, goal):
            assert not shapely.LineString([start, *path]).intersects(solid)
            found += 1
    assert found > 10


@pytest.mark.parametrize("radius", [0, 0.4])
@pytest.mark.parametrize("shift", [0, 0.25, 0.5])
def test_a_room_of_bare_lines_is_closed_until_a_side_goes(world, shift, radius):
    corners = [(3, 3), (7, 3), (7, 7), (3, 7)]
    room = world.spawn(Position(shift, shift), Collider(Chain(corners, closed=True)))
    world.spawn(grid := NavGrid((0, 0, 10, 10), radius=radius))
    inside, outside = (6.99 + shift, 6.99 + shift), (7.01 + shift, 6.99 + shift)
    assert grid.path(inside, outside) is grid.path(outside, inside) is None
    assert grid.path(inside, (3.01 + shift, 3.01 + shift))
    world.get(room, Collider).shape = Chain(corners)
    assert min(x for x, _ in grid.path(inside, outside)) < 3 + shift


def test_a_body_beside_a_thin_wall_goes_round_it(world):
    world.gravity = (0, 0)
    world.spawn(Position(4.5, 4), Collider(Box(0.1, 8)))
    world.spawn(NavGrid((0, 0, 10, 10)))
    world.spawn(wolf := Position(4.2, 2.5), Mass(1), Collider(Circle(0.2)))
    world.add_processor(FlowField(world.spawn(Position(4.8, 2.5)), speed=3))
    world.run(seconds=7)
    assert (wolf - (4.8, 2.5)).length < 0.1


def test_a_goal_in_a_small_solid_is_reached_from_its_own_side_of_a_wall(world):
    world.spawn(Collider(Segment((5, 0), (5, 10))))
    hexagon = Polygon([Vec2(0.4, 0).rotated(n * np.pi / 3) for n in range(6)])
    world.spawn(Position(5.35, 5.5), Collider(hexagon))  # it pokes through the wall
    world.spawn(grid := NavGrid((0, 0, 10, 10)))
    assert grid.path((9, 9), (5.35, 5.5))[-1] == (5.35, 5.5)
    assert grid.path((1, 1), (5.35, 5.5)) is None


def test_a_point_that_has_sunk_into_a_wall_leaves_by_the_near_side(world):
    world.spawn(Position(5.5, 5), Collider(Box(0.2, 10)))
    world.spawn(grid := NavGrid((0, 0, 10, 10)))
    for x in (5.4, 5.401):
        assert grid.path((x, 5), (1, 1))
        assert grid.path((x, 5), (9, 1)) is None


def test_each_fixture_counts_by_its_own_filter(world):
    door = Fixture(Box(1, 1), mask=0)
    world.spawn(
        Position(1.5, 1.5), Collider([door, Box(1, 1, offset=(0, 1)), Box(1, 1, offset=(0, -1))])
    )
    world.spawn(grid := NavGrid((0, 0, 3, 3)))
    assert grid.path((0.5, 1.5), (2.5, 1.5)) == [(2.5, 1.5)]


def test_the_nearest_reachable_point(world):
    world.spawn(Collider(Chain([(3, 3), (7, 3), (7, 7), (3, 7)], closed=True)))
    world.spawn(Position(20, 5), Collider(Box(8, 8)))
    world.spawn(grid := NavGrid((0, 0, 30, 10)))
    assert grid.nearest_reachable((1, 1), (9.2, 8.1)) == (9.2, 8.1)
    assert grid.nearest_reachable((1, 1), (6.4, 5.4)) == (7.5, 5.5)
    assert grid.nearest_reachable((5, 5), (9, 9)) == (6.5, 6.5)
    assert grid.nearest_reachable((1, 1), (19, 5.4)) == (15.5, 5.5)
    assert grid.nearest_reachable((1, 1), (99, 99)) == (29.5, 9.5)
    assert grid.nearest_reachable((20, 5), (1, 1)) is None


@pytest.mark.parametrize("seed", range(6))
def test_a_grid_that_has_followed_changes_answers_as_a_new_one(world, seed):
    dice, walls = np.random.default_rng(seed), []
    world.spawn(grid := NavGrid((0, 0, SIDE, SIDE), 0.5, radius=0.2 * (seed % 2)))
    goals, points = dice.uniform(0, SIDE, (3, 2)), dice.uniform(0, SIDE, (40, 2))
    states = [(world.snapshot(), [])]
    for _ in range(40):
        kind = dice.integers(6) if walls else 0
        if kind < 2:
            shape = (Box(0.3, 6), Segment((-3, 0), (3, 0)), Circle(1))[dice.integers(3)]
            place = Position(*dice.uniform(0, SIDE, 2)), Rotation(dice.integers(8) * np.pi / 4)
            walls = [*walls, world.spawn(*place, Collider(shape), Velocity(kind * 20, 0))]
        elif kind == 2:
            world.despawn(walls[0])
            walls = walls[1:]
        elif kind == 3:
            world.step()
            world.get(walls[-1], Position).y += 1
        elif kind == 4:
            states.append((world.snapshot(), walls))
        else:
            state, walls = states[dice.integers(len(states))]
            world.restore(state)
        goal, some = goals[dice.integers(3)], points[: dice.integers(1, 40)]
        with world.fork() as fork:
            new = fork.single(NavGrid)
            assert (grid.directions(some, goal) == new.directions(some, goal)).all()
            assert grid.path(some[0], goal) == new.path(some[0], goal)


def test_a_restore_to_a_smaller_world_takes_its_later_walls_away(world):
    world.spawn(grid := NavGrid((0, 0, 300, 3)))
    empty = world.snapshot()
    world.spawn_many(Position.many(np.arange(300.0), 1.5), Collider(Box(1, 3)))
    assert not grid.is_free((299, 1))
    world.restore(empty)
    assert grid.path((0.5, 1.5), (299.5, 1.5)) == [(299.5, 1.5)]


def counted(monkeypatch, kind, name):
    calls, original = [], getattr(kind, name)

    def count(*arguments, **more):
        calls.append(arguments)
        return original(*arguments, **more)

    monkeypatch.setattr(kind, name, count)
    return calls


def test_restores_doors_and_many_goals_redo_only_what_differs(world, monkeypatch):
    world.spawn_many(Position.many(np.arange(2.0, 40, 2), 10.0), Collider(Box(1, 9)))
    door = world.spawn(Position(1, 1), Collider(Box(1, 1)))
    world.spawn(grid := NavGrid((0, 0, 40, 20)))
    closed, goals = world.snapshot(), [(x + 0.5, 18.5) for x in range(30)]
    before = [grid.path((39, 1), goal) for goal in goals]
    searches = counted(monkeypatch, cell_map._Search, "__init__")
    markings = counted(monkeypatch, cell_map.CellMap, "_mark")
    for change in (lambda: world.restore(closed), lambda: world.despawn(door)) * 2:
        change()
        assert [grid.path((39, 1), goal) for goal in goals] == before
    assert not searches
    assert sum(len(slots) for _, slots in markings) == 3  # the door goes, comes back and goes


DOORWAY = """
    ##############
    #....#.......#
    #....#.......#
    #....#.......#
    #....#..#....#
    #....#..#....#
    #.......#....#
    ##############
"""


@pytest.mark.parametrize(
    ("shape", "upright"), [(Circle(0.35), False), (Circle(0.3), True), (Box(0.5, 0.5), True)]
)
def test_a_crowd_gets_through_a_doorway_at_the_default_friction(shape, upright):
    with World(gravity=(0, 0)) as world:
        (level := Level.from_text(DOORWAY)).spawn(world, {"#": Tile()})
        world.spawn(NavGrid(level.bounds))
        for n in range(12):
            place = Position(1.5 + n % 4, 3.5 + n // 4)
            world.spawn(place, Mass(1), Collider(shape), *[FixedRotation()] * upright)
        world.add_processor(FlowField(world.spawn(Position(11.5, 1.5)), speed=3))
        while world.arrays(Mass).position[:, 0].min() < 9:
            assert world.time < 30
            world.run(seconds=1)


def test_a_crowd_goes_on_the_same_after_a_restore(world):
    world.gravity = (0, 0)
    (level := Level.from_text(DOORWAY)).spawn(world, {"#": Tile()})
    world.spawn(NavGrid(level.bounds))
    places = np.indices((4, 3)).reshape(2, -1).T + 1.5
    world.spawn_many(Position.many(places), Mass(1), Collider(Circle(0.35)))
    world.add_processor(FlowField(world.spawn(Position(11.5, 1.5)), speed=3))
    world.run(seconds=1)
    state, ends = world.snapshot(), []
    for _ in range(2):
        world.restore(state)
        world.run(seconds=1)
        ends.append(world.arrays(Mass).position.tolist())
    assert ends[0] == ends[1]
