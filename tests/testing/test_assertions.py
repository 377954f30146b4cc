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
