"""Lets a trial go on after a load, although a save cannot hold the functions that measure it.

Those know the entities and the numbers of their own trial, so only `set_out` can make them. A
save therefore holds a second, older save: the world as it was just before `set_out`. A load goes
back to that, sets the trial out, and then loads the file again into what has been set out.
"""

from __future__ import annotations

import warnings
from contextlib import suppress
from contextvars import ContextVar
from typing import TYPE_CHECKING

from ...ecs.checks import instance
from ...ecs.declarations import saved_as
from ...ecs.resources import InternalResource, registry_of
from ...history import container, saves

if TYPE_CHECKING:
    from ...world import World

_IS_RESUMING = ContextVar("is resuming", default=False)


@saved_as("lab.beginning", fields={"data": instance(bytes)})
class Beginning(InternalResource):
    """The world before the present trial."""

    def __init__(self, world: World) -> None:
        self._world = world
        self.data = b""
        """Its save, or nothing if the lesson cannot be saved."""

    def note(self) -> bytes:
        world, self.data = self._world, b""  # or each would hold all the earlier ones
        with suppress(container.SaveError):
            self.data = saves.packed(world, saves.names_for(world), between_steps=False)
        return self.data

    def load(self, file: saves.Reader) -> None:
        if self.data and not _IS_RESUMING.get():
            # In two stages, so that it comes after all else that the load puts on this list.
            last = file.decode.at_the_end
            last.append(lambda: last.append(lambda: self._resume(file)))

    def _resume(self, file: saves.Reader) -> None:
        from .frame import is_set_out_from, set_out_trial

        world, data, names = self._world, self.data, file.decode.names
        if is_set_out_from(world, data):
            return
        token = _IS_RESUMING.set(True)
        try:
            with warnings.catch_warnings(action="ignore"):  # the first load has given them
                # If this fails, the next step starts a new trial, and raises any error again.
                with suppress(Exception):
                    saves.load(world, names, *container.unpack("save", data))
                    registry_of(world).context.within(set_out_trial, world, data)
                saves.load(world, names, file.document, file.decode.arrays)
        finally:
            _IS_RESUMING.reset(token)
