"""What a window adds to a text field: the mouse, the clipboard and the picture."""

import numpy as np
import pytest

from stunecs import Panel, Style, Text, TextField, Vec2, World, measure_text
from stunecs.play.replays import Player
from stunecs.play.ui.typing import selection_in
from stunecs.view.painters import paint
from stunecs.view.painters.field_text import DrawnFields
from stunecs.view.text_input import TextInput

SIZE = 960, 600
GAME = """
from stunecs import *

world = World()
fields = [TextField(name, on_submit=lambda world, value: print(ascii(value))) for name in "AB"]
world.spawn_children(world.spawn(Panel()), *fields)
world.after(0.1, lambda world: print("ready"))
run(world)
"""


def form(value):
    world = World()
    panel = world.spawn(Panel(), Style(font="mono", size=20, accent="#00ff00"))
    world.spawn_children(panel, TextField("Name", value, limit=200))
    return world


def drawn(world):
    world.step()
    paint(world, SIZE)
    [field] = DrawnFields.of(world).fields.values()
    return field


def point_at(world, letters):
    """That many letters into the text, which begins half a size into the field."""
    field, width = drawn(world), measure_text(Text("x" * 50, font="mono", size=20)).x / 50
    return Vec2(field.left + 10 + letters * width, 0)


def drag(world, typing, start, end):
    world.input.move_mouse(start, on_screen=True)
    world.input.press("mouse_left")
    typing.press(start)
    world.step()
    typing.move(end)
    world.input.release("mouse_left")
    typing.release()
    world.step()


def test_a_drag_selects_and_a_replay_needs_neither_fonts_nor_clipboard(tmp_path):
    world = form("one two six")
    typing = TextInput(lambda: world)
    with world.record_input(tmp_path / "typing.replay"):
        drag(world, typing, point_at(world, 4.3), point_at(world, 6.7))
        assert typing.selection() == "two"
        typing.paste("2\r\n\t3\n")
        world.step()
    assert world.single(TextField).value == "one 2 3 six"
    again = (tape := Player(tmp_path / "typing.replay")).build(lambda: form("one two six"))
    while not tape.finished:
        again.step()
    assert again.single(TextField).value == "one 2 3 six"


def test_a_double_click_selects_a_word(monkeypatch):
    monkeypatch.setattr("stunecs.view.text_input.monotonic", lambda: 5.0)
    world = form("one two six")
    typing, point = TextInput(lambda: world), point_at(world, 5.1)
    drag(world, typing, point, point)
    assert selection_in(world) == ""
    drag(world, typing, point, point)
    assert selection_in(world) == "two"


def test_the_selection_is_drawn_behind_its_letters_alone(picture):
    world = form("one two six")
    start, end = point_at(world, 4), point_at(world, 7)
    drag(world, TextInput(lambda: world), start, end)
    row = picture(world, SIZE)[round(300 - start.y) - 11]
    columns = np.nonzero(row[:, 1] > row[:, 2] + 50)[0] - 480
    columns = columns[(columns > start.x - 40) & (columns < end.x + 40)]
    assert (columns.min(), columns.max()) == pytest.approx((start.x, end.x), abs=2)


@pytest.mark.parametrize("word", ["abc ", "שלום ", "ab שלום 12 ", "e\u0301\t👍🏽\n"])
def test_the_caret_stays_in_view_in_a_long_text(word):
    world = form(word * 12)
    drawn(world)
    for key in ["home", "right", "end", "left", "left", "home"]:
        world.input.tap(key)
        field, text = drawn(world), world.single(TextField)
        assert 0 < field.stops[len(text.value) - text._after_caret] - field.left < 12 * 20


def test_the_caret_runs_left_through_hebrew():
    stops = drawn(form("ab אב")).stops
    assert stops[0] < stops[1] < stops[2] < stops[3] == stops[5] < stops[4]


def test_an_emoji_that_comes_as_two_surrogates_is_one_character():
    world = form("")
    typing = TextInput(lambda: world)
    for unit in ("\ud83d", "\ude00", "\r", "\ud83d", "x"):
        typing.type(unit)
    world.step()
    assert world.single(TextField).value == "😀x"


@pytest.mark.slow
def test_real_keys_copy_cut_and_paste_between_fields(play):
    player = play(GAME)
    assert player.line() == "ready"

    def submitted(*keys):
        player.xdotool("key", *keys, "Return")
        return player.line()

    assert submitted("p", "r", "x", "BackSpace", "space", "n") == "'pr n'"
    assert submitted("ctrl+shift+Left") == "'pr n'"
    assert submitted("ctrl+x") == "'pr '"
    assert submitted("Home", "ctrl+v", "shift+Insert", "ctrl+a") == "'nnpr '"
    player.xdotool("key", "ctrl+c", "Tab")
    assert submitted() == "''"
    assert submitted("ctrl+v") == "'nnpr '"
