import math

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from stunecs import (
    Attractor,
    Box,
    Circle,
    Collider,
    DistanceJoint,
    Drag,
    FlowField,
    InvalidValueError,
    Mass,
    MutualGravity,
    NavGrid,
    Position,
    SimulationError,
    SpringTo,
    Velocity,
    World,
    length,
    normalized,
    perpendicular,
)
from stunecs.testing import assert_conserved


@pytest.fixture
def world():
    with World((0, 0), integrator="adaptive") as world:
        yield world


@pytest.mark.slow
def test_the_pythagorean_problem_throws_out_the_lightest_body(world):
    """Szebehely and Peters, 1967: 3 leaves up and to the right, and 4 and 5 go off as a pair."""
    world.spawn_many(Position.many([(1, 3), (-2, -1), (1, -1)]), Mass.many([3, 4, 5]))
    world.add_processor(MutualGravity(1))
    world.run(seconds=70)
    assert world.energy().total == pytest.approx(-769 / 60, rel=1e-6)
    light, first, second = world.arrays(Mass).position
    heading = world.arrays(Mass).velocity[0]
    assert math.degrees(math.atan2(*heading[::-1])) == pytest.approx(71.4, abs=2)  # it is chaotic
    assert math.hypot(*light) > 20
    assert math.dist(first, second) < 1.2


def test_the_arenstorf_orbit_closes(world):
    moon, period = 0.012277471, 17.0652165601579625588917206249

    def pull(bodies):
        force = bodies.position - 2 * perpendicular(bodies.velocity)
        for mass, x in ((1 - moon, -moon), (moon, 1 - moon)):
            force -= mass * (away := bodies.position - (x, 0)) / length(away) ** 3
        return force

    ship = world.spawn(Position(0.994, 0), Velocity(0, -2.00158510637908252240537862224), Mass(1))
    world.add_force(pull)
    for _ in range(int(period / world.dt)):
        world.step()
    world.dt = period - world.time
    world.step()
    assert world.get(ship, Position) == pytest.approx((0.994, 0), abs=1e-6)


@pytest.mark.slow
def test_a_looser_tolerance_costs_less_and_errs_more():
    def orbit(tolerance):
        calls = []
        with World((0, 0), integrator="adaptive", tolerance=tolerance) as world:
            world.spawn(Position(), Attractor(40))
            world.spawn(Position(1, 0), Velocity(0, 0.5), Mass(1))
            world.add_force(lambda bodies: calls.append(0) or (0, 0))
            energy = world.energy().total
            world.run(seconds=1)
            return len(calls), abs(world.energy().total / energy - 1)

    (few, rough), (many, fine) = orbit(1e-5), orbit(1e-11)
    assert few < many / 2
    assert fine < 1e-7 < rough


def test_drag_and_a_force_of_time_agree_with_scipy(world):
    body = world.spawn(Velocity(30, 0), Mass(0.01))
    world.add_processor(Drag(quadratic=0.2))
    world.add_force(lambda bodies: (0, math.sin(90 * bodies.time)))
    world.run(seconds=0.5)

    def slope(t, y):
        return [*y[2:], *(-20 * np.hypot(*y[2:]) * y[2:] + (0, 100 * math.sin(90 * t)))]

    exact = solve_ivp(slope, (0, 0.5), [0, 0, 30, 0], "DOP853", rtol=1e-12, atol=1e-13).y[:, -1]
    assert (*world.get(body, Position), *world.get(body, Velocity)) == pytest.approx(
        exact, abs=1e-8
    )
    change = sum(world.forces_on(body).values(), start=np.zeros(2))
    assert change == pytest.approx(0.01 * np.array(world.acceleration(body)), rel=1e-6)


@pytest.mark.kernels
@pytest.mark.slow
def test_a_force_keeps_its_energy_through_bounces_and_joints(world):
    world.spawn(Position(-0.6, 0), Collider(Box(1, 4), friction=0))
    world.spawn(Position(1, 0), Mass(1), SpringTo((0, 0), 30), Collider(Circle(0.2), restitution=1))
    bob = world.spawn(Position(11, 0), Mass(1), SpringTo((10, -3), 5))
    world.spawn(DistanceJoint(world.spawn(Position(10, 0)), bob))
    assert_conserved(world, lambda world: world.energy().total, seconds=10, rel=0.02)


@pytest.mark.slow
def test_a_fall_into_a_point_mass_is_refused_by_name(world):
    world.spawn(Position(), Attractor(1000))
    body = world.spawn(Position(0.1, 0), Mass(1))
    with pytest.raises(SimulationError, match=f"entity {body}"):
        world.step()
    assert (world.get(body, Position), world.get(body, Velocity)) == ((0.1, 0), (0, 0))


def test_a_bad_tolerance_is_named(world):
    with pytest.raises(InvalidValueError, match="tolerance"):
        World(tolerance=0)
    world.spawn(Mass(1))
    world.tolerance = -1
    with pytest.raises(InvalidValueError, match="tolerance"):
        world.step()


def counted(world):
    calls = []
    world.add_force(lambda bodies: calls.append(0) or (0, 0))
    return calls


@pytest.mark.kernels
def test_a_flow_field_does_not_make_it_crawl(world):
    world.spawn(Position(5, 5), Collider(Box(1, 6)))
    world.spawn(NavGrid((0, 0, 10, 10)))
    world.add_processor(FlowField(world.spawn(Position(8.5, 5.5)), 3))
    world.spawn(place := Position(1.5, 5.5), Mass(1))
    calls = counted(world)
    world.run(seconds=5)
    assert place == pytest.approx((8.5, 5.5), abs=0.01)
    assert len(calls) < 300 * 4 * 6  # RK4 makes four a step


def test_friction_stops_a_body_where_it_should_and_then_costs_little(world):
    world.spawn(place := Position(), Velocity(3, 4), Mass(1))
    world.add_force(lambda bodies: -5 * normalized(bodies.velocity))
    calls = counted(world)
    world.run(seconds=2)
    assert place == pytest.approx((1.5, 2), abs=0.01)
    assert len(calls) < 120 * 20


def test_a_body_that_crosses_a_strip_is_followed_exactly(world):
    world.spawn(Position(-0.11, 0), v := Velocity(3, 0), Mass(1))
    world.add_force(lambda bodies: ((bodies.x > 0) & (bodies.x < 1)) * (8, 0))
    world.run(seconds=1)
    assert v.x == pytest.approx(5, rel=1e-7)


def test_one_bodys_jumps_cost_another_no_accuracy(world):
    world.spawn(Position(0, 5), Velocity(0.1, 0), Mass(1))
    world.spawn(place := Position(1, 0), Mass(1), SpringTo((0, 0), 400))
    world.add_force(lambda bodies: -5 * normalized(bodies.velocity) * (bodies.y > 1))
    world.run(seconds=0.5)
    assert place.x == pytest.approx(math.cos(10), abs=1e-8)
