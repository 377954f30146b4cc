"""The frame of a lesson, on a ball that is dropped from a height."""

import csv
import math
from pathlib import Path

import platformdirs
import pytest

from stunecs import (
    Button,
    InvalidTypeError,
    InvalidValueError,
    Lab,
    Mass,
    Position,
    Resource,
    Slider,
    StateError,
    Style,
    Text,
    Vec2,
    Velocity,
    World,
    replay,
)
from stunecs.play.lab.frame import regions_of
from stunecs.play.status import hud_texts
from stunecs.testing import click_on
from stunecs.view.fixed_timestep import FixedTimestep


class Setting(Resource):
    height = 20.0


def height(world):
    [(_, (position, _))] = world.query(Position, Mass)
    return position.y


def drop(world):
    lab = Lab.of(world)
    world.spawn(Position(0, Setting.of(world).height), Mass(1))
    lab.show(-5, 0, 5, 50)
    lab.measure(
        "y (m)", simulated=height, exact=lambda w: Setting.of(w).height - 5 * w.time**2, graph=4
    )
    lab.stop_at(height)


def build(set_out=drop, title="A drop"):
    world = World(gravity=(0, -10), integrator="verlet")
    slider = Slider("Height", 1, 50, of=(Setting.of(world), "height"), step=1)
    Lab.of(world).open(title, "With no air", set_out, slider)
    return world


@pytest.fixture
def world():
    with build() as world:
        yield world


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    monkeypatch.setattr(platformdirs, "user_downloads_path", lambda: tmp_path / "Downloads")
    return tmp_path / "Downloads"


def frames(world, count=1):
    """As a window plays them, which lets the frame work while it is paused."""
    timestep = FixedTimestep(world)
    for _ in range(count):
        timestep.advance(1.001 * world.dt)


def press(world, key):
    world.input.tap(key)
    frames(world)


def table(world):
    return hud_texts(world)[2].splitlines()


def drawn_words(world):
    class Listener:
        def __getattr__(self, name):
            return lambda *given, **_: words.extend(given[: name == "label"]) or self

    words = []
    Lab.of(world).draw(Listener())
    return words


@pytest.mark.parametrize("metres", [1, 5, 7, 20, 50])
def test_a_trial_ends_at_the_very_moment(world, metres):
    click_on(world, "Height", value=metres)
    world.run(seconds=5)
    assert world.time == pytest.approx(math.sqrt(metres / 5), abs=1e-9)
    assert height(world) == pytest.approx(0, abs=1e-9)
    assert table(world)[1].split() == ["y", "(m)", "0", "0"]
    assert (world.outcome, world.dt) == ("Finished", 1 / 60)


def test_a_ball_that_is_thrown_from_the_ground_flies_until_it_is_back():
    def throw(world):
        world.spawn(Velocity(0, 7.3), Mass(1))
        Lab.of(world).stop_at(height, World.quit)

    with build(throw) as world:
        world.run(seconds=3)
        assert world.time == pytest.approx(1.46)


def test_a_restart_just_before_the_short_last_step_gets_whole_steps(world):
    click_on(world, "Height", value=7)
    while world.dt == 1 / 60:
        world.step()
    press(world, "r")
    assert (world.time, world.dt, world.outcome) == (0, 1 / 60, None)


@pytest.mark.parametrize("use", ["buttons", "keys"])
def test_it_pauses_steps_restarts_and_plays(world, use):
    def work(button, key):
        click_on(world, button) if use == "buttons" else press(world, key)
        frames(world, 5)

    frames(world, 10)
    work("Pause", "p")
    paused_at = world.time
    assert paused_at < 13 / 60
    work("Step", "n")
    assert world.time == pytest.approx(paused_at + 1 / 60)
    work("Restart", "r")
    assert (world.time, height(world)) == (0, 20)
    work("Play", "p")
    assert world.time > 3 / 60


def test_a_change_while_paused_shows_the_new_trial_at_its_start(world):
    world.run(seconds=1)
    click_on(world, "Pause")
    click_on(world, "Height", value=35)
    frames(world, 3)
    assert table(world)[1].split()[2:] == ["35.000", "35.000"]
    assert Lab.of(world).recording.time.tolist() == [0]


def test_play_starts_a_finished_trial_again_with_its_settings(world):
    click_on(world, "Height", value=5)
    world.run(seconds=2)
    click_on(world, "Play")
    assert (world.time, height(world), world.enabled) == (0, 5, True)


