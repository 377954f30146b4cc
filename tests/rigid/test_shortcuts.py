"""Lone bodies share a substep, pairs keep a measurement, and still springs take no substeps.

None of those changes an answer.
"""

import cmath
import math

import pytest

from stunecs import (
    AngularVelocity,
    Box,
    Capsule,
    Chain,
    Circle,
    DistanceJoint,
    HingeJoint,
    Mass,
    Position,
    Rotation,
    Velocity,
)
from stunecs.rigid.engine import Engine

G = 9.8


def sliders(world, count):
    """Boxes in lanes of their own, each with another mass, speed and friction."""
    found = []
    for k in range(count):
        speed, friction = 1 + k % 5, 0.1 + 0.05 * (k % 7)
        world.wall(0, 10 * k - 0.5, 400, 1, friction=friction)
        box = world.box(0, 10 * k + 0.5, mass=10.0 ** (k % 13 - 6), v=(speed, 0), friction=friction)
        found.append((box, speed, friction))
    return found


def test_each_of_many_sliding_boxes_stops_where_coulomb_says(make):
    world = make()
    boxes = sliders(world, 40)
    world.run(6)
    for k, (box, speed, friction) in enumerate(boxes):
        assert world.at(box).x == pytest.approx(speed**2 / (2 * friction * G), abs=speed * world.dt)
        assert world.at(box).y == pytest.approx(10 * k + 0.5, abs=1e-5)


def test_a_body_moves_as_it_would_alone_whatever_happens_to_the_others(make):
    crowded, alone = make(), make()
    (box, *_), *others = sliders(crowded, 20)
    ((same, *_),) = sliders(alone, 1)
    for step in range(60):
        kicked = others[step % len(others)][0]
        crowded.get(kicked, Velocity).x = 200 * (-1) ** step
        crowded.add(kicked, AngularVelocity(30))
        crowded.step()
        alone.step()
        assert tuple(crowded.at(box)) == pytest.approx(tuple(alone.at(same)), abs=1e-8)


def test_lone_bodies_fall_asleep_and_wake_one_by_one(make):
    world = make()
    world.floor()
    boxes = [world.box(3 * k, 0.5) for k in range(10)]
    world.run(2)
    world.get(boxes[4], Velocity).x = 1
    world.step()
    assert [world.is_asleep(box) for box in boxes] == [box != boxes[4] for box in boxes]


@pytest.mark.parametrize("spin", [0.002, 0.05, 2.0])
def test_a_slowly_turning_bar_meets_a_box_when_geometry_says(make, spin):
    world = make(gravity=(0, 0))
    meeting = math.asin(0.505 / 1.995)  # the centre of its round tip is 5 mm below the box
    start = meeting - 0.5 * min(spin, 0.2)
    bar = world.body(Capsule(4, 0.01), 0, 0, AngularVelocity(spin), mass=None, angle=start)
    box = world.box(2, 1.01)
    while not world.v(box).length:
        world.step()
    assert -1e-5 <= world.get(bar, Rotation).angle - meeting <= 1.01 * spin * world.dt


def test_a_box_that_is_moved_out_of_a_resting_wall_leaves_no_contact_behind(make):
    world = make(sleep=False)
    world.floor()
    rows = [[world.box(x - (19 - y) / 2, y + 0.5) for x in range(20 - y)] for y in range(20)]
    world.run(1)
    top, height = rows[-1][0], world.at(rows[-1][0]).y
    world.get(top, Position).y += 0.08
    before = world.v(top).y
    world.run(0.1)
    assert world.v(top).y - before == pytest.approx(-G * 0.1, rel=1e-6)
    world.run(1)
    assert world.at(top).y == pytest.approx(height, abs=0.01)


def thin_drum(world, friction):
    rim = [cmath.rect(7, math.tau * k / 64) for k in range(64)]
    wall = Chain([(at.real, at.imag) for at in rim], closed=True)
    world.body(wall, 0, 0, mass=None, friction=friction)


@pytest.mark.parametrize("shape", [Capsule(1, 0.5), Circle(0.25)], ids=["capsules", "balls"])
def test_a_crowd_that_whirls_round_a_thin_drum_stays_in_it(make, shape):
    """It sinks in a little, and so meets each edge first at a seam, which it must pass over."""
    world = make(gravity=(0, 0))
    thin_drum(world, friction=0)
    for radius in (6.7, 6.15, 5.6):
        for k in range(32):
            at = cmath.rect(radius, math.tau * k / 32)
            v = at * 1000j / 7
            world.body(
                shape, at.real, at.imag, v=(v.real, v.imag), angle=cmath.phase(v), friction=0
            )
    world.run(0.2)
    assert max(world.at(thing).length for thing, _ in world.query(Mass)) < 7


@pytest.mark.parametrize("speed", [30, 33.5, 37.5, 42.5, 45])
def test_nothing_is_pressed_through_a_thin_drum_by_an_unstoppable_bar(make, speed):
    world = make()
    thin_drum(world, friction=0.1)
    bar = world.box(0, -3.5, 0.6, 6.9, mass=50, friction=0)
    axle = world.spawn(Position(0, -3.5))
    world.spawn(HingeJoint(axle, bar, (0, -3.5), motor_speed=speed, max_torque=math.inf))
    shapes = Capsule(1, 0.5), Box(0.7, 0.7)
    places = [complex(0.75 * x, 0.75 * y) for x in range(-9, 10) for y in range(-9, 10)]
    places = [at for at in places if abs(at) < 6.3 and abs(at.real) > 0.7]
    things = [
        world.body(shapes[k % 2], at.real, at.imag, mass=0.1, friction=0.1, restitution=0.1)
        for k, at in enumerate(places)
    ]
    world.run(1.5)
    assert max(world.at(thing).length for thing in things) < 7


@pytest.mark.parametrize("integrator", ["semi_implicit", "rk4"])
def test_results_do_not_depend_on_how_much_room_the_solver_has(make, integrator):
    cramped, roomy = make(integrator=integrator), make(integrator=integrator)
    for pool in ("batches", "blocks"):
        Engine.of(roomy).pools.reserve(pool, 20_000)
    for world in (cramped, roomy):
        world.room(4)
        world.add_force(lambda bodies: -0.5 * bodies.position)
        for k in range(120):
            world.box(k % 12 * 0.6 - 3.3, k // 12 * 0.6 - 3, 0.5, 0.4, angle=0.1 * k)
    for _ in range(60):
        for pool in ("batches", "blocks"):
            Engine.of(cramped).pools._resize(pool, 4)
        cramped.step()
        roomy.step()
    assert cramped.query(Position, Velocity) == roomy.query(Position, Velocity)


@pytest.mark.parametrize("hertz", [2, 5, 12])
def test_a_spring_that_a_load_held_still_swings_in_time_once_it_is_let_go(make, hertz):
    """It takes no substeps while it rests, and must have them from the first step of its swing."""
    world, rate = make(sleep=False), math.tau * hertz
    sag = G / rate**2
    bob = world.ball(0, -1 - sag, 0.01)
    world.spawn(DistanceJoint(world.spawn(Position(0, 0)), bob, length=1, stiffness=rate**2))
    world.run(0.5)
    assert world.at(bob).y == pytest.approx(-1 - sag, abs=1e-6)
    world.gravity = (0, -21 * G)
    start = world.time
    for _ in range(30):
        world.step()
        swing = 20 * sag * (1 - math.cos(rate * (world.time - start)))
        assert world.at(bob).y == pytest.approx(-1 - sag - swing, abs=0.03 * 20 * sag)
