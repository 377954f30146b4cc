"""Only the outside of a solid counts, however it is made."""

import math

import pytest

from stunecs import (
    Box,
    Capsule,
    Chain,
    Character,
    Circle,
    FixedRotation,
    Level,
    Polygon,
    Segment,
    Tile,
    Vec2,
)

RUNNERS = {"ball": Circle(0.4), "box": Box(0.8, 0.8), "capsule": Capsule(0.5, 0.8)}


def cliff(kind, degrees, side):
    """Level up to the origin, where the ground turns down by that angle."""
    foot = Vec2(5, 0).rotated(-math.radians(degrees))
    points = [(side * x, y) for x, y in [(-10, 0), (0, 0), foot]]
    if kind == "chain":
        return Chain(points)
    if kind == "segments":
        return [Segment(*points[:2]), Segment(*points[1:])]
    notch = [(foot.x - 1, foot.y), (-6, -0.5), (-10, -4)]
    return Polygon(points + [(side * x, y) for x, y in notch])


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("degrees", [75, 90, 105, 120, 135])
@pytest.mark.parametrize("kind", ["chain", "segments", "polygon"])
@pytest.mark.parametrize("runner", [*RUNNERS, "character"])
def test_what_runs_off_an_edge_falls_at_full_speed(make, runner, kind, degrees, side):
    world = make()
    world.body(cliff(kind, degrees, side), 0, 0, mass=None)
    legs = Character(speed=3, move=(side, 0)) if runner == "character" else FixedRotation()
    shape = RUNNERS.get(runner, RUNNERS["capsule"])
    body = world.body(shape, -2 * side, 0.4, legs, v=(3 * side, 0), friction=0)
    world.run(seconds=1.5)
    assert world.v(body).x == pytest.approx(3 * side, rel=0.01)
    assert world.at(body).y < -1


def tiles(world):
    Level.from_text("####\n##..\n###.").spawn(world, {"#": Tile()})


def one_polygon(world):
    outline = [(0, 0), (3, 0), (3, 1), (2, 1), (2, 2), (4, 2), (4, 3), (0, 3)]
    world.body(Polygon(outline), 0, 0, mass=None)


def loose_boxes(world):
    for y, width in enumerate([3, 2, 4]):
        for x in range(width):
            world.wall(x + 0.5, y + 0.5, 1, 1)


@pytest.mark.parametrize("build", [tiles, one_polygon, loose_boxes])
def test_rays_meet_only_the_outside_of_a_solid(make, build):
    build(world := make())
    for start, end in [((0.5, 2.5), (0.5, 0.5)), ((1, 2.9), (1, 0.1)), ((0.1, 0.2), (1.9, 2.8))]:
        assert world.raycast(start, end) is None
        assert world.raycast(end, start) is None
    across = world.raycast((2.5, 2.5), (2.5, 0.5))
    assert (across.point, across.normal) == (pytest.approx((2.5, 1)), pytest.approx((0, 1)))
    assert world.raycast((-1, 1), (1, 1)).point == pytest.approx((0, 1))


@pytest.mark.parametrize("sunk", [0, 1e-3])
@pytest.mark.parametrize("shape", RUNNERS.values(), ids=RUNNERS)
def test_a_shape_slides_over_flush_boxes_as_far_as_a_step(make, shape, sunk):
    world = make()
    for x in range(10):
        world.wall(x, -0.5, 1, 1)
    step = world.wall(10, 0, 1, 2)
    hit = world.shape_cast(shape, (0, 0.4 - sunk), (12, 0.4 - sunk))
    assert (hit.entity, hit.normal) == (step, pytest.approx((-1, 0)))


def test_a_ray_from_inside_a_body_meets_a_wall_that_it_is_set_into(make):
    world = make()
    world.wall(0, 0, 2, 1)
    wall = world.wall(1, 0, 1, 4)
    assert world.raycast((0, 0), (3, 0)).entity == wall
