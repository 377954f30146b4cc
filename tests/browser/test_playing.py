"""Games played with real events, and compared with the desktop."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from PIL import Image

from stunecs import Position, replay
from stunecs.play.replays import digest
from stunecs.tools import catalogue
from stunecs.tools.starter import write_starter
from stunecs.view.desktop.fonts import _installed
from stunecs.view.painters import paint

pytestmark = pytest.mark.browser

SAMENESS = Path(__file__).parents[1] / "sameness"
SIZE = 960, 600
DIGEST = "__import__('stunecs.play.replays').play.replays.digest(world)"
START_RECORDING = """
from stunecs.play.replays import Recorder
game._replace(Recorder("page.replay").build(game._build))
"""


def lettering(world, size):
    """Where the desktop draws letters, with room for the browser's to be a little wider."""
    canvas, covered = paint(world, size), np.zeros(size[::-1], bool)
    for batch in canvas.runs():
        if batch.page in canvas.typesetter.atlas.pages:
            for (x, y, _, scale), corners in zip(batch.poses, batch.styles["corners"], strict=True):
                left, right = (size[0] / 2 + x + scale * corners[::2]).astype(int)
                top, bottom = (size[1] / 2 - y - scale * corners[1::2]).astype(int)
                covered[max(top - 8, 0) : bottom + 8, max(left - 14, 0) : right + 14] = True
    return covered


def assert_alike(in_page, world, picture):
    size = in_page.shape[1::-1]
    desktop, text = picture(world, size), lettering(world, size)
    wrong = abs(in_page - desktop).max(axis=2) > 8
    assert text.mean() < 0.3
    assert desktop[~text].std() > 2
    assert wrong[~text].mean() < 0.002, "the two rasterisers differ only on a few edges"
    if text.any():
        assert in_page[text].mean() == pytest.approx(desktop[text].mean(), rel=0.03)


def assert_the_desktop_goes_on_alike(visitor, game, picture, tmp_path, first="pass"):
    """A save goes from the page to the desktop, and a later one comes back."""
    visitor.do(f"{first}; world.save('page.save'); world.load('page.save'); world.enabled = False")
    (tmp_path / "page.save").write_bytes(visitor.take("page.save"))
    with catalogue.builder(str(game))() as world:
        world.load(tmp_path / "page.save")
        assert [*digest(world)] == visitor.ask(DIGEST)
        assert_alike(visitor.pixels(), world, picture)
        world.run(seconds=0.5)
        world.save(tmp_path / "desktop.save")
        world.run(seconds=0.5)
        visitor.put("desktop.save", (tmp_path / "desktop.save").read_bytes())
        visitor.do("world.load('desktop.save'); world.run(seconds=0.5); world.enabled = False")
        assert [*digest(world)] == visitor.ask(DIGEST)
    assert visitor.complaints == []
    assert all(re.match("(blob:)?http://127.0.0.1:", url) for url in visitor.requests)


def test_the_starter_is_steered_with_the_keys(visit, picture, tmp_path):
    game, _ = write_starter(tmp_path / "drone_flight")
    visitor = visit(game.parent)
    visitor.start_afresh()
    height = "world.query(Mass, Position)[0][1][1].y"
    assert visitor.ask(height) == 0
    visitor.keyboard.down("ArrowUp")
    visitor.play(40)
    assert visitor.ask(height) > 1
    visitor.keyboard.up("ArrowUp")
    visitor.play(1)
    assert not visitor.ask("world.input.held('up')")
    assert visitor.page.title() == "Drone flight"
    assert_the_desktop_goes_on_alike(visitor, game, picture, tmp_path)


def test_the_platformer_is_started_with_the_mouse_and_played(visit, picture, tmp_path):
    visitor = visit("platformer")
    visitor.start_afresh()
    visitor.play(2)
    visitor.mouse.click(480, 235)
    visitor.play(60)
    assert visitor.ask("any(text.text == 'Ember Canyon' for _, (text,) in world.query(Text))")
    start = visitor.ask("world.camera.position.x")
    visitor.keyboard.down("ArrowRight")
    visitor.keyboard.down("Space")
    visitor.play(90)
    assert visitor.ask(f"'jump' in world.audio.played and world.camera.position.x > {start}")
    for key in ("ArrowRight", "Space"):
        visitor.keyboard.up(key)
    visitor.play(1)
    assert not visitor.ask("world.input.held('space')")
    # How many edges of its pixel art differ depends on the camera, so compare a fixed moment.
    again = "world.scenes.restart(); world.run(seconds=1)"
    assert_the_desktop_goes_on_alike(visitor, "platformer", picture, tmp_path, again)


def test_an_experiments_slider_is_dragged(visit, picture, tmp_path):
    """The desktop follows by a replay, since a save has no graphs."""
    visitor = visit("spring")
    visitor.do(START_RECORDING)
    stiffness = "__import__('stunecs.games.spring').games.spring.Setting.of(world).stiffness"
    assert visitor.ask(stiffness) == 2
    visitor.mouse.move(800, 95)
    visitor.mouse.down()
    visitor.wait_for_a_step()
    visitor.mouse.move(955, 95, steps=3)
    visitor.until(f"{stiffness} == 20")
    visitor.mouse.up()
    visitor.until("world.outcome")
    period = float(visitor.ask("world.outcome").split()[1])
    assert period == pytest.approx(2 * np.pi * (2 / 20) ** 0.5, rel=1e-3)
    visitor.do("world._tape.close(); world.enabled = False")
    (tmp_path / "page.replay").write_bytes(visitor.take("page.replay"))
    with replay(catalogue.builder("spring"), tmp_path / "page.replay") as world:
        assert world.outcome == visitor.ask("world.outcome")
        assert_alike(visitor.pixels(), world, picture)
    assert visitor.complaints == []


