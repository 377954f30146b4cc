"""Rebinding, and a slider's steps."""

import math
from decimal import Decimal

import pytest

from stunecs import KeyBinding, NotFoundError, Panel, Settings, Slider, World
from stunecs.testing import click_on

NORTH = ["key_w", "up", "pad_up"]


@pytest.fixture
def north(world):
    world.input.bind("north", *NORTH)
    world.input.bind("jump", "space", "up", "pad_a")
    widgets = KeyBinding("North", "north"), KeyBinding("Jump", "jump")
    world.spawn_children(world.spawn(Panel(back=World.quit)), *widgets)
    return widgets[0]


def bound(world):
    return world.input.bindings["actions"]["north"]


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("i", ["i", "up", "pad_up"]),
        ("up", ["up", "key_w", "pad_up"]),
        ("mouse_right", ["mouse_right", "up", "pad_up"]),
        ("pad_y", ["key_w", "up", "pad_y"]),
        ("escape", NORTH),
    ],
)
def test_a_new_control_replaces_only_the_first_of_its_device(world, north, tap, key, expected):
    tap("enter", key)
    assert bound(world) == expected


def test_a_double_click_binds_nothing_and_a_later_click_does(world, north):
    click_on(world, "North")
    world.run(seconds=0.2)
    click_on(world, "North")
    assert bound(world) == NORTH
    world.run(seconds=0.5)
    click_on(world, "North")
    assert bound(world) == ["mouse_left", "up", "pad_up"]


@pytest.mark.parametrize("how", ["a click beside it", "waiting"])
def test_it_is_cancelled(world, north, tap, how):
    tap("enter")
    world.run(seconds=5) if how == "waiting" else click_on(world, "Jump")
    tap("i")
    assert world.input.bindings["actions"] == {"north": NORTH, "jump": ["space", "up", "pad_a"]}


def test_a_conflict_shows_until_it_is_reset(world, north, tap, picture):
    def warnings():
        return (picture(world) == (255, 123, 107)).all(axis=2).sum()

    assert (north.conflict, warnings()) == (None, 0)  # Up is shared by the game's own choice
    tap("enter", "space")
    assert [one.conflict for _, (one,) in world.query(KeyBinding)] == ["jump", "north"]
    assert warnings() > 100
    tap("delete")
    assert (bound(world), north.conflict, warnings()) == (NORTH, None, 0)
    tap("enter", "a")
    assert north.conflict == "horizontal"


def test_two_players_share_no_gamepad(world):
    for player, key in ((1, "f"), (2, "l")):
        world.input.bind("fire", key, "pad_a", player=player)
    world.spawn(second := KeyBinding("Fire", "fire", player=2))
    assert second.conflict is None
    world.input.bind("fire", "f", "pad_a", player=2)
    assert second.conflict == "fire"


def test_the_defaults_come_back_in_a_later_run_and_after_a_load(tmp_path):
    def build():
        world = World()
        world.input.bind("north", *NORTH)
        Settings(world, "rebinding").keep(world.input, "bindings")
        world.spawn(KeyBinding("North", "north"))
        return world

    with build() as world:
        click_on(world, "North")
        world.input.tap("i")
        world.step()
        world.save(tmp_path / "save")
    with build() as world:
        assert bound(world)[0] == "i"
        world.load(tmp_path / "save")
        world.input.reset_bindings()
        world.step()
        with pytest.raises(NotFoundError, match="north"):
            world.input.reset_bindings("nort")
    with build() as world:
        assert bound(world) == NORTH


@pytest.mark.parametrize(
    ("low", "high", "step"),
    [
        ("-0.35", "0.35", "0.05"),
        ("0", "1", "0.3"),
        ("-3e-7", "3e-7", "1e-7"),
        ("1e9", "1000000000.5", "0.1"),
    ],
)
def test_a_slider_has_exactly_its_steps(world, tap, low, high, step):
    low, high, step = map(Decimal, (low, high, step))
    steps = [float(low + n * step) for n in range(int((high - low) / step) + 1)]
    slider = Slider("s", float(low), float(high), float(low), step=float(step))
    world.spawn_children(world.spawn(Panel()), slider)
    by_keys, by_mouse = [], []
    for _ in steps:
        by_keys.append(slider.value)
        tap("right")
    assert slider.value == steps[-1]
    for value in steps:
        click_on(world, "s", value=value)
        by_mouse.append(slider.value)
    assert by_keys == by_mouse == steps


@pytest.mark.parametrize(
    ("reach", "step", "presses"), [(0.35, 0, 10), (1, 1 / 3, 3), (math.pi, math.pi / 6, 6)]
)
def test_the_middle_and_the_end_are_met_exactly(world, tap, reach, step, presses):
    world.spawn_children(
        world.spawn(Panel()), slider := Slider("s", -reach, reach, -reach, step=step)
    )
    tap(*["right"] * presses)
    assert slider.value == 0
    tap(*["right"] * presses)
    assert slider.value == reach
    click_on(world, "s", value=0)
    assert slider.value == 0
