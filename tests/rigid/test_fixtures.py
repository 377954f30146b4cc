"""Densities, each shape's own material and filter, groups, and sleep by request."""

import math

import pytest

from stunecs import (
    Box,
    Character,
    Circle,
    Collider,
    Density,
    DistanceJoint,
    FixedRotation,
    Fixture,
    GravityScale,
    InvalidValueError,
    Mass,
    Parent,
    Position,
    Rotation,
    Segment,
    StateError,
    Velocity,
)


def test_mass_follows_the_density_and_the_shape(make):
    world = make()
    body = world.spawn(Density(3), Collider(Box(2, 1)))
    assert world.get(body, Mass).value == 6
    world.get(body, Collider).shape = Circle(1)
    world.step()
    assert world.get(body, Mass).value == pytest.approx(3 * math.pi)
    world.get(body, Density).value = 1
    world.step()
    assert world.forces_on(body)["gravity"].y == pytest.approx(-9.8 * math.pi)
    rods = world.spawn_many(Density.many([1, 2]), Collider(Segment((0, 9), (3, 13))))
    assert [world.get(rod, Mass).value for rod in rods] == pytest.approx([5, 10])


@pytest.mark.parametrize("change", ["shape", "cut", "fixture", "density"])
@pytest.mark.parametrize("steps", [0, 1])
def test_mass_follows_a_change_at_once(make, change, steps):
    world = make(gravity=(0, 0))
    body = world.spawn(density := Density(2), collider := Collider(Box(2, 2)))
    for _ in range(steps):
        world.step()
    if change == "density":
        density.value = 1
    else:
        collider.shape = {
            "shape": Box(1, 2),
            "cut": Box(2, 2).minus(Box(1, 3)),
            "fixture": Fixture(Box(2, 2), relative_density=0.5),
        }[change]
    assert world.get(body, Mass).value == pytest.approx(4)
    world.apply_impulse(body, (8, 0))
    world.step()
    assert world.v(body) == pytest.approx((2, 0))


def test_a_dense_part_moves_the_centre_of_mass(make):
    world = make()
    head = Fixture(Box(1, 1, offset=(2, 0)), relative_density=3)
    world.spawn(Density(2), Collider([Box(1, 1), head]))
    bodies = world.arrays(Mass)
    assert (bodies.mass[0, 0], *bodies.center_of_mass[0]) == pytest.approx((8, 1.5, 0))
    assert bodies.inertia[0, 0] == pytest.approx(8 / 6 + 2 * 1.5**2 + 6 * 0.5**2)


def test_each_part_of_a_floor_has_its_own_material(scene):
    world = scene()
    k = world.scale
    ice = Fixture(Box(10 * k, k, offset=(-5 * k, 0)), friction=0)
    rubber = Fixture(Box(10 * k, k, offset=(15 * k, 0)), restitution=1)
    world.body([ice, Box(10 * k, k, offset=(5 * k, 0)), rubber], 0, -0.5, mass=None)
    sliders = [world.box(x, 0.25, 1, 0.5, v=(3, 0)) for x in (-9, 2)]
    ball = world.ball(15, 2.25, 0.25)
    heights = world.watch(1.5, lambda: world.at(ball).y)
    assert [world.v(box).x for box in sliders] == pytest.approx([3, 0], abs=1e-3)
    assert max(heights[50:]) == pytest.approx(2.25, rel=0.02)


def test_a_sensing_part_hears_and_changes_no_motion(make):
    def drop(*more):
        world, heard = make(), []
        world.floor()
        body = world.body([Box(1, 1), *more], 0, 3, angle=0.3, v=(1, 0))
        for word in ("begin", "end"):
            note = {word: lambda w, a, b, c, word=word: heard.append((word, c.fixture_a))}
            world.on_collision(body, **note)
        world.run(seconds=3)
        state = *world.at(body), world.get(body, Rotation).angle
        world.despawn(body)
        world.step()
        return state, heard

    aura = Fixture(Circle(1.5, offset=(0.2, 0)), sensor=True)
    (plain, _), (sensing, heard) = drop(), drop(aura)
    assert sensing == pytest.approx(plain, abs=1e-9)
    assert heard[:2] == [("begin", aura), ("begin", None)]
    assert [word for word, part in heard if part == aura] == ["begin", "end"]


