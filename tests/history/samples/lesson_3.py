"""Writes lesson_3.save: a later trial of lesson_1.py, a hint, and a finger that holds a thing."""

from lesson_1 import build

from stunecs import Circle, Clickable, Hint, Look, Position
from stunecs.testing import click_on

if __name__ == "__main__":
    with build() as world:
        click_on(world, "Height", value=45)
        world.spawn(Hint("{horizontal} steers", touch="Drag"))
        world.spawn(Position(0, 10), Look(Circle(2)), Clickable(draggable=True))
        world.input.touch((0, 10), finger=2)
        world.run(seconds=1)
        world.save("lesson_3.save")
