"""Problems from a first course in mechanics, each against its closed form."""

from math import atan, cos, radians, sin, sqrt, tan

import numpy as np
import pytest

from stunecs import (
    AngularVelocity,
    Circle,
    DistanceJoint,
    HingeJoint,
    Joint,
    Polygon,
    Position,
    Rotation,
    Segment,
    Vec2,
)

G = 9.8


def angle(world, body):
    return world.get(body, Rotation).angle


@pytest.mark.parametrize("share", [0.95, 1.05])
def test_books_overhang_by_half_the_harmonic_sum(make, share):
    world, edge = make(), 0
    world.wall(-2, -0.5, 4, 1)
    for i in range(4):
        edge += share * 0.5 / (4 - i)
        top = world.box(edge - 0.5, 0.05 + 0.1 * i, 1, 0.1)
    world.run(10)
    assert (world.at(top).y > 0.3) == (share < 1)


@pytest.mark.parametrize("share", [0.97, 1.03])
def test_a_ladder_needs_a_friction_of_half_the_cotangent(make, share):
    world, lean, r = make(), radians(60), 0.005
    friction = share / (2 * tan(lean))
    world.floor(friction=friction)
    world.wall(-0.5, 5, 1, 10, friction=0)
    shape, middle = Segment((-2, 0), (2, 0), radius=r), Vec2(2, 0).rotated(lean) + (r, r)
    ladder = world.body(shape, *middle, angle=-lean, friction=friction)
    world.run(5)
    assert angle(world, ladder) == pytest.approx(-lean if share > 1 else 0, abs=0.01)


@pytest.mark.parametrize("share", [0.98, 1.02])
def test_a_block_tips_once_its_weight_passes_its_edge(make, share):
    world = make(gravity=Vec2(0, -G).rotated(atan(0.5 * share)))
    world.floor(friction=2)
    block = world.box(0, 1, 1, 2, friction=2)
    world.run(5)
    assert (abs(angle(world, block)) > 0.01) == (share > 1)


@pytest.mark.parametrize("share", [0.96, 1.04])
def test_three_logs_stand_with_a_friction_of_two_less_root_three(make, share):
    world, friction = make(), share * (2 - sqrt(3))
    world.floor(friction=friction)
    for x in (-0.5, 0.5):
        world.ball(x, 0.5, 0.5, friction=friction)
    top = world.ball(0, 0.5 + sqrt(0.75), 0.5, friction=friction)
    world.run(10)
    assert (world.at(top).y > 1.3) == (share > 1)


@pytest.mark.parametrize("share", [0.95, 1.05])
def test_a_disc_needs_its_least_speed_to_mount_a_kerb(make, share):
    world, height, r = make(), 0.1, 0.5
    speed = share * sqrt(4 * G * height / 3) / (1 - 2 * height / (3 * r))
    world.floor(friction=5)
    world.wall(11, height / 2, 20, height, friction=5)
    disc = world.ball(0, r, r, AngularVelocity(-speed / r), v=(speed, 0), friction=5)
    world.run(3)
    assert (world.at(disc).x > 1) == (share > 1)


@pytest.mark.parametrize("mass", [3, 10, 100])
def test_a_ball_dropped_on_top_of_a_heavier_one_flies_high(make, mass):
    world = make()
    world.floor()
    world.ball(0, 1.2, 0.2, mass=mass, restitution=1)
    top = world.ball(0, 1.451, 0.05, restitution=1)
    peak = max(world.watch(2, lambda: world.at(top).y)) - 0.45
    assert peak == pytest.approx(((3 * mass - 1) / (mass + 1)) ** 2, rel=0.005)


