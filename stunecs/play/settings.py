"""What outlasts a run: the player's choices, high scores and save slots."""

from __future__ import annotations

import re
from collections.abc import Iterator, MutableMapping
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..ecs.declarations import immutable, listed_as, world_processor
from ..ecs.errors import InvalidTypeError, InvalidValueError, NotFoundError, suggestion
from ..ecs.processor import Processor, stepping
from ..ecs.resources import Resource
from ..ecs.scope import add_once
from .storage.gateway import acting_for, gateway_of
from .storage.profile import Profile
from .storage.slots import Slots

if TYPE_CHECKING:
    from ..world import World


@immutable
class Settings(MutableMapping[str, Any]):
    """A dictionary that is kept in the user's data folder for the game of this `name`.

    Make it in `build`, for its `world`. Its keys are those of `defaults`, and every change is
    stored, also one made inside a list or a dictionary. Snapshots and saves leave it alone, and a
    fork, a replay or a test never touches the real file. Another key raises `NotFoundError`, and a
    value that is not plain data, or is unlike its default, `InvalidTypeError`.
    """

    _instead = "nothing of it, and use Settings.of(world)"

    def __init__(self, world: World, name: str, /, **defaults: Any) -> None:
        if not (isinstance(name, str) and re.fullmatch(r"\w([\w .-]{0,62}\w)?", name)):
            raise InvalidValueError(f"Settings needs a name fit for a folder, not {name!r}")
        self._world, self._name, self._keys = world, name, dict.fromkeys(defaults)
        self._profile = gateway_of(world).open(name)
        self._current().declare(defaults)
        gateway_of(world).settings = self

    @classmethod
    def of(cls, world: World) -> Settings:
        """The one that was made for `world`. Raises `NotFoundError` if none was."""
        gateway = gateway_of(world)
        settings: Settings | None = gateway.settings
        if settings is None:
            raise NotFoundError('this world has no settings: call Settings(world, "name") in build')
        if settings._world is not world:  # a fork starts with its original's
            gateway.settings = settings = copy(settings)
            settings._world, settings._keys = world, dict(settings._keys)
            settings._profile = gateway.profiles[settings._name]
        return settings

    @property
    def path(self) -> Path | None:
        """The file. It is None in a fork or a replay."""
        file = self._current().stored.file
        return file.path if file else None

    @property
    def slots(self) -> Slots:
        """The game's saves: a mapping of each slot's name to its `datetime`, the newest first.

        `slots.save(name)` and `slots.load(name)` work as `World.save` and `World.load` do, and
        `del slots[name]` deletes one. `slots.folder` holds the files.
        """
        return Slots(self._world, self._name, self._profile)

    def keep(self, resource: Resource, *names: str) -> None:
        """Give attributes of a `resource`, such as `world.audio`, their stored values.

        From then on those in `names` are stored when they change, and neither a restore nor a load
        alters them. Raises `NotFoundError` for one that it lacks.
        """
        if not isinstance(resource, Resource):
            raise InvalidTypeError(f"keep takes a Resource, such as world.audio, not {resource!r}")
        kind = type(resource)
        for name in names:
            if not hasattr(resource, name):
                raise NotFoundError(f"{kind.__name__} has no {name!r} to keep")
        profile = self._current()
        if world := profile.world:
            profile.keep(kind.of(world), names)
            add_once(world, KeepSettings)
            self._keys |= dict.fromkeys(f"{kind.__name__}.{name}" for name in names)

    def __getitem__(self, key: str) -> Any:
        return self._holder(key, reads=key).get(key)

    def __setitem__(self, key: str, value: Any) -> None:
        self._holder(key, assigns=key).set(key, value)

    def __delitem__(self, key: str) -> None:
        (profile := self._holder(key)).set(key, profile.defaults[key])

    def clear(self) -> None:
        """Put every setting back to its default."""
        for key in self:
            del self[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)

    def _current(self, reads: str = "", assigns: str = "") -> Profile:
        (gateway := acting_for(self._world)).include(self._name, self._profile)
        return gateway.current(self._name, reads, assigns)

    def _holder(self, key: str, reads: str = "", assigns: str = "") -> Profile:
        profile = self._current(reads, assigns)
        if key not in self._keys:
            raise NotFoundError(f"there is no setting {key!r}{suggestion(key, self._keys)}")
        if key not in profile.defaults:  # it is another world's, which a fork or a replay has used
            profile.declare({key: self._profile.defaults[key]})
        return profile


@listed_as("KeepSettings")
@world_processor()
class KeepSettings(Processor):
    """Stores the changes under a plain `esper.process`. `World.step` does that by itself."""

    def process(self, *_: Any, **__: Any) -> None:
        if (world := self.world) not in stepping:
            gateway_of(world).sync()
