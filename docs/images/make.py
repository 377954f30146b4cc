"""Takes the pictures in this folder again: `python docs/images/make.py [NAME ...]`."""

import sys
from collections.abc import Callable
from pathlib import Path

from stunecs import (
    Box,
    Circle,
    Collider,
    DistanceJoint,
    Mass,
    Position,
    Rotation,
    World,
    record_gif,
    screenshot,
)
from stunecs.games import billiards, breakout, galaxy, platformer, siege
from stunecs.testing import drag_mouse, hold

SIZE = (480, 300)


def take_inspector(path: Path) -> None:
    def drag(bodies):
        return -2.0 * bodies.velocity

    with World() as world:
        world.camera.show(-9, -5, 7, 5)
        world.spawn(Position(0, -4.5), Collider(Box(20, 1)))
        world.spawn(Position(-4.5, -1), Rotation(-0.45), Collider(Box(8, 0.3), friction=0.1))
        slider = Collider(Box(1, 1), friction=0.1)
        box = world.spawn(Position(-7, 1), Rotation(-0.45), Mass(2), slider)
        for place in [(2.9, -3.5), (4.1, -3.5), (3.5, -2.5)]:
            world.spawn(Position(*place), Mass(1), Collider(Box(1, 1)))
        bob = world.spawn(Position(-4.5, 4), Mass(4), Collider(Circle(0.4)))
        world.spawn(DistanceJoint(world.spawn(Position(-2, 4.5)), bob))
        world.add_force(drag)
        world.run(1.3)
        screenshot(world, path, inspect=box)


def take_siege(path: Path) -> None:
    with siege.build() as world:
        world.run(2)
        drag_mouse(world, siege.sling.REST, siege.sling.REST + (-2.3, -0.8))
        record_gif(world, path, 3.4, size=SIZE, fps=20)


def take_breakout(path: Path) -> None:
    def follow_ball(world: World, dt: float) -> None:
        for _, (position, _) in world.query(Position, breakout.Ball)[:1]:
            world.input.move_mouse((position.x + 0.3, 0))

    with breakout.build() as world:
        world.run(1)
        hold(world, "serve", seconds=0.1)
        world.add_processor(follow_ball)
        world.run(14)
        screenshot(world, path, size=SIZE)


def take_platformer(path: Path) -> None:
    with platformer.build() as world:
        hold(world, "enter", seconds=0.1)
        world.run(2)
        hold(world, "right", seconds=1.0)
        hold(world, "right", "jump", seconds=0.25)
        screenshot(world, path, size=(640, 360))  # twice its resolution


def take_billiards(path: Path) -> None:
    with billiards.build() as world:
        world.run(2)
        hold(world, "space", seconds=1.2)
        world.run(0.9)
        screenshot(world, path, size=SIZE)


def take_galaxy(path: Path) -> None:
    with galaxy.build() as world:
        world.run(6 * world.time_scale)
        screenshot(world, path, size=SIZE)


PICTURES: dict[str, Callable[[Path], None]] = {
    "inspector.png": take_inspector,
    "siege.gif": take_siege,
    "breakout.png": take_breakout,
    "platformer.png": take_platformer,
    "billiards.png": take_billiards,
    "galaxy.png": take_galaxy,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or PICTURES:
        PICTURES[name](Path(__file__).with_name(name))
        print(name)
