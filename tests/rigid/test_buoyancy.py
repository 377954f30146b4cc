import math

import pytest

from stunecs import (
    Box,
    Buoyancy,
    Buoyant,
    Capsule,
    Circle,
    Collider,
    Density,
    Fixture,
    InvalidValueError,
    Liquid,
    Mass,
    Polygon,
    Position,
    Rotation,
    Segment,
    Vec2,
)
from stunecs.testing import assert_conserved, assert_force, evaluate_force, evaluate_torque


def afloat(world, shape, density, angle=0.0, **liquid):
    world.add_processor(Liquid(**{"drag": 3} | liquid))
    return world.spawn(Rotation(angle), Density(density), Collider(shape))


def test_a_raft_rights_itself_and_floats_at_its_draught(scene, integrator):
    world = scene(integrator=integrator)
    raft = afloat(world, Box(4 * world.scale, world.scale), 300, angle=0.7)
    world.run(seconds=20)
    assert world.at(raft).y == pytest.approx(0.5 - 0.3, abs=1e-3)
    assert world.get(raft, Rotation).angle == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("density", [200, 500, 800])
@pytest.mark.parametrize("margin", [0.95, 1.05])
def test_a_box_tips_when_its_metacentre_is_below_its_centre_of_mass(make, density, margin):
    """GM = w² / (12 d) - (h - d) / 2 at the draught d, which is 0 at w² = 6 d (h - d)."""
    world, draught = make(), density / 1000
    box = afloat(world, Box(margin * math.sqrt(6 * draught * (1 - draught)), 1), density, 0.02)
    world.get(box, Position).y = 0.5 - draught
    world.run(seconds=40)
    assert (abs(world.get(box, Rotation).angle) > 0.1) == (margin < 1)
    assert not 0.005 < abs(world.get(box, Rotation).angle) < 0.1


SHAPES = [
    Circle(0.6, offset=(0.2, 0)),
    Capsule(2, 0.6, angle=0.3),
    Polygon([(0, 0), (2, 0), (2, 1), (1.8, 1), (1.8, 0.2), (0, 0.2)]),
    [Box(2, 0.4), Fixture(Circle(0.2, offset=(0, -0.5)), relative_density=5)],
]


@pytest.mark.parametrize("shape", SHAPES)
def test_any_shape_has_archimedes_lift_and_its_potential(shape):
    collider = Collider(shape)
    assert evaluate_force(Liquid(9), Position(), collider) == pytest.approx(
        (0, 9800 * collider.shape.area)
    )
    for angle in (0.2, 2, 4):
        assert_force(Liquid(0.1), [Position(0.3, 0), Rotation(angle), Collider(shape), Mass(5)])


def test_a_ball_is_lifted_by_its_segment():
    area = math.acos(0.5) - 0.5 * math.sqrt(0.75)
    assert evaluate_force(Liquid(), Position(0, 0.5), Collider(Circle(1))) == pytest.approx(
        (0, 9800 * area)
    )


def test_without_drag_a_boat_rocks_for_ever(make):
    world = make(integrator="rk4")
    afloat(world, Box(3, 1), 400, angle=0.5, drag=0)
    assert_conserved(world, lambda world: world.energy().total, seconds=10, rel=1e-4)


def test_the_surface_lies_across_gravity_and_a_flow_carries(make):
    world = make(gravity=tuple(Vec2(0, -9.8).rotated(0.4)))
    raft = afloat(world, Box(4, 1), 300, level=2, flow=Vec2(1, 0).rotated(0.4))
    world.run(seconds=20)
    assert world.get(raft, Rotation).angle % math.pi == pytest.approx(0.4, abs=1e-3)
    assert (world.at(raft).rotated(-0.4).y, world.v(raft).length) == pytest.approx(
        (2.2, 1), abs=1e-3
    )


def test_a_raft_sinks_by_the_weight_of_its_cargo(make, integrator):
    world = make(integrator=integrator)
    raft = afloat(world, Box(4, 1), 300)
    world.box(0, 1, 0.4, 0.4, mass=400)
    world.run(seconds=20)
    assert world.at(raft).y == pytest.approx(0.5 - 0.4, abs=2e-3)


@pytest.mark.parametrize("name", ["level", "density", "drag"])
def test_bad_values_are_named(name):
    with pytest.raises(InvalidValueError, match=f"Liquid.{name}"):
        Liquid(**{name: math.nan})


def test_a_buoyant_raft_rights_itself_and_floats_at_its_draught(make, integrator):
    world = make(integrator=integrator)
    world.add_processor(Buoyancy(0, drag=2000))
    raft = world.spawn(Mass(150), Rotation(1), Collider(Box(2, 0.25)), Buoyant(0.5))
    cork = world.spawn(Position(9, 0), Mass(150), Buoyant(0.5, 0.25))
    world.run(seconds=10)
    assert world.get(raft, Rotation).angle == pytest.approx(0, abs=1e-3)
    assert [world.at(raft).y, world.at(cork).y] == pytest.approx([0.25 * (0.5 - 0.3)] * 2, abs=1e-4)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_volume_is_spread_over_any_shape(shape):
    collider = Collider(shape)
    body = [Position(0.3, 0), Rotation(2), collider, Mass(5), Buoyant(3 * collider.shape.area)]
    assert_force(Buoyancy(0.1), body, [Position(9, 0), Mass(1), Buoyant(1)])
    for evaluate in (evaluate_force, evaluate_torque):
        same = evaluate(Liquid(0.1, density=3000), *body)
        assert evaluate(Buoyancy(0.1), *body) == pytest.approx(same)


@pytest.mark.parametrize(
    "collider", [Collider(Box(9, 9), sensor=True), Collider(Segment((0, 0), (1, 0)))]
)
def test_without_a_solid_shape_the_height_counts(collider):
    lift = evaluate_force(Buoyancy(), Position(0, 1), Buoyant(0.003, height=4), collider)
    assert lift == pytest.approx((0, 1000 * 0.003 * 0.25 * 9.8))
