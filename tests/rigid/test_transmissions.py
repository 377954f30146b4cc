"""Pulleys, gears and racks against the textbook, and what every joint reports."""

import math
from itertools import pairwise

import numpy as np
import pytest

from stunecs import (
    AngularVelocity,
    DistanceJoint,
    Drag,
    GearJoint,
    HingeJoint,
    InvalidValueError,
    Look,
    Mass,
    MouseJoint,
    NotFoundError,
    Position,
    PulleyJoint,
    RackJoint,
    Rotation,
    SliderJoint,
    Spring,
    SpringTo,
    StateError,
    Velocity,
    WeldJoint,
    WheelJoint,
)
from stunecs.testing import assert_conserved


def atwood(world, light, heavy, **options):
    k = world.scale
    a, b = world.ball(-1, 0, 0.2, mass=light), world.ball(1, 0, 0.2, mass=heavy)
    rope = world.spawn(PulleyJoint(a, b, over_a=(-k, 9 * k), over_b=(k, 9 * k), **options))
    return a, b, world.get(rope, PulleyJoint)


@pytest.mark.parametrize(
    ("light", "heavy", "ratio"), [(1, 1.5, 1), (1, 100, 1), (1, 3, 2), (2, 1, 3)]
)
def test_atwoods_machine(scene, integrator, light, heavy, ratio):
    world = scene(integrator=integrator)
    a, b, rope = atwood(world, light, heavy, ratio=ratio)
    world.run(seconds=0.7)
    fall = 9.8 * (heavy - ratio * light) / (heavy + ratio**2 * light)
    assert (world.v(a).y, world.v(b).y) == pytest.approx(
        (0.7 * ratio * fall, -0.7 * fall), rel=0.01
    )
    assert rope.speed / world.scale == pytest.approx(0.7 * fall, rel=0.01)
    assert rope.travel / world.scale == pytest.approx(-world.at(b).y)
    assert rope.load / world.scale == pytest.approx(heavy * (9.8 - fall), rel=0.01)


def test_a_pulleys_rope_goes_slack_and_its_ends_stop_at_the_wheel(make):
    world = make()
    a, b, rope = atwood(world, 1, 1)
    world.get(a, Velocity).y = 5
    world.run(seconds=0.2)
    assert (world.v(a).y, world.v(b).y, rope.load) == pytest.approx((5 - 1.96, -1.96, 0))
    world.get(b, Mass).value = 5
    world.add_processor(Drag(linear=15))
    assert max(world.watch(12, lambda: world.at(a).y)) < 9.1
    assert world.at(b).y == pytest.approx(-8.82, abs=0.1)


@pytest.mark.parametrize("integrator", ["semi_implicit", "verlet", "rk4", "adaptive"])
def test_a_swinging_atwood_machine_keeps_its_energy(make, integrator):
    world = make(integrator=integrator, sleep=False)
    a, _, _ = atwood(world, 1, 1.05, collide=False)
    world.get(a, Velocity).x = 4
    start = world.energy().total
    assert np.abs(np.subtract(world.watch(8, lambda: world.energy().total), start)).max() < 0.3


@pytest.mark.parametrize("linear", [4, 30, 300])
@pytest.mark.parametrize("integrator", ["semi_implicit", "euler", "verlet", "rk4", "adaptive"])
def test_drag_on_one_side_gives_the_whole_machine_its_terminal_speed(make, integrator, linear):
    world = make(integrator=integrator, sleep=False, tolerance=1e-5)
    a, b, _ = atwood(world, 1, 1.2)
    world.add(a, Look())
    world.add_processor(Drag(linear=linear, requires=(Look,)))
    world.run(seconds=4)
    assert world.v(b).y == pytest.approx(-0.2 * 9.8 / linear, rel=0.01)


def wheel(world, x, radius, mass, y=0):
    disc = world.ball(x, y, radius, mass=mass, mask=0)
    return disc, world.spawn(HingeJoint(world.spawn(Position(*world.get(disc, Position))), disc))


