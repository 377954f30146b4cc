"""Snapshots, forks and scenes where they meet plain esper and each other."""

import esper
import pytest

from stunecs import (
    AngularVelocity,
    EnergyAccount,
    Look,
    Mass,
    Persistent,
    Position,
    Stage,
    Velocity,
    World,
)

STEPS = {
    "step": World.step,
    "process": lambda world: esper.process(world.dt),
    "timed_process": lambda world: esper.timed_process(world.dt),
}


def nothing(world, *_):
    pass


@pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)
def test_a_restore_waits_for_the_end_of_the_step(step):
    world, wanted = World(), []
    ball = world.spawn(Position(0, 10), Mass(1))

    def rewind(world, dt):
        if wanted:
            world.add_processor(nothing)  # which replaces esper's list
            world.restore(wanted.pop())

    world.add_processor(rewind)
    start, processors = world.snapshot(), world.processors
    for _ in range(3):
        step(world)
    wanted.append(start)
    step(world)
    assert (world.time, world.get(ball, Position).y, world.processors) == (0, 10, processors)


@pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)
def test_a_snapshot_is_of_the_end_of_the_step(step):
    world, taken = World(), []
    ball = world.spawn(Mass(1))
    world.add_processor(lambda world, dt: taken.append(world.snapshot()), Stage.FORCES)
    step(world)
    world.restore(taken[0])
    step(world)
    assert world.get(ball, Velocity).y == pytest.approx(-9.8 * 2 / 60)


def test_another_worlds_snapshot_does_not_wait_for_esper():
    other, world, sizes = World(), World(), []
    world.add_processor(lambda world, dt: sizes.append(other.snapshot().nbytes))
    esper.process(world.dt)
    assert sizes[0] > 0


def count(world, dt):
    world.count += 1


def paused():
    world = World()
    world.count = 0
    world.add_processor(count)
    world.scenes.push(nothing)
    return world


@pytest.mark.parametrize(
    ("named", "steps"), [(lambda w: w.processors, 3), (lambda w: [count], 3), (lambda w: [], 0)]
)
def test_a_held_processor_can_be_forked(named, steps):
    world = paused()
    fork = world.fork(*named(world))
    fork.step()
    fork.scenes.pop()
    fork.run(3 * fork.dt)
    assert (fork.count, world.count) == (steps, 0)


def test_a_held_processor_can_be_removed():
    world = paused()
    world.remove_processor(count)
    world.step()
    world.scenes.pop()
    world.step()
    assert world.count == 0


def test_the_camera_follows_an_actor_of_a_pushed_scene_and_waits_for_a_covered_one():
    world = World()
    hero = world.spawn(Position(0, 0))
    world.camera.follow(hero, smoothing=1)
    world.get(hero, Position).x = 5
    world.scenes.push(nothing)
    world.run(1)
    assert world.camera.position == (0, 0)
    world.camera.follow(actor := world.spawn(Position(0, 0)))
    world.tween(actor, Position, 0.5, x=10)
    world.run(1)
    assert world.camera.position == (10, 0)


@pytest.mark.parametrize("change", ["switch", "reset"])
def test_a_tween_on_a_persistent_entity_outlives_its_scene(change):
    world = World()
    world.scenes.switch(nothing)
    curtain = world.spawn(Persistent(), Look())
    world.tween(curtain, Look, 1, opacity=0)
    getattr(world.scenes, change)(nothing, 2)
    world.run(2)
    assert world.get(curtain, Look).opacity == 0


def test_an_energy_account_takes_nothing_from_the_noise_of_the_next_step(tmp_path):
    def build():
        world = World(integrator="rk4")
        world.spawn(Mass(1), AngularVelocity(1))
        world.add_force(lambda bodies: bodies.noise())
        return world

    with build() as plain, build() as counted, build() as loaded:
        EnergyAccount.of(counted)
        plain.step(), counted.step()
        counted.save(tmp_path / "save")
        loaded.load(tmp_path / "save")
        for world in (plain, counted, loaded):
            world.run(seconds=0.1)
        assert counted.single(Position) == loaded.single(Position) == plain.single(Position)
