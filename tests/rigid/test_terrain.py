"""Cutting shapes, with Shapely as the oracle."""

import random

import pytest
import shapely
import shapely.affinity

from stunecs import Box, Circle, Collider, InvalidValueError, Mass, Polygon, Position, Region, World

pytestmark = pytest.mark.kernels


@pytest.mark.parametrize("seed", range(8))
def test_what_is_left_has_the_area_and_centroid_of_the_difference(seed):
    dice, shape, oracle = random.Random(seed), Box(12, 8), shapely.box(-6, -4, 6, 4)
    for _ in range(25):
        # Whole numbers make edges and corners coincide.
        number = dice.randint if seed % 2 else dice.uniform
        at, width, height = (number(-6, 6), number(-4, 4)), number(1, 2), number(1, 2)
        angle = 0 if seed % 2 else dice.random()
        cutter = shapely.box(-width / 2, -height / 2, width / 2, height / 2)
        cutter = shapely.affinity.rotate(cutter, angle, use_radians=True)
        oracle -= shapely.affinity.translate(cutter, *at)
        shape = shape.minus(Box(width, height), at, angle=angle)
        assert shape.area == pytest.approx(oracle.area, rel=1e-7)
        assert shape.centroid == pytest.approx(oracle.centroid.coords[0], abs=1e-6)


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
