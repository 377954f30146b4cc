import gc
import sys
from functools import partial

import esper
import pytest

from stunecs import (
    Component,
    DivergenceError,
    InvalidValueError,
    Mass,
    Playback,
    Position,
    Processor,
    SaveError,
    StateError,
    World,
)


class Ghost(Component):
    pass


def fly(world, dt):
    for ship, _ in world.query(Mass):
        world.apply_force(ship, (world.random.random(), 20 * world.input.held("up")))


def build():
    world = World(seed=None)
    world.spawn(Mass(1))
    world.add_processor(fly)
    return world


class Haunt(Processor):
    def __init__(self, playback):
        self.playback = playback

    def process(self, dt):
        for _, (_, position) in esper.get_components(Ghost, Position):
            position.set(self.playback.world.single(Position))


def haunted(path):
    world = build()
    world.spawn(Ghost(), Position())
    world.add_processor(playback := Playback(build, path))
    world.add_processor(Haunt(playback))
    return world


def ghost_of(world):
    return tuple(world.query(Ghost, Position)[0][1][1])


@pytest.fixture
def flight(tmp_path):
    """A replay, and where the ship was after each of its 300 steps."""
    places = [(0, 0)]
    with build() as world, world.record_input(path := tmp_path / "flight.replay"):
        for step in range(300):
            (world.input.press if step % 50 < 30 else world.input.release)("up")
            world.step()
            places.append(tuple(world.single(Position)))
    return path, places


def test_it_plays_a_step_at_a_time_and_rests_at_the_end(flight):
    path, places = flight
    with Playback(build, path) as playback:
        seen = [tuple(playback.world.single(Position))]
        while not playback.finished:
            playback.step()
            seen.append(tuple(playback.world.single(Position)))
        playback.step()
        assert (seen, playback.steps_played, playback.steps) == (places, 300, 300)
        for step in (7, 250, 121, 0, 300):
            playback.seek(step)
            assert tuple(playback.world.single(Position)) == places[step]
    with pytest.raises(StateError, match="closed"):
        playback.step()


@pytest.mark.filterwarnings("error")
def test_a_ghost_is_rewound_forked_and_saved_with_its_game(flight, tmp_path):
    path, places = flight
    with haunted(path) as world:
        world.run(seconds=1)
        state = world.snapshot()
        world.save(tmp_path / "race.save")
        with world.fork(*world.processors) as fork:
            fork.run(seconds=3)
            assert ghost_of(fork) == places[240]
        world.step()
        assert ghost_of(world) == places[61]
        world.run(seconds=2)
        world.restore(state)
        world.step()
        assert ghost_of(world) == places[61]
    for other in (haunted(path), World()):
        with other:
            other.load(tmp_path / "race.save")
            other.step()
            assert ghost_of(other) == places[61]


def test_a_game_with_a_ghost_can_itself_be_recorded_over_the_same_file(flight):
    path, places = flight
    with haunted(path) as world, world.record_input(path):
        world.run(seconds=1)
        assert ghost_of(world) == places[60]


def test_one_that_nothing_holds_closes_its_world(flight):
    before = len(esper.list_worlds())
    Playback(build, flight[0]).step()
    gc.collect()
    assert len(esper.list_worlds()) <= before


def test_slips_are_named(flight, tmp_path):
    def heavier():
        world = build()
        world.gravity = (0, -1)
        return world

    with pytest.raises(SaveError, match=r"none\.replay"):
        Playback(build, tmp_path / "none.replay")
    with Playback(heavier, flight[0]) as playback:
        with pytest.raises(InvalidValueError, match="from 0 to 300"):
            playback.seek(301)
        with pytest.raises(DivergenceError, match="step 1 "):
            playback.step()
        assert (playback.steps_played, playback.world.time) == (0, 0)


@pytest.mark.parametrize("folder", ["", "assets"])
def test_a_replay_that_comes_with_the_game_is_found_from_any_folder(
    flight, tmp_path, monkeypatch, folder
):
    (home := tmp_path / "game" / folder).mkdir(parents=True)
    flight[0].rename(home / "best.replay")
    monkeypatch.setattr(sys.modules[__name__], "__file__", str(tmp_path / "game" / "game.py"))
    monkeypatch.chdir(tmp_path)
    with Playback(partial(build), "best.replay") as playback:
        playback.seek(40)
        assert tuple(playback.world.single(Position)) == flight[1][40]
    (tmp_path / "best.replay").write_text("The working folder comes first.", "utf-8")
    with pytest.raises(SaveError):
        Playback(build, "best.replay")


@pytest.mark.parametrize("delay", [None, 0.1])
def test_a_ghost_that_makes_its_own_ghost_is_refused(flight, delay):
    def haunt(world):
        world.add_processor(Playback(endless, flight[0], check=False))

    def endless():
        world = build()
        world.after(delay, haunt) if delay else haunt(world)
        return world

    with pytest.raises(StateError, match="with no ghost"), endless() as world:
        world.run(seconds=1)
    Playback(build, flight[0]).close()
