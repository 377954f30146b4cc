"""Which controls a game gets on a touch screen, and whether it fits there."""

import pytest

from stunecs import (
    Button,
    Circle,
    Clickable,
    Look,
    Menu,
    OnScreen,
    Panel,
    Position,
    Text,
    TouchControl,
    World,
)
from stunecs.play.input.touch_layout import thumbed_controls
from stunecs.play.ui.small_screens import is_corner_free, should_turn
from stunecs.view.painters import paint

UPRIGHT, SIDEWAYS = (390, 720), (720, 390)


def layout(world):
    """By label, the controls that each works. The pause button is left out."""
    *others, pause = thumbed_controls(world.input)
    assert pause.kind == "pause"
    return {one.shown.label: " ".join(sorted(one.works.values())) for one in others}


def test_a_standard_axis_gives_a_stick_and_an_action_a_button_that_does_nothing_else(world):
    world.input.bind("jump", "up", "space")
    world.input.bind("use_item", "space", "e")
    world.input.bind("shoot", "mouse_left", "z")
    world.input.bind("taunt", "t", player=2)
    world.input.bind("menu", "escape")
    assert layout(world) == {"Jump": "up", "Use item": "e"}
    world.input.axis("horizontal", player=1)
    assert layout(world)["Stick"] == "1:stick_left 1:stick_right"
    assert thumbed_controls(world.input)[-1].works == {"right": "escape"}
    world.input.bind("jump", "up", "j")
    world.input.axis("vertical")
    assert layout(world)["Jump"] == "j"


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (["left", "right", "space"], {"Stick": "left right", "Space": "space"}),
        (["w", "a", "s", "d", "up"], {"Stick": "a d s up"}),
        (["up"], {"Up": "up"}),
        (["s", "mouse_left", "escape"], {"S": "s"}),
        ([*"1234567"], {}),
        (["right_stick_up"], {"Right stick": "1:right_stick_up"}),
    ],
)
def test_keys_that_are_read_by_name(world, keys, expected):
    for key in keys:
        world.input.held(key)
    assert layout(world) == expected


def test_actions_and_axes_that_steer_go_on_the_stick(world):
    world.input.bind("walk_left", "h")
    world.input.bind("walk_right", "l")
    world.input.bind_axis("climb", "down", "up")
    world.input.bind_axis("zoom", "minus", "plus")
    for axis in ("climb", "zoom"):
        world.input.axis(axis)
    assert layout(world) == {
        "Stick": "down h l up",
        "Zoom \N{MINUS SIGN}": "minus",
        "Zoom +": "plus",
    }


def test_without_a_stick_the_left_thumb_gets_the_left_button(world):
    world.input.bind("left_flipper", "left")
    world.input.bind("right_flipper", "right")
    anchors = [one.shown.anchor for one in thumbed_controls(world.input)]
    assert anchors == ["bottom-left", "bottom-right", "top-right"]


def test_a_game_lays_out_its_own_or_has_none(world):
    world.input.bind("jump", "space")
    world.input.touch_controls = ["stick", TouchControl("x", "Hop", size=90), "pause"]
    assert layout(world) == {
        "Stick": "1:stick_down 1:stick_left 1:stick_right 1:stick_up",
        "Hop": "x",
    }
    world.input.touch_controls = []
    assert thumbed_controls(world.input) == []
    world.input.touch_controls = None
    assert layout(world) == {"Jump": "space"}


def add_wide_panel(world):
    world.spawn_children(world.spawn(Panel(row=True)), *(Button("Machines") for _ in range(7)))


def add_long_menu(world):
    world.camera.letterbox = True
    world.spawn(Menu(dict.fromkeys("abcdef", World.quit)))


@pytest.mark.parametrize(
    ("add", "is_cramped"),
    [
        (lambda world: world.spawn(Text("in a stack", size=10)), False),
        (lambda world: world.spawn(Position(), Text("placed", size=24)), False),
        (lambda world: world.spawn(Position(), Text("placed", size=14)), True),
        (lambda world: world.spawn(Position(), Text("10 pixels", height=10 / 19.5)), True),
        (lambda world: world.spawn(Position(), Text("12 pixels", height=12 / 19.5)), False),
        (lambda world: world.spawn(Menu(dict.fromkeys("abcdef", World.quit))), False),
        (add_wide_panel, True),
        (add_long_menu, True),
    ],
)
def test_the_phone_is_to_be_turned_only_if_that_helps(world, add, is_cramped):
    add(world)
    for size, touch in [(UPRIGHT, True), (SIDEWAYS, True), (UPRIGHT, False)]:
        world.input.resize_window(size, touch=touch)
        world.step()
        assert should_turn(world) == (is_cramped and touch and size == UPRIGHT)


@pytest.mark.parametrize("anchor", ["bottom-right", "bottom", "right"])
def test_the_pages_buttons_give_way_to_a_widget_in_their_corner(world, anchor):
    world.spawn(OnScreen(anchor), Button("Go"))
    world.input.resize_window(SIDEWAYS, touch=True)
    world.step()
    assert is_corner_free(world) == (anchor != "bottom-right")


@pytest.mark.parametrize("size", [UPRIGHT, SIDEWAYS])
def test_small_text_is_drawn_at_11_css_pixels_and_stays_on_the_screen(size):
    pixels = size[0] * 3, size[1] * 3

    def letters(text, touch):
        with World() as world:
            world.spawn(text)
            world.input.resize_window(size, touch=touch)
            [batch] = paint(world, pixels).runs()
            _, top, right, bottom = (batch.styles["corners"] * batch.poses[:, 3:]).T
            return abs(top - bottom).max(), (batch.poses[:, 0] + right).max()

    eleven = 11 / min(size[0] / 960, size[1] / 600)
    height, right = letters(Text("HH " * 80, size=6), True)
    assert height == letters(Text("HH", size=eleven), False)[0]
    assert height > letters(Text("HH", size=6), False)[0]
    assert 0 < right <= pixels[0] / 2


@pytest.mark.parametrize("touch", [True, False])
@pytest.mark.parametrize("look", [lambda: Look(Circle(0.02)), lambda: Text("x", size=4)])
def test_a_finger_that_lands_within_22_css_pixels_clicks_a_small_thing(world, look, touch):
    thing = world.spawn(Position(), look(), Clickable())
    world.input.resize_window(SIDEWAYS, touch=touch)
    world.input.touch((21 / 0.65, 0), on_screen=True)
    world.step()
    assert world.get(thing, Clickable).held == touch
