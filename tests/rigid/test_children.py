"""A child's collider is in place at once, and moves with its parent."""

import math

import esper
import pytest

from stunecs import (
    AngularVelocity,
    Box,
    Capsule,
    Character,
    Circle,
    Collider,
    DistanceJoint,
    Mass,
    Parent,
    Position,
    Rotation,
    Static,
    Velocity,
)

SPAWNERS = {
    "spawn": lambda world, link: world.spawn(link),
    "add": lambda world, link: world.add(child := world.spawn(), link) or child,
    "spawn_many": lambda world, link: world.spawn_many(link, count=2)[1],
    "esper": lambda world, link: esper.create_entity(link),
}


@pytest.mark.parametrize("how", SPAWNERS)
def test_a_child_is_in_place_as_soon_as_it_is_spawned(make, how):
    world = make()
    parent = world.spawn(Position(50, 50), Rotation(math.pi / 2))
    child = SPAWNERS[how](world, Parent(parent, (2, 0), angle=1))
    assert world.at(child) == pytest.approx((50, 52))
    assert world.get(child, Rotation).angle == pytest.approx(math.pi / 2 + 1)


def test_a_new_child_hits_nothing_at_the_origin(make):
    world, heard = make(gravity=(0, 0)), []
    hero, far = world.ball(0.2, 0, 0.5), world.spawn(Position(50, 50))
    world.on_collision(hero, begin=lambda *call: heard.append(call))
    world.step()
    world.spawn(Parent(far), Collider(Box(2, 2)))
    world.run(0.5)
    assert not heard
    assert world.at(hero) == (0.2, 0)


def test_queries_find_a_grandchild_where_its_root_has_been_put(make):
    world = make()
    root = world.spawn(Position(0, 0))
    tip = world.spawn(Parent(world.spawn(Parent(root, (1, 0))), (1, 0)), Collider(Circle(0.1)))
    assert world.at_point((2, 0)) == [tip]
    world.get(root, Position).y = 5
    assert (world.at_point((2, 0)), world.at_point((2, 5))) == ([], [tip])


@pytest.mark.parametrize("more", [(), (Mass,)], ids=["kinematic", "dynamic"])
@pytest.mark.parametrize("speed", [40, 400])
def test_a_fast_sensor_on_a_child_misses_nothing(make, integrator, speed, more):
    world, heard = make(gravity=(0, 0), integrator=integrator), []
    root = world.spawn(Position(0, -1), Velocity(speed, 0), *(kind(1) for kind in more))
    probe = world.spawn(Parent(root, (0, 1)), Collider(Circle(0.1), sensor=True))
    targets = [world.ball(2 + 1.37 * i, 0, 0.1, mass=None) for i in range(20)]
    world.on_collision(probe, begin=lambda world, a, b, contact: heard.append(b))
    world.run(40 / speed)
    assert heard == targets


def test_a_sensor_on_a_child_swings_with_its_parent(make):
    world, heard = make(), []
    root = world.spawn(Position(0, 0), AngularVelocity(30))
    probe = world.spawn(Parent(root, (2, 0)), Collider(Circle(0.05), sensor=True))
    targets = [world.ball(2 * math.cos(a), 2 * math.sin(a), 0.05, mass=None) for a in range(1, 6)]
    world.on_collision(probe, begin=lambda world, a, b, contact: heard.append(b))
    world.run(0.2)
    assert heard == targets


def test_a_sensor_on_a_child_does_not_follow_the_path_that_a_bounce_cut_short(make):
    world, heard = make(gravity=(0, 0)), []
    world.wall(1, 0, 0.02, 4, restitution=1)
    world.ball(1.5, 0, 0.1, mass=None)
    ball = world.ball(0, 0, 0.1, v=(120, 0))
    probe = world.spawn(Parent(ball, (0, 0.05)), Collider(Circle(0.05), sensor=True))
    world.on_collision(probe, begin=lambda world, a, b, contact: heard.append(b))
    world.step()
    assert heard == [ball]
    assert world.at(probe) == pytest.approx(world.at(ball) + (0, 0.05))


def test_a_solid_child_bats_a_ball_with_its_parents_speed(make):
    world = make(gravity=(0, 0))
    root = world.spawn(Position(0, 0), Velocity(50, 0))
    world.spawn(Parent(root, (0, 1)), Collider(Box(0.02, 1), restitution=1))
    ball = world.ball(3, 1, 0.05)
    world.run(0.2)
    assert world.v(ball) == pytest.approx((100, 0), abs=1e-9)


