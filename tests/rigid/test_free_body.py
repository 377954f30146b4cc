"""`forces_on` for bodies that touch or are jointed, against the textbook's diagrams."""

import math

import pytest

from stunecs import (
    Box,
    Charge,
    Circle,
    Collider,
    DistanceJoint,
    Drag,
    FixedRotation,
    Liquid,
    MagneticField,
    Mass,
    Parent,
    Position,
    Rotation,
    SliderJoint,
    Vec2,
    Velocity,
    World,
)

G = 9.8
INTEGRATORS = ["semi_implicit", "verlet", "rk4"]


def block_on_slope(world, degrees, friction, *more):
    slope = math.radians(degrees)
    up = Vec2(0, 1).rotated(-slope)
    world.spawn(Position(up * -0.5), Rotation(-slope), Collider(Box(400, 1), friction=friction))
    shape = Collider(Box(0.6, 0.2), friction=friction)
    block = world.spawn(Position(up * 0.1), Rotation(-slope), Mass(2), shape, *more)
    return block, up, Vec2(1, 0).rotated(-slope)


@pytest.mark.parametrize("sleep", [False, True])
@pytest.mark.parametrize(("friction", "share"), [(0.2, 0.2 * math.sqrt(3) / 2), (0.9, 0.5)])
def test_a_block_on_a_slope_has_its_normal_force_and_friction(friction, share, sleep):
    with World(sleep=sleep) as world:
        block, up, down = block_on_slope(world, 30, friction)
        world.run(seconds=2)
        forces = world.forces_on(block)
        assert forces == {
            "gravity": pytest.approx((0, -2 * G)),
            "normal": pytest.approx(up * G * math.sqrt(3), abs=0.01),
            "friction": pytest.approx(down * -2 * G * share, abs=0.01),
        }
        assert forces["contacts"] == forces["normal"] + forces["friction"]


def test_friction_is_equal_and_opposite_between_two_blocks():
    with World() as world:
        world.spawn(Position(0, -0.5), Collider(Box(50, 1), friction=0))
        sledge = world.spawn(Position(0, 0.1), Mass(4), Collider(Box(9, 0.2), friction=0.3))
        box = world.spawn(
            Position(0, 0.3), Velocity(3, 0), Mass(1), Collider(Box(0.6, 0.2), friction=0.3)
        )
        world.run(seconds=0.2)
        assert world.forces_on(box)["friction"] == pytest.approx((-0.3 * G, 0), abs=0.01)
        assert world.forces_on(sledge)["friction"] == pytest.approx((0.3 * G, 0), abs=0.01)
        assert world.forces_on(sledge)["normal"] == pytest.approx((0, 4 * G), abs=0.01)


def test_each_joint_pulls_its_two_bodies_opposite_ways():
    with World() as world:
        hook = world.spawn(Position(0, 2))
        upper, lower = world.spawn(Position(0, 1), Mass(1)), world.spawn(Position(0, 0), Mass(2))
        top, link = (
            world.spawn(DistanceJoint(hook, upper)),
            world.spawn(DistanceJoint(upper, lower)),
        )
        world.run(seconds=2)
        assert world.forces_on(upper) == {
            "gravity": pytest.approx((0, -G)),
            f"DistanceJoint {top}": pytest.approx((0, 3 * G), abs=1e-3),
            f"DistanceJoint {link}": pytest.approx((0, -2 * G), abs=1e-3),
        }
        assert world.forces_on(upper)["joints"] == pytest.approx((0, G), abs=1e-3)
        assert world.forces_on(lower)[f"DistanceJoint {link}"].y == pytest.approx(2 * G, abs=1e-3)


def test_a_joint_to_a_child_acts_on_its_parent():
    with World() as world:
        crate = world.spawn(Position(0, 0), Mass(3), Collider(Box(1, 1)))
        ring = world.spawn(Position(0, 0.5), Parent(crate, (0, 0.5)))
        rope = world.spawn(DistanceJoint(world.spawn(Position(0, 2)), ring))
        world.run(seconds=0.2)
        assert set(world.forces_on(crate)) == {"gravity", f"DistanceJoint {rope}"}


@pytest.mark.parametrize("integrator", INTEGRATORS)
@pytest.mark.parametrize("sleep", [False, True])
def test_a_block_at_rest_feels_only_the_wind(integrator, sleep):
    with World(integrator=integrator, sleep=sleep) as world:
        block, _, _ = block_on_slope(world, 0, 0.9)
        world.add_processor(Drag(linear=5, wind=(1, 0)))
        world.run(seconds=2)
        forces = world.forces_on(block)
        assert forces["Drag"] == pytest.approx((5, 0), abs=1e-3)
        assert forces["friction"] == pytest.approx((-5, 0), abs=0.02)
        assert forces["normal"] == pytest.approx((0, 2 * G), abs=0.02)


@pytest.mark.parametrize("integrator", INTEGRATORS)
def test_at_terminal_speed_on_a_slope_drag_lies_along_it(integrator):
    with World(integrator=integrator) as world:
        block, up, down = block_on_slope(world, 30, 0)
        world.add_processor(Drag(linear=2, quadratic=3))
        world.run(seconds=5)
        assert world.forces_on(block)["Drag"] == pytest.approx(down * -G, abs=0.02)
        assert world.forces_on(block)["normal"] == pytest.approx(up * G * math.sqrt(3), abs=0.02)


def test_a_sunken_stone_has_its_lift_and_no_drag():
    with World(sleep=False) as world:
        stone, _, _ = block_on_slope(world, 0, 0.5)
        world.add_processor(Liquid(level=5, density=10, drag=8))
        world.run(seconds=1)
        assert world.forces_on(stone)["Liquid"] == pytest.approx((0, 1.2 * G), abs=1e-3)


def test_a_rail_bears_the_magnetic_force_on_its_bead():
    with World() as world:
        bead = world.spawn(Position(0, 0), Velocity(3, 0), Mass(1), Charge(1))
        world.spawn(SliderJoint(world.spawn(Position(0, 0)), bead))
        world.add_processor(MagneticField(2))
        world.run(seconds=0.5)
        forces = world.forces_on(bead)
        assert forces["MagneticField"] == pytest.approx((0, -6), abs=0.01)
        assert forces["joints"] == pytest.approx((0, 6 + G), abs=0.01)


def test_a_source_that_stops_acting_reads_as_zero():
    with World() as world:
        world.spawn(Position(0, -0.5), Collider(Box(2, 1), friction=0))
        puck = world.spawn(
            Position(0, 0.1), Velocity(3, 0), Mass(1), Collider(Circle(0.1)), FixedRotation()
        )
        names = ("normal", "contacts", "friction", "joints", "Drag")
        recording = world.record({name: lambda w, n=name: w.forces_on(puck)[n].y for name in names})
        world.run(seconds=1)
        assert recording["normal"][[0, 5, -1]] == pytest.approx([0, G, 0], abs=1e-3)
        assert recording["contacts"].tolist() == recording["normal"].tolist()
        assert set(world.forces_on(puck)) == {"gravity"}


def test_a_diagram_that_a_game_keeps_is_saved(tmp_path):
    with World() as world, World() as loaded:
        block, _, _ = block_on_slope(world, 30, 0.2)
        world.step()
        world.kept = world.forces_on(block)
        world.save(tmp_path / "kept")
        loaded.load(tmp_path / "kept")
        assert (loaded.kept, loaded.kept["Drag"]) == (world.kept, (0, 0))
