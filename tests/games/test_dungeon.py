import pytest

from stunecs import Button, NavGrid, Position, Settings, Vec2
from stunecs.games import dungeon
from stunecs.games.dungeon.hero import MOVES, Hero, Quest
from stunecs.games.dungeon.monsters import Monster, nearest_in_sight
from stunecs.testing import click_on, wait_for

FAVOURITES = ["Twin Wick", "Hot Oil", "Quick Flint", "Glass Lens", "Warm Broth", "Wide Shutter"]


def play_a_step(world):
    """Follow the arrow, back away from what is near, and take the best card."""
    labels = [button.label.partition("\n")[0] for _, (button,) in world.query(Button)]
    if choices := [label for label in ("Next", *FAVOURITES) if label in labels]:
        return click_on(world, choices[0])
    for _, (here, _) in world.query(Position, Hero):
        _, goal = min(dungeon.goals(world), key=lambda one: (one[1] - here).length)
        way = Vec2(*world.single(NavGrid).directions([here], goal)[0])
        if (found := nearest_in_sight(world, here)) and found[1] < 3:
            way = (here - found[0]).normalized()
            if found[1] < 1.2:
                world.input.tap("flare")
        for action, direction in MOVES.items():
            world.input.press(action, min(max(way.dot(direction), 0), 1))
    world.step()


@pytest.mark.slow
def test_it_is_won_by_scripted_input_and_the_score_is_kept():
    with dungeon.build() as world:
        click_on(world, "Play")
        most = 0
        while not world.outcome and world.time < 400:
            play_a_step(world)
            most = max(most, len(world.arrays(Monster)))
        assert (world.outcome, most) == ("won", 300)
        slain = Quest.of(world).slain
    with dungeon.build() as world:
        assert Settings.of(world)["best"] == slain > 100


def test_a_key_and_a_volume_that_are_set_outlast_the_run():
    with dungeon.build() as world:
        click_on(world, "Settings")
        click_on(world, "Music", value=0.25)
        click_on(world, "East")
        world.input.tap("l")
        world.run(seconds=0.1)
        click_on(world, "Story")
    with dungeon.build() as world:
        assert world.audio.music_volume == 0.25
        click_on(world, "Play")
        [(_, (here, _))] = wait_for(world, lambda world: world.query(Position, Hero), limit=1)
        start = here.x
        world.input.press("l")
        world.run(seconds=0.7)
        assert here.x > start + 2
