"""Random scenes against Shapely, brute force and the conservation laws."""

from itertools import pairwise

import numpy as np
import pytest
import shapely
from shapely import affinity

from stunecs import (
    AngularVelocity,
    Box,
    Capsule,
    Chain,
    Circle,
    Collider,
    DistanceJoint,
    HingeJoint,
    Mass,
    Polygon,
    Position,
    Rotation,
    Segment,
    StunecsError,
    Vec2,
    Velocity,
    WeldJoint,
)
from stunecs.rigid.engine import Engine

SEEDS = range(8)
ROUNDING = 1e-3  # Shapely's circles are polygons


def random_shape(random, size=1.0, solid=False):
    width, height = random.uniform(0.3, 1, 2) * size
    angles = np.linspace(0, 2 * np.pi, random.integers(3, 9), endpoint=False)
    star = np.c_[np.cos(angles), np.sin(angles)] * random.uniform(0.2, 0.6, (len(angles), 1)) * size
    shapes = [
        Circle(width / 2),
        Box(width, height),
        Capsule(width, height),
        Polygon(star),
        [Circle(width / 3, offset=(size / 4, 0)), Box(width, height / 2, angle=1)],
        Segment(star[0], star[1]),
        Chain(star),
    ]
    return Collider(shapes[random.integers(5 if solid else 7)]).shape


def core(piece, x, y, angle):
    kind = [shapely.Point, shapely.LineString, shapely.Polygon][min(len(piece.points), 3) - 1]
    return affinity.translate(affinity.rotate(kind(piece.points), angle, (0, 0), True), x, y)


def region(shape, x, y, angle):
    cores = [(core(piece, x, y, angle), piece.radius) for piece in shape._outline]
    return shapely.union_all([part.buffer(r, 64) if r else part for part, r in cores])


