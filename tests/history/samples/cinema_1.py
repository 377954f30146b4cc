"""Clips by name and their callbacks. `write` made the sample."""

from pathlib import Path

from stunecs import Animation, Sheet, Sprite, World


def strike(world, entity, damage):
    world.damage = damage


def rest(world, entity):
    world.get(entity, Animation).play("idle")


def fill(world):
    clips = {"idle": [0], "swing": Animation([1, 2, 3], fps=6, loop=False)}
    swing = Animation("swing", clips=clips, on_frame={3: (strike, 7)}, on_end=rest)
    world.spawn(Sprite(Sheet("tiles.png", 4, 4)), swing)


def write():
    with World() as world:
        fill(world)
        world.run(seconds=0.25)
        world.save(Path(__file__).with_suffix(".save"))
