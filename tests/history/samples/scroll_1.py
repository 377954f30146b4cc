"""Styled text that is half revealed. Run once, by release 0.3.0, to write scroll_1.save."""

from pathlib import Path

from stunecs import Markup, Sheet, Sprite, Text, World

TILE = Sprite(Sheet("tiles.png", 4, 4), frame=1, tint="gold", smooth=True)
WORDS = Markup("[b red]{}[/] found {}", "[Ada]", TILE)

if __name__ == "__main__":
    world = World()
    world.spawn(Text(WORDS, reveal=0.5))
    world.save(Path(__file__).with_suffix(".save"))
