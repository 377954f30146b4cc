"""Takes the menu's pictures again: `python -m stunecs.tools.launcher [NAME ...]`."""

import sys

from PIL import Image

from ...play import Menu
from ...testing import hold
from ...view.auto_camera import frame_bodies
from ...view.desktop.capture import Offscreen
from ...world import World
from .. import catalogue
from . import PREVIEW_SIZE, PREVIEWS

# What to hold, and for how many seconds, so that a picture catches some action.
_WAIT = [("", 3.0)]
_SCRIPTS = {
    "accelerate": [("", 5.3)],
    "asteroids": [("", 1.5), ("space left", 3.35), ("space up", 0.3)],
    "billiards": [("space", 1.5), ("", 0.8)],
    "breakout": [("", 2.0), ("space", 0.1), ("", 0.9)],
    "duel": [("space enter", 1.1), ("", 2.0)],
    "dungeon": [*[("enter", 0.1), ("", 1.5)] * 4, ("right", 1.6)],
    "flock": [("", 8.0)],
    "galaxy": [("", 11.0)],
    "galileo": [("", 2.4)],
    "gas": [("", 4.0)],
    "incline": [("", 1.6)],
    "integrators": [("", 11.0)],
    "lander": [("", 3.5), ("up", 0.7)],
    "orbit-golf": [("left", 0.6), ("up", 0.3)],
    "pinball": [("", 0.5), ("space", 1.1), ("", 1.6), ("left", 0.15)],
    "platformer": [("", 0.3), ("right", 1.3), ("right space", 0.3)],
    "satellite": [("", 9.0)],
    "siege": [("", 2.0), ("left down", 0.25), ("left", 0.8)],
    "spring": [("", 11.0)],
    "water": [("", 1.5)],
}


def _play(world: World, script: list[tuple[str, float]]) -> None:
    if world.query(Menu):  # past the title, into the game
        world.input.tap("enter")
    for keys, seconds in script:
        if keys:
            hold(world, *keys.split(), seconds=seconds * world.time_scale)
        else:
            world.run(seconds * world.time_scale)


def main(names: list[str]) -> None:
    with Offscreen() as offscreen:
        for name in names or catalogue.games():
            with catalogue.builder(name)() as world:
                frame_bodies(world)
                _play(world, _SCRIPTS.get(name, _WAIT))
                picture = Image.fromarray(offscreen.picture(world))
            small = picture.resize(PREVIEW_SIZE, Image.Resampling.LANCZOS)
            small.save(PREVIEWS / f"{name}.webp", quality=85)
            print(name)


if __name__ == "__main__":
    main(sys.argv[1:])
