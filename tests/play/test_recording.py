import csv
import sys

import numpy as np
import pytest

from stunecs import (
    InvalidTypeError,
    InvalidValueError,
    NotFoundError,
    Position,
    StateError,
    Velocity,
)
from stunecs.play import recording as module


def clock(world):
    return world.time


def test_numbers_vectors_and_arrays_are_sampled_from_the_start(world):
    ball = world.spawn(Velocity(3, -1))
    world.spawn(Velocity(0, 2))
    recording = world.record(
        {
            "clock": clock,
            "ball": lambda world: world.get(ball, Position),
            "all": lambda world: world.arrays(Position).position,
        }
    )
    world.run(1)
    time = np.arange(61) / 60
    np.testing.assert_allclose(recording.time, time)
    np.testing.assert_allclose(recording["clock"], time)
    np.testing.assert_allclose(recording["ball"], np.outer(time, (3, -1)))
    np.testing.assert_allclose(recording["all"][:, 1], np.outer(time, (0, 2)))


def test_every_keep_and_stopping(world):
    recording = world.record({"clock": clock}, every=6, keep=3)
    world.run(10)
    world.remove_processor(recording)
    world.run(1)
    assert recording["clock"] == pytest.approx([9.8, 9.9, 10])
    assert len(recording._rows) <= 6


def test_csv_has_full_precision_and_inert_headers(world, tmp_path):
    recording = world.record({"=1+1": clock, 'Δ, "v"': lambda world: (1 / 3, -2)})
    world.step()
    recording.to_csv(tmp_path / "log.csv")
    with (tmp_path / "log.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["time (s)", "'=1+1", 'Δ, "v".x', 'Δ, "v".y']
    assert [list(map(float, row)) for row in rows] == [[t, t, 1 / 3, -2] for t in (0, 1 / 60)]


def test_a_failed_write_names_the_file_and_leaves_nothing_behind(world, tmp_path):
    recording = world.record({"clock": clock})
    (tmp_path / "taken.csv").mkdir()
    for name in ("taken.csv", "missing/log.csv"):
        with pytest.raises(OSError, match=name):
            recording.to_csv(tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == ["taken.csv"]


def test_a_figure_plots_the_data_under_literal_labels(world, tmp_path):
    recording = world.record({r"_$\nonsense$": clock, "pair": lambda world: (1, 2)})
    world.run(0.1)
    figure = recording.figure()
    figure.savefig(tmp_path / "plot.png")
    [axes] = figure.axes
    labels = [text.get_text() for text in axes.get_legend().get_texts()]
    assert labels == [r"_$\nonsense$", "pair.x", "pair.y"]
    assert [line.get_ydata()[-1] for line in axes.lines] == pytest.approx([0.1, 1, 2])


def test_a_missing_matplotlib_names_the_extra(world, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    with pytest.raises(StateError, match=r"stunecs\[plot\]"):
        world.record({"clock": clock}).figure()


def test_bad_quantities_are_named_and_leave_no_processor(world):
    before = world.processors
    for quantities in ({"height": 3}, {"height": lambda world: "tall"}):
        with pytest.raises(InvalidTypeError, match="height"):
            world.record(quantities)
    assert world.processors == before
    with pytest.raises(NotFoundError, match="did you mean 'clock'"):
        world.record({"clock": clock})["clok"]


def test_a_change_of_shape_is_refused_and_the_samples_stay(world):
    recording = world.record({"all": lambda world: world.arrays(Position).position})
    world.step()
    world.spawn(Position())
    with pytest.raises(InvalidValueError, match=r"'all' had shape \(0, 2\)"):
        world.step()
    assert recording["all"].shape == (2, 0, 2)


def test_a_recording_stops_at_its_limit(world, monkeypatch):
    monkeypatch.setattr(module, "MAX_VALUES", 100)
    recording = world.record({"clock": clock})
    with pytest.raises(StateError, match="at most 100 numbers"):
        world.run(2)
    assert len(recording.time) == 50


def test_a_graph_keeps_only_what_is_in_view(world):
    graph = world.graph("clock", {"clock": clock}, seconds=2)
    world.run(30)
    assert graph.time[[0, -1]] == pytest.approx([28, 30], abs=0.02)


def test_bad_graphs_are_refused(world):
    with pytest.raises(InvalidValueError, match="did you mean 'right'"):
        world.graph("x", {"x": clock}, side="rihgt")
    with pytest.raises(InvalidValueError, match="1 to 12 curves, not 40"):
        world.graph("x", {"x": lambda world: np.zeros(40)})
    with pytest.raises(InvalidValueError, match="one colour for each"):
        world.graph("x", {"x": lambda world: (1, 2)}, colors=["red"])


def test_a_recording_ends_with_its_scene_in_mid_step(world):
    def scene(world):
        ball = world.spawn(Position())
        world.record({"x": lambda world: world.get(ball, Position).x})
        world.after(0, lambda world: world.scenes.pop())

    world.scenes.switch(scene)
    world.step()
    assert world.query() == []
