import math

import pytest

from stunecs import InvalidValueError, Mass, StateError, Velocity, World
from stunecs.testing import assert_conserved, assert_trajectory


def test_a_wrong_trajectory_names_step_entity_value_and_forces(world):
    world.gravity, world.dt = (0, -10), 0.1
    world.spawn()
    ball = world.spawn(Mass(2))
    with pytest.raises(AssertionError) as failure:
        assert_trajectory(world, ball, lambda t: (0, -5 * t * t), seconds=1, within=0.12)
    assert str(failure.value) == (
        "step 3, t = 0.3 s: entity 2 has Position (0, -0.6), not (0, -0.45): off by 0.15, "
        "where 0.12 is allowed\nforces on entity 2 in that step: gravity (0, -20)"
    )


def test_a_leak_names_step_value_and_the_body_pushed_hardest(world):
    world.gravity, world.dt = (0, -10), 0.1
    for mass in (1, 3, 2):
        world.spawn(Mass(mass))
    message = r"step 2, t = 0.2 s: momentum is \(0, -12\), but began as \(0, 0\).*\nentity 2,"
    with pytest.raises(AssertionError, match=message):
        assert_conserved(world, World.momentum, seconds=1, within=7)


def test_nan_and_a_vanished_entity_fail(world):
    ball = world.spawn(Velocity(1, 0))
    with pytest.raises(AssertionError, match="step 0"):
        assert_conserved(world, lambda _: math.nan, seconds=1)
    world.add_processor(lambda world, dt: world.despawn(ball))
    with pytest.raises(AssertionError, match=r"step 1.*gone"):
        assert_trajectory(world, ball, lambda t: (t, 0), seconds=1)


def test_a_check_of_nothing_is_refused(world):
    ball = world.spawn(Mass())
    with pytest.raises(InvalidValueError, match="cannot compare"):
        assert_trajectory(world, ball, lambda t: 0, seconds=1)
    with pytest.raises(InvalidValueError, match="less than one step"):
        assert_conserved(world, World.momentum, seconds=0.001)
    world.enabled = False
    with pytest.raises(StateError, match="not enabled"):
        assert_conserved(world, World.momentum, seconds=1)


@pytest.mark.parametrize("tolerance", [{"rel": 1e-6}, {}])
@pytest.mark.parametrize(("mass", "speed"), [(9.1e-31, 1e7), (1, 1e-6), (1e-15, 1e-3)])
def test_a_tiny_energy_does_not_pass_by_its_scale(world, mass, speed, tolerance):
    world.gravity, world.dt = (0, 0), 1e-9
    world.spawn(Velocity(speed, 0), Mass(mass))
    assert_conserved(world, lambda w: w.energy().total, seconds=5e-8, **tolerance)
    world.add_force(lambda bodies: 1e8 * bodies.mass * bodies.velocity)
    with pytest.raises(AssertionError, match="step 1,"):
        assert_conserved(world, lambda w: w.energy().total, seconds=5e-8, **tolerance)


def test_a_given_within_counts_at_any_scale(world):
    world.gravity = (0, -1e-7)
    world.spawn(Velocity(1e-6, 0), Mass(1))
    assert_conserved(world, lambda w: w.energy().kinetic, seconds=1, rel=1e-6, within=1e-9)


def test_a_sum_that_starts_at_zero_is_allowed_its_rounding(world):
    world.gravity = (0, 0)
    for speed in (0.1, 0.2, -0.3):
        world.spawn(Velocity(speed, 0), Mass(1))
    assert world.momentum().x != 0
    world.add_force(lambda bodies: -0.7 * bodies.velocity)
    assert_conserved(world, World.momentum, seconds=1, rel=1e-9)


def test_a_tiny_trajectory_does_not_pass_by_its_scale(world):
    atom = world.spawn(Velocity(1e-10, 0))
    assert_trajectory(world, atom, lambda t: (1e-10 * t, 0), seconds=1)
    with pytest.raises(AssertionError, match="reach only"):
        assert_trajectory(world, atom, lambda t: (-1e-10 * t, 0), seconds=1)
