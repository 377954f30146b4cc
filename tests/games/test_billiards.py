import math
import random

import pytest

from stunecs import Look, Position, Text, Vec2, Velocity
from stunecs.games import billiards
from stunecs.games.billiards import Ball, Cue, Match, cue, table
from stunecs.games.billiards.table import POCKETS, RADIUS
from stunecs.testing import hold, wait_for


@pytest.fixture
def world():
    with billiards.build() as world:
        yield world


def places(world):
    return {ball.number: Vec2(*position) for _, (ball, position) in world.query(Ball, Position)}


def lay_out(world, balls):
    for entity, _ in world.query(Ball):
        world.despawn(entity)
    for number, place in balls.items():
        table.add_ball(world, number, Vec2(*place))
    world.single(Match).lowest = min(balls.keys() - {0})


def shoot(world, target, power):
    world.input.move_mouse(target)
    hold(world, "mouse_left", seconds=power * cue.DRAW_SECONDS)
    world.step()
    wait_for(world, lambda world: world.single(Cue).ready or world.outcome, limit=15)


def ghost_ball(world, number):
    """Where the cue ball must be at contact, for the pocket that gives the fullest hit."""
    white, ball = places(world)[0], places(world)[number]
    ghosts = [ball + (ball - pocket).normalized() * 2 * RADIUS for pocket in POCKETS]
    return max(ghosts, key=lambda ghost: (ghost - white).normalized().dot(ball - ghost))


def test_a_rack_can_be_run_with_the_mouse(world):
    dice = random.Random(1)
    shoot(world, table.FOOT_SPOT, 1)
    while not world.outcome and world.single(Match).strokes < 150:
        shoot(world, ghost_ball(world, world.single(Match).lowest), dice.uniform(0.45, 0.65))
    assert world.outcome == "won"
    assert {"click", "thud", "drop", "won"} <= set(world.audio.played)


def test_no_ball_leaves_the_table_or_overlaps_another_after_the_hardest_shots(world):
    dice = random.Random(2)
    for _ in range(8):
        if not world.outcome:
            shoot(world, dice.choice(list(places(world).values())) + (0.01, 0.02), 1)
        balls = list(places(world).values())
        assert all(abs(x) < 1.33 and abs(y) < 0.7 for x, y in balls)
        assert min((a - b).length for a in balls for b in balls if a is not b) > 1.98 * RADIUS


def test_a_full_hit_shares_the_speed_as_the_restitution_says(world):
    lay_out(world, {0: (0, 0), 9: (2 * RADIUS + 0.001, 0)})
    white, nine = (velocity for _, (_, velocity) in world.query(Ball, Velocity))
    world.remove_processor(next(p for p in world.processors if isinstance(p, table.Cloth)))
    white.x = 2
    world.step()
    e = table.RESTITUTION
    assert (white.x, nine.x) == pytest.approx((1 - e, 1 + e))


def test_a_ball_rolls_as_far_as_the_cloth_allows(world):
    lay_out(world, {0: (-1, 0), 9: (0, 0.5)})
    world.get(cue.cue_ball(world), Velocity).x = speed = 1.5
    world.run(seconds=5)
    a, c = table.ROLLING, table.SCRUB  # dv/dt = -a - c v
    distance = speed / c - a / c**2 * math.log(1 + c * speed / a)
    assert places(world)[0].x + 1 == pytest.approx(distance, rel=0.01)


def test_a_scratch_costs_a_stroke_and_the_cue_ball_comes_back_beside_a_ball_on_its_spot(world):
    lay_out(world, {0: (1, 0.365), 9: table.HEAD_SPOT})
    shoot(world, POCKETS[3], 0.4)
    assert world.single(Match).strokes == 2
    assert 2 * RADIUS < (places(world)[0] - table.HEAD_SPOT).length < 3 * RADIUS


def test_the_nine_comes_back_if_the_lowest_ball_was_not_hit_first(world):
    lay_out(world, {0: (0, 0), 1: (-1, 0), 9: (0, 0.4)})
    shoot(world, (0, 1), 0.35)
    assert (world.outcome, places(world)[9]) == (None, table.FOOT_SPOT)


def test_two_players_take_turns(world):
    hold(world, "tab", seconds=0)
    shoot(world, (-1, 0), 0.1)
    assert world.query(Match, Text)[0][1][1].text.startswith("Player 2")


def test_the_aiming_line_shows_where_a_cut_sends_the_ball_and_disturbs_nothing(world):
    lay_out(world, {0: (-0.5, 0), 9: (0, RADIUS)})  # a half-ball hit: a cut of 30 degrees
    before = places(world)
    world.input.move_mouse((1, 0))
    world.step()
    white, nine, _ring = world.get(world.single(Cue).guide, Look).shape.shapes
    assert white.points[1] == pytest.approx((-(3**0.5) * RADIUS, 0), abs=1e-4)
    assert (nine.points[-1] - nine.points[0]).angle == pytest.approx(math.radians(30), abs=0.01)
    assert (places(world), world.single(Match).first_hit, world.audio.played) == (before, 0, [])
