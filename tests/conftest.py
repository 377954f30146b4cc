"""Fixtures for tests that draw, and for tests that play in a real window."""

import os
import queue
import shutil
import signal
import subprocess
import sys
import textwrap
import threading
import time

import numpy as np
import pytest

from stunecs import DisplayError
from stunecs.view.desktop.capture import Offscreen

PATIENCE = 90  # seconds: the machine may be busy


@pytest.fixture(scope="session", autouse=True)
def _heed_signals():
    """A run in the background or under nohup starts out ignoring signals that some tests send."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, signal.SIG_DFL)


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def offscreen():
    try:
        context = Offscreen()
    except DisplayError as error:
        unavailable(f"needs OpenGL: {error}")
    with context:
        yield context


@pytest.fixture
def picture(offscreen):
    """`picture(world, size=None, alpha=1)`: (height, width, 3) whole numbers, top row first."""
    return lambda *args, **kwargs: offscreen.picture(*args, **kwargs).astype(int)


@pytest.fixture
def glslang():
    """The path of Khronos's reference compiler for GLSL."""
    return shutil.which("glslangValidator") or unavailable("needs glslangValidator")


@pytest.fixture(scope="session")
def display():
    """The name of a private X display on which OpenGL works."""
    if sys.platform != "linux":
        pytest.skip("needs X11")
    if missing := [tool for tool in ("Xvfb", "xdotool") if not shutil.which(tool)]:
        unavailable(f"needs {' and '.join(missing)}")
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1280x800x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            name = f":{server.stdout.readline().decode().strip()}"
            probe = subprocess.run(
                [
                    sys.executable,
                    "-c",
                    "import stunecs; stunecs.view.desktop.display.open_window((9, 9))",
                ],
                env={**os.environ, "DISPLAY": name},
                capture_output=True,
                text=True,
            )
            if probe.returncode:
                unavailable(f"needs OpenGL under Xvfb: {probe.stderr.splitlines()[-1]}")
            yield name
        finally:
            server.terminate()


class Player:
    """Someone at a program's window: real keys and mouse in, real pixels and printed lines out."""

    def __init__(self, arguments, display, folder):
        self.display, self._env = display, {**os.environ, "DISPLAY": display}
        self.process = subprocess.Popen(
            [sys.executable, "-u", *arguments],
            env=self._env,
            cwd=folder,
            stdout=subprocess.PIPE,
            text=True,
        )
        self._lines = queue.Queue()
        threading.Thread(target=self._listen, daemon=True).start()
        self.window = None

    def _listen(self):
        with self.process.stdout as lines:
            for line in lines:
                self._lines.put(line.rstrip("\n"))
        self._lines.put("(the program has ended)")

    def focus(self):
        """Wait for the window, and give it the keyboard."""
        search = ("search", "--onlyvisible", "--name", ".")
        self.window = self.until(lambda: self.xdotool(*search).split())[0]
        self.xdotool("windowfocus", "--sync", self.window)

    def xdotool(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        done = subprocess.run(command, env=self._env, capture_output=True, timeout=PATIENCE)
        return done.stdout.decode()

    def point_at(self, x, y):
        """Move the mouse to a pixel, counted from the window's top left."""
        self.xdotool("mousemove", "--window", self.window, x, y)

    def line(self):
        """The next line that the program prints."""
        return self._lines.get(timeout=PATIENCE)

    def pixels(self):
        """What the window shows, as (height, width, 3) whole numbers."""
        from PIL import ImageGrab

        listing = self.xdotool("getwindowgeometry", "--shell", self.window).split()
        place = {name: int(value) for name, value in (item.split("=") for item in listing)}
        screen = np.asarray(ImageGrab.grab(xdisplay=self.display)).astype(int)
        return screen[place["Y"] :, place["X"] :][: place["HEIGHT"], : place["WIDTH"], :3]

    def until(self, condition):
        """The first true value of `condition()`."""
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert self.process.poll() is None, "the program has ended"
            assert time.monotonic() < deadline, "gave up waiting"
            time.sleep(0.05)
        return result

    def exit_status(self):
        return self.process.wait(PATIENCE)


@pytest.fixture
def play(display, tmp_path):
    """`play(source)` runs a program, and `play("-m", "stunecs", ...)` a command: a `Player`."""
    players = []

    def start(*arguments):
        if len(arguments) == 1:
            (tmp_path / "game.py").write_text(textwrap.dedent(arguments[0]), encoding="utf-8")
            arguments = ["game.py"]
        players.append(player := Player(arguments, display, tmp_path))
        player.focus()
        return player

    yield start
    for player in players:
        player.process.kill()
        player.process.wait()
