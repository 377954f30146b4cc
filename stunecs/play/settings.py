"""What outlasts a run: the player's choices and high scores, in one JSON file."""

from __future__ import annotations

import json
import os
import re
import warnings
from collections.abc import Iterator, MutableMapping
from contextvars import ContextVar
from copy import copy, deepcopy
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..ecs.declarations import immutable, listed_as, world_processor
from ..ecs.errors import (
    InvalidTypeError,
    InvalidValueError,
    NotFoundError,
    StunecsError,
    suggestion,
)
from ..ecs.processor import TickingProcessor
from ..ecs.resources import Resource
from ..ecs.scope import add_once
from ..history.atomic_write import replacing

if TYPE_CHECKING:
    from ..world import World

MAX_BYTES = 10_000_000

RECORDED: ContextVar[dict[str, Any] | None] = ContextVar("recorded settings", default=None)
"""While a replay builds its world: what the file held when it was recorded."""


@immutable
class Settings(MutableMapping[str, Any]):
    """A dictionary that is kept in the user's data folder for the game of this `name`.

    Make it in `build`, for its `world`. Its keys are those of `defaults`, and each assignment is
    written at once. Snapshots and saves leave it alone, and a fork, a replay or a test never
    touches the real file. Another key raises `NotFoundError`, and a value that JSON cannot hold, or
    unlike its default, `InvalidTypeError`.
    """

    _instead = "nothing of it, and use Settings.of(world)"

    def __init__(self, world: World, name: str, /, **defaults: Any) -> None:
        if not (isinstance(name, str) and re.fullmatch(r"\w([\w .-]{0,62}\w)?", name)):
            raise InvalidValueError(f"Settings needs a name fit for a folder, not {name!r}")
        self._defaults = {key: _plain(key, value) for key, value in defaults.items()}
        self._kept: dict[str, tuple[type[Resource], str]] = {}
        self._world, recorded = world, RECORDED.get()
        self.path = _folder(name) / "settings.json" if recorded is None else None
        """The file. It is None in a fork or a replay."""
        self._stored = self._read() if recorded is None else deepcopy(recorded)
        for key, default in self._defaults.items():
            if not _is_like(self._stored.get(key, default), default):
                self._refuse(key, f"it is not like {default!r}")
        self._at_first = deepcopy(self._stored)
        world._settings = self

    @classmethod
    def of(cls, world: World) -> Settings:
        """The one that was made for `world`. Raises `NotFoundError` if none was."""
        if (settings := _find(world)) is None:
            raise NotFoundError('this world has no settings: call Settings(world, "name") in build')
        return settings

    def keep(self, resource: Resource, *names: str) -> None:
        """Give attributes of a `resource`, such as `world.audio`, their stored values.

        From then on those in `names` are stored when they change, and neither a restore nor a load
        alters them. Raises `NotFoundError` for one that it lacks.
        """
        if not isinstance(resource, Resource):
            raise InvalidTypeError(f"keep takes a Resource, such as world.audio, not {resource!r}")
        for name in names:
            if not hasattr(resource, name):
                raise NotFoundError(f"{type(resource).__name__} has no {name!r} to keep")
            key = f"{type(resource).__name__}.{name}"
            self._defaults[key] = _plain(key, getattr(resource, name))
            self._kept[key] = type(resource), name
        self._apply(self._world)
        add_once(self._world, KeepSettings)

    def __getitem__(self, key: str) -> Any:
        if key not in self._defaults:
            raise NotFoundError(f"there is no setting {key!r}{suggestion(key, self._defaults)}")
        return deepcopy(self._stored.get(key, self._defaults[key]))

    def __setitem__(self, key: str, value: Any) -> None:
        if (value := _plain(key, value)) != self[key]:
            if not _is_like(value, self._defaults[key]):
                raise InvalidTypeError(f"{key} must be like {self._defaults[key]!r}, not {value!r}")
            self._write(key, value)
            self._stored[key] = value

    def __delitem__(self, key: str) -> None:
        self[key] = self._defaults.get(key)

    def __iter__(self) -> Iterator[str]:
        return iter(self._defaults)

    def __len__(self) -> int:
        return len(self._defaults)

    def _read(self) -> dict[str, Any]:
        assert self.path is not None
        try:
            if self.path.stat().st_size > MAX_BYTES:
                raise ValueError(f"it has over {MAX_BYTES:,} bytes")
            if not isinstance(stored := json.loads(self.path.read_bytes()), dict):
                raise ValueError("it holds no names and values")
            json.dumps(stored, allow_nan=False)
            return stored
        except FileNotFoundError:
            pass
        except (ValueError, RecursionError) as error:
            self._set_aside(str(error))
        except OSError as error:
            warnings.warn(f"settings will not be kept: {error}", stacklevel=4)
            self.path = None
        return {}

    def _set_aside(self, reason: str) -> None:
        if (path := self.path) is None or not path.exists():
            return
        names = (path.with_name(f"settings.damaged-{number}.json") for number in count(1))
        aside = next(name for name in names if not name.exists())
        try:
            path.rename(aside)
        except OSError:
            aside, self.path = path, None  # so that it is never overwritten
        warnings.warn(f"the settings are damaged ({reason}); they are now in {aside}", stacklevel=5)

    def _refuse(self, key: str, reason: str) -> None:
        """Set the file aside, and write its other values again."""
        del self._stored[key]
        self._set_aside(f"{key}: {reason}")
        self._store(self._stored)

    def _write(self, key: str, value: Any) -> None:
        """Into the file as it is now, since the game may be running twice."""
        if self.path:
            self._store(self._stored | self._read() | {key: value})

    def _store(self, values: dict[str, Any]) -> None:
        if len(text := json.dumps(values, indent=1)) > MAX_BYTES:
            raise InvalidValueError(f"settings hold at most {MAX_BYTES:,} bytes")
        try:
            if self.path:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                with replacing(self.path, "utf-8") as file:
                    file.write(text)
        except OSError as error:
            warnings.warn(f"settings cannot be written: {error}", stacklevel=4)

    def _apply(self, world: World) -> None:
        for key, (kind, name) in self._kept.items():
            try:
                if not _is_like(self[key], self._defaults[key]):
                    raise InvalidTypeError(f"it is not like {self._defaults[key]!r:.40}")
                setattr(kind.of(world), name, self[key])
            except StunecsError as error:
                self._refuse(key, str(error))
        _Applied.of(world).values = self._present(world)

    def _present(self, world: World) -> dict[str, Any]:
        return {key: getattr(kind.of(world), name) for key, (kind, name) in self._kept.items()}


