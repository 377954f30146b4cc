import math
from itertools import pairwise

import esper
import pytest

from stunecs import (
    AngularVelocity,
    DistanceJoint,
    HingeJoint,
    Joint,
    Mass,
    MouseJoint,
    Position,
    Rotation,
    SliderJoint,
    StunecsError,
    Vec2,
    Velocity,
    WeldJoint,
    WheelJoint,
)


def hook(world, x=0.0, y=0.0):
    return world.spawn(Position(x * world.scale, y * world.scale))


@pytest.mark.parametrize("kind", ["rod", "point mass", "hinge", "rope"])
@pytest.mark.parametrize("length", [1, 0.25])
def test_a_pendulum_keeps_its_energy(scene, kind, length):
    world = scene()
    start = Vec2(0, -length).rotated(math.radians(60))
    if kind == "point mass":
        bob = world.spawn(Position(*start * world.scale), Mass(1))
    else:
        bob = world.ball(*start, 0.05)
    if kind == "hinge":
        world.spawn(HingeJoint(hook(world), bob, at=(0, 0)))
    else:
        world.spawn(DistanceJoint(hook(world), bob, rope=kind == "rope"))
    world.run(57)
    rise = max(world.watch(3, lambda: world.at(bob).y)) + length
    assert rise / (length / 2) == pytest.approx(1, abs=0.02)


def test_a_pendulum_has_the_textbook_period_under_every_integrator(make, integrator):
    world = make(integrator=integrator)
    bob = world.ball(*Vec2(0, -1).rotated(0.1), 0.05)
    world.spawn(DistanceJoint(hook(world), bob))
    period = math.tau / math.sqrt(9.8) * (1 + 0.1**2 / 16)
    world.run(10 * period)
    expected = math.sin(0.1 * math.cos(math.tau * world.time / period))
    assert world.at(bob).x == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize("kind", ["hinges", "rods"])
def test_a_chain_carries_a_heavy_weight(scene, kind):
    world = scene()
    links = [hook(world)]
    for i in range(20):
        mass = 100 if i == 19 else 1
        if kind == "hinges":
            links.append(world.box(0.5 * i + 0.25, 0, 0.5, 0.1, mass=mass))
            world.spawn(HingeJoint(*links[-2:], at=(0.5 * i * world.scale, 0)))
        else:
            links.append(world.ball(0.5 * i + 0.5, 0, 0.1, mass=mass))
            world.spawn(DistanceJoint(*links[-2:]))

    def spans():
        return [(world.at(a) - world.at(b)).length for a, b in pairwise(links)]

    rest = spans()
    stretches = world.watch(10, lambda: max(a / b for a, b in zip(spans(), rest, strict=True)))
    assert max(stretches) < 1.10


def test_a_rod_is_tied_at_offsets_that_turn_with_the_bodies(make):
    world = make()
    beam = world.spawn(Position(0, 0), Rotation(math.pi / 2))
    crate = world.box(-1, -3, 1, 1)
    rod = DistanceJoint(beam, crate, offset_a=(0, 1), offset_b=(0, 0.5))
    world.spawn(rod)
    world.run(2)
    assert rod.length == pytest.approx(2.5)
    assert world.at(crate) == pytest.approx((-1, -3), abs=0.01)


def hang(world, joint=DistanceJoint, **options):
    weight = world.ball(0, -1, 0.1, mass=10)
    return weight, world.spawn(joint(hook(world), weight, **options))


@pytest.mark.parametrize("joint", [DistanceJoint, HingeJoint, WeldJoint, SliderJoint])
def test_a_joint_reads_its_load(scene, joint):
    world = scene()
    weight, entity = hang(world, joint, break_force=120 * world.scale)
    world.run(3)
    assert world.get(entity, Joint).load == pytest.approx(98 * world.scale, rel=0.01)
    assert set(world.forces_on(weight)) == {"gravity", f"{joint.__name__} {entity}"}


