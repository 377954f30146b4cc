import math

import numpy as np
import pytest
from scipy import stats

from stunecs import Drag, Mass, StateError, Velocity, World

pytestmark = pytest.mark.kernels


def jostle(bodies):
    """With a drag of 2 kg/s, the bath has k T = 3 J."""
    return math.sqrt(2 * 2 * 3) * bodies.noise()


@pytest.mark.parametrize("name", ["semi_implicit", "euler", "verlet", "rk4", "adaptive"])
def test_a_langevin_gas_takes_the_temperature_of_its_bath(name):
    with World((0, 0), integrator=name, tolerance=1e-6) as world:
        world.spawn_many(Mass(2), count=3000)
        world.add_processor(Drag(linear=2))
        world.add_force(jostle)
        world.run(seconds=3)
        energies = [world.run(seconds=0.5) or world.energy().kinetic / 3000 for _ in range(6)]
    assert np.mean(energies) == pytest.approx(3, rel=0.03)


def test_the_numbers_are_normal_and_independent(world):
    seen = {}
    for k in range(2):
        world.add_force(lambda b, k=k: seen.update({(k, b.time): [b.noise(), b.noise()]}) or (0, 0))
    world.spawn_many(Mass(1), count=20_000)
    world.run(seconds=2 * world.dt)
    columns = np.hstack([draw for pair in seen.values() for draw in pair]).T * math.sqrt(world.dt)
    assert stats.kstest(columns.ravel(), "norm").pvalue > 0.001
    columns = np.vstack([columns, np.roll(columns[0], 1)])
    assert np.abs(np.corrcoef(columns) - np.eye(17)).max() < 0.03


def test_it_is_held_across_stages_and_comes_again_after_a_restore_or_a_load(world, tmp_path):
    world.integrator, body = "rk4", world.spawn(Mass(1))
    world.add_force(jostle)
    world.step()
    snapshot = world.snapshot()
    world.save(tmp_path / "save")
    ends = []
    for go_back in (
        lambda: None,
        lambda: world.restore(snapshot),
        lambda: world.load(tmp_path / "save"),
    ):
        go_back()
        world.run(seconds=0.1)
        ends.append(tuple(world.get(body, Velocity)))
    assert ends[0] == ends[1] == ends[2]

    seen = []
    world.add_force(lambda bodies: seen.append(bodies.noise().tolist()) or (0, 0))
    world.step()
    assert len(seen) >= 4
    assert seen == [seen[0]] * len(seen)


def test_asking_about_a_step_draws_nothing(world):
    body = world.spawn(Mass(1))
    world.gravity = (0, 0)
    world.add_force(jostle)
    world.step()
    state = world.random.getstate()
    assert world.forces_on(body)["jostle"] * world.dt == pytest.approx(world.get(body, Velocity))
    world.energy()
    assert world.random.getstate() == state


def test_outside_a_force_it_is_refused(world):
    with pytest.raises(StateError, match=r"world\.random"):
        world.arrays(Mass).noise()
