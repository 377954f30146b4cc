"""Plain esper calls and World calls on the same entities."""

from dataclasses import dataclass
from typing import NewType

import esper
import pytest

from stunecs import (
    Force,
    InvalidTypeError,
    InvalidValueError,
    Mass,
    Position,
    Stage,
    Static,
    Velocity,
    World,
)
from stunecs.ecs.resources import registry_of


@dataclass
class Name:
    text: str


class Push(esper.Processor):
    def process(self, dt):
        for _, force in esper.get_component(Force):
            force.x += 10


def test_a_body_made_and_stepped_with_esper_alone_falls(world):
    ball = esper.create_entity(Position(0, 10), Mass(2), Force())
    esper.add_processor(Push())
    esper.process(0.5)
    assert esper.component_for_entity(ball, Velocity) == pytest.approx((2.5, -4.9))
    assert world.get(ball, Position) is esper.component_for_entity(ball, Position)
    assert world.time == 0.5


def test_process_without_a_dt_takes_the_worlds(world):
    esper.process()
    assert world.time == world.dt


def test_esper_sees_what_the_world_does(world):
    ball = world.spawn(Mass(1), Name("ball"))
    assert [entity for entity, _ in esper.get_components(Position, Name)] == [ball]
    world.remove(ball, Name)
    assert esper.get_components(Position, Name) == []
    world.despawn(ball)
    assert esper.get_component(Position) == []


def test_replacing_a_component_with_an_equal_one_is_noticed(world):
    ball = world.spawn(old := Position(1, 2), Mass(1))
    esper.add_component(ball, new := Position(1, 2))
    world.step()
    assert old == (1, 2)
    assert new.y < 2


def test_a_component_can_move_to_another_entity_or_world(world):
    first, second = world.spawn(Position(1, 2)), world.spawn()
    esper.add_component(second, position := esper.remove_component(first, Position))
    assert world.query(Position) == [(second, (position,))]
    esper.remove_component(second, Position)
    with World() as other:
        other.spawn(position, Velocity(1, 0))
        other.step(1)
    assert position == (2, 2)


def test_a_deferred_delete_takes_effect_in_the_world_at_once(world):
    ball = world.spawn(position := Position(0, 5), Mass(1))
    esper.delete_entity(ball)
    assert not world.exists(ball)
    assert world.query(Position) == []
    world.spawn(Position(7, 7), Mass(1))
    world.step()
    assert position == (0, 5)
    assert ball not in list(esper.get_entities())


def test_despawn_finishes_a_deferred_delete(world):
    ball = world.spawn(Mass(1))
    esper.delete_entity(ball)
    world.despawn(ball)
    assert esper.get_component(Mass) == []
    esper.process(0.1)


@pytest.mark.parametrize("step", [World.step, lambda world: (world.exists(1), esper.process(0.1))])
def test_deleting_what_is_gone_does_not_jam_the_world(world, step):
    ball = world.spawn(Mass(1))
    world.despawn(ball)
    esper.delete_entity(ball)
    step(world)
    assert world.time > 0


def test_a_processor_may_delete_what_is_gone_under_a_bare_process(world):
    ball = world.spawn(Mass(1))
    world.add_processor(lambda world, dt: esper.delete_entity(ball))
    for _ in range(4):
        esper.process(0.25)
    assert world.time == 1


def test_an_id_reused_after_clear_database_is_a_new_entity(world):
    departed = []
    registry_of(world).on_despawn.append(lambda entity, *_: departed.append(entity))
    old = world.spawn(position := Position(1, 1), Mass(1), Static())
    esper.clear_database()
    new = esper.create_entity(Mass(2))
    world.step(1)
    assert departed == [old] == [new]
    assert position == (1, 1)
    assert world.get(new, Position) == (0, -9.8)


def test_aliases_and_none_are_kept_as_esper_keeps_them(world):
    class Sprite:
        pass

    ball = esper.create_entity(None)
    esper.add_component(ball, name := Name("ball"), type_alias=Sprite)
    esper.add_component(ball, 3, type_alias=NewType("Lives", int))
    assert world.get(ball, Sprite) is name
    assert world.has(ball, type(None))
    world.despawn(ball)
    assert world.query(Sprite) == []


@pytest.mark.parametrize(
    ("add", "error", "message"),
    [
        (lambda e, taken: esper.add_component(e, taken), InvalidValueError, "already belongs"),
        (lambda e, taken: esper.add_component(e, Static), InvalidTypeError, "class Static"),
        (lambda e, taken: esper.add_component(e, (1, 2), Position), InvalidTypeError, "stand in"),
    ],
)
def test_a_bad_component_is_reported_once_and_taken_off(world, add, error, message):
    owner, entity = world.spawn(taken := Position(1, 2)), world.spawn()
    add(entity, taken)
    with pytest.raises(error, match=f"entity {entity}.*{message}"):
        world.step()
    world.step()
    assert esper.components_for_entity(entity) == ()
    assert world.query(Position) == [(owner, (Position(1, 2),))]


def test_esper_priorities_keep_their_order_inside_update(world):
    low, default, high = Push(), Push(), Push()
    esper.add_processor(low, -500)
    esper.add_processor(high, 500)
    world.add_processor(default)
    assert world.processors[:3] == (high, default, low)
    assert world.processors[3].priority == Stage.GRAVITY


def test_changes_through_the_world_never_rescan(world, monkeypatch):
    monkeypatch.setattr(registry_of(world), "_rescan", lambda: pytest.fail("rescanned"))
    with World():
        ball = world.spawn(Mass(1))
        world.add(ball, Static())
    world.remove(ball, Static)
    world.spawn_many(Mass(1), count=100)
    world.despawn(ball)
    esper.delete_entity(ball + 1)
    world.step()
    esper.process(0.1)
    assert len(world.query(Mass)) == 99


def test_processors_that_plain_esper_adds_or_removes_count_from_the_next_step(world):
    log = []

    class Late(esper.Processor):
        def process(self, dt):
            log.append("late")

    class Once(esper.Processor):
        def process(self, dt):
            log.append("once")
            esper.remove_processor(Once)
            esper.add_processor(Late(), priority=-1)

    for step in (world.step, esper.process):
        world.step()  # which works out the order of its turns, and keeps that
        esper.add_processor(Once())
        step(0.1)
        step(0.1)
        esper.remove_processor(Late)
        step(0.1)
    assert log == ["once", "late"] * 2


def test_a_bare_process_that_raised_is_over(world):
    world.add_processor(fail := lambda world, dt: 1 / 0)
    entity, start = world.spawn(), world.snapshot()
    with pytest.raises(ZeroDivisionError) as held:
        esper.process(0.1)
    world.remove_processor(fail)
    world.despawn(entity)
    world.restore(start)  # at once, although the traceback still holds esper's frame
    assert held.traceback
    assert world.exists(entity)
