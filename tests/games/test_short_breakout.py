"""The breakout in the manual is short, and can be won and lost."""

import math
import re
from pathlib import Path

import pytest

import stunecs
from stunecs import Mass, Position, Velocity

PAGE = Path(__file__).parents[2] / "docs" / "breakout.md"
[SOURCE] = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def game(monkeypatch):
    monkeypatch.setattr(stunecs, "run", lambda build: None)
    exec(SOURCE, names := {"__name__": "short_breakout"})
    with names["build"]() as world:
        yield world, names["Paddle"], names["Brick"]


def test_it_has_at_most_45_ordinary_lines():
    lines = [line for line in SOURCE.splitlines() if line.strip()]
    assert len(lines) <= 45
    assert all(len(line) <= 100 and ";" not in line for line in lines)


def test_it_can_be_won_with_the_arrows(game):
    world, paddle_tag, brick_tag = game
    [(_, (_, paddle))] = world.query(paddle_tag, Position)
    [(_, (_, ball, velocity))] = world.query(Mass, Position, Velocity)
    while not world.outcome and world.time < 400:
        brick = world.query(brick_tag, Position)[0][1][1]
        landing = ball.x + velocity.x * (-4.6 - ball.y) / velocity.y * (velocity.y < 0)
        landing = 8.8 - abs(math.remainder(landing - 8.8, 4 * 8.8))  # mirrored in the sides
        offset = min(max((brick.x - landing) / (brick.y + 4.6) * 7 / 4, -1.2), 1.2)
        error = landing - offset - paddle.x
        for key, wanted in (("left", error < -0.15), ("right", error > 0.15)):
            (world.input.press if wanted else world.input.release)(key)
        world.step()
    assert (world.outcome, world.query(brick_tag)) == ("You win", [])


def test_it_is_lost_by_standing_aside(game):
    world, *_ = game
    world.input.press("left")
    world.run(seconds=20)
    assert world.outcome == "Game over"
