import numpy as np
import pytest

from stunecs import Force, Mass, Position, Stage, Velocity, World
from stunecs.view.fixed_timestep import LONGEST_FRAME, FixedTimestep
from stunecs.view.painters import paint


def frame_times(hertz, jitter=0.3):
    dice = np.random.default_rng(hertz)
    while True:
        yield (1 + dice.uniform(-jitter, jitter)) / hertz


def drawn_x(world, pacer):
    (batch,) = paint(world, (960, 600), pacer.alpha).runs()
    return float(batch.poses[0, 0])


def orbiting_world():
    world = World()
    body = world.spawn(Position(1, 0), Velocity(0, 2), Mass(3))
    world.add_force(lambda bodies: -7 * bodies.position - 0.1 * bodies.speed * bodies.velocity)
    return world, body


@pytest.mark.parametrize("hertz", [30, 60, 144, 240])
def test_the_state_at_step_120_is_the_same_at_any_frame_rate(hertz):
    plain, body = orbiting_world()
    paced, _ = orbiting_world()
    with plain, paced:
        plain.run(seconds=2)
        pacer = FixedTimestep(paced, seconds=2)
        for number, elapsed in enumerate(frame_times(hertz)):
            pacer.advance(1.0 if number == 20 else elapsed)
            paint(paced, (96, 60), pacer.alpha)
            if pacer.over:
                break
        assert paced.time == 2
        for kind in (Position, Velocity):
            assert paced.get(body, kind) == plain.get(body, kind)


@pytest.mark.parametrize("hertz", [30, 60, 144, 240])
def test_a_steady_body_is_drawn_advancing_evenly(world, hertz):
    world.spawn(Position(-4, 0), Velocity(3, 0))
    pacer = FixedTimestep(world)
    pacer.advance(world.dt)
    for _, elapsed in zip(range(hertz), frame_times(hertz), strict=False):
        before = drawn_x(world, pacer)
        pacer.advance(elapsed)
        assert drawn_x(world, pacer) - before == pytest.approx(3 * elapsed * 48, abs=1e-4)


def test_a_stall_is_clamped(world):
    FixedTimestep(world).advance(60.0)
    assert world.time == pytest.approx(LONGEST_FRAME)


def test_steps_past_the_budget_are_dropped_not_owed(world):
    pacer = FixedTimestep(world)
    pacer.advance(0.09, budget=0)
    pacer.advance(0.0)
    assert world.time == world.dt


def test_a_teleport_is_not_smeared(world):
    body = world.spawn(Position(0, 0), Velocity(3, 0))
    world.add_processor(lambda world, dt: world.get(body, Position).set((5, 0)), Stage.LATE)
    pacer = FixedTimestep(world)
    pacer.advance(1.5 * world.dt)
    assert drawn_x(world, pacer) == 5 * 48


@pytest.mark.parametrize("how", ["paused", "disabled"])
def test_the_first_step_after_a_pause_adds_one_step_of_force(world, how):
    world.gravity = (0, 0)
    body = world.spawn(Mass(2))
    world.add_processor(lambda world, dt: world.apply_force(body, (10, 0)))
    pacer = FixedTimestep(world)
    pacer.paused, world.enabled = how == "paused", how == "paused"
    for _ in range(300):
        pacer.advance(1 / 60)
    assert (world.time, world.get(body, Force)) == (0, (0, 0))
    pacer.paused, world.enabled = False, True
    pacer.advance(1 / 144)
    assert world.get(body, Velocity).x == pytest.approx(10 / 2 / 60)


def test_a_single_step_takes_one_and_stays_paused(world):
    pacer = FixedTimestep(world)
    pacer.single_step()
    pacer.advance(0.1)
    assert (world.time, pacer.alpha) == (world.dt, 1)


def test_time_scale_changes_the_number_of_steps_not_their_length(world):
    lengths = []
    world.add_processor(lambda world, dt: lengths.append(dt))
    world.time_scale = 10
    FixedTimestep(world).advance(0.051)
    assert lengths == [world.dt] * 30


def test_quitting_ends_the_frame_at_once(world):
    world.add_processor(lambda world, dt: world.quit())
    pacer = FixedTimestep(world)
    pacer.advance(0.1)
    assert pacer.over
    assert world.time == world.dt


@pytest.mark.parametrize("steps_per_frame", [3, 0.25])
def test_a_tap_is_pressed_in_exactly_one_step(world, steps_per_frame):
    seen = []
    world.add_processor(lambda world, dt: seen.append(world.input.pressed("space")))
    pacer = FixedTimestep(world)
    world.input.tap("space")
    for _ in range(12):
        pacer.advance(steps_per_frame * world.dt)
    assert seen[0]
    assert len(seen) >= 2
    assert sum(seen) == 1


def test_a_camera_locked_on_a_body_keeps_it_on_one_pixel(world):
    body = world.spawn(Position(1e6, 0), Velocity(37, 21), Mass(1))
    world.camera.follow(body, offset=(1, 0))
    pacer = FixedTimestep(world)
    for number in range(200):
        if number == 100:
            world.get(body, Position).x += 500
        pacer.advance(1 / 144)
        (batch,) = paint(world, (960, 600), pacer.alpha).runs()
        assert batch.poses[0, :2] == pytest.approx([-48, 0], abs=1e-3)


def test_a_smoothed_camera_holds_a_steady_body_still(world):
    body = world.spawn(Position(0, 0), Velocity(6, 0))
    world.camera.follow(body, smoothing=0.1)
    world.run(seconds=3)
    pacer, places = FixedTimestep(world), []
    for _ in range(50):
        pacer.advance(1 / 144)
        places.append(drawn_x(world, pacer))
    assert np.ptp(places) < 1e-3


def test_a_run_ends_on_time_under_a_scene_that_holds_time_still(world):
    world.scenes.push(lambda world: None)
    pacer = FixedTimestep(world, seconds=0.05)
    pacer.advance(0.1)
    assert (pacer.over, pacer.played) == (True, pytest.approx(0.05))
