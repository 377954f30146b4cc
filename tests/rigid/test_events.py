import math
from dataclasses import dataclass

import esper
import pytest

from stunecs import (
    Chain,
    Circle,
    Collider,
    DistanceJoint,
    FixedRotation,
    Joint,
    Mass,
    Position,
    StunecsError,
    Vec2,
)
from stunecs.rigid.engine import Engine


class Bullet:
    pass


class Tracer(Bullet):
    pass


@dataclass
class Name:
    text: str


def log(world, a, b=None):
    events = []
    world.on_collision(
        a,
        b,
        begin=lambda world, a, b, contact: events.append(("begin", a, b)),
        end=lambda world, a, b, contact: events.append(("end", a, b)),
    )
    return events


@pytest.mark.parametrize("e", [0, 0.5])
def test_a_contact_gives_point_normal_and_impulse(scene, e):
    world, seen = scene(gravity=(0, 0)), []
    ball, floor = world.ball(3, 1, 0.25, Tracer(), mass=2, v=(0, -4), restitution=e), world.floor()
    world.on_collision(floor, Bullet, lambda world, a, b, contact: seen.append(contact))
    world.run(1)
    (contact,) = seen
    assert (contact.a, contact.b) == (floor, ball)
    assert contact.point / world.scale == pytest.approx((3, 0), abs=0.001)
    assert contact.normal == pytest.approx((0, 1))
    assert contact.impulse / world.scale == pytest.approx(2 * 4 * (1 + e), rel=0.01)


def test_a_hundred_bullets_hit_one_target(scene):
    world, hits, ends = scene(gravity=(0, 0)), [], []
    target = world.box(0, 0, 1, 60, mass=1e6)
    world.spawn(DistanceJoint(world.spawn(Position(9 * world.scale, 0)), target))
    for i in range(100):
        world.ball(-1, i / 2 - 25, 0.05, Bullet(), v=(100, 0))

    def hit(world, bullet, target, contact):
        hits.append(bullet)
        world.despawn(bullet)
        world.despawn(target)

    world.on_collision(Bullet, target, hit, lambda world, a, b, contact: ends.append(a))
    world.step()
    assert len(hits) == 1
    assert ends == hits
    assert world.query(Joint) == []
    assert not any(world.contacts(bullet) for bullet, _ in world.query(Bullet))
    world.run(1)
    assert len(hits) == len(ends) == 1


def test_whatever_leaves_a_sensor_gets_its_end(scene):
    world, left = scene(gravity=(0, 0)), []
    zone = world.wall(0, 0, 10, 10, sensor=True)
    a, b, c = (world.ball(2 * i, 0, 0.5, Name(text)) for i, text in enumerate("abc"))
    events = log(world, zone, Name)
    world.on_collision(zone, Name, end=lambda w, _, b, contact: left.append(contact.get(b, Name)))
    world.run(0.5)
    world.despawn(a)
    world.get(b, Position).x = 50 * world.scale
    world.get(c, Collider).mask = 0
    world.run(0.5)
    assert events == [(kind, zone, body) for kind in ("begin", "end") for body in (a, b, c)]
    assert left == [Name("a"), Name("b"), Name("c")]


@pytest.mark.parametrize("mass", [1, None])
def test_a_fast_ball_crosses_a_thin_sensor_within_one_step(scene, mass):
    world = scene(gravity=(0, 0))
    gate, ball = (
        world.wall(0, 0, 0.01, 2, sensor=True),
        world.ball(-1, 0, 0.05, v=(200, 0), mass=mass),
    )
    events = log(world, gate)
    world.step()
    assert events == [("begin", gate, ball), ("end", gate, ball)]
    assert world.v(ball) == pytest.approx((200, 0))


def test_a_sensor_behind_a_wall_hears_nothing_of_a_ricochet(make):
    world = make(gravity=(0, 0))
    world.wall(0, 0, 0.1, 4)
    behind, before = (world.wall(x, 0, 0.1, 4, sensor=True) for x in (1, -3))
    ball = world.ball(-1, 0, 0.05, v=(400, 0), restitution=1)
    events = log(world, ball)
    world.step()
    assert [event for event in events if event[0] == "begin"][1:] == [("begin", ball, before)]
    assert behind not in {event[2] for event in events}


