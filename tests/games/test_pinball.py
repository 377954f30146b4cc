import math
import random

import pytest

from stunecs import Hidden, HingeJoint, Menu, Position, Rotation, Vec2, Velocity
from stunecs.games import pinball
from stunecs.games.pinball import Ball, Game, Kicker, Magnet, Rollover, Target, machinery, table
from stunecs.games.pinball.machinery import COIL, COIL_REACH, RADIUS
from stunecs.testing import evaluate_force, hold, wait_for


@pytest.fixture
def world():
    with pinball.build() as world:
        world.run(seconds=0.5)
        yield world


def ball_of(world):
    _, (_, position, velocity) = world.query(Ball, Position, Velocity)[0]
    return position, velocity


def throw(world, place, speed=(0, 0)):
    position, velocity = ball_of(world)
    position.set(place)
    velocity.set(speed)
    return position, velocity


@pytest.mark.parametrize("distance", [0, 0.02, 0.3])
def test_the_magnets_pull_is_the_slope_of_its_well(distance):
    def well(r):
        return -0.03 / (1 + (r / COIL_REACH) ** 2)

    slope = (well(distance + 1e-7) - well(distance - 1e-7)) / 2e-7
    coil = Position(COIL), Magnet(0.03)
    pull = evaluate_force(machinery.magnetism, Position(COIL + (0, distance)), others=[coil])
    assert pull == pytest.approx((0, -slope), abs=1e-6)


def test_a_full_pull_clears_the_gate_and_a_short_one_falls_back(world):
    position, _ = ball_of(world)
    hold(world, "space", seconds=0.2)
    world.run(seconds=3)
    assert position.x > table.DIVIDER
    assert position.y < 0.2
    hold(world, "space", seconds=1.1)
    wait_for(world, lambda _: position.x < table.DIVIDER and position.y > 0.9, limit=1)


@pytest.mark.parametrize(("key", "side"), [("left", -1), ("right", 1)])
def test_a_ball_rolls_down_to_a_flipper_which_sends_it_up_the_table(world, key, side):
    position, velocity = throw(world, (side * 0.19, 0.3))
    wait_for(world, lambda _: abs(position.x) < 0.04, limit=3)
    hold(world, key, seconds=0.1)
    assert velocity.y**2 / (2 * world.gravity.length) > 0.85  # it would reach the top


def test_a_flipper_swings_between_its_stops(world):
    (_, (hinge,)), _ = world.query(HingeJoint)
    hold(world, "left", seconds=0.1)
    assert world.get(hinge.b, Rotation).angle == pytest.approx(0.5, abs=0.03)
    world.run(seconds=1)
    assert world.get(hinge.b, Rotation).angle == pytest.approx(-0.5, abs=0.03)


def test_a_bumper_adds_speed_and_scores(world):
    _, (_, place) = world.query(Kicker, Position)[0]
    _, velocity = throw(world, place - (0.05, 0), (0.3, 0))
    wait_for(world, lambda world: world.single(Game).score == 100, limit=0.2)
    assert velocity.x < -0.4


def test_three_lanes_raise_the_multiplier(world):
    for _, (_, place) in world.query(Rollover, Position):
        throw(world, place + (0, 0.04), (0, -0.4))
        world.run(seconds=0.1)
    assert world.single(Game) == Game(score=150, multiplier=2)


@pytest.mark.parametrize(("key", "lit"), [("left", [0, 0, 1]), ("right", [0, 1, 0])])
def test_a_flipper_moves_the_lit_lanes_its_way(world, key, lit):
    lanes = [lane for _, (lane,) in world.query(Rollover)]
    lanes[0].lit = True
    hold(world, key, seconds=0.1)
    assert [lane.lit for lane in lanes] == lit


def test_four_targets_start_the_magnet_and_a_second_ball_and_rise_again(world):
    for target, (_, place) in world.query(Target, Position):
        throw(world, place - (0.04, 0), (1, 0))
        world.run(seconds=0.05)
        assert world.has(target, Hidden)
    assert (world.single(Game).score, len(world.query(Ball))) == (3000, 2)
    throw(world, (0, -0.04), (0, -1))
    world.run(seconds=1)
    assert (world.single(Game).balls, len(world.query(Ball))) == (3, 1)
    assert (ball_of(world)[0] - COIL).length < 2 * COIL_REACH  # held against the slope
    world.run(seconds=pinball.MAGNET_SECONDS - 1)
    assert not world.single(Magnet).joules
    assert not world.query(Target, Hidden)


def test_three_drained_balls_end_the_game_and_enter_starts_another(world):
    for _ in range(3):
        throw(world, (0, 0.1))
        world.run(seconds=2)
    assert world.outcome == "0 points"
    assert world.query(Menu)
    hold(world, "enter", seconds=0.1)
    assert (world.outcome, world.single(Game).balls) == (None, 3)


def test_no_shot_leaves_the_table_or_comes_to_rest_on_it(world):
    dice, ball_lost = random.Random(1), lambda world: not world.query(Ball)
    for _ in range(3):
        pinball.start(world)
        position, _ = throw(world, COIL, Vec2(6, 0).rotated(dice.uniform(0, math.tau)))
        world.add_processor(lambda *_, position=position: assert_inside(position))
        wait_for(world, ball_lost, limit=60)


def assert_inside(position):
    if position.y < table.DOME.y:
        assert table.LEFT + RADIUS / 2 < position.x < table.DIVIDER - RADIUS / 2
    else:
        assert (position - table.DOME).length < table.DOME_RADIUS - RADIUS / 2
