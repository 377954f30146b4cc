import math

import numpy as np
import pytest

from stunecs import (
    Box,
    Circle,
    Collider,
    DistanceJoint,
    InvalidValueError,
    Look,
    Mass,
    Parent,
    Position,
    Spring,
    Text,
    Trail,
    Velocity,
    WrapAround,
)


@pytest.fixture
def torus(world):
    world.gravity = (0, 0)
    world.spawn(WrapAround((-5, -3, 5, 3)))
    return world


@pytest.mark.parametrize("integrator", ["semi_implicit", "verlet", "rk4", "adaptive"])
def test_a_body_comes_in_on_the_other_side_with_its_child(torus, integrator):
    torus.integrator = integrator
    body = torus.spawn(Velocity(7, -1000), Mass(1))
    child, post = torus.spawn(Parent(body, (20, 0))), torus.spawn(Position(50, 0))
    torus.run(seconds=1)
    assert torus.get(body, Position) == pytest.approx((-3, 2))
    assert torus.get(child, Position) == pytest.approx((17, 2))
    assert torus.get(post, Position) == (50, 0)


def test_an_endless_axis_does_not_wrap(world):
    world.spawn(WrapAround((0, -math.inf, 2, math.inf)))
    body = world.spawn(Velocity(3, 3))
    world.run(seconds=1)
    assert world.get(body, Position) == pytest.approx((1, 3))


@pytest.mark.kernels
def test_a_collider_wraps_past_what_lies_between_and_then_bounces(torus):
    hits = []
    torus.spawn(Position(0, 0), Collider(Box(1, 6)))
    ball = torus.spawn(
        Position(4, 0), Velocity(5, 0), Mass(1), Collider(Circle(0.5), restitution=1)
    )
    torus.on_collision(ball, begin=lambda world, a, b, contact: hits.append(contact.point.x))
    torus.run(seconds=1.2)
    assert hits == pytest.approx([-0.5], abs=0.01)
    assert torus.get(ball, Position).x == pytest.approx(-2, abs=0.01)


@pytest.mark.kernels
def test_a_spring_reaches_across_and_a_joint_stays_whole(torus):
    a, b, c, d = (torus.spawn(Position(x, 0), Velocity(2, 0), Mass(1)) for x in (3, 4, 3, 4))
    torus.spawn(Spring(a, b, 50, length=1))
    torus.spawn(DistanceJoint(c, d))
    torus.run(seconds=2)
    assert [torus.get(e, Position).x for e in (a, b, c, d)] == pytest.approx([-3, -2, 7, 8])


def test_it_goes_with_its_scene_and_spares_a_covered_one(world):
    def arena(world):
        world.spawn(WrapAround((-1, -1, 1, 1)))
        world.spawn(Position(1.5, 0), Velocity(0, 0), Text("in"))

    covered = world.spawn(Position(9, 0), Velocity(0, 0))
    world.scenes.push(arena)
    world.run(seconds=0.1)
    assert world.query(Position, Text)[0][1][0] == (-0.5, 0)
    world.scenes.pop()
    world.run(seconds=0.1)
    assert world.get(covered, Position) == (9, 0)


def test_neither_the_body_nor_its_trail_is_drawn_across_the_middle(torus, picture):
    torus.camera.show(-5, -3, 5, 3)
    torus.camera.background = "black"
    torus.spawn(Position(3.05, 0), Velocity(6, 0), Look(Circle(0.2)), Trail(2, width=4))
    for _ in range(35):
        torus.step()
        lit = picture(torus, (200, 120), alpha=0.5).max(axis=(0, 2)) > 20
        assert not lit[50:150].any()
    assert np.all(lit[5:25])
    assert np.all(lit[175:196])


@pytest.mark.parametrize("bounds", [(0, 0, 0, 1), (0, 0, math.inf, 1), (0, 0, math.nan, 1)])
def test_bad_bounds_are_named(bounds):
    with pytest.raises(InvalidValueError, match=r"WrapAround\.bounds"):
        WrapAround(bounds)
