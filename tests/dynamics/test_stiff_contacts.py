"""Forces that are too stiff for a whole step, on bodies that touch or are jointed."""

import math

import pytest

from stunecs import (
    Box,
    Circle,
    Collider,
    DistanceJoint,
    Mass,
    Parent,
    Position,
    SimulationError,
    SpringTo,
    Velocity,
    World,
)

pytestmark = pytest.mark.kernels


@pytest.fixture(params=["semi_implicit", "verlet", "rk4"])
def world(request):
    with World(integrator=request.param) as world:
        yield world


def ground(world, **material):
    return world.spawn(Position(0, -0.5), Collider(Box(40, 1), **material))


def buzz(world, stiffness=1e5):
    """Something stiff, far from the rest."""
    return world.spawn(Position(99.01, 9), Mass(1), SpringTo((99, 9), stiffness))


def test_a_block_on_a_smooth_floor_keeps_its_amplitude(world):
    floor = ground(world, friction=0)
    parts = Mass(2), SpringTo((0, 0.1), 2e5), Collider(Box(0.2, 0.2))
    block = world.spawn(x := Position(0.05, 0.1), *parts)
    swings = [world.step() or abs(x.x) for _ in range(60)]
    assert max(swings[-30:]) == pytest.approx(0.05, rel=0.035)
    assert x.y == pytest.approx(0.1, abs=1e-3)
    forces = world.forces_on(block)
    assert "applied" not in forces
    assert forces["contacts"].y + forces["SpringsToPoints"].y == pytest.approx(2 * 9.8, rel=0.01)
    [contact] = world.contacts(floor)
    assert contact.impulse == pytest.approx(forces["contacts"].y * world.dt, rel=0.01)


def test_a_stiff_spring_cannot_pull_a_body_through_a_wall(world):
    world.gravity = (0, 0)
    world.spawn(Position(-0.6, 0), Collider(Box(1, 4), friction=0))
    parts = Mass(1), SpringTo((0, 0), 1e5), Collider(Circle(0.2), restitution=1)
    world.spawn(x := Position(0.5, 0), *parts)
    places = [world.step() or x.x for _ in range(60)]
    assert min(places) > 0.099
    assert max(places[-30:]) == pytest.approx(0.5, rel=0.05)


def test_a_bob_on_a_rod_keeps_its_amplitude(world):
    bob = world.spawn(x := Position(math.sin(0.02), -math.cos(0.02)), Mass(1))
    rod = world.spawn(DistanceJoint(world.spawn(Position()), bob))
    world.add_force(lambda bodies: -1e5 * bodies.x * (1, 0))
    swings = [world.step() or abs(x.x) for _ in range(60)]
    assert max(swings[-30:]) == pytest.approx(0.02, rel=0.035)
    assert x.length == pytest.approx(1, abs=1e-4)
    forces = world.forces_on(bob)
    assert not {"applied", "normal", "friction"} & set(forces)
    assert world.get(rod, DistanceJoint).load == pytest.approx(forces["joints"].length, rel=1e-4)


def test_a_stiff_drag_holds_a_sliding_block_at_its_terminal_speed(world):
    ground(world, friction=0.5)
    block = world.spawn(Position(0, 0.1), v := Velocity(3, 0), Mass(1), Collider(Box(0.2, 0.2)))
    world.add_force(lambda bodies: (504.9, 0) - 500 * bodies.velocity)
    world.run(seconds=0.5)
    assert v.x == pytest.approx((504.9 - 0.5 * 9.8) / 500, rel=1e-3)
    forces = world.forces_on(block)
    assert forces["normal"] == pytest.approx((0, 9.8), abs=0.02)
    # At a higher order the solver books `rate * h / 2` of the friction to the drag.
    within = 0.005 if world.integrator == "semi_implicit" else 0.25 / 2
    assert forces["friction"].x == pytest.approx(-4.9, rel=within)


def test_a_bounce_is_told_once_with_its_whole_impulse(world):
    world.gravity, seen = (0, 0), []
    buzz(world), ground(world, restitution=1)
    world.spawn(Position(0, 0.52), v := Velocity(0, -3), Mass(2), Collider(Circle(0.1)))
    world.on_collision(
        Mass,
        Collider,
        begin=lambda world, a, b, contact: seen.append(contact.impulse),
        end=lambda *_: seen.append("end"),
    )
    world.run(seconds=0.3)
    assert (seen, v.y) == ([pytest.approx(12), "end"], pytest.approx(3))


