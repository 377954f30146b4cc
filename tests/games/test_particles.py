"""The games whose physics is a force between neighbours."""

import numpy as np
import pytest
from scipy import stats

from stunecs import Density, Mass, Position, Rotation, Velocity, dot, length, normalized
from stunecs.games import flock, gas, water
from stunecs.testing import assert_force, click_on


def test_boids_line_up_with_their_neighbours_and_clear_a_ring_round_the_mouse():
    with flock.build() as world:
        world.input.move_mouse((20, -10))
        world.run(seconds=4)
        boids = world.arrays(Mass, Velocity)
        near = boids.pairs(flock.SIGHT)
        assert dot(normalized(near.a.velocity), normalized(near.b.velocity)).mean() > 0.8
        assert length(boids.position - (20, -10)).min() > 4
        assert (np.abs(boids.position) <= flock.HALF).all()


def test_the_gas_finds_maxwells_speeds_and_keeps_its_energy():
    assert_force(gas.LennardJones(), [Position(0, 0)], [Position(1, 0.6)], mutual=True)
    with gas.build() as world:
        energy = world.energy().total
        world.run(seconds=11)
        speeds = world.arrays(Mass, Velocity).speed.ravel()
        assert (
            stats.kstest(speeds, stats.rayleigh(scale=np.sqrt(np.mean(speeds**2) / 2)).cdf).pvalue
            > 0.01
        )
        assert world.energy().total == pytest.approx(energy, rel=0.002)
        assert world.outcome
        click_on(world, "Temperature", value=0.5)
        assert world.energy().kinetic == pytest.approx(0.5 * 784, rel=0.05)


def test_the_water_finds_its_level_and_the_boat_floats_upright():
    with water.build() as world:
        [(boat, (place, turn, _))] = world.query(Position, Rotation, Density)
        world.run(seconds=6)
        states = [world.run(seconds=0.25) or (place.y, turn.angle) for _ in range(12)]
        height, angle = np.mean(states, axis=0)
        depth = (2000 * water.SPACING**2 + world.get(boat, Mass).value / 1000) / water.WIDTH
        assert 2 * world.arrays(water.Drop, Position).y.mean() == pytest.approx(depth, rel=0.15)
        assert height == pytest.approx(depth, abs=0.35)
        assert abs(angle) < 0.1
