"""What is carried is carried whole, and what is not is named."""

import io
import itertools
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
from typing import Any
from uuid import UUID

import numpy as np
import pytest

from stunecs import SaveError, World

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
@pytest.mark.parametrize("container", [set, dict.fromkeys])
def test_a_cycle_through_hashed_objects_is_kept(copy, name, container, tmp_path):
    a, b = Room(name("hall")), Room(name("cellar"))
    vars(a)["exits"], vars(b)["exits"] = container([b]), container([a])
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
    with pytest.warns(RuntimeWarning, match=rf"fork shares the {name} in Box\.thing") as caught:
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
def test_views_that_come_apart_are_named(copy, tmp_path):
    grid = np.zeros((3, 4))
    copy(holding([grid, grid, grid.copy()]), tmp_path)
    copy(holding([grid[0], grid[1]]), tmp_path)
    with pytest.warns(RuntimeWarning, match=r"\(3, 4\) and \(4,\) no longer share"):
        copy(holding([grid, grid[1]]), tmp_path)


class Island(tzinfo):
    def utcoffset(self, moment):
        return timedelta(hours=moment.month)


def test_a_time_zone_that_a_save_flattens_is_named(tmp_path):
    with warnings.catch_warnings(action="error"), pytest.raises(RuntimeWarning, match="Island"):
        holding(datetime(2020, 1, 1, tzinfo=Island())).save(tmp_path / "file")
