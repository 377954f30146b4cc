"""Saves on the disk: the names of slots, and what happens when two copies write the same one."""

from __future__ import annotations

import os
import re
import shutil
import sys
import time
import unicodedata
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from ...history import container
from ...history.atomic_write import locked, replacing
from ...history.container import PathLike, SaveError
from ..assets import stamp

FOLDER, SUFFIX = "saves", ".save"
OTHER_COPY = " (other copy)"
# What Windows, macOS or Linux refuses or drops in a file's name. A page's downloads use "~"
# for "/", and "%" is the escape character.
_UNSAFE = re.compile(
    r'[\x00-\x1f\x7f"%*/:<>?\\|~]|^[. ]|^(?=(con|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$)).', re.I
)

_STARTED = time.time_ns()
_SEEN: dict[str, tuple[int, ...]] = {}
"""The stamp that each save had when this program last loaded or wrote it."""


def file_name(slot: str) -> str:
    return _UNSAFE.sub(lambda match: f"%{ord(match[0]):02X}", slot) + SUFFIX


def folded(slot: str) -> str:
    """Names that Windows or macOS takes for the same are the same everywhere."""
    return unicodedata.normalize("NFC", slot).casefold()


def times_in(folder: Path) -> dict[str, float]:
    """When each save in the folder was written, by its file's name."""
    times = {}
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.endswith(SUFFIX) and entry.name[0] != "." and entry.is_file():
                with suppress(FileNotFoundError):  # another copy has just deleted it
                    times[entry.name] = entry.stat().st_mtime
    return times


def slot_name(file: str) -> str:
    return unicodedata.normalize("NFC", unquote(file.removesuffix(SUFFIX)))


def read(path: PathLike) -> bytes:
    before = stamp(source := container.as_path(path))
    data = container.read_bytes("save", path)
    _SEEN[os.path.abspath(source)] = before
    return data


def write(path: PathLike, data: bytes, *, is_slot: bool) -> None:
    """A slot, or any save in a page, may be another copy's too. What that one wrote is kept."""
    target = Path(os.path.abspath(container.as_path(path)))
    try:
        if is_slot:
            with locked(target.parent):
                _write_shared(path, target, data)
        elif sys.platform == "emscripten":
            _write_shared(path, target, data)
        else:
            container.write(path, data)
    except SaveError:
        raise
    except OSError as error:
        raise SaveError(f"cannot write {os.fspath(path)}: {error.strerror}") from None


def _write_shared(path: PathLike, target: Path, data: bytes) -> None:
    if _is_news(target):
        modified, other = target.stat().st_mtime_ns, target.with_stem(target.stem + OTHER_COPY)
        with target.open("rb") as theirs, replacing(other) as copy:
            shutil.copyfileobj(theirs, copy)
        _set_time(other, modified)
    container.write(path, data)
    _set_time(target, time.time_ns())  # a disk's own clock is too coarse to order two saves
    _SEEN[str(target)] = stamp(target)


def _is_news(target: Path) -> bool:
    """Whether another program has written it while this one ran, and this one has not loaded it."""
    if not target.is_file():
        return False
    seen = _SEEN.get(str(target))
    return stamp(target) != seen if seen else target.stat().st_mtime_ns > _STARTED


def _set_time(path: Path, nanoseconds: int) -> None:
    with suppress(OSError):
        os.utime(path, ns=(nanoseconds, nanoseconds))


def delete(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise SaveError(f"cannot delete {path}: {error.strerror}") from None
