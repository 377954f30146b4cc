"""Grids, clipping and scrolling."""

import numpy as np
import pytest

from stunecs import (
    Box,
    Button,
    InViewport,
    Look,
    Menu,
    OnScreen,
    Panel,
    Position,
    Slider,
    Sprite,
    Style,
    Text,
    Viewport,
)
from stunecs.testing import click_on
from stunecs.view.painters import paint

RED = np.array([[[255, 0, 0]]], np.uint8)


def choose(world, what):
    world.outcome = str(what)


def long_list(world, count=30, **more):
    """Rows of 40 units, in a window of 200 in the middle of the screen."""
    style = Style(gap=0, padding=0, rounding=0)
    rows = (Button(str(n), (choose, n), width=200, height=40) for n in range(count))
    world.spawn_children(world.spawn(panel := Panel(max_height=200, **more), style), *rows)
    world.step()
    return panel


def reds(image):
    return (image == (255, 0, 0)).all(axis=2).nonzero()


def test_a_grid_fills_its_rows_and_the_keys_cross_it(world, tap):
    root = world.spawn(Panel(columns=3), Style(gap=10))
    cells = world.spawn_children(
        root, *(Button("", (choose, n), width=50, height=30) for n in range(7))
    )
    tap("right", "down", "right", "enter")
    places = [tuple(world.get(cell, Position)) for cell in cells]
    assert places == [pytest.approx((60 * (n % 3 - 1), 40 - 40 * (n // 3))) for n in range(7)]
    assert world.outcome == "5"
    tap("down", "enter")
    assert world.outcome == "6"


def test_the_wheel_scrolls_to_the_end_and_the_game_does_not_see_it(world, drag):
    panel = long_list(world)
    world.input.scroll(-100)
    world.step()
    assert (panel.scroll, world.input.wheel) == ((0, 30 * 40 - 200), 0)
    drag((0, -80))
    assert world.outcome == "29"
    world.input.move_mouse((400, 0), on_screen=True)
    world.input.scroll(1)
    world.step()
    assert (panel.scroll.y, world.input.wheel) == (1000, 1)


def test_a_swipe_moves_the_rows_with_the_finger_and_chooses_nothing(world, drag):
    panel = long_list(world)
    drag((0, -80), (0, 40))
    world.run(seconds=0.5)
    assert (panel.scroll.y, world.outcome) == (pytest.approx(120), None)
    drag((0, 80), (3, 84))  # a finger never holds quite still
    assert world.outcome == "3"


def test_a_flick_glides_on_until_a_touch_stops_it(world, drag):
    panel = long_list(world)
    drag((0, -80), (0, 40), rest=0)
    world.run(seconds=0.1)
    drag((0, 0))
    stopped = panel.scroll.y
    world.run(seconds=0.2)
    assert (stopped > 180, panel.scroll.y, world.outcome) == (True, stopped, None)


def test_the_scroll_bar_is_dragged(world, drag):
    panel = long_list(world, 10)
    drag((103, 50), (103, 0))  # its thumb is half of the track's 200 units
    assert (panel.scroll.y, world.outcome) == (pytest.approx(100), None)


def test_a_long_menu_is_swiped(world, drag):
    world.spawn(Menu({f"Level {n}": (choose, n) for n in range(60)}, size=20, rows=5))
    drag((0, -72), (0, 72))
    assert world.outcome is None
    drag((0, 72))
    assert world.outcome == "4"


def test_the_focus_scrolls_just_far_enough_and_then_leaves_the_list(world, tap):
    root = world.spawn(Panel(), Style(gap=0))
    rows, _ = world.spawn_children(
        root, panel := Panel(max_height=120), Button("End", (choose, "end"))
    )
    world.spawn_children(rows, *(Button(str(n), (choose, n), height=40) for n in range(6)))
    scrolled = []
    for _ in range(6):
        tap("pad_down")
        scrolled.append(panel.scroll.y)
    tap("pad_a")
    assert (scrolled, world.outcome) == (pytest.approx([0, 0, 40, 80, 120, 120]), "end")
    tap("down", "enter")
    assert (panel.scroll.y, world.outcome) == (0, "0")


def test_a_list_of_texts_scrolls_by_the_pad(world, tap):
    root = world.spawn(Panel())
    rows, _ = world.spawn_children(
        root, panel := Panel(max_height=100), Button("End", (choose, "end"))
    )
    world.spawn_children(rows, *(Text("row", size=20) for _ in range(5)))
    tap("pad_down", "pad_down", "pad_down", "pad_a")
    assert (panel.scroll.y, world.outcome) == (pytest.approx(5 * 26 + 4 * 7.2 - 100), "end")


def test_a_row_scrolls_sideways(world, drag):
    root = world.spawn(panel := Panel(row=True, max_width=300))
    world.spawn_children(root, *(Button(str(n), (choose, n)) for n in range(12)))
    drag((100, 5), (-50, 5))
    assert panel.scroll == pytest.approx((150, 0))
    click_on(world, "11")
    assert world.outcome == "11"


def test_a_swipe_that_begins_on_a_slider_leaves_it_alone(world, drag):
    sliders = [Slider("", value=0.1) for _ in range(20)]
    world.spawn_children(world.spawn(Panel(max_height=200)), *sliders)
    drag((0, -15), (0, 60))
    assert {slider.value for slider in sliders} == {0.1}
    drag((-50, 15), (300, 15))
    assert sorted(slider.value for slider in sliders)[-2:] == [0.1, 1]


@pytest.mark.parametrize("is_loose", [False, True])
def test_what_is_higher_than_the_screen_scrolls_by_itself(world, is_loose):
    rows = [Button(str(n), (choose, n)) for n in range(40)]
    [*map(world.spawn, rows)] if is_loose else world.spawn_children(world.spawn(Panel()), *rows)
    click_on(world, "39")
    assert world.outcome == "39"


@pytest.mark.parametrize(
    "row",
    [
        lambda: Look(Box(80, 60), "red"),
        lambda: Sprite(RED, 80, 60),
        lambda: Text("████", size=60, color="red"),
        lambda: [Button("", height=60), Style(fill="red", accent="red")],
    ],
)
def test_a_panel_clips_all_that_lies_on_it(world, picture, row):
    root = world.spawn(Panel(max_height=100, scroll=(0, 30), keys=False), Style(padding=0, gap=0))
    world.spawn_children(root, *(row() for _ in range(4)))
    rows, _ = reds(picture(world))
    assert (rows.min(), rows.max()) == (250, 349)


def test_a_viewport_clips_its_own_widgets(world, picture, drag):
    view = world.spawn(Viewport((0.5, 0, 1, 1)))
    button = Button("", (choose, "hit"), width=200)
    world.spawn(button, OnScreen(), Position(-240, 0), InViewport(view), Style(fill="red"))
    _, columns = reds(picture(world))
    assert (columns.min(), columns.max()) == (480, 579)
    drag((-50, 0))
    assert world.outcome is None
    drag((50, 0))
    assert world.outcome == "hit"


@pytest.mark.parametrize("way", ["restore", "fork", "load"])
def test_a_swipe_under_way_goes_on_alike_after_going_back(world, way, tmp_path):
    long_list(world)
    world.input.press("mouse_left")
    for y in (-80, -50, -20):
        world.input.move_mouse((0, y), on_screen=True)
        world.step()
    snapshot, fork = world.snapshot(), world.fork()
    world.save(tmp_path / "save")

    def ending(world):
        world.input.release("mouse_left")
        world.run(seconds=0.5)
        return world.single(Panel).scroll, world.arrays(Position).position.tolist()

    expected = ending(world)
    with fork:
        if way != "fork":
            world.restore(snapshot) if way == "restore" else world.load(tmp_path / "save")
        assert ending(fork if way == "fork" else world) == expected
    assert expected[0].y > 100


def test_an_unchanged_interface_keeps_its_batches(world):
    long_list(world, 500)
    first = [*paint(world, (960, 600)).runs()]
    world.single(Panel).width = 0  # a write that changes nothing
    world.step()
    second = [*paint(world, (960, 600)).runs()]
    assert [*map(id, first)] == [*map(id, second)]
    assert sum(len(batch.poses) for batch in second) < 30
