import gc
import math
from dataclasses import dataclass

import numpy as np
import pytest

from stunecs import (
    Component,
    Force,
    Mass,
    NotFoundError,
    Position,
    Static,
    StunecsError,
    Vec2,
    Velocity,
    World,
)


@dataclass
class Enemy:
    health: int = 3


class Boss(Enemy):
    pass


class Crate(Component):
    coins: int = 0
    locked: bool = False
    drift: Vec2 = Vec2(0, 0)
    label: str = ""


def test_mass_brings_only_what_is_missing(world):
    ball = world.spawn(Mass(2), Velocity(3, 0))
    assert world.query(Position, Velocity, Force) == [(ball, ((0, 0), (3, 0), (0, 0)))]


def test_despawning_is_safe_twice_and_while_looping(world):
    world.spawn_many(Position(), count=5)
    for entity, _ in world.query(Position):
        world.despawn(entity)
        world.despawn(entity)
        assert not world.exists(entity)
        assert not world.has(entity, Position)
        world.spawn(Position())
    assert [entity for entity, _ in world.query(Position)] == [6, 7, 8, 9, 10]


def test_a_query_is_in_entity_order_and_is_the_callers_own(world):
    entities = world.spawn_many(Position(), count=100)
    for entity in entities[::3]:
        world.despawn(entity)
    world.spawn_many(Position(), count=10)
    world.spawn(Position())
    world.query(Position).clear()
    found = [entity for entity, _ in world.query(Position)]
    assert len(found) == 77
    assert found == sorted(found)


def test_a_subclass_matches_its_base(world):
    grunt = world.spawn(Enemy())
    assert len(world.query(Enemy)) == 1
    boss = world.spawn(king := Boss(9))
    assert [entity for entity, _ in world.query(Enemy)] == [grunt, boss]
    assert world.get(boss, Enemy) is king
    assert not world.has(grunt, Boss)
    assert world.remove(boss, Enemy) is king
    assert not world.has(boss, Enemy)


def test_a_view_stays_live_through_growth_and_keeps_its_values_after_it(world):
    ball = world.spawn(position := Position(1, 2), Velocity(1, 0))
    world.spawn_many(Position(), count=1000)
    world.step(1)
    assert position == (2, 2)
    world.despawn(ball)
    heir = world.spawn(Position(7, 7))
    position.x = 5
    assert (position, world.get(heir, Position)) == ((5, 2), (7, 7))


def test_spawn_many_takes_arrays_single_values_and_plain_objects(world):
    points = np.array([[0, 1], [2, 3], [4, 5]])
    entities = world.spawn_many(
        Position.many(points),
        Velocity.many(x=[1, 2, 3], y=9),
        Mass(2),
        Crate.many(coins=[1, 2, 3], drift=points, label=["a", "b", "c"]),
        Static(),
        Enemy(),
    )
    points[:] = -1
    last = entities[-1]
    assert (world.get(last, Position), world.get(last, Velocity)) == ((4, 5), (3, 9))
    assert world.get(last, Crate) == Crate(3, False, Vec2(4, 5), "c")
    assert world.get(last, Mass).inverse == 0
    world.get(last, Enemy).health = 0
    assert [enemy.health for _, (enemy,) in world.query(Enemy)] == [3, 3, 0]
    assert gc.isenabled()


def test_spawn_many_gives_the_same_bodies_as_spawn(world):
    numbers = np.random.default_rng(0).uniform(1, 2, (40, 3))
    world.spawn_many(Velocity.many(numbers[:, :2]), Mass.many(numbers[:, 2]))
    with World() as other:
        for vx, vy, mass in numbers:
            other.spawn(Velocity(vx, vy), Mass(mass))
            other.momentum()
        for each in (world, other):
            each.add_force(lambda bodies: (1, 2))
            each.run(0.5)
        assert world.query(Position, Velocity) == other.query(Position, Velocity)


def test_spawn_many_of_nothing(world):
    assert world.spawn_many(Position.many(np.empty((0, 2))), Mass(1)) == []
    assert world.spawn_many(count=2) == [1, 2]
    world.step()


