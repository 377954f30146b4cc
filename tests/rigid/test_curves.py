"""A finely sampled curve acts as that curve, and a real corner stays a corner."""

from math import acos, cos, degrees, pi, radians, sin, sqrt, tau

import numpy as np
import pytest

from stunecs import (
    AngularVelocity,
    Attractor,
    Chain,
    Circle,
    Polygon,
    Vec2,
    Velocity,
    arc,
)

G = 9.8
NO_GRAVITY = (0, 0)
KINDS = ["chain", "polygon"]


def ground(kind, points):
    """A surface through points that run from left to right. A polygon is solid below them."""
    if kind == "chain":
        return Chain(points)
    low = min(y for _, y in points) - 1
    return Polygon([*points, (points[-1][0], low), (points[0][0], low)])


def ring(radius, count=180):
    """Points round a circle as a user might work them out, at uneven angles."""
    turns = [tau * (i + 0.3 * sin(i)) / count for i in range(count)]
    return [Vec2(radius * cos(turn), radius * sin(turn)) for turn in turns]


def drum(kind, radius):
    return (
        Chain(ring(radius), closed=True)
        if kind == "chain"
        else Polygon(ring(2 * radius, 8), holes=[ring(radius)])
    )


def under(path, radius, first, last, count=120):
    """The points of the surface on which the centre of a ball follows `path` from left to right."""
    points = []
    for t in np.linspace(first, last, count + 1).tolist():
        way = (Vec2(*path(t + 1e-6)) - path(t - 1e-6)).normalized()
        points.append(Vec2(*path(t)) + Vec2(way.y, -way.x) * radius)
    return points


def highest(world, ball, seconds):
    return max(world.watch(seconds, lambda: world.at(ball).y))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("friction", "start"), [(0, 60), (0.5, 40)], ids=["sliding", "rolling"])
@pytest.mark.parametrize(("radius", "r"), [(3, 0.25), (0.5, 0.02)])
def test_a_ball_in_a_half_pipe_keeps_its_height(make, kind, friction, start, radius, r):
    world = make()
    world.body(
        ground(kind, arc((0, 0), radius + r, -pi, 0)), 0, radius, mass=None, friction=friction
    )
    x, y = Vec2(0, -0.9998 * radius).rotated(-radians(start)) + (0, radius)
    ball = world.ball(x, y, r, friction=friction)
    world.run(26)
    assert highest(world, ball, 4) == pytest.approx(y, rel=0.02)


