"""What a function has captured is part of the world."""

import functools
import threading
from collections import deque
from dataclasses import dataclass
from types import ModuleType

import numpy as np
import pytest

from stunecs import Level, Mass, Position, Processor, SaveError, Velocity, World

pytestmark = pytest.mark.filterwarnings("error")


@dataclass
class Tally:
    count: int = 0

    def add(self, *_):
        self.count += 1


def bump(tally, *_):
    tally.count += 1


# Each gives a callback that counts its calls, and a way to read the count from outside.


def with_nonlocal(world):
    count = 0

    def call(*_):
        nonlocal count
        count += 1
        world.shown = count

    return call, lambda: count


def with_list(world):
    calls = []

    def call(*_):
        calls.append(1)
        world.shown = len(calls)

    return call, lambda: len(calls)


def with_default(world):
    tally = Tally()

    def call(own, _=None, tally=tally, *, array=np.zeros(1)):  # noqa: B008
        tally.count += 1
        array += 1
        own.shown = int(tally.count + array[0]) // 2

    return call, lambda: tally.count


def with_attribute(world):
    def call(own, *_):
        own.shown = call.count = getattr(call, "count", 0) + 1

    return call, lambda: getattr(call, "count", 0)


def with_helpers(world):
    count, calls = 0, []
    note, actions = calls.append, {}

    def add():
        def inner():
            nonlocal count
            count += 1

        inner()

    def call(own, *_):
        actions["add"]()
        note(1)
        own.shown = (count + len(calls)) // 2

    actions["add"] = add
    return call, lambda: count


def with_partial(world):
    tally = Tally()

    def count(tally, own, *_):
        own.shown = tally.count = tally.count + 1

    return functools.partial(count, tally), lambda: tally.count


def with_component(world):
    world.spawn(place := Position())

    def call(own, *_):
        own.shown = place.x = place.x + 1

    return call, lambda: place.x


def with_local_class(world):
    count = 0

    class Counter:
        def call(self, own, *_):
            nonlocal count
            own.shown = count = count + 1

    return Counter().call, lambda: count


def with_states(world):
    count = 0

    def odd():
        nonlocal count, state
        count, state = count + 1 + count % 2, even

    def even():
        nonlocal count, state
        count, state = count + 2 - count % 2, odd

    def call(own, *_):
        state()
        own.shown = count

    state = odd
    return call, lambda: count


COUNTERS = [
    *(with_nonlocal, with_list, with_default, with_attribute, with_helpers),
    *(with_partial, with_component, with_local_class, with_states),
]


def emit(world, dt):
    world.emit("tick")


ROLES = {
    "processor": lambda world, call: world.add_processor(call),
    "handler": lambda world, call: (world.on(str, call), world.add_processor(emit)),
    "timer": lambda world, call: world.every(world.dt, call),
}


def nothing(world):
    pass


def build(counter, role):
    world = World()
    call, count = counter(world)
    ROLES[role](world, call)
    world.scenes.switch(nothing)
    return world, count


def steps(world, number):
    world.run(seconds=number * world.dt)
    return world.shown


@pytest.mark.parametrize("role", ROLES)
@pytest.mark.parametrize("counter", COUNTERS)
def test_a_restore_puts_it_back(counter, role):
    world, count = build(counter, role)
    start = world.snapshot()
    steps(world, 3)
    snapshot = world.snapshot()
    assert steps(world, 5) == 8
    world.restore(snapshot)
    assert (count(), steps(world, 2)) == (3, 5)
    world.restore(start)
    assert (count(), steps(world, 1)) == (0, 1)


@pytest.mark.parametrize("role", ROLES)
@pytest.mark.parametrize("counter", COUNTERS)
def test_a_fork_has_its_own(counter, role):
    world, count = build(counter, role)
    steps(world, 3)
    fork = world.fork(*world.processors)
    assert steps(fork, 4) == 7
    snapshot, second = fork.snapshot(), fork.fork(*fork.processors)
    assert (steps(fork, 2), steps(second, 10)) == (9, 17)
    fork.restore(snapshot)
    assert (count(), world.shown) == (3, 3)
    assert (steps(world, 1), steps(fork, 1)) == (4, 8)


@pytest.mark.parametrize("during_a_step", [False, True])
@pytest.mark.parametrize("role", ["processor", "handler"])
@pytest.mark.parametrize("counter", COUNTERS)
def test_a_load_gives_it_to_the_loading_games_function(counter, role, during_a_step, tmp_path):
    world, first_count = build(counter, role)
    steps(world, 3)
    world.save(path := tmp_path / "file")
    steps(world, 1)
    other, count = build(counter, role)
    steps(other, 6)
    if during_a_step:
        other.after(0, World.load, path)
        other.step()
    else:
        other.load(path)
    assert (count(), steps(other, 2), first_count()) == (3, 5, 4)


