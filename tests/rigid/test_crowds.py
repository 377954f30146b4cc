"""Overlap that cannot be undone, piles, and joints that are redundant."""

import math
from itertools import combinations, pairwise
from random import Random

import numpy as np
import pytest

from stunecs import (
    Box,
    Capsule,
    Chain,
    Circle,
    DistanceJoint,
    HingeJoint,
    Inertia,
    Mass,
    Polygon,
    Position,
    Rotation,
    Vec2,
    arc,
)


def largest_move(world):
    before = world.arrays(Mass).position.copy()
    world.step()
    return np.hypot(*(world.arrays(Mass).position - before).T).max() / world.scale


@pytest.mark.parametrize("sleep", [True, False])
@pytest.mark.parametrize("walls", ["chain", "thin", "thick"])
@pytest.mark.parametrize("shape", [Circle(0.5), Box(0.9, 0.9)], ids=["balls", "boxes"])
def test_a_crowd_that_does_not_fit_comes_to_rest_in_its_room(make, shape, walls, sleep):
    world = make(gravity=(0, 0), sleep=sleep)
    if walls == "chain":
        world.body(Chain([(-6, -6), (6, -6), (6, 6), (-6, 6)], closed=True), 0, 0, mass=None)
    else:
        world.room(6, 0.02 if walls == "thin" else 1)
    for i, j in np.ndindex(15, 15):
        world.body(shape, 0.72 * i - 5, 0.69 * j - 4.9)
    world.run(6)
    assert np.abs(world.arrays(Mass).position).max() < 6
    assert largest_move(world) < 1e-3


@pytest.mark.parametrize("spacing", [(0.7, 0.7), (0.73, 0.68), (0.68, 0.72), (0.74, 0.7)])
def test_boxes_that_do_not_fit_fall_asleep_however_they_start(make, spacing):
    world = make(gravity=(0, 0))
    world.room(6, 1)
    places = np.array([*np.ndindex(15, 15)]) * spacing - (5, 4.9)
    boxes = [world.box(x, y, 0.9, 0.9) for x, y in places]
    world.run(6)
    assert all(map(world.is_asleep, boxes))


@pytest.mark.parametrize("overlap", [0.001, 0.004, 0.02])
@pytest.mark.parametrize(("count", "heavy"), [(2, 1000), (12, 1), (12, 30), (30, 1)])
@pytest.mark.parametrize("shape", [Circle(0.5), Box(1, 1)], ids=["balls", "boxes"])
def test_a_column_that_is_stacked_too_tightly_does_not_jump(make, shape, count, heavy, overlap):
    world = make(sleep=False)
    world.floor()
    for row in range(count):
        top = world.body(shape, 0, 0.5 + row * (1 - overlap), mass=heavy if row % 2 else 1)
    assert max(world.watch(2, lambda: world.arrays(Mass).speed.max())) < 0.01
    assert world.at(top).y == pytest.approx(count - 0.5, abs=0.003 * count)


@pytest.mark.parametrize("overlap", [0.05, 0.2])
def test_a_pyramid_that_is_stacked_too_tightly_rises_no_higher_than_it_should(make, overlap):
    world, rows = make(sleep=False), 20
    world.floor()
    for row in range(rows):
        for place in range(rows - row):
            top = world.box(place - (rows - row) / 2, 0.5 + row * (1 - overlap), 0.98, 1)
    heights = world.watch(3, lambda: world.at(top).y)
    assert rows - 0.6 < heights[-1] <= max(heights) < rows - 0.5


def test_a_crowd_that_has_come_to_rest_spreads_out_once_it_has_room(make):
    world = make(gravity=(0, 0))
    walls = [world.wall(side * 1.5, 0, 1, 9) for side in (-1, 1)]
    boxes = [world.box(x, 0) for x in (-0.6, 0, 0.6)]
    world.run(3)
    for wall in walls:
        world.despawn(wall)
    world.run(1)
    assert np.diff([world.at(box).x for box in boxes]) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("thickness", [0.01, 1])
def test_a_ball_too_wide_for_its_slot_stays_in_the_middle(scene, thickness):
    world = scene(gravity=(0, 0))
    for side in (-1, 1):
        world.wall(side * (0.2 + thickness / 2), 0, thickness, 9)
    ball = world.ball(0.1, 0, 0.5)
    world.run(2)
    assert abs(world.at(ball).x) < 0.11
    assert largest_move(world) < 1e-4


