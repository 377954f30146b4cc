"""A query's list is revised from the rows that changed, and must equal one that is made afresh."""

from random import Random

import esper
import pytest

from stunecs import Component, Mass, Position, Velocity


class Enemy:
    pass


class Boss(Enemy):
    pass


class Frozen(Component):
    pass


KINDS = (Position, Velocity, Mass, Enemy, Boss, Frozen)
QUERIES = [
    ((Position,), ()),
    ((Enemy, Position), ()),
    ((Mass,), (Frozen, Enemy)),
    ((), (Boss,)),
    ((Velocity, Velocity), ()),
]


def by_brute_force(world, kinds, without):
    return [
        (entity, tuple(id(world.get(entity, kind)) for kind in kinds))
        for entity in sorted(esper.get_entities())
        if all(world.has(entity, kind) for kind in kinds)
        and not any(world.has(entity, kind) for kind in without)
    ]


def change(world, random, snapshots):
    living = [entity for entity, _ in world.query()]
    entity, kind = random.choice(living or [world.spawn()]), random.choice(KINDS)
    match random.randrange(20):
        case 0:
            world.spawn_many(kind(), count=random.randrange(9))
        case 1:
            snapshots.append(world.snapshot())
        case 2:
            world.restore(random.choice(snapshots))
        case 3:
            esper.add_component(entity, kind())
        case 4 | 5 | 6 | 7:
            world.despawn(entity)
        case 8 | 9 | 10 if world.has(entity, kind):
            world.remove(entity, kind)
        case 11 | 12 | 13:
            world.add(entity, kind())
        case _:
            world.spawn(*(one() for one in random.sample(KINDS, 2)))


@pytest.mark.parametrize("seed", range(3))
def test_queries_follow_any_changes(world, seed):
    random = Random(seed)
    world.spawn_many(Position(), Enemy(), count=20)
    snapshots = [world.snapshot()]
    for _ in range(400):
        change(world, random, snapshots)
        for kinds, without in random.sample(QUERIES, 2):
            found = world.query(*kinds, without=without)
            expected = by_brute_force(world, kinds, without)
            assert [(entity, (*map(id, own),)) for entity, own in found] == expected


def test_a_query_that_is_seldom_asked_misses_nothing(world):
    entities = world.spawn_many(Position(), Frozen(), count=20_000)
    assert len(world.query(Position, Frozen)) == len(entities)
    for entity in entities[:1100]:  # more than a journal holds
        world.remove(entity, Frozen)
        world.query(Frozen, Mass)
    assert [entity for entity, _ in world.query(Position, Frozen)] == entities[1100:]
