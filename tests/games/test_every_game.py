"""What holds for every game, found by name."""

import random
import time

import numpy as np
import platformdirs
import pytest

from stunecs import Position, Vec2
from stunecs.tools import catalogue, launcher
from stunecs.view.auto_camera import frame_bodies

NAMES = list(catalogue.games())
PLAYING = [
    "left",
    "right",
    "up",
    "down",
    "space",
    "mouse_left",
    "stick_left",
    "stick_right",
    "pad_a",
]
OTHERS = ["enter", "escape", "tab", "backspace", "shift", "mouse_right", "mouse_middle"]
OTHERS += [*"wasdzxcr1234567", "pad_b", "pad_x", "pad_y", "pad_start", "pad_right_trigger"]
STEPS = 1200
CROWD = 2000  # A game of more bodies gets fewer steps.


@pytest.fixture(autouse=True)
def _downloads(tmp_path, monkeypatch):
    """A random click may ask an experiment for its data."""
    monkeypatch.setattr(platformdirs, "user_downloads_path", lambda: tmp_path)


def mash(world, chance):
    """One step of a player who has no idea: mostly the usual keys, and a restless mouse."""
    controls = world.input
    if chance.random() < 0.2:
        strength = chance.choice((0, 0, 1, chance.random()))
        controls.press(chance.choice(PLAYING), strength)
    if chance.random() < 0.04:
        controls.tap(chance.choice(OTHERS))
    if chance.random() < 0.1:
        x, y = world.camera.screen * 0.6  # a drag may leave the window
        controls.move_mouse(Vec2(chance.uniform(-x, x), chance.uniform(-y, y)), on_screen=True)
    if chance.random() < 0.01:
        controls.scroll(chance.choice((-3, -1, 1, 3)))
    world.step()


def mashed(name, seed, steps, look=lambda world: None):
    """Where everything is after random play, which goes on past any Quit."""
    chance = random.Random(seed)
    with catalogue.builder(name)() as world:
        frame_bodies(world)
        steps //= 40 if len(world.arrays(Position)) > CROWD else 1
        for step in range(steps):
            mash(world, chance)
            if step % (steps // 3) == 0:
                look(world)
        return np.array(world.arrays(Position).position)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.slow
def test_it_holds_up_under_random_input(name, picture):
    places = mashed(name, 1, STEPS, lambda world: picture(world, (240, 150)))
    assert np.isfinite(places).all()


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.slow
def test_the_same_input_gives_the_same_game(name):
    assert np.array_equal(mashed(name, 2, STEPS // 6), mashed(name, 2, STEPS // 6))


def coarse(pixels):
    """Averaged over squares of 8 pixels, so that a step more or less hardly shows."""
    height, width = (side // 8 for side in pixels.shape[:2])
    return pixels[: 8 * height, : 8 * width].reshape(height, 8, width, 8, 3).mean(axis=(1, 3))


@pytest.mark.parametrize("name", NAMES)
def test_it_opens_in_a_real_window_and_shows_the_game(name, play, picture):
    with catalogue.builder(name)() as world:
        frame_bodies(world)
        world.step()
        expected = coarse(picture(world))
    blank = abs(expected - np.median(expected, axis=(0, 1))).mean()
    player = play("-m", "stunecs", "play", name)

    def shows_the_start():
        player.xdotool("key", "r", "n")  # start again and hold; lost if kernels are still loading
        for _ in range(20):
            time.sleep(0.15)
            if abs(coarse(player.pixels()) - expected).mean() < blank / 2:
                return True
        return False

    player.until(shows_the_start)


def test_the_menu_has_a_picture_of_each():
    assert {path.stem for path in launcher.PREVIEWS.iterdir()} == set(NAMES)
