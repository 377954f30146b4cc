import esper
import numpy as np
import pytest

from stunecs import (
    Charge,
    ElectricField,
    ForceProcessor,
    InvalidValueError,
    Mass,
    Position,
    SimulationError,
    Velocity,
    dot,
    vector,
)
from stunecs.testing import assert_force, evaluate_force


def test_a_function_sees_the_body_and_the_time():
    force = evaluate_force(lambda b: b.mass * b.velocity * b.time, Mass(2), Velocity(1, 3), time=5)
    assert force == (10, 30)


def test_the_current_world_and_its_components_are_left_alone(world):
    body, current = world.spawn(Mass(4)), esper.current_world
    assert evaluate_force(lambda b: vector(b.mass, 0), world.get(body, Mass)) == (4, 0)
    assert esper.current_world == current
    assert len(world.query(Mass)) == 1


def test_a_shape_mistake_that_one_body_hides_is_caught():
    def lift(bodies):
        return np.hstack([0 * bodies.x, bodies.mass * bodies.position[:, 1]])

    with pytest.raises(SimulationError, match=r"lift: .*\(3, 4\)"):
        evaluate_force(lift, Position(0, 2))


def test_a_body_that_the_force_would_skip_is_refused():
    with pytest.raises(InvalidValueError, match=r"ElectricField .* Charge"):
        evaluate_force(ElectricField((1, 0)), others=[(Mass(), Charge(1))])


class Well(ForceProcessor):
    def __init__(self, error):
        self.error = error

    def force(self, bodies):
        return -self.error * bodies.position

    def potential(self, bodies):
        return dot(bodies.position, bodies.position) / 2


@pytest.mark.parametrize("scale", [1e-10, 1, 1e11])
def test_a_force_is_checked_against_its_potential_at_any_scale(scale):
    assert_force(Well(1), [Position(scale, 2 * scale)])
    with pytest.raises(AssertionError, match="its potential asks for"):
        assert_force(Well(1.001), [Position(scale, 2 * scale)])


@pytest.mark.parametrize(
    "law",
    [
        lambda near: near.total(near.offset, near.offset),
        lambda near: near.total(near.offset[:, ::-1]),
    ],
    ids=["alike", "not along the line"],
)
def test_a_pair_force_that_breaks_the_third_law_fails(law):
    with pytest.raises(AssertionError, match="not equal and opposite"):
        assert_force(lambda b: law(b.pairs(9)), [Position(0, 0)], [Position(1, 2)], mutual=True)


def test_a_check_that_would_show_nothing_fails():
    with pytest.raises(AssertionError, match="shows nothing"):
        assert_force(Well(1), [Position(0, 0)])
    with pytest.raises(InvalidValueError, match="a potential or mutual"):
        assert_force(lambda bodies: (1, 0), [Position()])