def test_a_part_has_its_own_filter_and_rays_name_it(make):
    world = make()
    grate = Fixture(Box(2, 1, offset=(3, 0)), layer=2, mask=4)
    floor = world.body([Box(2, 1), grate], 0, -0.5, mass=None)
    held, small, large = (world.ball(x, 1, 0.2, layer=n) for x, n in ((0, 1), (2.5, 1), (3.5, 4)))
    world.run(seconds=1)
    assert [world.at(ball).y > 0 for ball in (held, small, large)] == [True, False, True]
    assert world.raycast((3, 1), (3, -1), mask=1) is None
    hit = world.raycast((3, 1), (3, -1))
    assert (hit.entity, hit.fixture) == (floor, grate)
    assert world.contacts(large)[0].fixture_b == grate


def test_a_character_with_a_sensing_part_stands_and_rides_a_belt(make):
    world = make()
    world.body([Fixture(Box(40, 1), surface_speed=2)], 0, -0.5, mass=None)
    hero = world.body([Box(0.6, 1), Fixture(Circle(2), sensor=True)], 0, 0.6, Character())
    world.run(seconds=2)
    assert (world.at(hero).y, world.v(hero).x) == pytest.approx((0.5, 2), abs=0.02)
    assert world.get(hero, Character).on_ground


def test_a_group_ignores_itself_and_nothing_else(make):
    world = make()
    world.floor()
    pairs = [(7, 7), (7, 8), (0, 0), (-3, -3)]
    tops = []
    for x, (below, above) in enumerate(pairs):
        world.box(3 * x, 0.5, group=below)
        tops.append(world.box(3 * x, 2, 1, 1, FixedRotation(), group=above))
    world.run(seconds=2)
    assert [world.at(top).y for top in tops] == pytest.approx([0.5, 1.5, 1.5, 0.5], abs=0.01)
    world.get(tops[1], Collider).group = 7
    world.run(seconds=1)
    assert world.at(tops[1]).y == pytest.approx(0.5, abs=0.01)


def test_a_childs_sensor_in_its_parents_group_does_not_hear_it(make):
    world, heard = make(), []
    parent = world.box(0, 0, group=1)
    zone = world.spawn(Parent(parent), Collider(Circle(2), sensor=True, group=1))
    other = world.box(1.5, 0)
    world.on_collision(zone, begin=lambda world, a, b, contact: heard.append(b))
    world.step()
    assert heard == [other]


@pytest.mark.parametrize("scale", [0, 0.5, -2])
def test_a_gravity_scale_multiplies_the_weight_and_its_energy(make, scale):
    world = make(integrator="verlet")
    ball = world.ball(0, 0, 0.5, GravityScale(scale), mass=3)
    world.run(seconds=1)
    assert world.at(ball).y == pytest.approx(-4.9 * scale)
    assert world.energy().total == pytest.approx(0, abs=1e-9)


def test_a_body_put_to_sleep_hangs_with_its_partner_until_it_is_hit(make):
    world = make()
    a, b = world.box(0, 5, v=(3, 0)), world.box(2, 5)
    world.spawn(DistanceJoint(a, b))
    world.set_asleep(a)
    snapshot = world.snapshot()
    for _ in range(2):
        world.run(seconds=1)
        assert (world.at(a), world.at(b), world.v(a)) == ((0, 5), (2, 5), (0, 0))
        assert world.is_asleep(b)
        world.ball(0, 6, 0.2)
        world.run(seconds=1)
        assert not world.is_asleep(b)
        assert world.at(b).y < 4
        world.restore(snapshot)
    world.set_asleep(b, False)
    world.step()
    assert world.v(a).y == pytest.approx(-9.8 / 60)


def test_what_cannot_sleep_says_why(make):
    world = make()
    with pytest.raises(InvalidValueError, match="needs a Mass"):
        world.set_asleep(world.floor())
    assert not world.is_asleep(world.spawn(Position(), Velocity()))
    world.sleep = False
    with pytest.raises(StateError, match=r"world\.sleep"):
        world.set_asleep(world.box(0, 1))


@pytest.mark.parametrize(
    ("make_it", "words"),
    [
        (lambda: Density(0), "Density.value"),
        (lambda: GravityScale(math.inf), "GravityScale.value"),
        (lambda: Fixture(Circle(1), friction=-1), "Fixture.friction"),
        (lambda: Fixture(Circle(1), relative_density=0), "Fixture.relative_density"),
        (lambda: Fixture([Fixture(Circle(1))]), "another Fixture"),
    ],
)
def test_bad_values_are_named(make_it, words):
    with pytest.raises(InvalidValueError, match=words):
        make_it()