def test_a_sensor_notices_what_is_only_ever_teleported(make):
    world = make()
    coin, cursor = world.wall(0, 0, 1, 1, sensor=True), world.wall(5, 0, 1, 1)
    events = log(world, coin)
    for x in (3, 0.5, 0.2, 3):
        world.get(cursor, Position).x = x
        world.step()
    assert events == [("begin", coin, cursor), ("end", coin, cursor)]


def test_resting_sleeping_and_reshaping_are_one_long_touch(make):
    world = make()
    floor = world.floor()
    pair = [Circle(0.5, offset=(-1, 0)), Circle(0.5, offset=(1, 0))]
    body = world.body(pair, 0, 1)
    events = log(world, body, floor)
    world.run(3)
    assert world.is_asleep(body)
    world.get(body, Collider).shape = Circle(0.5)
    world.run(1)
    assert events == [("begin", body, floor)]
    assert [(c.b, c.normal) for c in world.contacts(body)] == [(floor, (0, -1))]


def test_handlers_run_in_order_and_can_be_removed_from_inside(make):
    world, calls = make(), []
    world.floor()
    world.ball(0, 1, 0.5, Bullet(), restitution=0.9)
    once = world.on_collision(Bullet, begin=lambda *_: calls.append("once") or world.despawn(once))
    world.on_collision(Bullet, begin=lambda *_: calls.append("always"))
    world.run(1.1)
    assert calls == ["once", "always", "always"]


def test_an_exception_propagates_and_the_other_calls_are_not_lost(make):
    world, calls = make(), []
    world.floor()
    balls = [world.ball(2 * i, 0.5, 0.5, Bullet()) for i in range(3)]

    def begin(world, ball, floor, contact):
        calls.append(ball)
        if len(calls) == 1:
            raise RuntimeError("mine")

    world.on_collision(Bullet, begin=begin)
    with pytest.raises(RuntimeError, match="mine"):
        world.step()
    world.step()
    assert calls == balls


def test_a_tag_gained_or_lost_while_asleep_begins_and_ends_the_contact(make):
    world = make()
    floor, ball = world.floor(), world.ball(0, 0.5, 0.5)
    events = log(world, Bullet)
    world.run(2)
    esper.add_component(ball, Tracer())
    world.step()
    world.remove(ball, Tracer)
    world.step()
    assert events == [("begin", ball, floor), ("end", ball, floor)]


def test_contacts_that_nobody_listens_to_never_reach_python(make, monkeypatch):
    world = make()
    world.floor()
    world.ball(0, 1, 0.5, restitution=0.9)
    log(world, Bullet)
    monkeypatch.setattr(Engine.of(world).events, "take_in", pytest.fail)
    world.run(2)


@pytest.mark.parametrize("player_first", [True, False])
def test_a_handler_of_two_entities_ends_and_goes_with_either(make, player_first):
    world = make(gravity=(0, 0))
    player = world.ball(0, 0, 0.5, v=(6, 0))
    coins = [world.ball(2 + 2 * i, 0, 0.2, mass=None, sensor=True) for i in range(40)]
    pairs = [(player, coin) if player_first else (coin, player) for coin in coins]
    logs = [log(world, *pair) for pair in pairs]
    world.on_collision(player, begin=lambda world, player, coin, contact: world.despawn(coin))
    world.run(14)
    assert logs == [[("begin", *pair), ("end", *pair)] for pair in pairs]
    assert len(world.query()) == 2  # the player, and its own handler


@pytest.mark.parametrize("how", ["deferred", "at once", "all afresh"])
def test_no_begin_is_called_for_what_a_handler_deleted_through_esper(make, how):
    world, calls = make(), []
    world.floor()
    first, second = (world.ball(2 * i, 0.5, 0.5, Bullet()) for i in range(2))

    def begin(world, ball, floor, contact):
        calls.append(ball)
        if how == "all afresh":
            esper.clear_database()
            assert second in [esper.create_entity(Bullet()) for _ in range(9)]
        else:
            esper.delete_entity(second, immediate=how == "at once")

    world.on_collision(Bullet, begin=begin)
    world.step()
    assert calls == [first]


