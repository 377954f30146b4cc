"""Which folder holds the files of a game's player.

A game with an id has `NAME-ID`. One without has `NAME`, unless another game of that name was first.
"""

from __future__ import annotations

import atexit
import os
import shutil
import sys
import tempfile
from functools import cache
from pathlib import Path

from ...ecs.callers import calling_files
from ...history.atomic_write import clear_drafts, locked
from . import identity, save_files
from .namesakes import Namesakes
from .settings_file import warn


def find(name: str) -> Path:
    """The game's folder, which need not exist. Nothing is written."""
    plain = _plain_folder(name)
    if game_id := identity.running_id():
        return plain.with_name(f"{name}-{game_id}")
    claim = Namesakes(plain).own() if _runs_from_source() else None
    return plain.with_name(claim.folder) if claim else plain


def prepare(name: str) -> Path:
    """The game's folder, with what earlier runs have left carried over or cleared."""
    plain, folder = _plain_folder(name), find(name)
    namesakes, former = Namesakes(plain), plain
    try:
        if game_id := identity.running_id():
            if not folder.exists():
                _carry_over(former := namesakes.former_folder(game_id), folder)
        elif _runs_from_source() and not namesakes.is_up_to_date():
            former = folder
            with locked(namesakes.folder):
                folder = _claim(Namesakes(plain))  # another program may have been first
    except OSError as error:
        if former.exists():  # else the first write says what is wrong
            warn(f"the player's files stay in {former}: {error}")
        folder = former
    for each in (folder, folder / save_files.FOLDER):
        clear_drafts(each)
    return folder


def _claim(namesakes: Namesakes) -> Path:
    """Note that the running game is here, and give it a folder if it has none."""
    plain = namesakes.plain
    if own := namesakes.own():
        folder = plain.with_name(own.folder)
    elif not namesakes.claims:
        _carry_over(folder := plain, namesakes.unclaimed)
    else:
        _carry_over(namesakes.former_folder(), folder := namesakes.new_folder())
    namesakes.claim(folder)
    return folder


def _plain_folder(name: str) -> Path:
    if given := os.environ.get("STUNECS_DATA"):
        return Path(given, name).absolute()
    if test := _running_test() or os.environ.get("PYTEST_CURRENT_TEST"):  # without our plugin
        return _folder_of_test(test) / name
    from platformdirs import user_data_path

    return user_data_path(name, appauthor=False)


def _runs_from_source() -> bool:
    """Whether the game's place tells it from others. That of an installed game does not."""
    caller = Path(calling_files()[0])
    is_installed = hasattr(sys, "frozen") or {"site-packages", "dist-packages"} & {*caller.parts}
    if is_installed or sys.platform == "emscripten" or _running_test():
        return False
    return caller.is_file()  # a prompt or a notebook has none


def _carry_over(old: Path, new: Path) -> None:
    """Start a folder as a copy of an older one, which stays since another game may be using it.

    That is not copied unless it looks like a game's, since any program may have one of that name.
    """
    marks = ("settings.json", "*.save", "saves/*.save")
    if new.exists() or not any(any(old.glob(mark)) for mark in marks):
        return
    with locked(old):
        if not new.exists():  # else another copy of the game was first
            shutil.rmtree(draft := new.with_name(f".stunecs-{new.name}"), ignore_errors=True)
            shutil.copytree(old, draft, symlinks=True, ignore=shutil.ignore_patterns(".stunecs-*"))
            draft.rename(new)


def _running_test() -> str | None:
    """The test that this program is running, but not one that has only started this program."""
    if "pytest" in sys.modules and (test := os.environ.get("PYTEST_CURRENT_TEST")):
        return test.rpartition(" ")[0]
    # unittest keeps no record of the running test and has no hook, so only the call stack can tell.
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
