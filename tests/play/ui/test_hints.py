import pytest

from stunecs import Hint, Style, Text, TouchControl


def says(world):
    world.step()
    return world.single(Text).text


@pytest.mark.parametrize(
    ("words", "with_keys", "with_touch"),
    [
        ("Press {jump}", "Press Space", "Press Jump"),
        ("{aim}", "Mouse Left", "Tap"),
        ("{horizontal}", "Left/Right", "Stick"),
        ("{gear}", "Q/E", "Gear \N{MINUS SIGN}/Gear +"),
        ("{} {no such thing} {jump", "{} {no such thing} {jump", "{} {no such thing} {jump"),
    ],
)
def test_braces_name_the_control_on_each_device(world, words, with_keys, with_touch):
    world.input.bind("jump", "space", "pad_a")
    world.input.bind("aim", "mouse_left")
    world.input.bind_axis("gear", "q", "e")
    assert world.input.axis("horizontal") == world.input.axis("gear") == 0
    world.spawn(Hint(words))
    assert world.single(Text).text == says(world) == with_keys
    world.input.resize_window((390, 720), touch=True)
    assert says(world) == with_touch


def test_it_follows_bindings_labels_translations_and_its_own_fields(world):
    world.spawn(hint := Hint("{jump}!"), Text(size=30))
    world.input.bind("jump", "space")
    assert (says(world), world.single(Text).size) == ("Space!", 30)
    world.input.bind("jump", "enter")
    assert says(world) == "Enter!"
    world.spawn(Style(words={"Enter": "Eingabe"}))
    assert says(world) == "Eingabe!"
    world.input.resize_window((390, 720), touch=True)
    world.input.touch_controls = [TouchControl("jump", "Hopp")]
    assert says(world) == "Hopp!"
    hint.touch = ""
    assert says(world) == ""
