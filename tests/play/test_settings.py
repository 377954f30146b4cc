import json

import pytest

from stunecs import (
    InvalidTypeError,
    InvalidValueError,
    NotFoundError,
    Settings,
    Velocity,
    World,
    replay,
)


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