def test_the_time_played_goes_on_over_a_restart(world):
    timestep = FixedTimestep(world)
    world.run(seconds=1)
    press(world, "r")
    assert timestep.played == pytest.approx(61 / 60)


def test_the_stopwatch_counts_the_worlds_time(world):
    click_on(world, "Stopwatch")
    world.run(seconds=28 / 60)
    click_on(world, "Stop")
    world.run(seconds=0.3)
    assert "Stopwatch 0.500 s" in drawn_words(world)
    click_on(world, "Clear")
    assert not any("Stopwatch" in words for words in drawn_words(world))


@pytest.mark.parametrize("is_paused", [False, True])
def test_the_ruler_is_laid_by_a_drag_and_an_end_is_moved(world, is_paused):
    def drag(*points):
        for point in points:
            world.input.touch(point)
            frames(world)
        world.input.lift()
        frames(world)

    if is_paused:
        click_on(world, "Pause")
    click_on(world, "Ruler")
    drag((0, 2), (3, 6), (12, 18))
    assert "20 m   53°" in drawn_words(world)
    drag((12.5, 18), (0, 42))
    assert "40 m   90°" in drawn_words(world)


@pytest.mark.parametrize("size", [(390, 720), (720, 390), (320, 568), (960, 600), (2560, 1300)])
@pytest.mark.parametrize("is_paused", [False, True])
def test_what_it_shows_stays_on_the_stage_in_any_window(world, size, is_paused):
    if is_paused:
        click_on(world, "Pause")
    world.input.resize_window(size, touch=True)
    frames(world)
    screen, regions = world.camera.screen, regions_of(world)
    assert min(size[0] / screen.x, size[1] / screen.y) >= 1
    assert screen.x / screen.y == pytest.approx(size[0] / size[1], rel=0.002)
    for corner in ((-5, 0), (5, 50)):
        assert regions.stage.holds(world.camera.to_screen(corner))
    click_on(world, "Height", value=50)
    assert Setting.of(world).height == 50


def test_a_small_screen_shows_the_graphs_in_place_of_the_table(world):
    world.input.resize_window((390, 720), touch=True)
    world.step()
    click_on(world, "Graphs")
    assert len(hud_texts(world)) == 2
    click_on(world, "Table")
    assert table(world)[0].split() == ["simulated", "exact"]


def test_the_data_is_downloaded_with_text_as_text_and_replaces_no_file(downloads):
    def set_out(world):
        Lab.of(world).measure('=1+1 "µ", {0}', late=lambda w: w.time or None, fixed=2)

    with build(set_out, "../Ohm's law: 1") as world:
        assert table(world)[1].startswith('=1+1 "µ", {0}')
        click_on(world, "Data")
        click_on(world, "Data")
        assert "Saved as Downloads/ohms-law-1-data-2.csv" in drawn_words(world)
    with (downloads / "ohms-law-1-data.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [*csv.reader(file)] == [
            ["time (s)", '\'=1+1 "µ", {0}, late', '\'=1+1 "µ", {0}, fixed'],
            ["0.0", "", "2.0"],
            [repr(1 / 60), repr(1 / 60), "2.0"],
        ]


def test_a_download_that_fails_says_so(world, downloads):
    downloads.write_text("not a folder")
    click_on(world, "Data")
    assert any(words.startswith("Not saved: ") for words in drawn_words(world))


def test_a_lesson_replays_and_the_replay_downloads_nothing(world, downloads, tmp_path):
    with world.record_input(tmp_path / "lesson.replay"):
        frames(world, 5)
        press(world, "p")
        world.input.resize_window((390, 720), touch=True)
        frames(world)
        click_on(world, "Height", value=7)
        press(world, "n")
        frames(world)
        click_on(world, "Data")
        click_on(world, "Play")
        frames(world, 100)
    with replay(build, tmp_path / "lesson.replay") as again:
        assert again.time == world.time == pytest.approx(math.sqrt(1.4))
    assert len([*downloads.iterdir()]) == 1


