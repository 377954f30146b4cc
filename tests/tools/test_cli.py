import os
import subprocess
import sys

import pytest
from PIL import Image

from stunecs import DisplayError, InvalidTypeError, InvalidValueError, StateError, World, run
from stunecs.tools import cli
from stunecs.view import fixed_timestep
from stunecs.view.desktop import display

GAME = """
from stunecs import *

def build():
    world = World()
    world.spawn(Text("on the \\x1b[2JHUD"))
    world.spawn(Position(), Text("in the world"))
    world.spawn(Hidden(), Text("hidden"))
    def end(world, dt):
        if world.time > 0.49:
            {ending}
    world.add_processor(end, Stage.LATE)
    return world
"""

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a display")


@pytest.fixture
def game(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(ending="pass"):
        (tmp_path / "my_own.py").write_text(GAME.format(ending=ending))
        return str(tmp_path / "my_own.py")

    return write


def test_a_script_that_gives_its_world_to_run_is_played_and_goes_on(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (script := tmp_path / "ready_made.py").write_text(
        "from stunecs import *\n"
        "with World() as world:\n"
        "    run(world, seconds=2)\n"
        "    print(len(world.query(Mass)), round(world.time, 2))\n"
    )
    assert cli.main(["play", str(script), "--headless"]) == 0
    assert capsys.readouterr() == ("Stopped after 2.00 s\n0 2.0\n", "")
    assert cli.main(["play", str(script), "--headless", "--seconds", "0.5"]) == 0
    assert capsys.readouterr() == ("Stopped after 0.50 s\n0 0.5\n", "")


def test_list_gives_names_and_summaries(capsys):
    assert cli.main(["list"]) == 0
    (line,) = [line for line in capsys.readouterr().out.splitlines() if line.startswith("lander ")]
    assert line.endswith("thrust is a force, and fuel is mass.")


@pytest.mark.parametrize(
    ("ending", "options", "last_line"),
    [
        ("world.outcome = 'won'", [], "Outcome: won, after 0.50 s"),
        ("world.quit()", [], "Stopped after 0.50 s"),
        ("world.enabled = False", [], "Stopped after 0.50 s"),
        ("pass", ["--seconds", "2"], "Stopped after 2.00 s"),
        ("pass", [], "Stopped after 60.00 s"),
    ],
)
def test_a_headless_run_ends_and_prints_the_hud(game, capsys, ending, options, last_line):
    assert cli.main(["play", game(ending), "--headless", *options]) == 0
    assert capsys.readouterr() == (f"on the [2JHUD\n{last_line}\n", "")


def test_a_slow_headless_game_is_bounded_by_the_clock(game, capsys, monkeypatch):
    monkeypatch.setattr(cli, "_HEADLESS_PATIENCE", 0)
    cli.main(["play", game(), "--headless"])
    assert "Stopped after 0.02 s" in capsys.readouterr().out


def test_a_long_run_shows_progress_on_a_terminal_and_then_wipes_it(game, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(fixed_timestep, "_PROGRESS_AFTER", 0)
    monkeypatch.setattr(fixed_timestep, "_PROGRESS_EVERY", 0)
    cli.main(["play", game(), "--headless", "--seconds", "2"])
    updates = capsys.readouterr().err.split("\r")
    assert " 50%  1.0 of 2 s" in updates
    assert updates[-2].isspace()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["landr"], "no game 'landr'; did you mean 'lander'?"),
        (["nowhere.py"], "no file nowhere.py"),
        (["lander", "--screenshot", "shot.txt"], "end the name in .png"),
        (["lander", "--screenshot", "no/such/shot.png"], "no such folder"),
    ],
)
def test_mistakes_get_one_clear_line(capsys, arguments, words):
    assert cli.main(["play", *arguments]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line


@pytest.mark.parametrize(
    ("file", "name"), [("mine.py", "mine"), ("mine/mine.py", "mine"), ("mine/mine.py", "mine/")]
)
def test_your_own_game_is_found_without_its_suffix(capsys, monkeypatch, tmp_path, file, name):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "mine").mkdir()
    (tmp_path / file).write_text("from stunecs import World as build")
    assert cli.main(["play", name, "--headless", "--seconds", "1"]) == 0
    assert capsys.readouterr().out == "Stopped after 1.00 s\n"


def test_a_game_that_calls_run_as_it_is_imported_is_still_played_headless(capsys, tmp_path):
    (game := tmp_path / "eager.py").write_text("from stunecs import *\nrun(lambda: World())")
    assert cli.main(["play", str(game), "--headless", "--seconds", "1"]) == 0
    assert capsys.readouterr().out == "Stopped after 1.00 s\n"


@pytest.mark.parametrize("seconds", ["-1", "nan", "soon"])
def test_bad_seconds_are_refused(capsys, seconds):
    with pytest.raises(SystemExit):
        cli.main(["play", f"--seconds={seconds}"])
    assert f"not '{seconds}'" in capsys.readouterr().err


def test_an_error_in_a_users_game_keeps_its_traceback(game):
    with pytest.raises(InvalidValueError, match="Mass"):
        cli.main(["play", game("Mass(0)"), "--headless"])


@on_linux
def test_with_no_display_play_says_so_and_still_saves_a_picture(offscreen, tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "stunecs", "play", "lander", "--screenshot", "end.png"],
        env={name: value for name, value in os.environ.items() if name != "DISPLAY"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=True,
    )
    assert "there is no display" in done.stderr
    assert "Outcome: lost" in done.stdout
    assert len(Image.open(tmp_path / "end.png").getcolors(10**6)) > 100


@on_linux
def test_with_no_display_run_says_what_to_do(world, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    with pytest.raises(DisplayError, match=r"(?s)no display.*world\.run\(seconds="):
        run(world)
    world.step()


@on_linux
def test_a_missing_library_is_named_with_its_package(world, monkeypatch):
    monkeypatch.setenv("DISPLAY", "unused")
    monkeypatch.setattr(display, "_load", lambda library: "Xrender" not in library)
    with pytest.raises(DisplayError, match=r"libXrender\.so\.1 .*apt install libxrender1\)"):
        run(world)


def test_run_refuses_what_is_not_a_game(world):
    with pytest.raises(InvalidTypeError, match="expected a World or a function"):
        run("lander")
    with pytest.raises(InvalidTypeError, match="must return a World, not None"):
        run(lambda: None)
    world.add_processor(lambda world, dt: run(World))
    with pytest.raises(StateError, match="during a step"):
        world.step()


def test_playing_headless_loads_no_heavy_library():
    source = (
        "import sys; from stunecs import *\n"
        "world = World(); world.spawn(Mass(1), Look(Circle(1), '#ff0000'), Text('x'), Emitter(9))\n"
        "world.input.tap('a'); world.camera.follow(1); world.run(seconds=1)\n"
        "print(*{'pyglet', 'PIL', 'numba', 'matplotlib'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", source], text=True).strip() == ""


def test_rerecord_writes_a_replay_that_passes_its_checks(tmp_path, capsys):
    old, new = str(tmp_path / "old.replay"), str(tmp_path / "new.replay")
    assert cli.main(["play", "lander", "--headless", "--seconds", "1", "--record", old]) == 0
    assert cli.main(["play", "breakout", "--headless", "--replay", old]) == 1
    assert cli.main(["rerecord", "breakout", old, new]) == 0
    assert "Wrote 60 steps" in capsys.readouterr().out
    assert cli.main(["play", "breakout", "--headless", "--replay", new]) == 0
