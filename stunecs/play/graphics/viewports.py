"""More cameras, for split screens and minimaps."""

from __future__ import annotations

from dataclasses import KW_ONLY
from typing import TYPE_CHECKING, Annotated, Any

from ...dynamics.components import Position
from ...dynamics.screen import ANCHORS, OnScreen
from ...ecs.checks import fraction, optional, positive, rectangle
from ...ecs.component import Component, location_of
from ...ecs.declarations import listed_as, saved_as, world_processor
from ...ecs.errors import StateError
from ...ecs.processor import TickingProcessor
from ...ecs.resources import table_of
from ...ecs.scope import rows_in_play
from ...ecs.vector import Vec2
from ...portable import exp
from ..fields import Size
from ..input.state import screen_half
from .camera import confined, tracked_centre, units_per_pixel
from .colors import OptionalColor
from .pixel_grid import Track, advanced, on_grid, track

if TYPE_CHECKING:
    from ...world import World


def _shares(label: str, edges: Any) -> tuple[float, float, float, float]:
    return rectangle(label, edges, fraction)


@saved_as("Viewport")
class Viewport(Component):
    """A camera that draws in a `frame`: left, bottom, right and top, as shares of the window.

    `position`, `zoom`, `bounds` and `smoothing` are as for `Camera`, and it stays with the entity
    that it is to `follow`, unless that is 0. It lies over the main camera's picture and under the
    HUD, and later ones lie over earlier ones. `background` is by default the main camera's. Unless
    it is `lit`, it shows everything in full light.
    """

    frame: Annotated[tuple[float, float, float, float], _shares]
    _: KW_ONLY
    position: Vec2 = Vec2()
    zoom: Annotated[float, positive] = 48.0
    follow: int = 0
    smoothing: Size = 0.0
    bounds: Annotated[tuple[float, float, float, float] | None, optional(rectangle)] = None
    background: OptionalColor = None
    lit: bool = True
    _moved: Vec2 = Vec2()
    """In the last step."""
    _track: Annotated[Track | None, optional(track)] = None
    """The whole pixels by which it follows, while the camera has a resolution."""

    @property
    def mouse(self) -> Vec2 | None:
        """The point of the world that the mouse is over, or None if it is outside the frame.

        Raises `StateError` until the viewport is spawned.
        """
        if (place := location_of(self)) is None:
            raise StateError("spawn a Viewport before you ask it")
        world = place[0].table.owner.world
        middle, half = area_of(self, screen_half(world))
        x, y = offset = world.input.mouse_on_screen - middle
        inside = abs(x) <= half.x and abs(y) <= half.y
        return centre_of(world, self, half) + offset / scale_of(world, self) if inside else None

    @classmethod
    def _prepare(cls, world: World) -> None:
        world.input  # noqa: B018 (so that the window's shape is latched)

    def _admit(self, world: World) -> None:
        if world.has(self.follow, Position):
            self.position = world.get(self.follow, Position)


@saved_as("InViewport")
class InViewport(Component):
    """The entity and its children are drawn only in the `Viewport` on `entity`.

    With `OnScreen`, it is that viewport's HUD: its anchor is a place of the frame.
    """

    entity: int


def area_of(viewport: Viewport, half: Vec2) -> tuple[Vec2, Vec2]:
    """Its middle and half its size, on a screen that reaches `half` each way."""
    left, bottom, right, top = viewport.frame
    middle = Vec2((left + right - 1) * half.x, (bottom + top - 1) * half.y)
    return middle, Vec2((right - left) * half.x, (top - bottom) * half.y)


def scale_of(world: World, viewport: Viewport) -> float:
    """Its screen units per metre."""
    return viewport.zoom * units_per_pixel(world.camera)


def centre_of(world: World, viewport: Viewport, half: Vec2, alpha: float = 1.0) -> Vec2:
    """The point in its middle at `alpha` of the way through the last step.

    `half` is half its size, in screen units.
    """
    is_pixelated = world.camera.resolution is not None
    if is_pixelated and viewport._track and world.has(viewport.follow, Position):
        centre = tracked_centre(world, viewport.follow, viewport._track, alpha, viewport.zoom)
    else:
        centre = viewport.position + viewport._moved * (alpha - 1)
    centre = confined(centre, 2 * half / scale_of(world, viewport), viewport.bounds)
    return on_grid(centre, viewport.zoom) if is_pixelated else centre


def screen_anchor(world: World, entity: int) -> Vec2:
    """Where an `OnScreen` counts from, from -1 to 1 across the window."""
    anchor = ANCHORS[world.get(entity, OnScreen).anchor]
    owner = world.get(entity, InViewport).entity if world.has(entity, InViewport) else 0
    if not world.has(owner, Viewport):
        return anchor
    middle, half = area_of(world.get(owner, Viewport), Vec2(1, 1))
    return middle + (anchor.x * half.x, anchor.y * half.y)


@listed_as("MoveViewports")
@world_processor(joins_with=Viewport)
class MoveViewports(TickingProcessor):
    """Moves each `Viewport` after the entity that it follows."""

    def tick(self, world: World, dt: float) -> None:
        for viewport in map(
            table_of(world).store(Viewport).objects.__getitem__,
            rows_in_play(world, Viewport).tolist(),
        ):
            before = after = viewport.position
            if world.has(viewport.follow, Position):
                goal = Vec2(*world.get(viewport.follow, Position))
                after = goal + (before - goal) * (
                    viewport.smoothing and exp(-dt / viewport.smoothing)
                )
                if world.camera.resolution:
                    viewport._track = advanced(viewport._track, goal, before, after, viewport.zoom)
            if after != before or any(viewport._moved):
                viewport.position, viewport._moved = after, after - before
