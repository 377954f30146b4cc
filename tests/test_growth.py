"""The growth benchmark and the soak in miniature, with Python's lines counted in place of time."""

import sys
from pathlib import Path

import pytest

from stunecs import World

with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(Path(__file__).parent.parent)
    from benchmarks import soak
    from benchmarks.growth import fixed, scaled


def lines_run(work):
    lines = 0

    def count(frame, event, argument):
        nonlocal lines
        lines += event == "line"
        return count

    before = sys.gettrace()
    sys.settrace(count)
    try:
        work()
    finally:
        sys.settrace(before)
    return lines


def growth(job):
    """How many times as many lines the job runs at ten times the size."""
    lines = []
    for factor in (1, 10):
        with World(sleep=False) as world:
            work = job.prepare(world, factor * min(job.size // 5, 100))
            work()
            lines.append(min(lines_run(work) for _ in range(2)))
    return lines[1] / lines[0]


@pytest.mark.parametrize("name", scaled.JOBS)
def test_ten_times_the_job_is_at_most_ten_times_the_work(name):
    assert growth(scaled.JOBS[name]) < 12  # the ends of a row of bodies have fewer neighbours


@pytest.mark.parametrize("name", fixed.JOBS)
def test_a_larger_world_makes_the_same_job_no_dearer(name):
    assert growth(fixed.JOBS[name]) < 1.2


def test_a_game_that_repeats_itself_holds_no_more_than_before():
    with World() as world:
        game = soak.Churn(world, novelty=False)
        game.run(10 * soak.PERIOD)
        before = soak.census(world)
        game.run(10 * soak.PERIOD)
        assert soak.census(world) - before == {}
