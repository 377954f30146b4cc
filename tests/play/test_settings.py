import errno
import json
import math
import os
import subprocess
import sys
from collections import Counter
from enum import Enum
from pathlib import Path

import esper
import numpy as np
import pytest

from stunecs import (
    InvalidTypeError,
    InvalidValueError,
    KeyBinding,
    NotFoundError,
    Resource,
    SaveError,
    Settings,
    Stage,
    Vec2,
    Velocity,
    World,
    replay,
)
from stunecs.play.storage.merging import merged
from stunecs.play.storage.settings_file import SettingsFile
from stunecs.play.storage.values import is_like
from stunecs.testing import click_on, hold
from stunecs.view.fixed_timestep import FixedTimestep


def build():
    world = World()
    world.input.bind("jump", "space")
    settings = Settings(world, "hopper", best=0, name="")
    settings.keep(world.audio, "volume")
    settings.keep(world.input, "bindings")
    world.spawn(Velocity(settings["best"], 0))
    world.add_processor(hop)
    return world


def hop(world, dt):
    if world.input.pressed("jump"):
        world.single(Velocity).y += 1
        Settings.of(world)["best"] += 1


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("STUNECS_DATA", str(tmp_path))
    (tmp_path / "hopper").mkdir()
    return tmp_path / "hopper" / "settings.json"


@pytest.mark.parametrize("again", range(2))
def test_they_outlast_a_run_but_not_a_test(again):
    with build() as world:
        assert Settings.of(world)["best"] == 0
        Settings.of(world).update(best=7, name='Zoë "\n\ud800')
        world.audio.volume = 0.5
        world.input.bind("jump", "j")
        world.step()
    with build() as world:
        assert (Settings.of(world)["best"], Settings.of(world)["name"]) == (7, 'Zoë "\n\ud800')
        assert (world.audio.volume, world.input.bindings["actions"]["jump"]) == (0.5, ["j"])
        assert "stunecs-" in str(Settings.of(world).path)


def test_going_back_leaves_them_and_a_fork_writes_nothing(file, tmp_path):
    with build() as world:
        snapshot = world.snapshot()
        world.save(tmp_path / "save")
        world.audio.volume = 0.25
        world.input.tap("jump")
        world.step()
        for go_back in (lambda: world.restore(snapshot), lambda: world.load(tmp_path / "save")):
            go_back()
            world.step()
            assert (Settings.of(world)["best"], world.audio.volume) == (1, 0.25)
        with world.fork(hop) as fork:
            fork.input.tap("jump")
            fork.step()
            assert Settings.of(fork)["best"] == 2
        assert Settings.of(world)["best"] == json.loads(file.read_bytes())["best"] == 1


def test_a_replay_has_the_settings_of_its_day_and_writes_none(file, tmp_path):
    file.write_text('{"best": 3, "Input.bindings": {"actions": {"jump": ["j"]}, "axes": {}}}')
    with build() as world, world.record_input(tmp_path / "replay"):
        world.input.tap("j")
        world.run(seconds=0.1)
    file.write_text("{}")
    with replay(build, tmp_path / "replay") as world:
        assert (world.single(Velocity), file.read_text()) == ((3, 1), "{}")


@pytest.mark.parametrize(
    "damage",
    [
        b"",
        b'{"best": 3',
        b"[1]",
        b"\xff\x00\xfe",
        b"[" * 10**5,
        b'{"best": NaN}',
        b'{"best": "x"}',
        b'{"Audio.volume": 7}',
        b'{"Input.bindings": {"actions": 1}}',
    ],
    ids=range(9),
)
def test_a_damaged_file_is_set_aside_with_a_warning(file, damage):
    for number in (1, 2):
        file.write_bytes(damage)
        with pytest.warns(UserWarning, match="damaged"), build() as world:
            Settings.of(world)["best"] += 1
        assert file.with_name(f"settings.damaged-{number}.json").read_bytes() == damage
        assert json.loads(file.read_bytes()) == {"best": 1}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_edited_file_is_read_and_what_the_game_does_not_know_is_kept(file, encoding):
    file.write_text('{\r\n "name": "Zoë", "newer": [1]}', encoding)
    with build() as first, build() as second:
        Settings.of(first)["best"] = 2
        assert Settings.of(second)["name"] == "Zoë"
        Settings.of(second)["name"] = "Al"
    assert json.loads(file.read_bytes()) == {"name": "Al", "newer": [1], "best": 2}


