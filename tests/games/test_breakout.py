import math

import pytest

from stunecs import Collider, Menu, Position, Vec2, Velocity
from stunecs.games import breakout
from stunecs.games.breakout import Ball, Brick, Game, Paddle
from stunecs.testing import hold, wait_for


@pytest.fixture
def world():
    with breakout.build() as world:
        yield world


def return_the_ball(world):
    """Put the mouse where the next ball will land, off centre so as to send it at a brick."""
    balls = [
        (p.y - 100 * (v.y < 0), *p, *v) for _, (_, p, v) in world.query(Ball, Position, Velocity)
    ]
    bricks = world.query(Brick, Position)
    if balls and bricks:
        _, x, y, vx, vy = min(balls)
        x += vx * min((breakout.PADDLE_Y + 0.37 - y) / vy, 0.1) if vy < 0 else 0
        target = bricks[-1][1][1]
        lean = math.atan2(target.x - x, target.y - breakout.PADDLE_Y) / breakout.WIDEST_ANGLE
        world.input.move_mouse((x - min(max(lean, -0.8), 0.8) * world.single(Paddle).width / 2, 0))
        world.input.tap("mouse_left")


@pytest.mark.slow
def test_all_three_walls_can_be_cleared_with_the_mouse(world):
    while not world.outcome and world.time < 900:
        return_the_ball(world)
        world.run(seconds=2 * world.dt)
    assert (world.outcome, world.single(Game).level) == ("won", 2)
    assert {"blip", "click", "bonus", "won"} <= set(world.audio.played)


def test_three_missed_balls_lose_and_the_menu_starts_again(world):
    bricks = len(world.query(Brick))
    while not world.outcome and world.time < 120:
        hold(world, "space", seconds=0.1)
        hold(world, "left", seconds=0.4)
    assert world.outcome == "lost"
    wait_for(world, lambda world: world.query(Menu), limit=2)
    hold(world, "enter", seconds=0)
    assert (world.outcome, world.single(Game).lives, len(world.query(Brick))) == (None, 3, bricks)


def test_a_wide_paddle_shrinks_again(world):
    breakout.drop_prize(world, Vec2(0, -4), "WIDE")
    [(_, (_, collider))] = world.query(Paddle, Collider)
    world.run(seconds=1)
    assert collider.shape.width == breakout.WIDE
    world.run(seconds=12)
    assert collider.shape.width == breakout.NARROW


@pytest.mark.parametrize("height", [-0.3, -0.05, 0, 0.05, 0.3])
def test_the_paddle_cannot_press_a_ball_through_the_side(world, height):
    breakout.add_ball(world, Vec2(8.9, breakout.PADDLE_Y + height + 0.3), Vec2(8, -0.1))
    world.input.move_mouse((6, 0))
    for _, (_, position) in world.query(Paddle, Position):
        position.x = 6
    for step in range(60):
        world.input.move_mouse((20 + step, 0))
        world.step()
        assert all(p.x < breakout.HALF_WIDTH + 0.2 for _, (_, p) in world.query(Ball, Position))


def test_the_pause_menu_restarts_the_wall(world):
    bricks = len(world.query(Brick))
    hold(world, "space", seconds=1.5)
    assert len(world.query(Brick)) < bricks
    for key in ("escape", "down", "enter"):
        hold(world, key, seconds=0)
        world.step()
    assert (world.scenes.stack, len(world.query(Brick))) == ((breakout.play,), bricks)
