"""What a game tells whoever is running it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..dynamics.components import Position
from ..dynamics.screen import OnScreen
from ..ecs.checks import instance, optional, positive
from ..ecs.declarations import saved_as
from ..ecs.resources import InternalResource, table_of
from .graphics.looks import shown_rows
from .graphics.text import Text

if TYPE_CHECKING:
    from ..world import World


@saved_as("status", fields={"outcome": optional(instance(str)), "time_scale": positive})
class Status(InternalResource):
    """Backs `World.outcome`, `World.time_scale`, `World.hit_stop` and `World.quit`."""

    def __init__(self, world: World) -> None:
        self.outcome: str | None = None
        self.time_scale = 1.0
        self.quitting = False
        self.frozen = 0.0
        """The real seconds for which a window is still to take no step."""


def hud_texts(world: World) -> list[str]:
    """What the HUD says, in entity order."""
    shown, row_of = shown_rows(world), table_of(world).row_of
    return [
        text.text
        for entity, (text,) in world.query(Text)
        if text.text.strip()
        and shown[row_of[entity]]
        and (world.has(entity, OnScreen) or not world.has(entity, Position))
    ]
