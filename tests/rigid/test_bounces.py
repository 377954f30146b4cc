import math

import numpy as np
import pytest

from stunecs import (
    AngularVelocity,
    Chain,
    Circle,
    DistanceJoint,
    HingeJoint,
    Position,
    Rotation,
    Segment,
)
from stunecs.rigid.engine import Engine


def peaks(heights):
    """The top of each arc, from the parabola through its three highest samples."""
    triples = zip(heights, heights[1:], heights[2:], strict=False)
    return [b - (c - a) ** 2 / (8 * (a - 2 * b + c)) for a, b, c in triples if a < b >= c]


@pytest.mark.parametrize("drop", [1.9, 1.97, 2.0, 2.1])
def test_an_elastic_ball_keeps_its_height_for_100_bounces(scene, drop):
    world = scene()
    world.floor()
    ball = world.ball(0, drop + 0.25, 0.25, restitution=1)
    tops = peaks(world.watch(133, lambda: world.at(ball).y - 0.25))
    assert tops[99] / drop == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("e", [0.3, 0.5, 0.7, 0.95])
@pytest.mark.parametrize("shape", ["ball", "box"])
def test_the_first_rebound_is_e_squared_of_the_drop(scene, e, shape):
    world = scene()
    world.floor(restitution=e)
    body = world.ball(0, 2.25, 0.25) if shape == "ball" else world.box(0, 2.25, 0.5, 0.5)
    tops = peaks(world.watch(2, lambda: world.at(body).y - 0.25))
    assert tops[0] / (e * e * 2) == pytest.approx(1, abs=0.02)


def test_every_integrator_bounces_true_and_comes_to_rest(make, integrator):
    world = make(integrator=integrator)
    world.floor()
    ball = world.ball(0, 2.25, 0.25, restitution=0.7)
    heights = world.watch(8, lambda: world.at(ball).y - 0.25)
    assert peaks(heights)[0] / (0.49 * 2) == pytest.approx(1, abs=0.02)
    assert heights[-1] == pytest.approx(0, abs=1e-3)
    assert world.is_asleep(ball)


@pytest.mark.parametrize("gap", [0, 0.001, -0.001])
@pytest.mark.parametrize("speed", [0.2, 0.7, 2])
@pytest.mark.parametrize("support", ["nothing", "ice", "strings"])
def test_the_last_ball_of_a_cradle_takes_the_blow(scene, gap, speed, support):
    world = scene(gravity=(0, 0 if support == "nothing" else -9.8))
    if support == "ice":
        world.floor(friction=0)
    xs = [-0.51] + [i * (0.5 + gap) for i in range(4)]
    order = [3, 0, 4, 1, 2]
    balls = {
        i: world.ball(xs[i], 0.25, 0.25, v=(0 if i else speed, 0), restitution=1, friction=0)
        for i in order
    }
    if support == "strings":
        for i, ball in balls.items():
            hook = world.spawn(Position(xs[i] * world.scale, 20 * world.scale))
            world.spawn(DistanceJoint(hook, ball))
    world.run(0.15)
    assert world.v(balls[4]).x >= 0.99 * speed
    assert max(abs(world.v(balls[i]).x) for i in range(4)) <= 0.01 * speed


