"""The file `settings.json`, which other copies of the game read and write too."""

from __future__ import annotations

import json
import os
import shutil
import warnings
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from time import monotonic, time
from typing import Any

from ...history.atomic_write import locked, replacing
from .merging import Codes, merged_codes

NAME = "settings.json"
MAX_BYTES = 10_000_000
_FINE_CLOCK, _COARSE_CLOCK = 0.2, 3.0
"""Seconds. Two writes that lie closer may give a file the same time. A coarse clock, such as
that of a FAT disk, counts whole seconds."""
_SLOW_FAILURE, _SLOW_RETRY = 0.25, 20
"""A write that fails after that many seconds is tried again after so many times as long."""


class DamagedError(ValueError):
    """The file holds no settings."""


def parse(data: bytes) -> Codes:
    try:
        if len(data) > MAX_BYTES:
            raise ValueError(f"it has over {MAX_BYTES:,} bytes")
        if not isinstance(codes := json.loads(data), dict):
            raise ValueError("it holds no names and values")
        json.dumps(codes, allow_nan=False)
    except (ValueError, RecursionError) as error:
        raise DamagedError(str(error)) from None
    return codes


def as_bytes(codes: Codes) -> bytes:
    return json.dumps(codes, indent=1).encode()


class SettingsFile:
    """Reading it costs one `stat` while it stays the same. Each method may raise `OSError`."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / NAME
        self._name = str(self.path)  # which `os.stat` takes faster
        self._stamp: object = None
        self._data: bytes | None = None
        self._codes: Codes = {}

    def read(self) -> Codes:
        """The same object for as long as the file is the same. Raises `DamagedError`."""
        try:
            status = os.stat(self._name)
            if (stamp := (status.st_mtime_ns, status.st_size, status.st_ino)) == self._stamp:
                return self._codes
            with open(self.path, "rb") as file:
                data = file.read(min(os.fstat(file.fileno()).st_size, MAX_BYTES) + 1)
            tick = _FINE_CLOCK if status.st_mtime_ns % 10**9 else _COARSE_CLOCK
            is_settled = abs(time() - status.st_mtime) > tick
        except FileNotFoundError:
            data, is_settled = b"{}", False
        if data != self._data:
            self._codes, self._data = parse(data), data
        self._stamp = stamp if is_settled else None
        return self._codes

    def write(self, codes: Codes) -> None:
        with replacing(self.path) as file:
            file.write(data := as_bytes(codes))
        self._codes, self._data, self._stamp = codes, data, None

    def copy_aside(self) -> Path:
        """Keep a damaged file under another name, so that its owner can mend it."""
        names = (self.path.with_name(f"settings.damaged-{number}.json") for number in count(1))
        aside = next(name for name in names if not name.exists())
        with open(self.path, "rb") as damaged, replacing(aside) as copy:
            shutil.copyfileobj(damaged, copy)
        return aside


class StoredCodes:
    """One copy's view of a settings file, with the changes that it has yet to write.

    With no `file`, as in a fork, the changes are never written.
    """

    def __init__(self, file: SettingsFile | None, defaults: Mapping[str, Any]) -> None:
        self.file, self._defaults = file, defaults
        self.codes: Codes = {}
        """It is replaced, and never changed in place."""
        self._base = self.codes
        """What the file held before this copy's unwritten changes."""
        self._damage: str | None = None
        self._is_failing, self._retry_at = False, 0.0

    @property
    def is_unwritten(self) -> bool:
        return self.file is not None and self.codes is not self._base

    def drop_damaged(self, key: str, reason: str) -> None:
        """The next write sets the file aside first, so that the value is not gone for good."""
        self._damage = self._damage or f"{key}: {reason}"
        self.codes = {other: code for other, code in self.codes.items() if other != key}

    def read(self) -> None:
        """Take in what other copies have written."""
        if self.file is None:
            return
        try:
            theirs = self.file.read()
        except DamagedError:
            self.codes = dict(self.codes)  # so that `write` replaces the file
        except OSError as error:
            self._report("read", error)
        else:
            if theirs is not self._base and self.is_unwritten:
                mine = merged_codes(self._base, self.codes, theirs, self._defaults)
                self.codes, self._base = mine, theirs
            elif theirs is not self._base:
                self.codes = self._base = theirs

    def write(self, *, insist: bool) -> None:
        """Add this copy's changes to the file. After a failure they wait for the next call.

        A failure that was slow is not tried again soon, unless one `insist`s.
        """
        if self.codes is self._base or not self.file:
            return
        if (began := monotonic()) < self._retry_at and not insist:
            return
        try:
            with locked(self.file.path.parent):
                self._write(self.file)
        except OSError as error:
            spent = monotonic() - began
            self._retry_at = began + _SLOW_RETRY * spent * (spent > _SLOW_FAILURE)
            self._report("written", error)
        else:
            self._is_failing, self._retry_at = False, 0.0

    def _write(self, file: SettingsFile) -> None:
        try:
            theirs = file.read()
        except DamagedError as error:
            self._damage, theirs = str(error), self._base
        codes = merged_codes(self._base, self.codes, theirs, self._defaults)
        aside = file.copy_aside() if self._damage and file.path.exists() else None
        reason, self._damage = self._damage, None
        file.write(codes)
        # If the file has others' changes too, the next `read` brings them.
        self._base = self.codes
        if aside:
            warn(f"the settings were damaged ({reason}); the old file is now {aside}")

    def _report(self, verb: str, error: OSError) -> None:
        if not self._is_failing:
            self._is_failing = True
            warn(f"the settings cannot be {verb}, and will be tried again: {error}")


def warn(message: str) -> None:
    warnings.warn(message, stacklevel=2)
