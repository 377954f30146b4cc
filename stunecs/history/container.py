"""The container of saves and replays: a checked header, a JSON document and raw arrays."""

from __future__ import annotations

import hashlib
import json
import math
import os
import stat
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from .. import __version__
from ..ecs.errors import InvalidTypeError, StunecsError
from ..ecs.fields import Array
from .atomic_write import replacing

PathLike: TypeAlias = str | os.PathLike[str]

FORMAT = 1
MAX_DOCUMENT_BYTES = 2**28
MAX_ARRAY_BYTES = 2**30

_MAGIC = {"save": b"stunecs save", "replay": b"stunecs play"}
# Magic, format, the unpacked lengths of the document and of the arrays. SHA-256 follows.
_HEADER = struct.Struct("<12sIQQ")
_CHECKSUM_END = _HEADER.size + 32
_NUMBERS = "biufc"


class SaveError(StunecsError, OSError, ValueError):
    """A save or a replay cannot be written or read. No file and no world has changed."""


class MissingSaveError(SaveError, FileNotFoundError):
    """There is no such file."""


class Arrays:
    """The part of a file that holds numbers. The document says where each array lies."""

    def __init__(self, data: bytes | bytearray = b"") -> None:
        self.data = bytearray(data)
        self._handed_out = 0

    def add(self, array: Array) -> dict[str, Any]:
        if array.dtype.kind not in _NUMBERS:
            raise SaveError(f"it is an array of {array.dtype}, not of numbers")
        kind, at = array.dtype.newbyteorder("<"), len(self.data)
        self.data += array.astype(kind, copy=False).tobytes()
        return {"type": kind.str, "shape": list(array.shape), "at": at}

    def get(self, place: dict[str, Any]) -> Array:
        name, shape = text(place["type"]), [natural(side) for side in place["shape"]]
        require(name[1:2] in _NUMBERS and name[2:].isdigit(), "an array's type")
        kind, count = np.dtype(name), math.prod(shape)
        self._handed_out += count * kind.itemsize  # or a small file could fill the memory
        require(self._handed_out <= len(self.data), "an array's size")
        array = np.frombuffer(self.data, kind, count, natural(place["at"])).reshape(shape)
        return array != 0 if kind.kind == "b" else array.astype(kind.newbyteorder("="))

    def integers(self, place: dict[str, Any]) -> Array:
        array = self.get(place)
        require(array.ndim == 1 and array.dtype.kind in "iu", "a list of whole numbers")
        return array.astype(np.int64)


def require(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"{what} makes no sense")


def natural(value: Any, most: int = 2**62) -> int:
    require(type(value) is int and 0 <= value <= most, "a count or an index")
    return int(value)


def text(value: Any) -> str:
    require(isinstance(value, str), "a name")
    return str(value)


@contextmanager
def blaming(path: PathLike) -> Iterator[None]:
    """Whatever goes wrong with a file's contents becomes one kind of error, which names it."""
    try:
        yield
    except SaveError as error:
        raise type(error)(f"cannot load {os.fspath(path)}: {_tidy(error)}") from None
    except Exception as error:
        lack = f"it lacks {error}" if type(error) is KeyError else _tidy(error)
        raise SaveError(f"cannot load {os.fspath(path)}: it is damaged ({lack})") from error


def _tidy(error: Exception) -> str:
    """The message quotes the file, which must not steer the terminal."""
    return "".join(letter for letter in str(error)[:500] if letter.isprintable())


def as_path(path: Any) -> Path:
    if not isinstance(path, (str, os.PathLike)) or not os.fspath(path):
        raise InvalidTypeError(f"expected the name of a file, not {path!r}")
    return Path(path)


