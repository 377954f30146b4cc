"""A field, as a test, a replay or a save drives it."""

import pytest

from stunecs import Panel, TextField, World
from stunecs.play.input.frames import InputFrame
from stunecs.play.ui.typing import selection_in


def form(value="ha"):
    world = World()
    world.spawn_children(world.spawn(Panel()), TextField("Name", value))
    world.step()
    return world


def play(world, *moves):
    """Each is text in quotes, or a chord of keys."""
    for move in moves:
        if move.startswith("'"):
            world.input.write(move[1:-1])
            continue
        *modifiers, key = move.split("+")
        for name in modifiers:
            world.input.press(name)
        world.input.tap(key)
        for name in modifiers:
            world.input.release(name)
    world.step()
    return world.single(TextField).value


@pytest.mark.parametrize(
    ("moves", "value"),
    [
        (["backspace", "'e'"], "he"),
        (["'e'", "backspace"], "ha"),
        (["backspace", "backspace", "'x'"], "x"),
        (["left", "'1'", "home", "'2'", "delete", "end", "'3'"], "21a3"),
        (["'a\u3000b\xa0c\u200cd'"], "haa\u3000b\xa0c\u200cd"),
        (["ctrl+a", "'x'"], "x"),
        (["ctrl+alt+a", "'ą'"], "haą"),
        (["shift+left", "ctrl+x", "a"], "h"),
    ],
)
def test_edits_act_in_order_in_one_step_as_in_many(moves, value):
    assert play(form(), *moves) == value
    slow = form()
    assert [play(slow, move) for move in moves][-1] == value


def test_a_held_key_goes_on_selecting():
    world = form("abcdefgh" * 4)
    world.input.press("shift")
    world.input.press("left")
    world.run(seconds=1)
    assert 3 < len(selection_in(world)) < 32


def test_a_selection_rewinds_and_gives_way_to_a_new_value():
    world = form("abc")
    play(world, "shift+left", "shift+left")
    before = world.snapshot()
    assert play(world, "'x'") == "ax"
    world.restore(before)
    assert selection_in(world) == "bc"
    world.single(TextField).value = ""
    assert play(world, "'yz'") == "yz"


def test_a_frame_from_before_edits_were_recorded_types_and_then_erases():
    world = form()
    world.input._scripted = InputFrame((("backspace", 1.0),), ("backspace",), text="xy")
    assert play(world) == "hax"
