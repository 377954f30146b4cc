"""A lesson that release 0.3.0 saved must open, whole, in every later one."""

from pathlib import Path

import lesson_1
import pytest

from stunecs import Clickable, Hint, Lab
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


@pytest.mark.filterwarnings("error")
def test_a_later_trial_goes_on_with_its_hint_and_its_finger():
    with lesson_1.build() as world:
        world.load(Path(__file__).parent / "samples" / "lesson_3.save")
        world.run(seconds=1 - world.dt)  # the click on its slider took one step of the trial
        assert (world.time, lesson_1.height(world)) == pytest.approx((2, 25))
        assert Lab.of(world).recording.time[-1] == world.time
        assert (world.single(Hint).touch, world.single(Clickable).held) == ("Drag", True)
        world.input.lift(2)
        world.step()
        assert not world.single(Clickable).held
