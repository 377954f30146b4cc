"""A lesson that release 0.3.0 saved must open, whole, in every later one."""

from pathlib import Path

import lesson_1
import pytest

from stunecs.testing import click_on


@pytest.mark.filterwarnings("error")
def test_a_paused_lesson_goes_on():
    with lesson_1.build() as world:
        world.load(Path(__file__).parent / "samples" / "lesson_1.save")
        click_on(world, "Stop")
        click_on(world, "Play")
        world.run(seconds=4)
        assert world.time == pytest.approx(3)
        click_on(world, "Restart")
        assert lesson_1.height(world) == 45


@pytest.mark.filterwarnings("error")
def test_a_first_trial_goes_on_from_where_it_was():
    with lesson_1.build() as world:
        world.load(Path(__file__).parent / "samples" / "lesson_2.save")
        world.run(seconds=0.5)
        assert (world.time, lesson_1.height(world)) == pytest.approx((1, 15))
