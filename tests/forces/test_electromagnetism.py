import math

import numpy as np
import pytest

from stunecs import (
    Charge,
    Coulomb,
    ElectricField,
    IgnoreGravity,
    MagneticField,
    Mass,
    Position,
    Velocity,
)
from stunecs.testing import assert_conserved, assert_force, assert_trajectory, evaluate_force


def test_a_charge_accelerates_along_the_field_and_does_not_fall(world, integrator):
    ion = world.spawn(Mass(0.5), Charge(0.01), IgnoreGravity())
    world.add_processor(ElectricField((300, 0)))
    assert_trajectory(world, ion, lambda t: (0.01 * 300 / 0.5 * t, 0), seconds=1, of=Velocity)
    assert world.get(ion, Position).y == 0


def test_the_electric_potential_pays_for_the_speed(space):
    space.integrator = "verlet"
    space.spawn(Position(1, 2), Mass(3), Charge(-2))
    space.add_processor(ElectricField((5, -7)))
    assert_conserved(space, lambda world: world.energy().total, seconds=1)


def test_the_magnetic_force_is_q_v_cross_b():
    force = evaluate_force(MagneticField(0.5), Mass(7), Charge(2), Velocity(3, 1))
    assert force == pytest.approx(2 * np.cross((3, 1, 0), (0, 0, 0.5))[:2])


@pytest.mark.parametrize("method", ["semi_implicit", "rk4"])
def test_charges_circle_at_a_steady_speed_for_100_turns(world, method):
    tesla, ratio = 0.01, 1.602e-19 / 9.109e-31
    world.integrator, world.dt = method, 2 * math.pi / (ratio * tesla) / 100
    electron = world.spawn(Mass(9.109e-31), Charge(-1.602e-19), Velocity(1e6, 0), IgnoreGravity())
    world.add_processor(MagneticField(tesla))
    path = []
    for _ in range(100 * 100):
        world.step()
        path.append(tuple(world.get(electron, Position)))
    assert world.get(electron, Velocity).length == pytest.approx(1e6, rel=1e-3)
    diameter = 2 * 1e6 / (ratio * tesla)
    assert np.ptp(path, axis=0) == pytest.approx([diameter] * 2, rel=1e-3)


def test_crossed_fields_pass_one_speed_straight_through(space, integrator):
    ion = space.spawn(Mass(2), Charge(3), Velocity(4, 0))
    space.add_processor(ElectricField((0, 2)))
    space.add_processor(MagneticField(0.5))
    assert_trajectory(space, ion, lambda t: (4 * t, 0), seconds=1)


def test_coulombs_law_and_its_potential():
    nucleus = Position(3, 4), Charge(2)
    assert evaluate_force(Coulomb(10), Charge(5), others=[nucleus]) == pytest.approx((-2.4, -3.2))
    ions = [[Position(x, x * x), Charge(q)] for x, q in ((0, 1), (1, -2), (-1, 3))]
    assert_force(Coulomb(softening=0.3), *ions, mutual=True)
    assert_force(Coulomb(), *ions, others=[nucleus])


def test_rutherford_scattering(space):
    """tan(angle / 2) = k q Q / (m v² b), which is 1 here."""
    space.integrator, space.dt = "adaptive", 100
    space.spawn(Position(), Charge(2))
    alpha = space.spawn(Position(-1e4, 1), Velocity(1, 0), Mass(4), Charge(2))
    space.add_processor(Coulomb(1))
    space.run(seconds=2e4)
    assert space.get(alpha, Velocity) == pytest.approx((0, 1), abs=1e-3)
