import math

import numpy as np
import pytest

from stunecs import AngularVelocity, Capsule, Chain, FixedRotation, Polygon, Vec2, Velocity
from stunecs.rigid.engine import Engine

SLOPE = math.radians(30)


def column(world, count, side=1.0, order=None):
    world.floor(friction=0.6)
    levels = range(count) if order is None else order
    boxes = {i: world.box(0, (i + 0.5) * side, side, side, friction=0.6) for i in levels}
    return boxes[count - 1]


@pytest.mark.parametrize("seed", [None, 1])
def test_a_column_of_ten_neither_drifts_nor_sags(scene, seed):
    world = scene()
    top = column(world, 10, order=seed and np.random.default_rng(seed).permutation(10))
    world.run(30)
    assert abs(world.at(top).x) < 0.010
    assert abs(9.5 - world.at(top).y) < 0.035


@pytest.mark.parametrize(("count", "side"), [(20, 1), (20, 0.3), (10, 0.2), (10, 0.05), (30, 1)])
@pytest.mark.parametrize("seed", [None, 1])
def test_tall_and_tiny_columns_stand(scene, count, side, seed):
    world = scene()
    top = column(world, count, side, seed and np.random.default_rng(seed).permutation(count))
    world.run(30)
    assert abs(world.at(top).x) < 0.1 * side
    assert world.at(top).y == pytest.approx((count - 0.5) * side, rel=0.01)


def test_a_column_stands_under_every_integrator(make, integrator):
    world = make(integrator=integrator, sleep=False)
    top = column(world, 10)
    world.run(10)
    assert world.at(top) == pytest.approx((0, 9.5), abs=0.035)


@pytest.mark.parametrize("spacing", [1.0, 1.05])
def test_a_pyramid_of_twenty_rows_holds_its_shape(scene, spacing):
    world = scene()
    world.floor(friction=0.6)
    for row in range(20):
        for i in range(20 - row):
            top = world.box((i - (19 - row) / 2) * spacing, row + 0.5, friction=0.6)
    world.run(30)
    assert abs(world.at(top).x) < 0.010
    assert abs(19.5 - world.at(top).y) < 0.035


@pytest.mark.parametrize("ratio", [100, 1000])
def test_a_heavy_box_rests_on_a_light_one(scene, ratio):
    world = scene()
    world.floor()
    light, heavy = world.box(0, 0.5), world.box(0, 1.5, mass=ratio)
    assert min(world.watch(10, lambda: world.at(heavy).y)) > 1.5 - 0.040
    assert abs(world.at(light).x) < 0.01


@pytest.mark.parametrize("shape", ["ball", "box", "capsule", "bouncy"])
@pytest.mark.parametrize("surface", ["floor", "wall", "chain"])
@pytest.mark.parametrize("speed", [5, 40])
def test_nothing_snags_on_seams(scene, shape, surface, speed):
    turn = math.pi / 2 if surface == "wall" else 0.0
    for start in np.linspace(0, 1, 20 if speed == 5 else 3, endpoint=False):
        world = scene(gravity=Vec2(0, -9.8).rotated(turn))
        k, along = world.scale, Vec2(1, 0).rotated(turn)
        if surface == "chain":
            world.body(Chain([(i * k, 0) for i in range(-1, 100)]), 0, 0, mass=None)
        else:
            for i in range(100):
                world.wall(*Vec2(i, -0.5).rotated(turn), 1, 1)
        place, options = Vec2(start, 0.25).rotated(turn), {"v": along * speed, "friction": 0}
        if shape == "box":
            body = world.box(*place, 0.5, 0.5, **options)
        elif shape == "capsule":
            upright = Capsule(0.25 * k, 0.5 * k)
            body = world.body(upright, *place, FixedRotation(), angle=turn, **options)
        else:
            body = world.ball(*place, 0.25, restitution=0.8 * (shape == "bouncy"), **options)
        world.run((90 if start == 0 or speed > 5 else 10) / speed)
        assert world.v(body) == pytest.approx(along * speed, abs=1e-3)
        world.close()


def test_a_ball_bounces_straight_off_a_seam_and_a_real_step_stops_it(make):
    world = make()
    for i in range(-20, 20):
        world.wall(i + 0.5, -0.5, 1, 1)
    world.wall(10.5, 0, 1, 0.2)
    ball = world.ball(-19, 1, 0.25, v=(2, 0), friction=0, restitution=0.9)
    box = world.box(8, 0.25, 0.5, 0.5, FixedRotation(), v=(2, 0), friction=0)
    world.run(9)
    assert world.v(ball).x == pytest.approx(2, abs=1e-6)
    assert world.at(box).x == pytest.approx(9.75, abs=0.005)


