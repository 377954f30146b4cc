import math
import random

import pytest

from stunecs import Position, Vec2
from stunecs.games import orbit_golf as golf
from stunecs.play.status import hud_texts
from stunecs.testing import click, drag_mouse, hold, wait_for

# Degrees and m/s. Each shot ends about where its dotted line does, so a player could aim it.
SHOTS = [
    [(18, 5), (-2, 9.75)],
    [(36, 7.75), (4, 11)],
    [(-36, 7)],
    [(4, 8), (-36, 10.75)],
    [(-23, 9.5), (-29, 5.25)],
    [(-20, 8.5), (-2, 6.5)],
]


@pytest.fixture
def game():
    with golf.build() as world:
        yield world


def state(world):
    [(_, (play, position))] = world.query(golf.Round, Position)
    return play, position


def pull(degrees, speed):
    return Vec2(-speed / golf.SPEED_PER_METRE, 0).rotated(math.radians(degrees))


def shoot(world, degrees, speed):
    drag_mouse(world, (0, 0), pull(degrees, speed), seconds=0)
    wait_for(world, lambda world: state(world)[0].phase != "fly", limit=15)


def test_every_hole_is_won_within_par_and_the_game_starts_again(game):
    play, _ = state(game)
    entities = len(game.query())
    for hole, shots in zip(golf.HOLES, SHOTS, strict=True):
        assert game.outcome is None
        for shot in shots:
            shoot(game, *shot)
        assert play.phase == "holed", hole.name
        assert play.card[-1] == len(shots) <= hole.par
        if hole is golf.HOLES[-1]:
            assert game.outcome == "won"
            assert "Round over: 11 strokes, par 15" in hud_texts(game)
            game.run(1.1)
            hold(game, "enter", seconds=0.1)
        else:
            click(game, (0, 0))
    assert {"strike", "land", "cup", "won"} <= set(game.audio.played)
    assert (play.hole, play.card, game.outcome) == (0, (), None)
    assert len(game.query()) == entities


def test_the_ball_flies_through_the_predicted_dots(game):
    game.input.press("mouse_left")
    game.step()
    game.input.move_mouse(pull(35, 6))
    game.step()
    _, *dots = [tuple(place) for _, (place, _) in game.query(Position, golf.Guide)]
    assert len(dots) == golf.DOTS
    game.input.release("mouse_left")
    game.step()
    assert not game.query(golf.Guide)
    for dot in dots:
        game.run(golf.STEPS_PER_DOT * game.dt)
        assert state(game)[1] == dot


def test_a_lost_ball_comes_back_for_a_penalty(game):
    shoot(game, 180, 11)
    play, position = state(game)
    assert (play.strokes, position) == (2, golf.HOLES[0].tee)


def test_a_sun_burns_the_ball(game):
    [(ball, _)] = game.query(golf.Round)
    golf.start_hole(game, ball, 2)
    shoot(game, -18, 8)
    assert "Burnt up: one penalty stroke." in hud_texts(game)


def test_a_click_or_a_cancelled_pull_is_no_stroke(game):
    click(game, (3, 3))
    game.input.press("mouse_left")
    game.step()
    game.input.move_mouse((-5, 0))
    hold(game, "mouse_right", seconds=0.1)
    game.input.release("mouse_left")
    game.run(0.1)
    assert state(game)[0].strokes == 0


def test_a_gamepad_aims_and_strikes(game):
    hold(game, "pad_up", seconds=game.dt)
    hold(game, "stick_left", "stick_up", seconds=0.5)
    shot = state(game)[0].shot
    assert (shot.angle, shot.length) == pytest.approx((golf.TURN_RATE / 2, 8))
    hold(game, "pad_a", seconds=game.dt)
    assert state(game)[0].phase == "fly"


def test_the_pause_holds_a_shot_and_drops_a_pull(game):
    game.input.press("mouse_left")
    game.step()
    game.input.move_mouse((-5, 0))
    hold(game, "escape", seconds=0.1)
    game.input.release("mouse_left")
    hold(game, "pad_b", seconds=0.1)
    play, position = state(game)
    assert play.strokes == 0
    drag_mouse(game, (0, 0), pull(30, 6), seconds=0)
    hold(game, "pad_start", seconds=0.1)
    paused_at = tuple(position)
    game.run(1)
    assert (play.phase, position) == ("fly", paused_at)
    for key in ("down", "enter"):
        hold(game, key, seconds=0.1)
    assert (play.strokes, position) == (0, golf.HOLES[0].tee)


@pytest.mark.parametrize("hole", range(len(golf.HOLES)))
def test_wild_shots_never_leave_the_ball_inside_anything(game, hole):
    chance = random.Random(hole)
    [(ball, _)] = game.query(golf.Round)
    golf.start_hole(game, ball, hole)
    play, position = state(game)
    for _ in range(6):
        shoot(game, chance.uniform(-180, 180), chance.uniform(1, 20))
        if play.phase == "holed":
            break
        assert golf.touched(game, position) is None
        assert abs(position.x) < 16
        assert abs(position.y) < 10
