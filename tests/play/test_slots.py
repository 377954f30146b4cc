"""Save slots, and what forks and replays may do with them and with settings."""

import os
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path

import esper
import pytest

from stunecs import (
    DivergenceError,
    InvalidTypeError,
    InvalidValueError,
    NotFoundError,
    Resource,
    SaveError,
    Settings,
    World,
    replay,
)
from stunecs.games import dungeon
from stunecs.games.dungeon.hero import Quest
from stunecs.history.atomic_write import replacing
from stunecs.play.replays import Player, rerecord
from stunecs.testing import click_on


class Purse(Resource):
    def __init__(self, world):
        self.coins, self.best, self.seen = 0, 0, []


def build():
    world = World()
    Settings(world, "miner", runs=0, log=[]).keep(Purse.of(world), "best")
    return world


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("STUNECS_DATA", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)


def files():
    paths = (path for path in Path().rglob("*") if path.is_file() and path.suffix != ".replay")
    return {path: path.read_bytes() for path in paths}


def test_slots_are_listed_with_their_times_loaded_and_deleted():
    with build() as world:
        slots = Settings.of(world).slots
        assert (dict(slots), "one" in slots) == ({}, False)
        for coins, name in enumerate(["one", "two", "three", "one"]):
            Purse.of(world).coins = coins
            slots.save(name)
    with build() as world:
        slots = Settings.of(world).slots
        assert [*slots] == ["one", "three", "two"]
        assert abs(slots["two"] - datetime.now()) < timedelta(minutes=5)
        assert (slots.folder / "two.save").parents[1] == Settings.of(world).path.parent
        slots.load("three")
        assert Purse.of(world).coins == 2
        del slots["three"]
        assert [*slots] == ["one", "two"]
        with pytest.raises(NotFoundError, match="'tow'"):
            del slots["tow"]
        with pytest.raises(SaveError, match="no slot 'three'") as refusal:
            slots.load("three")
        assert isinstance(refusal.value, FileNotFoundError)


def test_any_text_names_a_slot_on_every_system(world):
    names = ["../up", "a/b\\c", "12:30?", "CON", "nul.txt", ".hidden", " x.", "100%25", "游戏" * 25]
    slots = Settings(world, "miner").slots
    for name in names:
        slots.save(name)
    assert sorted(slots) == sorted(names)
    written = [path.name for path in slots.folder.glob("*.save")]
    assert len(written) == len(names)
    assert not any(
        set(name) & set("/\\:?") or name.split(".")[0] in ("CON", "nul") for name in written
    )
    for spelling in ("Zo\u00eb", "ZOE\u0308"):
        slots.save(spelling)
    assert (len(slots), next(iter(slots))) == (len(names) + 1, "Zo\u00eb")
    for bad in ("", "x" * 51, "\ud800"):
        with pytest.raises(InvalidValueError, match="1 to 50"):
            slots.save(bad)
    with pytest.raises(InvalidTypeError, match="text"):
        slots.save(1)


def save_elsewhere(coins):
    program = f"""from stunecs import *
world = World(); world.coins = {coins}; Settings(world, "miner").slots.save("auto")"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_saving_over_what_another_copy_has_saved_keeps_that(world):
    world.coins, slots = 42, Settings(world, "miner").slots
    slots.save("auto")
    slots.save("auto")
    save_elsewhere(47)
    assert [*slots] == ["auto"]
    slots.save("auto")
    for name, coins in [("auto (other copy)", 47), ("auto", 42)]:
        slots.load(name)
        assert world.coins == coins
    del slots["auto (other copy)"]
    save_elsewhere(50)
    slots.load("auto")
    slots.save("auto")
    assert ([*slots], world.coins) == (["auto"], 50)


PLAYERS = []
"""The player's own world, as a game may hold it in a global."""


def write_everything(world, *_):
    for target in (world, *PLAYERS):
        settings = Settings.of(target)
        settings["runs"] += 1
        settings["log"].append("played")
        Purse.of(target).best += 10
        settings.slots.save("auto")
        if "old" in settings.slots:
            del settings.slots["old"]
        target.save("auto.save")
    Settings(world, "another", runs=0)["runs"] += 1
    Settings(world, "miner", runs=0, log=[])["runs"] += 1
    with build() as helper:
        Settings.of(helper)["runs"] += 1
    world.load("auto.save")
    Settings.of(world).slots.load("auto")


@pytest.fixture
def player(monkeypatch):
    with build() as world:
        Settings.of(world).slots.save("old")
        Settings.of(world)["runs"] = 1
        world.save("auto.save")
        monkeypatch.setattr(sys.modules[__name__], "PLAYERS", [world])
        yield world


def by_a_timer(fork):
    fork.after(0, write_everything)
    fork.step()


def by_plain_esper(fork):
    fork.after(0, write_everything)
    fork.activate()
    esper.process(fork.dt)


def by_a_scene(fork):
    fork.scenes.switch(write_everything)


def by_a_fork_of_it(fork):
    with fork.fork() as second:
        by_a_timer(second)
    assert Settings.of(fork)["runs"] == 1


@pytest.mark.parametrize("route", [by_a_timer, by_plain_esper, by_a_scene, by_a_fork_of_it])
def test_a_fork_writes_none_of_the_players_files(player, route):
    before = files()
    with player.fork() as fork:
        route(fork)
        assert Settings.of(fork).path is Settings.of(fork).slots.folder is None
        if route is not by_a_fork_of_it:
            assert (Settings.of(fork)["runs"], [*Settings.of(fork).slots]) == (4, ["auto"])
    if route in (by_a_timer, by_a_fork_of_it):
        assert Purse.of(player).best == 0
        player.step()
    assert files() == before


