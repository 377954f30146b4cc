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
from .pixel_grid import Track, advanced, between, on_grid, track

if TYPE_CHECKING:
    from ...world import World

Rectangle = tuple[float, float, float, float]

MAX_SCREEN = 8192
MAX_RESOLUTION = 4096
_USUAL_SCREEN, _USUAL_ZOOM = Vec2(960.0, 600.0), 48.0


def _screen(label: str, size: Any) -> Vec2:
    return Vec2(*(float(whole(label, side, 1, MAX_SCREEN)) for side in vector(label, size)))


def _resolution(label: str, size: Any) -> tuple[int, int] | None:
    if size is None:
        return None
    width, height = (whole(label, side, 1, MAX_RESOLUTION) for side in vector(label, size))
    return width, height


def _shake(label: str, shake: Any) -> tuple[float, float, float]:
    start, seconds, metres = shake
    return finite(label, start), positive(label, seconds), non_negative(label, metres)


CAMERA_FIELDS: dict[str, Check] = {
    **dict.fromkeys(("letterbox", "pixel_hud", "_aimed", "_underway", "_easing"), flag),
    **dict.fromkeys(("_position", "_previous", "_offset"), vector),
    "_screen": _screen,
    "_resolution": _resolution,
    "_track": optional(track),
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

    _plain_settings = ("letterbox", "pixel_hud")

    def __init__(self, world: World) -> None:
        self._world = world
        self.letterbox = False
        """Whether a window of another shape gets black bars, rather than more of the world."""
        self.pixel_hud = False
        """Whether the HUD is drawn at the `resolution` too, rather than at the window's."""
        self._screen = _USUAL_SCREEN
        self._resolution: tuple[int, int] | None = None
        self._track: Track | None = None
        """The whole pixels by which it follows its target, while it has a resolution."""
        self._background: Rgba = (22, 26, 36, 255)
        self._position = self._previous = Vec2()
        self._zoom, self._fade = _USUAL_ZOOM, 0.0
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
        self._track = None

    @property
    def zoom(self) -> float:
        """Screen units per metre. With a `resolution`, its pixels per metre."""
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
        return Vec2(*(self._resolution or self._screen)) / self._zoom

    @property
    def screen(self) -> Vec2:
        """The width and height of the screen in its own units, and of a new window.

        With a `resolution`, it is cut down to that one's shape.
        """
        if self._resolution is None:
            return self._screen
        return Vec2(*self._resolution) * units_per_pixel(self)

    @screen.setter
    def screen(self, size: VectorLike) -> None:
        self._screen = _screen("camera.screen", size)

    @property
    def resolution(self) -> tuple[int, int] | None:
        """The width and height in pixels at which the world is drawn, or None for the window's.

        That picture is scaled up by a whole number, between black bars. A side is at most 4,096.
        """
        return self._resolution

    @resolution.setter
    def resolution(self, size: VectorLike | None) -> None:
        self._resolution, self._track = _resolution("camera.resolution", size), None
        if not self._aimed:  # it goes on showing the usual view
            self._zoom = _USUAL_ZOOM / units_per_pixel(self)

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
        width, height = self._resolution or self._screen
        self.zoom = min(width / (right - left), height / (top - bottom))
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
        self._previous, self._track = self._position, None

    def shake(self, metres: float, seconds: float = 0.4) -> None:
        """Shake the picture by up to `metres`, dying away in `seconds`. The aim is not affected."""
        metres, seconds = non_negative("metres", metres), positive("seconds", seconds)
        now = time_played(self._world)
        if metres >= self._tremor(now):
            self._shake = (now, seconds, metres)

    def to_world(self, point: VectorLike) -> Vec2:
        """The place in the world, in metres, at a `point` of the screen."""
        return self._centre() + vector("point", point) / units_per_metre(self)

    def to_screen(self, point: VectorLike) -> Vec2:
        """The place on the screen, in its units, at which a `point` of the world appears."""
        return (vector("point", point) - self._centre()) * units_per_metre(self)

    def _centre(self) -> Vec2:
        """The middle of the picture at the end of the last step, without any shake."""
        if self._resolution is None:
            return self.position
        return self._shown(self._track[2] if self._track else self.position)

    def _shown(self, centre: Vec2) -> Vec2:
        centre = centre if self._easing else self._confined(centre)
        return on_grid(centre, self._zoom) if self._resolution else centre

    def _locked_on(self, subject: Vec2) -> Vec2:
        if self._resolution is None:
            return subject + self._offset
        return on_grid(subject, self._zoom) + on_grid(self._offset, self._zoom)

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
        if self._resolution:
            self._track = None if target is None else self._next_track(target)
        if self._easing:
            outside = (self._confined(self._previous) - self._previous).length * self._zoom
            self._easing = target is not None and outside > 0.01

    def _next_track(self, target: int) -> Track:
        subject = Vec2(*self._world.get(target, Position))
        if self._smoothing:
            return advanced(self._track, subject, self._previous, self._position, self._zoom)
        return subject, self._locked_on(subject), self._locked_on(subject)

    def _tremor(self, time: float) -> float:
        start, seconds, metres = self._shake
        left = min(max(1 - (time - start) / seconds, 0.0), 1.0)
        return metres * (left * left)

    def _drawn_position(self, alpha: float) -> Vec2:
        """Where the picture is centred, `alpha` of the way through the last step."""
        world, target = self._world, self._followed()
        if target is not None and not self._smoothing:
            centre = self._locked_on(drawn_place(world, target, alpha))
        elif target is not None and self._track:
            centre = tracked_centre(world, target, self._track, alpha, self._zoom)
        elif self._previous == self._position:
            centre = self._position
        else:
            centre = self._position + (self._previous - self._position) * (1 - alpha)
        centre = self._shown(centre)
        return centre + shake_of(self, alpha, self._zoom) if self._shake[2] else centre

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


def drawn_place(world: World, entity: int, alpha: float) -> Vec2:
    x, y, _ = drawn_pose(world, np.array([registry_of(world).row(entity)]), alpha)[:, 0].tolist()
    return Vec2(x, y)


def tracked_centre(world: World, entity: int, last: Track, alpha: float, zoom: float) -> Vec2:
    """The middle of a camera that follows `entity` on whole pixels, at `alpha` of a step."""
    if alpha == 1:
        return last[2]
    return between(last, [drawn_place(world, entity, a) for a in (0.0, alpha, 1.0)], alpha, zoom)


def units_per_pixel(camera: Camera) -> float:
    """The screen units in a pixel of the resolution, which are what a zoom counts. Else 1."""
    if camera._resolution is None:
        return 1.0
    return min(camera._screen.x / camera._resolution[0], camera._screen.y / camera._resolution[1])


def units_per_metre(camera: Camera) -> float:
    """The screen units that a metre takes up."""
    return camera._zoom * units_per_pixel(camera)


def window_size(camera: Camera) -> tuple[int, int]:
    """Of a new window. With a resolution, the multiple of that which is nearest to a usual size."""
    if camera._resolution is None:
        return int(camera._screen.x), int(camera._screen.y)
    width, height = camera._resolution
    usual = min(_USUAL_SCREEN.x / width, _USUAL_SCREEN.y / height)
    times = int(max(units_per_pixel(camera), usual, 1.0) + 0.5)
    times = min(times, MAX_SCREEN // max(width, height))
    return width * times, height * times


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


def has_bars(camera: Camera) -> bool:
    """Whether a window of another shape gets black bars. A wider view would see past `bounds`."""
    return bool(camera.letterbox or camera._bounds or camera._resolution)


def half_extent(camera: Camera, size: Vec2) -> Vec2:
    """From the middle to the top right corner, in screen units, in a window of that shape."""
    screen = camera.screen
    if has_bars(camera):
        return screen / 2
    return size / (2 * min(size.x / screen.x, size.y / screen.y))


def shake_of(camera: Camera, alpha: float, zoom: float) -> Vec2:
    """In metres. With a resolution, by whole pixels of a view at that `zoom`."""
    time = time_played(camera._world) + (alpha - 1) * camera._world.dt
    if not (metres := camera._tremor(time)):
        return Vec2()
    # Frequencies with no common beat look random, and need no state.
    shake = Vec2(sin(71 * time), sin(53 * time + 1)) * math.sqrt(0.5) * metres
    return on_grid(shake, zoom) if camera._resolution else shake