BAD_CALLS = [
    (lambda w, e: Mass(0), ValueError, "Mass.value must be positive.* not 0"),
    (lambda w, e: Mass(-2), ValueError, "Mass.value .* not -2"),
    (lambda w, e: Mass(math.inf), ValueError, "Mass.value .* not inf"),
    (lambda w, e: Mass(5e-324), ValueError, "Mass.value .* not 5e-324"),
    (lambda w, e: Mass("2"), TypeError, "Mass.value must be a number, not '2'"),
    (lambda w, e: Position(0.0, math.nan), ValueError, "Position.y must be finite, not nan"),
    (lambda w, e: Velocity(math.inf, math.inf), ValueError, "Velocity.x .* not inf"),
    (lambda w, e: Position(10**400, 0), ValueError, "Position.x must be finite"),
    (lambda w, e: setattr(w.get(e, Mass), "value", 0), ValueError, "entity 1: Mass.value .* not 0"),
    (lambda w, e: setattr(w.get(e, Force), "x", math.nan), ValueError, "entity 1: Force.x .* nan"),
    (lambda w, e: w.get(e, Position).set((5.0, math.inf)), ValueError, "Position.y .* not inf"),
    (lambda w, e: w.apply_force(e, (1, math.nan)), ValueError, "force.y .* not nan"),
    (lambda w, e: w.apply_force(e, (1, 2, 3)), TypeError, "force must be two numbers"),
    (lambda w, e: w.apply_force(e, (1, 2), at=(math.nan, 0)), ValueError, "at.x .* not nan"),
    (lambda w, e: w.apply_impulse(e, (-math.inf, 0)), ValueError, "impulse.x .* not -inf"),
    (lambda w, e: setattr(w, "gravity", (0, math.nan)), ValueError, "gravity.y .* not nan"),
    (lambda w, e: setattr(w, "gravity", -9.8), TypeError, "gravity must be two numbers"),
    (lambda w, e: setattr(w, "dt", 0), ValueError, "dt .* not 0"),
    (lambda w, e: setattr(w, "integrator", "rk"), ValueError, "did you mean 'rk4'"),
    (lambda w, e: w.step(-0.1), ValueError, "dt .* not -0.1"),
    (lambda w, e: w.step(math.nan), ValueError, "dt .* not nan"),
    (lambda w, e: w.step(math.inf), ValueError, "dt .* not inf"),
    (lambda w, e: w.run(-1), ValueError, "seconds .* not -1"),
    (lambda w, e: w.spawn(Position(), Static), TypeError, "class Static"),
    (lambda w, e: w.spawn(Enemy), TypeError, "class Enemy"),
    (lambda w, e: w.add(e, Position(9, 9), Static), TypeError, "class Static"),
    (lambda w, e: w.spawn(Mass(1), Mass(2)), ValueError, "only one Mass"),
    (lambda w, e: w.spawn(Mass(1), w.get(e, Position)), ValueError, "belongs to entity 1"),
    (lambda w, e: w.spawn(Mass.many([1, 2])), TypeError, "for spawn_many"),
    (lambda w, e: w.get(99, Mass), KeyError, "entity 99 does not exist"),
    (lambda w, e: w.add(99, Static()), KeyError, "entity 99 does not exist"),
    (lambda w, e: w.remove(99, Mass), KeyError, "entity 99 does not exist"),
    (lambda w, e: w.apply_impulse(99, (1, 0)), KeyError, "entity 99 does not exist"),
    (lambda w, e: w.remove(e, Static), KeyError, "entity 1 has no Static"),
    (lambda w, e: w.get(e, Mass(1)), TypeError, "expected a component class"),
    (lambda w, e: w.has(e, "Mass"), TypeError, "expected a component class"),
    (lambda w, e: w.query([Mass]), TypeError, "expected a component class"),
    (lambda w, e: Mass.many([1, 0, 2]), ValueError, "Mass.value .* not 0"),
    (lambda w, e: Position.many([[0, 0], [1, math.nan]]), ValueError, "Position.* not nan"),
    (lambda w, e: Position.many(np.zeros((4, 3))), ValueError, r"\(n, 2\), not \(4, 3\)"),
    (lambda w, e: Crate.many(coins=[1, 1.5, 2]), ValueError, "Crate.coins .* not 1.5"),
    (lambda w, e: Crate.many(locked=[0, 2]), TypeError, "Crate.locked must be True or False"),
    (lambda w, e: w.spawn_many(Mass.many([1, 2]), count=3), ValueError, "one length"),
    (lambda w, e: w.spawn_many(Enemy(), count=10**12), ValueError, "count must be between"),
    (lambda w, e: w.spawn_many(Enemy(), count=20_000_000), ValueError, "at most 20,000,000"),
]


@pytest.mark.parametrize(("call", "builtin", "message"), BAD_CALLS)
def test_bad_input_is_named_and_changes_nothing(world, call, builtin, message):
    ball = world.spawn(Position(1, 2), Velocity(3, 4), Mass(2))
    with pytest.raises(StunecsError, match=message) as caught:
        call(world, ball)
    assert isinstance(caught.value, builtin)
    world.step(1)
    assert world.query(Position, Velocity, Mass) == [
        (ball, ((4, 2 + (4 - 9.8)), (3, 4 - 9.8), Mass(2)))
    ]
    assert world.spawn() == ball + 1


def test_a_despawned_entity_is_gone_for_good(world):
    ball = world.spawn(Mass(1))
    world.despawn(ball)
    assert world.spawn(Mass(1)) != ball
    with pytest.raises(NotFoundError, match="does not exist"):
        world.get(ball, Position)
