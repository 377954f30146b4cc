"""The walk in machine code, against Python's own view of the same objects."""

import gc
import sys
import tracemalloc
import weakref
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass
from random import Random

import esper
import numpy as np
import pytest

from stunecs import Circle, Collider, Mass, Position, Velocity
from stunecs.history.array_images import ArrayCopier
from stunecs.history.keepers import attributes_of
from stunecs.history.object_snapshot import COOKBOOK, ObjectSnapshot
from stunecs.history.walker import Walker

pytestmark = pytest.mark.kernels


class Plain:
    transient = ("cache",)


@dataclass(slots=True, eq=False)
class Slotted:
    a: object = None
    b: object = None


class Both(Slotted):
    pass


class Bag(list):
    pass


VALUES = [0, 0.0, -0.0, False, 1, 1.0, True, None, "a", (1, 2), (1.0, 2.0)]
KINDS = [Plain, Slotted, Both, Bag, list, dict, deque, OrderedDict, Counter, defaultdict]


def change(thing, value, random):
    name = random.choice("ab")
    if not type(thing).__module__.startswith(("builtins", "collections")) and random.random() < 0.7:
        if hasattr(thing, name) and random.random() < 0.3:
            delattr(thing, name)
        else:
            setattr(thing, name, value)
    elif isinstance(thing, dict):
        thing[random.choice("abc")] = thing.pop(name, value)
    elif isinstance(thing, (list, deque)):
        thing.pop() if thing and random.random() < 0.4 else thing.append(value)


def picture(root):
    """By id, all that `root` leads to, with the ids of what each holds."""
    found, waiting = {}, [root]
    for thing in waiting:
        if id(thing) not in found and isinstance(thing, tuple(KINDS)):
            own = attributes_of(thing) if isinstance(thing, (Plain, Slotted, Bag)) else {}
            items = [*thing] if isinstance(thing, (list, deque, dict)) else []
            items += thing.values() if isinstance(thing, dict) else ()
            found[id(thing)] = {name: id(value) for name, value in own.items()}, [*map(id, items)]
            waiting += [*own.values(), *items]
    return found


@pytest.mark.parametrize("seed", range(8))
def test_any_change_to_any_object_is_undone(seed):
    random, walker = Random(seed), Walker(COOKBOOK)
    things = [random.choice(KINDS)() for _ in range(30)]
    root, past = things[:8], []
    for _ in range(150):
        for _ in range(random.randrange(8)):
            change(random.choice(things), random.choice(random.choice([VALUES, things])), random)
        memory = ObjectSnapshot([root], walker=walker)
        assert memory.seen.keys() == picture(root).keys()
        past.append((memory, picture(root)))
        if random.random() < 0.3:
            memory, expected = random.choice(past)
            memory.put_back()
            assert picture(root) == expected


def test_a_transient_attribute_is_neither_entered_nor_put_back():
    thing = Plain()
    thing.a, thing.cache, thing.b = 1, [], 2
    memory = ObjectSnapshot([thing])
    assert [*memory.seen] == [id(thing)]
    thing.a, thing.cache, thing.b = 3, "new", 4
    memory.put_back()
    assert vars(thing) == {"a": 1, "cache": "new", "b": 2}


def test_a_set_goes_back():
    items = {1, 2}
    memory = ObjectSnapshot([items])
    items ^= {2, 3}
    memory.put_back()
    assert items == {1, 2}


def test_a_walk_makes_room_and_leaves_no_reference_behind():
    value, key = Plain(), "".join("name")
    root = [Slotted([value], {key: deque([value])}) for _ in range(3000)]
    setattr(value, key, {value})
    before = sys.getrefcount(value), sys.getrefcount(key), sys.getrefcount(vars(value))
    memory = ObjectSnapshot([root])
    assert len(memory.seen) == 4 * 3000 + 3
    memory.put_back()
    del memory
    assert (sys.getrefcount(value), sys.getrefcount(key), sys.getrefcount(vars(value))) == before


