"""The `Render` processor."""

from collections.abc import Callable
from typing import Any

from ..ecs.declarations import world_processor
from ..ecs.processor import Processor, Stage, run_frame, runs_per_frame
from ..world import World


@world_processor()
class Render(Processor):
    """Draws the world once per shown frame. A world has one while it has a window.

    Your own processors in `Stage.RENDER` run after it, and may draw over it with pyglet.
    """

    priority = Stage.RENDER

    def __init__(self) -> None:
        self._draw: Callable[[], None] | None = None

    def process(self, *_: Any, **__: Any) -> None:
        if self._draw:  # not under a bare `esper.process`
            self._draw()

    def _join(self, world: World) -> None:
        """Go first in the stage, since drawing starts by clearing."""
        others = [p for p in world.processors if runs_per_frame(p) and p.priority == self.priority]
        world.add_processor(self)
        for processor in others:
            world.remove_processor(processor)
            world.add_processor(processor)

    def _frame(self, world: World, dt: float, draw: Callable[[], None]) -> None:
        """Run the stage, with `draw` as this processor's part."""
        self._draw = draw
        try:
            run_frame(world, dt)
        finally:
            self._draw = None
