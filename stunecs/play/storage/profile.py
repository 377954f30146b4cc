"""One world's settings under one name: defaults, stored values, and the live objects for those."""

from __future__ import annotations

import atexit
import pickle
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ...ecs.errors import InvalidTypeError, InvalidValueError, StunecsError
from ...ecs.resources import Resource
from . import values
from .merging import Codes, differs
from .settings_file import MAX_BYTES, SettingsFile, StoredCodes, as_bytes, warn

if TYPE_CHECKING:
    from ...world import World

_CHANGEABLE = (list, dict, set, np.ndarray, tuple)  # a tuple may hold a list
_OWN_CODES = (bool, int, float, str)
BINDINGS = "Input.bindings"
_PENDING: dict[Profile, None] = {}
"""The profiles that have a file, and may have changes that it lacks."""


class Profile:
    """A kept attribute, or a list that the game was lent, may change at any time.

    So those are watched: `collect` compares each with its fingerprint, and stores the differences.
    """

    def __init__(self, world: World | None, folder: Path, *, has_file: bool) -> None:
        self.world, self.folder = world, folder
        self.defaults: dict[str, Any] = {}
        self.stored = StoredCodes(SettingsFile(folder) if has_file else None, self.defaults)
        self.kept: dict[str, tuple[type[Resource], str]] = {}
        self._lent: dict[str, Any] = {}
        self.watched: dict[str, object] = {}
        """The fingerprint of each live object, as it was last stored."""

    def copy_for(self, world: World | None) -> Profile:
        """One that has no file. It keeps no attributes unless it is given a world."""
        twin = Profile(world, self.folder, has_file=False)
        twin.defaults.update(self.defaults)
        twin.stored.codes = self.stored.codes
        if world is not None:
            twin.kept = dict(self.kept)
            twin.watched = {key: self.watched[key] for key in self.kept}
        return twin

    # What the game calls

    def declare(self, defaults: dict[str, Any]) -> None:
        """Give settings their defaults. Stored values that are unlike those are set aside."""
        self._set_defaults(defaults)
        self._show(defaults)
        self._settle(defaults)

    def keep(self, resource: Resource, names: Iterable[str]) -> None:
        """An attribute that is kept already goes on with the default that it had at first."""
        kind = type(resource)
        new = {key: name for name in names if (key := f"{kind.__name__}.{name}") not in self.kept}
        self._set_defaults({key: getattr(resource, name) for key, name in new.items()})
        for key, name in new.items():
            self._show_kept(key, resource, name, in_place=False)
            self.kept[key] = kind, name
            self.watched[key] = self._fingerprint(key)
        self._settle(new)

    def get(self, key: str) -> Any:
        if key in self.watched:
            return self._live(key)
        if isinstance(value := self._value(key), _CHANGEABLE):
            self._lent[key] = value
            self.watched[key] = self._fingerprint(key)
            self._watch()
        return value

    def set(self, key: str, value: Any) -> None:
        if key in self.kept:  # whose own checks come first
            code = self._check(key, value)
            kind, name = self.kept[key]
            setattr(self._resource(kind), name, values.decode(code, self.defaults[key]))
        elif self._lent.get(key, self) is not value:
            self._change(key, value)
            self._lent.pop(key, None)
            self.watched.pop(key, None)
        self.collect()
        self.stored.write(insist=True)
        self._watch()

    # Keeping the live objects and the file in step

    def collect(self, *, quietly: bool = False) -> None:
        """Store what has changed in the live objects.

        A value that cannot be stored is put back as it was. Once all the others are stored, that
        is raised or, if `quietly`, warned of.
        """
        refusals = []
        for key, known in self.watched.items():
            if (fingerprint := self._fingerprint(key)) != known:
                try:
                    self._change(key, self._live(key))
                    self.watched[key] = fingerprint
                except StunecsError as error:
                    refusals.append(error)
                    self._show([key])
        if refusals:
            self.stored.write(insist=True)
            if not quietly:
                raise refusals[0]
            warn(str(refusals[0]))

    def refresh(self) -> None:
        """Take in what other copies of the game have stored. Call `collect` first."""
        before = self.stored.codes
        self.stored.read()
        if self.stored.codes is not before:
            self._show_news(before)

    def adopt(self, codes: Codes) -> None:
        """For a replay: have the values that were recorded."""
        self.collect(quietly=True)
        before, self.stored.codes = self.stored.codes, codes
        self._show_news(before)

    def put_back(self) -> None:
        """Undo what has happened to the live objects since the last `collect`."""
        self._show([key for key, known in self.watched.items() if self._fingerprint(key) != known])

    def flush(self) -> None:
        self.collect(quietly=True)
        self.stored.write(insist=True)

    def close(self) -> None:
        """For when the world closes. The dictionary still works afterwards."""
        self.flush()
        self.kept, self._lent, self.watched = {}, {}, {}
        self._watch()

    def flush_peers(self) -> None:
        """So that this one can see the changes of this program's other worlds."""
        for peer in [*_PENDING] if self.stored.file else ():
            if peer is not self and peer.folder == self.folder:
                peer.flush()
                peer._watch()

    def _watch(self) -> None:
        if self.stored.file and (self.watched or self.stored.is_unwritten):
            _PENDING[self] = None
        else:
            _PENDING.pop(self, None)

    def _value(self, key: str) -> Any:
        """A fresh copy of the stored value, or of the default."""
        default = self.defaults[key]
        if type(code := self.stored.codes.get(key, default)) is type(default) in _OWN_CODES:
            return code
        if key in self.stored.codes:
            try:
                return values.checked(self.stored.codes[key], default)
            except values.ERRORS as error:
                self.stored.drop_damaged(key, str(error))
        return values.copied(default)

    def _check(self, key: str, value: Any) -> Any:
        default = self.defaults[key]
        with _naming(key):
            as_bytes({key: (code := values.encode(value, default))})
            back = values.decode(code, default)
        is_other_enum = isinstance(value, Enum) and value is not back
        if is_other_enum or not values.is_like(back, default):
            raise InvalidTypeError(f"{key} must be like {default!r:.40}, not {value!r:.40}")
        return code

    def _change(self, key: str, value: Any) -> None:
        codes = self.stored.codes | {key: self._check(key, value)}
        if values.same(value, self.defaults[key]):
            del codes[key]
        if differs(codes, self.stored.codes, key):
            if self.stored.file and len(as_bytes(codes)) > MAX_BYTES:
                raise InvalidValueError(f"{key} is too large: settings hold {MAX_BYTES:,} bytes")
            self.stored.codes = codes

    def _set_defaults(self, defaults: dict[str, Any]) -> None:
        copies = {}
        for key, value in defaults.items():
            with _naming(key):
                copies[key] = values.copied(value)
        self.collect()
        self.defaults.update(copies)

    def _settle(self, keys: Iterable[str]) -> None:
        """Check the stored values of new settings, and bring those of release 0.2.0 up to date.

        That stored a dictionary whole, which would shut out the game's later defaults.
        """
        for key in keys:
            value = self._live(key) if key in self.kept else self._value(key)
            code = self.stored.codes.get(key)
            if type(code) is type(self.defaults[key]) is dict and not values.is_changes(code):
                self._change(key, value)
        self.stored.write(insist=True)
        self._watch()

    def _resource(self, kind: type[Resource]) -> Resource:
        assert self.world is not None
        return kind.of(self.world)

    def _live(self, key: str) -> Any:
        if key in self._lent:
            return self._lent[key]
        kind, name = self.kept[key]
        return getattr(self._resource(kind), name, self.defaults[key])

    def _show_news(self, before: Codes) -> None:
        self._show([key for key in self.defaults if differs(before, self.stored.codes, key)])

    def _show(self, keys: Iterable[str]) -> None:
        """Give the live objects their stored values."""
        for key in keys:
            if key in self.kept:
                kind, name = self.kept[key]
                self._show_kept(key, self._resource(kind), name, in_place=True)
            elif key in self._lent:
                self._lent[key] = values.refilled(self._lent[key], self._value(key))
            if key in self.watched:
                self.watched[key] = self._fingerprint(key)

    def _show_kept(self, key: str, resource: Resource, name: str, *, in_place: bool) -> None:
        # What only the class has is shared with other worlds, so it is never refilled.
        present = vars(resource).get(name) if in_place else None
        try:
            setattr(resource, name, values.refilled(present, self._value(key)))
        except (StunecsError, *values.ERRORS) as error:
            self.stored.drop_damaged(key, str(error))
            setattr(resource, name, self._value(key))

    def _fingerprint(self, key: str) -> object:
        """It differs whenever the live object does. It is only compared, and never unpickled."""
        if key == BINDINGS and key in self.kept:  # too slow to copy and pickle twice in every step
            resource = self._resource(self.kept[key][0])
            if quick := getattr(resource, "_fingerprint_of_bindings", None):
                return quick()
        try:
            return pickle.dumps(self._live(key))
        except Exception:  # then `_change` says what is wrong with it
            return None


@contextmanager
def _naming(key: str) -> Iterator[None]:
    try:
        yield
    except values.ERRORS as error:
        raise InvalidTypeError(f"the setting {key} cannot be stored: {error}") from None


@atexit.register
def _flush_all() -> None:
    for profile in [*_PENDING]:
        profile.flush()
