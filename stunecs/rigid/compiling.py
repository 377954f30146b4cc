"""Gets the kernels ready. The first time ever, a second process compiles half of them."""

import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from .pools import Pools
from .records import COLUMNS, EDIT, Columns

_DELEGATED = "take_step"
_PATIENCE_SECONDS = 60
_FREQUENT = (
    *("fly_freely", _DELEGATED, "solve_islands", "hand_over_events"),
    *("cast", "find_overlaps", "find_touching"),
)
"""After the first call, nothing checks the types of their arguments."""


@cache
def kernels() -> ModuleType:
    """Imported on first use, since Numba is slow to load."""
    from .kernels import entry_points

    assistant = _start_assistant(getattr(entry_points, _DELEGATED))

    def first_call(name: str, kernel: Any, *arguments: Any) -> Any:
        if assistant and name == _DELEGATED:
            for other, idle in _idle_arguments().items():  # our own half, rather than wait
                if other != name:
                    getattr(entry_points, other)(*idle)
            with suppress(subprocess.TimeoutExpired):  # if it fails, the call below compiles
                assistant.wait(_PATIENCE_SECONDS)
        result = kernel(*arguments)
        # From now on past Numba's choice of a signature, which is slow for a bundle.
        setattr(entry_points, name, kernel.get_overload(kernel.signatures[-1]))
        return result

    for name in _FREQUENT:
        setattr(entry_points, name, partial(first_call, name, getattr(entry_points, name)))
    return entry_points


def _start_assistant(kernel: Any) -> subprocess.Popen[bytes] | None:
    folder = kernel.stats.cache_path
    if not folder or any(Path(folder).glob(f"*{_DELEGATED}*.nbc")):
        return None
    # Where Python is frozen or embedded in another program, sys.executable is that program.
    is_python = Path(sys.executable or "").name.lower().startswith("python")
    if (os.cpu_count() or 1) < 2 or getattr(sys, "frozen", False) or not is_python:
        return None
    program = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as it; it.assist()"
    command, quiet = [sys.executable, "-c", program, *map(str, sys.path)], subprocess.DEVNULL
    try:
        return subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)
    except OSError:
        return None


def assist() -> None:
    """The second process's part: it leaves its result in the cache."""
    from .kernels import entry_points

    getattr(entry_points, _DELEGATED)(*_idle_arguments()[_DELEGATED])


def compile_jobs() -> list[tuple[str, Callable[[], object]]]:
    """Each kernel, called on an empty world."""

    def call(name: str, arguments: tuple[Any, ...]) -> object:
        return getattr(kernels(), name)(*arguments)

    return [
        (f"physics: {name.replace('_', ' ')}", partial(call, name, arguments))
        for name, arguments in _idle_arguments().items()
    ]


def _idle_arguments() -> dict[str, tuple[Any, ...]]:
    space, none = Pools().space, np.zeros(0, np.int64)
    columns = Columns(*(np.zeros((column.lanes, 2), column.dtype) for column in COLUMNS))
    return {
        "edit_bodies": (space, columns, np.zeros(0, EDIT), none, False),
        "edit_joints": (space, space.joints[:0], none),
        "solve_islands": (space,),
        "find_overlaps": (space, none),
        "cast": (space,),
        "find_touching": (space, 0, none),
        "pass_through_platforms": (space, 0),
        "fly_freely": (columns, 0, 0, 0, 1.0),
        "hand_over_events": (space,),
        "abandon_step": (space, columns),
        _DELEGATED: (space, columns, 1.0, 0.0, 0j, True, True),
    }