def test_an_overloaded_joint_breaks_with_one_event(scene):
    world, broken = scene(), []
    weight, entity = hang(world, break_force=90 * world.scale)
    world.on_break(lambda world, entity, joint, _: broken.append((entity, joint.b)))
    world.run(1)
    assert broken == [(entity, weight)]
    assert not world.exists(entity)
    assert world.at(weight).y < -5


@pytest.mark.parametrize(
    ("joint", "expected"),
    [
        (lambda a, b: HingeJoint(a, b, at=(4, 3)), (4, 3)),
        (lambda a, b: WeldJoint(a, b), (5, 2)),
        (lambda a, b: SliderJoint(a, b, axis=(1, 0)), (5, 2)),
        (lambda a, b: DistanceJoint(a, b, offset_b=(1, 0)), (5, 4.5)),
        (lambda a, b: MouseJoint(b, (5, 2.5)), (5, 2.5)),
    ],
)
def test_a_break_says_where_it_was(world, joint, expected):
    world.gravity, points = (0, -0.01), []
    load = world.spawn(Position(5, 2), Rotation(math.pi / 2), Mass(1))
    world.get(world.spawn(joint(world.spawn(Position(5, 6)), load)), Joint).break_force = 1e-4
    world.on_break(lambda world, entity, joint, point: points.append(point))
    world.step()
    assert points == [pytest.approx(expected, abs=1e-4)]


def test_a_weld_carries_a_cantilever_and_breaks_by_torque(make):
    world = make()
    beam = world.box(1, 0, 2, 0.1, mass=5)
    entity = world.spawn(WeldJoint(hook(world), beam, at=(0, 0)))
    world.run(2)
    assert world.get(entity, WeldJoint).torque == pytest.approx(5 * 9.8 * 1, rel=0.01)
    assert world.at(beam) == pytest.approx((1, 0), abs=0.001)
    world.get(entity, WeldJoint).break_torque = 40
    world.step()
    assert not world.exists(entity)


def test_a_rope_goes_slack_and_a_bungee_only_pulls(make):
    world = make()
    roped, _ = hang(world, rope=True, length=3, collide=False)
    bungeed = world.ball(5, -1, 0.1, mass=10)
    world.spawn(DistanceJoint(hook(world, 5), bungeed, 3, rope=True, stiffness=980, damping=100))
    world.run(0.5)
    assert world.v(roped).y == world.v(bungeed).y == pytest.approx(-4.9)
    world.run(5)
    assert (world.at(roped).y, world.at(bungeed).y) == pytest.approx((-3, -3.1), abs=0.002)


@pytest.mark.parametrize("source", ["joint", "force"])
def test_a_spring_on_a_slider_keeps_its_period_and_energy(make, source):
    world, stiffness = make(), math.tau**2
    block = world.box(0, 0, v=(1, 0))
    world.spawn(SliderJoint(hook(world), block, stiffness=stiffness * (source == "joint")))
    if source == "force":
        world.add_force(lambda bodies: -stiffness * bodies.position * (1, 0))
    world.run(10)
    assert world.v(block).x == pytest.approx(1, abs=0.005)
    assert world.at(block).x == pytest.approx(0, abs=0.005)


def test_a_very_stiff_spring_is_stable(make):
    world = make()
    weight, _ = hang(world, stiffness=1e12)
    assert max(world.watch(2, lambda: abs(world.at(weight).y + 1))) < 1e-6


def test_a_hinge_motor_is_as_strong_as_asked_and_stops_at_its_limit(make):
    world = make(gravity=(0, 0))
    door = world.box(1, 0, 2, 0.01, mass=3)
    entity = world.spawn(
        HingeJoint(hook(world), door, (0, 0), lower=-1, upper=2, motor_speed=1, max_torque=8)
    )
    world.run(0.25)
    assert world.get(door, AngularVelocity).rate == pytest.approx(8 / 4 * 0.25, rel=0.01)
    world.run(1)
    assert world.get(door, AngularVelocity).rate == pytest.approx(1, rel=0.001)
    world.run(4)
    assert world.get(door, Rotation).angle == pytest.approx(2, abs=0.005)
    world.get(entity, HingeJoint).motor_speed = -3
    world.run(4)
    assert world.get(door, Rotation).angle == pytest.approx(-1, abs=0.005)


