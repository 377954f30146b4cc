import enum
import errno
import os
import subprocess
import sys
import threading
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field, make_dataclass
from datetime import datetime
from fractions import Fraction
from functools import partial
from pathlib import Path
from random import Random
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pytest

from stunecs import (
    Circle,
    Component,
    Confined,
    Drag,
    Level,
    Mass,
    Menu,
    Position,
    Processor,
    SaveError,
    Stage,
    Text,
    Vec2,
    Velocity,
    World,
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "slot 1.save"


@dataclass
class Bag:
    things: object = None


@dataclass(frozen=True, slots=True)
class Key:
    door: int


class Spot(NamedTuple):
    x: int
    y: int = 0


class Mood(enum.Enum):
    CALM = "calm"


class Powers(enum.Flag):
    FLY = 1
    SWIM = 2


class Fuel(Component):
    litres: float = 1.0


class Spawner(Processor):
    transient = ("lock",)
    angry = False

    def __init__(self):
        self.wave, self.lock, self.rule = 0, threading.Lock(), lambda wave: wave + 1

    def process(self, dt):
        self.wave = self.rule(self.wave)


class Ticker(Processor):
    def __init__(self, pace):
        self.pace, self.total = pace, 0

    def process(self, dt):
        self.total += self.pace
        self.world.outcome = str(self.total)


def shout(world, words="hello"):
    world.spawn(Text(words))


def level(world, pace):
    world.gravity = (0, -1)
    world.spawn(Mass(1))
    world.add_processor(Ticker(pace))
    world.add_processor(Confined(Drag(linear=1), (-1, -1, 1, 1)))


def pause(world):
    world.spawn(Menu({"Shout": (shout, "boo"), "Quit": World.quit}))


def reloaded(world, path, into=None):
    world.save(path)
    (into := into or World()).load(path)
    return into


@pytest.mark.parametrize(
    "value",
    [
        *(None, True, -(10**5000), 0.1, -0.0, float("inf"), 2j, "Ünï\n\ud800=1", b"\0\xff"),
        *((1, ("a", Vec2(1, 2))), ["ref", 0], {1: [], (2, 3): {}}, {Key(1)}, frozenset("ab")),
        *(deque([1], 3), Counter("aab"), defaultdict(list, a=[1]), bytearray(b"a"), range(2, 9)),
        *(Spot(1, 2), Mood.CALM, Powers.FLY | Powers.SWIM, SimpleNamespace(a=1), Fuel(3)),
        *(np.float32(0.1), Fraction(1, 3), datetime(2030, 1, 2, 3), Path("a/b"), Circle(2)),
        *(Bag, Position, shout),
    ],
    ids=lambda value: type(value).__name__,
)
def test_values_come_back_as_they_were(world, path, value):
    entity = world.spawn(Bag(value))
    loaded = reloaded(world, path).get(entity, Bag).things
    assert type(loaded) is type(value)
    assert loaded == value


def test_arrays_generators_and_plain_components_come_back(world, path):
    grid, dice, generator = np.arange(6).reshape(2, 3).T, Random(3), np.random.default_rng(3)
    entity = world.spawn(Bag([grid, dice, generator, partial(shout, words="x")]), "a name", 7)
    world.best = 12
    other = reloaded(world, path)
    things = other.get(entity, Bag).things
    assert (things[0].tolist(), things[3].keywords) == (grid.tolist(), {"words": "x"})
    assert (things[1].random(), things[2].random()) == (dice.random(), generator.random())
    assert (other.get(entity, str), other.get(entity, int), other.best) == ("a name", 7, 12)


def test_sharing_cycles_and_long_chains_are_kept(world, path):
    shared, chain = [], None
    for _ in range(5000):
        chain = Bag(chain)
    first = world.spawn(place := Position(1, 2), Bag(shared))
    shared += [shared, place, world, world.random, chain]
    second = world.spawn(Bag(shared))
    other = reloaded(world, path)
    things = other.get(second, Bag).things
    assert things is other.get(first, Bag).things is things[0]
    assert things[1] is other.get(first, Position)
    assert (things[2], things[3]) == (other, other.random)


def test_what_the_loading_games_code_holds_goes_on_working(path):
    def build():
        world, place, bag = World(), Position(), Bag([])
        world.spawn(place, Velocity(60, 0), bag)
        world.on(Key, lambda world, key: bag.things.append(place.x))
        return world

    (world := build()).step()
    other = reloaded(world, path, build())
    other.emit(Key(1))
    other.step()
    assert other.get(1, Bag).things == [pytest.approx(2)]
    with pytest.raises(SaveError, match=r"needs the handler .*lambda"):
        World().load(path)


def test_processors_keep_their_state_but_for_code_and_what_is_transient(world, path):
    world.add_processor(Spawner(), Stage.LATE)
    world.add_processor(air := Drag(linear=1))
    world.run(seconds=0.05)
    world.remove_processor(air)
    other = World()
    for processor in (spawner := Spawner(), Drag(linear=1), newer := Ticker(1)):
        other.add_processor(processor)
    spawner.angry = True
    reloaded(world, path, other).step()
    assert (spawner.wave, spawner.angry, spawner.priority) == (4, False, Stage.LATE)
    assert newer.total == 1, "a processor that the file does not know stays"
    assert not any(isinstance(processor, Drag) for processor in other.processors)
    with pytest.raises(SaveError, match="needs the processor Spawner"):
        World().load(path)


def test_a_paused_level_loads_into_a_world_that_is_in_another_scene(world, path):
    other = World()
    other.scenes.switch(level, 100)
    other.scenes.switch(shout)
    world.scenes.switch(level, 2)
    world.run(seconds=0.5)
    world.scenes.push(pause)
    reloaded(world, path, other)
    for each in (world, other):
        each.input.tap("enter")
        each.run(seconds=0.5)
        assert (each.outcome, [t.text for _, (t,) in each.query(Text)]) == ("60", ["boo"])
        each.scenes.pop()
        each.run(seconds=0.5)
        assert (each.outcome, each.time) == ("120", 1)
    assert world.query(Position) == other.query(Position)
    other.scenes.pop()
    other.step()
    assert (other.outcome, other.gravity, other.query()) == ("120", (0, -9.8), [])


def test_saving_and_loading_during_a_step_act_on_its_end(world, path):
    failures = []

    def slots(world, dt):
        try:
            if world.input.pressed("f5"):
                world.save(path)
            if world.input.pressed("f9"):
                world.load(path)
        except FileNotFoundError as error:
            failures.append(error)

    world.add_processor(slots)
    ball = world.spawn(Mass(1))
    for key in ("f9", "f5"):
        world.input.tap(key)
        world.step()
    saved = world.time, world.get(ball, Position).y
    world.run(seconds=1)
    world.input.tap("f9")
    world.input.press("left")
    world.step()
    assert (world.time, world.get(ball, Position).y, len(failures)) == (*saved, 1)
    assert world.input.held("left")


def test_a_snapshot_from_before_a_load_still_works(world, path):
    world.save(path)
    ball = world.spawn(place := Position(0, 5), Mass(1))
    snapshot = world.snapshot()
    world.load(path)
    assert not world.exists(ball)
    world.restore(snapshot)
    world.step()
    assert 4.9 < place.y < 5


def test_an_older_save_opens_after_fields_with_defaults_were_added(world, path, monkeypatch):
    entity = world.spawn(Bag(Spot(1, 2)), Fuel(4))
    world.save(path)

    def redefine(kind):
        kind.__module__, kind.__qualname__ = __name__, kind.__name__
        monkeypatch.setitem(globals(), kind.__name__, kind)
        return kind

    notes = ("notes", list, field(default_factory=list))
    bag = redefine(make_dataclass("Bag", ["things", ("size", int, 3), notes]))
    annotations = {"litres": float, "brand": str, "flow": Vec2}
    body = {"__annotations__": annotations, "brand": "own", "flow": (1, 2)}
    fuel = redefine(type(Component)("Fuel", (Component,), body))
    (other := World()).load(path)
    assert (other.get(entity, bag), other.get(entity, fuel)) == (bag((1, 2), 3, []), fuel(4))
    redefine(make_dataclass("Bag", ["things", "size"]))
    with pytest.raises(SaveError, match=r"no Bag.size; give that field a default"):
        World().load(path)


class Careless(Processor):
    def __init__(self):
        self.lock = threading.Lock()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda w: w.spawn(Bag([threading.Lock()])), r"entity 1: Bag.things: _thread.lock"),
        (lambda w: w.spawn(Bag(x for x in "a")), r"entity 1: Bag.things: .*generator"),
        (lambda w: w.spawn(Bag(os.getcwd)), r"entity 1: Bag.things: getcwd"),
        (lambda w: w.spawn(Bag(np.array([None]))), r"entity 1: Bag.things: .*array of object"),
        (lambda w: w.spawn(threading.Event()), r"entity 1: threading.Event"),
        (lambda w: w.after(1, lambda w: None), r"Timer.callback: <lambda> at test_saves.py:\d+"),
        (lambda w: w.spawn(Bag(Level.from_text("#"))), r"Bag.things: a Level is not saved; keep"),
        (lambda w: w.spawn(Bag(Level.from_text("#").objects())), r"a LevelObject is not saved"),
        (lambda w: w.add_processor(Careless()), r"Careless.lock.*Careless.transient"),
        (lambda w: w.scenes.switch(lambda w: None), r"a scene: .*<lambda>"),
        (lambda w: (w.scenes.switch(shout), w.add_force(lambda b: (0, 0))), r"processor <lambda>"),
        (lambda w: (w.scenes.switch(shout), w.on(Key, lambda w, k: 0)), r"Listener.handler"),
    ],
)
def test_what_cannot_be_saved_is_refused_by_name(world, path, spoil, message):
    path.write_text("old")
    spoil(world)
    with pytest.raises(SaveError, match=message):
        world.save(path)
    assert (path.read_text(), os.listdir(path.parent)) == ("old", [path.name])