def test_an_error_in_the_midst_of_a_walk_comes_out_and_the_next_walk_is_whole():
    class Odd(list):
        def __iter__(self):
            if len(self) > 1:
                raise KeyError("odd")
            return super().__iter__()

    walker, root = Walker(COOKBOOK), [[1], Odd([1, 2]), [2]]
    with pytest.raises(KeyError, match="odd"):
        ObjectSnapshot([root], walker=walker)
    root[1].pop()
    memory = ObjectSnapshot([root], walker=walker)
    root[0].clear(), root[1].clear(), root[2].clear()
    memory.put_back()
    assert root == [[1], [1], [2]]


def test_a_random_generator_goes_back_as_its_own_methods_would_have_it():
    random = Random(1)
    random.gauss()
    state, memory = random.getstate(), ObjectSnapshot([random])
    [random.gauss() for _ in range(1001)]
    memory.put_back()
    assert random.getstate() == state


@pytest.mark.parametrize("share", [0, 0.002, 0.05, 1])
def test_arrays_of_any_size_go_back_to_any_image(share):
    random = np.random.default_rng(0)
    arrays = [np.zeros(size, np.uint8) for size in (32, 33, 0, 63, 64, 65, 1000, 4096)]
    copier, past = ArrayCopier(arrays), []
    for step in range(60):
        for array in arrays:
            array[random.random(len(array)) < share] += 1
        arrays[step % 2][-(step % 3)] += 1  # the first, the last and the last but one byte
        past.append((copier.take(), np.concatenate(arrays)))
        image, expected = past[random.integers(len(past))]
        copier.put_back(image)
        assert (np.concatenate(arrays) == expected).all()


def test_writes_that_no_watch_sees_are_in_the_next_snapshot(world):
    thing = Plain()
    thing.a = 1
    ball = world.spawn(Velocity(1, 0), thing)
    first = world.snapshot()
    with world.arrays(Velocity) as bodies:
        bodies.velocity *= 3
    vars(thing)["a"] = 1.0
    esper.add_component(ball, tag := Slotted())
    second = world.snapshot()
    for _ in range(2):
        world.restore(first)
        assert (world.get(ball, Velocity).x, repr(thing.a)) == (1, "1")
        assert esper.get_component(Slotted) == []
        world.restore(second)
        assert (world.get(ball, Velocity).x, repr(thing.a)) == (3, "1.0")
        assert esper.get_component(Slotted) == [(ball, tag)]


def test_an_object_that_has_left_the_world_is_not_put_back_or_kept_alive(world):
    ball = world.spawn(thing := Plain())
    world.snapshot()
    world.remove(ball, Plain)
    later = world.snapshot()
    thing.a = 1
    world.restore(later)
    assert thing.a == 1
    alive = weakref.ref(thing)
    del thing
    gc.collect()
    assert alive() is None


def test_snapshots_share_what_has_not_changed(world):
    world.spawn_many(Position.many([(3 * x, 0) for x in range(500)]), Collider(Circle(1)))
    world.spawn(Position(0, 100), Mass(1), Collider(Circle(1)))
    world.step()
    past = [world.snapshot()]
    tracemalloc.start()
    for _ in range(50):
        world.step()
        past.append(world.snapshot())
    added = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert added < 2 * past[0].nbytes


def test_a_large_array_of_the_game_goes_back_and_is_kept_once(world):
    world.map, past = np.zeros((500, 501), np.int16), [world.snapshot()]
    world.row = world.map[3:40]
    past.append(world.snapshot())
    tracemalloc.start()
    for step in range(1, 30):
        world.map[step, -step] = step
        past.append(world.snapshot())
    added = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert added < world.map.nbytes
    for step in (5, 29, 0, 12):
        world.restore(past[step + 1])
        assert world.map[world.map != 0].tolist() == [*range(1, step + 1)]
