"""Whatever is done to a world in between, it goes on bit for bit."""

from random import Random

import pytest
from sandpit import build, play, state_of

pytestmark = pytest.mark.kernels

STEPS = 150


def uninterrupted(seed):
    with build(seed) as world:
        play(world, 0, STEPS)
        return state_of(world), world.spawn()


@pytest.mark.parametrize("seed", range(8))
def test_restoring_at_random_steps_changes_nothing(seed):
    expected, world, dice = uninterrupted(seed), build(seed), Random(seed)
    stops, snapshots, step = [0, *sorted(dice.sample(range(STEPS), 2))], {}, 0
    for stop in stops:
        play(world, step, step := stop)
        snapshots[stop] = world.snapshot(), state_of(world)
    for stop in [*dice.sample(stops, 3), stops[-1]]:
        snapshot, state = snapshots[stop]
        world.restore(snapshot)
        assert state_of(world) == state
        play(world, stop, STEPS)
        assert (state_of(world), world.spawn()) == expected


@pytest.mark.parametrize("seed", range(8, 14))
def test_a_fork_and_its_original_both_go_on_alike(seed):
    expected, world, stop = uninterrupted(seed), build(seed), Random(seed).randrange(STEPS)
    play(world, 0, stop)
    for each in (world.fork(*world.processors), world):
        play(each, stop, STEPS)
        assert (state_of(each), each.spawn()) == expected
        each.close()
