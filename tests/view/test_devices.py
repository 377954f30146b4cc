"""Gamepads, through pyglet's own event dispatch on a stand-in for the hardware."""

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
    pad.unplug = lambda: devices.on_disconnect(pad)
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
    pad.send("on_button_press", "guide")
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