def test_a_resting_box_falls_asleep_and_still_bears_its_weight(world):
    buzz(world, 1e4)
    floor = ground(world)
    box = world.spawn(Position(0, 0.1), Mass(2), Collider(Box(0.2, 0.2)))
    hung = world.spawn(Position(5, 2), Mass(3))
    rod = world.spawn(DistanceJoint(world.spawn(Position(5, 3)), hung))
    world.run(seconds=1.5)
    assert world.is_asleep(box)
    assert world.contacts(floor)[0].impulse == pytest.approx(2 * 9.8 / 60, rel=0.01)
    assert world.forces_on(box)["contacts"] == pytest.approx((0, 2 * 9.8), abs=1e-6)
    assert world.get(rod, DistanceJoint).load == pytest.approx(3 * 9.8, rel=0.01)


def test_an_elastic_ball_elsewhere_keeps_its_height(world):
    buzz(world, 1e4), ground(world, restitution=1)
    world.spawn(x := Position(0, 0.6), Mass(1), Collider(Circle(0.1)))
    heights = [world.step() or x.y for _ in range(200)]
    assert max(heights[-45:]) == pytest.approx(0.6, abs=0.03)


def test_a_collider_in_flight_keeps_its_bits(world):
    with World(integrator=world.integrator) as twin:
        ends = []
        for one, stiffness in ((world, 1e5), (twin, 1)):
            buzz(one, stiffness)
            one.spawn(x := Position(0, 9), Velocity(1, 2), Mass(1), Collider(Circle(0.1)))
            one.run(seconds=0.2)
            ends.append((*x, one.at_point(x)))
    assert ends[0] == ends[1]


def test_a_joint_breaks_in_a_substep(world):
    bob = world.spawn(x := Position(0, -1), Mass(1), SpringTo((0, -1.1), 1e5))
    rod = world.spawn(DistanceJoint(world.spawn(Position()), bob, break_force=5000))
    world.run(seconds=0.1)
    assert not world.exists(rod)
    assert abs(x.y + 1.1) < 0.11


def test_a_platform_carries_its_child_and_a_rider_through_the_substeps(world):
    buzz(world, 1e4)
    lift = world.spawn(Position(), Velocity(0, 1))
    world.spawn(Parent(lift, (0, -0.5)), Collider(Box(4, 1)))
    world.spawn(x := Position(0, 0.1), Velocity(0, 1), Mass(1), Collider(Box(0.2, 0.2)))
    world.run(seconds=0.5)
    assert x.y == pytest.approx(0.6, abs=2e-3)


def test_a_refusal_in_a_late_substep_puts_the_bodies_back(world):
    buzz(world), ground(world)
    box = world.spawn(x := Position(0, 0.1), v := Velocity(2, 0), Mass(1), Collider(Box(0.2, 0.2)))
    late = world.add_force(lambda b: -1e14 * (b.time > 0.01) * b.position, Collider)
    with pytest.raises(SimulationError, match="too stiff"):
        world.step()
    assert (x, v, world.time, world.at_point((-0.09, 0.1))) == ((0, 0.1), (2, 0), 0, [box])
    late.enabled = False
    world.run(seconds=0.6)
    assert x == pytest.approx((2**2 / (2 * 0.5 * 9.8), 0.1), abs=0.01)


def test_it_rewinds_and_saves(world, tmp_path):
    ground(world)
    world.spawn(Position(0.3, 0.3), Mass(1), SpringTo((0, 0), 2e4), Collider(Box(0.2, 0.2)))
    world.run(seconds=0.1)
    snapshot, ends = world.snapshot(), []
    world.save(tmp_path / "save")
    for go_back in (int, lambda: world.restore(snapshot), lambda: world.load(tmp_path / "save")):
        go_back()
        world.run(seconds=0.1)
        ends.append(world.arrays(Mass).position.tolist())
    assert ends[0] == ends[1] == ends[2]