def test_slips_are_named(world):
    with pytest.raises(NotFoundError, match="no settings"):
        Settings.of(world)
    with pytest.raises(InvalidValueError, match="folder"):
        Settings(world, "../up")
    settings = Settings(world, "hopper", best=0)
    with pytest.raises(NotFoundError, match="best"):
        settings["bets"] = 1
    for bad in ("many", {1, 2}):
        with pytest.raises(InvalidTypeError, match="best"):
            settings["best"] = bad
    assert dict(settings) == {"best": 0}


class Progress(Resource):
    def __init__(self, world):
        self.best, self.unlocked, self.stars = 0, [1], {"meadow": 0, "cave": 0}


def adventure():
    world = World()
    Settings(world, "hopper", names=[]).keep(Progress.of(world), "best", "unlocked", "stars")
    return world


def on_disk(file):
    return json.loads(file.read_bytes())


def test_changes_in_place_are_stored(file):
    with adventure() as world:
        names = Settings.of(world)["names"]
        for name in ("Al", "Bo"):
            names.append(name)
            Progress.of(world).unlocked.append(len(names) + 1)
            world.step()
            assert on_disk(file) == {
                "names": names,
                "Progress.unlocked": [1, 2, 3][: len(names) + 1],
            }
        Progress.of(world).stars["cave"] = 2
        Settings.of(world)["names"] = ["Cy"]
        names.append("of the old list")
    with adventure() as world:
        assert Progress.of(world).stars == {"meadow": 0, "cave": 2}
        assert Settings.of(world)["names"] == ["Cy"]


def earn(world, *_):
    Progress.of(world).best = 70


def end_the_game(world):
    world.after(0.1, lambda world: (earn(world), setattr(world, "enabled", False)))
    world.run(seconds=1)


def crash(world):
    world.after(0, lambda world: (earn(world), 1 / 0))
    with pytest.raises(ZeroDivisionError):
        world.step()


def pause(world):
    (timestep := FixedTimestep(world)).toggle_pause()
    earn(world)
    timestep.advance(0.1)


def disable(world):
    world.enabled = False
    earn(world)
    world.step()


def after_a_restore(world):
    world.restore(world.snapshot())
    earn(world)
    world.step()


def before_a_restore(world):
    snapshot = world.snapshot()
    world.after(0, lambda world: (earn(world), world.restore(snapshot)))
    world.step()
    assert Progress.of(world).best == 70


def after_a_refused_load(world):
    with pytest.raises(SaveError):
        world.load(__file__)
    earn(world)
    world.step()


def under_plain_esper(world):
    world.after(0, earn)
    esper.process(world.dt)


def close(world):
    earn(world)
    world.close()


def keep_again(world):
    earn(world)
    Settings(world, "hopper").keep(Progress.of(world), "best")
    world.step()


@pytest.mark.parametrize(
    "play",
    [
        *(end_the_game, crash, pause, disable, after_a_restore, before_a_restore),
        *(after_a_refused_load, under_plain_esper, close, keep_again),
    ],
)
def test_a_kept_value_is_stored_whenever_it_changes(file, play):
    with adventure() as world:
        play(world)
        assert on_disk(file) == {"Progress.best": 70}


def test_a_change_just_before_the_program_ends_is_stored(file):
    program = "from stunecs import *; Settings(World(), 'hopper', names=[])['names'].append('Al')"
    subprocess.run([sys.executable, "-c", program], check=True)
    assert on_disk(file) == {"names": ["Al"]}


