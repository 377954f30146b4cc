import esper
import numpy as np
import pytest

from stunecs import (
    Charge,
    ElectricField,
    InvalidValueError,
    Mass,
    Position,
    SimulationError,
    Velocity,
    vector,
)
from stunecs.testing import evaluate_force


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
