"""Saves by name, in the game's own folder."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from ...ecs.declarations import immutable
from ...ecs.errors import InvalidTypeError, InvalidValueError, NotFoundError, suggestion
from ...history.container import MissingSaveError
from . import save_files
from .gateway import Gateway, acting_for
from .profile import Profile

if TYPE_CHECKING:
    from ...world import World

MAX_NAME = 50


@immutable
class Slots(Mapping[str, datetime]):
    """`Settings.slots`: the time at which each of a game's saves was written, the newest first.

    A slot's name is any text of 1 to 50 characters, in which case makes no difference. `del`
    deletes one. An unknown name raises `NotFoundError`.

    >>> from stunecs import Settings, World
    >>> with World() as world:
    ...     slots = Settings(world, "my-game").slots
    ...     slots.save("before the boss")
    ...     list(slots)
    ['before the boss']
    """

    _instead = "nothing of it, and use Settings.of(world).slots"

    def __init__(self, world: World, name: str, profile: Profile, /) -> None:
        self._world, self._name, self._profile = world, name, profile

    @property
    def folder(self) -> Path | None:
        """Where the files lie. It is None in a fork or a replay."""
        return None if self._gateway().sandbox else self._profile.folder / save_files.FOLDER

    def save(self, name: str) -> None:
        """Save the world as `name`, as `World.save` does. Raises `SaveError` if it cannot."""
        self._acting_world().save(self._path(self._file(name) or _new_file(name)))

    def load(self, name: str) -> None:
        """Load the slot `name`, as `World.load` does. Raises `SaveError` if it cannot."""
        if (file := self._file(name)) is None:
            raise MissingSaveError(f"cannot load: {self._lack(name)}")
        self._acting_world().load(self._path(file))

    def __getitem__(self, name: str) -> datetime:
        times = self._times()
        if not isinstance(name, str) or (file := _among(times, name)) is None:
            raise NotFoundError(self._lack(name))
        return datetime.fromtimestamp(times[file])

    def __delitem__(self, name: str) -> None:
        if (file := self._file(name)) is None:
            raise NotFoundError(self._lack(name))
        self._gateway().writer_of(self._path(file))(None)

    def __iter__(self) -> Iterator[str]:
        times = self._times()
        return map(save_files.slot_name, sorted(times, key=lambda file: (-times[file], file)))

    def __len__(self) -> int:
        return len(self._times())

    def _gateway(self) -> Gateway:
        (gateway := acting_for(self._world)).include(self._name, self._profile)
        return gateway

    def _acting_world(self) -> World:
        return self._gateway().world or self._world

    def _times(self) -> dict[str, float]:
        return self._gateway().slot_times(self._name)

    def _file(self, name: str) -> str | None:
        if not isinstance(name, str):
            raise InvalidTypeError(f"a slot's name must be text, not {name!r}")
        return _among(self._times(), name)

    def _path(self, file: str) -> Path:
        return self._gateway().profiles[self._name].folder / save_files.FOLDER / file

    def _lack(self, name: object) -> str:
        return f"there is no slot {name!r}{suggestion(str(name), self)}"


def _among(files: Mapping[str, float], name: str) -> str | None:
    names = {save_files.slot_name(file): file for file in sorted(files)}
    alike = (
        file for one, file in names.items() if save_files.folded(one) == save_files.folded(name)
    )
    return names.get(name) or next(alike, None)


def _new_file(name: str) -> str:
    if not 0 < len(name) <= MAX_NAME or any(unicodedata.category(one) == "Cs" for one in name):
        raise InvalidValueError(
            f"a slot's name has 1 to {MAX_NAME} characters, unlike {name!r:.80}"
        )
    return save_files.file_name(unicodedata.normalize("NFC", name))