@pytest.mark.parametrize("name", catalogue.sources())
def test_every_game_is_played_and_the_desktops_replays_pass_their_checks(visit, name):
    visitor = visit(name)
    visitor.start_afresh()
    visitor.keyboard.press("Enter")
    visitor.play(1)
    visitor.do("game.kept = world.snapshot(), world.time")
    visitor.keyboard.down("Space")
    visitor.play(11)
    assert visitor.ask("game.timestep.steps") >= 12
    # A scene may be fading in.
    assert any(visitor.pixels().std() > 2 or visitor.play(3) for _ in range(30))
    assert visitor.ask("world.restore(game.kept[0]) or world.time == game.kept[1]")
    if (file := SAMENESS / f"recorded/{name}.replay").exists():
        visitor.put("desktop.replay", file.read_bytes())
        assert visitor.ask("replay(game._build, 'desktop.replay').time") > 5
    assert visitor.complaints == []


PANEL = """
from stunecs import *

def build():
    world = World()
    buttons = [Button("wide" * count) for count in range(1, 9)]
    world.spawn_children(world.spawn(Panel(row=True), Style(size=9.3)), *buttons)
    world.step()
    return world
"""


def test_a_panel_is_laid_out_to_the_same_bits(visit):
    """Its places are in a replay's checksums, and `sum` changed in Python 3.12."""
    exec(PANEL, names := {})
    with names["build"]() as world:
        places = world.arrays(Position).position.tolist()
    assert visit(PANEL).ask("world.arrays(Position).position.tolist()") == places


SCENERY = """
from stunecs import *

def build():
    world = World(gravity=(0, 0))
    world.camera.background, world.camera.ambient = "#335", "#888"
    names = "soft.png photo.jpg turned.jpg deep.png bits.bmp moving.gif lossy.webp"
    for number, name in enumerate(names.split()):
        world.spawn(Position(2.5 * number - 7.5, 3), Sprite(f"art/{name}", height=2))
    notched = Polygon([(0, 0), (3, 0), (3, 2), (1.5, 0.5), (0, 2)])
    world.spawn(Position(-4, -2), Collider(notched), Look(color="hsl(20, 80%, 60%)"))
    world.spawn(Position(-6, -1), Light(radius=7, color="gold"))
    world.spawn(Viewport((0.7, 0.05, 0.95, 0.4), zoom=12))
    world.spawn(Text("Schrift: é א ب", "bottom-left", font="own.ttf", size=24))
    world.spawn(Sound("odd.wav"))
    return world
"""


def test_pictures_lights_viewports_and_other_window_shapes(visit, picture, tmp_path):
    (art := tmp_path / "art").mkdir()
    ramp = np.dstack([*np.mgrid[:256:8, :256:4], *np.mgrid[255:0:-8, 255:0:-4]]).astype(np.uint8)
    soft, opaque = Image.fromarray(ramp), Image.fromarray(ramp[..., :3])
    soft.save(art / "soft.png")
    for name in ("photo.jpg", "bits.bmp", "lossy.webp"):
        opaque.save(art / name)
    (turned := Image.Exif())[0x0112] = 6
    opaque.save(art / "turned.jpg", exif=turned)
    Image.fromarray(ramp[..., 1].astype(np.uint16) * 257).save(art / "deep.png")
    opaque.save(art / "moving.gif", save_all=True, append_images=[opaque.rotate(180)], duration=70)
    shutil.copy(_installed("mono"), tmp_path / "own.ttf")
    soundfile.write(tmp_path / "odd.wav", np.zeros(8000), 8000, "IMA_ADPCM")
    (game := tmp_path / "scenery.py").write_text(SCENERY, "utf-8")
    visitor = visit(game)
    visitor.until("not world.query(Sound)")
    with catalogue.builder(str(game))() as world:
        for width, height in [SIZE, (500, 700), (1101, 333)]:
            visitor.page.set_viewport_size({"width": width, "height": height})
            visitor.pixels((width, height))
            visitor.wait_for_a_step()  # which lays the HUD out for that size
            in_page = visitor.pixels()
            assert in_page.shape == (height, width, 3)
            world.input.resize_window((width, height))
            world.step()
            assert_alike(in_page, world, picture)

    reader = "__import__('stunecs.play.graphics.atlases').play.graphics.atlases.read_atlas"
    read = f"{reader}(__import__('pathlib').Path('art/%s').resolve())"
    assert visitor.ask(read % "soft.png" + ".pixels[:, :64].tolist()") == ramp.tolist()
    assert visitor.ask(read % "moving.gif" + ".milliseconds") == [70, 70]

    source = (SAMENESS / "recordings.py").read_text("utf-8").split("\n")
    lines = [line for line in source if not line.startswith(("from stunecs.t", "if __name__"))]
    visitor.put("recordings.py", "\n".join(lines[:-2]).encode())
    for name, expected in json.loads((SAMENESS / "recorded/hashes.json").read_text()).items():
        assert visitor.ask(f"__import__('recordings').hash_of({name!r})") == expected
    assert visitor.complaints == []
