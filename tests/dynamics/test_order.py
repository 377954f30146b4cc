import pytest

from stunecs import Force, Mass, Position, Velocity


def test_the_built_in_processors_run_in_the_fixed_order(world):
    names = [type(processor).__name__ for processor in world.processors]
    assert names == ["GravityProcessor", "ForceIntegrator", "ClearForces"]


def test_one_step_is_semi_implicit_euler(world):
    ball = world.spawn(Position(0, 10), Velocity(3, 0), Mass(2))
    world.apply_force(ball, (4, 0))
    world.step(0.5)
    assert world.get(ball, Velocity) == pytest.approx((4, -4.9))
    assert world.get(ball, Position) == pytest.approx((2, 7.55))
    assert world.get(ball, Force) == (0, 0)
