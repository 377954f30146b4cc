import math

import pytest

from stunecs import Mass, Position, StunecsError, Velocity
from stunecs.view.auto_camera import frame_bodies


def test_show_fits_the_tighter_side_and_conversions_agree(world):
    camera = world.camera
    camera.show(10, 0, 20, 30)
    assert (camera.position, camera.size) == ((15, 15), (48, 30))
    assert camera.to_screen((15, 30)) == (0, 300)
    assert camera.to_world(camera.to_screen((3, 4))) == pytest.approx((3, 4))


@pytest.mark.parametrize("dt", [1 / 30, 1 / 240])
def test_smoothing_is_exponential_at_any_step_length(world, dt):
    world.dt = dt
    target = world.spawn(Position(0, 0))
    world.camera.follow(target, smoothing=0.5)
    world.get(target, Position).x = 10
    world.run(seconds=1)
    assert world.camera.position.x == pytest.approx(10 * (1 - math.exp(-2)))


def test_bounds_confine_the_view_and_centre_a_small_level(world):
    world.camera.bounds = (0, 0, 100, 4)
    world.camera.follow(world.spawn(Position(-5, 9), Velocity(60, 0)))
    assert world.camera.position == (10, 2)
    world.run(seconds=3)
    assert world.camera.position == (90, 2)


@pytest.mark.parametrize("how", ["despawn", "unfollow"])
def test_the_camera_stays_when_it_loses_its_target(world, how):
    target = world.spawn(Velocity(6, 0))
    world.camera.follow(target)
    world.run(seconds=1)
    world.despawn(target) if how == "despawn" else world.camera.follow(None)
    world.run(seconds=1)
    assert world.camera._drawn_position(0.5) == pytest.approx((6, 0))


def test_a_shake_is_bounded_dies_away_and_leaves_the_aim_alone(world):
    world.camera.shake(2, seconds=0.5)
    world.camera.shake(0.01, seconds=9)
    sizes = []
    for _ in range(31):
        world.step()
        sizes.append(world.camera._drawn_position(1).length)
        assert world.camera.to_world((0, 0)) == (0, 0)
    assert 1 < max(sizes) <= 2
    assert sizes[-1] == 0


def test_an_unaimed_camera_keeps_its_view_if_everything_is_in_it(world):
    world.spawn(Position(3, -4), Mass(1))
    frame_bodies(world)
    assert (world.camera.position, world.camera.size) == ((0, 0), (20, 12.5))


@pytest.mark.parametrize("places", [[(400, 0)], [(0, 0), (0, 900)], [(-7e6, 0), (7e6, 1)]])
def test_an_unaimed_camera_takes_in_what_lies_outside(world, places):
    for place in places:
        world.spawn(Position(*place), Mass(1))
    frame_bodies(world)
    for x, y in map(world.camera.to_screen, places):
        assert abs(x) < 440
        assert abs(y) < 280


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("zoom", 0),
        ("position", (1, math.inf)),
        ("bounds", (5, 0, 1, 1)),
        ("bounds", 3),
        ("screen", (0, 100)),
        ("background", "skyblu"),
    ],
)
def test_bad_settings_are_named_and_change_nothing(world, name, value):
    before = getattr(world.camera, name)
    with pytest.raises(StunecsError, match=f"camera.{name}"):
        setattr(world.camera, name, value)
    assert getattr(world.camera, name) == before
