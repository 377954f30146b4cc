"""Which game this is, and so which folder holds its player's files.

A game's name is in its code, and two authors may choose the same one. So a game that is published
also has a random id, in a file beside its script. That file moves with the game's folder.
"""

from __future__ import annotations

import atexit
import json
import os
import re
import shutil
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ...ecs.callers import calling_files
from ...ecs.errors import InvalidValueError
from ...history.atomic_write import locked

ID_SUFFIX = ".gameid"
_MAX_BYTES = 10_000


class Identity(NamedTuple):
    """What an id file holds."""

    id: str
    former_store: str | None = None
    """The name under which a page exported by release 0.2.0 kept this game's files."""

    @classmethod
    def new(cls, former_store: str | None = None) -> Identity:
        return cls(os.urandom(8).hex(), former_store)

    @classmethod
    def read(cls, path: Path) -> Identity:
        try:
            with path.open("rb") as file:
                fields = json.loads(file.read(_MAX_BYTES))
            identity = cls(fields["id"], fields.get("former_store"))
            is_sound = re.fullmatch(r"[a-z0-9-]{1,64}", identity.id)
        except (ValueError, TypeError, KeyError, RecursionError):
            is_sound = None
        if not (is_sound and isinstance(identity.former_store, str | None)):
            raise InvalidValueError(
                f"{path} is damaged. Put it back as it was, since players' saves are found by it"
            )
        return identity

    @property
    def text(self) -> str:
        about = "Players' saves are found by this id. Keep it with the game, and out of any other."
        return json.dumps({"about": about, **self._asdict()}, indent=1) + "\n"


def id_file(script: Path) -> Path:
    """A package has one id, whichever of its two files starts it."""
    is_package = script.stem in ("__init__", "__main__")
    return script.with_name(("package" if is_package else script.stem) + ID_SUFFIX)


def running_id() -> str | None:
    """The id of the main script, or else of the caller's file or a module in a folder above it."""
    if sys.platform == "emscripten":  # a page's whole store goes by the id already
        return None
    caller, *main = map(os.path.abspath, calling_files())
    files = (getattr(module, "__dict__", {}).get("__file__") for module in [*sys.modules.values()])
    above = [
        file
        for file in files
        if isinstance(file, str) and caller.startswith(os.path.dirname(file) + os.sep)
    ]
    for script in (*main, caller, *above):
        if os.path.isfile(path := id_file(Path(script))):
            return Identity.read(path).id
    return None


def folder_for(name: str, game_id: str | None) -> Path:
    """Where the game's files go. It need not exist yet."""
    if given := os.environ.get("STUNECS_DATA"):
        plain = Path(given, name).absolute()
    elif test := _running_test():
        plain = _folder_of_test(test) / name
    else:
        from platformdirs import user_data_path

        plain = user_data_path(name, appauthor=False)
    return plain.with_name(f"{name}-{game_id}") if game_id else plain


def carry_over(old: Path, new: Path) -> None:
    """Start a game's folder as a copy of the one that it had before it had an id.

    The old one stays, since another game of the same name may be using it. It is not copied unless
    it looks like a game's, since any program may have a folder of that name.
    """
    marks = ("settings.json", "*.save", "saves/*.save")
    if new == old or new.exists() or not any(any(old.glob(mark)) for mark in marks):
        return
    with locked(old):
        if not new.exists():  # else another copy of the game was first
            shutil.rmtree(draft := new.with_name(f".stunecs-{new.name}"), ignore_errors=True)
            shutil.copytree(old, draft, symlinks=True, ignore=shutil.ignore_patterns(".stunecs-*"))
            draft.rename(new)


def _running_test() -> str | None:
    """For tests that the pytest plugin has not given a folder, such as those of `unittest`."""
    if test := os.environ.get("PYTEST_CURRENT_TEST"):
        return test.rpartition(" ")[0]
    frame = sys._getframe() if "unittest.case" in sys.modules else None
    while frame:
        if frame.f_code.co_qualname == "TestCase.run":
            return str(frame.f_locals["self"].id())
        frame = frame.f_back
    return None


@cache
def _folder_of_test(test: str) -> Path:
    folder = tempfile.mkdtemp(prefix="stunecs-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
