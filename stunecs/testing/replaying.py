"""A recorded play-through as a test."""

import os
from collections.abc import Callable
from pathlib import Path

from ..ecs.callers import calling_files
from ..history.container import as_path
from ..play import DivergenceError, replay
from ..world import World


def assert_replay(
    build: Callable[[], World], path: str | os.PathLike[str], *, check: bool = True
) -> None:
    """Fail unless the game goes as it did when recorded. The file may lie beside the test.

    With `check` off it fails only if the game raises, which is the test for a crash now fixed.
    """
    __tracebackhide__ = True
    beside = Path(calling_files()[0]).parent / as_path(path)
    try:
        replay(build, beside if beside.exists() else path, check=check).close()
    except DivergenceError as error:
        raise error.with_traceback(None) from None
