"""Forces that give two answers for one state."""

import numpy as np
import pytest

from stunecs import Drag, ForceProcessor, Mass, Position, SimulationError, SpringTo, Velocity, World

pytestmark = pytest.mark.kernels


def bath(name):
    world, rng = World((0, 0), dt=0.01, integrator=name), np.random.default_rng(0)
    world.spawn_many(Mass(1), count=3000)
    world.add_processor(Drag(linear=2))
    world.add_force(lambda b: rng.normal(size=(len(b), 2)) * (4 / b.dt) ** 0.5).name = "jostle"
    return world


def test_a_force_with_its_own_dice_warms_a_gas_under_the_default():
    with bath("semi_implicit") as world:
        world.run(seconds=3)
        assert world.energy().kinetic / 3000 == pytest.approx(1, rel=0.05)


@pytest.mark.parametrize("name", ["verlet", "rk4", "adaptive"])
def test_an_integrator_that_would_call_it_again_refuses(name):
    with bath(name) as world:
        world.tolerance = 0.1
        with pytest.raises(SimulationError, match=rf"jostle: .*{name}.*noise\(\).*component"):
            world.step()
        assert not world.arrays(Mass).velocity.any()
        world.integrator = "semi_implicit"
        world.step()
        assert world.arrays(Mass).velocity.all()


def test_the_worlds_own_dice_fall_as_with_one_call_a_step():
    with World((0, 0), seed=5) as world, World(seed=5) as twin:
        world.spawn(v := Velocity(), Mass(1))
        world.add_force(lambda bodies: (world.random.random(), 0))
        for _ in range(50):
            world.step(1)
        assert v.x == sum(twin.random.random() for _ in range(50))


class Ramp(ForceProcessor):
    calls = 0

    def force(self, bodies):
        self.calls += 1
        return (self.calls, 0)


def test_a_force_with_state_is_held_through_the_substeps_of_another(world):
    body = world.spawn(Mass(1))
    world.spawn(x := Position(1, 0), Mass(1), SpringTo((0, 0), 1e5))
    world.add_processor(ramp := Ramp())
    world.step()
    before = ramp.calls
    world.run(seconds=1)
    assert ramp.calls == before + 60
    assert world.forces_on(body)["Ramp"] == (ramp.calls, 0)
    assert world.acceleration(body) == pytest.approx((ramp.calls, -9.8))
    assert x.length < 1.04


def test_one_that_is_itself_too_stiff_is_named_before_it_has_blown_up_for_long(world):
    rng = np.random.default_rng(0)
    world.spawn(Position(1, 0), Mass(1))
    world.add_force(lambda b: -1e5 * b.position + rng.normal(size=2)).name = "trap"
    with pytest.raises(SimulationError, match=r"trap: .*noise\(\)"):
        world.run(seconds=0.25)