def test_a_fork_reads_the_players_slots_and_saves_to_the_disk_if_asked_from_outside(player):
    with player.fork() as fork:
        Settings.of(fork).slots.load("old")
        fork.save("fork.save")
        fork.save(Settings.of(player).slots.folder / "new.save")
    assert Path("fork.save").exists()
    assert [*Settings.of(player).slots] == ["old"]


def busy():
    world = build()
    world.every(0.05, write_everything)
    write_everything(world)
    return world


def test_a_replay_writes_none_of_the_players_files(player):
    PLAYERS.clear()
    with busy() as world, world.record_input("a.replay"):
        world.run(seconds=0.2)
        runs = Settings.of(world)["runs"]
    before = files()
    with replay(busy, "a.replay") as world:
        assert Settings.of(world)["runs"] == runs - 1  # its last helper world has only a copy
    rerecord(busy, "a.replay", "b.replay")
    replay(busy, "b.replay").close()
    assert files() == before


def test_a_world_that_is_given_a_replay_after_it_was_built_writes_nothing():
    def game():
        (world := build()).after(0, write_everything)
        return world

    with game() as world, world.record_input("a.replay"):
        world.step()
    before = files()
    with game() as world:
        Player("a.replay").attach(world)
        world.step()
    assert files() == before


def read_files(world, dt):
    purse, settings = Purse.of(world), Settings.of(world)
    purse.coins += 1 + settings["runs"]
    if world.input.pressed("s"):
        purse.seen.append([*settings.slots])
        settings.slots.save("quick")
        purse.seen.append([*settings.slots, str(settings.slots["quick"])])
    if world.input.pressed("l"):
        settings.slots.load("quick")
    purse.best = max(purse.best, purse.coins)


def reader():
    world = build()
    world.add_processor(read_files)
    if "quick" in Settings.of(world).slots:
        Settings.of(world).slots.load("quick")
    return world


def play(world, keys):
    for key in keys:
        world.input.tap(key)
        world.step()


def test_a_replay_holds_what_the_game_read_from_slots_and_settings(tmp_path, monkeypatch):
    with reader() as world:
        play(world, "xxs")
    with reader() as world, world.record_input("a.replay"):
        play(world, "xlxsxl")
        with reader() as other:
            Settings.of(other)["runs"] = 100
            play(other, "xs")
        play(world, "xlx")
        recorded = dict(vars(Purse.of(world)))
    monkeypatch.setenv("STUNECS_DATA", str(tmp_path / "another machine"))
    with replay(reader, "a.replay") as world:
        assert vars(Purse.of(world)) == recorded
    assert not (tmp_path / "another machine").exists()


def test_rewinding_spoils_neither_a_recording_nor_its_replay():
    with reader() as world, world.record_input("a.replay"):
        play(world, "x")
        snapshot = world.snapshot()
        play(world, "xxsxxx")
        world.restore(snapshot)
        play(world, "xlx")
        recorded = dict(vars(Purse.of(world)))
    player = Player("a.replay")
    with player.build(reader) as world:
        snapshot = world.snapshot()
        for _ in range(2):
            world.restore(snapshot)
            for _ in range(player.steps):
                world.step()
            assert vars(Purse.of(world)) == recorded


class Score(Resource):
    points = 0


def scorer(gain):
    def earn(world, dt):
        if gain and world.input.held("up"):
            Score.of(world).points += gain

    (world := World()).add_processor(earn)
    return world


@pytest.mark.parametrize("gain", [-5, 0])
def test_a_replay_checks_resources(gain):
    with scorer(1) as world, world.record_input("a.replay"):
        play(world, ["x", "x", "up"])
    replay(lambda: scorer(1), "a.replay").close()
    with pytest.raises(DivergenceError, match=r"step 3 .* the resource Score"):
        replay(lambda: scorer(gain), "a.replay")


def test_a_resource_that_was_only_looked_at_spoils_no_replay():
    def watched():
        Score.of(world := scorer(1))
        return world

    for recorded, replayed in [(watched, lambda: scorer(1)), (lambda: scorer(1), watched)]:
        with recorded() as world, world.record_input("a.replay"):
            play(world, ["x", "up"])
        with replay(replayed, "a.replay") as world:
            assert Score.of(world).points == 1


def test_drafts_of_a_killed_program_are_cleared_and_live_ones_are_not(player):
    folder = Settings.of(player).slots.folder
    drafts = [one / ".stunecs-0123456789ab.part" for one in (folder, folder.parent, Path())]
    for draft in drafts:
        draft.write_bytes(b"half")
        os.utime(draft, (0, 0))
    with replacing(folder / "slow.save") as slow:
        build().close()
        player.save("auto.save")
        slow.write(b"whole")
    assert not any(draft.exists() for draft in drafts)
    assert (folder / "slow.save").read_bytes() == b"whole"


def test_the_dungeon_goes_on_from_its_slot():
    with dungeon.build() as world:
        click_on(world, "Play")
        world.run(seconds=1.5)
        while len(world.scenes.stack) > 1:
            click_on(world, "Next")
            world.run(seconds=0.1)
        Quest.of(world).slain = 17
        play(world, ["x", "escape", "x"])
        click_on(world, "Save")
    with dungeon.build() as world:
        click_on(world, "Continue")
        click_on(world, "Resume")
        world.run(seconds=0.1)
        assert (Quest.of(world).slain, world.scenes.stack) == (17, (dungeon.explore,))
