"""Static and sliding friction, and the impulses that a contact reports."""

from itertools import pairwise
from math import atan, cos, sin

import pytest

from stunecs import (
    Box,
    Collider,
    DistanceJoint,
    Fixture,
    InvalidValueError,
    Mass,
    Vec2,
    Velocity,
)

G = 9.8
GRIPPY = {"friction": 0.3, "static_friction": 0.6}


def push(world, per_kilogram):
    world.add_force(lambda bodies: bodies.mass * (per_kilogram, 0))


@pytest.mark.parametrize(("mass", "size"), [(1, 0.2), (0.01, 0.02), (2000, 2)])
@pytest.mark.parametrize("share", [0.51, 0.58, 0.62, -0.58, -0.8])
def test_a_block_holds_up_to_its_static_friction_and_then_slides_on_less(make, mass, size, share):
    world = make()
    world.floor(**GRIPPY)
    block = world.box(0, size / 2, 2 * size, size, mass=mass, **GRIPPY)
    push(world, share * G)
    world.run(1)
    speed = 0 if abs(share) < 0.6 else G * share * (1 - 0.3 / abs(share))
    assert world.v(block).x == pytest.approx(speed, rel=0.03, abs=0.01)


@pytest.mark.parametrize(("tangent", "speed"), [(0.55, 0), (0.65, 0), (0.45, 0.5)])
def test_a_slope_that_holds_a_block_at_rest_does_not_hold_one_that_slides(make, tangent, speed):
    slope = atan(tangent)
    world = make(gravity=(G * sin(slope), -G * cos(slope)))
    world.floor(**GRIPPY)
    block = world.box(0, 0.1, 0.4, 0.2, v=(speed, 0), **GRIPPY)
    world.run(2)
    gain = G * (sin(slope) - 0.3 * cos(slope)) if speed or tangent > 0.6 else 0
    assert world.v(block).x == pytest.approx(speed + 2 * gain, rel=0.02, abs=0.01)


def test_a_block_that_has_stopped_is_held_by_static_friction_again(make):
    world = make()
    world.floor(**GRIPPY)
    block = world.box(0, 0.1, 0.4, 0.2, v=(-4, 0), **GRIPPY)
    push(world, 0.5 * G)
    world.run(3)
    assert world.at(block).x == pytest.approx(-(4**2) / (2 * 0.8 * G), abs=4 * world.dt)
    assert world.v(block).x == pytest.approx(0, abs=0.01)


SLAB = Box(0.4, 0.2)
FIELDS = "friction", "static_friction"


@pytest.mark.parametrize(
    ("floor", "collider", "fixture", "pair"),
    [
        pytest.param((0.1, 0.4), (0.4, 0.9), (), (0.2, 0.6), id="both have their own"),
        pytest.param((0.4,), (0.1, 0.9), (), (0.2, 0.6), id="one has only a friction"),
        pytest.param((0.4,), (0.4,), (), (0.4, 0.4), id="both have only a friction"),
        pytest.param((0.3, 0.6), (0.3, 0.6), (0.075, 0.15), (0.15, 0.3), id="a fixture's own"),
        pytest.param((0.3, 0.6), (0.3, 0.6), (0.075,), (0.15, 0.6), id="a fixture inherits it"),
        pytest.param((0.4,), (0.9,), (0.1,), (0.2, 0.2), id="a fixture has only a friction"),
    ],
)
@pytest.mark.parametrize("share", [0.95, 1.1])
def test_a_pair_uses_the_geometric_mean(make, floor, collider, fixture, pair, share):
    """Each is given as its friction, and then its static friction if it has one."""
    floor, collider, fixture = (
        dict(zip(FIELDS, one, strict=False)) for one in (floor, collider, fixture)
    )
    world, (sliding, static) = make(), pair
    world.floor(**floor)
    block = world.body(Fixture(SLAB, **fixture) if fixture else SLAB, 0, 0.1, **collider)
    push(world, share * static * G)
    world.run(1)
    speed = G * (share * static - sliding) if share > 1 else 0
    assert world.v(block).x == pytest.approx(speed, rel=0.03, abs=0.01)


def test_static_friction_is_saved_and_can_change_during_play(make, tmp_path):
    world, loaded = make(gravity=(0.5 * G, -G)), make()
    world.floor(**GRIPPY)
    block = world.body(Fixture(SLAB, static_friction=0.7), 0, 0.1, friction=0.3)
    world.save(tmp_path / "slope.save")
    loaded.load(tmp_path / "slope.save")
    loaded.run(2)
    assert loaded.v(block).x == pytest.approx(0, abs=0.01)
    collider = loaded.get(block, Collider)
    collider.shape, collider.static_friction = SLAB, 0.7
    loaded.run(2)
    assert loaded.v(block).x == pytest.approx(0, abs=0.01)
    collider.static_friction = 0.35
    loaded.run(1)
    assert loaded.v(block).x == pytest.approx(0.2 * G, rel=0.03)


