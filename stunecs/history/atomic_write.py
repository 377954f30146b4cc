"""Writes a file all or nothing."""

import errno
import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

_WAITS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)  # seconds


@contextmanager
def replacing(path: str | os.PathLike[str], encoding: str | None = None) -> Iterator[IO[Any]]:
    """A hidden draft, which takes the place of `path` once it is whole and on the disk.

    It takes bytes, or text if there is an `encoding`. An `OSError` names `path`, not the draft.
    """
    target = Path(os.path.realpath(path))
    draft = target.parent / f".stunecs-{os.urandom(6).hex()}.part"
    mode, newline = ("x", "") if encoding else ("xb", None)
    try:
        if target.exists() and not target.is_file():
            raise OSError(errno.EISDIR if target.is_dir() else errno.EINVAL, "it is not a file")
        with draft.open(mode, encoding=encoding, newline=newline) as file:
            with suppress(OSError):
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        _replace(draft, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _replace(draft: Path, target: Path) -> None:
    """Windows refuses while a virus scanner or a sync client has either open, so wait for that."""
    for wait in _WAITS if sys.platform == "win32" else ():
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(wait)
    draft.replace(target)
