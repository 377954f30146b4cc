"""Many small bodies. Rigid grains have no scale, so small ones act as large ones do."""

from math import pi, sin, sqrt

import numpy as np
import pytest

from stunecs import Mass, Velocity

G = 9.8
slow = pytest.mark.slow


def filled_height(world, count, size, seconds):
    """Of smooth grains that are poured into a jar 13 of them wide, in diameters."""
    dice = np.random.default_rng(0)
    world.wall(6.5 * size, -2.5 * size, 30 * size, 5 * size, friction=0)
    for x in (-2.5, 15.5):
        world.wall(x * size, 0, 5 * size, 200 * size, friction=0)
    for i in range(count):
        x, y = i % 12 + 0.75 + dice.uniform(0, 0.04), i // 12 + 0.5
        world.ball(1.03 * size * x, 1.03 * size * y, size / 2 * dice.uniform(0.85, 1), friction=0)
    world.run(seconds)
    return 2 * world.arrays(Mass).y.mean() / size


@pytest.mark.parametrize(
    ("count", "size", "seconds"),
    [
        (100, 0.005, 1),
        (200, 0.016, 1),
        (400, 0.1, 2),
        pytest.param(400, 0.016, 4, marks=slow),
    ],
)
def test_small_grains_fill_a_jar_as_high_as_large_ones(make, count, size, seconds):
    expected = filled_height(make(), count, 0.5, 4)
    assert filled_height(make(), count, size, seconds) == pytest.approx(expected, rel=0.03)


@slow
def test_a_deep_jar_of_fine_grains_is_over_the_budget_and_settles_by_under_5_percent(make):
    """This bounds a known error. The right height is that of large grains."""
    expected = filled_height(make(), 400, 0.5, 4)
    assert filled_height(make(), 400, 0.005, 4) == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize(
    ("rows", "size"),
    [
        (10, 0.01),
        (20, 0.03),
        (30, 1),
        pytest.param(45, 1, marks=slow),
        pytest.param(45, 0.1, marks=slow),
    ],
)
def test_a_pyramid_is_as_high_as_its_rows(make, rows, size):
    world = make()
    world.floor()
    for row in range(rows):
        for place in range(rows - row):
            world.box((place - (rows - row) / 2) * 1.02 * size, (row + 0.5) * size, size, size)
    world.run(4)
    assert world.arrays(Mass).y.max() + size / 2 == pytest.approx(rows * size, rel=0.02)


def flow(world, size, seed):
    """Grains through an opening 12 of them wide, in the time sqrt(size / g)."""
    dice, unit = np.random.default_rng(seed), sqrt(size / G)
    for side in (-size, size):
        world.wall(15 * side, 40 * size, 6 * size, 100 * size)
        world.wall(16 * side, -size, 20 * size, 2 * size)
    plug = world.wall(0, -size, 12 * size, 2 * size)
    for i in range(900):
        x, y = i % 22 - 10.5 + dice.uniform(-0.03, 0.03), i // 22 + 0.5
        world.ball(1.06 * size * x, 1.06 * size * y, size / 2 * dice.uniform(0.85, 1))
    world.run(15 * unit)
    world.despawn(plug)

    def time_until(count):
        def excess(_):
            return (world.arrays(Mass).y < -2 * size).sum() - count - 0.5

        return world.run_until(excess, limit=200 * unit).time

    first = time_until(90)
    return 450 * unit / (time_until(540) - first)


@slow
@pytest.mark.parametrize("size", [0.02, 0.002])
def test_fine_grains_run_through_an_hourglass_as_coarse_ones_do(make, size):
    fine, coarse = (np.mean([flow(make(), one, seed) for seed in range(3)]) for one in (size, 0.2))
    assert fine == pytest.approx(coarse, rel=0.15)


def shaken(world, count, restitution, seed):
    dice, width = np.random.default_rng(seed), count / 50
    for x in (-0.5, width + 0.5):
        world.wall(x, 20, 1, 50, friction=0)
    floor = world.wall(width / 2, -0.5, width + 1, 1, Velocity(), friction=0)
    columns = int(width / 0.11)
    for i in range(count):
        place = (i % columns + 0.5) * width / columns, (i // columns + 0.5) * 0.11
        world.ball(
            *place + dice.uniform(-0.0025, 0.0025, 2), 0.05, friction=0, restitution=restitution
        )
    samples = []
    while world.time < 8:
        goal = 0.1 * sin(6 * pi * (world.time + world.dt)) - 0.5
        world.get(floor, Velocity).y = (goal - world.at(floor).y) / world.dt
        world.step()
        discs = world.arrays(Mass)
        samples.append((discs.y.mean(), (discs.vx**2).mean()))
    return np.mean(samples[len(samples) // 2 :], axis=0)


@pytest.mark.parametrize(
    ("count", "restitution", "height", "agitation", "within"),
    [
        (50, 0.6, 0.374, 0.168, 0.35),
        pytest.param(150, 0.2, 0.371, 0.211, 0.4, marks=slow),  # a known error: 37% too calm
        pytest.param(150, 0.6, 0.369, 0.207, 0.35, marks=slow),
    ],
)
def test_a_shaken_bed_rises_as_soft_discs_do(make, count, restitution, height, agitation, within):
    """Five layers of smooth discs lie on a floor that moves as 0.1 sin(6 pi t).

    The mean height and the mean square of the sideways speed are those of an independent
    simulation of soft discs, whose contacts last 0.5 ms. A run is chaotic, so many are averaged.
    """
    runs = [shaken(make(), count, restitution, seed) for seed in range(2000 // count)]
    mean_height, mean_square = np.mean(runs, axis=0)
    assert mean_height == pytest.approx(height, abs=0.02)
    assert mean_square == pytest.approx(agitation, rel=within)


def test_the_solver_says_when_it_is_over_its_budget(make):
    def accuracy(rows):
        world = make(sleep=False)
        assert world.solver_accuracy == 1
        world.floor()
        for row in range(rows):
            for i in range(rows - row):
                world.box((i + (row - rows) / 2) * 0.01, (row + 0.5) * 0.01, 0.01, 0.01)
        world.run(0.1)
        return world.solver_accuracy

    assert 0 < accuracy(60) < accuracy(30) < accuracy(2) == 1