@pytest.mark.parametrize("torque", [1, 3, 300])
@pytest.mark.parametrize("speed", [30, -30])
def test_a_strong_motor_stalls_at_its_limit(make, torque, speed):
    world = make(gravity=(0, -1.1))
    flipper = world.box(0.035, 0, 0.085, 0.016, mass=0.1)
    limits = {"lower": -1, "upper": 1}
    world.spawn(
        HingeJoint(hook(world), flipper, (0, 0), motor_speed=speed, max_torque=torque, **limits)
    )
    angles = world.watch(2, lambda: abs(world.get(flipper, Rotation).angle))
    assert max(angles) < 1.002
    assert angles[-1] == pytest.approx(1, abs=0.001)


def test_a_piston_does_not_squash_a_box_into_a_wall(make):
    world = make(gravity=(0, 0))
    world.wall(2, 0, 1, 4)
    box, piston = world.box(1, 0), world.box(0, 0)
    world.spawn(SliderJoint(hook(world), piston, motor_speed=1, max_force=5000))
    world.run(3)
    assert world.at(box).x == pytest.approx(1, abs=0.02)
    assert world.at(piston).x == pytest.approx(0, abs=0.04)


def test_a_preloaded_spring_rests_on_its_limit(make):
    world = make(gravity=(0, 0))
    plunger = world.box(0, 0)
    world.spawn(SliderJoint(hook(world), plunger, upper=-1, stiffness=2500, damping=50))
    world.run(3)
    assert world.at(plunger).x == pytest.approx(-1, abs=0.01)


def test_a_slider_runs_down_its_axis_to_its_limit_and_its_motor_lifts(make):
    world = make()
    block = world.box(0, 0, mass=2)
    entity = world.spawn(SliderJoint(hook(world), block, axis=(3, 4), lower=-5, upper=1))
    world.run(1)
    assert world.v(block) == pytest.approx(Vec2(0.6, 0.8) * (-9.8 * 0.8), rel=0.001)
    world.run(2)
    assert world.at(block) == pytest.approx((-3, -4), abs=0.002)
    slider = world.get(entity, SliderJoint)
    slider.motor_speed, slider.max_force = 2, 100
    world.run(4)
    assert world.at(block) == pytest.approx((0.6, 0.8), abs=0.002)


def test_a_car_drives_at_its_wheels_speed_and_sits_on_its_springs(scene):
    world = scene()
    world.floor(friction=1)
    chassis, k = world.box(0, 1, 3, 0.4, mass=100), world.scale
    for x in (-1, 1):
        wheel = world.ball(x, 0.4, 0.4, mass=10, friction=1)
        world.spawn(
            WheelJoint(chassis, wheel, stiffness=9800, motor_speed=-10, max_torque=60 * k * k)
        )
    world.run(8)
    assert world.v(chassis).x == pytest.approx(4, rel=0.005)
    assert world.at(chassis).y == pytest.approx(0.95, abs=0.005)


def test_the_mouse_drags_a_body_by_the_point_it_grabbed(make):
    world = make(gravity=(0, 0))
    box = world.box(0, 0)
    entity = world.spawn(MouseJoint(box, target=(0.4, 0.4)))
    world.run(1)
    world.get(entity, MouseJoint).target = (5, 2)
    world.run(2)
    grabbed = world.at(box) + Vec2(0.4, 0.4).rotated(world.get(box, Rotation).angle)
    assert grabbed == pytest.approx((5, 2), abs=0.02)


def test_a_kinematic_anchor_tows_its_load(make):
    world = make(gravity=(0, 0))
    tug, barge = world.spawn(Position(0, 0), Velocity(2, 0)), world.box(-3, 0)
    world.spawn(DistanceJoint(tug, barge))
    world.run(2)
    assert world.at(barge) == pytest.approx((1, 0), abs=1e-3)