@pytest.mark.parametrize("plays_on", [False, True])
def test_a_replay_forgets_what_was_rewound_during_a_pause(world, plays_on, tmp_path):
    with world.record_input(tmp_path / "lesson.replay"):
        frames(world, 5)
        press(world, "p")
        click_on(world, "Height", value=7)
        snapshot = world.snapshot()
        click_on(world, "Height", value=30)
        if plays_on:
            click_on(world, "Play")
            frames(world, 5)
        world.restore(snapshot)
        click_on(world, "Play")
        frames(world, 100)
    with replay(build, tmp_path / "lesson.replay") as again:
        assert again.time == world.time == pytest.approx(math.sqrt(1.4))


@pytest.mark.parametrize("way", ["restore", "load", "fork"])
def test_a_trial_goes_on_after_going_back(world, way, tmp_path):
    click_on(world, "Height", value=7)
    world.run(seconds=0.5)
    if way == "restore":
        snapshot = world.snapshot()
        click_on(world, "Height", value=30)
        world.restore(snapshot)
    elif way == "load":
        world.save(tmp_path / "lesson.save")
        (world := build()).load(tmp_path / "lesson.save")
    else:
        world = world.fork(*world.processors)
    world.run(seconds=2)
    assert world.time == pytest.approx(math.sqrt(1.4))
    assert Lab.of(world).recording["y (m), exact"][-1] == pytest.approx(0, abs=1e-9)
    click_on(world, "Restart")
    assert height(world) == 7
    world.close()


def drop_with_closures(world):
    lab, start = Lab.of(world), Setting.of(world).height
    ball = world.spawn(place := Position(0, start), Mass(1))
    lab.measure("y (m)", by_id=lambda w: w.get(ball, Position).y, held=lambda _: place.y)
    lab.measure("start (m)", given=start)
    world.graph("speed", {"down": lambda w: -w.get(ball, Velocity).y})
    lab.stop_at(lambda _: place.y)


@pytest.mark.parametrize("is_paused", [False, True])
@pytest.mark.parametrize(("saved", "loading"), [(20, 20), (5, 20), (20, 45), (5, 45)])
def test_a_loaded_trial_is_measured_by_its_own_functions(saved, loading, is_paused, tmp_path):
    with build(drop_with_closures) as world, build(drop_with_closures) as other:
        for one, start in ((world, saved), (other, loading)):
            if start != Setting.height:
                click_on(one, "Height", value=start)
        world.run(seconds=0.5)
        if is_paused:
            click_on(world, "Pause")
        world.save(tmp_path / "lesson.save")
        other.load(tmp_path / "lesson.save")
        if is_paused:
            click_on(other, "Play")
        other.step()
        assert other.time > 0.5
        other.run(seconds=4)
        assert other.time == pytest.approx(math.sqrt(saved / 5))
        last = [column[-1] for column in Lab.of(other).recording.data.values()]
        assert last == pytest.approx([other.time, 0, 0, saved], abs=1e-9)


