"""Joints with limits and contacts, in hard knocks. Nothing drives them, so energy only falls."""

from itertools import combinations

import numpy as np
import pytest

from stunecs import Capsule, DistanceJoint, HingeJoint, Mass, Position, Vec2


def greatest_rise(world, seconds):
    """Of the energy, as the height through which it would lift all the bodies."""
    weight = 9.8 * sum(mass.value for _, (mass,) in world.query(Mass))
    energies = np.array([world.energy().total, *world.watch(seconds, lambda: world.energy().total)])
    return (energies - np.minimum.accumulate(energies)).max() / weight


def rag_doll(world, centre, angle, velocity):
    def place(x, y):
        return Vec2(x, y).rotated(angle) + centre

    def part(x, y, width, height, mass):
        return world.body(Capsule(width, height), *place(x, y), angle=angle, mass=mass, v=velocity)

    def hinge(a, b, x, y, lower, upper):
        world.spawn(HingeJoint(a, b, place(x, y), lower=lower, upper=upper))

    trunk = part(0, 0, 0.3, 0.6, 35)
    hinge(trunk, part(0, 0.42, 0.2, 0.24, 5), 0, 0.3, -0.6, 0.6)
    for side in (-1, 1):
        arm, hand = part(side * 0.3, 0.22, 0.3, 0.09, 2), part(side * 0.6, 0.22, 0.3, 0.08, 1.5)
        hinge(trunk, arm, side * 0.15, 0.22, -1.5, 1.5)
        hinge(arm, hand, side * 0.45, 0.22, -2, 2)
        x = side * 0.09
        thigh, shin = part(x, -0.52, 0.14, 0.45, 7), part(x, -0.97, 0.11, 0.45, 4)
        hinge(trunk, thigh, x, -0.3, -1, 1)
        hinge(thigh, shin, x, -0.75, -2, 0)


@pytest.mark.parametrize("seed", range(40))
def test_a_rag_doll_falls_downstairs_and_is_not_thrown(make, seed):
    world, random = make(), np.random.default_rng(seed)
    world.floor()
    for i in range(5):
        world.wall(0.4 * i - 3, 0.7 - 0.3 * i, 0.4, 1.6)
    rag_doll(world, (-2.5, 3.5), random.uniform(0, 6.3), random.normal(0, 3, 2))
    assert greatest_rise(world, 2) < 0.1


@pytest.mark.parametrize("mass", [3, 10, 30])
def test_a_heavy_bob_does_not_spring_off_the_limit_of_a_light_link(make, mass):
    world = make()
    link, bob = world.ball(1, 0, 0.2), world.ball(2.5, 0, 0.3, mass=mass)
    world.spawn(HingeJoint(world.spawn(Position(0, 0)), link, (0, 0), lower=-0.5, upper=0.5))
    world.spawn(HingeJoint(link, bob, (1.5, 0), lower=-0.5, upper=0.5))
    assert greatest_rise(world, 5) < 0.05


@pytest.mark.parametrize("e", [0, 0.5, 0.9])
@pytest.mark.parametrize("count", [2, 4, 8])
@pytest.mark.parametrize("stiffness", [1e2, 1e3, 1e4, 1e5, 1e6])
def test_a_ball_of_springs_bounces_about_and_never_speeds_up(make, e, count, stiffness):
    world = make()
    world.room(5)
    places = [Vec2(0.7, 0).rotated(1 + 2 * np.pi * i / count) for i in range(count)]
    balls = [world.ball(*place, 0.2, v=(7, -4), restitution=e) for place in places]
    for a, b in combinations(balls, 2):
        world.spawn(DistanceJoint(a, b, stiffness=stiffness))
    start = world.energy().total  # with slack springs, so whatever they hold later comes off it
    assert max(world.watch(5, lambda: world.energy().total)) < 1.01 * start
