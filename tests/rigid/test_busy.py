"""Rag dolls, chains, bridges and avalanches: the shortcuts that make them quick cost no truth."""

import math
from itertools import combinations, pairwise

import numpy as np
import pytest
import shapely

from stunecs import (
    Box,
    Capsule,
    Circle,
    Collider,
    HingeJoint,
    Mass,
    Polygon,
    Position,
    Rotation,
    Vec2,
)

from .test_linkages import rag_doll


def pins(world):
    """For each hinge, its two bodies and where it lies on each, before anything has turned."""
    return [
        [
            (body, (Vec2(*joint.at) - world.at(body)).rotated(-angle(world, body)))
            for body in (joint.a, joint.b)
        ]
        for _, (joint,) in world.query(HingeJoint)
    ]


def angle(world, body):
    return world.get(body, Rotation).angle


def widest_gap(world, seconds):
    ends = pins(world)

    def place(body, arm):
        return world.at(body) + arm.rotated(angle(world, body))

    return max(world.watch(seconds, lambda: max((place(*a) - place(*b)).length for a, b in ends)))


def test_a_heap_of_rag_dolls_stays_whole_and_comes_to_rest(make):
    world = make()
    world.floor()
    for number in range(6):
        rag_doll(world, (0.2 * number, 2 + 2.2 * number), number, (0, 0))
    assert widest_gap(world, 3) < 0.08  # the thinnest limb's width
    world.run(7)
    bodies = world.arrays(Mass)
    assert np.quantile(bodies.speed, 0.9) < 0.01  # a hand may swing on, with no friction
    assert bodies.position[:, 1].min() > 0.03


@pytest.mark.parametrize("far_end", ["fixed", "free"])
def test_a_bridge_and_a_chain_keep_their_joints_closed(make, far_end):
    world = make()
    links = [world.wall(-0.5, 0, 1, 0.25)]
    links += [world.box(x + 0.5, 0, 1, 0.25, mass=5) for x in range(30)]
    links += [world.wall(30.5, 0, 1, 0.25)] if far_end == "fixed" else []
    for x, (a, b) in enumerate(pairwise(links)):
        world.spawn(HingeJoint(a, b, (x, 0)))
    assert widest_gap(world, 4) < 0.01  # of a link's length


def test_an_avalanche_keeps_its_momentum_and_gains_no_energy(make):
    world = make(gravity=(0, 0))
    world.box(-6, 0.3, 3, 3, mass=200, v=(30, 0))
    for x, y in np.ndindex(20, 15):
        world.box(0.4 * x, 0.4 * y - 3, 0.4, 0.4, mass=0.2)
    energies = [world.energy().total, *world.watch(1, lambda: world.energy().total)]
    bodies = world.arrays(Mass)
    assert (bodies.mass * bodies.velocity).sum(axis=0) == pytest.approx((6000, 0), abs=1e-6)
    assert max(energies) <= energies[0] * (1 + 1e-9)
    assert energies[-1] > 6000**2 / (2 * 260)  # what is left if all move as one


def test_a_bullet_does_not_pass_through_a_crowd(make):
    world = make()
    world.room(4)
    for x, y in np.ndindex(14, 10):
        world.ball(0.5 * x - 3.25 + 0.01 * y, 0.5 * y - 3.75, 0.25)
    world.run(1)
    bullet = world.ball(0, 3.5, 0.05, mass=0.01, v=(0, -500))
    world.step()
    assert world.at(bullet).y > -2


def test_a_poured_crowd_settles_without_overlap(make):
    world = make()
    world.room(5)
    balls = [world.ball(0.6 * x - 4.2 + 0.02 * y, 0.6 * y - 3, 0.25) for x, y in np.ndindex(14, 12)]
    world.run(5)
    places = [world.at(ball) for ball in balls]
    assert min((a - b).length for a, b in combinations(places, 2)) > 0.5 - 0.04 * 0.25
    assert max(max(abs(x), abs(y)) for x, y in places) < 4.76


@pytest.mark.parametrize(
    "apart", [{"group": 3}, {"layer": 2, "mask": 1}, {"layer": 1 << 40, "mask": 1}]
)
def test_bodies_on_one_spot_that_ignore_each_other_still_meet_the_rest(make, apart):
    world = make()
    world.floor()
    balls = world.spawn_many(Position(0, 1), Mass(1), Collider(Circle(0.5), **apart), count=300)
    world.run(1.5)
    assert world.arrays(Mass).position == pytest.approx(np.tile((0, 0.5), (300, 1)), abs=0.01)
    assert world.at_point((0, 0.5)) == balls


@pytest.mark.parametrize("seed", range(20))
def test_a_concave_polygon_has_shapelys_area_and_covers_its_points(make, seed):
    random = np.random.default_rng(seed)
    count = int(random.choice([5, 30, 400]))
    turns = (np.arange(count) + random.uniform(0, 0.9, count)) * math.tau / count
    points = random.uniform(1, 5, (count, 1)) * np.column_stack([np.cos(turns), np.sin(turns)])
    shape, oracle, world = (
        Polygon(points[:: random.choice([1, -1])]),
        shapely.Polygon(points),
        make(),
    )
    assert shape.area == pytest.approx(oracle.area, rel=1e-12)
    assert shape.centroid == pytest.approx(oracle.centroid.coords[0], abs=1e-12)
    world.body(shape, 0, 0, mass=None)
    for probe in random.uniform(-5, 5, (100, 2)):
        assert bool(world.at_point(probe)) == oracle.contains(shapely.Point(probe))


def test_equal_shapes_weigh_the_same_whichever_came_first():
    first, second = Circle(0.123, offset=(-0.0, -0.0)), Circle(0.123)
    assert repr(first.centroid) == repr(second.centroid)
    assert Box(0.123, 1).area == pytest.approx(0.123)
    assert Capsule(0.123, 1).area == pytest.approx(0.123 * 0.877 + math.pi * 0.0615**2)


def test_a_shock_passes_down_an_elastic_crowd(make):
    world = make(gravity=(0, 0))
    row = [world.ball(0.5 * x, 0, 0.25, restitution=1) for x in range(150)]
    world.ball(-1, 0, 0.25, v=(5, 0), restitution=1)
    world.run(1)
    assert world.v(row[-1]).x == pytest.approx(5, rel=1e-3)


def test_a_weak_bounce_off_a_crowd_is_kept(make):
    """Newton's law for the one box that it hits, which is a thousand times as heavy."""
    world = make(gravity=(0, 0))
    for x, y in np.ndindex(12, 12):
        world.box(x, y, mass=1000, restitution=0.3)
    ball = world.ball(-2, 5, 0.25, v=(10, 0), restitution=0.3)
    world.run(0.5)
    assert world.v(ball).x == pytest.approx(10 * (1 - 300) / 1001, rel=0.01)


def test_a_query_between_spawns_changes_no_bit(make):
    ends = []
    for asks in (False, True):
        world = make()
        world.floor()
        for x in range(40):
            world.box(x, 0.5 + x / 1000, v=(x % 3, 0))
            if asks:
                world.at_point((0, 0))
        world.run(0.5)
        ends.append(world.arrays(Mass).velocity.tobytes())
    assert ends[0] == ends[1]