def test_going_back_leaves_a_list_that_the_world_holds(file, tmp_path):
    with adventure() as world:
        world.names, unlocked = Settings.of(world)["names"], Progress.of(world).unlocked
        snapshot = world.snapshot()
        world.names.append("Al")
        unlocked.append(2)
        world.restore(snapshot)
        assert (world.names, unlocked) == (["Al"], [1, 2])
        assert Progress.of(world).unlocked is unlocked


def test_a_write_that_fails_is_made_up_for(file, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with adventure() as world:
        with monkeypatch.context() as patch, pytest.warns(UserWarning, match="No space") as said:  # noqa: PT031
            patch.setattr(os, "fsync", full)
            Settings.of(world)["names"] = ["Al"]
            earn(world)
            world.run(seconds=0.1)
        assert (len(said), file.exists(), Settings.of(world)["names"]) == (1, False, ["Al"])
        world.step()
        assert on_disk(file) == {"names": ["Al"], "Progress.best": 70}


def test_a_file_that_cannot_be_read_for_a_while_is_not_overwritten(file, monkeypatch):
    def denied(*_):
        raise PermissionError(errno.EACCES, "in use")

    file.write_text('{"Progress.best": 500, "names": ["Al"]}')
    with monkeypatch.context() as patch, pytest.warns(UserWarning, match="in use"):  # noqa: PT031
        patch.setattr(SettingsFile, "read", denied)
        earn(world := adventure())
        Settings.of(world)["names"].append("Bo")
        world.step()
    with world:
        world.step()
        assert on_disk(file) == {"Progress.best": 500, "names": ["Al", "Bo"]}
        assert Progress.of(world).best == 500


VALUES = [
    *(True, 1, 1.0, -0.0, math.inf, 10**30, "", "stunecs:set", [], (), (1, (2, [3])), Vec2(1, 2)),
    *({1, "a", (2, 3)}, frozenset("b"), {1: "a", "1": "b", (0, 1): None, None: 2.5}),
    *({"stunecs:set": [1]}, {"stunecs:changes": True}, {"b": {"z": 1, "y": 2}, "a": 2}),
    *(np.arange(6, dtype=np.int16).reshape(2, 3), np.zeros((0, 2)), np.array([math.inf])),
]


def spelt(value):
    return repr(sorted(map(repr, value)) if type(value) is set else value), type(value)


@pytest.mark.parametrize("value", VALUES, ids=range(len(VALUES)))
def test_a_value_comes_back_as_it_went_in(value):
    others = [one for one in VALUES if one is not value and is_like(value, one)]
    defaults = {f"key{n}": one for n, one in enumerate([None, {"a": 1, "b": {"y": 2}}, *others])}
    defaults = {key: one for key, one in defaults.items() if is_like(value, one)}
    with World() as world:
        Settings(world, "hopper", **defaults).update(dict.fromkeys(defaults, value))
    with World() as world:
        for back in Settings(world, "hopper", **defaults).values():
            assert spelt(back) == spelt(value)


@pytest.mark.parametrize(
    "value", [math.nan, [b"x"], Counter(), {"a": Stage.LATE}, 1j, np.array(["a"]), {Path(): 1}]
)
def test_any_other_is_refused_by_name_and_costs_no_other_change(file, value):
    with adventure() as world:
        with pytest.raises(InvalidTypeError, match="names"):
            Settings.of(world)["names"] = [value]
        Progress.of(world).unlocked.append(value)
        earn(world)
        with pytest.raises(InvalidTypeError, match=r"Progress\.unlocked"):
            world.step()
        assert (Progress.of(world).unlocked, on_disk(file)) == ([1], {"Progress.best": 70})
        world.step()


def test_a_value_that_is_too_large_or_holds_itself_is_refused(world):
    settings, endless = Settings(world, "hopper", names=[]), []
    endless.append(endless)
    with pytest.raises(InvalidValueError, match="names is too large"):
        settings["names"] = ["x" * 10**7]
    with pytest.raises(InvalidTypeError, match="names"):
        settings["names"] = endless
    assert settings["names"] == []


def test_two_copies_see_and_keep_each_others_changes(file):
    with adventure() as one, adventure() as two:
        for world, score, level, place in [(one, 500, 2, "meadow"), (two, 120, 3, "cave")]:
            progress = Progress.of(world)
            progress.best = max(progress.best, score)
            progress.unlocked.append(level)
            progress.stars[place] = level
        for world in (one, two, one, two):
            world.step()
        for progress in map(Progress.of, (one, two)):
            assert (progress.best, progress.unlocked) == (500, [1, 2, 3])
            assert progress.stars == {"meadow": 2, "cave": 3}
        Settings.of(one)["names"].append("Al")
        Settings.of(two)["names"].append("Bo")
        assert Settings.of(one)["names"] == ["Al", "Bo"]


def test_an_assignment_is_made_to_what_the_other_copy_has_stored():
    with World() as first, World() as second:
        one, two = (Settings(world, "hopper", best=0, volume=1.0) for world in (first, second))
        for settings, score, volume in [(one, 500, 0.25), (two, 120, 0.5)]:
            settings["best"] = max(settings["best"], score)
            settings["volume"] = volume
        assert dict(one) == dict(two) == {"best": 500, "volume": 0.5}


@pytest.mark.parametrize(("score", "best"), [(0, 500), (120, 500), (900, 900)])
def test_another_program_may_write_between_a_read_and_its_assignment(world, file, score, best):
    settings = Settings(world, "hopper", best=0)
    record = max(settings["best"], score)
    file.write_text('{"best": 500}')
    settings["best"] = record
    assert settings["best"] == on_disk(file)["best"] == best


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "both"),
    [
        (10, 20, 50, 50),
        (math.inf, 31.0, 29.5, 29.5),
        (0.5, 0.75, 0.25, 0.75),
        ("a", "b", "c", "b"),
        ([1, 2], [1, 2, 3], [2], [2, 3]),
        ([1], [1, 2], [1, 2, 3], [1, 2, 3]),
        ([0, 0, 0], [5, 0, 1], [0, 7, 2], [5, 7, 2]),
        ([("a", 1)], [("b", 2)], [("c", 3)], [("c", 3), ("b", 2)]),
        ({1, 2}, {1, 2, 3}, {2, 4}, {2, 3, 4}),
        ({"a": 1, "b": 1}, {"b": 1, "c": 1}, {"a": 1, "b": 2}, {"b": 2, "c": 1}),
        ({"a": 1}, {}, {"a": 2}, {"a": 2}),
    ],
)
def test_changes_made_at_once_are_merged(base, mine, theirs, both):
    assert merged(base, mine, theirs) == both


