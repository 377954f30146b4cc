import pytest

from stunecs import NotFoundError, Text
from stunecs.testing import click, drag_mouse, hold, wait_for


def test_hold_presses_for_that_long_and_lets_go(world):
    seen = world.record({"keys": lambda world: (world.input.held("a"), world.input.held("up"))})
    hold(world, "a", "up", seconds=0.5)
    world.run(0.5)
    assert seen["keys"].sum(axis=0).tolist() == [30, 30]


def test_an_unknown_key_presses_nothing(world):
    with pytest.raises(NotFoundError, match="did you mean 'space'"):
        hold(world, "a", "spcae", seconds=1)
    world.step()
    assert not world.input.held("a")


def test_clicks_and_drags_press_and_release_at_their_points(world):
    events = []

    def listen(world, dt):
        for edge in (world.input.pressed, world.input.released):
            if edge("mouse_left"):
                events.append((edge.__name__, pytest.approx(world.input.mouse)))

    world.add_processor(listen)
    click(world, (1, 2))
    drag_mouse(world, (3, 4), (5, -1))
    assert events == [
        ("pressed", (1, 2)),
        ("released", (1, 2)),
        ("pressed", (3, 4)),
        ("released", (5, -1)),
    ]


def test_wait_for_returns_the_value_or_says_where_the_game_stands(world):
    assert wait_for(world, lambda world: world.time >= 0.5 and "late", limit=1) == "late"
    assert world.time == 0.5
    world.spawn(Text("Score 3"))
    with pytest.raises(AssertionError, match=r"step 60, t = 1.5 s.*still None.*Score 3"):
        wait_for(world, lambda world: world.outcome, limit=1)
