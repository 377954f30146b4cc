"""What each component does to a body, also when it comes and goes."""

import numpy as np
import pytest

from stunecs import (
    Acceleration,
    AngularVelocity,
    FixedRotation,
    Force,
    ForceProcessor,
    IgnoreGravity,
    Inertia,
    Mass,
    Position,
    Rotation,
    Stage,
    Static,
    Torque,
    Velocity,
)
from stunecs.ecs.resources import registry_of
from stunecs.play.hierarchy import drawn_pose


def test_each_kind_of_body_moves_as_it_should(world, spawn, integrator):
    wall = spawn(Position(1, 1), Velocity(5, 5), Mass(3), Acceleration(1, 1), Static())
    balloon = spawn(Mass(2), IgnoreGravity())
    lift = spawn(Velocity(0, 2), Force(9, 9))
    sign = spawn(Position(4, 4), Force(9, 9))
    for entity in (wall, balloon):
        world.apply_force(entity, (4, 0))
    world.apply_impulse(wall, (1, 1))
    world.step(1)
    assert world.get(balloon, Velocity) == pytest.approx((2, 0))
    assert world.get(lift, Position) == pytest.approx((0, 2))
    assert (world.get(wall, Position), world.get(sign, Position)) == ((1, 1), (4, 4))
    assert (world.get(wall, Mass).value, world.get(wall, Mass).inverse) == (3, 0)
    assert all(force == (0, 0) for _, (force,) in world.query(Force))


def test_static_and_mass_can_change_during_play(world, spawn):
    ball = spawn(Mass(1), Static())
    world.step(1)
    world.remove(ball, Static)
    world.get(ball, Mass).value = 4
    world.apply_force(ball, (8, 0))
    world.step(1)
    assert world.get(ball, Position) == (2, -9.8)
    world.remove(ball, Mass)
    world.step(1)
    assert world.get(ball, Position) == (4, -19.6)


def test_gravity_can_change_during_play(world, spawn):
    ball = spawn(Mass(2))
    world.step(1)
    world.gravity = (1, 0)
    world.step(1)
    assert world.get(ball, Velocity) == (1, -9.8)


def test_a_body_frozen_in_mid_step_loses_that_steps_forces(world, spawn):
    ball = spawn(Mass(1))
    world.step()
    world.add_processor(lambda world, dt: world.add(ball, Static()), Stage.FORCES)
    world.step()
    assert world.get(ball, Force) == (0, 0)


def test_a_step_of_no_time_or_of_a_disabled_world_changes_nothing(world):
    ball = world.spawn(Velocity(1, 0), Mass(1))
    world.add_processor(lambda world, dt: pytest.fail("a processor ran"))
    world.apply_force(ball, (5, 0))
    world.step(0)
    world.enabled = False
    world.run(1)
    assert (world.time, world.get(ball, Position), world.get(ball, Force)) == (0, (0, 0), (5, 0))


def test_an_impulse_acts_at_once_and_a_late_force_at_the_next_step(world, spawn):
    ball = spawn(Mass(2), IgnoreGravity())
    world.apply_impulse(ball, (0, 4))
    assert world.get(ball, Velocity) == (0, 2)
    world.add_processor(lambda world, dt: world.apply_force(ball, (6, 0)), Stage.LATE)
    world.step(1)
    world.step(1)
    assert world.get(ball, Velocity) == (3, 2)


def test_torque_spins_a_body_by_its_inertia(world, spawn, integrator):
    wheel = spawn(Mass(1), Inertia(2))
    locked = spawn(Mass(1), Inertia(2), FixedRotation(), AngularVelocity(1))
    point = spawn(Mass(1), AngularVelocity(1))
    bolted = spawn(Mass(1), Inertia(2), AngularVelocity(1), Static())
    fan = spawn(AngularVelocity(3))
    entities = (wheel, locked, point, bolted, fan)
    for entity in entities:
        world.apply_torque(entity, 6)
    world.step(1)
    first = {"semi_implicit": 3, "euler": 0}.get(integrator, 1.5)
    assert [world.get(e, Rotation).angle for e in entities] == pytest.approx([first, 1, 1, 0, 3])
    assert world.get(wheel, AngularVelocity).rate == pytest.approx(3)
    assert [world.get(entity, Torque).value for entity in entities] == [0] * 5


def test_pushes_off_centre_turn_the_body(world):
    bar = world.spawn(Position(1, 1), Mass(2), Inertia(4), IgnoreGravity())
    world.apply_impulse(bar, (0, 2), at=(3, 1))
    assert (world.get(bar, Velocity), world.get(bar, AngularVelocity).rate) == ((0, 1), 1)
    world.apply_force(bar, (8, 0), at=(1, 2))
    world.step(1)
    assert (world.get(bar, Velocity), world.get(bar, AngularVelocity).rate) == ((4, 1), -1)


def test_a_force_processor_can_give_torque(world, spawn):
    class Hairspring(ForceProcessor):
        def torque(self, bodies):
            return -8 * bodies.angle

    world.integrator = "rk4"
    spawn(Mass(1))
    wheel = spawn(Mass(1), Inertia(2), Rotation(0.5))
    world.add_processor(Hairspring())
    world.run(1)
    assert world.get(wheel, Rotation).angle == pytest.approx(0.5 * np.cos(2), abs=1e-7)


def test_drawing_interpolates_motion_but_not_a_teleport(world, spawn):
    runner, jumper, sleeper = spawn(Velocity(4, 0)), spawn(Velocity(4, 0)), spawn(Position(7, 0))
    world.step(1)
    world.get(jumper, Position).x = 100
    world.add(sleeper, Velocity(4, 0))
    rows = np.array([registry_of(world).row(entity) for entity in (runner, jumper, sleeper)])
    assert drawn_pose(world, rows, 0.25)[0].tolist() == [1, 100, 7]