def scatter(world, random, count=60):
    """Bodies of very mixed sizes, of which some are then moved and some despawned."""
    regions = {}
    for _ in range(count):
        shape, (x, y, angle) = (
            random_shape(random, 10 ** random.uniform(-1, 0.7)),
            random.uniform(-5, 5, 3),
        )
        regions[world.body(shape, x, y, angle=angle, mass=None)] = region(shape, x, y, angle)
    world.step()
    for entity in list(regions)[: count // 2]:
        if entity % 2:
            world.despawn(entity)
            del regions[entity]
        else:
            world.get(entity, Position).x += 1.5
            regions[entity] = affinity.translate(regions[entity], 1.5)
    return regions


@pytest.mark.parametrize("seed", SEEDS)
def test_point_and_area_queries_agree_with_shapely(make, seed):
    world, random = make(), np.random.default_rng(seed)
    regions = scatter(world, random)
    for x, y, angle in random.uniform(-5, 5, (60, 3)):
        shape = random_shape(random, 2)
        for found, probe in [
            (world.at_point((x, y)), shapely.Point(x, y)),
            (world.overlapping(shape, (x, y), angle=angle), region(shape, x, y, angle)),
        ]:
            gaps = {entity: area.distance(probe) for entity, area in regions.items()}
            assert {entity for entity, gap in gaps.items() if gap == 0} <= set(found)
            assert all(gaps[entity] < ROUNDING for entity in found)


@pytest.mark.parametrize("seed", SEEDS)
def test_rays_agree_with_shapely(make, seed):
    world, random = make(), np.random.default_rng(seed)
    regions = scatter(world, random)
    everything = shapely.GeometryCollection(list(regions.values()))
    for start, end in random.uniform(-7, 7, (80, 2, 2)):
        origin, ray = shapely.Point(start), shapely.LineString([start, end])
        if everything.distance(origin) < ROUNDING:
            continue
        crossed = [
            origin.distance(a.intersection(ray)) for a in regions.values() if a.intersects(ray)
        ]
        hit = world.raycast(start, end)
        assert (hit is None) == (not crossed)
        if hit:
            assert hit.distance == pytest.approx(min(crossed), abs=10 * ROUNDING)
            assert hit.point == pytest.approx(start + (end - start) * hit.fraction, abs=1e-6)
            outside = shapely.Point(hit.point + hit.normal * 1e-3)
            assert regions[hit.entity].distance(outside) == pytest.approx(1e-3, abs=5e-4)
            assert hit.normal.dot(end - start) < 0


@pytest.mark.parametrize("seed", SEEDS)
def test_a_cast_shape_stops_where_it_first_touches(make, seed):
    world, random = make(), np.random.default_rng(seed)
    everything = shapely.GeometryCollection(list(scatter(world, random, 30).values()))
    for start, end in random.uniform(-7, 7, (20, 2, 2)):
        shape = random_shape(random)
        if everything.distance(region(shape, *start, 1.0)) < ROUNDING:
            continue
        hit = world.shape_cast(shape, start, end, angle=1.0)
        stop = start + (end - start) * (hit.fraction if hit else 1)
        gaps = [everything.distance(region(shape, *at, 1.0)) for at in np.linspace(start, stop, 25)]
        assert min(gaps[:-1]) > 0
        assert not hit or gaps[-1] < ROUNDING


def test_queries_filter_and_see_out_of_their_own_shape(make):
    world = make()
    me, zone = world.ball(0, 0, 1), world.wall(2, 0, 1, 1, sensor=True)
    near, far = world.wall(4, 0, 1, 1, layer=2, mask=1), world.wall(6, 0, 1, 1, layer=4)
    hit = world.raycast((0, 0), (9, 0))
    assert (hit.entity, hit.point, hit.normal, hit.distance) == (near, (3.5, 0), (-1, 0), 3.5)
    assert hit.fraction == pytest.approx(3.5 / 9)
    assert world.raycast((0, 0), (9, 0), sensors=True).entity == zone
    assert world.raycast((0, 0), (9, 0), mask=4).entity == far
    assert world.raycast((0, 0), (9, 0), layer=2).entity == far
    assert world.shape_cast(Circle(1), (0, 0), (9, 0), ignore=me).distance == pytest.approx(2.5)
    assert world.overlapping(Box(20, 1), mask=3, sensors=False) == [me, near]
    with pytest.raises(StunecsError, match=r"end\.y"):
        world.raycast((0, 0), (1, np.nan))


def test_a_concave_l_is_hollow_in_its_corner(make):
    world = make()
    body = world.body(Polygon([(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)]), 0, 0)
    assert [world.at_point(p) for p in [(1.4, 1.4), (1.9, 0.9), (0.1, 1.9)]] == [[], [body], [body]]


@pytest.mark.parametrize("seed", SEEDS)
def test_contacts_are_exactly_the_overlaps_and_lie_on_both_bodies(make, seed):
    world, random = make(gravity=(0, 0)), np.random.default_rng(seed)
    bodies = [
        world.body(random_shape(random, 2), *random.uniform(-4, 4, 2), AngularVelocity(spin),
                   v=random.normal(0, 9, 2), mass=None, sensor=True)
        for spin in random.normal(0, 5, 40)
    ]  # fmt: skip
    for _ in range(6):
        world.run(0.05)
        regions = {
            b: region(world.get(b, Collider).shape, *world.at(b), world.get(b, Rotation).angle)
            for b in bodies
        }
        for body in bodies:
            found = {contact.b for contact in world.contacts(body)}
            gaps = {
                other: regions[body].distance(regions[other]) for other in bodies if other != body
            }
            assert all(gaps[other] < ROUNDING for other in found)
            inner = regions[body].buffer(-ROUNDING)
            assert {other for other in gaps if inner.intersects(regions[other])} <= found


@pytest.mark.parametrize("seed", SEEDS)
def test_what_is_pushed_apart_ends_just_touching(make, seed):
    random = np.random.default_rng(seed)
    for _ in range(15):
        world = make(gravity=(0, 0))
        shapes = [random_shape(random, solid=True) for _ in range(2)]
        if max(len(shape._pieces) for shape in shapes) > 1:
            continue
        poses = random.uniform(-0.2, 0.2, (2, 3)) * (1, 1, 15)
        a, b = (world.body(s, x, y, angle=t) for s, (x, y, t) in zip(shapes, poses, strict=True))
        overlapped = region(shapes[0], *poses[0]).intersects(region(shapes[1], *poses[1]))
        world.run(3)
        one, two = (
            region(shape, *world.at(body), world.get(body, Rotation).angle)
            for shape, body in zip(shapes, (a, b), strict=True)
        )
        assert not one.buffer(-0.0025).intersects(two)  # 0.5% of a size is left alone
        assert not overlapped or one.distance(two) < 0.02


def fill(world, random, speed, **material):
    for i in range(36):
        world.body(
            random_shape(random, solid=i % 4),
            i % 6 * 1.5 - 3.75,
            i // 6 * 1.5 - 3.75,
            AngularVelocity(random.normal(0, 3)),
            v=random.normal(0, speed, 2),
            mass=10 ** random.uniform(-1, 1),
            **material,
        )


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("e", [0, 0.6, 1])
def test_collisions_keep_momentum_and_never_add_energy(make, seed, e):
    world, random = make(gravity=(0, 0), sleep=False), np.random.default_rng(seed)
    fill(world, random, 5, restitution=e)
    momentum, spin, energy = world.momentum(), world.angular_momentum((0, 0)), world.energy().total
    energies = np.array([energy, *world.watch(2, lambda: world.energy().total)])
    assert world.momentum() == pytest.approx(momentum, abs=1e-9)
    assert world.angular_momentum((0, 0)) == pytest.approx(spin, abs=0.01 * energy**0.5 * 30)
    assert np.diff(energies).max() <= 1e-4 * energy


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("e", "speed"), [(0, 5), (0.5, 30), (0.9, 300), (0, 300)])
def test_nothing_escapes_a_thin_box_and_energy_only_falls(make, seed, e, speed):
    world, random = make(), np.random.default_rng(seed)
    world.room(5, thickness=0.02)
    fill(world, random, speed, restitution=e)
    start, kinetic = world.energy().total, world.energy().kinetic
    energies = np.array([start, *world.watch(6, lambda: world.energy().total)])
    assert (energies - np.minimum.accumulate(energies)).max() < 0.01 * kinetic
    for body, (collider, turn, _) in world.query(Collider, Rotation, Mass):
        assert (
            max(map(abs, world.at(body) + Vec2(*collider.shape.centroid).rotated(turn.angle))) < 5
        )


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_works_its_way_out_through_the_corner_of_a_turning_drum(make, seed):
    world, random = make(), np.random.default_rng(seed)
    square = Chain([(-4, -4), (4, -4), (4, 4), (-4, 4)], closed=True)
    world.body(square, 0, 0, AngularVelocity(1.5), Velocity(), mass=None)
    for i in range(35):
        shape = random_shape(random, 0.8, solid=True)
        world.body(shape, i % 7 - 3, i // 7 - 3, mass=10 ** random.uniform(-1, 1))
    world.run(10)
    assert all(world.at(body).length < 4 * 2**0.5 for body, _ in world.query(Mass))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("joint", [HingeJoint, WeldJoint, DistanceJoint])
@pytest.mark.parametrize("e", [0, 0.8])
def test_a_linkage_shot_round_a_thin_box_stays_inside_and_slows(make, seed, joint, e):
    world, random = make(), np.random.default_rng(seed)
    world.room(5, thickness=0.02)
    links, velocity = [], random.normal(0, 200, 2)
    for i in range(5):
        shape, mass = random_shape(random, 0.8, solid=True), 10 ** random.uniform(-0.5, 0.5)
        links.append(world.body(shape, 0.9 * i - 2, 0, v=velocity, mass=mass, restitution=e))
    for a, b in pairwise(links):
        world.spawn(joint(a, b))
    start = world.energy().total
    assert max(world.watch(2, lambda: world.energy().total)) < 1.01 * start
    assert all(max(map(abs, world.at(link))) < 5.3 for link in links)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("posts", [0, 200])  # few pieces are paired without the tree
def test_the_broad_phase_has_exactly_the_overlapping_boxes(make, seed, posts):
    world, random = make(), np.random.default_rng(seed)
    world.room(5)
    world.box(1e9, 0, 1e3, 1e3)
    for x, y in random.uniform(-9, 9, (posts, 2)):
        world.wall(x, y, 0.1, 0.1)
    for _ in range(5):
        fill(world, random, 20, restitution=0.5)
        world.run(0.2)
        for entity, _ in world.query(Mass)[1::2]:
            world.despawn(entity)
        world.step()
        space, header = Engine.of(world).pools.space, Engine.of(world).pools.header
        live = np.flatnonzero(space.pieces["body"])
        pieces = space.pieces[live]
        apart = pieces["low"][:, None] - pieces["high"]
        reaches = (apart.real <= 0) & (apart.imag <= 0)
        moves = space.bodies["kind"][pieces["body"]] != 0
        wanted = reaches & reaches.T & (pieces["body"][:, None] != pieces["body"])
        expected = live[np.argwhere(np.triu(wanted & (moves | moves[:, None])))].tolist()
        pairs = space.pairs[: header["pairs_used"] + 1]
        assert sorted(map(sorted, pairs[["a", "b"]][pairs["body_a"] != 0].tolist())) == expected


def test_the_tree_stays_shallow_for_tiles_spawned_in_order(make):
    world = make()
    tiles = np.argwhere(np.ones((20, 1000))) * 1.0
    world.spawn_many(Position.many(tiles), Collider(Box(1, 1)))
    world.step()
    space = Engine.of(world).pools.space
    nodes, depth = space.pieces["leaf"][1 : len(tiles) + 1], 0
    while (nodes := space.nodes["parent"][nodes]).any():
        depth += 1
    assert depth < 2 * np.log2(len(tiles))
    assert Engine.of(world).pools.header["live_pairs"] == 0


@pytest.mark.parametrize("seed", [102, 177, 241, 329, 428, 455, 491, 497])
def test_bodies_that_are_spawned_locked_in_each_other_gain_no_energy(make, seed):
    world, random = make(), np.random.default_rng(seed)
    world.room(5)
    for _ in range(5):
        fill(world, random, 20, restitution=0.5)
        start = world.energy()
        world.run(0.2)
        assert world.energy().total < start.total + 0.01 * start.kinetic
        for entity, _ in world.query(Mass)[1::2]:
            world.despawn(entity)