@pytest.mark.parametrize("kind", [Collider, Fixture])
@pytest.mark.parametrize("value", [-0.1, float("nan")])
def test_a_bad_static_friction_is_refused(kind, value):
    with pytest.raises(InvalidValueError, match="static_friction"):
        kind(SLAB, static_friction=value)


def on_b(contact):
    """The whole impulse on `b`. Friction acts along the normal turned a quarter to the left."""
    x, y = contact.normal
    return Vec2(x, y) * contact.impulse + Vec2(-y, x) * contact.friction_impulse


@pytest.mark.parametrize("way", [1, -1])
def test_a_sliding_block_reports_its_weight_and_its_friction(make, way):
    world = make()
    floor, block = (
        world.floor(friction=0.3),
        world.box(0, 0.5, 2, 1, mass=4, v=(5 * way, 0), friction=0.3),
    )
    world.run(0.5)
    weight = 4 * G * world.dt
    for one in (floor, block):  # the normal and the body that is `b` turn round together
        [contact] = world.contacts(one)
        assert contact.impulse == pytest.approx(weight, rel=0.01)
        assert contact.friction_impulse == pytest.approx(0.3 * weight * way, rel=0.01)


def test_a_block_that_holds_reports_only_the_friction_that_it_needs(make):
    world = make(gravity=(1, -G), sleep=False)
    floor = world.floor()
    world.box(0, 0.5, 2, 1, mass=4)
    world.run(1)
    [contact] = world.contacts(floor)
    assert on_b(contact) == pytest.approx(Vec2(-1, G) * 4 * world.dt, rel=0.01)


def test_a_handler_hears_the_friction_of_a_bounce(make):
    world, heard = make(gravity=(0, 0)), []
    floor = world.floor(friction=0.1)
    world.ball(0, 1, 0.1, mass=2, v=(6, -4), friction=0.1, restitution=0.5)
    world.on_collision(floor, Mass, begin=lambda *arguments: heard.append(on_b(arguments[-1])))
    world.run(0.5)
    assert heard == [pytest.approx((-0.1 * 12, 12), rel=1e-3)]


def falling_chain(world):
    places = [(0.004 * (-1) ** i, 0.012 + 0.05 * i) for i in range(40)]
    beads = [world.ball(x, y, 0.01, mass=1 / 40, group=1) for x, y in places]
    for a, b in pairwise(beads):
        world.spawn(DistanceJoint(a, b, rope=True))


def bouncing_ball(world):
    world.ball(0, 0.15, 0.1, v=(3, -1), restitution=0.7)


def tumbling_box(world):
    world.box(0, 0.5, 0.6, 0.2, v=(-4, -3), angle=0.6, restitution=0.3)


def ball_on_a_stack(world):
    for level in range(3):
        world.box(0, 0.1 + 0.2 * level, 0.4, 0.2, mass=0.2)
    world.ball(-0.3, 1, 0.1, mass=0.4, v=(2, -3), restitution=0.8)


def hail(world):
    for i in range(200):
        world.ball(
            i % 20 * 0.11,
            0.1 + i // 20 * 0.11,
            0.05,
            mass=1 / 200,
            v=(2 + sin(i), -1),
            restitution=0.3,
        )


@pytest.mark.parametrize(
    "spawn", [falling_chain, bouncing_ball, tumbling_box, ball_on_a_stack, hail]
)
def test_the_floors_impulses_add_up_to_the_momentum_that_it_gave(make, spawn):
    """Each scene weighs a kilogram."""
    world = make(sleep=False)
    floor = world.floor(friction=0.3)
    spawn(world)
    before, total = world.momentum(), Vec2()
    for contacts in world.watch(0.6, lambda: world.contacts(floor)):
        total = sum(map(on_b, contacts), total)
    assert total == pytest.approx(world.momentum() - before + (0, G * world.time), abs=0.1)


def test_the_impulses_between_two_free_bodies_are_the_change_in_their_momentum(make):
    world = make(gravity=(0, 0))
    a, b = world.ball(0, 0, 0.5, v=(5, 0), restitution=0.5), world.box(2, 0.4, mass=3, angle=0.3)
    total = Vec2()
    for contacts in world.watch(1, lambda: world.contacts(a)):
        total = sum(map(on_b, contacts), total)
    assert total.length > 1
    assert total == pytest.approx(world.get(b, Velocity) * 3, abs=1e-3)