def pack(kind: str, document: Any, arrays: Arrays) -> bytes:
    document = {"release": __version__, **document}
    words = json.dumps(document, separators=(",", ":"), allow_nan=False).encode()
    _check_sizes(len(words), len(arrays.data))
    header = _HEADER.pack(_MAGIC[kind], FORMAT, len(words), len(arrays.data))
    body = zlib.compress(words + arrays.data, 1)
    return header + hashlib.sha256(header + body).digest() + body


def _check_sizes(document: int, arrays: int) -> None:
    if document > MAX_DOCUMENT_BYTES or arrays > MAX_ARRAY_BYTES:
        raise SaveError(
            f"it is too large: a file holds at most {MAX_DOCUMENT_BYTES >> 20} MiB of objects "
            f"and {MAX_ARRAY_BYTES >> 20} MiB of arrays"
        )


def read(kind: str, path: PathLike) -> tuple[Any, Arrays]:
    data = read_bytes(kind, path)
    with blaming(path):
        return unpack(kind, data)


def read_bytes(kind: str, path: PathLike) -> bytes:
    """The whole file, once its header has shown that it is of that kind and a sound size."""
    source = as_path(path)
    with blaming(path):
        try:
            if not stat.S_ISREG(source.stat().st_mode):
                raise SaveError("it is not a file")
            with source.open("rb") as file:
                head = file.read(_CHECKSUM_END)
                if os.fstat(file.fileno()).st_size > 1.01 * sum(_lengths(kind, head)) + 1024:
                    raise SaveError("it is too large for what its header says it holds")
                return head + file.read()
        except SaveError:
            raise
        except OSError as error:
            missing = isinstance(error, FileNotFoundError)
            raise (MissingSaveError if missing else SaveError)(error.strerror) from None


def unpack(kind: str, data: bytes) -> tuple[Any, Arrays]:
    """The reverse of `pack`. Call it inside `blaming`."""
    head, body = data[:_CHECKSUM_END], data[_CHECKSUM_END:]
    lengths = _lengths(kind, head)
    if hashlib.sha256(head[: _HEADER.size] + body).digest() != head[_HEADER.size :]:
        raise SaveError("it is truncated or corrupt: its checksum is wrong")
    data = zlib.decompressobj().decompress(body, sum(lengths) + 1)
    require(len(data) == sum(lengths), "its length")
    return json.loads(data[: lengths[0]]), Arrays(data[lengths[0] :])


def kind_of(data: bytes) -> str:
    """What a file says it is. One that says neither counts as a save, which `read` then refuses."""
    return "replay" if data.startswith(_MAGIC["replay"]) else "save"


def _lengths(kind: str, head: bytes) -> tuple[int, int]:
    for other, magic in _MAGIC.items():
        if other != kind and head.startswith(magic):
            raise SaveError(f"it is a {other}, not a {kind}")
    if not _MAGIC[kind].startswith(head[:12]):
        raise SaveError(f"it is not a stunecs {kind}")
    if len(head) < _CHECKSUM_END:
        raise SaveError("it is truncated")
    _, version, document, arrays = _HEADER.unpack_from(head)
    if version > FORMAT:
        raise SaveError(f"it has the newer format {version}, not {FORMAT}; upgrade stunecs")
    require(version, "its format")
    _check_sizes(document, arrays)
    return document, arrays


def write(path: PathLike, data: bytes) -> None:
    """All or nothing: the old file stays until the new one is whole and on the disk."""
    try:
        with replacing(as_path(path)) as file:
            file.write(data)
    except OSError as error:
        missing = isinstance(error, FileNotFoundError)
        failure = (MissingSaveError if missing else SaveError)(
            f"cannot write {os.fspath(path)}: {error.strerror}"
        )
        failure.errno = error.errno
        raise failure from None


def require_folder(path: PathLike) -> None:
    """So that an hour of play does not end in finding that it has nowhere to go."""
    target = as_path(path)
    if target.is_dir() or not os.access(target.resolve().parent, os.W_OK):
        raise SaveError(f"cannot write {target}: it needs a folder that exists and may be written")
