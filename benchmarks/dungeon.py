"""The last floor of `dungeon`, with all 300 monsters awake and none of them slain."""

from stunecs.games import dungeon
from stunecs.games.dungeon import monsters

from .free_bodies import Steps
from .harness import Limit, Row


def besieged() -> Steps:
    with dungeon.build() as world:
        quest = dungeon.Quest.of(world)
        quest.floor, quest.damage, quest.health = 3, 0.001, 1e6
        world.scenes.reset(dungeon.explore)
        for entity, _ in world.query(dungeon.Script):
            world.despawn(entity)
        monsters.wake(world, (0, 0), 1000)
        world.run(seconds=12)
        yield world.step


ROWS = [
    Row(
        "dungeon",
        "a step of `dungeon` with 300 monsters, their ways and their lines of sight",
        {"stunecs": besieged},
        [Limit("stunecs", must=2)],
        burst=30,
    )
]
