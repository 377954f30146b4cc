"""The camera: the only thing that relates metres to the screen."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from ...dynamics.components import Position
from ...ecs.attribute_guard import OnlySettings
from ...ecs.checks import (
    Check,
    finite,
    flag,
    fraction,
    non_negative,
    optional,
    positive,
    rectangle,
    vector,
    whole,
)
from ...ecs.declarations import listed_as, saved_as, world_processor
from ...ecs.processor import TickingProcessor
from ...ecs.resources import Resource, registry_of
from ...ecs.scope import add_once, first_in_play, stands_still, time_played
from ...ecs.vector import Vec2, VectorLike
from ...portable import exp, sin
from ..hierarchy import drawn_pose
from .colors import WHITE, ColorLike, Rgba, rgba

if TYPE_CHECKING:
    from ...world import World

Rectangle = tuple[float, float, float, float]

MAX_SCREEN = 8192


def _screen(label: str, size: Any) -> Vec2:
    return Vec2(*(float(whole(label, side, 1, MAX_SCREEN)) for side in vector(label, size)))


def _shake(label: str, shake: Any) -> tuple[float, float, float]:
    start, seconds, metres = shake
    return finite(label, start), positive(label, seconds), non_negative(label, metres)


CAMERA_FIELDS: dict[str, Check] = {
    **dict.fromkeys(("letterbox", "_aimed", "_underway", "_easing"), flag),
    **dict.fromkeys(("_position", "_previous", "_offset"), vector),
    "_screen": _screen,
    "_background": rgba,
    "_ambient": rgba,
    "_zoom": positive,
    "_fade": fraction,
    "_bounds": optional(rectangle),
    "_target": optional(whole),
    "_smoothing": non_negative,
    "_shake": _shake,
}


@saved_as("camera", fields=CAMERA_FIELDS)
class Camera(Resource, OnlySettings):
    """`world.camera`: which part of the world is shown.

    The screen is `screen` units wide and high however large the window is, with (0, 0) in
    the middle and y up. So a game plays the same in any window, and without one.

    >>> from stunecs import World
    >>> with World() as world:
    ...     world.camera.show(0, 0, 32, 20)
    ...     world.camera.to_screen((32, 10))
    Vec2(x=480.0, y=0.0)
    """

    _plain_settings = ("letterbox",)

    def __init__(self, world: World) -> None:
        self._world = world
        self.letterbox = False
        """Whether a window of another shape gets black bars, rather than more of the world."""
        self._screen = Vec2(960.0, 600.0)
        self._background: Rgba = (22, 26, 36, 255)
        self._position = self._previous = Vec2()
        self._zoom, self._fade = 48.0, 0.0
        self._bounds: Rectangle | None = None
        self._ambient: Rgba = WHITE
        self._aimed = False
        self._underway = False
        """Whether it has followed its target for a step, since it was last placed."""
        self._easing = False
        """Whether it is still on its way into new bounds."""
        self._target: int | None = None
        self._offset, self._smoothing = Vec2(), 0.0
        self._shake = (0.0, 1.0, 0.0)

    @property
    def position(self) -> Vec2:
        """The point in the middle of the screen, in metres."""
        return self._position if self._easing else self._confined(self._position)

    @position.setter
    def position(self, point: VectorLike) -> None:
        self._position = self._previous = vector("camera.position", point)
        self._aimed, self._underway, self._easing = True, False, False

    @property
    def zoom(self) -> float:
        """Screen units per metre."""
        return self._zoom

    @zoom.setter
    def zoom(self, value: float) -> None:
        self._zoom, self._aimed = positive("camera.zoom", value), True

    @property
    def fade(self) -> float:
        """From 0 to 1: how far the whole picture, the HUD too, has faded to black."""
        return self._fade

    @fade.setter
    def fade(self, share: float) -> None:
        self._fade = fraction("camera.fade", share)

    @property
    def size(self) -> Vec2:
        """The width and height of the view, in metres."""
        return self._screen / self._zoom

    @property
    def screen(self) -> Vec2:
        """The width and height of the screen in its own units, and of a new window."""
        return self._screen

    @screen.setter
    def screen(self, size: VectorLike) -> None:
        self._screen = _screen("camera.screen", size)

    @property
    def background(self) -> ColorLike:
        """The colour behind everything."""
        return self._background

    @background.setter
    def background(self, color: ColorLike) -> None:
        self._background = rgba("camera.background", color)

    @property
    def bounds(self) -> Rectangle | None:
        """(left, bottom, right, top) that the view stays in, or None. It eases into new ones."""
        return self._bounds

    @bounds.setter
    def bounds(self, edges: Rectangle | None) -> None:
        bounds = None if edges is None else rectangle("camera.bounds", edges)
        if bounds != self._bounds and self._underway and self._smoothing and self._followed():
            self._position, self._easing = self.position, True
        self._bounds = bounds

    @property
    def ambient(self) -> ColorLike:
        """The light where no `Light` shines. White, as at first, leaves everything as it is."""
        return self._ambient

    @ambient.setter
    def ambient(self, color: ColorLike) -> None:
        self._ambient = rgba("camera.ambient", color)

    def show(self, left: float, bottom: float, right: float, top: float) -> None:
        """Move and zoom so that `left`, `bottom`, `right` and `top`, in metres, just fit."""
        left, bottom, right, top = rectangle("camera.show", (left, bottom, right, top))
        self.zoom = min(self._screen.x / (right - left), self._screen.y / (top - bottom))
        self.position = (left + right) / 2, (bottom + top) / 2

    def follow(
        self, entity: int | None, *, smoothing: float = 0.0, offset: VectorLike = (0.0, 0.0)
    ) -> None:
        """Jump to `offset` metres from `entity` and stay with it, or stop following if it is None.

        The camera closes 63% of its distance in `smoothing` seconds; 0 locks it on. Raises
        `NotFoundError` if the entity has no `Position`.
        """
        smoothing, offset = non_negative("smoothing", smoothing), vector("offset", offset)
        world = self._world
        if entity is not None:
            self.position = world.get(entity, Position) + offset
            add_once(world, FollowCamera)
        self._target, self._smoothing, self._offset = entity, smoothing, offset
        self._previous = self._position

    def shake(self, metres: float, seconds: float = 0.4) -> None:
        """Shake the picture by up to `metres`, dying away in `seconds`. The aim is not affected."""
        metres, seconds = non_negative("metres", metres), positive("seconds", seconds)
        now = time_played(self._world)
        if metres >= self._tremor(now):
            self._shake = (now, seconds, metres)

    def to_world(self, point: VectorLike) -> Vec2:
        """The place in the world, in metres, at a `point` of the screen."""
        return self.position + vector("point", point) / self._zoom

    def to_screen(self, point: VectorLike) -> Vec2:
        """The place on the screen, in its units, at which a `point` of the world appears."""
        return (vector("point", point) - self.position) * self._zoom

    def _confined(self, point: Vec2) -> Vec2:
        return point if self._bounds is None else confined(point, self.size, self._bounds)

    def _followed(self) -> int | None:
        target = self._target
        return target if target is not None and self._world.has(target, Position) else None

    def _advance(self, dt: float) -> None:
        self._previous = self._position = self.position
        if (target := self._followed()) is not None:
            goal = self._confined(self._world.get(target, Position) + self._offset)
            lag = exp(-dt / self._smoothing) if self._smoothing else 0.0
            self._position, self._underway = goal + (self._position - goal) * lag, True
        if self._easing:
            outside = (self._confined(self._previous) - self._previous).length * self._zoom
            self._easing = target is not None and outside > 0.01

    def _tremor(self, time: float) -> float:
        start, seconds, metres = self._shake
        left = min(max(1 - (time - start) / seconds, 0.0), 1.0)
        return metres * (left * left)

    def _drawn_position(self, alpha: float) -> Vec2:
        """Where the picture is centred, `alpha` of the way through the last step."""
        world = self._world
        if not self._smoothing and (target := self._followed()) is not None:
            x, y, _ = drawn_pose(world, np.array([registry_of(world).row(target)]), alpha)[:, 0]
            centre = self._offset + (float(x), float(y))
        else:
            centre = self._position + (self._previous - self._position) * (1 - alpha)
        return (centre if self._easing else self._confined(centre)) + shake_of(self, alpha)

    def _take_in(self, low: Vec2, high: Vec2) -> None:
        """Bring a region into view, unless the game has aimed the camera or it is in view."""
        half = self.size / 2
        if self._aimed or (max(-low.x, high.x) <= half.x and max(-low.y, high.y) <= half.y):
            return
        width, height = (high - low) * 1.25
        self._position = self._previous = (low + high) / 2
        self._zoom /= max(1.0, width / self.size.x, height / self.size.y)


@listed_as("FollowCamera")
@world_processor()
class FollowCamera(TickingProcessor):
    """Moves the camera after the entity that it follows."""

    def tick(self, world: World, dt: float) -> None:
        camera = world.camera
        if not stands_still(world) or (camera._target or 0) >= first_in_play(world):
            camera._advance(dt)


def confined(point: Vec2, size: Vec2, bounds: Rectangle | None) -> Vec2:
    """The nearest middle of a view of that size that lies within the bounds."""
    if bounds is None:
        return point
    left, bottom, right, top = bounds
    return Vec2(_confine(point.x, size.x, left, right), _confine(point.y, size.y, bottom, top))


def _confine(middle: float, extent: float, low: float, high: float) -> float:
    if extent >= high - low:
        return (low + high) / 2
    return min(max(middle, low + extent / 2), high - extent / 2)


def half_extent(camera: Camera, size: Vec2) -> Vec2:
    """From the middle to the top right corner, in screen units, in a window of that shape."""
    screen = camera.screen
    if camera.letterbox or camera.bounds is not None:  # a wider one would see past the bounds
        return screen / 2
    return size / (2 * min(size.x / screen.x, size.y / screen.y))


def shake_of(camera: Camera, alpha: float) -> Vec2:
    time = time_played(camera._world) + (alpha - 1) * camera._world.dt
    # Frequencies with no common beat look random, and need no state.
    return Vec2(sin(71 * time), sin(53 * time + 1)) * math.sqrt(0.5) * camera._tremor(time)
