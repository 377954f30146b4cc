"""The world of lesson_1.save: a paused lab, with its ruler out and its stopwatch running."""

from stunecs import Lab, Mass, Position, Resource, Slider, World
from stunecs.testing import click_on


class Setting(Resource):
    height = 20.0


def height(world):
    [(_, (position, _))] = world.query(Position, Mass)
    return position.y


def drop(world):
    world.spawn(Position(0, Setting.of(world).height), Mass(1))
    Lab.of(world).show(-5, 0, 5, 50)
    Lab.of(world).measure("y (m)", simulated=height, graph=3)
    Lab.of(world).stop_at(height)


def build():
    world = World(gravity=(0, -10), integrator="verlet")
    slider = Slider("Height", 5, 50, of=(Setting.of(world), "height"), step=5)
    Lab.of(world).open("A drop", "With no air", drop, slider)
    return world


if __name__ == "__main__":
    with build() as world:
        click_on(world, "Height", value=45)
        for button in ("Ruler", "Stopwatch", "Pause"):
            click_on(world, button)
        world.save("lesson_1.save")
