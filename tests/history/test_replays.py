from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from random import Random

import pytest
from doctoring import doctored, places
from sandpit import state_of

from stunecs import (
    DivergenceError,
    Look,
    Mass,
    Position,
    Processor,
    SaveError,
    StateError,
    World,
    replay,
)
from stunecs.history import container
from stunecs.play.replays import rerecord
from stunecs.testing import assert_replay, click, hold
from stunecs.tools import catalogue
from stunecs.tools.cli import main
from stunecs.view.auto_camera import frame_bodies


@pytest.fixture
def path(tmp_path):
    return tmp_path / "bug.replay"


@dataclass
class Score:
    names: set


def game(push=5, name="a", color="red", seed=0, brittle=False):
    def steer(world, dt):
        if world.input.held("right"):
            world.apply_force(ball, (push, 0))
        if world.input.pressed("mouse_left"):
            world.spawn(Position(*world.input.mouse), Look(color=color))
        if world.input.pressed("space"):
            world.get(ball, Score).names |= {name, "b", "c", world.random.random()}
            assert not brittle, "the bug"

    world = World(seed=seed)
    ball = world.spawn(Position(0, 100), Mass(1), Score(set()))
    world.add_processor(steer)
    return world


def record(path, world):
    with world, world.record_input(path):
        frame_bodies(world)
        world.run(seconds=0.5)
        hold(world, "right", seconds=0.5)
        click(world, (1, 99))
        hold(world, "space", seconds=0)
        world.step(0.1)
        return repr(world.query(Position)), world.time


@pytest.mark.parametrize("seed", [0, None])
def test_a_replay_gives_the_same_game(path, seed):
    expected = record(path, game(seed=seed))
    with replay(lambda: game(seed=seed, color="blue"), path) as world:
        assert (repr(world.query(Position)), world.time) == expected


@pytest.mark.parametrize(
    ("change", "step", "aspect"),
    [
        ({"push": 5 + 1e-12}, 31, "positions or velocities"),
        ({"name": "z"}, 63, "the game's own components or attributes"),
        ({"seed": 1}, 0, "the random numbers drawn"),
    ],
)
def test_the_first_step_that_differs_is_reported(path, change, step, aspect):
    record(path, game())
    with pytest.raises(DivergenceError, match=f"diverges .* in: {aspect}$") as failure:
        assert_replay(lambda: game(**change), path)
    assert failure.value.step == step
    assert_replay(lambda: game(**change), path, check=False)


class Tally(Processor):
    transient = ("noise",)

    def __init__(self, worth):
        self.worth, self.points, self.noise = lambda: worth, 0, object()

    def process(self, dt):
        self.points += self.worth() * self.world.input.pressed("space")
        self.noise = Random().random()


@pytest.mark.parametrize("where", ["processor", "world"])
def test_a_score_outside_any_component_is_compared_too(path, where):
    def score(world, dt):
        world.score += world.worth() * world.input.pressed("space")

    def build(worth=1):
        world = game()
        world.score, world.worth = 0, lambda: worth
        world.add_processor(Tally(worth) if where == "processor" else score)
        return world

    record(path, build())
    assert_replay(build, path)
    with pytest.raises(DivergenceError, match=r"at step 63 .* attributes$"):
        assert_replay(lambda: build(worth=2), path)


def test_a_look_that_the_game_holds_on_to_is_not_compared(path):
    def build(color):
        world = game()
        world.lamp = world.get(world.spawn(Look(color=color)), Look)
        world.spawn(Score([world.lamp, world.camera]))
        world.camera.background = color
        return world

    with build("red") as world, world.record_input(path):
        world.step()
    assert_replay(lambda: build("blue"), path)


def test_a_divergence_names_the_release_that_recorded_if_that_is_another(path):
    record(path, game())
    with doctored(path, "replay") as (document, _):
        document["release"] = "0.0.7"
    assert_replay(game, path)
    with pytest.raises(DivergenceError, match=r"stunecs '0\.0\.7'.*`stunecs rerecord "):
        assert_replay(lambda: game(push=6), path)


@pytest.mark.parametrize("seed", [0, None])
def test_rerecording_keeps_the_input_and_takes_new_checksums(path, seed):
    record(path, game(seed=seed))
    changed, before = partial(game, seed=seed, push=6), container.read("replay", path)[0]
    assert rerecord(changed, path, path) == before["steps"]
    assert_replay(changed, path)
    assert container.read("replay", path)[0] == before
    with pytest.raises(DivergenceError):
        assert_replay(partial(game, seed=seed), path)


def test_rerecording_writes_nothing_unless_all_the_input_is_played(path):
    def short():
        world = game()
        world.after(0.1, lambda world: setattr(world, "enabled", False))
        return world

    record(path, game())
    before = path.read_bytes()
    with pytest.raises(StateError, match="stops after 6 of the 64 steps"):
        rerecord(short, path, path)
    with pytest.raises(AssertionError, match="the bug"):
        rerecord(partial(game, brittle=True), path, path)
    assert path.read_bytes() == before


