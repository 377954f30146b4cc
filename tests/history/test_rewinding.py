"""Whatever is done to a world in between, it goes on bit for bit."""

import os
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
from sandpit import build, drop, play, state_of

pytestmark = pytest.mark.kernels

STEPS = 150


def uninterrupted(seed):
    with build(seed) as world:
        play(world, 0, STEPS)
        return state_of(world), world.spawn()


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.slow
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


@pytest.mark.parametrize("seed", range(14, 22))
def test_saving_and_loading_changes_nothing(seed, tmp_path):
    expected, world, stop = uninterrupted(seed), build(seed), Random(seed).randrange(STEPS)
    play(world, 0, stop)
    world.save(tmp_path / "file")
    state = state_of(world)
    play(world, stop, STEPS)
    assert (state_of(world), world.spawn()) == expected
    for target in (build(seed + 1), world):
        target.load(tmp_path / "file")
        assert state_of(target) == state
        play(target, stop, STEPS)
        assert (state_of(target), target.spawn()) == expected


GO_ON = """
import sys
from sandpit import build, drop, play, state_of
for path in sys.argv[2:]:
    with build() as world:
        world.load(path)
        play(world, int(path.rpartition("-")[2]), int(sys.argv[1]))
        print(ascii((state_of(world), world.spawn())))
"""


def test_a_new_process_with_another_hash_seed_goes_on_alike(tmp_path):
    seeds, paths = range(22, 28), []
    for seed in seeds:
        with build(seed) as world:
            play(world, 0, stop := Random(seed).randrange(STEPS))
            world.save(path := tmp_path / f"{seed}-{stop}")
            paths.append(str(path))
    other = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    lines = subprocess.run(
        [sys.executable, "-c", GO_ON, str(STEPS), *paths],
        cwd=Path(__file__).parent,
        env=os.environ | {"PYTHONHASHSEED": other},
        check=True,
        stdout=subprocess.PIPE,
        text=True,
    ).stdout.splitlines()
    assert lines == [ascii(uninterrupted(seed)) for seed in seeds]


def test_pools_that_grew_and_shrank_leave_no_trace(tmp_path):
    def crowd_and_thin_out(world):
        for _ in range(2):
            crowd = [drop(world) for _ in range(150)]
            play(world, 0, 10)
            for entity in crowd:
                world.despawn(entity)
            play(world, 0, 10)
        return state_of(world)

    world = build(4)
    crowd_and_thin_out(world)
    snapshot, twin, loaded = world.snapshot(), world.fork(*world.processors), build()
    world.save(tmp_path / "file")
    loaded.load(tmp_path / "file")
    expected = crowd_and_thin_out(world)
    world.restore(snapshot)
    for each in (world, twin, loaded):
        assert crowd_and_thin_out(each) == expected
