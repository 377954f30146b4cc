"""Running off an edge, however the solid is made."""

import math

import pytest

from stunecs import Box, Capsule, Chain, Character, Circle, FixedRotation, Polygon, Segment, Vec2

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
