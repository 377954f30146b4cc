"""A beginner's slip gets a message that names the cure."""

import math
from dataclasses import dataclass
from typing import get_args

import numpy as np
import pytest

import stunecs
from stunecs import (
    Box,
    Collider,
    DistanceJoint,
    Emitter,
    HingeJoint,
    InvalidTypeError,
    InvalidValueError,
    Mass,
    MouseJoint,
    NotFoundError,
    Parent,
    Position,
    StateError,
    Torque,
    Vec2,
    World,
)
from stunecs.dynamics.integrators import INTEGRATORS, IntegratorName
from stunecs.play.timing.tweens import CURVES, Ease

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("given", [[(1, 2)], [Vec2(1, 2)], [[1, 2.5]], [1, 2], [1, 2.5]])
def test_a_bare_point_is_refused(world, given):
    with pytest.raises(InvalidTypeError, match=r"as in Position\(1"):
        world.spawn(*given, Mass(1))
    with pytest.raises(InvalidTypeError, match=r"as in Position\(1"):
        world.add(world.spawn(), *given)
    assert not world.query(Mass)


@pytest.mark.parametrize("points", [[(0, 0), (1, 1), (2, 2)], np.zeros((3, 2))])
def test_bare_points_for_many_are_refused(world, points):
    with pytest.raises(InvalidTypeError, match=r"Position\.many"):
        world.spawn_many(points, Mass(1))


def test_any_other_object_is_still_a_component(world):
    assert world.get(world.spawn(("orc", 3), 7, "name", [1, 2, 3]), tuple) == ("orc", 3)


def test_a_missing_component_comes_with_what_brings_it(world):
    post = world.spawn(Position())
    with pytest.raises(NotFoundError, match=r"add\(1, Velocity.*Mass or Acceleration would bring"):
        world.get(post, stunecs.Velocity)
    with pytest.raises(NotFoundError, match=r"spawn it with Mass\("):
        world.apply_force(post, (1, 0))
    with pytest.raises(NotFoundError, match="AngularVelocity would bring"):
        world.get(post, Torque)


def test_a_class_of_the_same_name_is_pointed_out(world):
    @dataclass
    class Velocity:
        x: float = 0

    with pytest.raises(NotFoundError, match="another class, from stunecs"):
        world.get(world.spawn(Mass(1)), Velocity)


def test_what_is_no_entity_is_told_apart_from_one_that_has_gone(world):
    ball = world.spawn(Mass(1))
    with pytest.raises(NotFoundError, match="first argument is the number"):
        world.get(Position, ball)
    with pytest.raises(NotFoundError, match="unpack a query's match"):
        world.get(world.query(Mass)[0], Position)


@pytest.mark.parametrize("make", [HingeJoint, DistanceJoint, lambda a, b: MouseJoint(a, (0, 0))])
def test_a_joint_that_can_move_nothing_warns_once(world, make, tmp_path):
    world.spawn(make(world.spawn(Position()), world.spawn(Position(1, 0), Collider(Box(1, 1)))))
    with pytest.warns(RuntimeWarning, match="give entity 1 .*a Mass"):
        world.step()
    world.step()
    world.save(tmp_path / "save")
    with World() as other:
        other.load(tmp_path / "save")
        other.step()


def test_a_joint_that_goes_with_its_body_before_a_step_gives_no_warning(world):
    post, bob = world.spawn(Position()), world.spawn(Position(1, 0), Mass(1))
    world.spawn(Parent(post))
    world.spawn(DistanceJoint(post, bob))
    world.despawn(bob)
    world.step()
    assert not world.query(DistanceJoint)


def test_a_joint_may_get_its_mass_later_or_through_a_parent(world):
    post, bob = world.spawn(Position()), world.spawn(Position(1, 0))
    world.spawn(DistanceJoint(post, bob))
    world.add(bob, Mass(1))
    world.spawn(DistanceJoint(post, world.spawn(Parent(bob, offset=(0, 1)))))
    world.run(seconds=0.2)
    assert world.get(bob, Position).y < 0


def test_degrees_warn_when_spawned_but_not_when_loaded(world, tmp_path):
    post, bar = world.spawn(Position()), world.spawn(Position(1, 0), Mass(1))
    with pytest.warns(RuntimeWarning, match=r"lower is in radians.*math\.radians\(-45\)"):
        world.spawn(HingeJoint(post, bar, lower=-45))
    with pytest.warns(RuntimeWarning, match=r"spread is in radians.*math\.radians\(30\)"):
        world.spawn(Emitter(10, spread=30))
    world.spawn(HingeJoint(post, bar, lower=-6, upper=10 * math.tau), Emitter(spread=6))
    world.save(tmp_path / "save")
    with World() as other:
        other.load(tmp_path / "save")
        assert other.query(Emitter)[0][1][0].spread == 30


def test_fixed_names_are_listed_in_their_types(world):
    assert ({*get_args(Ease)}, {*get_args(IntegratorName)}) == ({*CURVES}, {*INTEGRATORS})
    with pytest.raises(InvalidValueError, match="did you mean 'in_out'"):
        world.tween(world.spawn(Position()), Position, 1, x=1, ease="easeInOut")


def test_the_one_entity_with_a_component(world):
    with pytest.raises(NotFoundError, match="no entity has Mass"):
        world.single_entity(Mass)
    world.spawn(Position())
    assert world.spawn(Mass(1)) == world.single_entity(Mass)
    with pytest.raises(StateError, match="2 entities"):
        world.single_entity(Position)