def test_a_full_disk_leaves_the_old_file_whole(world, path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    world.save(path)
    old = path.read_bytes()
    world.step()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(SaveError, match=r"slot 1.save: No space") as failure:
        world.save(path)
    assert failure.value.errno == errno.ENOSPC
    assert (path.read_bytes(), os.listdir(path.parent)) == (old, [path.name])


CUT_SHORT = """
import resource, signal, sys
import numpy as np
from stunecs import Position, World
world = World()
world.spawn_many(Position.many(np.random.default_rng(0).random((20_000, 2))))
signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[2]))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
world.save(sys.argv[1])
"""


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
@pytest.mark.parametrize(("reaction", "killed"), [("SIG_DFL", True), ("SIG_IGN", False)])
def test_a_save_that_is_cut_off_midway_leaves_the_old_file_whole(world, path, reaction, killed):
    world.save(path)
    old = path.read_bytes()
    done = subprocess.run([sys.executable, "-c", CUT_SHORT, path, reaction], capture_output=True)
    assert (done.returncode < 0, b"SaveError" in done.stderr) == (killed, not killed)
    assert path.read_bytes() == old


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_saving_follows_a_link_and_keeps_the_mode(world, path):
    path.touch(0o600)
    (link := path.with_name("link")).symlink_to(path)
    world.save(link)
    assert (link.is_symlink(), path.stat().st_mode & 0o777) == (True, 0o600)
    world.load(path)


def test_a_folder_or_a_missing_one_is_refused(world, tmp_path):
    for act in (world.save, world.load):
        with pytest.raises(SaveError, match="not a file"):
            act(tmp_path)
        with pytest.raises(FileNotFoundError, match="nowhere"):
            act(tmp_path / "nowhere" / "file")
