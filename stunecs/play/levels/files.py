"""The text of a level's files however they were saved, and the files that those refer to."""

import codecs
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from ...ecs.errors import StunecsError, suggestion
from ..assets import FOUND, MISSING, AssetError, folded, locate

MAX_BYTES = 2**25
MAX_CELLS = 2**25
"""In all the layers of a level."""
MAX_OBJECTS = 500_000

# The mark of UTF-32 starts with that of UTF-16, so it is tried first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


class LevelError(AssetError):
    """A level is broken, too large, or has something that the game gave no meaning."""


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Adds the file and place to what the rest of the framework refuses."""
    try:
        yield
    except LevelError:
        raise
    except StunecsError as error:
        raise LevelError(f"{place}: {error}") from None


def read_text(path: Path) -> str:
    FOUND.add(path)
    try:
        data = path.read_bytes() if path.stat().st_size <= MAX_BYTES else None
    except OSError as error:
        raise LevelError(f"{path} cannot be read: {error.strerror}") from None
    if data is None:
        raise LevelError(f"{path} is too large: at most {MAX_BYTES >> 20} MB")
    for encoding in _encodings(data):
        try:
            return plain_lines(data.decode(encoding))
        except (UnicodeError, LookupError):
            continue
    raise LevelError(f"{path} is not text in an encoding that can be told; save it as UTF-8")


def _encodings(data: bytes) -> list[str]:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return [encoding]
    if b"\0" in data[:2]:
        return ["utf-16-le" if data[0] else "utf-16-be"]
    declared = re.match(rb"""\s*<\?xml[^>]{0,99}encoding=["']([\w-]{1,30})""", data)
    return ["utf-8", *([declared[1].decode()] if declared else []), "cp1252"]


def plain_lines(text: str) -> str:
    """Without a byte order mark or DOS's end mark, and with every line ending in LF."""
    # A file that was converted to CRLF twice has two CRs.
    return re.sub("\r\r\n|\r\n?", "\n", text.lstrip("\ufeff").rstrip("\x1a"))


def find_beside(folder: Path, name: str, place: str) -> Path:
    """The file that a level names, also if it was made where case and slashes do not matter."""
    if path := locate([folder], [name]):
        return path.resolve()
    MISSING[:] = [folder], [name]
    # Name the first part of the path that is missing.
    for part in Path(name.replace("\\", "/")).parts:
        names = sorted(entry.name for entry in islice(folder.glob("*"), 5000))
        alike = [other for other in names if folded(other) == folded(part)]
        if not (alike or os.path.exists(folder / part)):
            missing = f"there is no {name!r}: {folder} has no {part!r}"
            raise LevelError(f"{place}: {missing}{suggestion(part, names)}")
        folder /= part if part in alike or not alike else alike[0]
    raise LevelError(f"{place}: {name!r} is not a file")
