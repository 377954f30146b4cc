"""Rays in batches, all hits, the nearest point, blasts, and a contact's closing speed."""

import math

import numpy as np
import pytest

from stunecs import AngularVelocity, Box, Circle, Hits, InvalidValueError, Mass, Position, Static


def discs(world, dice):
    places = np.indices((6, 6)).reshape(2, -1).T * 3 + dice.uniform(-0.4, 0.4, (36, 2))
    radii = dice.uniform(0.2, 1, 36)
    entities = [world.ball(*place, r) for place, r in zip(places, radii, strict=True)]
    return np.array(entities), places, radii


def entries(start, end, places, radii):
    """The fraction at which a ray enters each disc, or infinity."""
    way, away = end - start, start - places
    half, rest = away @ way / (way @ way), ((away**2).sum(axis=1) - radii**2) / (way @ way)
    with np.errstate(invalid="ignore"):
        fractions = -half - np.sqrt(half**2 - rest)
    return np.where((fractions >= 0) & (fractions <= 1), fractions, np.inf)


def test_rays_agree_with_the_quadratic_formula(make):
    world, dice = make(), np.random.default_rng(0)
    entities, places, radii = discs(world, dice)
    starts, ends = dice.uniform(-2, 17, (2, 200, 2))
    hits = world.raycast_many(starts, ends)
    assert isinstance(hits, Hits)
    for n, (start, end) in enumerate(zip(starts, ends, strict=True)):
        fractions = entries(start, end, places, radii)
        order = np.argsort(fractions)[: np.isfinite(fractions).sum()]
        found = world.raycast_all(start, end)
        assert [hit.entity for hit in found] == entities[order].tolist()
        assert [hit.fraction for hit in found] == pytest.approx(fractions[order], abs=1e-4)
        assert world.raycast(start, end) == (found[0] if found else None)
        first = found[0] if found else None
        wanted = (first.entity, *first.point, *first.normal) if first else (0, *end, 0, 0)
        assert (hits.entities[n], *hits.point[n], *hits.normal[n]) == pytest.approx(wanted)
        assert hits.distance[n, 0] == pytest.approx(math.dist(start, hits.point[n]), abs=1e-3)


def test_one_start_serves_many_ends_and_bad_rays_are_named(make):
    world = make()
    floor = world.floor()
    assert world.raycast_many((0, 1), [(0, -1), (0, 2)]).entities.tolist() == [floor, 0]
    assert len(world.raycast_many((0, 1), np.empty((0, 2))).point) == 0
    with pytest.raises(InvalidValueError, match="2 starts but 3 ends"):
        world.raycast_many(np.zeros((2, 2)), np.ones((3, 2)))
    with pytest.raises(InvalidValueError, match="ends"):
        world.raycast_many((0, 0), [(0, math.nan)])


def test_the_nearest_point_agrees_with_brute_force(make):
    world, dice = make(), np.random.default_rng(1)
    entities, places, radii = discs(world, dice)
    for point in dice.uniform(-9, 24, (200, 2)):
        gaps = np.maximum(np.hypot(*(places - point).T) - radii, 0)
        hit = world.nearest(point)
        assert (hit.entity, hit.distance) == (entities[gaps.argmin()], pytest.approx(gaps.min()))
        assert math.dist(hit.point, point) == pytest.approx(gaps.min())
        assert (world.nearest(point, within=1) is None) == (gaps.min() > 1)


def test_the_nearest_point_of_a_box_is_on_a_face_or_a_corner(make):
    world = make()
    assert world.nearest((0, 0)) is None
    box = world.wall(0, 0, 2, 2)
    assert (*world.nearest((0.3, 4)).point, *world.nearest((0.3, 4)).normal) == pytest.approx(
        (0.3, 1, 0, 1)
    )
    assert (*world.nearest((4, 5)).point, world.nearest((4, 5)).distance) == pytest.approx(
        (1, 1, 5)
    )
    assert world.nearest((4, 5), ignore=box) is None


def test_a_blast_fades_with_distance_and_turns_what_it_hits_off_centre(make):
    world = make(gravity=(0, 0))
    ball, far = world.ball(-3, 0, 1, mass=2), world.ball(0, -9, 1)
    plank = world.body(Box(4, 1), 1, 1.5)
    dust = world.spawn(Position(3, 0), Mass(0.5))
    world.body(Circle(0.1), 0, -1, Static())
    assert world.blast((0, 0), 4, 8) == [ball, plank, dust]
    assert [*map(world.v, (ball, far, plank, dust))] == [
        pytest.approx(v) for v in ((-2, 0), (0, 0), (0, 6), (4, 0))
    ]
    assert world.get(plank, AngularVelocity).rate == pytest.approx(-6 / (17 / 12))
    with pytest.raises(InvalidValueError, match="radius"):
        world.blast((0, 0), 0, 1)


def test_a_blast_wakes_a_sleeper(make):
    world = make()
    world.floor()
    box = world.box(0, 0.5)
    world.run(seconds=2)
    assert world.is_asleep(box)
    world.blast((-1, 0.5), 1, 10)
    world.run(seconds=2)
    assert world.at(box).x == pytest.approx(5**2 / (2 * 4.9), rel=0.03)


@pytest.mark.parametrize("restitution", [0, 0.5, 1])
@pytest.mark.parametrize("masses", [(1, 1), (0.01, 50)])
def test_a_contact_gives_its_closing_speed_whatever_the_masses(scene, restitution, masses):
    world, speeds = scene(gravity=(0, 0)), []
    world.box(-2, 0, v=(3, 0.1), mass=masses[0], restitution=restitution, friction=0)
    ball = world.ball(2, 0, 0.3, v=(-4, 0), mass=masses[1])
    world.on_collision(ball, begin=lambda world, a, b, contact: speeds.append(contact.speed))
    world.run(seconds=1)
    assert speeds[0] / world.scale == pytest.approx(7, rel=0.01)


def test_a_dropped_box_closes_at_the_speed_of_its_fall_and_then_at_none(make):
    world, speeds = make(), []
    world.floor()
    box = world.box(0, 5.5)
    world.on_collision(box, begin=lambda world, a, b, contact: speeds.append(contact.speed))
    world.run(seconds=1.3)
    assert speeds == pytest.approx([math.sqrt(2 * 9.8 * 5)], rel=0.02)
    assert world.contacts(box)[0].speed == 0