def drop_from_a_secret_height(world):
    lab, start = Lab.of(world), Setting.of(world).height + world.random.random()
    ball = world.spawn(Position(0, start), Mass(1))
    for row in range(int(start // 10)):
        lab.measure(f"row {row}", gap=lambda w: w.get(ball, Position).y - start + 5 * w.time**2)
    lab.measure("start (m)", given=start)


@pytest.mark.parametrize("is_in_a_step", [False, True])
def test_a_loaded_trial_is_set_out_from_the_settings_and_the_chance_that_it_began_with(
    is_in_a_step, tmp_path
):
    path = tmp_path / "lesson.save"
    with build(drop_from_a_secret_height) as world, build(drop_from_a_secret_height) as other:
        click_on(world, "Height", value=35)
        Setting.of(world).height = 3.0  # as a control with its own `on_change` would
        world.run(seconds=0.5)
        world.save(path)
        if is_in_a_step:
            other.after(0, World.load, path)
            other.step()
        else:
            other.load(path)
        for one in (world, other):
            one.run(seconds=0.5)
        assert (other.time, height(other)) == (world.time, height(world))
        assert (table(other)[-1], Setting.of(other).height) == (table(world)[-1], 3)
        assert other.random.random() == world.random.random()
        assert Lab.of(other).recording["row 2, gap"][-1] == pytest.approx(0, abs=1e-9)


def test_a_load_is_whole_even_if_the_trial_cannot_be_set_out_again(tmp_path):
    with build() as world, build() as other:
        click_on(world, "Height", value=35)
        world.run(seconds=1)
        world.save(tmp_path / "lesson.save")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Lab, "stop_at", None)
            other.load(tmp_path / "lesson.save")
        assert (other.time, height(other)) == (world.time, height(world))
        other.run(seconds=4)
        assert other.time == pytest.approx(math.sqrt(7))


def test_a_tap_leaves_the_ruler_and_two_fingers_drag_its_ends(world):
    for label in ("Pause", "Ruler"):
        click_on(world, label)
    lab = Lab.of(world)
    left, right = lab._ruler
    world.input.touch((left + right) / 2)
    frames(world, 2)
    assert lab._ruler == (left, right)
    for rise in (0, 5):
        world.input.touch(left + (0, rise), finger=2)
        world.input.touch(right - (0, rise), finger=3)
        frames(world)
    assert [*lab._ruler[0], *lab._ruler[1]] == pytest.approx([*left + (0, 5), *right - (0, 5)])


def test_a_scale_is_numbered_beside_its_ticks_and_an_outcome_sounds_once(world):
    lab, before = Lab.of(world), len(world.query(Text, Position))
    for marks, along in (([1], (1, 0)), ([0, 1], (0, 0))):
        with pytest.raises(InvalidValueError, match="a scale needs"):
            lab.scale((0, 0), along, marks, 1)
    lab.scale((1, 1), (0, 5), [4, 0, 2.5], -0.5)
    numbers = [(text.text, *place) for _, (text, place) in world.query(Text, Position)][before:]
    assert numbers == [("0", 0.5, 1), ("2.5", 0.5, 3.5), ("4 m", 0.5, 5)]
    for _ in range(2):
        lab.conclude("it floats", str(Path(__file__).parents[2] / "games/sounds/done.wav"))
    assert (world.outcome, len(world.audio.played)) == ("it floats", 1)


def test_a_long_name_gets_a_line_of_its_own_and_tiny_numbers_are_no_noise():
    with build(lambda w: Lab.of(w).measure("charge " * 7, q=lambda _: -1.602e-19)) as world:
        assert [line.strip() for line in table(world)[1:]] == [
            ("charge " * 7).strip(),
            "-1.602e-19",
        ]


def test_a_long_table_scrolls_with_the_controls_on_a_small_screen():
    def set_out(world):
        for row in range(14):
            Lab.of(world).measure(f"row {row}", time=lambda world: world.time)

    with build(set_out) as world:
        for size in ((720, 390), (960, 600), (390, 720)):
            world.input.resize_window(size, touch=True)
            world.step()
            click_on(world, "Height", value=size[0] // 20)
            assert Setting.of(world).height == size[0] // 20
            assert float(table(world)[-1].split()[2]) == pytest.approx(world.time, rel=1e-4)


def test_its_words_are_translated():
    with World() as world:
        world.spawn(Style(words={"Pause": "Halt", "Play": "Weiter"}))
        Lab.of(world).open("Fall", "", drop)
        click_on(world, "Halt")
        assert "Weiter" in [button.label for _, (button,) in world.query(Button)]


@pytest.mark.parametrize(
    ("set_out", "error", "words"),
    [
        (lambda w: Lab.of(w).measure("x"), InvalidTypeError, "expected a row"),
        (lambda w: Lab.of(w).measure("x", a=lambda _: Vec2()), InvalidTypeError, "'x, a' must be"),
        (lambda w: Lab.of(w).measure("x", a=lambda: 1), InvalidTypeError, "x, a"),
        (lambda w: [Lab.of(w).measure("x", a=1) for _ in "12"], InvalidValueError, "already"),
        (lambda w: Lab.of(w).stop_at(lambda w: w.time > 1), InvalidTypeError, "falls to 0"),
    ],
)
def test_a_mistake_in_setting_out_is_named_and_leaves_nothing(set_out, error, words):
    with World() as world:
        with pytest.raises(error, match=words):
            Lab.of(world).open("A", "", set_out)
        assert not world.query(Text)
        Lab.of(world).open("A", "", drop)


def test_calls_at_the_wrong_time_are_refused(world):
    with pytest.raises(StateError, match="set_out"):
        Lab.of(world).measure("x", a=1)
    with pytest.raises(StateError, match="once"):
        Lab.of(world).open("Again", "", drop)
    with World() as other, pytest.raises(InvalidTypeError, match="widgets"):
        Lab.of(other).open("A", "", drop, Text("no widget"))
