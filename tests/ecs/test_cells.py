"""Fields are read and written in machine code, where a wrong pointer or count would crash."""

import gc
import math
import sys
import weakref
from fractions import Fraction
from typing import Annotated

import esper
import numpy as np
import pytest

from stunecs import Component, Mass, Position, SimulationError, StunecsError, Vec2, Velocity, World
from stunecs.ecs.component import VectorComponent
from stunecs.ecs.resources import table_of

pytestmark = pytest.mark.kernels


class Mixed(Component):
    real: float = 0.5
    whole: int = 7
    flag: bool = False
    pair: Vec2 = Vec2(1.0, 2.0)
    thing: object = None


@pytest.fixture(params=["detached", "attached"])
def mixed(request, world):
    component = Mixed()
    if request.param == "attached":
        world.spawn(component)
    return component


class Metres(float):
    pass


@pytest.mark.parametrize(
    ("name", "given", "kept"),
    [
        *(("real", x, float(x)) for x in (-0.0, 1e308, -1, 2**53 + 1, 10**30, True, Metres(2))),
        *(("real", x, 0.25) for x in (np.float32(0.25), np.float64(0.25), Fraction(1, 4))),
        *(("whole", x, int(x)) for x in (-1, 2**53 + 1, 2**63 - 1, -(2**63), 3.0, np.int8(4))),
        *(("flag", x, True) for x in (True, 1, np.True_)),
        ("pair", [3, 4], Vec2(3.0, 4.0)),
        ("thing", "text", "text"),
    ],
)
def test_a_value_is_kept_in_its_fields_type(mixed, name, given, kept):
    setattr(mixed, name, given)
    assert repr(getattr(mixed, name)) == repr(kept)


@pytest.mark.parametrize(
    ("name", "given"),
    [
        *(("real", x) for x in (math.nan, math.inf, -math.inf, 10**400, "1", None, 1j)),
        *(("whole", x) for x in (2**63, -(2**63) - 1, 0.5, "1")),
        *(("flag", x) for x in (2, 1.0, None)),
        ("pair", 1.0),
        ("thing", []),
    ],
)
def test_a_refused_value_changes_nothing(mixed, name, given):
    with pytest.raises(StunecsError, match=f"Mixed.{name}"):
        setattr(mixed, name, given)
    assert mixed == Mixed()


def test_a_whole_number_outside_the_range_names_the_entity(world):
    entity = world.spawn(mass := Mass(2))
    with pytest.raises(SimulationError, match=f"entity {entity}: Mass.value must be positive"):
        mass.value = 0


def test_a_field_cannot_be_deleted(mixed):
    with pytest.raises(AttributeError, match="cannot be deleted"):
        del mixed.real


@pytest.mark.parametrize(
    "slots", [{}, {"_row": 0}, {"_store": "mine", "_row": 0}, {"_store": [], "_row": []}]
)
def test_a_component_that_was_never_constructed_raises(slots):
    raw = object.__new__(Mixed)
    for name, value in slots.items():
        setattr(raw, name, value)
    for use in (lambda: raw.real, lambda: setattr(raw, "real", 1.0), lambda: repr(raw)):
        with pytest.raises(AttributeError, match="has no values"):
            use()


@pytest.mark.parametrize("row", [10**6, 10**30, "first", [], None])
def test_a_row_that_does_not_exist_raises(mixed, row):
    own, mixed._row = mixed._row, row
    for use in (lambda: mixed.real, lambda: setattr(mixed, "real", 1.0), lambda: repr(mixed) + 0):
        with pytest.raises((IndexError, TypeError, ValueError, OverflowError, SystemError)):
            use()
    mixed._row = own