BOWLS = {
    "parabola": lambda t: (t, t * t),
    "ellipse": lambda t: (2 * sin(t), 1 - cos(t)),
    "catenary": lambda t: (t / 2, (np.cosh(t) - 1) / 2),
    "two hollows": lambda t: (3 * t, t**4 - t * t / 2 + 1 / 16),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("bowl", BOWLS)
def test_a_ball_keeps_its_height_in_a_bowl_of_the_users_own_points(make, kind, bowl):
    world, path = make(), BOWLS[bowl]
    world.body(ground(kind, under(path, 0.05, -1.2, 1.2, 200)), 0, 0, mass=None, friction=0)
    x, y = path(-0.9)
    ball = world.ball(x, y, 0.05, friction=0)
    world.run(9)
    assert highest(world, ball, 4) == pytest.approx(y, rel=0.02)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("start", [0.6, 1.5, 2.4])
def test_a_cycloid_has_one_period_for_every_height(make, kind, start):
    def cycloid(t):
        return (t + sin(t)) / 2, (1 - cos(t)) / 2

    world, period = make(), 4 * pi * sqrt(0.5 / G)
    world.body(ground(kind, under(cycloid, 0.05, -2.8, 2.8)), 0, 0, mass=None, friction=0)
    ball = world.ball(*cycloid(-start), 0.05, friction=0)
    world.run(2 * period)
    passing = world.run_until(lambda _: world.at(ball).x, limit=period)
    assert passing.time == pytest.approx(2.25 * period, rel=0.01)


@pytest.mark.parametrize("height", [2, 3, 4])
def test_a_ramp_that_curls_over_is_as_smooth_as_a_polygon_as_it_is_as_a_chain(make, height):
    face = [(-3, -1.1), *arc((0, 0), 1.1, -pi / 2, 0.75 * pi)]
    back = [*arc((0, 0), 1.4, 0.75 * pi, -pi / 2, segments=12), (-3, -1.4)]

    def energy_kept(shape):
        world = make()
        world.body(shape, 0, 1, mass=None, friction=0)
        ball = world.ball(-0.5, 0, 0.1, v=(sqrt(2 * G * height), 0), friction=0)
        world.run_until(lambda _: world.at(ball).y - 1, limit=1)
        return world.energy().total / (G * height)

    on_chain, on_polygon = energy_kept(Chain(face)), energy_kept(Polygon(face + back))
    assert on_polygon == pytest.approx(on_chain, abs=0.03)
    assert (on_chain, on_polygon) == pytest.approx((1, 1), abs=0.03)


@pytest.mark.parametrize(("radius", "speed"), [(1, 3), (1, 10), (0.2, 1)])
def test_a_bead_between_two_hoops_keeps_circling(make, radius, speed):
    world = make(gravity=NO_GRAVITY)
    hoops = [Chain(arc((0, 0), radius * k, 0, tau), closed=True) for k in (0.949, 1.051)]
    world.body(hoops, 0, 0, mass=None, friction=0)
    bead = world.ball(radius, 0, 0.05 * radius, v=(0, speed), friction=0)
    world.run(60 * radius / speed)
    assert world.v(bead).length == pytest.approx(speed, rel=0.02)
    assert world.at(bead).length == pytest.approx(radius, rel=0.01)


@pytest.mark.parametrize(
    ("kind", "spin", "seconds"),
    [
        ("circle", 0, 60),
        ("chain", 0, 15),
        ("chain", 1, 15),
        ("polygon", 0, 15),
        ("polygon", -2, 15),
    ],
)
def test_a_smooth_puck_keeps_its_speed_round_a_planet(make, kind, spin, seconds):
    world = make(gravity=NO_GRAVITY)
    shape = {"circle": Circle(5), "chain": Chain(ring(5), closed=True), "polygon": Polygon(ring(5))}
    turning = [Velocity(), AngularVelocity(spin)] if spin else []
    world.body(shape[kind], 0, 0, Attractor(G * 5.25**2), *turning, mass=None, friction=0)
    puck = world.ball(0, 5.25, 0.25, v=(5, 0), friction=0)
    world.run(seconds)
    assert world.v(puck).length == pytest.approx(5, rel=0.02)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("spin", [0, 2, -5])
@pytest.mark.parametrize("friction", [0, 0.5])
def test_a_disc_runs_round_the_inside_of_a_drum(make, kind, spin, friction):
    """Friction takes away a third of the disc's speed over the wall, and then it rolls."""
    world = make(gravity=NO_GRAVITY)
    turning = [Velocity(), AngularVelocity(spin)] if spin else []
    world.body(drum(kind, 1), 0, 0, *turning, mass=None, friction=friction)
    disc = world.ball(0.8998, 0, 0.1, v=(0, 6), friction=friction)
    world.run(5)
    assert world.v(disc).length == pytest.approx(6 - (6 - spin) / 3 if friction else 6, rel=0.02)


@pytest.mark.parametrize(
    ("kind", "radius", "friction"),
    [
        *[(kind, radius, 0) for kind in ("circle", *KINDS) for radius in (1, 0.2)],
        *[(kind, 1, 1e4) for kind in ("circle", *KINDS)],
    ],
)
def test_a_ball_leaves_a_dome_at_the_textbook_angle(make, kind, radius, friction):
    """The cosine is 2/3 of that at the start if it slides, and 4/7 if it rolls."""
    world, orbit, start = make(), 1.05 * radius, 0.05
    points = arc((0, 0), radius, pi, 0)
    dome = {"circle": Circle(radius), "chain": Chain(points), "polygon": Polygon(points)}[kind]
    world.body(dome, 0, 0, mass=None, friction=friction)
    ball = world.ball(orbit * sin(start), orbit * cos(start), radius / 20, friction=friction)
    world.run_until(lambda _: world.at(ball).y, limit=9)
    # In flight it keeps the level speed that it left with, whose square is g R cos³.
    cosine = (world.v(ball).x ** 2 / (G * orbit)) ** (1 / 3)
    expected = cos(start) * (4 / 7 if friction else 2 / 3)
    assert degrees(acos(cosine)) == pytest.approx(degrees(acos(expected)), abs=1)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("bend", [20, 45, 80])
@pytest.mark.parametrize("links", [1, 40])
def test_a_hollow_corner_takes_the_speed_that_runs_into_it(make, kind, bend, links):
    world, uphill = make(gravity=NO_GRAVITY), Vec2(1, 0).rotated(radians(bend))
    floor = [(4 * (i / links - 1), 0) for i in range(links)]
    slope = [uphill * (4 * i / links) for i in range(links + 1)]
    world.body(ground(kind, floor + slope), 0, 0, mass=None, friction=0)
    ball = world.ball(-1, 0.1, 0.1, v=(3, 0), friction=0)
    world.run(1)
    assert world.v(ball) == pytest.approx(uphill * (3 * uphill.x), abs=0.03)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("bend", [20, 45, 80])
def test_a_ball_flies_level_off_the_brow_of_a_slope(make, kind, bend):
    world = make()
    world.body(ground(kind, [(-4, 0), (0, 0), Vec2(9, 0).rotated(-radians(bend))]), 0, 0, mass=None)
    ball = world.ball(-1, 0.1, 0.1, v=(5, 0), friction=0)
    world.run(0.4)
    assert world.v(ball).x == pytest.approx(5, rel=1e-3)
    assert world.v(ball).y == pytest.approx(-G * 0.2, abs=1.5 * G * world.dt)


@pytest.mark.parametrize("body", ["ball", "box"])
@pytest.mark.parametrize("speed", [0.5, 4, 30])
def test_the_inner_edges_of_a_polygon_stop_nothing(make, body, speed):
    world = make()
    top = [(x / 2, 0) for x in range(21)]
    teeth = [(x / 4, -0.02 if x % 2 else -1) for x in range(40, -1, -1)]
    world.body(Polygon(top + teeth), 0, 0, mass=None, friction=0)
    size = (0.1,) if body == "ball" else (0.2, 0.2)
    slider = getattr(world, body)(0.3, 0.1, *size, v=(speed, 0), friction=0)
    world.run(min(9 / speed, 4))
    assert world.v(slider) == pytest.approx((speed, 0), abs=1e-3 * speed)
