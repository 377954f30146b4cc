"""`STUNECS_SEEDS=2000 pytest -n auto tests/history/test_state_machine.py` takes that many."""

import inspect
import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from random import Random

import esper
import machine
import pytest
from interrupting import ctrl_c_after
from ledger import WAYS
from machine import Books, build, ledger, play, state_of

import stunecs
from stunecs import Component, SaveError, StateError, StunecsError, TileLayer, World

pytestmark = pytest.mark.kernels

SEEDS = range(int(os.environ.get("STUNECS_SEEDS", "24")))
STRETCH = 12


def go_back(world, path, dice):
    """The future is the same after a restore, in a fork and after a load."""
    before, snapshot = state_of(world), world.snapshot()
    world.save(path)
    with world.fork(*world.processors) as fork, ledger.open(World()) as loaded:
        after = play(world, STRETCH)
        world.restore(snapshot)
        loaded.load(path)
        copy = dice.choice([fork, loaded])
        for each in (copy, world):
            assert state_of(each) == before
            assert play(each, STRETCH) == after
    return snapshot, before, after


def interrupt(world, path, dice):
    snapshot, before, after = go_back(world, path, dice)
    world.restore(snapshot)
    with ctrl_c_after(int(10 ** dice.uniform(1, 3.7))):
        if dice.random() < 0.2:
            dice.choice([lambda: world.restore(snapshot), lambda: world.load(path)])()
        play(world, STRETCH)
    if refusal := refusal_of(world):
        assert "interrupted" in refusal
        with pytest.raises(SaveError, match="interrupted"):
            world.save(path)
    else:
        go_back(world, path.with_name("whole"), dice)
    if refusal and dice.random() < 0.5:
        world.load(path)
        assert state_of(world) == before
    world.restore(snapshot)
    assert state_of(world) == before
    assert play(world, STRETCH) == after


def refusal_of(world):
    try:
        world.query()
    except StateError as error:
        return str(error)
    except StunecsError:  # a component that plain esper was given
        return refusal_of(world)


REQUESTS = []


def make_request(world):
    if not Books.of(world).depth:  # as it is in a fork
        REQUESTS.pop()(world)


def rewind_in_a_step(world, path, dice):
    """What a timer asks for happens at the end of that step."""
    taken, states = [], []
    for request in (
        lambda world: (taken.append(world.snapshot()), world.save(path)),
        dice.choice([lambda world: world.restore(taken[0]), lambda world: world.load(path)]),
    ):
        play(world, 3)
        REQUESTS[:] = [request]
        timer = world.after(0, make_request)
        with suppress(StunecsError):
            esper.process(world.dt) if dice.random() < 0.3 else world.step()
            states += [] if REQUESTS else [state_of(world)]
        if REQUESTS or not states:  # the step failed, or something despawned the timer
            return world.despawn(timer)
    assert states[0] == states[-1]


def finish(world):
    """Every begin has its end."""
    world.activate()
    for _ in range(100):
        with suppress(StunecsError):
            for processor in world.processors:
                if getattr(processor, "function", None) is machine.meddle:
                    world.remove_processor(processor)
            while world.scenes.stack:
                world.scenes.pop()
            for entity, _ in world.query()[1:]:
                esper.delete_entity(entity) if entity % 3 else world.despawn(entity)
            world.step()
            if len(world.query()) == 1 and not Books.of(world).open:
                break
    assert not Books.of(world).open


@pytest.mark.parametrize("seed", SEEDS)
def test_any_use_of_the_api_is_safe_and_can_be_repeated(seed, tmp_path):
    dice = Random(seed)
    with build(seed) as world:
        with world.record_input(tmp_path / "replay"):
            world.step()
        play(world, dice.randrange(40))
        interrupt(world, tmp_path / "save", dice)
        rewind_in_a_step(world, tmp_path / "save", dice)
        finish(world)
    ledger.check()


@pytest.mark.parametrize("seed", SEEDS[::8])
def test_a_second_copy_that_is_killed_in_a_write_costs_neither_anything(seed):
    dice, script = Random(seed), Path(__file__).with_name("ledger.py")
    with build(seed) as world:
        for first, moment in [(10**6, "fsync"), (2 * 10**6, "replace")]:
            command = [sys.executable, script, str(first), str(dice.randrange(20, 60)), moment]
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as rival:
                assert rival.stdout.readline() == "ready\n"
                for _ in range(40):
                    ledger.earn(world, dice.choice(WAYS[:-1]))
                    play(world, 1)
                earned = {*map(int, rival.stdout)}
            assert rival.returncode == 9
            ledger.earned |= earned
            ledger.begun |= earned | {max(earned) + 1}
        play(world, STRETCH)
    ledger.check()


def test_the_machine_uses_every_component_and_all_of_the_world():
    public = [getattr(stunecs, name) for name in stunecs.__all__]
    kinds = {one for one in public if inspect.isclass(one) and issubclass(one, Component)}
    assert (
        kinds - {Component, stunecs.Joint, stunecs.Shader, stunecs.Widget} | {TileLayer}
        <= machine.COMPONENTS.keys()
    )
    source = Path(machine.__file__).read_text() + Path(__file__).read_text()
    members = {name for name in dir(World) if not name.startswith("_")} - {"close", "transient"}
    assert members - {*re.findall(r"\bworld\.(\w+)", source)} == set()
