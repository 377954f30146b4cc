"""What release 0.2.0 stored for a player opens whole. tests/browser opens its page's store too."""

import base64
import json
from pathlib import Path

import keeper_1
import pytest
from keeper_1 import Progress

from stunecs import DivergenceError, Settings, Velocity, World, replay

SAMPLES = Path(__file__).parent / "samples"
EARNED = {"best": 120, "name": "Zoë", "size": (1280, 720), "stars": {1: 3, 2: 1}}
EARNED |= {"top": [["Al", 7.5]], "Audio.volume": 0.25, "Progress.unlocked": [1, 2]}


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("STUNECS_DATA", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "keeper/settings.json").parent.mkdir()
    return path


def assert_whole(world):
    settings = dict(Settings.of(world))
    assert settings.pop("Input.bindings")["actions"] == {"jump": ["j"], "fire": ["x"]}
    assert settings == EARNED
    assert (world.audio.volume, Progress.of(world).unlocked) == (0.25, [1, 2])


def test_its_settings_open_whole_and_then_let_later_defaults_in(file):
    file.write_bytes((SAMPLES / "keeper_1.settings.json").read_bytes())
    for _ in range(2):
        with keeper_1.build() as world:
            assert_whole(world)
    with World() as world:
        world.input.bind("fire", "x", "pad_x")
        Settings(world, "keeper").keep(world.input, "bindings")
        assert world.input.bindings["actions"] == {"fire": ["x", "pad_x"], "jump": ["j"]}


def test_the_files_of_its_page_open_whole(file):
    entries = json.loads((SAMPLES / "keeper_1.page.json").read_bytes())["entries"]
    for name in filter(entries.get, entries):
        (path := Path(*name.split("/")[2:])).parent.mkdir(exist_ok=True)
        path.write_bytes(base64.b64decode(entries[name]))
    with keeper_1.build() as world:
        assert_whole(world)
        assert Progress.of(world).coins == 42


def test_its_replay_has_its_settings_and_is_checked(file):
    def changed():
        (world := keeper_1.build()).gravity = (0, -1)
        return world

    with replay(keeper_1.build, SAMPLES / "keeper_1.replay") as world:
        assert_whole(world)
        assert world.single(Velocity) == (0, 120)
    with pytest.raises(DivergenceError, match="velocities"):
        replay(changed, SAMPLES / "keeper_1.replay")
    assert not file.exists()