def test_the_ends_of_bounces_follow_all_the_begins_of_their_step(make):
    world = make(gravity=(0, 0))
    floor = world.floor()
    late, early = (
        world.ball(x, y, 0.25, v=(0, -30), restitution=1) for x, y in [(0, 0.5), (2, 0.3)]
    )
    events = log(world, floor)
    world.run(0.1)
    kinds_and_balls = [("begin", early), ("begin", late), ("end", late), ("end", early)]
    assert events == [(kind, floor, ball) for kind, ball in kinds_and_balls]


def test_bad_listeners_are_refused(make):
    world = make()
    with pytest.raises(StunecsError, match="component class or an entity"):
        world.on_collision(Bullet(), begin=print)
    with pytest.raises(StunecsError, match="function"):
        world.on_collision(Bullet)
    with pytest.raises(StunecsError, match="entity 99"):
        world.on_collision(99, begin=print)


def test_a_handler_for_nothing_comes_and_goes_in_a_world_with_a_joint(make):
    world = make()
    bob = world.ball(1, 5, 0.2)
    world.spawn(DistanceJoint(world.spawn(Position(0, 5)), bob))
    world.step()
    handler = world.on_collision(Bullet, begin=lambda *_: None)
    world.step()
    world.despawn(handler)
    world.step()
    assert (world.at(bob) - (0, 5)).length == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("digits", range(4))
def test_galperins_blocks_count_out_pi(make, digits):
    world, heard = make(gravity=(0, 0)), []
    elastic = {"friction": 0, "restitution": 1}
    world.wall(-0.5, 0, 1, 4, **elastic)
    small = world.box(1, 0, 0.5, 0.5, FixedRotation(), **elastic)
    world.box(2.03, 0, 0.5, 0.5, FixedRotation(), mass=100**digits, v=(-1, 0), **elastic)
    world.on_collision(
        small,
        begin=lambda world, a, b, contact: heard.append((b, contact.hits)),
        end=lambda world, a, b, contact: heard.append((b, contact.hits)),
    )
    world.run(8)
    assert sum(hits for _, hits in heard) == int(math.pi * 10**digits)
    for other in {b for b, _ in heard}:
        begins = [hits > 0 for b, hits in heard if b == other]
        assert begins == [True, False] * (len(begins) // 2)


@pytest.mark.parametrize("walls", ["chain", "boxes"])
def test_the_impulses_heard_add_up_to_the_momentum_exchanged(make, walls):
    world, heard = make(gravity=(0, 0), dt=1 / 600), []
    elastic, corners = {"friction": 0, "restitution": 1}, [(-5, -5), (5, -5), (5, 5), (-5, 5)]
    if walls == "chain":
        world.body(Chain(corners, closed=True), 0, 0, mass=None, **elastic)
    else:
        world.room(5, **elastic)
    for i in range(400):
        velocity = Vec2(500, 0).rotated(2.4 * i)
        world.ball(i % 20 / 2 - 4.75, i // 20 / 2 - 4.75, 0.1, v=velocity, **elastic)

    def hear(world, ball, other, contact):
        if not world.has(other, Mass):
            heard.append(contact.impulse)

    world.on_collision(Mass, begin=hear)
    felt = 0
    for _ in range(60):
        world.step()
        walls = [wall for wall, _ in world.query(Collider) if not world.has(wall, Mass)]
        felt += sum(contact.impulse for wall in walls for contact in world.contacts(wall))
    assert sum(heard) == pytest.approx(felt, rel=1e-9)
    # Henderson's equation of state for hard discs, whose centres have a room of 9.8 m.
    filled = 400 * math.pi * 0.1**2 / 9.8**2
    pressure = 400 * 500**2 / 2 / 9.8**2 * (1 + filled**2 / 8) / (1 - filled) ** 2
    assert sum(heard) == pytest.approx(pressure * 4 * 9.8 * 0.1, rel=0.05)


def test_a_ball_that_rolls_on_a_chain_is_heard_to_bounce_off_its_end(make):
    world, heard = make(), []
    world.body(Chain([(-5, 0), (2, 0), (2, 2)]), 0, 0, mass=None, friction=0)
    ball = world.ball(0, 0.5, 0.5, v=(3, 0), restitution=1)
    world.on_collision(ball, begin=lambda world, a, b, contact: heard.append(contact))
    world.run(1)
    assert [round(contact.normal.x) for contact in heard] == [0, 1]
    assert heard[1].impulse == pytest.approx(6, rel=0.05)