def cart(world, kind):
    """Going at 2 m/s."""
    if kind == "kinematic":
        return world.spawn(Position(0, 0.5), Velocity(2, 0))
    if kind == "lift":
        return world.spawn(Position(0, 0.5), Velocity(2, 1))
    world.floor(friction=0)
    return world.box(0, 0.5, v=(2, 0), friction=0)


@pytest.mark.parametrize("rider", ["box", "character"])
@pytest.mark.parametrize("kind", ["kinematic", "lift", "on ice"])
def test_a_rider_stays_on_a_child(make, kind, rider):
    world = make()
    root = cart(world, kind)
    deck = world.spawn(Parent(root, (0, 1)), Collider(Box(4, 0.2)))
    legs = [Character()] if rider == "character" else []
    shape = Capsule(0.5, 1) if legs else Box(1, 1)
    body = world.body(shape, 0, 2.1, *legs, v=world.v(root))
    world.run(10)
    assert (world.at(body) - world.at(deck) - (0, 0.6)).length < 0.01
    assert world.v(body) == pytest.approx(world.v(root), abs=0.01)


def test_friction_on_a_child_drags_a_box_along(make):
    world = make()
    world.spawn(Parent(cart(world, "kinematic"), (0, 1)), Collider(Box(40, 0.2), friction=0.1))
    box = world.box(0, 2.1, friction=0.1)
    world.run(1)
    assert world.v(box).x == pytest.approx(0.98, rel=0.01)


def test_an_upright_child_of_a_wheel_does_not_turn_its_rider_off(make):
    world = make()
    wheel = world.spawn(Position(0, 0), AngularVelocity(0.5))
    hook = world.spawn(Parent(wheel, (2, 0)))
    gondola = world.spawn(Parent(hook, (0, -1), upright=True), Collider(Box(2, 0.2), friction=1))
    box = world.box(2, -0.4, v=(0, 1), friction=1)
    world.run(10)
    assert (world.at(box) - world.at(gondola) - (0, 0.6)).length < 0.02


def test_a_solid_child_does_not_push_its_parent(make):
    world = make(gravity=(0, 0))
    parent = world.ball(0, 0, 0.5, v=(1, 0))
    world.spawn(Parent(parent, (0.3, 0)), Collider(Circle(0.5)))
    world.run(1)
    assert world.at(parent) == pytest.approx((1, 0))


def test_a_bob_hangs_straight_from_a_child_in_steady_motion(make):
    world = make()
    hook = world.spawn(Parent(world.spawn(Position(0, 0), Velocity(5, 0)), (1, 0)))
    bob = world.ball(1, -1, 0.1, v=(5, 0))
    world.spawn(DistanceJoint(hook, bob))
    world.run(2)
    assert world.v(bob) == pytest.approx((5, 0), abs=1e-3)
    assert world.at(bob) == pytest.approx((11, -1), abs=1e-3)


def test_a_child_stops_and_starts_with_its_parent_and_stays_when_set_free(make):
    world = make()
    root = world.spawn(Position(0, 0), Velocity(1, 0), Static())
    deck = world.spawn(Parent(root), Collider(Box(4, 0.2), friction=1))
    box = world.box(0, 0.6, friction=1)
    world.run(2)
    assert world.is_asleep(box)
    world.remove(root, Static)
    world.run(1)
    assert world.v(box).x == pytest.approx(1)
    world.remove(deck, Parent)
    world.run(1)
    assert world.v(box).x == pytest.approx(0, abs=1e-6)
    assert world.at(deck).x == pytest.approx(1)


def test_children_rewind_fork_and_load_bit_for_bit(make, tmp_path):
    world, loaded = make(), make()
    world.spawn(Parent(cart(world, "on ice"), (0, 1)), Collider(Box(4, 0.2)))
    box = world.box(0, 2.5)
    world.run(0.5)
    snapshot = world.snapshot()
    world.save(tmp_path / "cart.save")
    loaded.load(tmp_path / "cart.save")
    with world.fork() as fork:
        for each in (world, loaded, fork):
            each.run(1)
        end = world.at(box)
        assert end == loaded.at(box) == fork.get(box, Position) / 1
    world.restore(snapshot)
    world.run(1)
    assert world.at(box) == end


def test_a_child_stands_still_under_a_pushed_scene(make):
    world = make()
    deck = world.spawn(Parent(cart(world, "kinematic"), (0, 1)), Collider(Box(4, 0.2)))
    box = world.box(0, 2.1, v=(2, 0))
    world.run(0.5)
    world.scenes.push(lambda world: world.ball(0, 9, 1))
    world.step()
    before = world.at(deck)
    world.run(0.5)
    assert world.at(deck) == before
    world.scenes.pop()
    world.run(1)
    assert world.at(box).x == pytest.approx(world.at(deck).x, abs=0.01)
