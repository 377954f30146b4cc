"""A game that was written where letter case makes no difference, in a page."""

import pytest
from PIL import Image

pytestmark = pytest.mark.browser

GAME = """
from stunecs import *

def build():
    world = World()
    world.spawn(Sprite("hero"))
    world.width = Level.load("Maps/cave.txt").bounds[2]
    return world
"""


def test_a_name_in_the_wrong_case_finds_its_file(visit, tmp_path):
    for folder in ("Images", "maps"):
        (tmp_path / folder).mkdir()
    Image.new("RGB", (7, 2)).save(tmp_path / "Images/Hero.PNG")
    (tmp_path / "maps/Cave.txt").write_text("###")
    assert visit(GAME).ask("[world.single(Sprite).image.width, world.width]") == [7, 3]