def test_jointed_bodies_collide_only_if_asked_or_once_parted(make):
    world = make(gravity=(0, 0))
    a, b = world.box(0, 0), world.box(0.5, 0)
    joint = world.spawn(SliderJoint(a, b))
    world.run(1)
    assert world.at(b).x == 0.5
    world.despawn(joint)
    world.run(2)
    assert world.at(b).x - world.at(a).x == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("how", ["world", "esper", "esper deferred"])
@pytest.mark.parametrize("steps", [0, 100])
def test_a_joint_goes_when_either_body_goes(make, how, steps):
    world = make()
    weight, entity = hang(world)
    anchor = world.get(entity, DistanceJoint).a
    world.run(steps / 60)
    if how == "world":
        world.despawn(anchor)
    else:
        esper.delete_entity(anchor, immediate=how == "esper")
    assert not world.exists(entity)
    world.run(1)
    assert world.v(weight).y == pytest.approx(-9.8)


@pytest.mark.parametrize(
    ("joint", "cause"),
    [
        (lambda a, b, gone: DistanceJoint(a, a), "to itself"),
        (lambda a, b, gone: WeldJoint(a, gone), "does not exist"),
        (lambda a, b, gone: HingeJoint(a, b, lower=1, upper=0), "lower 1.0 and upper 0.0"),
        (lambda a, b, gone: SliderJoint(a, b, axis=(0, 0)), "SliderJoint.axis"),
        (lambda a, b, gone: DistanceJoint(a, b, length=0), "needs a length"),
        (lambda a, b, gone: DistanceJoint(a, b, stiffness=math.nan), "stiffness"),
    ],
)
def test_a_bad_joint_is_refused_by_its_cause(make, joint, cause):
    world = make()
    a, b, gone = world.box(0, 0), world.box(2, 0), world.box(4, 0)
    world.despawn(gone)
    with pytest.raises(StunecsError, match=cause):
        world.spawn(joint(a, b, gone))
    assert len(world.query()) == 2


def test_a_joint_lies_idle_while_a_body_has_no_position(make):
    world = make()
    top, weight = hook(world, 5, 0), world.ball(5, -1, 0.1)
    joint = world.get(world.spawn(DistanceJoint(top, weight)), DistanceJoint)
    world.run(0.5)
    world.remove(top, Position)
    world.run(0.5)
    assert world.v(weight) == pytest.approx((0, -4.9), abs=1e-6)
    assert joint.load == 0
    world.add(top, Position(*world.at(weight) + (0, 1)))
    world.run(1)
    assert joint.load == pytest.approx(9.8, rel=0.01)


def test_a_joints_bodies_cannot_be_swapped(make):
    world = make()
    _, entity = hang(world)
    with pytest.raises(StunecsError, match="fixed once spawned"):
        world.get(entity, DistanceJoint).a = world.box(5, 5)


def test_a_crate_dropped_on_a_taut_bridge_adds_no_energy(scene):
    world = scene()
    planks = [hook(world, -10)]
    for i in range(41):
        planks.append(world.box(i / 2 - 9.75, 0, 0.5, 0.1) if i < 40 else planks[0])
        world.spawn(HingeJoint(*planks[-2:], at=((i / 2 - 10) * world.scale, 0)))
    crate = world.box(0, 3, mass=50)
    heights = world.watch(10, lambda: world.at(crate).y)
    assert min(heights) > -1
    assert max(heights[60:]) < 3


def test_a_double_pendulum_keeps_its_energy(make):
    world = make()
    upper, lower = (world.spawn(Position(x, 0), Mass(1)) for x in (1, 2))
    world.spawn(DistanceJoint(hook(world), upper))
    world.spawn(DistanceJoint(upper, lower))
    world.run(30)
    assert world.energy().total == pytest.approx(0, abs=0.02 * 3 * 9.8)
