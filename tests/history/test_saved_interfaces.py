"""Saves with menus and widgets in the midst of use must open, whole, in every later release."""

from pathlib import Path

import pytest
import screens_1
import wardrobe_1
from screens_1 import tap

from stunecs import Button, Menu, Panel, Style, Text, TextField
from stunecs.testing import click_on

SAMPLES = Path(__file__).parent / "samples"

pytestmark = pytest.mark.filterwarnings("error")


def test_the_screens_of_release_0_2_go_on():
    with screens_1.build() as world:
        world.load(SAMPLES / "screens_1.save")
        assert (world.gravity.y, world.single(TextField).value) == (-10.5, "Zoë")
        assert world.single(Style) == Style(size=20, accent="red")
        tap(world, "j", "escape")
        assert world.input.bindings["actions"]["jump"] == ["j", "pad_a"]
        assert [text.text for _, (text,) in world.query(Text)] == ["Ada", "Hello"]
        tap(world, "enter", "enter")
        assert (world.query(Panel), world.single(Menu).selected) == ([], 12)
        world.input.move_mouse((0, 45), on_screen=True)  # the first row in sight
        tap(world, "mouse_left")
        assert world.outcome == "level 8"
        world.input.reset_bindings()
        assert world.input.bindings["actions"]["jump"] == ["space", "pad_a"]


def test_the_wardrobe_goes_on():
    with wardrobe_1.build() as world:
        world.load(SAMPLES / "wardrobe_1.save")
        frame = world.query(Style)[0][1][0].pressed
        assert (frame.border, frame.frame, frame.scale) == ((1, 2, 1, 0), 1, 3)
        assert world.query(Button)[0][1][0].icon.image.pixels[0, 1].tolist() == [4, 5, 6, 7]
        world.input.move_mouse((-30, 90), on_screen=True)
        world.step()
        assert world.query(Panel)[0][1][0].scroll == (0, 110)
        assert not world.input.held("mouse_left")
        world.input.release("mouse_left")
        tap(world, "down", "enter", "enter")
        assert world.outcome == "yes"
        click_on(world, "Weiter")
