"""The base of game-layer processors that act only while time passes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..ecs.processor import Processor

if TYPE_CHECKING:
    from ..world import World


class TickingProcessor(Processor):
    """Behaves alike under `World.step` and a bare `esper.process`. Override `_tick`."""

    def process(self, dt: float | None = None, *_: Any, **__: Any) -> None:
        world = self.world
        if dt != 0 and world.enabled:
            self._tick(world, dt or world.dt)

    def _tick(self, world: World, dt: float) -> None:
        raise NotImplementedError
