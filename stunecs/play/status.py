"""What a game tells whoever is running it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..dynamics.components import Position
from .looks import Hidden, OnScreen, Text

if TYPE_CHECKING:
    from .front import PlayWorld


class Status:
    """Backs `World.outcome`, `World.time_scale` and `World.quit`."""

    def __init__(self, world: PlayWorld) -> None:
        self.outcome: str | None = None
        self.time_scale = 1.0
        self.quitting = False


def hud_texts(world: PlayWorld) -> list[str]:
    """What the HUD says, in entity order."""
    return [
        text.text
        for entity, (text,) in world.query(Text)
        if text.text.strip()
        and not world.has(entity, Hidden)
        and (world.has(entity, OnScreen) or not world.has(entity, Position))
    ]