def pour(world, count, seed):
    """Without rolling resistance, a ball in a hollow would rightly rock for ever."""
    dice, columns = Random(seed), 16
    world.floor()
    for side in (-1, 1):
        world.wall(side * 9, 25, 1, 50)
    triangle = Polygon([(-0.4, -0.3), (0.4, -0.3), (0, 0.4)])
    shapes = [Circle(0.35), Box(0.7, 0.5), Capsule(0.8, 0.4), triangle]
    return [
        world.body(
            dice.choice(shapes),
            i % columns - 7.5 + dice.uniform(-0.05, 0.05),
            i // columns + 1,
            angle=dice.uniform(0, math.tau),
            rolling_resistance=0.01,
        )
        for i in range(count)
    ]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("count", [160, 400])
def test_mixed_shapes_poured_into_a_bin_fall_asleep(make, count, seed):
    world = make()
    bodies = pour(world, count, seed)
    world.run(10)
    assert all(map(world.is_asleep, bodies))


@pytest.mark.parametrize("seed", range(12))
def test_three_rods_nearly_in_line_leave_speeds_ordinary(make, seed):
    dice, world = Random(seed), make()
    world.floor()
    bodies = [
        world.body(
            shape,
            x,
            1.7 + dice.uniform(-0.1, 0.1),
            mass=dice.uniform(5, 20),
            v=(dice.uniform(-7, 7), 0),
        )
        for shape, x in [(Box(1.9, 0.6), 2.8), (Circle(0.4), 0.8), (Circle(0.2), 1.9)]
    ]
    for pair in combinations(bodies, 2):
        world.spawn(DistanceJoint(*pair))
    assert max(world.watch(2, lambda: world.arrays(Mass).speed.max())) < 15


def atwood(world, link_mass):
    """1 kg against 2 kg on a rope of hinged capsules. Gives the first, and the count of links."""
    radius, half = 0.5, 0.03
    side = [Vec2(radius + half, -y) for y in np.arange(0.15, 3.01, 0.15)]
    over = arc((0, 0), radius + half + 0.006, math.pi, 0, segments=11)
    points = [Vec2(-x, y) for x, y in reversed(side)] + over + side
    world.ball(0, 0, radius, mass=None, friction=0)
    light = last = world.spawn(Position(points[0]), Mass(1), Inertia(0.01))
    for start, end in pairwise(points):
        shape, angle = Capsule((end - start).length + 2 * half, 2 * half), (end - start).angle
        link = world.body(shape, *(start + end) / 2, mass=link_mass, angle=angle, friction=0)
        world.spawn(HingeJoint(last, link, at=start))
        last = link
    heavy = world.spawn(Position(points[-1]), Mass(2), Inertia(0.01))
    world.spawn(HingeJoint(last, heavy, at=points[-1]))
    return light, len(points) - 1


@pytest.mark.parametrize("link_mass", [0.02, 0.05, 0.1])
def test_a_rope_slides_over_a_peg(make, link_mass):
    """With rope of r kg/m, M x'' = g (1 + 2 r x), so x = (cosh(t sqrt(2 r g / M)) - 1) / 2r."""
    world = make()
    light, links = atwood(world, link_mass)
    world.run(1)
    density, mass = link_mass / 0.15, 3 + links * link_mass
    rise = (math.cosh(math.sqrt(2 * density * 9.8 / mass)) - 1) / (2 * density)
    assert world.at(light).y + 3 == pytest.approx(rise, rel=0.1)


def test_a_large_net_hangs_without_opening(make):
    """Box2D 3's joints open by 87 mm in this scene."""
    world, size = make(gravity=(0, -10)), 40
    balls = {
        (i, j): world.ball(i, -j, 0.4, mass=None if j == 0 and abs(i - 20) <= 3 else 0.5, mask=0)
        for i, j in np.ndindex(size, size)
    }
    ties = [
        (balls[i - di, j - dj], balls[i, j], Vec2(di, -dj) / 2)
        for i, j in balls
        for di, dj in [(1, 0), (0, 1)]
        if min(i - di, j - dj) >= 0 and (j or not 17 < i <= 23)
    ]
    for a, b, half in ties:
        world.spawn(HingeJoint(a, b, at=world.at(a) + half))

    def anchor(body, arm):
        return world.at(body) + arm.rotated(world.get(body, Rotation).angle)

    for _ in range(8):
        world.run(0.5)
        assert max((anchor(a, h) - anchor(b, -h)).length for a, b, h in ties) < 0.087