@pytest.mark.parametrize("g", [0, -9.8])
def test_a_gas_keeps_its_energy_and_stays_in_its_box(scene, g):
    world, random = scene(gravity=(0, g)), np.random.default_rng(1)
    world.room(5, friction=0)
    balls = [
        world.ball(i % 15 * 0.6 - 4.2, i // 15 * 0.6 - 4.2, 0.1, v=v, restitution=1, friction=0)
        for i, v in enumerate(random.normal(0, 3, (200, 2)))
    ]
    kinetic, before = world.energy().kinetic, world.energy().total
    world.run(60)
    assert abs(world.energy().total - before) < 0.01 * kinetic
    assert max(max(map(abs, world.at(ball))) for ball in balls) < 5


@pytest.mark.parametrize("speed", [10, 100, 1000])
@pytest.mark.parametrize("e", [0, 0.9])
@pytest.mark.parametrize("obstacle", ["wall", "segment", "paddle", "plank"])
def test_nothing_tunnels(scene, speed, e, obstacle):
    for start in np.linspace(1, 1 + speed / 60, 12, endpoint=False):
        world = scene(gravity=(0, 0))
        if obstacle == "segment":
            wall = world.body(Segment((0, -2 * world.scale), (0, 2 * world.scale)), 0, 0, mass=None)
        else:
            mass, v = 5 * (obstacle == "plank"), (-5 * (obstacle == "paddle"), 0)
            wall = world.box(0, 0, 0.02, 4, mass=mass, v=v)
        ball = world.ball(-start, 0, 0.05, v=(speed, 0), restitution=e)
        assert max(world.watch(0.4, lambda: world.at(ball).x - world.at(wall).x)) < 0  # noqa: B023
        assert world.v(ball).x < speed / 2


def test_there_is_no_speed_cap_and_ricochets_do_not_escape(scene):
    world = scene(gravity=(0, 0))
    corners = [(x * world.scale, y * world.scale) for x, y in [(-1, -1), (1, -1), (1, 1), (-1, 1)]]
    world.body(Chain(corners, closed=True), 0, 0, mass=None)
    ball = world.ball(0.1, 0.2, 0.05, v=(800, 600), restitution=1, friction=0)
    world.run(1)
    # Unfold the reflections: a triangle wave on each axis.
    expected = [abs((x - 0.95) % 3.8 - 1.9) - 0.95 for x in (800.1, 600.2)]
    assert world.at(ball) == pytest.approx(expected, abs=0.02)
    assert world.v(ball).length == pytest.approx(1000)


def test_a_fast_spinning_bar_does_not_pass_through_a_ball(make):
    world = make(gravity=(0, 0))
    world.wall(0, 0, 4, 0.02, AngularVelocity(60))
    ball = world.ball(1.5 * math.cos(0.5), 1.5 * math.sin(0.5), 0.05, restitution=1, friction=0)
    world.step()
    assert world.v(ball).length == pytest.approx(2 * 60 * 1.5, rel=0.01)


def test_a_gram_does_not_shove_a_tonne(scene):
    world = scene(gravity=(0, 0))
    heavy, light = world.box(0, 0, mass=1000), world.ball(-1, 0, 0.01, mass=0.001, v=(50, 0))
    world.run(1)
    assert 1000 * world.v(heavy).x + 0.001 * world.v(light).x == pytest.approx(0.05, rel=1e-9)
    assert abs(world.at(heavy).x) < 1e-4


@pytest.mark.parametrize("e", [0, 0.5, 1])
def test_a_ball_hits_a_hinged_rod_as_in_the_textbook(make, e):
    world = make(gravity=(0, 0))
    rod = world.box(0, -1, 0.02, 2, mass=3, friction=0)
    world.spawn(HingeJoint(world.spawn(Position(0, 0)), rod, at=(0, 0)))
    ball = world.ball(-0.5, -1.5, 0.05, v=(20, 0), restitution=e)
    world.run(2 / 60)
    inertia, arm = 3 * 2**2 / 3, 1.5
    rate = (1 + e) * 20 * arm / (inertia + arm**2)
    assert world.get(rod, AngularVelocity).rate == pytest.approx(rate, rel=0.01)
    assert world.v(ball).x == pytest.approx(rate * arm - e * 20, abs=0.1)


def test_blocks_count_out_the_digits_of_pi(make):
    world, hits = make(gravity=(0, 0)), 0
    world.wall(-0.5, 0, 1, 4)
    light = world.ball(1, 0, 0.25, restitution=1, friction=0)
    heavy = world.ball(2, 0, 0.25, mass=10_000, v=(-1, 0), restitution=1, friction=0)
    for _ in range(3000):
        world.step()
        hits += Engine.of(world).pools.header["impacts"]
    assert hits == 314
    assert 10_000 * world.v(heavy).x ** 2 + world.v(light).x ** 2 == pytest.approx(10_000)


@pytest.mark.parametrize("lift", [0.3, 0.4, 0.5, 0.7])
def test_two_balls_of_a_hanging_cradle_keep_sending_two_out(make, lift):
    world, balls = make(), []
    for i in range(5):
        x, y = (-math.sin(lift), -math.cos(lift)) if i < 2 else (0, -1)
        balls.append(world.ball(0.2 * i + x, y, 0.1, restitution=1, friction=0))
        world.spawn(DistanceJoint(world.spawn(Position(0.2 * i, 0)), balls[-1]))
    assert world.watch(20, lambda: world.at(balls[2]).x) == pytest.approx([0.4] * 1200, abs=0.01)


def test_a_ball_meets_two_at_once(scene):
    world, elastic = scene(gravity=(0, 0)), {"restitution": 1, "friction": 0}
    cue = world.ball(-3, 0, 0.5, v=(5, 0), **elastic)
    left, right = (world.ball(0, y, 0.5, **elastic) for y in (0.5, -0.5))
    world.run(1)
    # Symmetry, momentum and energy leave one answer.
    assert world.v(cue) == pytest.approx((-1, 0), abs=1e-3)
    assert world.v(left) == pytest.approx((3, math.sqrt(3)), abs=1e-3)
    assert world.v(right) == pytest.approx((3, -math.sqrt(3)), abs=1e-3)


def test_a_straight_break_is_symmetric(make):
    world, elastic = make(gravity=(0, 0)), {"restitution": 1, "friction": 0}
    world.ball(-3, 0, 0.5, v=(20, 0), **elastic)
    rows = [
        [world.ball(row * math.sqrt(0.75), i - row / 2, 0.5, **elastic) for i in range(row + 1)]
        for row in range(5)
    ]
    world.run(0.5)
    assert world.energy().total == pytest.approx(200)
    for row in rows:
        for one, mirrored in zip(row, reversed(row), strict=True):
            x, y = world.v(mirrored)
            assert world.v(one) == pytest.approx((x, -y), abs=1e-3)


@pytest.mark.parametrize("e", [0.5, 1])
@pytest.mark.parametrize("feet", ["its own", "the ground's"])
def test_what_lands_level_on_two_feet_rebounds_level(scene, e, feet):
    world = scene()
    k = world.scale
    if feet == "its own":
        world.floor(restitution=e)
        shape = [Circle(0.1 * k, offset=(x * k, 0)) for x in (-1, 1)]
        body = world.body(shape, 0, 2.1, restitution=e)
    else:
        for x in (-1, 1):
            world.ball(x, -0.5, 0.5, mass=None)
        body = world.box(0, 2.1, 3, 0.2, restitution=e)
    world.run(0.7)
    assert max(world.watch(1, lambda: world.at(body).y)) - 0.1 == pytest.approx(2 * e * e, rel=0.01)
    assert world.get(body, Rotation).angle == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize("mass", [1e-4, 1e-2, 1, 100])
def test_an_elastic_ball_struck_from_both_sides_keeps_the_energy(make, mass):
    world, elastic = make(gravity=(0, 0)), {"restitution": 1, "friction": 0}
    world.ball(0, 0, 0.5, mass=mass, **elastic)
    world.ball(-2, 0, 0.5, v=(4, 0), **elastic)
    world.ball(3, 0, 0.5, mass=3, v=(-8, 0), **elastic)
    world.run(1)
    assert world.energy().total == pytest.approx(8 + 96)
    assert world.momentum() == pytest.approx((4 - 24, 0))