class _Applied(Resource):
    """The kept values as they were last seen. A restore or a load drops it."""

    scope = "derived"
    values: dict[str, Any] | None = None


@listed_as("KeepSettings")
@world_processor()
class KeepSettings(TickingProcessor):
    """Stores the kept attributes that have changed."""

    def tick(self, world: World, dt: float) -> None:
        if (settings := _find(world)) is None:
            return
        if (seen := _Applied.of(world)).values is None:
            settings._apply(world)
        elif (present := settings._present(world)) != seen.values:
            settings.update({k: v for k, v in present.items() if v != seen.values.get(k)})
            seen.values = deepcopy(present)


def detached(settings: Settings | None) -> Settings | None:
    """For a fork: a copy that has no file."""
    if settings is not None:
        settings = copy(settings)
        settings.path, settings._stored = None, deepcopy(settings._stored)
    return settings


def as_first_read(world: World) -> dict[str, Any]:
    return {} if (settings := _find(world)) is None else settings._at_first


def _find(world: World) -> Settings | None:
    return world._settings


def _plain(key: str, value: Any) -> Any:
    """As it will be read back."""
    try:
        return json.loads(json.dumps(value, allow_nan=False, default=_number))
    except (TypeError, ValueError) as error:
        raise InvalidTypeError(f"the setting {key} cannot be stored: {error}") from None


def _number(value: Any) -> Any:
    if not hasattr(value, "tolist"):  # as NumPy's numbers and arrays have
        raise TypeError(f"JSON has no {type(value).__name__}")
    return value.tolist()


def _is_like(value: Any, default: Any) -> bool:
    return default is None or {type(value), type(default)} in ({type(default)}, {int, float})


def _folder(name: str) -> Path:
    if given := os.environ.get("STUNECS_DATA"):
        return Path(given, name)
    if test := os.environ.get("PYTEST_CURRENT_TEST"):
        return Path(_folder_of_test(test.rpartition(" ")[0]).name, name)
    from platformdirs import user_data_path

    return user_data_path(name, appauthor=False)


@lru_cache(1)
def _folder_of_test(test: str) -> Any:
    import atexit
    from tempfile import TemporaryDirectory

    atexit.register((folder := TemporaryDirectory(prefix="stunecs-")).cleanup)
    return folder
