"""Writes the samples that are missing. Those of a release stay for good: add, never replace."""

from pathlib import Path

import games_1
import museum_1
import workshop_1

from stunecs import World

HERE = Path(__file__).parent

if __name__ == "__main__":
    if not (path := HERE / "museum_1.save").exists():
        with World() as world:
            world.scenes.switch(museum_1.museum)
            world.save(path)
    if not (path := HERE / "workshop_1.save").exists():
        with World() as world:
            world.scenes.switch(workshop_1.workshop)
            world.save(path)
    if not (path := HERE / "dungeon_1.save").exists():
        with games_1.build_dungeon() as world:
            games_1.play_dungeon(world)
            world.save(path)
    if not (path := HERE / "typist_1.replay").exists():
        with games_1.build_typist() as world, world.record_input(path):
            games_1.play_typist(world)