def test_two_objects_of_one_world_both_store_what_they_keep(world, file):
    Settings(world, "hopper").keep(world.audio, "volume")
    Settings(world, "hopper", name="").keep(Progress.of(world), "best")
    world.audio.volume = 0.5
    earn(world)
    world.step()
    assert on_disk(file) == {"Audio.volume": 0.5, "Progress.best": 70}
    assert [*Settings.of(world)] == ["name", "Progress.best"]


def test_only_what_was_changed_is_stored_so_later_defaults_arrive():
    with World() as world:
        settings = Settings(world, "hopper", lives=3, speed=1, rules={"a": 1, "b": 1, "c": 1})
        settings.update(lives=5, speed=2)
        settings["speed"] = 1
        settings["rules"]["a"] = 9
        del settings["rules"]["b"]
    with World() as world:
        settings = Settings(world, "hopper", lives=4, speed=7, rules=dict.fromkeys("abcd", 2))
        assert dict(settings) == {"lives": 5, "speed": 7, "rules": {"a": 9, "c": 2, "d": 2}}
        del settings["lives"]
        assert settings["lives"] == 4


def bind_keys(world, *fire):
    world.input.bind("jump", "space")
    world.input.bind("fire", *fire)
    world.input.bind_axis("zoom", "minus", fire)