def test_a_held_component_follows_its_row_through_growth_restores_and_forks(world):
    entity = world.spawn(place := Position(1, 2))
    small = world.snapshot()
    world.spawn_many(Position(), count=1000)
    place.x = 3.0
    large = world.snapshot()
    assert world.arrays(Position).position[0].tolist() == [3, 2]
    with world.fork() as fork:
        twin = fork.get(entity, Position)
        twin.x = 4.0
    world.restore(small)
    place.y += 5
    assert (place, twin, world.arrays(Position).position.tolist()) == ((1, 7), (4, 2), [[1, 7]])
    world.restore(large)
    assert place == (3, 2)


@pytest.mark.parametrize(
    "end", [World.despawn, lambda world, e: world.remove(e, Position), lambda w, _: w.close()]
)
def test_a_component_outlives_its_row_and_its_world(end):
    with World() as world:
        entity = world.spawn(place := Position(1, 2))
        end(world, entity)
    del world
    gc.collect()
    place.x += 1
    assert place == (2, 2)


def test_a_component_keeps_a_dropped_fork_readable(world):
    entity = world.spawn(Position(1, 2))
    place = world.fork().get(entity, Position)
    gc.collect()
    place.x += 1
    assert place == (2, 2)


@pytest.mark.parametrize("change", ["despawn", "grow", "close"])
def test_a_check_may_move_the_component_that_it_checks(change):
    def meddle(label, value):
        if value == 1:
            actions = {
                "despawn": lambda: world.despawn(entity),
                "grow": lambda: world.spawn_many(Position(), count=1000),
                "close": world.close,
            }
            actions[change]()
        return float(value)

    class Odd(Component):
        value: Annotated[float, meddle] = 0.0

    with World() as world:
        entity = world.spawn(odd := Odd())
        odd.value = 1
        assert odd.value == 1


def test_writes_reach_every_watch_and_reads_none(world):
    world.spawn(Mixed())
    world.spawn(mixed := Mixed())
    watches = [table_of(world).watch(writes=(Mixed,)) for _ in range(3)]
    for name in ("real", "whole", "flag", "pair", "thing"):
        for watch in watches:
            watch.forget()
        value = getattr(mixed, name)
        assert not any(watches)
        setattr(mixed, name, value)
        assert [watch.rows() for watch in watches] == [[1]] * 3


def test_no_reference_is_lost_or_gained(world):
    thing, number, bad = ("held",), 1234.5, float("nan")
    mixed, store = Mixed(), table_of(world).store(Mixed)

    def counts():
        gc.collect()
        return [sys.getrefcount(one) for one in (thing, number, bad, mixed, store, Mixed)]

    def use():
        for is_attached in (False, True):
            entity = world.spawn(mixed) if is_attached else 0
            mixed.thing, mixed.real, mixed.whole = thing, number, 10**10
            assert Mixed(number, 10**10, thing=thing).thing is mixed.thing
            mixed.real, mixed.pair = 10**10, (number, 1)
            with pytest.raises(StunecsError):
                mixed.real = bad
            world.despawn(entity)

    for _ in range(100):
        use()
    before, blocks = counts(), sys.getallocatedblocks()
    for _ in range(500):
        use()
    assert counts() == before
    assert sys.getallocatedblocks() < blocks + 250


def test_a_class_of_components_is_freed_but_not_before_its_accessors():
    class Brief(Component):
        value: float = 3.0

    kind, accessor = weakref.ref(Brief), Brief.value
    del Brief
    gc.collect()
    assert accessor.__get__(kind()()) == 3
    del accessor
    gc.collect()
    assert kind() is None


def test_more_values_than_fields_are_refused():
    class Half(VectorComponent):
        x: float = 0.0

    with pytest.raises(StunecsError, match="wrong number of values"):
        Half(1, 2)


def test_an_accessor_refuses_another_class():
    with pytest.raises(TypeError):
        Position.x.__get__(Velocity())


def test_a_stand_in_from_plain_esper_is_not_taken_for_a_component(world):
    entity = world.spawn()
    esper.add_component(entity, "text", Position)
    with pytest.raises(StunecsError, match="cannot stand in"):
        world.exists(entity)
