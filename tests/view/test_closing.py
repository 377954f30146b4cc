"""A real window on any system, which plays itself: how a run ends, and what is left after it."""

import os
import signal
import subprocess
import sys
import textwrap

import pytest
from PIL import Image

from stunecs.play.replays import Player

PATIENCE = 120  # seconds
WINDOWS = sys.platform == "win32"
on_windows = pytest.mark.skipif(not WINDOWS, reason="needs Windows")

GAME = """
import ctypes, signal, sys, threading
from stunecs import *

def window():
    import pyglet
    [only] = pyglet.app.windows
    return only

def send(message, code, event, *arguments):
    '''A real message on Windows. Elsewhere an event that comes through ctypes, as on macOS.'''
    if sys.platform == "win32":
        ctypes.windll.user32.PostMessageW(ctypes.c_void_p(window()._hwnd), message, code, 0)
    else:
        import pyglet
        dispatch = ctypes.CFUNCTYPE(None)(lambda: window().dispatch_event(event, *arguments))
        pyglet.clock.schedule_once(lambda dt: dispatch(), 0)

def press(character):
    symbol = 0xFF1B if character == "\\x1b" else ord(character)
    send(0x100, ord(character.upper()), "on_key_press", symbol, 0)

def click_close():
    send(0x10, 0, "on_close")

def close_console():
    '''Windows calls the handler on a thread of its own.'''
    from stunecs.view.desktop.signals import _watch_console
    threading.Thread(target=_watch_console(), args=[2], daemon=True).start()

def game(action):
    world = World()
    world.spawn(Position(0, 0), Mass(1), Collider(Box(2, 2)), Look(color="lime"), IgnoreGravity())
    world.camera.show(-10, -6, 10, 6)
    world.after(0.1, action)
    return world
"""


@pytest.fixture
def python(request, tmp_path):
    """`python(source)` runs it after `GAME`, where it can open a window."""
    screen = {"DISPLAY": request.getfixturevalue("display")} if sys.platform == "linux" else {}

    def run(source):
        (tmp_path / "game.py").write_text(GAME + textwrap.dedent(source), encoding="utf-8")
        return subprocess.run(
            [sys.executable, "game.py"],
            env={**os.environ, **screen},
            cwd=tmp_path,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )

    return run


def by_signal(name, status):
    absent = pytest.mark.skipif(not hasattr(signal, name), reason=f"there is no {name}")
    return pytest.param(f"signal.raise_signal(signal.{name})", status, marks=absent, id=name)


@pytest.mark.parametrize(
    ("action", "status"),
    [
        pytest.param("press('\\x1b')", 0, id="escape"),
        pytest.param("click_close()", 0, id="close"),
        pytest.param("world.quit()", 0, id="quit"),
        pytest.param("sys.exit(7)", 7, id="exit"),
        by_signal("SIGINT", 130),
        by_signal("SIGTERM", 128 + 15),
        by_signal("SIGHUP", 128 + 1),
        by_signal("SIGBREAK", 128 + 21),
        pytest.param("close_console()", 128 + 15, id="console", marks=on_windows),
    ],
)
def test_every_way_out_is_quiet_and_finishes_the_recording(python, tmp_path, action, status):
    done = python(f"""
        try:
            run(lambda: game(lambda world: {action}), record="last.replay")
        except KeyboardInterrupt:
            sys.exit(130)
    """)
    assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
    assert Player(tmp_path / "last.replay").steps >= 6


def test_a_headless_run_that_is_told_to_end_finishes_its_recording(python, tmp_path):
    done = python("""
        def build():
            return game(lambda world: signal.raise_signal(signal.SIGTERM))
        if __name__ == "__main__":
            from stunecs.tools.cli import main
            main(["play", "game.py", "--headless", "--record", "last.replay"])
    """)
    assert done.returncode == 128 + 15, done.stderr
    assert Player(tmp_path / "last.replay").steps >= 6


def test_a_games_own_signal_handlers_stay_and_the_others_come_back(python):
    done = python("""
        signal.signal(signal.SIGINT, lambda *_: print("mine"))
        run(game(lambda world: signal.raise_signal(signal.SIGINT)), seconds=0.2)
        print(signal.getsignal(signal.SIGTERM) == signal.SIG_DFL)
    """)
    assert done.stdout.split() == ["mine", "True"], done.stderr


@pytest.mark.parametrize(
    "call",
    [
        "run(game(lambda world: 1 / 0), record='last.replay')",
        "run(lambda: 1 / next(builds) and game(lambda world: press('r')), record='last.replay')",
        "run(game(lambda world: press('x')), record='last.replay',"
        " on_open=lambda world, window: window.push_handlers(on_key_press=lambda *_: 1 / 0))",
    ],
    ids=["in a step", "in build on R", "in a handler"],
)
def test_an_exception_reaches_the_caller_of_run(python, tmp_path, call):
    done = python(f"""
        builds = iter([1, 0])
        try:
            {call}
        except ZeroDivisionError:
            import pyglet
            print("caught with", len(pyglet.app.windows), "windows")
    """)
    assert done.stdout.strip() == "caught with 0 windows", done.stderr
    assert "Traceback" not in done.stderr
    assert Player(tmp_path / "last.replay").steps >= 6


def test_a_second_window_draws_and_so_does_the_whole_screen(python, tmp_path):
    done = python("""
        run(game(lambda world: None), seconds=0.2, screenshot="first.png")
        run(game(lambda world: None), seconds=0.2, screenshot="second.png", fullscreen=True)
    """)
    assert done.returncode == 0, done.stderr
    for name in ("first.png", "second.png"):
        with Image.open(tmp_path / name) as picture:
            centre = picture.getpixel((picture.width // 2, picture.height // 2))
            assert centre == (0, 255, 0) != picture.getpixel((5, 5))


@on_windows
def test_windows_waits_for_the_screen_and_hears_of_gamepads_in_each_window(python):
    done = python("""
        def look(world):
            from pyglet.gl import wglext_arb
            from pyglet.input.win32.directinput import _di_manager
            print(wglext_arb.wglGetSwapIntervalEXT(), _di_manager.window is window())
        for _ in range(2):
            run(game(look), seconds=0.2)
    """)
    assert done.stdout.split() == ["1", "True"] * 2, done.stderr


def test_no_undrawn_frame_is_shown_while_the_window_is_dragged(python):
    done = python("""
        def drag(world, window):
            import pyglet
            flip = window.flip
            window.flip = lambda: print("flipped") or flip()
            window.push_handlers(on_draw=lambda: print("drawn"))
            # What pyglet's timer does for as long as Windows holds the loop.
            pyglet.clock.schedule(pyglet.app.event_loop._redraw_windows)
        run(game(lambda world: None), seconds=0.2, on_open=drag)
    """)
    lines = done.stdout.splitlines()
    assert lines[:2] == ["drawn", "flipped"], done.stderr
    assert lines == lines[:2] * (len(lines) // 2)
