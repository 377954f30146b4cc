"""Only what is at rest and in balance sleeps, however slowly the rest moves."""

from math import cos, cosh, pi, sin, sqrt, tau

import pytest

from stunecs import (
    AngularVelocity,
    DistanceJoint,
    HingeJoint,
    Inertia,
    Position,
    Rotation,
    SliderJoint,
)

G = 9.8


@pytest.mark.parametrize(
    ("length", "r", "amplitude"),
    [(67, 0.19, 0.05), (10, 0.5, 0.05), (30, 1, 0.02), (2, 0.2, 0.005)],
)
def test_a_pendulum_with_a_small_swing_does_not_freeze(make, length, r, amplitude):
    world = make()
    bob = world.ball(amplitude, -sqrt(length**2 - amplitude**2), r, mass=28)
    world.spawn(DistanceJoint(world.spawn(Position(0, 0)), bob))
    world.run(20)
    places = world.watch(tau * sqrt(length / G), lambda: world.at(bob).x)
    assert max(places) - min(places) == pytest.approx(2 * amplitude, rel=0.05)


@pytest.mark.parametrize(("period", "rate"), [(60, 0.002), (20, 0.001), (10, -0.02)])
def test_a_torsion_balance_keeps_swinging(make, period, rate):
    world, frequency = make(), tau / period
    beam = world.box(0, 0, 1.8, 0.05, AngularVelocity(rate), Inertia(1))
    world.spawn(HingeJoint(world.spawn(Position(0, 0)), beam, stiffness=frequency**2))
    world.run(0.75 * period)
    assert world.get(beam, Rotation).angle == pytest.approx(-rate / frequency, rel=0.05)


@pytest.mark.parametrize(("period", "mass"), [(30, 1), (12, 500)])
def test_a_glider_on_a_soft_spring_keeps_swinging(make, period, mass):
    world, frequency = make(), tau / period
    glider = world.box(0, 0, mass=mass, v=(0.01 * frequency, 0))
    post = world.spawn(Position(0, 0))
    world.spawn(SliderJoint(post, glider, (1, 0), stiffness=mass * frequency**2))
    world.run(0.75 * period)
    assert world.at(glider).x == pytest.approx(-0.01, rel=0.05)


@pytest.mark.parametrize(("slope", "r"), [(1e-3, 0.5), (2e-4, 0.1), (1e-3, 5)])
def test_a_disc_rolls_away_down_the_gentlest_slope(make, slope, r):
    world = make(gravity=(G * sin(slope), -G * cos(slope)))
    world.floor()
    disc = world.ball(0, r, r)
    world.run(10)
    assert world.at(disc).x == pytest.approx(2 / 3 * G * sin(slope) * 10**2 / 2, rel=0.05)


@pytest.mark.parametrize(("length", "tilt"), [(10, 1e-4), (2, 1e-5)])
def test_a_pole_that_is_almost_upright_topples(make, length, tilt):
    world, rate = make(), sqrt(1.5 * G / length)
    x, y = length / 2 * sin(tilt), length / 2 * cos(tilt)
    pole = world.box(x, y, length, length / 100, angle=pi / 2 - tilt)
    world.spawn(HingeJoint(world.spawn(Position(0, 0)), pole, at=(0, 0)))
    world.run(6 / rate)
    lean = pi / 2 - world.get(pole, Rotation).angle
    assert lean == pytest.approx(tilt * cosh(rate * world.time), rel=0.05)


@pytest.mark.parametrize("kind", ["stack", "pendulum", "block on a slope"])
def test_what_is_at_rest_and_in_balance_does_sleep(make, kind):
    world = make(gravity=(2, -G) if kind == "block on a slope" else (0, -G))
    world.floor()
    if kind == "pendulum":
        bodies = [world.ball(0, 1, 0.2)]
        world.spawn(DistanceJoint(world.spawn(Position(0, 11)), bodies[0]))
    else:
        bodies = [world.box(0, 0.5 + level) for level in range(5 if kind == "stack" else 1)]
    world.run(3)
    assert all(map(world.is_asleep, bodies))
