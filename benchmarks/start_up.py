"""From starting Python to the end of the first step, in a world without colliders."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial

from .harness import Limit, Row

FIRST_STEP = "from stunecs import Mass, World; world = World(); world.spawn(Mass(1)); world.step()"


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
    )
]