def on_slope(world, friction):
    world.wall(*Vec2(0, -0.5).rotated(-SLOPE), 400, 1, angle=-SLOPE, friction=friction)
    return Vec2(0, 0.5).rotated(-SLOPE)


def test_a_block_does_not_creep_down_a_rough_slope(scene):
    world = scene()
    start = on_slope(world, 0.7)
    block = world.box(*start, angle=-SLOPE, friction=0.7)
    world.run(10)
    assert (world.at(block) - start).length < 0.001


@pytest.mark.parametrize(
    ("shape", "friction", "resistance", "theory"),
    [
        ("box", 0.3, 0, math.sin(SLOPE) - 0.3 * math.cos(SLOPE)),
        ("disc", 0.6, 0, 2 / 3 * math.sin(SLOPE)),
        ("disc", 0.1, 0, math.sin(SLOPE) - 0.1 * math.cos(SLOPE)),
        ("disc", 0.9, 0.2, 2 / 3 * (math.sin(SLOPE) - 0.2 * math.cos(SLOPE))),
    ],
)
def test_sliding_and_rolling_follow_theory(scene, shape, friction, resistance, theory):
    world = scene()
    start, material = on_slope(world, friction), {"friction": friction}
    if shape == "box":
        body = world.box(*start, angle=-SLOPE, **material)
    else:
        body = world.ball(*start, 0.5, rolling_resistance=resistance, **material)
    world.run(5)
    assert world.v(body).length / 5 == pytest.approx(9.8 * theory, rel=0.005)
    assert (world.at(body) - start).length == pytest.approx(9.8 * theory * 25 / 2, rel=0.005)


def test_friction_mixes_by_geometric_mean(make):
    world = make()
    world.floor(friction=0.8)
    block = world.box(0, 0.1, 1, 0.2, v=(5, 0), friction=0.2)
    world.run(0.5)
    assert world.v(block).x == pytest.approx(5 - 0.4 * 9.8 * 0.5, rel=1e-3)


def test_a_sliding_disc_rolls_on_at_two_thirds_of_its_speed(scene):
    world = scene()
    world.floor()
    disc = world.ball(0, 0.5, 0.5, v=(6, 0))
    world.run(2)
    assert world.v(disc).x == pytest.approx(4, rel=1e-3)
    assert world.get(disc, AngularVelocity).rate == pytest.approx(-8, rel=1e-3)


def test_a_users_spring_on_ice_keeps_its_energy(scene):
    world = scene()
    world.floor(friction=0)
    block, stiffness = world.box(1, 0.5), math.tau**2
    world.add_force(lambda bodies: -stiffness * bodies.position * (1, 0))
    world.run(5)
    energy = stiffness * world.at(block).x ** 2 + world.v(block).x ** 2
    assert energy / stiffness == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("radius", [0.1, 0.5])
@pytest.mark.parametrize("shape", ["ball", "box"])
def test_a_body_driven_into_a_wall_every_step_stays_out(scene, radius, shape):
    world = scene(gravity=(0, 0))
    world.wall(0.5, 0, 1, 10)
    body = world.ball(-2, 0, radius) if shape == "ball" else world.box(-2, 0, *[2 * radius] * 2)
    world.add_processor(lambda world, dt: world.add(body, Velocity(10 * world.scale, 0)))
    assert max(world.watch(3, lambda: world.at(body).x + radius)) < 0.01


def test_a_conveyor_and_a_platform_carry_what_is_on_them(scene):
    world = scene()
    world.floor(surface_speed=2 * world.scale)
    parcel = world.box(0, 0.5)
    lift = world.wall(0, 10, 8, 1, v=(1, 0.5))
    rider = world.box(0, 11, v=(1, 0.5))
    world.run(3)
    assert world.v(parcel) == pytest.approx((2, 0), abs=1e-4)
    assert world.at(rider) - world.at(lift) == pytest.approx((0, 1), abs=1e-3)


def test_a_concave_body_rests_on_its_feet_and_holds_a_ball(make):
    world = make()
    world.floor()
    cup = Polygon([(0, 0), (3, 0), (3, 2), (2.5, 2), (2.5, 0.5), (0.5, 0.5), (0.5, 2), (0, 2)])
    body, ball = world.body(cup, 0, 1, mass=5), world.ball(1.5, 4, 0.3)
    world.run(4)
    assert world.at(body) == pytest.approx((0, 0), abs=0.01)
    assert world.at(ball) == pytest.approx((1.5, 0.8), abs=0.02)


