"""What is carried is carried whole, and what is not is named."""

import copy as copying
import io
import itertools
import pickle
import queue
import re
import threading
import warnings
import weakref
from argparse import Namespace
from collections import ChainMap, Counter, OrderedDict, UserDict, UserList, defaultdict, deque
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, tzinfo
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from random import Random
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from scipy.spatial import cKDTree

from stunecs import SaveError, StateError, World
from stunecs.history import container

pytestmark = pytest.mark.filterwarnings("error")


@dataclass
class Box:
    thing: Any


@dataclass(frozen=True)
class Room:
    name: Any
    exits: Any = field(default_factory=set, compare=False)


@dataclass(frozen=True, slots=True)
class Node:
    rest: Any


class Link:
    def __init__(self, rest):
        self.rest = rest


def holding(thing):
    world = World()
    world.spawn(Box(thing))
    return world


def loaded(world, folder):
    world.save(folder / "file")
    (other := World()).load(folder / "file")
    return other


COPIES = {"fork": lambda world, folder: world.fork(), "save": loaded}


@pytest.mark.parametrize("copy", COPIES.values(), ids=COPIES)
@pytest.mark.parametrize("name", [str, lambda name: (name, Node(1)), Link])
@pytest.mark.parametrize("group", [set, dict.fromkeys])
def test_a_cycle_through_hashed_objects_is_kept(copy, name, group, tmp_path):
    a, b = Room(name("hall")), Room(name("cellar"))
    vars(a)["exits"], vars(b)["exits"] = group([b]), group([a])
    hall = copy(holding(a), tmp_path).single(Box).thing
    [cellar] = hall.exits
    assert hall is not a
    assert next(iter(cellar.exits)) is hall
    assert hall in cellar.exits
    assert cellar in hall.exits


@pytest.mark.parametrize("copy", COPIES.values(), ids=COPIES)
def test_a_cycle_through_frozensets_is_kept(copy, tmp_path):
    a, b = Room("hall"), Room("cellar")
    vars(a)["exits"], vars(b)["exits"] = frozenset([b]), frozenset([a])
    hall = copy(holding(a), tmp_path).single(Box).thing
    assert hall in next(iter(hall.exits)).exits


@pytest.mark.parametrize("copy", COPIES.values(), ids=COPIES)
@pytest.mark.parametrize("kind", [Link, Node])
def test_a_chain_of_objects_may_be_of_any_length(copy, kind, tmp_path):
    chain = None
    for _ in range(5000):
        chain = kind(chain)
    link, length = copy(holding(chain), tmp_path).single(Box).thing, 0
    assert link is not chain
    while link:
        link, length = link.rest, length + 1
    assert length == 5000


class Ticket:
    """Its hash needs what a save leaves out."""

    transient = ("number",)

    def __init__(self):
        self.number = 1

    def __hash__(self):
        return self.number


def test_what_would_not_load_is_not_saved_over_a_good_file(tmp_path):
    world = holding(None)
    world.save(path := tmp_path / "file")
    before = path.read_bytes()
    world.single(Box).thing = {Ticket()}
    with pytest.raises(SaveError, match=r"could not be loaded again.*number"):
        world.save(path)
    assert path.read_bytes() == before


def grow(thing):
    thing[len(thing)] = 1
    return len(thing)


def mask(array):
    array[array.count() - 1] = np.ma.masked
    return array.count()


CHANGING = {
    "Counter": (Counter, grow),
    "OrderedDict": (OrderedDict, grow),
    "defaultdict": (lambda: defaultdict(int), grow),
    "ChainMap": (ChainMap, grow),
    "UserDict": (UserDict, grow),
    "UserList": (lambda: UserList([1, 2]), UserList.pop),
    "deque": (lambda: deque([1, 2]), deque.pop),
    "Namespace": (Namespace, lambda one: setattr(one, f"x{len(vars(one))}", 1) or len(vars(one))),
    "RandomState": (lambda: np.random.RandomState(1), lambda one: one.normal()),
    "Generator": (lambda: np.random.Generator(np.random.Philox(1)), lambda one: one.random()),
    "BitGenerator": (lambda: np.random.PCG64(1), lambda one: one.random_raw()),
    "MaskedArray": (lambda: np.ma.array([1, 2, 3]), mask),
}


@pytest.mark.parametrize(("make", "change"), CHANGING.values(), ids=CHANGING)
def test_common_types_go_back_and_are_forked(make, change):
    world = holding(thing := make())
    snapshot, fork = world.snapshot(), world.fork()
    first = change(thing)
    assert change(thing) != first
    assert change(fork.single(Box).thing) == first
    world.restore(snapshot)
    assert change(thing) == first


def test_constants_need_no_warning():
    values = [
        Decimal(1),
        Fraction(1),
        Path(),
        range(2),
        re.compile("a"),
        UUID(int=1),
        np.float32(1),
    ]
    world = holding([*values, datetime.now(UTC), len, np, object(), np.dtype(int)])
    world.snapshot()
    assert world.fork().single(Box).thing[: len(values)] == values


LOST = {
    "generator": lambda: (i for i in range(9)),
    "count": itertools.count,
    "list_iterator": lambda: iter([1]),
    "StringIO": io.StringIO,
    "PriorityQueue": queue.PriorityQueue,
    "WeakSet": weakref.WeakSet,
    "Event": threading.Event,
    "memoryview": lambda: memoryview(bytearray(1)),
}


