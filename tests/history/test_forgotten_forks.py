"""A fork that nothing refers to is freed, whether or not it was closed."""

import gc
import weakref

import esper
import pytest
from sandpit import build, play, state_of

from stunecs import Mass, Position, Slider, World


def is_freed(make):
    names, reference = set(esper.list_worlds()), weakref.ref(make())
    gc.collect()
    return reference() is None and set(esper.list_worlds()) <= names


def stepped(fork):
    fork.run(seconds=0.1)
    return fork


@pytest.mark.parametrize("use", [lambda fork: fork, stepped, lambda fork: stepped(fork.fork())])
def test_it_is_freed_though_its_components_refer_to_it(world, use):
    world.spawn(place := Position(), Mass(1))
    world.spawn(Slider("Gravity", -20, 0, of=(world, "gravity.y")))
    world.every(0.05, lambda _: world.spawn(Position(place)))
    assert is_freed(lambda: use(world.fork()))


@pytest.mark.kernels
def test_a_collection_frees_a_fork_of_a_whole_game_and_spares_one_that_is_held():
    world = build(3)
    play(world, 0, 20)
    assert is_freed(lambda: stepped(world.fork(*world.processors)))
    fork = world.fork(*world.processors)
    gc.collect()
    for each in (world, fork):
        each.activate()
        play(each, 20, 30)
    assert state_of(fork) == state_of(world)


def test_a_fork_is_espers_current_world_only_in_its_steps_or_on_request(world):
    ball, home = world.spawn(Mass(1)), esper.current_world
    fork = stepped(world.fork())
    assert esper.current_world == home
    fork.activate()
    name, place = esper.current_world, fork.get(ball, Position)
    del fork
    gc.collect()
    assert esper.component_for_entity(ball, Position) is place
    world.activate()
    gc.collect()
    esper.switch_world(name)  # the component that is held has kept it
    esper.process(0.1)
    assert place.y < -0.15 < 0 == world.get(ball, Position).y


def test_closing_a_world_never_goes_back_to_a_fork_that_is_gone(world):
    home = esper.current_world
    world.fork().activate()
    with World():
        gc.collect()
    assert esper.current_world == home


def test_large_forks_do_not_pile_up(world):
    world.spawn_many(Position(), count=20_000)
    before = len(esper.list_worlds())
    for _ in range(20):
        world.fork()
        assert len(esper.list_worlds()) <= before + 8


def test_short_lived_forks_are_garbage_before_the_collector_sees_them(world):
    world.spawn_many(Mass(1), count=2000)
    gc.collect()
    usual, survivors = gc.get_threshold(), []
    for _ in range(8):
        with world.fork() as trial:
            trial.step()
            survivors.append(len(gc.get_objects(1)))
        del trial
    assert max(survivors) < 2000
    gc.collect(0)
    assert gc.get_threshold() == usual