def test_a_gear_train_speeds_up_as_its_inertia_says(scene, integrator):
    world = scene(integrator=integrator)
    radii, masses = (1, 0.5, 0.25), (4, 2, 1)
    gears = [
        wheel(world, x, r, m)[0] for x, r, m in zip((0, 1.5, 2.25), radii, masses, strict=True)
    ]
    mesh = world.get(world.spawn(GearJoint(gears[0], gears[1], -2)), GearJoint)
    world.spawn(GearJoint(gears[1], gears[2], -2))
    for _ in range(120):
        world.apply_torque(gears[0], 7 * world.scale**2)
        world.step()
    # Every rim has one speed, so the train weighs like a disc of all the masses.
    rate = 2 * 7 / (sum(masses) / 2)
    rates = [world.get(gear, AngularVelocity).rate for gear in gears]
    assert rates == pytest.approx([rate, -2 * rate, 4 * rate], rel=0.01)
    first, _, last = (world.get(gear, Rotation).angle for gear in gears)
    assert last == pytest.approx(4 * first, abs=0.01)
    assert mesh.speed == pytest.approx(-3 * rate, rel=0.01)


def test_angular_drag_on_one_gear_brakes_the_train(make, integrator):
    world = make(integrator=integrator)
    driven, fan = wheel(world, 0, 1, 1)[0], wheel(world, 2, 1, 1)[0]
    world.add(fan, Look())
    world.spawn(GearJoint(driven, fan))
    world.add_processor(Drag(angular=10, requires=(Look,)))
    for _ in range(120):
        world.apply_torque(driven, 30)
        world.step()
    assert world.get(fan, AngularVelocity).rate == pytest.approx(-3, rel=0.01)


def test_a_planet_gear_rolls_round_a_fixed_sun(make):
    world = make(gravity=(0, 0))
    sun = world.spawn(Position(0, 0))
    arm, planet = world.box(0.75, 0, 1.5, 0.1, mask=0), world.ball(1.5, 0, 0.5, mask=0)
    world.spawn(HingeJoint(sun, arm, at=(0, 0), motor_speed=2, max_torque=1e3))
    world.spawn(HingeJoint(arm, planet))
    world.spawn(GearJoint(sun, planet, -2))
    world.run(seconds=10)
    assert world.get(planet, Rotation).angle == pytest.approx(
        3 * world.get(arm, Rotation).angle, abs=0.02
    )
    assert world.get(planet, AngularVelocity).rate == pytest.approx(6, rel=0.01)


def test_a_falling_rack_turns_its_pinion(scene, integrator):
    world = scene(integrator=integrator)
    pinion, _ = wheel(world, 0, 0.5, 6)
    rack = world.box(0.6, 0, 0.2, 20, mass=2)
    world.spawn(SliderJoint(world.spawn(Position()), rack, axis=(0, 1)))
    teeth = world.spawn(RackJoint(rack, pinion, 0.5 * world.scale, axis=(0, 1)))
    world.run(seconds=1)
    speed = 9.8 * 2 / (2 + 6 / 2)
    assert world.v(rack).y == pytest.approx(-speed, rel=0.01)
    assert world.get(pinion, AngularVelocity).rate == pytest.approx(-speed / 0.5, rel=0.01)
    assert world.get(teeth, RackJoint).speed / world.scale == pytest.approx(speed, rel=0.01)


def test_a_spring_swings_a_rack_and_pinion_without_loss(make):
    world = make(gravity=(0, 0), integrator="verlet")
    pinion, _ = wheel(world, 0, 0.5, 6)
    rack = world.box(0, -0.6, 20, 0.2, SpringTo((1, -0.6), 20), mass=2)
    world.spawn(SliderJoint(world.spawn(Position()), rack, axis=(1, 0)))
    world.spawn(RackJoint(rack, pinion, 0.5))
    assert_conserved(world, lambda world: world.energy().total, seconds=20, rel=0.02)
    assert world.at(rack).x == pytest.approx(1 - math.cos(2 * 20), abs=0.05)


