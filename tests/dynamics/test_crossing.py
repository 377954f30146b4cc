import math
from dataclasses import dataclass

import pytest
from scipy.optimize import brentq

from stunecs import (
    AngularVelocity,
    InvalidTypeError,
    InvalidValueError,
    Mass,
    NotFoundError,
    Position,
    Rotation,
    Velocity,
    World,
)


def height_of(ball):
    return lambda world: world.get(ball, Position).y


def test_the_rail_crossing_matches_the_closed_form(world):
    world.gravity, world.integrator = (0, 0), "rk4"
    rod = world.spawn(Mass(0.2))
    world.add_force(lambda bodies: bodies.mass * ((5, 0) - 0.9 * bodies.velocity))
    crossing = world.run_until(lambda world: world.get(rod, Position).x - 1.15, limit=2)
    exact = brentq(lambda t: 50 / 9 * (t - (1 - math.exp(-0.9 * t)) / 0.9) - 1.15, 0, 2)
    assert crossing.time == pytest.approx(exact, abs=1e-8)
    assert round(crossing.time, 5) == 0.75484
    assert crossing.get(rod, Position).x == pytest.approx(1.15, abs=1e-10)
    speed = crossing.get(rod, Velocity).length
    assert speed == pytest.approx(50 / 9 * (1 - math.exp(-0.9 * exact)), abs=1e-6)
    assert round(speed, 4) == 2.7392


@pytest.mark.parametrize("integrator", ["verlet", "rk4"])
def test_a_throw_from_the_ground_lands_on_time(world, integrator):
    world.integrator = integrator
    ball = world.spawn(Velocity(3, 7), Mass(2), AngularVelocity(2))
    crossing = world.run_until(height_of(ball), limit=5)
    assert crossing.time == pytest.approx(14 / 9.8, abs=1e-10)
    assert crossing.get(ball, Velocity) == pytest.approx((3, -7))
    assert crossing.get(ball, Rotation).angle == pytest.approx(2 * 14 / 9.8)


@pytest.mark.parametrize("integrator", ["semi_implicit", "euler", "verlet", "rk4"])
def test_looking_inside_the_step_does_not_disturb_the_run(world, integrator):
    world.integrator = integrator
    ball = world.spawn(Position(0, 3), Mass(1))
    crossing = world.run_until(height_of(ball), limit=5)
    assert world.time - world.dt < crossing.time <= world.time
    with World(integrator=integrator) as plain:
        twin = plain.spawn(Position(0, 3), Mass(1))
        plain.run(world.time)
        assert plain.get(twin, Position) == world.get(ball, Position)
        assert plain.get(twin, Velocity) == world.get(ball, Velocity)
    world.despawn(ball)
    assert crossing.get(ball, Position) == pytest.approx((0, 0), abs=1e-9)


def test_successive_crossings_measure_a_period(world):
    world.gravity, world.integrator = (0, 0), "rk4"
    bob = world.spawn(Position(0, 1), Mass(1))
    world.add_force(lambda bodies: -4 * bodies.position)
    times = [world.run_until(height_of(bob), limit=5).time for _ in range(3)]
    assert times == pytest.approx([math.pi / 4, 3 * math.pi / 4, 5 * math.pi / 4], abs=1e-6)


def test_a_quantity_that_is_not_motion_is_interpolated_too(world):
    @dataclass
    class Fuel:
        litres: float

    tank = Fuel(1.0)
    world.spawn(tank)
    world.add_processor(lambda world, dt: setattr(tank, "litres", tank.litres - 7 * dt))
    assert world.run_until(lambda world: tank.litres, limit=1).time == pytest.approx(1 / 7)
    assert world.run_until(lambda world: world.time - 0.777, limit=1).time == pytest.approx(0.777)


def test_the_limit_ends_a_run_that_never_crosses(world):
    world.run(1)
    assert world.run_until(lambda world: 1.0, limit=0.5) is None
    assert world.time == 1.5


def test_bad_functions_limits_and_lookups_are_named(world):
    ball = world.spawn(Position(0, 1), Mass(1))
    with pytest.raises(InvalidTypeError, match="changes sign"):
        world.run_until(lambda world: world.time > 1, limit=2)
    with pytest.raises(InvalidValueError, match="finite, not nan"):
        world.run_until(lambda world: math.nan, limit=2)
    with pytest.raises(InvalidValueError, match="limit"):
        world.run_until(height_of(ball), limit=math.inf)
    assert world.time == 0
    crossing = world.run_until(height_of(ball), limit=2)
    with pytest.raises(InvalidTypeError, match="keeps only Position"):
        crossing.get(ball, Mass)
    with pytest.raises(NotFoundError, match="no Rotation"):
        crossing.get(ball, Rotation)
