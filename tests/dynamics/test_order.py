import esper
import pytest

from stunecs import Force, Mass, Position, Stage, Velocity, World


def test_the_built_in_processors_run_in_the_fixed_order(world):
    names = [type(processor).__name__ for processor in world.processors]
    assert names == ["GravityProcessor", "ForceIntegrator", "ClearForces"]


def test_one_step_is_semi_implicit_euler(world):
    ball = world.spawn(Position(0, 10), Velocity(3, 0), Mass(2))
    world.apply_force(ball, (4, 0))
    world.step(0.5)
    assert world.get(ball, Velocity) == pytest.approx((4, -4.9))
    assert world.get(ball, Position) == pytest.approx((2, 7.55))
    assert world.get(ball, Force) == (0, 0)


@pytest.mark.parametrize("stage", [Stage.GRAVITY, Stage.FORCES, Stage.INTEGRATE, Stage.CLEAR + 1])
def test_a_processor_before_the_clearing_sees_the_weight(world, stage):
    ball, seen = world.spawn(Mass(2)), []
    world.add_processor(lambda world, dt: seen.append(tuple(world.get(ball, Force))), stage)
    world.step()
    world.step()
    assert seen == [(0, -19.6)] * 2
    assert world.get(ball, Force) == (0, 0)


@pytest.mark.parametrize("gravity", [(0, -9.8), (3, 0), (3, -4)])
@pytest.mark.parametrize("integrator", ["semi_implicit", "euler", "verlet"])
def test_nothing_shows_that_a_step_runs_the_built_ins_as_one(gravity, integrator):
    ends = []
    for step in (World.step, lambda world: esper.process(world.dt)):
        with World(gravity, integrator=integrator) as world:
            world.spawn_many(Velocity.many([-0.0, 0.0, 1.5] * 7, -0.0), Mass.many(range(1, 22)))
            for number in range(4):
                if number == 2:
                    world.get(1, Velocity).set((2, 2))
                if number == 1:
                    world.apply_force(5, (0.1, -0.7))
                step(world)
            bodies = world.arrays(Mass)
            ends.append((bodies.position.tobytes(), bodies.velocity.tobytes()))
    assert ends[0] == ends[1]
