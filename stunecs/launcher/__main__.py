"""Takes the menu's pictures again: `python -m stunecs.launcher [NAME ...]`."""

import sys

from PIL import Image

from .. import catalogue
from ..play import Menu
from ..view.capture import Offscreen
from ..view.framing import frame_bodies
from . import PREVIEW_SIZE, PREVIEWS

SECONDS = 3.0


def main(names: list[str]) -> None:
    with Offscreen() as offscreen:
        for name in names or catalogue.games():
            with catalogue.builder(name)() as world:
                frame_bodies(world)
                if world.query(Menu):  # past the title, into the game
                    world.input.tap("enter")
                world.run(SECONDS * world.time_scale)
                picture = Image.fromarray(offscreen.picture(world))
            small = picture.resize(PREVIEW_SIZE, Image.Resampling.LANCZOS)
            small.save(PREVIEWS / f"{name}.webp", quality=85)
            print(name)


if __name__ == "__main__":
    main(sys.argv[1:])
