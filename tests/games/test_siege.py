import math
import random

import pytest

from stunecs import Joint, Menu, Position, Vec2, Velocity
from stunecs.games import siege
from stunecs.games.siege import FORTS, Breakable, Goblin, Siege, Sling, Stone, sling
from stunecs.testing import drag_mouse, hold, wait_for


@pytest.fixture
def world():
    with siege.build() as world:
        yield world


def shoot_at(world, target, seconds):
    """Pull so that the stone gets there after this long."""
    velocity = (target - sling.REST) / seconds - world.gravity * (seconds / 2)
    drag_mouse(world, sling.REST, sling.REST - velocity / sling.SPEED_PER_METRE)


def test_all_three_forts_can_be_taken_with_the_mouse(world):
    dice = random.Random(1)
    while world.outcome != "won" and world.time < 900:
        if world.query(Menu):  # the first item is the next fort, or this one again
            hold(world, "enter", seconds=0)
        elif world.single(Sling).stones:
            _, (_, goblin) = dice.choice(world.query(Goblin, Position))
            shoot_at(world, Vec2(*goblin), dice.uniform(1.7, 2.4))
        world.run(seconds=4)
    assert (world.outcome, world.single(Siege).fort) == ("won", 2)
    assert {"twang", "crack", "pop", "won"} <= set(world.audio.played)


@pytest.mark.parametrize("fort", range(len(FORTS)))
def test_a_fort_stands_until_it_is_hit(world, fort):
    siege.start(world, fort)
    before = {entity: Vec2(*place) for entity, (_, place) in world.query(Breakable, Position)}
    joints = len(world.query(Joint))
    world.run(seconds=5)
    drag_mouse(world, (0, 0), (1, 0))  # a stone the wrong way
    world.run(seconds=10)
    assert len(world.query(Joint)) == joints > 0
    assert max((world.get(e, Position) - place).length for e, place in before.items()) < 0.4


def test_the_keys_pull_the_sling_and_the_stone_flies_the_other_way(world):
    hold(world, "left", "down", seconds=0.5)
    hold(world, "space", seconds=0)
    [(_, (_, velocity))] = world.query(Stone, Velocity)
    assert velocity.x == pytest.approx(sling.SPEED_PER_METRE)
    assert velocity.angle == pytest.approx(math.pi / 4, abs=0.02)


def test_a_click_wastes_no_stone_and_running_out_loses(world):
    drag_mouse(world, (5, 5), (5, 5.1))
    assert world.single(Sling).stones == 3
    for _ in range(3):
        drag_mouse(world, (0, 0), (1, 0))
        world.run(seconds=1)
    assert wait_for(world, lambda world: world.outcome, limit=11) == "lost"
