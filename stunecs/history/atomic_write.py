"""Writes a file all or nothing, and lets two programs take turns at one."""

import errno
import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

if sys.platform == "win32":
    import msvcrt

    def _lock(file: IO[Any]) -> None:
        try:
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        except PermissionError:
            raise BlockingIOError from None

elif sys.platform == "emscripten":

    def _lock(file: IO[Any]) -> None:
        """A page has its files to itself."""

else:
    import fcntl

    def _lock(file: IO[Any]) -> None:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


_WAITS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)  # seconds
_LOCK_PATIENCE, _LOCK_POLL = 2.0, 0.001  # seconds
_DRAFT_PREFIX, _DRAFT_SUFFIX = ".stunecs-", ".part"
_CROWD = 1000
_crowded: set[Path] = set()
"""Folders with so many files that they are searched for drafts only once."""


@contextmanager
def replacing(path: str | os.PathLike[str], encoding: str | None = None) -> Iterator[IO[Any]]:
    """A hidden draft, which takes the place of `path` once it is whole and on the disk.

    It takes bytes, or text if there is an `encoding`. An `OSError` names `path`, not the draft.
    """
    target = Path(os.path.realpath(path))
    try:
        if target.exists() and not target.is_file():
            raise OSError(errno.EISDIR if target.is_dir() else errno.EINVAL, "it is not a file")
        clear_drafts(target.parent)
        with ExitStack() as stack:
            draft, file = _new_draft(target.parent, encoding, stack)
            with suppress(OSError):
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
            if sys.platform == "win32":  # which cannot rename an open file
                file.close()
            _replace(draft, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from None


def _new_draft(folder: Path, encoding: str | None, stack: ExitStack) -> tuple[Path, IO[Any]]:
    """It is locked while it is open, which tells `clear_drafts` that its writer is alive."""
    mode, newline = ("x", "") if encoding else ("xb", None)
    while True:
        draft = folder / f"{_DRAFT_PREFIX}{os.urandom(6).hex()}{_DRAFT_SUFFIX}"
        stack.callback(_remove, draft)
        file = stack.enter_context(draft.open(mode, encoding=encoding, newline=newline))
        # Another program may have cleared it in the moment before it was locked.
        if _try_lock(file) and draft.exists():
            return draft, file


def _replace(draft: Path, target: Path) -> None:
    """Windows refuses while a virus scanner or a sync client has either open, so wait for that."""
    for wait in _WAITS if sys.platform == "win32" else ():
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(wait)
    draft.replace(target)


def clear_drafts(folder: Path) -> None:
    """Remove the drafts that killed programs have left, and none that is being written."""
    if folder in _crowded or sys.platform == "emscripten":  # a page never stores a draft
        return
    try:
        names = os.listdir(folder)
    except OSError:
        return
    if len(names) > _CROWD:
        _crowded.add(folder)
    for name in names:
        if name.startswith(_DRAFT_PREFIX) and name.endswith(_DRAFT_SUFFIX):
            with suppress(OSError):
                _remove_if_abandoned(folder / name)


def _remove_if_abandoned(draft: Path) -> None:
    if sys.platform == "win32":
        # An open draft cannot be removed, and a closed one may still be waiting in `_replace`.
        if time.time() - draft.stat().st_mtime > 2 * sum(_WAITS):
            draft.unlink()
    elif draft.is_file():
        with draft.open("rb") as file:
            _lock(file)
            draft.unlink()


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _try_lock(file: IO[Any]) -> bool:
    """False if another has the lock. A file system that has no locks counts as granting it."""
    try:
        _lock(file)
    except OSError as error:
        return not isinstance(error, BlockingIOError)
    return True


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make the folder, and wait until no other program holds its lock. A kill releases it."""
    folder.mkdir(parents=True, exist_ok=True)
    deadline = time.monotonic() + _LOCK_PATIENCE
    with open(folder / ".stunecs-lock", "ab") as file:
        while not _try_lock(file):
            if time.monotonic() > deadline:
                raise OSError(errno.EBUSY, "another program keeps it locked", os.fspath(folder))
            time.sleep(_LOCK_POLL)
        yield
