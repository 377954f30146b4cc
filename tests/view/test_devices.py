"""Gamepads, through pyglet's own event dispatch on a stand-in for the hardware."""

import subprocess
import sys

import pytest


@pytest.fixture
def pad(world, offscreen):
    if sys.platform == "linux":
        import pyglet.window.xlib  # which pyglet.input counts on, and an EGL context leaves out
    import pyglet

    from stunecs.view.desktop.devices import Devices

    class Pad(pyglet.input.Controller):
        def __init__(self):
            pass

        def open(self):
            pass

        close = open

        def send(self, event, *arguments):
            self.dispatch_event(event, self, *arguments)
            world.step()

    devices = Devices(offscreen.window, lambda: world, lambda key: False)
    devices.on_connect(pad := Pad())
    pad.devices = devices
    pad.unplug = lambda: devices.on_disconnect(pad)
    pad.plug_in_another = lambda: devices.on_connect(other := Pad()) or other
    yield pad
    devices.close()
    offscreen.window.pop_handlers()


@pytest.mark.parametrize(
    ("button", "name"),
    [("a", "pad_a"), ("start", "pad_start"), ("leftshoulder", "pad_left_shoulder")],
)
def test_buttons(world, pad, button, name):
    pad.send("on_button_press", button)
    assert world.input.pressed(name)
    pad.send("on_button_release", button)
    assert world.input.released(name)


def test_a_button_without_a_name_is_ignored(world, pad):
    pad.send("on_button_press", "paddle1")
    assert world.input._frame.strengths == ()


def test_a_stick_has_a_round_dead_zone_and_keeps_its_direction(world, pad):
    pad.send("on_stick_motion", "leftstick", (0.1, -0.15))
    assert (world.input.axis("horizontal"), world.input.axis("vertical")) == (0, 0)
    pad.send("on_stick_motion", "leftstick", (-0.36, 0.48))
    assert world.input.axis("horizontal") == pytest.approx(-0.3)
    assert world.input.axis("vertical") == pytest.approx(0.4)
    pad.send("on_stick_motion", "rightstick", (1.02, 0))
    assert world.input.strength("right_stick_right") == 1


def test_unplugging_lets_go_of_the_dpad_and_triggers(world, pad):
    pad.send("on_dpad_motion", (0, -1))
    pad.send("on_trigger_motion", "righttrigger", 0.75)
    assert (world.input.axis("vertical"), world.input.strength("pad_right_trigger")) == (-1, 0.75)
    pad.unplug()
    world.step()
    assert world.input._frame.strengths == ()


def test_an_idle_pad_cancels_no_other_and_each_is_one_players(world, pad):
    second = pad.plug_in_another()
    pad.send("on_stick_motion", "leftstick", (1, 0))
    second.send("on_stick_motion", "leftstick", (0.01, 0))
    second.send("on_button_press", "a")
    assert [world.input.axis("horizontal", player=n) for n in (None, 1, 2)] == [1, 1, 0]
    pad.unplug()
    pad.plug_in_another().send("on_button_press", "b")
    assert [world.input.held(b, player=n) for n in (1, 2) for b in ("pad_a", "pad_b")] == [
        0,
        1,
        1,
        0,
    ]


@pytest.mark.parametrize(
    ("layout", "names"),
    [("us", "w 1"), ("ru", "w 1"), ("fr", "z 1")],
)
def test_keys_steer_by_their_place_under_any_layout(play, layout, names):
    player = play("""
        from stunecs import World, run
        def watch(world, dt):
            if keys := world.input.just_pressed:
                print(*keys, world.input.axis("vertical"), world.input.held("key_1"))
        world = World()
        world.input.window_keys = False
        world.add_processor(watch)
        run(world)
    """)
    try:
        subprocess.run(["setxkbmap", "-display", player.display, layout], check=True)
        player.xdotool(
            "key", "Shift_L"
        )  # the test's keyboard takes on the layout with its first key
        player.line()
        subprocess.run(["setxkbmap", "-display", player.display, layout], check=True)
        lines = [
            (player.xdotool("key", code), player.line())[1] for code in (25, 10, "Escape", "Tab")
        ]
    finally:
        subprocess.run(["setxkbmap", "-display", player.display, "us"], check=True)
    letter, digit = names.split()
    assert lines == [
        f"{letter} 1.0 False",
        f"{digit} 0.0 True",
        "escape 0.0 False",
        "tab 0.0 False",
    ]


def test_the_wheel_is_turned_back_where_pyglet_negates_it(world, pad, monkeypatch):
    monkeypatch.setattr("stunecs.view.desktop.devices.WHEEL_SIGN", -1)
    pad.devices.on_mouse_scroll(0, 0, 0, -2)
    world.step()
    assert world.input.wheel == 2
