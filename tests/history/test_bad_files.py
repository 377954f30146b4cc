"""A bad file gives a clear error and changes nothing. A stranger's runs nothing."""

import hashlib
import json
import os
import struct
import sys
import zlib
from os import remove  # noqa: F401 (a file may try to reach it through this module)
from pathlib import Path
from random import Random

import pytest
from doctoring import doctored, places, swap
from sandpit import Diary, build, play, state_of

from stunecs import SaveError, StunecsError, World

pytestmark = pytest.mark.kernels


@pytest.fixture
def path(tmp_path):
    with build(17) as world:
        play(world, 0, 60)
        world.save(tmp_path / "file")
    return tmp_path / "file"


@pytest.fixture
def refused(path):
    """Checks that the file is refused, and that the world then goes on as if it had not tried."""

    def check(message):
        with build(2) as world, build(2) as twin:
            with pytest.raises(SaveError, match=message):
                world.load(path)
            assert len(world.processors) == len(twin.processors)
            for each in (world, twin):
                play(each, 0, 5)
            assert state_of(world) == state_of(twin)

    return check


def with_header(version, document, arrays, body):
    header = struct.pack("<12sIQQ", b"stunecs save", version, document, arrays)
    return header + hashlib.sha256(header + body).digest() + body


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: b"", "truncated"),
        (lambda data: data[:40], "truncated"),
        (lambda data: data[:-1], "truncated or corrupt"),
        (lambda data: data[:500] + bytes([data[500] ^ 1]) + data[501:], "corrupt"),
        (lambda data: b"\x80\x04pickle" + data, "not a stunecs save"),
        (lambda data: b"stunecs play" + data[12:], "a replay, not a save"),
        (lambda data: with_header(2, 0, 0, b""), "newer format 2"),
        (lambda data: with_header(1, 2**40, 0, b""), "too large"),
        (lambda data: data + bytes(10**6), "too large"),
        (lambda data: with_header(1, 10, 0, zlib.compress(bytes(10**5))), "damaged"),
        (lambda data: with_header(1, 10**5, 0, zlib.compress(b"[" * 10**5)), "damaged"),
    ],
)
def test_a_broken_file_is_refused(path, refused, spoil, message):
    path.write_bytes(spoil(path.read_bytes()))
    refused(message)


def test_an_unknown_component_is_named(path, refused):
    with doctored(path) as (document, _):
        assert swap(document, "sandpit:Diary", "sandpit:Jinx")
    refused("needs the class sandpit:Jinx")


def test_an_object_that_stands_for_too_many_is_refused(path, refused):
    with doctored(path) as (document, _):
        for _ in range(60):
            last = ["ref", len(document["objects"]) - 1]
            document["objects"].append(["list", last, last])
        document["world"]["attributes"]["bomb"] = ["ref", len(document["objects"]) - 1]
    refused("too large")


class Tripwire:
    def __init__(self, *_):
        raise AssertionError("a constructor was called")

    def __setattr__(self, name, value):
        raise AssertionError("code was run")


class Borrowed(Path().__class__):
    pass


@pytest.mark.parametrize(
    "name",
    [
        *("os:system", "posix:remove", "shutil:rmtree", "builtins:eval", "python:eval"),
        *("python:type", "subprocess:Popen", "numpy:save", "pytest:main", "__main__:main"),
        *("stunecs:World.save", "stunecs:World", "stunecs.history.container:write", "wave:open"),
        *("sandpit:np.save", "sandpit:dataclass", "sandpit:note.__globals__", "sandpit:World"),
        *(f"{__name__}:remove", f"{__name__}:Borrowed", f"{__name__}:Tripwire.__init__"),
    ],
)
@pytest.mark.parametrize("tag", ["function", "class"])
def test_a_file_can_name_nothing_but_the_games_own_code(path, name, tag):
    with doctored(path) as (document, _):
        assert swap(document, ["function", "sandpit:began"], [tag, name])
    with build() as world:
        world.step()
        modules = set(sys.modules)
        with pytest.raises(SaveError, match="which this game has not defined"):
            world.load(path)
    assert set(sys.modules) == modules


def test_a_module_that_could_be_imported_is_not(path, refused, monkeypatch):
    path.with_name("lurker.py").write_text("class Diary: pass\n")
    monkeypatch.syspath_prepend(path.parent)
    with doctored(path) as (document, _):
        assert swap(document, "sandpit:Diary", "lurker:Diary")
    refused("lurker:Diary")
    assert "lurker" not in sys.modules


def test_no_constructor_of_the_game_is_called(world, tmp_path):
    vars(wire := object.__new__(Tripwire))["armed"] = True
    entity = world.spawn(wire)
    world.save(tmp_path / "file")
    with World() as other:
        other.load(tmp_path / "file")
        assert other.get(entity, Tripwire).armed


ODDITIES = [None, True, -1, 0, 1, 2, 7, 2**31, 2**70, 0.5, 1e308, "", "x", [], {}, [[]], [0, 1]]
ODDITIES += [["float", "nan"], ["ref", 0], ["ref", 10**6], ["world"], ["class", "python:dict"]]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_fuzzing_the_loader(path, seed):
    dice, world, outcomes = Random(seed), build(), set()
    start, state, spoilt = world.snapshot(), state_of(world), path.with_name("spoilt")
    for _ in range(int(os.environ.get("STUNECS_FUZZ", 50))):
        with doctored(path, to=spoilt) as (document, arrays):
            spots = list(places(document))
            (node, key), (source, other) = dice.choice(spots), dice.choice(spots)
            match dice.randrange(5):
                case 0:
                    del node[key]
                case 1:
                    node[key] = json.loads(json.dumps(source[other]))
                case 2:
                    for _ in range(3):
                        arrays.data[dice.randrange(len(arrays.data))] = dice.randrange(256)
                case _:
                    node[key] = dice.choice(ODDITIES)
        try:
            world.load(spoilt)
        except SaveError:
            outcomes.add("refused")
            assert state_of(world) == state
            continue
        outcomes.add("loaded")
        # The game's own code may trip over nonsense. The process must neither die nor hang.
        try:
            world.run(seconds=0.05)
        except (StunecsError, TypeError, AttributeError, ValueError, LookupError):
            outcomes.add("tripped")
        world.restore(start)
    assert {"refused", "loaded"} <= outcomes
    assert world.query(Diary)