@pytest.mark.parametrize("shape", ["ball", "box"])
@pytest.mark.slow
def test_a_thousand_bodies_on_one_spot_come_apart_gently(make, shape):
    world = make(gravity=(0, 0))
    add = (lambda: world.ball(0, 0, 0.25)) if shape == "ball" else lambda: world.box(0, 0, 0.5, 0.5)
    bodies = [add() for _ in range(1000)]
    fastest = max(world.watch(12, lambda: world.arrays(Velocity).speed.max()))
    points = np.array([world.at(body) for body in bodies]) @ (1, 1j)
    distances = np.abs(points[:, None] - points) + np.eye(1000)
    assert distances.min() > 0.4
    assert fastest < 0.1
    assert Engine.of(world).pools.header["pairs_used"] < 20 * len(bodies)


def swing_in_a_bowl(world, segments):
    """The share of its height that a ball keeps over one period, and what theory leaves it."""
    angles = np.linspace(-1.5, 1.5, segments + 1)
    world.body(Chain(np.c_[np.sin(angles), -np.cos(angles)] * 5 * world.scale), 0, 0, mass=None)
    ball = world.ball(*Vec2(0, -4.749).rotated(1), 0.25, friction=0)
    rise = max(world.watch(5, lambda: world.at(ball).y)[240:]) + 4.75
    return rise / (4.75 * (1 - math.cos(1)))


@pytest.mark.parametrize("segments", [100, 400])
def test_a_ball_in_a_bowl_rises_as_high_as_it_began(scene, segments):
    assert swing_in_a_bowl(scene(), segments) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("links", [20, 80, 160])
@pytest.mark.parametrize("speed", [0.5, 2, 3, 8, 20])
def test_a_ball_goes_round_a_curved_wall_at_any_speed(make, links, speed):
    world, radius, ball_radius = make(gravity=(0, 0)), 0.268, 0.0135
    angles = np.linspace(0, math.pi, links + 1)
    curve = np.c_[np.sin(angles), -np.cos(angles)] * radius
    world.body(Chain([(-1, -radius), *curve, (-1, radius)]), 0, 0, mass=None)
    ball = world.ball(-0.05, ball_radius - radius, ball_radius, v=(speed, 0), friction=0)
    world.run(1.3 / speed)
    assert world.v(ball) / speed == pytest.approx((-1, 0), abs=0.025)
    assert abs(world.get(ball, AngularVelocity).rate) * ball_radius < 0.001 * speed


@pytest.mark.parametrize("drop", [0.5, 4.5])
def test_a_heavy_box_dropped_on_a_light_one_does_not_bounce_off(scene, drop):
    world = scene()
    world.floor()
    light, heavy = world.box(0, 0.5), world.box(0, 1.5 + drop, mass=100)
    assert max(world.watch(5, lambda: world.v(heavy).y)) < 0.1 * math.sqrt(19.6 * drop)
    assert world.at(heavy) - world.at(light) == pytest.approx((0, 1), abs=0.04)


@pytest.mark.parametrize("masses", [(1, 1, 1), (1, 5, 10), (1, 2.5, 6, 15)])
@pytest.mark.parametrize("speed", [3, 12])
@pytest.mark.parametrize("gap", [0.01, 0.1, 0.17])  # so that it lands early or late in a step
def test_a_stack_does_not_throw_back_what_lands_on_it(make, masses, speed, gap):
    world = make()
    world.floor()
    stack = [world.box(0, 0.5 + i, mass=mass) for i, mass in enumerate(masses[:-1])]
    world.run(0.3)
    top = world.box(0, len(stack) + 0.5 + gap, mass=masses[-1], v=(0, -speed))
    assert max(world.watch(1, lambda: world.v(top).y)) < 0.05 * speed


def test_a_box_slides_across_flush_moving_platforms(make):
    world = make()
    for x in (-1.5, 1.5):
        world.wall(x, -0.25, 3, 0.5, v=(2, 0))
    box = world.box(-1, 0.9, 0.6, 1.8, FixedRotation(), mass=70, v=(3.2, 0), friction=0)
    world.run(2)
    assert world.v(box) == pytest.approx((3.2, 0), abs=1e-6)


@pytest.mark.parametrize("start", [0, 0.03, 0.07, 0.11])
@pytest.mark.parametrize("speed", [5, 6, 9])
def test_a_box_slides_over_hills_of_segments_without_catching(make, start, speed):
    world = make()
    world.body(
        Chain([(x / 4, 0.5 - 0.5 * math.cos(x / 4)) for x in range(-8, 400)]), 0, 0, mass=None
    )
    box = world.box(start, 0.95, 0.6, 1.8, FixedRotation(), v=(speed, 0), friction=0)
    world.add_force(lambda bodies: (speed - bodies.vx) * np.array([5, 0]))
    assert min(world.watch(8, lambda: world.v(box).x)) > 0.5 * speed
