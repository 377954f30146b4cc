"""Point masses whose answers are known in closed form."""

import math

import esper
import numpy as np
import pytest

from stunecs import (
    Acceleration,
    Force,
    IgnoreGravity,
    Mass,
    Position,
    Velocity,
)


def track(world, entity, steps):
    """x after each step."""
    position, xs = world.get(entity, Position), []
    for _ in range(steps):
        world.step()
        xs.append(position.x)
    return np.array(xs)


def test_explicit_euler_gives_the_error_tables(world):
    world.integrator, world.dt = "euler", 0.2
    coarse = track(world, world.spawn(Velocity(1, 0), Acceleration(2, 0)), 5)
    assert coarse == pytest.approx([0.2, 0.48, 0.84, 1.28, 1.8])
    world.dt = 0.02
    fine = track(world, world.spawn(Velocity(1, 0), Acceleration(2, 0)), 50)
    assert fine[19::10] == pytest.approx([0.552, 0.948, 1.424, 1.98])


@pytest.mark.parametrize("dt", [0.2, 0.02])
@pytest.mark.parametrize("mass", [(), (3,)])
def test_uniform_acceleration_for_a_second(world, spawn, integrator, dt, mass):
    world.dt = dt
    cart = spawn(Velocity(1, 0), Acceleration(2, 0), *map(Mass, mass))
    world.run(seconds=1)
    error = {"semi_implicit": dt, "euler": -dt}.get(integrator, 0)
    assert world.get(cart, Position).x == pytest.approx(2 + error, abs=1e-12)


def test_700_metres_are_passed_at_step_360(world):
    xs = track(world, world.spawn(Position(100, 0), Velocity(25, 0), Acceleration(25, 0)), 360)
    assert xs[-2] < 700 <= xs[-1]
    assert world.time == 6


def test_a_spring_keeps_its_period_and_amplitude_for_100_periods(world):
    bob = world.spawn(Position(400, 0), Velocity(200, 0), Mass(2), IgnoreGravity())
    world.add_force(lambda bodies: -2 * (bodies.position - (400, 0)))
    xs = track(world, bob, round(100.5 * math.tau / world.dt)) - 400
    rising = np.flatnonzero((xs[:-1] < 0) & (xs[1:] >= 0))
    times = (rising + 1 + xs[rising] / (xs[rising] - xs[rising + 1])) * world.dt
    assert np.diff([0, *times]) == pytest.approx([math.tau] * 100, rel=1e-4)
    assert [xs[:400].max(), xs[-400:].max(), -xs[-400:].min()] == pytest.approx([200] * 3, rel=1e-4)


@pytest.fixture
def rod(world):
    """On a 30° rail along x, braked by the current that it induces."""
    field, length, resistance = 0.8, 0.75, 2.0
    world.gravity = (10 * math.sin(math.radians(30)), 0)
    world.add_force(lambda bodies: -((field * length) ** 2) / resistance * bodies.velocity)
    return world.spawn(Mass(0.2))


def test_the_rail_with_the_default_integrator(world, rod):
    assert track(world, rod, 44)[-1] < 1.15
    assert world.get(rod, Velocity).x == pytest.approx(2.6985, abs=5e-5)
    assert track(world, rod, 1)[-1] >= 1.15
    assert world.time == pytest.approx(0.75)


def test_the_rail_with_rk4_and_its_heat(world, rod):
    world.integrator = "rk4"
    for _ in range(45):
        world.step()
        exact = 50 / 9 * (1 - math.exp(-0.9 * world.time))
        assert world.get(rod, Velocity).x == pytest.approx(exact, abs=1e-6)
    end = world.run_until(lambda world: world.get(rod, Position).x - 1.15, limit=1)
    heat = 0.2 * 5 * 1.15 - 0.2 * end.get(rod, Velocity).length ** 2 / 2
    assert (round(heat, 2), round(heat * 0.5 / 2, 2)) == (0.40, 0.10)


def test_light_and_heavy_fall_together(world, integrator):
    heights = [world.get(world.spawn(Position(0, 55), Mass(m)), Position) for m in (1, 100)]
    for _ in range(200):
        world.step()
        assert heights[0].y == pytest.approx(heights[1].y, abs=1e-12)
    assert heights[0].y == pytest.approx(55 - 4.9 * world.time**2, abs=0.3)


def test_verlet_keeps_the_energy_of_a_kepler_orbit(world):
    world.gravity, world.integrator, world.dt = (0, 0), "verlet", math.tau / 200
    world.add_force(lambda bodies: -bodies.position / np.hypot(bodies.x, bodies.y) ** 3)
    # GM = 1 and a = 1, from the near point of e = 0.5.
    world.spawn(position := Position(0.5, 0), velocity := Velocity(0, math.sqrt(3)), Mass(1))
    worst = 0.0
    for _ in range(100 * 200):
        world.step()
        worst = max(worst, abs((velocity.length**2 / 2 - 1 / position.length) / -0.5 - 1))
    assert worst < 0.003


@pytest.mark.parametrize("frame", [lambda world: world.step(), lambda world: esper.process(1 / 60)])
def test_a_pause_does_not_save_up_forces(world, frame):
    class Push(esper.Processor):
        def process(self, dt):
            for _, force in esper.get_component(Force):
                force.x += 10

    ball = world.spawn(Mass(1))
    world.add_processor(Push())
    world.enabled = False
    for _ in range(300):
        frame(world)
    assert (world.time, world.get(ball, Position)) == (0, (0, 0))
    world.enabled = True
    frame(world)
    assert world.get(ball, Velocity) == pytest.approx((10 / 60, -9.8 / 60))
