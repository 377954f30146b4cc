"""Tiled's animations on sprites: each frame has its own image and length."""

from __future__ import annotations

from bisect import bisect
from itertools import accumulate
from typing import TYPE_CHECKING

from ...dynamics.components import MOTION
from ...ecs.component import Component
from ...ecs.declarations import listed_as, saved_as, world_processor
from ...ecs.processor import TickingProcessor
from ..graphics.sprites import Sheet, Sprite

if TYPE_CHECKING:
    from ...world import World


@saved_as("Flipbook")
class Flipbook(Component):
    """(sheet, frame, seconds) for each page. It goes by `world.time`, in step with tile layers."""

    pages: tuple[tuple[Sheet, int, float], ...]


@listed_as("TurnPages")
@world_processor(joins_with=Flipbook, acts_on=MOTION)
class AnimateTiles(TickingProcessor):
    """Shows on each `Sprite` the page of its `Flipbook` that is due."""

    def tick(self, world: World, dt: float) -> None:
        # The sprites of one tile share their pages, so each kind is worked out once.
        shown: dict[int, int] = {}
        for _, (flipbook, sprite) in world.query(Flipbook, Sprite):
            pages = flipbook.pages
            if id(pages) not in shown:
                ends = list(accumulate(seconds for _, _, seconds in pages))
                shown[id(pages)] = bisect(ends, (world.time + 1e-9) % ends[-1])
            sheet, frame, _ = pages[shown[id(pages)]]
            if sprite.frame != frame or sprite.image is not sheet:
                sprite.image, sprite.frame = sheet, frame
