"""A force at a point, and drag on a spin."""

import math

import pytest

from stunecs import (
    AngularVelocity,
    Box,
    Collider,
    Drag,
    ForceAt,
    ForceProcessor,
    Inertia,
    Mass,
    Position,
    Rotation,
    SimulationError,
    Velocity,
    dot,
    rotated,
)
from stunecs.testing import assert_conserved, assert_force, evaluate_force, evaluate_torque


class Tether(ForceProcessor):
    """A spring from the origin to a point of the body."""

    def end(self, bodies):
        return bodies.position + rotated((0.5, 0.2), bodies.angle)

    def force(self, bodies):
        return ForceAt(-4 * self.end(bodies), self.end(bodies))

    def potential(self, bodies):
        return 2 * dot(self.end(bodies), self.end(bodies))


@pytest.mark.kernels
def test_a_force_at_a_point_keeps_energy_and_angular_momentum(world):
    def body():
        return (
            Position(1, 0),
            Velocity(0, 1),
            Rotation(1),
            Mass(2),
            Collider(Box(1, 1, offset=(0, 0.3))),
        )

    assert_force(Tether(), body())
    world.gravity, world.integrator = (0, 0), "rk4"
    world.spawn(*body())
    world.add_processor(Tether())
    assert_conserved(world, lambda w: (w.energy().total, w.angular_momentum()), seconds=5, rel=1e-5)


def test_it_gives_its_torque_under_every_integrator(spawn, world, integrator):
    body = spawn(Mass(2), Inertia(4), AngularVelocity())
    world.add_force(lambda b: ForceAt((0, 6), b.position + (2, 0)), Inertia)
    world.run(seconds=1)
    assert (world.get(body, Velocity).y, world.get(body, AngularVelocity).rate) == pytest.approx(
        (-6.8, 3)
    )


def test_a_bad_point_is_named(world):
    world.spawn(Mass(1), Inertia(1), AngularVelocity())
    world.add_force(lambda bodies: ForceAt((0, 1), (math.nan, 0)))
    with pytest.raises(SimulationError, match="point"):
        world.step()


def test_a_point_of_a_spinning_body_moves_with_its_spin():
    parts = Position(1, 0), Velocity(1, 0), AngularVelocity(2)
    assert evaluate_force(lambda bodies: bodies.velocity_at((4, 0)), *parts) == (1, 6)


@pytest.mark.parametrize("angular", [1, 1e6])
def test_angular_drag_slows_a_spin_and_never_reverses_it(world, integrator, angular):
    body = world.spawn(Mass(1), Inertia(2), AngularVelocity(3))
    world.add_processor(drag := Drag(angular=angular))
    assert evaluate_torque(drag, Inertia(2), AngularVelocity(3)) == pytest.approx(-3 * angular)
    world.run(seconds=2)
    assert world.get(body, AngularVelocity).rate == pytest.approx(3 * math.exp(-angular), rel=0.01)
