"""What the renderer does with batches, whichever painter has made them."""

import ctypes
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

from stunecs import Box, Dissolve, Light, Look, Position, Resource, Sprite, Text
from stunecs.view.gpu import Gpu, warm_up


@pytest.mark.parametrize("hud", [False, True])
def test_a_clip_keeps_a_batch_inside_its_rectangle_and_no_other(world, picture, hud):
    class Panel(Resource):
        def draw(self, pen):
            pen = pen.on_screen() if hud else pen
            pen.clipped((-100, -50), (200, 1e9)).boxes([(-999, -999)], [(999, 999)], "red")
            pen.boxes([(-400, -200)], [(-300, -100)], "lime")

    world.camera.background, world.camera.zoom, world.camera.letterbox = "black", 1, True
    Panel.of(world)
    expected = np.zeros((800, 960, 3))
    expected[100:450, 380:680, 0] = expected[500:600, 80:180, 1] = 255
    assert (picture(world, (960, 800)) == expected).all()


@pytest.fixture
def calls(offscreen, monkeypatch):
    """Counts by name what a new renderer calls in OpenGL."""
    from stunecs.view.desktop.opengl import OpenGl

    counts = Counter()

    class Counting(OpenGl):
        def __getattr__(self, name):
            counts[name] += name.startswith("gl")
            found = super().__getattr__(name)
            del vars(self)[name]
            return found

        def link(self, *sources):
            counts["link"] += 1
            return super().link(*sources)

    offscreen.bind((96, 60))
    monkeypatch.setattr(offscreen, "gpu", gpu := Gpu(Counting()))
    yield counts
    gpu.close()


def test_a_frame_takes_one_upload_and_none_if_nothing_has_moved(world, picture, calls):
    image = Sprite(np.full((4, 4, 3), 200, np.uint8)).image
    sprites = [world.spawn(Position(x / 4), Sprite(image)) for x in range(30)]
    for number in range(6):
        world.spawn(Text(f"Label {number}"))
    first = picture(world)
    calls.clear()
    assert (picture(world) == first).all()
    assert (calls["glTexSubImage2D"], calls["glDrawElements"]) == (0, 2)
    assert calls.total() <= 25
    world.get(sprites[0], Position).y = 2
    assert (picture(world) != first).any()
    assert calls["glTexSubImage2D"] == 1


def test_no_program_is_linked_in_play(world, offscreen, picture, calls):
    warm_up(offscreen.gpu, world)
    linked, image = calls["link"], np.full((4, 4, 3), 200, np.uint8)
    world.camera.ambient = "gray"
    for fields in ({}, {"smooth": True}, {"blend": "darken"}, {"blend": "soft-light"}):
        world.spawn(Position(), Sprite(image, **fields))
    world.spawn(Position(), Look(Box(1, 1), texture=image), Light())
    world.spawn(Position(), Look(Box(1, 1)), Dissolve(0.5))
    picture(world, (96, 60))
    assert calls["link"] == linked > 0


def test_pyglets_check_after_each_call_is_left_out(offscreen, monkeypatch):
    from pyglet import gl

    from stunecs.view.desktop.opengl import OpenGl

    offscreen.bind((1, 1))
    checked = type(gl.glIsEnabled)(ctypes.cast(gl.glIsEnabled, ctypes.c_void_p).value)
    checked.argtypes, checked.restype = gl.glIsEnabled.argtypes, gl.glIsEnabled.restype
    checked.errcheck = lambda *_: pytest.fail("checked")
    monkeypatch.setattr(gl, "glIsEnabled", checked)
    assert OpenGl().glIsEnabled(gl.GL_DITHER) == 1


def test_a_game_waits_only_for_the_shaders_that_it_names(tmp_path):
    (game := tmp_path / "game.py").write_text(
        "from stunecs import *\n"
        "from stunecs.play.graphics.shading import shaders_in_use\n"
        "def burn(world, entity): world.add(entity, Dissolve())\n"
        "print(*(code.name for code in shaders_in_use()))\n"
    )
    assert subprocess.check_output([sys.executable, game], text=True).split() == ["Dissolve"]
