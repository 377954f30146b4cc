"""Screenshots, GIFs and `assert_picture`."""

import os
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

from stunecs import (
    Box,
    InvalidValueError,
    Look,
    Position,
    StunecsError,
    Velocity,
    record_gif,
    screenshot,
)
from stunecs.testing import assert_picture

pytestmark = pytest.mark.usefixtures("offscreen")

SMALL = (240, 150)  # 12 pixels to a metre


@pytest.fixture
def box(world):
    return world.spawn(Position(-5, 0), Velocity(5, 0), Look(Box(2, 2), "lime"))


def green_x(pixels):
    """The middle of the green, in metres, to a fraction of a pixel."""
    green = np.asarray(pixels, float)[len(pixels) // 2, :, 1]
    weights = np.maximum(green - green.min() - 10, 0)
    return (np.average(np.arange(len(green)) + 0.5, weights=weights) / len(green) - 0.5) * 20


def frames_of(path):
    with Image.open(path) as gif:
        assert gif.info["loop"] == 0
        return [
            (np.asarray(frame.convert("RGB")), frame.info["duration"])
            for frame in ImageSequence.Iterator(gif)
        ]


def test_a_screenshot_is_returned_and_saved_at_any_size(world, box, tmp_path, picture):
    pixels = screenshot(world, tmp_path / "shot.png", size=SMALL)
    assert pixels.shape == (150, 240, 3)
    assert green_x(pixels) == pytest.approx(-5, abs=0.01)
    assert np.array_equal(Image.open(tmp_path / "shot.png"), pixels)
    assert np.array_equal(screenshot(world), picture(world))  # another context still works


@pytest.mark.parametrize(
    ("dt", "time_scale", "fps"), [(1 / 60, 1, 25), (0.25, 1, 30), (1 / 60, 2, 10), (0.01, 0.5, 10)]
)
def test_a_gif_moves_evenly_and_lasts_as_long_as_play(world, box, tmp_path, dt, time_scale, fps):
    world.dt, world.time_scale = dt, time_scale
    record_gif(world, tmp_path / "film.gif", 1, size=SMALL, fps=fps)
    frames = frames_of(tmp_path / "film.gif")
    assert world.time == pytest.approx(1)
    assert sum(duration for _, duration in frames) == 1000 / time_scale
    times = np.arange(fps / time_scale) * time_scale / fps
    assert [green_x(pixels) for pixels, _ in frames] == pytest.approx(5 * times - 5, abs=0.03)


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("film.png", {}, "end the name in .gif"),
        ("nowhere/film.gif", {}, "no such folder"),
        ("film.gif", {"seconds": 0}, "seconds must be positive"),
        ("film.gif", {"seconds": 1e6}, "shorter or smaller"),
        ("film.gif", {"fps": 60}, "from 1 to 50"),
        ("film.gif", {"size": (0, 10)}, "size must be between 1 and 8192"),
        ("film.gif", {"size": 300}, "size must be two numbers"),
        ("film.gif", {"inspect": 99}, "99"),
    ],
)
def test_a_bad_request_is_refused_before_any_step(world, tmp_path, name, options, words):
    with pytest.raises(StunecsError, match=words):
        record_gif(world, tmp_path / name, **{"seconds": 1} | options)
    assert world.time == 0
    assert not list(tmp_path.iterdir())


def test_the_command_makes_both_with_no_display(tmp_path):
    (tmp_path / "game.py").write_text(
        "from stunecs import *\n"
        "def build():\n"
        "    world = World()\n"
        "    world.spawn(Position(-5, 0), Velocity(5, 0), Look(Box(2, 2), 'lime'))\n"
        "    return world\n"
    )
    options = "play game.py --gif a.gif --screenshot a.png --size 240x150 --seconds 0.8"
    env = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    command = [sys.executable, "-m", "stunecs", *options.split()]
    subprocess.run(command, env=env, cwd=tmp_path, check=True, capture_output=True)
    frames = frames_of(tmp_path / "a.gif")
    assert (len(frames), frames[0][0].shape) == (20, (150, 240, 3))
    assert green_x(np.asarray(Image.open(tmp_path / "a.png"))) == pytest.approx(-1, abs=0.03)


def test_a_missing_picture_is_written_and_fails_once(world, box, tmp_path):
    path = tmp_path / "new" / "box.png"
    with pytest.raises(AssertionError, match="was missing"):
        assert_picture(world, path, size=SMALL)
    assert_picture(world, path)
    with pytest.raises(AssertionError, match="120 by 75 pixels, not 240 by 150"):
        assert_picture(world, path, size=(120, 75))


def test_a_difference_is_located_and_can_be_accepted(world, box, tmp_path, monkeypatch):
    path = tmp_path / "box.png"
    before = screenshot(world, path, size=SMALL)
    world.get(box, Look).color = (10, 245, 0)
    assert_picture(world, path)
    world.get(box, Look).color = "red"
    with pytest.raises(AssertionError, match=r"576 pixels differ.*\(48, 63\) and \(71, 86\)"):
        assert_picture(world, path)
    assert np.array_equal(Image.open(path), before)
    assert Image.open(tmp_path / "box.found.png").getpixel((60, 75)) == (255, 0, 0)
    assert Image.open(tmp_path / "box.diff.png").getpixel((60, 75)) == (255, 0, 255)
    assert_picture(world, path, stray=576)
    monkeypatch.setenv("STUNECS_UPDATE_PICTURES", "1")
    assert_picture(world, path)
    assert [file.name for file in tmp_path.iterdir()] == ["box.png"]
    assert Image.open(path).getpixel((60, 75)) == (255, 0, 0)


def test_the_picture_may_have_been_saved_again_in_any_mode(world, box, tmp_path):
    world.camera.background, world.get(box, Look).color = "black", (200, 200, 200)
    image, path = Image.fromarray(screenshot(world, size=SMALL)), tmp_path / "box.png"
    deep = Image.fromarray(np.asarray(image.convert("L")).astype(np.uint16) * 257)
    for saved in (image.convert("RGBA"), image.convert("L"), image.quantize(), deep):
        saved.save(path)
        assert_picture(world, path)
    path.write_bytes(path.read_bytes()[:60])
    with pytest.raises(InvalidValueError, match="cannot be read as a picture"):
        assert_picture(world, path)


@pytest.mark.kernels
@pytest.mark.parametrize("name", ["inspector.png", "platformer.png"])
def test_the_pictures_in_the_docs_can_be_taken_again(name, tmp_path):
    folder = Path(__file__).parents[2] / "docs" / "images"
    pictures = runpy.run_path(str(folder / "make.py"))["PICTURES"]
    assert {*pictures} == {file.name for file in folder.glob("*.[pg][ni][gf]")}
    pictures[name](tmp_path / name)
    with Image.open(tmp_path / name) as new, Image.open(folder / name) as old:
        assert new.size == old.size
        assert np.std(new) > 10
