import math

import pytest

from stunecs import (
    Buoyancy,
    Buoyant,
    Component,
    Drag,
    InvalidValueError,
    Mass,
    Position,
    Velocity,
    World,
)
from stunecs.testing import assert_conserved, assert_trajectory, evaluate_force


def test_quadratic_drag_reaches_terminal_velocity_in_the_wind(world, integrator):
    ball = world.spawn(Mass(2))
    world.add_processor(Drag(quadratic=0.5, wind=(3, 0)))
    world.run(20)
    assert world.get(ball, Velocity) == pytest.approx((3, -math.sqrt(2 * 9.8 / 0.5)), abs=1e-6)


@pytest.mark.parametrize(("mass", "speed"), [(0.0027, 30), (1e-6, 30), (1e-9, 1e6)])
def test_stiff_quadratic_drag_follows_the_closed_form(space, integrator, mass, speed):
    ball = space.spawn(Mass(mass), Velocity(speed, 0))
    space.add_processor(Drag(quadratic=0.02))
    speeds = [speed]
    for _ in range(60):
        space.step()
        speeds.append(space.get(ball, Velocity).x)
    rounding = 1e-15 * speed
    assert speeds[1] == pytest.approx(speed / (1 + 0.02 / mass * speed / 60), abs=rounding)
    assert speeds == sorted(speeds, reverse=True)
    assert speeds[-1] == pytest.approx(speed / (1 + 0.02 / mass * speed), rel=0.02)


@pytest.mark.parametrize("linear", [3, 29, 31, 200, 1e12])
def test_linear_drag_never_overshoots_the_wind(space, integrator, linear):
    ball = space.spawn(Mass(1), Velocity(-5, 0))
    space.add_processor(Drag(linear=linear, wind=(2, 0)))
    for _ in range(300):
        space.step()
        assert -5 < space.get(ball, Velocity).x <= 2 + 1e-12
    assert space.get(ball, Velocity).x == pytest.approx(2, abs=1e-4)


def test_linear_drag_decays_exponentially(space):
    space.integrator = "rk4"
    ball = space.spawn(Mass(2), Velocity(4, 0))
    space.add_processor(Drag(linear=1))
    assert_trajectory(space, ball, lambda t: (8 * (1 - math.exp(-t / 2)), 0), seconds=3)


def test_drag_can_be_limited_to_tagged_bodies(space):
    class Feather(Component):
        pass

    feather, stone = (
        space.spawn(Mass(), Velocity(1, 0), Feather()),
        space.spawn(Velocity(1, 0), Mass()),
    )
    space.add_processor(Drag(linear=5, requires=(Feather,)))
    space.run(1)
    assert space.get(feather, Velocity).x < 0.01
    assert space.get(stone, Velocity).x == 1


@pytest.mark.parametrize(("y", "share"), [(9, 0), (3, 0.25), (2, 0.5), (-40, 1)])
def test_buoyancy_is_the_weight_of_the_displaced_fluid(y, share):
    lift = evaluate_force(Buoyancy(level=2), Position(0, y), Buoyant(0.003, height=4))
    assert lift == pytest.approx((0, 1000 * 0.003 * share * 9.8))


def test_ice_floats_nine_tenths_under(world, integrator):
    ice = world.spawn(Position(0, 2), Mass(900), Buoyant(volume=1, height=1))
    world.add_processor(Buoyancy(drag=3000))
    world.run(15)
    assert world.get(ice, Position).y == pytest.approx(-0.4, abs=1e-6)


def test_without_gravity_the_water_still_ends_at_its_level(space):
    above, below = (
        space.spawn(Position(0, y), Velocity(1, 0), Mass(), Buoyant(1)) for y in (5, -5)
    )
    space.add_processor(Buoyancy(drag=60))
    space.step()
    assert [space.get(body, Velocity) for body in (above, below)] == [(1, 0), (0.5, 0)]


def test_a_cork_keeps_its_energy_in_and_out_of_the_water():
    with World(gravity=(3, -4), dt=0.002, integrator="rk4") as world:
        world.spawn(Position(0, 3), Mass(400), Buoyant(volume=1, height=0.5))
        world.add_processor(Buoyancy(level=1))
        assert_conserved(world, lambda w: w.energy().total, seconds=3, rel=1e-4)


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda: Drag(linear=-1), "Drag.linear"),
        (lambda: Drag(wind=(math.nan, 0)), "Drag.wind.x"),
        (lambda: Buoyancy(density=math.inf), "Buoyancy.density"),
        (lambda: Buoyant(1, height=0), "Buoyant.height"),
    ],
)
def test_bad_settings_are_named(make, name):
    with pytest.raises(InvalidValueError, match=name):
        make()
