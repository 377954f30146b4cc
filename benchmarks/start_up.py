"""From starting Python to the end of the first step."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial

from .harness import Limit, Row

FIRST_STEP = "from stunecs import Mass, World; world = World(); world.spawn(Mass(1)); world.step()"
FIRST_CONTACT = (
    "from stunecs import Circle, Collider, Mass, World; world = World();"
    "world.spawn(Mass(1), Collider(Circle(1))); world.step()"
)
BREAKOUT = [sys.executable, "-m", "stunecs", "play", "breakout", "--seconds", "0.02"]


def first_ever_run() -> Iterator[Callable[[], object]]:
    """With an empty home, so no cache helps. If there is a display, it opens its window."""

    def run() -> None:
        with tempfile.TemporaryDirectory() as home:
            environment = {**os.environ, "HOME": home, "XDG_CACHE_HOME": home}
            subprocess.run(BREAKOUT, check=True, env=environment, capture_output=True)

    yield run


def program(source: str) -> Iterator[Callable[[], object]]:
    """A side that runs `source` in a new Python process, once beforehand to fill the caches."""
    # An installed package has its bytecode, so a checkout must be allowed to write its own.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    run = partial(subprocess.run, [sys.executable, "-c", source], check=True, env=environment)
    run()
    yield run


ROWS = [
    Row(
        "start-up",
        "a new process up to its first step, no colliders",
        {"stunecs": partial(program, FIRST_STEP), "import numpy": partial(program, "import numpy")},
        [Limit("stunecs", must=500)],
        rounds=7,
        burst=1,
    ),
    Row(
        "cached",
        "a new process up to its first step, with a collider",
        {"stunecs": partial(program, FIRST_CONTACT)},
        [Limit("stunecs", must=500)],
        rounds=5,
        burst=1,
    ),
    Row(
        "first-run",
        "the first ever run of breakout",
        {"stunecs": first_ever_run},
        [Limit("stunecs", must=1_000)],
        rounds=5,
        burst=1,
    ),
]
