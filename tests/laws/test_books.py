"""On generated scenes, the free-body diagrams add up and the energy account closes."""

import os

import pytest

from stunecs import EnergyAccount, Mass, Vec2

from .building import Built
from .laws import ALL_FORCES, ALL_JOINTS
from .scenes import Dice

SEEDS = range(int(os.environ.get("STUNECS_SCENES", "120")) // 4)

pytestmark = pytest.mark.kernels


def scene_of(seed):
    dice = Dice(f"books {seed}", extras=seed % 2)
    return dice.scene(forces=ALL_FORCES, joints=ALL_JOINTS, walls=True, moving=True)


def entries(world):
    energy, account = world.energy(), EnergyAccount.of(world)
    groups = {"": energy.kinetic}, energy.potentials, account.work, account.heat
    return {(n, name): joules for n, group in enumerate(groups) for name, joules in group.items()}


def error_share(scene, hertz):
    """The error over the energy moved, which is half the sum of every entry's changes."""
    with Built(scene, dt=1 / hertz) as world:
        moved, before = 0.0, entries(world)
        for _ in range(hertz):
            world.step()
            after = entries(world)
            moved += sum(abs(joules - before.get(key, 0)) for key, joules in after.items()) / 2
            before = after
        error = abs(EnergyAccount.of(world).error)
        return error / moved if error > 1e-9 * world.energy().kinetic else 0.0


@pytest.mark.parametrize("seed", SEEDS)
def test_the_account_closes_but_for_the_integrators_share(seed):
    """That share is what a shorter step takes away. A wrong or missing entry would stay."""
    assert any(error_share(scene_of(seed), hertz) < 0.01 for hertz in (60, 240, 960))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_forces_add_up_and_nothing_untouched_has_a_normal_force(seed):
    with Built(scene_of(seed)) as world:
        for _ in range(10):
            world.run(seconds=0.05)
            for body in world.bodies:
                forces = world.forces_on(body)
                size = 1e-5 * sum(force.length for force in forces.values()) + 1e-9
                net = world.acceleration(body) * world.get(body, Mass).value
                assert (sum(forces.values(), Vec2()) - net).length < size
                assert forces["applied"].length < size
                assert world.contacts(body) or forces["contacts"].length < size
