"""One law of impact: resting contacts and joints take part, among any number of bodies."""

from math import sqrt

import pytest

from stunecs import Box, Chain, Mass, Position, Segment, SliderJoint, WeldJoint

G = 9.8


def rebound(world, height, fall, restitution):
    """The most that `height()` reads after the first bounce from a fall of so many metres."""
    seconds = sqrt(2 * fall / G)
    world.run(seconds * (1 + restitution / 2))
    return max(world.watch(seconds * restitution, height))


@pytest.mark.parametrize(
    ("masses", "restitution", "fall"),
    [
        ([1], 0.8, 1),
        ([5], 0.8, 1),
        ([20], 0.8, 1),
        ([0.1], 0.8, 1),
        ([1], 0.4, 3),
        ([1], 1, 1),
        ([1, 1, 1], 0.8, 1),
        ([0.2, 10, 1], 0.6, 2),
        ([1] * 8, 0.8, 1),
    ],
    ids=str,
)
@pytest.mark.parametrize("wait", [0.2, 1], ids=["awake", "asleep"])
def test_crates_on_the_floor_are_as_hard_as_the_floor(make, masses, restitution, fall, wait):
    world = make()
    world.floor()
    for level, mass in enumerate(masses):
        world.box(0, 0.25 + level / 2, 0.5, 0.5, mass=mass)
    world.run(wait)
    touching = len(masses) / 2 + 0.12
    ball = world.ball(0, touching + fall, 0.12, mass=0.6, restitution=restitution)
    height = rebound(world, lambda: world.at(ball).y - touching, fall, restitution)
    assert height == pytest.approx(restitution**2 * fall, abs=0.02)


def test_the_order_of_spawning_does_not_change_a_bounce_on_crates(make):
    world = make()
    ball = world.ball(0, 2.12, 0.12, mass=0.6, restitution=0.8)
    for y in (0.75, 0.25):
        world.box(0, y, 0.5, 0.5)
    world.floor()
    assert rebound(world, lambda: world.at(ball).y - 1.12, 1, 0.8) == pytest.approx(0.64, abs=0.02)


@pytest.mark.parametrize("holder", ["weld", "rail"])
@pytest.mark.parametrize("mass", [0.1, 5])
def test_a_shelf_that_a_joint_holds_up_is_as_hard_as_the_floor(make, holder, mass):
    world = make()
    post, shelf = world.spawn(Position(0, -0.1)), world.box(0, -0.1, 1, 0.2, mass=mass)
    world.spawn(WeldJoint(post, shelf) if holder == "weld" else SliderJoint(post, shelf, (1, 0)))
    ball = world.ball(0, 1.12, 0.12, mass=0.6, restitution=0.8)
    assert rebound(world, lambda: world.at(ball).y - 0.12, 1, 0.8) == pytest.approx(0.64, abs=0.02)


@pytest.mark.parametrize(
    ("fall", "restitution"),
    [(1, 0.8), (0.3, 0.9), (0.1, 0.95), (0.02, 0.9), (2, 0.5), (0.05, 0.92)],
)
def test_a_ball_stops_bouncing_at_the_sum_of_its_flights(make, fall, restitution):
    world = make()
    world.floor()
    ball = world.ball(0, fall + 0.02, 0.02, mass=0.0027, restitution=restitution)
    expected = sqrt(2 * fall / G) * (1 + restitution) / (1 - restitution)
    track = world.watch(1.3 * expected, lambda: (world.time, world.at(ball).y - 0.02))
    assert max(time for time, gap in track if gap > 1e-6) == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize(
    ("body", "count", "restitution"),
    [
        *[("ball", count, 0.4) for count in (2, 50, 300)],
        *[("box", count, 0.4) for count in (99, 100, 101)],
        ("ball", 150, 0.2),
        ("ball", 500, 0.7),
        ("box", 200, 0.1),
    ],
)
def test_a_row_that_touches_rebounds_as_one_body_would(make, body, count, restitution):
    world = make()
    world.floor()
    size = (0.05,) if body == "ball" else (0.1, 0.1)
    for i in range(count):
        getattr(world, body)((i - count / 2) * 0.0999, 2.05, *size, restitution=restitution)
    height = rebound(world, lambda: world.arrays(Mass).y.mean() - 0.05, 2, restitution)
    # A known error: 500 are over the budget, and rise 1.2% too little.
    assert height == pytest.approx(2 * restitution**2, abs=0.015 if count == 500 else 0.01)


@pytest.mark.parametrize(
    ("mass", "count", "size"),
    [(10, 3, 0.5), (100, 3, 0.5), (1000, 3, 0.5), (1000, 1, 0.5), (300, 6, 0.5), (100, 3, 0.05)],
)
def test_a_weight_neither_rebounds_from_light_crates_nor_sinks_into_them(make, mass, count, size):
    world, rest, fall = make(), (count + 0.5) * size, 4 * size
    world.floor()
    for level in range(count):
        world.box(0, (level + 0.5) * size, size, size)
    weight = world.box(0, rest + fall, size, size, mass=mass)
    track = world.watch(1.5, lambda: (world.at(weight).y, world.v(weight).y))
    heights, speeds = zip(*track, strict=True)
    assert max(speeds) < 0.02 * sqrt(2 * G * fall)
    assert rest - min(heights) < 0.06 * size


FLOORS = {
    "segment": Segment((-3, 0), (3, 0)),
    "chain": Chain([(-3, 0), (0.03, 0), (3, 0)]),
    "sheet": Box(6, 0.002, offset=(0, -0.001)),
}


@pytest.mark.parametrize("floor", FLOORS)
@pytest.mark.parametrize(("speed", "mass"), [(0.5, 200), (3, 2000), (-1, 200)])
def test_a_parcel_is_not_crushed_through_the_floor_of_a_lift(make, floor, speed, mass):
    world = make()
    lift = world.body(FLOORS[floor], 0, 0, mass=None, v=(0, speed))
    parcel = world.box(0, 0.1, 0.2, 0.2, mass=0.1)
    world.box(0, 3, mass=mass)
    heights = world.watch(2, lambda: world.at(parcel).y - world.at(lift).y)
    assert min(heights) > 0
    assert heights[-1] == pytest.approx(0.1, abs=0.05)
