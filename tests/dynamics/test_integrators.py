import math

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from stunecs import ForceProcessor, Mass, Position, SimulationError, Velocity, World

ORDERS = {"semi_implicit": 1, "euler": 1, "verlet": 2, "rk4": 4}
START = (1.0, 0.0, 0.3, 0.8)
MASS = 2.0


class Spring(ForceProcessor):
    def force(self, bodies):
        return -6 * bodies.position

    def exact(self, t, x, v):
        return -3 * x


class Driven(ForceProcessor):
    def force(self, bodies):
        return -6 * bodies.position - 0.8 * bodies.velocity + (2 * math.cos(2 * bodies.time), 0)

    def exact(self, t, x, v):
        return -3 * x - 0.4 * v + (math.cos(2 * t), 0)


class Gusts(Spring):
    def damping(self, bodies):
        wind = np.array([math.sin(bodies.time), 0.0])
        return 0.3 + 0.5 * bodies.speed**2, wind

    def exact(self, t, x, v):
        return -3 * x + (0.3 + 0.5 * v @ v) * ((math.sin(t), 0) - v)


class Swirl(Spring):
    def turning(self, bodies):
        return 1 + bodies.x + bodies.time

    def exact(self, t, x, v):
        return -3 * x + (1 + x[0] + t) * np.array([-v[1], v[0]])


class Everything(Gusts, Swirl):
    def exact(self, t, x, v):
        return Gusts.exact(self, t, x, v) + Swirl.exact(self, t, x, v) + 3 * x


def error_against_scipy(force, integrator, dt, seconds):
    def slope(t, state):
        return [*state[2:], *force.exact(t, state[:2], state[2:])]

    exact = solve_ivp(slope, (0, seconds), START, "DOP853", rtol=1e-13, atol=1e-13).y[:, -1]
    with World(gravity=(0, 0), dt=dt, integrator=integrator) as world:
        world.spawn(x := Position(*START[:2]), v := Velocity(*START[2:]), Mass(MASS))
        world.add_processor(force)
        world.run(seconds)
    return np.linalg.norm(exact - [*x, *v])


@pytest.mark.parametrize("force", [Spring, Driven, Gusts, Swirl, Everything])
@pytest.mark.parametrize("name", ORDERS)
def test_the_order_of_convergence(force, name):
    coarse, fine = (error_against_scipy(force(), name, dt, 1) for dt in (1 / 80, 1 / 160))
    assert math.log2(coarse / fine) == pytest.approx(ORDERS[name], abs=0.1)


@pytest.mark.parametrize("name", ORDERS)
def test_a_driven_damped_oscillator_agrees_with_scipy(name):
    # A step errs by about (frequency * dt) ** (order + 1), and errors die out in the decay time.
    dt, frequency, decay_time = 1 / 120, 2, 5
    bound = (frequency * dt) ** (ORDERS[name] + 1) * decay_time / dt
    assert error_against_scipy(Driven(), name, dt, 10) < bound


class Syrup(ForceProcessor):
    def __init__(self, rate):
        self.rate = rate

    def damping(self, bodies):
        return self.rate, (3, 0)


@pytest.mark.parametrize("rate", [10, 29, 31, 60, 200, 1e4, 1e12])
def test_stiff_damping_never_overshoots_and_ends_at_the_terminal_speed(world, integrator, rate):
    world.spawn(velocity := Velocity(30, 0), Mass(0.0027))
    world.add_processor(Syrup(rate))
    for _ in range(200):
        before = velocity.x
        world.step()
        assert 3 - 1e-12 <= velocity.x <= before + 1e-12
    assert velocity == pytest.approx((3, -9.8 / rate), rel=1e-9, abs=1e-15)


def test_quadratic_drag_on_a_light_ball_matches_the_closed_form(world, spawn, integrator):
    class Air(ForceProcessor):
        def damping(self, bodies):
            return 0.02 * bodies.speed / bodies.mass, (0, 0)

    world.gravity = (0, 0)
    spawn(velocity := Velocity(30, 0), Mass(0.0027))
    world.add_processor(Air())
    world.step()
    assert velocity.x == pytest.approx(6.378, abs=5e-4)
    world.run(1)
    assert velocity.x == pytest.approx(30 / (1 + 0.02 / 0.0027 * 30 * world.time), rel=0.01)


def test_damping_leaves_other_bodies_bit_for_bit_alone(world, integrator):
    class Wet:
        pass

    world.spawn(Mass(1), Wet())
    world.spawn(position := Position(0.1, 0.2), Velocity(0.3, 0.7), Mass(3))
    syrup = Syrup(1000)
    syrup.requires = (Wet,)
    world.add_processor(syrup)
    world.run(0.5)
    with World(integrator=integrator) as dry:
        dry.spawn(twin := Position(0.1, 0.2), Velocity(0.3, 0.7), Mass(3))
        dry.run(0.5)
    assert position == twin


def test_turning_keeps_the_speed(world, integrator):
    class Magnet(ForceProcessor):
        def turning(self, bodies):
            return math.tau

    world.gravity, world.dt = (0, 0), 0.01
    world.spawn(position := Position(), velocity := Velocity(5, 0), Mass(1))
    world.add_processor(Magnet())
    world.run(0.5)
    assert position.y == pytest.approx(2 * 5 / math.tau, rel=0.005)
    world.run(9.5)
    assert velocity.length == pytest.approx(5, rel=1e-4)


def test_only_force_processors_are_evaluated_more_than_once(world, integrator):
    times, pushes = [], []
    ball = world.spawn(Mass(2))
    world.add_force(lambda bodies: times.append(bodies.time) or (2, 0))
    world.add_processor(lambda world, dt: pushes.append(world.apply_force(ball, (4, 0))))
    world.run(seconds=1)  # the first steps also measure its stiffness
    times.clear()
    world.step(1)
    assert times == {"verlet": [1, 2], "rk4": [1, 1.5, 1.5, 2]}.get(integrator, [1])
    assert len(pushes) == 61
    assert world.get(ball, Velocity) == pytest.approx((6, -19.6))


def test_partners_are_seen_at_the_same_trial_state(world, spawn):
    class Anchor:
        pass

    world.gravity, world.integrator = (0, 0), "rk4"
    spawn(Velocity(2, 0), Anchor())
    bob = spawn(Position(1, 0), Velocity(2, 0), Mass(1))
    world.add_force(lambda bodies: bodies.others(Anchor).position - bodies.position)
    world.run(1)
    assert world.get(bob, Position).x == pytest.approx(2 + math.cos(1), abs=1e-8)


def test_a_large_table_moves_as_one_or_not_at_all(world):
    speeds = np.arange(1000.0)
    *_, last = world.spawn_many(Velocity.many(speeds, 0), Mass(2))
    world.step(2)
    expected = np.column_stack([2 * speeds, np.full(1000, -9.8 * 4)])
    assert np.array_equal(world.arrays(Mass).position, expected)
    world.get(last, Velocity).x = 1e308
    with pytest.raises(SimulationError, match=f"entity {last} "):
        world.step(2)
    assert np.array_equal(world.arrays(Mass).position, expected)
