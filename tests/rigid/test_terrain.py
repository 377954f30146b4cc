"""Cutting shapes, with Shapely as the oracle."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest
import shapely
import shapely.affinity

from stunecs import (
    Box,
    Capsule,
    Chain,
    Circle,
    Collider,
    Density,
    Fixture,
    InvalidValueError,
    Mass,
    Polygon,
    Position,
    Region,
    Segment,
    World,
)

pytestmark = pytest.mark.kernels


def cuts(seed, count, longest=2):
    """The arguments of `minus` for random boxes, each with the same box for Shapely."""
    dice = random.Random(seed)
    for _ in range(count):
        # Whole numbers make edges and corners coincide.
        number = dice.randint if seed % 2 else dice.uniform
        at, width, height = (number(-6, 6), number(-4, 4)), number(1, 2), number(1, longest)
        angle = 0 if seed % 2 else dice.random()
        cutter = shapely.box(-width / 2, -height / 2, width / 2, height / 2)
        cutter = shapely.affinity.rotate(cutter, angle, use_radians=True)
        arguments = {"other": Box(width, height), "at": at, "angle": angle}
        yield arguments, shapely.affinity.translate(cutter, *at)


def members(shape):
    return list(getattr(shape, "shapes", [shape]))


def mass_of(shape):
    with World() as world:
        return world.get(world.spawn(Density(1), Collider(shape)), Mass).value


@pytest.mark.parametrize("seed", range(8))
def test_what_is_left_has_the_area_and_centroid_of_the_difference(seed):
    shape, oracle = Box(12, 8), shapely.box(-6, -4, 6, 4)
    for arguments, cutter in cuts(seed, 25):
        shape, oracle = shape.minus(**arguments), oracle - cutter
        assert shape.area == pytest.approx(oracle.area, rel=1e-7)
        assert shape.centroid == pytest.approx(oracle.centroid.coords[0], abs=1e-6)


def layers():
    """A plain layer, an icy one and a dense one, with the area and density of each for Shapely."""
    ice = Fixture(Box(12, 2), friction=0.01, layer=4)
    ore = Fixture([Box(6, 3, offset=(x, -2.5)) for x in (-3, 3)], relative_density=10)
    areas = [shapely.box(-6, low, 6, high) for low, high in ((1, 4), (-1, 1), (-4, -1))]
    return Collider([Box(12, 3, offset=(0, 2.5)), ice, ore]).shape, areas, (1, 1, 10)


@pytest.mark.parametrize("seed", range(6))
def test_each_fixture_keeps_its_material_and_what_is_left_of_its_area(seed):
    whole, areas, densities = layers()
    shape = whole
    for arguments, cutter in cuts(seed, 20):
        shape, areas = shape.minus(**arguments), [area - cutter for area in areas]
    assert [one.area for one in members(shape)] == pytest.approx([one.area for one in areas])
    for before, after in zip(members(whole)[1:], members(shape)[1:], strict=True):
        assert replace(after, shape=before.shape) == before
    masses = [area.area * density for area, density in zip(areas, densities, strict=True)]
    height = sum(area.centroid.y * mass for area, mass in zip(areas, masses, strict=True))
    assert mass_of(shape) == pytest.approx(sum(masses))
    assert shape.centroid.y == pytest.approx(height / sum(masses), abs=1e-6)


def test_what_a_cut_does_not_reach_stays_as_it_is():
    # The cutter lies within the bounds of most of these, and touches the last.
    spared = [
        Circle(1, offset=(1.2, 1.2)),
        Capsule(4, 0.2, offset=(-1, 1), angle=math.pi / 4),
        Segment((-2, 0), (0, -2)),
        Chain([(-1, -1), (1, -1), (1, 1), (-1, 1)], closed=True, radius=0.1),
        Fixture(Polygon([(2, 0), (2, 2), (0, 2)]), friction=0),
        Fixture(Box(1, 1, offset=(0.8, 0)), sensor=True),
    ]
    [cut, *others] = members(Collider([Box(2, 2), *spared]).shape.minus(Box(0.6, 0.6)))
    assert cut.area == pytest.approx(4 - 0.36)
    assert all(after is before for after, before in zip(others, spared, strict=True))
    for shape in (*spared, Box(1, 1, offset=(0, 0.8)), Collider(spared).shape):
        assert shape.minus(Box(0.6, 0.6)) is shape


def test_a_round_part_that_is_cut_has_24_sides():
    half = Circle(1).minus(Box(4, 4), at=(2, 0))
    assert half.area == pytest.approx(6 * math.sin(math.tau / 24))
    assert Circle(1).minus(Circle(1e-4)).area < math.pi
    assert Circle(1).minus(Segment((-2, 0), (2, 0))) == Circle(1)  # a bare line cuts nothing


def test_a_sensor_is_cut_too_but_is_not_left_alone():
    aura = Fixture(Box(6, 6), sensor=True)
    shape = Collider([Box(2, 2), aura]).shape
    solid, sensor = members(left := shape.minus(Box(2, 2), at=(1, 1)))
    assert (solid.area, sensor.area, sensor.sensor, mass_of(left)) == (3, 32, True, 3)
    assert shape.minus(Box(3, 3)) is None
    assert aura.minus(Box(3, 3)).area == 27


@pytest.mark.parametrize("seed", range(12))
def test_a_bare_line_loses_only_what_lies_in_the_cut(seed):
    dice = random.Random(seed)
    points = [(x + dice.random() / 2, dice.uniform(0, 4)) for x in range(-6, 7)]
    shape, oracle = [
        (Chain(points), shapely.LineString(points)),
        (Chain([*points, (0, -40)], closed=True), shapely.LinearRing([*points, (0, -40)])),
        (Segment((-9, -2.1), (9, 3)), shapely.LineString([(-9, -2.1), (9, 3)])),
    ][seed % 3]
    kind = type(shape)
    for arguments, cutter in cuts(seed, 15):
        shape, oracle = shape.minus(**arguments), oracle - cutter
    lines = shapely.get_parts(shapely.line_merge(oracle))
    assert {type(one) for one in members(shape)} == {kind}
    lengths = sorted(map(mass_of, shape.islands()))  # a bare line's density is per metre
    assert lengths == pytest.approx(sorted(line.length for line in lines), abs=1e-6)


def test_a_line_along_the_edge_of_a_cut_stays_and_one_along_its_inner_seam_goes():
    line = Segment((-3, 0), (3, 0))
    assert line.minus(Box(2, 2), at=(0, 1)) is line.minus(Box(2, 2), at=(0, -1)) is line
    left = line.minus([Box(2, 2, offset=(0, 1)), Box(2, 2, offset=(0, -1)), Box(1, 1)])
    assert members(left) == [Segment((-3, 0), (-1, 0)), Segment((1, 0), (3, 0))]
    assert line.minus(Circle(4)) is None


def test_a_thick_chain_stays_a_chain_away_from_the_cut():
    rail = Chain([(x, 0) for x in range(6)], radius=0.1)
    cut, before, after = members(left := rail.minus(Box(0.5, 1), at=(2.5, 0)))
    assert before == Chain([(0, 0), (1, 0), (2, 0)], radius=0.1)
    assert after == Chain([(3, 0), (4, 0), (5, 0)], radius=0.1)
    assert cut.area == pytest.approx(0.5 * 0.2 + 12 * 0.01 * math.sin(math.tau / 24), rel=1e-6)
    assert len(left.islands()) == 2


@pytest.mark.parametrize("seed", range(12))
def test_the_islands_are_the_polygons_of_the_difference(seed):
    shape, oracle = Box(12, 8), shapely.box(-6, -4, 6, 4)
    for arguments, cutter in cuts(seed, 25, longest=6):
        shape, oracle = shape.minus(**arguments), oracle - cutter
    islands, polygons = shape.islands(), shapely.get_parts(oracle)
    areas = sorted((polygon.area for polygon in polygons), reverse=True)
    assert [island.area for island in islands] == pytest.approx(areas, abs=1e-5)
    for polygon in polygons:
        assert min((one.centroid - polygon.centroid.coords[0]).length for one in islands) < 1e-5


@pytest.mark.parametrize("seed", [*range(0, 12, 2), 64, 92])
def test_an_island_holds_all_the_materials_that_touch(seed):
    shape, areas, densities = layers()
    oracle = shapely.box(-6, -4, 6, 4)
    for arguments, cutter in cuts(seed, 20, longest=6):
        shape, oracle = shape.minus(**arguments), oracle - cutter
    masses = [
        sum((polygon & area).area * density for area, density in zip(areas, densities, strict=True))
        for polygon in shapely.get_parts(oracle)
    ]
    assert sorted(map(mass_of, shape.islands())) == pytest.approx(sorted(masses), abs=1e-4)


def test_round_parts_lines_and_sensors_go_with_the_island_that_they_touch():
    wheel, stud = Circle(0.5, offset=(-3, -1)), Fixture(Circle(0.1, offset=(3, 0)), friction=0)
    mast, radar = Segment((3.5, 0.5), (3.5, 2)), Fixture(Circle(1, offset=(4, 5)), sensor=True)
    aura = Fixture(Box(9, 0.1, offset=(0, 1.5)), sensor=True)
    whole = Collider([Box(8, 1), wheel, stud, mast, radar, aura]).shape
    assert whole.islands() == [whole]
    large, small = whole.minus(Box(1, 2), at=(1.5, 0)).islands()
    assert (members(large)[0].area, members(large)[1:]) == (5, [wheel])
    assert (members(small)[0].area, members(small)[1:]) == (2, [stud, mast, radar, aura])


def test_holes_may_part_a_polygon_and_an_island_may_lie_in_a_hole():
    parted = Polygon([(0, 0), (4, 0), (4, 1), (0, 1)], holes=[[(1, -1), (2, -1), (2, 2), (1, 2)]])
    assert [island.area for island in parted.islands()] == [2, 1]
    frame, core = Box(6, 6).minus(Box(4, 4)), Circle(1)
    assert Collider([core, frame]).shape.islands() == [frame, core]


def test_cut_materials_act_in_a_world_and_in_its_save(world, tmp_path):
    rubber = Fixture(Box(8, 2, offset=(8, 0)), restitution=1)
    shape = Collider([Box(8, 2), rubber, Circle(1, offset=(-5, 0)), Segment((0, 1), (0, 3))]).shape
    shape = shape.minus([Box(4, 2, offset=(4, 1)), Box(1, 1, offset=(0, 2))])
    for island in shape.islands():
        world.spawn(Collider(island))
    dull, lively = (world.spawn(Position(x, 2.25), Mass(1), Collider(Circle(0.25))) for x in (3, 5))
    world.step()
    world.save(tmp_path / "cut.save")
    with World() as loaded:
        loaded.load(tmp_path / "cut.save")
        for one in (world, loaded):
            one.run(2 * math.sqrt(2 * 2 / 9.8) - one.time)
            assert one.get(dull, Position).y == pytest.approx(0.25, abs=0.01)
            assert one.get(lively, Position).y == pytest.approx(2.25, abs=0.1)
            assert one.raycast((5.5, 9), (5.5, -9)).fixture.restitution == 1
        assert loaded.get(lively, Position) == world.get(lively, Position)


def test_nothing_may_be_left():
    assert Box(1, 1).minus(Circle(5)) is None
    with pytest.raises(InvalidValueError, match="enclose nothing"):
        Region([(0, 0, 1, 1), (1, 1, 0, 0)])


def test_a_ball_rests_in_a_hole_and_falls_when_its_floor_is_cut(world, tmp_path):
    outer, hole = ([(-n, -n), (n, -n), (n, n), (-n, n)] for n in (4, 2))
    ground = Collider(Polygon(outer, holes=[hole]))
    assert ground.shape.area == pytest.approx(48)
    world.spawn(ground)
    ball = world.spawn(Position(0, 0), Mass(1), Collider(Circle(0.5)))
    world.run(3)
    assert world.get(ball, Position).y == pytest.approx(-1.5, abs=0.01)
    ground.shape = ground.shape.minus(Box(2, 2), at=(0, -2))
    world.save(tmp_path / "cave.save")
    with World() as loaded:
        loaded.load(tmp_path / "cave.save")
        for one in (world, loaded):
            one.run(3)
            assert one.get(ball, Position).y == pytest.approx(-2.5, abs=0.01)


@pytest.mark.parametrize("seed", range(6))
def test_craters_cut_one_by_one_leave_the_land_that_is_outside_them_all(seed):
    """A region is swept only round each cut, whether or not its edges cross or run clockwise."""
    dice = np.random.default_rng(seed)
    outlines = [[(0, 0), (6, 0), (6, 4), (0, 4)], [(5, 0), (10, 0), (10, 4), (5, 4)]]
    rings = [np.array(ring[:: 1 if seed % 2 else -1], float) for ring in outlines]
    land = Region(np.vstack([np.hstack([ring, np.roll(ring, -1, axis=0)]) for ring in rings]))
    points = dice.uniform((0, 0), (10, 4), (300, 2))
    left = np.ones(len(points), bool)
    for _ in range(40):
        at, angle = np.round(dice.uniform((0, 0), (10, 4)) * 2) / 2, dice.choice([0, 0, 0.7])
        land = land.minus(Box(1, 0.5), at=at, angle=angle)
        x, y = ((points - at) @ [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]).T
        left &= (abs(x) > 0.5) | (abs(y) > 0.25)
    with World() as world:
        world.spawn(Collider(land))
        assert [bool(world.at_point(point)) for point in points] == left.tolist()
    assert land.area == pytest.approx(Region(land.edges).area)


def test_the_edges_of_a_cut_region_stay_closed_and_gain_no_corner_beside_the_cut():
    land = Box(100, 10)
    for x in range(-40, 40, 4):
        land = land.minus(Box(1, 1), at=(x, 0))
    assert len(land.edges) == 4 + 4 * 20
    assert sorted(land.edges[:, :2].tolist()) == sorted(land.edges[:, 2:].tolist())
    assert land.area == 1000 - 20