@pytest.mark.parametrize("when", ["before keep", "after keep", "in a scene"])
def test_the_players_key_stands_and_the_games_other_keys_follow_its_releases(when):
    def release(*fire):
        world = World()
        if when == "before keep":
            bind_keys(world, *fire)
        Settings(world, "hopper").keep(world.input, "bindings")
        if when == "after keep":
            bind_keys(world, *fire)
        world.step()
        world.scenes.switch(bind_keys if when == "in a scene" else lambda *_: None, *fire)
        return world

    with release("x") as world:
        world.spawn(KeyBinding("Jump", "jump"))
        click_on(world, "Jump")
        hold(world, "z", seconds=0.05)
    with release("x", "pad_x") as world:
        world.scenes.restart()
        assert world.input.bindings["actions"] == {"jump": ["z"], "fire": ["x", "pad_x"]}
        assert world.input.bindings["axes"]["zoom"] == [["minus"], ["x", "pad_x"]]


@pytest.mark.parametrize("is_kept", [False, True])
def test_an_older_save_leaves_a_newer_action(tmp_path, is_kept):
    with World() as old:
        old.input.bind("jump", "space")
        old.save(tmp_path / "save")
    with World() as new:
        bind_keys(new, "x")
        if is_kept:
            Settings(new, "hopper").keep(new.input, "bindings")
        new.load(tmp_path / "save")
        new.input.press("x")
        new.step()
        assert (new.input.held("fire"), new.input.axis("zoom")) == (True, 1)


def test_a_file_that_is_damaged_in_play_is_written_again(file):
    with adventure() as world:
        earn(world)
        world.step()
        file.write_text('{"Progr')
        with pytest.warns(UserWarning, match="damaged"):
            world.step()
        assert (Progress.of(world).best, on_disk(file)) == (70, {"Progress.best": 70})


def test_an_enum_comes_back_as_its_member_also_from_a_file_of_0_2_0(file):
    Mood = Enum("Mood", ["CALM", "WILD"])  # noqa: N806
    file.write_text(f'{{"stage": {Stage.LATE:d}}}')
    for mood in Mood:
        with World() as world:
            settings = Settings(world, "hopper", mood=Mood.CALM, stage=Stage.INPUT)
            assert settings["mood"] is mood
            assert settings["stage"] is Stage.LATE
            settings["mood"] = Mood.WILD
            with pytest.raises(InvalidTypeError, match="mood"):
                settings["mood"] = Stage.LATE
    settings.clear()
    assert on_disk(file) == {}


def test_whatever_can_be_set_on_a_built_in_resource_can_be_kept():
    for _ in range(2):
        with World() as world:
            settings = Settings(world, "hopper")
            settings.keep(world.camera, "position", "zoom", "background", "screen", "bounds")
            before = world.camera.background
            world.camera.background, world.camera.position = "red", (1, 2)
            world.camera.bounds = (-50, -50, 50, 50)
    assert (before, settings["Camera.position"]) == ((255, 0, 0, 255), Vec2(1, 2))


class Round(Resource):
    scope = "scene"
    points: int = 0
    best: int = 0


def test_a_kept_attribute_outlasts_the_scene_that_resets_its_resource(world, file):
    def start(world):
        world.seen = Round.of(world).points, Round.of(world).best

    def win(world):
        Round.of(world).points = Round.of(world).best = 70
        world.scenes.restart()

    Settings(world, "hopper").keep(Round.of(world), "best")
    world.scenes.switch(start)
    world.after(0, win)
    world.run(seconds=0.1)
    assert (world.seen, on_disk(file)) == ((0, 70), {"Round.best": 70})


def test_a_row_that_is_held_stays_part_of_a_list_that_another_copy_changes(world, file):
    defaults = {"grid": [[0, 0], [0, 0]], "bags": [{"gold": 0}]}
    settings = Settings(world, "hopper", **defaults)
    row, bag = settings["grid"][0], settings["bags"][0]
    with World() as other:
        theirs = Settings(other, "hopper", **defaults)
        theirs["grid"][1][0] = 5
        theirs["bags"].insert(0, {"gold": 1})
    world.step()
    row[0], bag["gold"] = 9, 7
    world.step()
    assert on_disk(file) == {"grid": [[9, 0], [5, 0]], "bags": [{"gold": 1}, {"gold": 7}]}