@pytest.mark.parametrize(("name", "make"), LOST.items(), ids=LOST)
def test_what_cannot_be_carried_is_named(name, make, tmp_path):
    world = holding({"steps": [(make(),)]})
    with pytest.warns(RuntimeWarning, match=rf"snapshot cannot put back the {name} in Box\.thing"):
        world.snapshot()
    with pytest.warns(RuntimeWarning, match=rf"fork [\w ]+ the {name} in Box\.thing") as caught:
        world.fork()
    assert caught[0].filename == __file__
    with pytest.raises(SaveError, match=name):
        world.save(tmp_path / "file")


def test_an_attribute_of_the_world_is_named_and_a_transient_one_is_not():
    world = World()
    world.spawn(ticket := Ticket())
    ticket.number = itertools.count()
    world.snapshot()
    world.ids = ticket.number
    with pytest.warns(RuntimeWarning, match=r"count in world\.ids"):
        world.snapshot()


@pytest.mark.parametrize("copy", COPIES.values(), ids=COPIES)
@pytest.mark.parametrize("order", "CF")
def test_views_of_one_array_still_share_its_memory(copy, order, tmp_path):
    grid = np.array(np.arange(12.0).reshape(3, 4), order=order)
    world = holding([grid[::-1, 1:3], grid, grid[1], grid.copy()])
    for _ in range(2):  # a copy of a copy too
        world = copy(world, tmp_path)
    columns, whole, row, apart = world.single(Box).thing
    row[2] = -1
    assert columns.tolist() == [[9, 10], [5, -1], [1, 2]]
    assert (whole[1, 2], apart[1, 2], grid[1, 2]) == (-1, 6, 6)


def test_a_fork_cannot_advance_the_originals_generator():
    world = holding(steps := (i for i in range(9)))
    world.every(0.1, lambda world: next(steps))
    with pytest.warns(RuntimeWarning, match="generator"):
        fork = world.fork()
    with pytest.raises(StateError, match=r"no copy of the generator in Box\.thing"):
        fork.run(seconds=1)
    assert next(steps) == 0


def test_state_inside_a_compiled_class_is_named():
    tree = cKDTree([[0.0, 0.0]])
    world = holding(tree)
    with pytest.warns(RuntimeWarning, match=r"cannot put back the cKDTree in Box\.thing"):
        world.snapshot()
    assert world.fork().single(Box).thing is not tree


class Dice(Random):
    rolls = 0


class Pair(tuple):
    note = ""


class Secret:
    __slots__ = ("__hidden", "__odd__")

    def set(self, value):
        self.__hidden = self.__odd__ = value

    def get(self):
        return self.__hidden, self.__odd__


def test_attributes_go_back_wherever_a_class_keeps_them():
    world = holding([dice := Dice(), pair := Pair((1, 2)), secret := Secret()])
    secret.set(1)
    snapshot = world.snapshot()
    dice.rolls, pair.note = 3, "later"
    secret.set(2)
    world.restore(snapshot)
    assert (dice.rolls, pair.note, secret.get()) == (0, "", (1, 1))


@pytest.mark.parametrize("copy", COPIES.values(), ids=COPIES)
def test_private_attributes_of_the_world_are_carried(copy, tmp_path):
    world = holding(bag := ["key"])
    world._coins, world._bag = 7, bag
    other = copy(world, tmp_path)
    assert (other._coins, other._bag) == (7, ["key"])
    assert other._bag is other.single(Box).thing


def test_a_save_holds_none_of_the_worlds_own_private_attributes(tmp_path):
    (world := World(seed=None)).step()
    world.save(tmp_path / "file")
    assert container.read("save", tmp_path / "file")[0]["world"]["attributes"] == {}


def test_a_private_attribute_that_a_save_cannot_hold_is_named(tmp_path):
    world = holding(shared := [1])
    world._cache, world._last = [[shared], threading.Lock()], shared
    with pytest.warns(RuntimeWarning, match=r"leaves out world\._cache: _thread\.lock"):
        other = loaded(world, tmp_path)
    assert other._last is other.single(Box).thing == [1]


@pytest.mark.parametrize("thing", [lambda world: world, World.snapshot], ids=["world", "snapshot"])
def test_pickling_says_what_to_use(thing):
    with pytest.raises(TypeError, match=r"cannot be pickled.*world\.save\(path\)"):
        pickle.dumps(thing(World()))


def test_a_copy_of_a_snapshot_can_be_restored():
    world = World()
    [snapshot] = copying.deepcopy([world.snapshot()])
    world.step()
    world.restore(snapshot)
    assert world.time == 0


def test_a_time_zone_is_kept(tmp_path):
    repeated_hour = datetime(2021, 10, 31, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Berlin"))
    moment = loaded(holding(repeated_hour), tmp_path).single(Box).thing
    assert (moment.isoformat(), moment.tzinfo) == (repeated_hour.isoformat(), repeated_hour.tzinfo)


class Island(tzinfo):
    def utcoffset(self, moment):
        return timedelta(hours=moment.month)


def test_a_time_zone_that_a_save_flattens_is_named(tmp_path):
    with warnings.catch_warnings(action="error"), pytest.raises(RuntimeWarning, match="Island"):
        holding(datetime(2020, 1, 1, tzinfo=Island())).save(tmp_path / "file")
