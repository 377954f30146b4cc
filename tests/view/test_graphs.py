"""What graphs, trails and springs put on the canvas. Painting needs no OpenGL."""

import math

import numpy as np
import pytest

from stunecs import Mass, Position, Spring, SpringTo, Trail, Velocity
from stunecs.view.instances import SHAPE
from stunecs.view.painters import paint
from stunecs.view.painters.graphs import ticks

RED = (255, 0, 0)


def lines(world, color, size=(960, 600), alpha=1.0):
    """The ends, in pixels from the middle, of the lines of one colour: shape (2, n, 2)."""
    batches = [batch.styles for batch in paint(world, size, alpha).runs() if batch.page is None]
    styles = np.concatenate([np.empty(0, SHAPE), *batches])
    x, y, half, _, angle, _ = styles["geometry"][(styles["fill"][:, :3] == color).all(axis=1)].T
    middle, reach = np.array([x, y]).T, np.array([half * np.cos(angle), half * np.sin(angle)]).T
    return np.array([middle - reach, middle + reach])


@pytest.mark.parametrize(
    ("side", "panel"),
    [
        ("bottom", (-480, -300, 480, -120)),
        ("top", (-480, 120, 480, 300)),
        ("left", (-480, -300, -160, 300)),
        ("right", (160, -300, 480, 300)),
    ],
)
def test_a_curve_has_its_shape_and_fills_its_panel(world, side, panel):
    world.graph("wave", {"y": lambda w: math.sin(w.time)}, seconds=7, side=side, colors=[RED])
    world.run(20)
    x, y = lines(world, RED)[1].T
    assert np.corrcoef(y, np.sin(np.linspace(13, 20, len(y) + 1)[1:]))[0, 1] > 0.9999
    left, bottom, right, top = panel
    assert left < x.min() < left + 80
    assert right - 40 < x.max() < right
    assert bottom < y.min() < bottom + 80
    assert top - 80 < y.max() < top


def test_graphs_on_one_side_do_not_overlap(world):
    for color in (RED, (0, 255, 0)):
        world.graph("clock", {"t": lambda w: w.time}, seconds=1, colors=[color])
    world.run(1)
    assert lines(world, RED)[..., 0].max() < 0 < lines(world, (0, 255, 0))[..., 0].min()


@pytest.mark.parametrize("size", [(960, 600), (200, 900), (3000, 200)])
@pytest.mark.parametrize("value", [0, 5, 1e-320, -1e299, math.nan, math.inf])
def test_any_value_can_be_graphed_in_any_window(world, value, size):
    world.graph("flat", {"y": lambda _: value}, colors=[RED])
    assert not lines(world, RED, size).size
    world.run(0.1)
    assert lines(world, RED, size).shape[1] == (6 if math.isfinite(value) else 0)


@pytest.mark.parametrize(("low", "high"), [(0, 1), (-3e-19, 9e-19), (1e6, 1e6 + 0.01), (-7, -2)])
def test_ticks_are_in_range_and_their_labels_are_true(low, high):
    marks = ticks(low, high, 5)
    assert 2 <= len(marks) <= 8
    for value, text in marks:
        assert low <= value <= high + (high - low) * 1e-6
        assert abs(float(text) - value) < (high - low) * 1e-6


def test_a_trail_ends_where_its_entity_is_drawn(world):
    world.spawn(Velocity(60, 0), Trail(color=RED))
    world.run(3 / 60)
    ends = lines(world, RED, alpha=0.25) / world.camera.zoom
    assert (ends[..., 0].min(), ends[..., 0].max()) == pytest.approx((0, 2.25))


def test_springs_are_drawn_from_end_to_end(world):
    a = world.spawn(Position(2, 0), Mass(), SpringTo((-3, 0), 1))
    b = world.spawn(Position(2, 4))
    world.spawn(Spring(a, b, 1))

    def extent():
        points = lines(world, (170, 182, 204)).reshape(-1, 2) / world.camera.zoom
        return [*points.min(axis=0), *points.max(axis=0)]

    assert extent() == pytest.approx([-3, 0, 2, 4], abs=0.2)
    world.despawn(b)
    assert extent() == pytest.approx([-3, 0, 2, 0], abs=0.2)