def test_rerecording_keeps_a_crash(path):
    brittle = partial(game, brittle=True)
    with pytest.raises(AssertionError, match="the bug"):
        record(path, brittle())
    rerecord(brittle, path, path)
    with pytest.raises(AssertionError, match="the bug"):
        assert_replay(brittle, path)


def test_a_crash_is_recorded_and_happens_again_until_it_is_fixed(path):
    with pytest.raises(AssertionError, match="the bug"):
        record(path, game(brittle=True))
    with pytest.raises(AssertionError, match="the bug"):
        assert_replay(lambda: game(brittle=True), path)
    assert_replay(game, path)


def test_a_recording_follows_a_restore(path):
    with game() as world, world.record_input(path):
        with pytest.raises(StateError, match="already"), world.record_input(path):
            pass
        hold(world, "right", seconds=0.1)
        snapshot = world.snapshot()
        hold(world, "space", seconds=1)
        world.restore(snapshot)
        hold(world, "right", seconds=0.2)
        expected = repr(world.query(Position)), world.time
    with replay(game, path) as world:
        assert (repr(world.query(Position)), world.time) == expected


def test_a_game_that_rewinds_itself_replays(path):
    def build():
        world = game()
        world.add_processor(lambda world, dt: world.input.pressed("space") and world.restore(start))
        start = world.snapshot()
        return world

    expected = record(path, build())
    with replay(build, path) as world:
        assert world.time == expected[1] == 0.1


def test_a_bad_recording_is_refused(path):
    with pytest.raises(SaveError, match="folder"), game().record_input(path / "deeper"):
        pass
    record(path, game())
    dice, refusals = Random(0), 0
    for _ in range(150):
        with doctored(path, "replay", to=path.with_name("spoilt")) as (document, _):
            node, key = dice.choice(list(places(document)))
            node[key] = dice.choice([None, -1, 0, 2**62, 0.5, "x", [], {}, [["x", 1]]])
        try:
            with suppress(DivergenceError):
                replay(game, path.with_name("spoilt")).close()
        except SaveError:
            refusals += 1
    assert refusals > 75


KEYS = ["left", "right", "up", "down", "space", "mouse_left", "mouse_left", "enter", "1", "2"]


def mash(world, start, stop):
    for step in range(start, stop):
        dice, controls = Random(step), world.input
        if dice.random() < 0.3:
            controls.press(dice.choice(KEYS), dice.choice((0, 1)))
        if dice.random() < 0.2:
            controls.move_mouse((dice.uniform(-400, 400), dice.uniform(-250, 250)), on_screen=True)
        if step == start + 20:
            controls.tap("enter")
        world.step()


def seen(world):
    bodies = world.arrays(Position)
    return bodies.position.tobytes() if len(bodies) > 2000 else state_of(world)


@pytest.mark.parametrize("name", catalogue.games())
def test_every_game_replays_rewinds_and_loads_bit_for_bit(name, path):
    build, saved = catalogue.builder(name), path.with_name("save")
    with build() as world:
        half = 5 if len(world.arrays(Position)) > 2000 else 100
        with world.record_input(path):
            mash(world, 0, half)
            snapshot = world.snapshot()
            world.save(saved)
            mash(world, half, 2 * half)
        expected = seen(world)
        world.restore(snapshot)
        mash(world, half, 2 * half)
        assert seen(world) == expected
    with replay(build, path) as world:
        assert seen(world) == expected
    with build() as world:
        world.load(saved)
        mash(world, half, 2 * half)
        assert seen(world) == expected


def test_the_command_records_and_replays_headless(path, capsys):
    assert main(["play", "lander", "--headless", "--seconds", "1", "--record", str(path)]) == 0
    recorded = capsys.readouterr().out
    assert main(["play", "lander", "--headless", "--replay", str(path)]) == 0
    assert capsys.readouterr().out == recorded
    assert main(["play", "spring", "--headless", "--replay", str(path)]) == 1
    assert "diverges before its first step" in capsys.readouterr().err


WALKER = """
    from stunecs import Position, Velocity, World, run

    def steer(world, dt):
        world.get(1, Velocity).x = world.input.axis("horizontal")
        if world.get(1, Position).x > 1.5:
            world.quit()
            print(world.time, world.get(1, Position).x, flush=True)

    def build():
        world = World(seed=None)
        world.spawn(Position(0, world.random.random()), Velocity())
        world.add_processor(steer)
        return world

    run(build, {}="walk.replay")
"""


def test_what_is_played_in_a_window_replays_in_one(play):
    player = play(WALKER.format("record"))
    player.xdotool("key", "r")
    player.xdotool("keydown", "Right")
    try:
        ending = player.line()
    finally:
        player.xdotool("keyup", "Right")
    assert player.exit_status() == 0
    player = play(WALKER.format("replay"))
    assert (player.line(), player.exit_status()) == (ending, 0)
