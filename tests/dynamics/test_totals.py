import pytest

from stunecs import (
    Acceleration,
    AngularVelocity,
    ForceProcessor,
    IgnoreGravity,
    Inertia,
    Mass,
    Position,
    SimulationError,
    Static,
    Velocity,
)


class Well(ForceProcessor):
    def force(self, bodies):
        return -3 * bodies.position

    def potential(self, bodies):
        return 1.5 * (bodies.x**2 + bodies.y**2)


def test_an_empty_world_has_nothing(world):
    world.add_processor(Well())
    assert (world.energy().total, world.momentum(), world.angular_momentum()) == (0, (0, 0), 0)


def test_the_parts_of_the_energy_match_the_textbook(world):
    world.spawn(Position(1, 2), Velocity(3, 4), Mass(2), Inertia(0.5), AngularVelocity(6))
    world.spawn(Position(5, 0), Mass(3), IgnoreGravity(), Acceleration(2, 0))
    world.spawn(Position(0, 50), Velocity(9, 9), Mass(7), Static())
    world.spawn(Position(0, 50), Velocity(9, 9))
    world.add_processor(well := Well())
    energy = world.energy()
    assert (energy.translational, energy.rotational, energy.kinetic) == (25, 9, 34)
    assert energy.potentials == pytest.approx({"gravity": 39.2, "Acceleration": -30, "Well": 45})
    assert energy.total == pytest.approx(34 + 54.2)
    well.enabled = False
    assert world.energy().potential == pytest.approx(9.2)


def test_conservative_forces_keep_the_total(world):
    world.integrator = "rk4"
    world.spawn(Position(1, 2), Velocity(3, 4), Mass(2), Acceleration(1, -2))
    world.add_processor(Well())
    before = world.energy().total
    world.run(5)
    assert world.energy().total == pytest.approx(before, rel=1e-8)


def test_momentum_and_angular_momentum(world):
    world.spawn(Position(1, 2), Velocity(3, 4), Mass(2), Inertia(0.5), AngularVelocity(6))
    world.spawn(Position(0, 0), Velocity(-1, 0), Mass(5))
    world.spawn(Velocity(9, 9), Mass(7), Static())
    assert world.momentum() == (1, 8)
    assert world.angular_momentum() == 2 * (1 * 4 - 2 * 3) + 3
    assert world.angular_momentum(about=(1, 2)) == 3 + 5 * (-1 * 0 - -2 * -1)


def test_a_bad_potential_names_its_processor(world):
    class Hole(ForceProcessor):
        def potential(self, bodies):
            return 1 / bodies.x

    ball = world.spawn(Mass(1))
    world.add_processor(Hole())
    with pytest.raises(SimulationError, match=f"Hole: the potential on entity {ball}"):
        world.energy()
