import pytest

from stunecs import Collider, Drag, Menu, Position, Viewport
from stunecs.games.duel import Shell, Tank, build
from stunecs.games.duel.land import Ground
from stunecs.testing import hold


@pytest.fixture
def game():
    with build() as world:
        world.run(1)
        yield world


def tanks(world):
    return [found for _, found in world.query(Tank, Position)]


def shoot(world, seconds):
    """Returns where the shell was last seen."""
    hold(world, "space", seconds=seconds)
    world.run(2 * world.dt)
    while shells := world.query(Position, Shell):
        x = shells[0][1][0].x
        world.step()
    return x


def test_a_player_who_finds_the_range_wins(game):
    seconds = 0.9
    for _ in range(25):
        miss = shoot(game, seconds) - tanks(game)[1][1].x
        seconds -= min(max(miss / 70, -0.1), 0.1)
        game.run(1.1)
        if game.outcome:
            break
    assert game.outcome == "Blue wins"
    game.run(1)
    assert game.query(Menu)


def test_a_shell_digs_and_a_rewind_fills_the_hole(game):
    def area():
        return game.query(Collider, Ground)[0][1][0].shape.area

    before, snapshot = area(), game.snapshot()
    shoot(game, 0.4)
    assert 2 < before - area() < 3.15 * 1.7**2
    game.restore(snapshot)
    assert area() == before


def test_the_wind_carries_a_shell(game):
    snapshot, ranges = game.snapshot(), []
    for wind in (-9, 9):
        game.restore(snapshot)
        next(one for one in game.processors if isinstance(one, Drag)).wind = (wind, 0)
        ranges.append(shoot(game, 1.0))
    assert ranges[1] > ranges[0] + 5


def test_each_pad_works_its_own_tank_and_view(game):
    game.input.press("pad_a", player=2)
    game.run(0.5)
    game.input.release("pad_a", player=2)
    game.run(2 * game.dt)
    followed = [game.get(tank.view, Viewport).follow for tank, _ in tanks(game)]
    assert [game.has(entity, Shell) for entity in followed] == [False, True]
