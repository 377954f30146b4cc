"""Live reload, in a real window."""

import pytest
from PIL import Image

GAME = """
from stunecs import *
import rules

class Count(Component):
    steps: int = 0

def tick(world, dt):
    world.single(Count).steps += 1
    world.camera.background = rules.color(world.single(Count).steps)

def build():
    world = World()
    world.spawn(Count(), Sprite("dot", 2))
    Level.load("map.txt", origin=(4, 0)).spawn(world, {"#": Tile(color="white")})
    world.add_processor(tick)
    return world
"""


@pytest.fixture
def game(play, tmp_path):
    Image.new("RGB", (2, 2), "red").save(tmp_path / "dot.png")
    (tmp_path / "map.txt").write_text(".#")
    (tmp_path / "rules.py").write_text("def color(steps): return 'blue' if steps > 60 else 'black'")
    (tmp_path / "live.py").write_text(GAME)
    player = play("-m", "stunecs", "play", "live.py")
    player.shows = lambda x, y, *color: player.until(lambda: tuple(player.pixels()[y, x]) == color)
    player.shows(5, 590, 0, 0, 255)
    return player


def test_a_saved_picture_level_or_source_shows_and_an_error_waits_for_its_fix(game, tmp_path):
    Image.new("RGB", (6, 3), "lime").save(tmp_path / "dot.png")
    game.shows(480, 300, 0, 255, 0)
    (rules := tmp_path / "rules.py").write_text("def color(steps): return (")
    game.shows(5, 590, 0x2A, 0x12, 0x18)
    rules.write_text("def color(steps): return 1 / 0")
    game.xdotool("sleep", 0.6)
    rules.write_text(
        "def color(steps): assert steps > 60; return 'yellow'"
    )  # so the state was kept
    game.shows(5, 590, 255, 255, 0)
    rules.write_text("def color(steps): return 'teal'")
    (tmp_path / "map.txt").write_text("#.")
    game.shows(480 + 216, 276, 255, 255, 255)
    game.xdotool("key", "Escape")
    assert game.exit_status() == 0


def test_closing_on_an_error_fails_with_it(game, tmp_path):
    (tmp_path / "live.py").write_text(GAME.replace("World()", "Wrold()"))
    game.shows(5, 590, 0x2A, 0x12, 0x18)
    game.xdotool("key", "Escape")
    assert game.exit_status() == 1


def test_a_package_is_played_and_all_of_it_is_reloaded(play, tmp_path):
    (parts := tmp_path / "quest/parts").mkdir(parents=True)
    (parts.parent / "__init__.py").touch()
    (parts.parent / "__main__.py").write_text("from .parts.game import build")
    (sky := parts.parent / "sky.py").write_text("COLOR = 'blue'")
    (parts / "game.py").write_text(
        "from stunecs import World\nfrom ..sky import COLOR\n"
        "def build():\n world = World()\n world.camera.background = COLOR\n return world"
    )
    player = play("-m", "stunecs", "play", "quest")
    player.until(lambda: tuple(player.pixels()[300, 5]) == (0, 0, 255))
    player.xdotool("sleep", 1)
    sky.write_text("COLOR = 'lime'")
    player.until(lambda: tuple(player.pixels()[300, 5]) == (0, 255, 0))


SHADED = '''
from stunecs import *

class Paint(Shader):
    level: float = 0.0
    glsl = """
    vec4 shade(vec2 uv) {
        return vec4(level, 0.0, 0.0, 1.0);
    }
    """

def tick(world, dt):
    if world.input.pressed("space"):
        world.single(Paint).level = 1

def build():
    world = World()
    world.camera.resolution = 320, 200
    world.spawn(Paint())
    world.add_processor(tick)
    return world
'''


def test_an_edited_shader_shows_and_its_error_names_the_new_line(play, tmp_path, capfd):
    (file := tmp_path / "shaded.py").write_text(SHADED)
    player, errors = play("-m", "stunecs", "play", "shaded.py"), []

    def shows(*color):
        player.until(lambda: tuple(player.pixels()[590, 5]) == color)

    player.xdotool("key", "space")
    shows(255, 0, 0)
    file.write_text("# One line more.\n" + SHADED.replace("(level,", "(levle,"))
    shows(0x2A, 0x12, 0x18)
    player.until(lambda: errors.append(capfd.readouterr().err) or "in Paint" in "".join(errors))
    assert 'shaded.py", line 9, in Paint' in "".join(errors)
    file.write_text(SHADED.replace("level, 0.0", "0.0, level"))
    shows(0, 255, 0)  # so the field's value was kept