def test_overloaded_ones_break(make):
    world, broken = make(), []
    world.on_break(lambda world, entity, joint, point: broken.append(type(joint)))
    atwood(world, 1, 3, break_force=14)
    first, second = wheel(world, 10, 1, 1)[0], wheel(world, 12, 1, 1)[0]
    world.spawn(GearJoint(first, second, break_torque=4))
    world.apply_torque(first, 10)
    world.run(seconds=0.1)
    assert sorted(broken, key=str) == [GearJoint, PulleyJoint]


@pytest.mark.parametrize(
    ("kind", "options", "velocity", "spin", "expected"),
    [
        (HingeJoint, {}, (0, 0), 7, (7, 0, 7)),
        (SliderJoint, {"axis": (0, 1)}, (0, 2), 0, (0, 2, 2)),
        (WheelJoint, {"stiffness": 1e-9, "damping": 0}, (0, 2), 3, (3, 2, 3)),
        (DistanceJoint, {"rope": True, "length": 9}, (2, 0), 1, (1, -6, 2)),
        (WeldJoint, {}, (0, 0), 0, (0, 0, 0)),
    ],
)
def test_a_joint_reports_its_angle_travel_and_speed(make, kind, options, velocity, spin, expected):
    world = make(gravity=(0, 0))
    body = world.box(1, 0, 1, 1, AngularVelocity(spin), v=velocity, angle=0.3)
    joint = kind(world.spawn(Position()), body, **options)
    assert (joint.angle, joint.travel, joint.speed) == (0, 0, 0)
    world.spawn(joint)
    world.run(seconds=1)
    assert (joint.angle, joint.travel, joint.speed) == pytest.approx(expected, abs=1e-3)


def test_a_mouse_joint_reports_how_far_its_body_is_from_the_target(make):
    world = make()
    world.spawn(hand := MouseJoint(world.box(0, 0), (0, 0)))
    hand.target = (3, 4)
    assert hand.travel == pytest.approx(5)


@pytest.mark.parametrize("kind", [DistanceJoint, HingeJoint, WeldJoint, Spring])
def test_spawned_in_bulk_they_act_as_if_spawned_singly(make, kind):
    def chain(in_bulk):
        world, more = make(), {"stiffness": 50} if kind is Spring else {}
        links = [world.spawn(Position())] + [world.ball(x, 0, 0.2) for x in range(1, 6)]
        if in_bulk:
            world.spawn_many(kind.many(links[:-1], links[1:], **more))
        else:
            for a, b in pairwise(links):
                world.spawn(kind(a, b, **more))
        world.run(seconds=1)
        world.despawn(links[2])
        world.step()
        assert len(world.query(kind)) == 3
        return world.arrays(Mass).position.tolist()

    assert chain(True) == chain(False)


def test_one_bad_joint_among_many_is_named_and_none_is_spawned(make):
    world = make()
    a, b = world.ball(0, 0, 0.1), world.ball(1, 0, 0.1)
    with pytest.raises(NotFoundError, match=r"HingeJoint 1 of 2.*entity 99"):
        world.spawn_many(HingeJoint.many([a, a], [b, 99]))
    assert len(world.query()) == 2


def test_bad_values_are_named(make):
    world = make()
    a, b, rope = atwood(world, 1, 1)
    for words, joint in {
        "PulleyJoint.ratio": lambda: PulleyJoint(a, b, (0, 1), (0, 2), ratio=0),
        "its own pulley": lambda: PulleyJoint(a, b, (-1, 0), (0, 2)),
        "GearJoint.ratio": lambda: GearJoint(a, b, math.nan),
        "RackJoint.radius": lambda: RackJoint(a, b, 0),
        "one side": lambda: RackJoint(a, b, 1),
    }.items():
        with pytest.raises(InvalidValueError, match=words):
            world.spawn(joint())
    with pytest.raises(StateError, match="ratio"):
        rope.ratio = 2
    assert len(world.query()) == 3