def test_a_smooth_wedge_recoils_from_a_sliding_block(make):
    world, slope = make(), radians(30)
    world.floor(friction=0)
    wedge = world.body(Polygon([(0, 0), (8, 0), (0, 8 * tan(slope))]), 0, 0, mass=3, friction=0)
    place = Vec2(2, 6 * tan(slope)) + Vec2(0, 0.25).rotated(-slope)
    world.box(*place, 0.5, 0.5, angle=-slope, friction=0)
    world.run(0.8)
    recoil = G * sin(slope) * cos(slope) / (3 + sin(slope) ** 2)
    assert world.v(wedge).x == pytest.approx(-recoil * 0.8, rel=0.005)


@pytest.mark.parametrize("force", [14, 16])
def test_a_block_on_a_pulled_plank_slips_past_its_friction(make, force):
    world = make()
    world.floor(friction=0)
    plank, block = world.box(0, 0.1, 20, 0.2, mass=2), world.box(0, 0.45, 1, 0.5)
    for _ in range(60):
        world.apply_force(plank, (force, 0))
        world.step()
    assert world.v(block).x == pytest.approx(min(force / 3, 0.5 * G), rel=0.005)


@pytest.mark.parametrize("speed", [1, 100])
def test_a_rope_that_snaps_taut_shares_the_momentum(make, speed):
    world = make(gravity=(0, 0))
    ends = world.ball(0, 0, 0.1, mass=3), world.ball(0.5, 0, 0.1, v=(speed, 0))
    world.spawn(DistanceJoint(*ends, 2, rope=True))
    world.run(3)
    assert [world.v(end).x for end in ends] == pytest.approx([speed / 4] * 2, rel=0.005)


def test_a_hinge_bears_a_quarter_of_a_level_rod_and_ten_times_that_below(make):
    world = make()
    pivot, rod = world.spawn(Position(0, 0)), world.box(1, 0, 2, 0.01)
    hinge = world.get(world.spawn(HingeJoint(pivot, rod, (0, 0))), Joint)
    loads = world.watch(1, lambda: hinge.load)
    assert (loads[1], max(loads)) == pytest.approx((G / 4, 2.5 * G), rel=0.005)


def swings(world, body):
    """The widest angle in the first ten seconds, and in the ten from half a minute on."""
    angles = np.abs(world.watch(40, lambda: angle(world, body)))
    return angles[:600].max(), angles[-600:].max()


@pytest.mark.parametrize("size", [0.1, 1])
@pytest.mark.parametrize("tilt", [0.1, 1])
def test_a_weighted_ball_rocks_on_as_it_began(make, size, tilt):
    world = make(sleep=False)
    world.floor(friction=2)
    shape = [Circle(size / 2), Circle(size / 5, offset=(0, -size / 4))]
    first, last = swings(world, world.body(shape, 0, size / 2, angle=tilt, friction=2))
    assert (first, last) == pytest.approx((tilt, tilt), rel=0.03)


def test_a_weighted_ball_swings_on_two_smooth_pegs_as_it_began(make):
    world = make(sleep=False)
    for x in (-0.4, 0.4):
        world.ball(x, 0, 0.1, mass=None)
    shape = [Circle(0.5), Circle(0.3, offset=(0, -0.18))]
    ball = world.body(shape, 0, sqrt(0.6**2 - 0.4**2), angle=0.5, friction=0)
    assert swings(world, ball) == pytest.approx((0.5, 0.5), rel=0.03)


def test_a_plank_rocks_on_a_log_with_the_textbook_period(make):
    world, radius, length, thickness = make(sleep=False), 1, 3, 0.1
    world.ball(0, 0, radius, mass=None, friction=2)
    spin = AngularVelocity(0.2)
    plank = world.box(0, radius + thickness / 2, length, thickness, spin, v=(-0.01, 0), friction=2)
    rate = sqrt(G * (radius - thickness / 2) / (length**2 / 12 + thickness**2 / 3))
    expected = 0.2 / rate * np.sin(rate * np.arange(1, 241) / 60)
    assert world.watch(4, lambda: angle(world, plank)) == pytest.approx(
        expected, abs=0.05 * 0.2 / rate
    )
    first, last = swings(world, plank)
    assert last == pytest.approx(first, rel=0.03)
