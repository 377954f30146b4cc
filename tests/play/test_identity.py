"""A game's id: what an export writes, and which folder it gives the game."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from stunecs import InvalidValueError
from stunecs.play.storage.identity import Identity
from stunecs.tools.cli import main

GAME = """
from stunecs import Settings, World

def build():
    world = World()
    settings = Settings(world, "my-game", runs=0)
    settings["runs"] += 1
    print("run", settings["runs"], *settings.slots)
    settings.slots.save("auto")
    world.quit()
    return world

if __name__ == "__main__":
    build()
"""


@pytest.fixture
def game(tmp_path):
    def write(path):
        (script := tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        script.write_text(GAME)
        return script

    return write


def python(*arguments, **options):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.splitlines()[0]


def export(script, out):
    assert main(["export", "web", str(script), "--out", str(out)]) == 0
    page = (out / "index.html").read_text("utf-8")
    settings = json.loads(re.search(r'json">(.*?)</script>', page)[1])
    return settings["id"], settings["name"]


def test_it_survives_a_renaming_and_two_games_never_share_it(game, tmp_path):
    one, two = game("one/src/main.py"), game("two/src/main.py")
    assert python(one) == "run 1"
    first, second = (export(script, tmp_path / "site") for script in (one, two))
    assert first[0] != second[0]
    assert [python(one), python(one), python(two)] == ["run 2 auto", "run 3 auto", "run 1"]
    moved = shutil.move(one.parent, tmp_path / "renamed") / "main.py"
    assert export(moved, tmp_path / "elsewhere") == first == (first[0], "src")
    assert python("-m", "stunecs", "play", moved, "--headless") == "run 4 auto"


def test_two_games_with_no_id_are_told_apart_and_can_be_moved(game, tmp_path):
    one, two = game("games/one/src/main.py"), game("games/two/src/main.py")
    assert [python(one), python(two), python(one)] == ["run 1", "run 1", "run 2 auto"]
    games = (tmp_path / "games").rename(tmp_path / "renamed")
    assert python(games / "two/src/main.py") == "run 2 auto"
    shutil.copytree(games / "one", tmp_path / "other disk")
    shutil.rmtree(games / "one")
    assert python(one := tmp_path / "other disk/src/main.py") == "run 3 auto"
    assert python("-m", "stunecs", "play", one, "--headless") == "run 4 auto"
    assert python(game("three/src/main.py")) == "run 1"
    assert [path.name for path in one.parent.glob("[!_]*")] == ["main.py"]


def test_a_newcomer_never_takes_the_files_of_a_game_that_has_moved(game, tmp_path):
    assert python(game("one/main.py")) == "run 1"
    moved = (tmp_path / "one").rename(tmp_path / "moved") / "main.py"
    newcomer = game("two/main.py")
    python(newcomer), python(newcomer)
    assert python(moved) == "run 2 auto"


def test_the_scripts_and_modules_of_one_game_share_its_files(game, tmp_path):
    game("quest/parts/rules.py")
    main, editor = game("quest/main.py"), game("quest/editor.py")
    main.write_text("from parts.rules import build; build()")
    editor.write_text("import parts.rules" + GAME)
    assert [python(main), python(editor), python(main)] == ["run 1", "run 2 auto", "run 3 auto"]


def test_each_game_of_a_name_gets_what_was_stored_under_it_before(game, tmp_path):
    (plain := Path(os.environ["STUNECS_DATA"], "my-game")).mkdir(parents=True)
    (plain / "settings.json").write_text('{"runs": 40}')
    one, two, three = game("one/main.py"), game("two/main.py"), game("three/main.py")
    export(three, tmp_path / "site")
    assert [*map(python, (one, one, two, three))] == ["run 41", "run 42 auto", "run 41", "run 41"]


def test_an_exported_copy_finds_what_its_own_source_had_stored(game, tmp_path):
    one, two = game("one/main.py"), game("two/main.py")
    assert [*map(python, (one, two, two))] == ["run 1", "run 1", "run 2 auto"]
    export(two, tmp_path / "site")
    assert python(shutil.copytree(two.parent, tmp_path / "dist") / "main.py") == "run 3 auto"
    assert [python(two), python(one)] == ["run 4 auto", "run 2 auto"]


def test_a_script_that_is_renamed_does_not_lose_it_unnoticed(game, tmp_path, capsys):
    script, _ = game("main.py"), game("other.py")
    first = export(script, tmp_path / "site")
    assert export(tmp_path / "other.py", tmp_path / "site") != first
    script = script.rename(tmp_path / "magnet.py")
    assert main(["export", "web", str(script), "--out", str(tmp_path / "site")]) == 1
    assert "rename it to magnet.gameid" in capsys.readouterr().err
    (tmp_path / "main.gameid").rename(tmp_path / "magnet.gameid")
    assert export(script, tmp_path / "site") == first


def test_a_refused_export_writes_no_id(game, tmp_path):
    (script := game("main.py")).write_text("import pyglet\n" + GAME)
    assert main(["export", "web", str(script), "--out", str(tmp_path / "site")]) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["main.py"]


def test_a_new_game_has_one_from_the_start_and_inherits_no_store(tmp_path):
    assert main(["new", str(tmp_path / "magnet")]) == 0
    own = Identity.read(tmp_path / "magnet/magnet.gameid")
    assert export(tmp_path / "magnet", tmp_path / "site") == (own.id, None)


@pytest.mark.parametrize("text", ["", "[]", '{"id": "../up"}', '{"id": 7}', "<<<<<<< HEAD"])
def test_a_damaged_id_is_refused_by_its_file(tmp_path, text):
    (path := tmp_path / "main.gameid").write_text(text)
    with pytest.raises(InvalidValueError, match=r"main\.gameid is damaged"):
        Identity.read(path)


TESTS = """
import subprocess, sys, unittest
from stunecs import Settings, World

def visit():
    with World() as world:
        settings = Settings(world, "my-game", runs=0)
        settings["runs"] += 1
        return settings["runs"]

class Visits(unittest.TestCase):
    def test_one(self):
        assert [visit(), visit()] == [1, 2]

    test_two = test_one

if "pytest" in sys.modules:
    assert visit() == 1

def test_a_program_that_it_starts_has_its_folder():
    subprocess.run([sys.executable, "-c", "import test_game; test_game.visit()"], check=True)
    assert visit() == 2
"""


@pytest.mark.parametrize("runner", ["pytest", "unittest"])
def test_a_test_has_a_folder_of_its_own(tmp_path, monkeypatch, runner):
    (tmp_path / "test_game.py").write_text(TESTS)
    monkeypatch.delenv("PYTEST_CURRENT_TEST")
    monkeypatch.delenv("STUNECS_DATA")
    monkeypatch.setenv("XDG_DATA_HOME", str(players := tmp_path / "the player's"))
    done = subprocess.run([sys.executable, "-m", runner], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert not players.exists()