def test_a_failed_load_leaves_the_variables_alone(tmp_path):
    world, _ = build(with_helpers, "processor")
    vars(world)["blast"] = 1
    world.save(tmp_path / "file")
    other, count = build(with_helpers, "processor")
    steps(other, 2)
    with pytest.raises(SaveError, match="has no place"):
        other.load(tmp_path / "file")
    assert (count(), steps(other, 1)) == (2, 3)


def test_a_fork_has_its_own_variable_before_that_has_a_value():
    world = World()
    winner: str

    def win(world):
        nonlocal winner
        winner = "the fork"

    world.after(0, win)
    world.fork().step()
    assert "winner" not in locals()


class Scorer(Processor):
    points = 0

    def process(self, dt):
        pass

    def hear(self, world, event):
        self.points += 1


@pytest.mark.parametrize("paused", [False, True])
def test_a_fork_does_not_change_a_processor_that_it_does_not_run(paused):
    world = World()
    world.add_processor(scorer := Scorer())
    world.on(str, scorer.hear)
    world.on(str, lambda world, event: scorer.hear(world, event))
    world.scenes.push(nothing) if paused else world.scenes.switch(nothing)
    fork = world.fork()
    if paused:
        fork.scenes.pop()
    fork.emit("goal")
    fork.step()
    assert scorer.points == 0
    assert not any(isinstance(one, Scorer) for one in fork.processors)


def test_a_scenes_closure_and_a_force_act_on_the_fork():
    world, starts = World(gravity=(0, 0)), []
    sun, planet = world.spawn(Position(), Velocity(1, 0)), world.spawn(Mass(1))
    world.add_force(pull := lambda bodies: (world.get(sun, Position).x, 0))
    world.scenes.switch(lambda _: starts.append(world.spawn()))
    fork = world.fork()
    fork.scenes.restart()
    fork.run(seconds=1)
    assert (len(starts), len(world.query())) == (1, 3)
    assert fork.get(planet, Velocity).x == pytest.approx(0.5, abs=0.01)
    fork.remove_processor(pull)
    assert len(fork.processors) == len(world.processors) - 1


SCRIPT = """
from stunecs import Mass, Position, World

world = World()
ball = world.spawn(place := Position(), Mass(1))

def nudge():
    place.x += 1
    world.spawn()

world.every(0.5, lambda _: nudge())
"""


def test_a_global_that_names_part_of_the_world_names_the_forks_in_its_steps():
    exec(SCRIPT, vars(game := ModuleType("game")))
    world, fork = game.world, game.world.fork()
    fork.run(seconds=1)
    assert (fork.get(game.ball, Position).x, len(fork.query())) == (2, 4)
    assert (game.world, game.place.x, len(world.query())) == (world, 0, 2)
    fork.after(0, lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        fork.step()
    assert game.world is world


def test_a_variable_that_only_the_caller_sets_stays_the_callers():
    world, wind, speeds = World(gravity=(0, 0)), 0, []
    ball = world.spawn(Mass(1))
    world.add_force(lambda bodies: (wind, 0))
    start = world.snapshot()
    for wind in (1, 2):  # noqa: B007
        world.restore(start)
        world.run(seconds=1)
        speeds.append(world.get(ball, Velocity).x)
    assert speeds == pytest.approx([1, 2])


def test_snapshots_and_transient_variables_are_left_alone(tmp_path):
    world, past, start, rewinds = World(), deque(), None, 0

    def rewind(world, dt):
        nonlocal start, rewinds
        if not world.input.held("z"):
            past.append(world.snapshot())
            start = start or past[0]
        else:
            rewinds += 1
            world.restore(past.pop())

    rewind.transient = ("rewinds",)
    world.add_processor(rewind)
    before = world.snapshot()
    world.save(tmp_path / "first")
    world.run(seconds=10 * world.dt)
    world.fork(rewind).run(seconds=1)
    world.save(tmp_path / "file")
    world.input.press("z")
    world.run(seconds=4 * world.dt)
    assert (len(past), rewinds, world.time) == (6, 4, pytest.approx(7 * world.dt))
    world.restore(before)
    world.load(tmp_path / "first")
    assert (len(past), start, rewinds) == (6, past[0], 4)


def test_a_save_leaves_out_constants_and_names_what_it_cannot_hold(tmp_path):
    def make(folder, extra=None):
        world, level = World(), Level.from_text("#")
        world.add_processor(lambda world, dt: setattr(world, "seen", (folder, extra, level.bounds)))
        return world

    make("private").save(tmp_path / "file")
    (other := make("mine")).load(tmp_path / "file")
    other.step()
    assert other.seen[0] == "mine"
    with pytest.warns(RuntimeWarning, match=r"leaves out the variable extra of <lambda> at"):
        make("", threading.Lock()).save(tmp_path / "file")
    with pytest.warns(RuntimeWarning, match=r"put back the lock in the variable extra of <lambda>"):
        make("", threading.Lock()).snapshot()
