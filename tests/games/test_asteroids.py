import math

import pytest

from stunecs import Mass, Menu, Position, Rotation, Vec2, Velocity
from stunecs.games import asteroids
from stunecs.games.asteroids import Game, rocks, ship, space
from stunecs.games.asteroids.rocks import Rock
from stunecs.games.asteroids.saucer import Saucer, add_saucer
from stunecs.games.asteroids.ship import Prize, Ship, Shot
from stunecs.play.status import hud_texts
from stunecs.testing import hold, wait_for


@pytest.fixture
def game():
    with asteroids.build() as world:
        hold(world, "pad_a", seconds=world.dt)
        world.step()
        yield world


def player(world):
    [(entity, _)] = world.query(Ship)
    return entity


def keep_one_rock(world, place):
    *others, rock = [entity for entity, _ in world.query(Rock)]
    for entity in others:
        world.despawn(entity)
    world.add(rock, Position(*place), Velocity())
    return rock


def pilot(world):
    """With a gamepad: turn to where the nearest target will be, and fire when nearly there."""
    turn = math.pi
    for _, (_, here, heading, own) in world.query(Ship, Position, Rotation, Velocity):
        targets = [*world.query(Position, Velocity, Rock), *world.query(Position, Velocity, Saucer)]
        ways = [
            place - here + (velocity - own) * (place - here).length / ship.SHOT_SPEED
            for _, (place, velocity, _) in targets
        ]
        turn = math.remainder(
            min(ways, key=abs, default=Vec2(0, 1)).angle - heading.angle, math.tau
        )
    world.input.press("stick_left", min(max(4 * turn, 0), 1))
    world.input.press("stick_right", min(max(-4 * turn, 0), 1))
    world.input.press("pad_right_trigger", float(abs(turn) < 0.15))


@pytest.mark.slow
def test_a_minute_on_the_gamepad_clears_waves(game):
    while game.time < 60:
        pilot(game)
        game.step()
        for _, (place, wraps) in game.query(Position, space.Wraps):
            assert abs(place.x) <= space.HALF.x + wraps.margin + 2
            assert abs(place.y) <= space.HALF.y + wraps.margin + 2
    assert game.outcome is None
    assert game.single(Game).wave >= 3
    assert {"shot", "crack", "cleared", "saucer"} <= set(game.audio.played)
    assert game.audio.music == "theme"


def test_the_ship_reaches_the_speed_that_its_forces_give_and_wraps_around(game):
    keep_one_rock(game, (15, 0))
    hold(game, "up", seconds=2)
    top, rate = ship.THRUST / ship.BRAKE, ship.BRAKE / ship.MASS
    speed = top * (1 - math.exp(-2 * rate))
    assert game.get(player(game), Velocity).y == pytest.approx(speed, rel=0.01)
    lap = 2 * (space.HALF.y + game.get(player(game), space.Wraps).margin)
    assert game.get(player(game), Position).y == pytest.approx(
        2 * top - speed / rate - lap, abs=0.5
    )
    assert "engine" in game.audio.played


def test_splitting_keeps_mass_and_momentum_until_the_pieces_crumble(game):
    def totals():
        return sum(mass.value for _, (mass,) in game.query(Mass)), *game.momentum()

    splits = 0
    while found := game.query(Rock):
        rock, (stone,) = found[0]
        before, is_big = totals(), rocks.area(stone.corners) > rocks.SMALLEST
        rocks.smash(game, rock)
        if is_big:
            splits += 1
            assert totals() == pytest.approx(before)
    assert splits >= 9


def test_a_shot_scores_and_a_prize_triples_it(game):
    keep_one_rock(game, (0, 10))
    hold(game, "space", seconds=0.05)
    game.run(0.3)
    assert (len(game.query(Rock)), game.single(Game).score) == (2, 20)
    while not game.get(player(game), Ship).spread:
        ship.drop_prize(game, Vec2(0.5, 0))
        game.run(0.05)
        assert not game.query(Prize)
    hold(game, "space", seconds=0.05)
    assert len(game.query(Shot)) == 3


def test_the_shield_saves_the_ship_and_a_saucer_shoots_it_down(game):
    keep_one_rock(game, (0, 1))
    game.run(0.1)
    assert game.single(Game).lives == 3
    keep_one_rock(game, (20, 14))
    game.get(player(game), Ship).shield = 0
    game.add(player(game), Position(), Velocity())
    add_saucer(game, scatter=0)
    wait_for(game, lambda world: world.single(Game).lives == 2, limit=6)


def test_three_crashes_end_the_game_and_the_best_score_stays(game):
    for _ in range(3):
        wait_for(game, lambda world: world.query(Ship), limit=2)
        game.get(player(game), Ship).shield = 0
        keep_one_rock(game, game.get(player(game), Position))
        game.run(0.1)
    wait_for(game, lambda world: world.query(Menu), limit=2)
    score = game.single(Game).score
    assert game.outcome == f"{score} points, in wave 1"
    hold(game, "enter", seconds=0.1)
    assert (game.outcome, game.single(Game).lives, game.single(Game).score) == (None, 3, 0)
    assert f"Wave 1    Best {score}" in hud_texts(game)


def test_the_pause_holds_the_rocks(game):
    hold(game, "pad_start", seconds=0.1)
    places = [tuple(place) for _, (place, _) in game.query(Position, Rock)]
    game.run(1)
    assert [place for _, (place, _) in game.query(Position, Rock)] == places
    hold(game, "escape", seconds=0.1)
    assert game.scenes.stack == (asteroids.play,)
