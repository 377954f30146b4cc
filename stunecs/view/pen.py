"""Pens, which add shapes, pictures and text to a canvas."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ..dynamics.screen import ANCHORS, known_anchor
from ..ecs.checks import finite, whole
from ..ecs.errors import InvalidValueError
from ..ecs.fields import Array
from ..ecs.vector import Vec2, VectorLike
from ..play.graphics.colors import CLEAR, WHITE
from ..play.graphics.sprites import Sheet, as_sheet
from . import lettering
from .instances import (
    QUAD,
    SHAPE,
    SHRUNKEN,
    Batch,
    Clip,
    Form,
    color_bytes,
    color_word,
    overlap,
    unmoved,
)
from .parts import polygon_parts
from .records import BAND, LINE, kernels
from .textures import PAGES, spot_of

if TYPE_CHECKING:
    from .canvas import Canvas

_MOST_IN_USE = 64
_in_use: dict[int, Sheet] = {}
"""The pictures that pens drew last, so that one given by its name is not cut anew in each frame."""


class Pen:
    """What `Resource.draw` draws with. Points are metres, but widths and sizes are screen units.

    A colour is anything that a `Look` takes, or an array with a row for each item.
    """

    def __init__(
        self,
        canvas: Canvas,
        centre: Vec2,
        scale: float,
        z: float,
        hud: bool,
        clip: Clip | None = None,
    ) -> None:
        self._canvas, self._centre, self._scale, self._z, self._hud = canvas, centre, scale, z, hud
        self._clip, self._origin = clip, complex(*centre)

    def at_depth(self, z: float) -> Pen:
        """The same pen at another `z`. Higher is drawn in front, and it starts at 0."""
        return PixelPen(
            self._canvas, self._centre, self._scale, finite("z", z), self._hud, self._clip
        )

    def clipped(self, low: VectorLike, high: VectorLike) -> Pen:
        """The same pen, drawing only in the upright box between the corners `low` and `high`."""
        (x0, y0), (x1, y1) = self._pixel(low), self._pixel(high)
        (left, right), (bottom, top) = sorted((x0, x1)), sorted((y0, y1))
        finite("the clip's corners", left + bottom + right + top)
        clip = overlap((left, bottom, right, top), self._clip)
        return PixelPen(self._canvas, self._centre, self._scale, self._z, self._hud, clip)

    def on_screen(self, anchor: str = "center") -> Pen:
        """A pen on the HUD, whose points are screen units from `anchor`."""
        return self._canvas.screen(known_anchor("anchor", anchor), self._z, clip=self._clip)

    def lines(self, starts: ArrayLike, ends: ArrayLike, color: Any, width: ArrayLike = 1.5) -> None:
        """Separate lines of a `color` and `width`, from (n, 2) `starts` to `ends`, round-ended."""
        self._strokes(LINE, starts, ends, color, width)

    def path(self, points: ArrayLike, color: Any, width: ArrayLike = 1.5) -> None:
        """One line of a `color` and `width` through (n, 2) `points`. A NaN leaves a gap."""
        points = as_points(points)
        self._strokes(BAND, points[:-1], points[1:], color, width)

    def circles(
        self,
        centers: ArrayLike,
        radii: ArrayLike,
        color: Any,
        outline: Any = CLEAR,
        width: ArrayLike = 1.5,
    ) -> None:
        """Discs of a `color` at (n, 2) `centers`, with an `outline` of a colour and `width`.

        `radii` are in the units of the points.
        """
        middles = as_points(centers)
        styles, paints = (
            np.empty(count := len(middles), SHAPE),
            _paints(color, outline, width, count),
        )
        radii, view = _numbers("radii", radii, count), (self._origin, self._scale)
        self._shapes(styles, kernels().draw_circles(middles, radii, *view, *paints, styles))

    def boxes(
        self,
        lows: ArrayLike,
        highs: ArrayLike,
        color: Any,
        outline: Any = CLEAR,
        width: ArrayLike = 1.5,
        rounding: float = 0.0,
    ) -> None:
        """Upright boxes of a `color`, between the (n, 2) corners `lows` and `highs`.

        `outline` is the colour of an edge of that `width`. `rounding` is the corners' radius, in
        screen units.
        """
        lows, highs, count = _matched(lows, highs)
        styles, paints = np.empty(count, SHAPE), _paints(color, outline, width, count)
        view = self._origin, self._scale, rounding * self._canvas.view.unit
        self._shapes(styles, kernels().draw_boxes(lows, highs, *view, *paints, styles))

    def arrows(self, tails: ArrayLike, vectors: ArrayLike, color: Any, width: float = 2.0) -> None:
        """Arrows of a `color` and `width`, along (n, 2) `vectors` from `tails`.

        One that would be under two pixels long is left out.
        """
        tails, vectors, count = _matched(tails, vectors)
        styles, paints = np.empty(2 * count, SHAPE), (_words(color, count), width)
        view = self._origin, self._scale, self._canvas.view.unit
        self._shapes(styles, kernels().draw_arrows(tails, vectors, *view, *paints, styles))

    def polygon(
        self, points: ArrayLike, color: Any, outline: Any = CLEAR, width: float = 1.5
    ) -> None:
        """A polygon of a `color` through (n, 2) `points`, with an `outline` of that `width`.

        It may be concave. Raises `InvalidValueError` if it crosses or touches itself.
        """
        parts = polygon_parts(np.reshape(points, (-1, 2)), self._centre)
        parts[:, :4] *= self._scale
        parts[parts[:, 6] == Form.TRIANGLE, 4:6] *= self._scale
        self._add(parts[:, 6], parts[:, :6], color, outline, width)

    def pictures(
        self,
        image: Any,
        lows: ArrayLike,
        highs: ArrayLike,
        *,
        frame: int = 0,
        regions: ArrayLike | None = None,
        tint: Any = WHITE,
        smooth: bool = False,
    ) -> None:
        """An `image` stretched between each pair of the (n, 2) corners `lows` and `highs`.

        `image`, `frame`, `tint` and `smooth` are as for a `Sprite`. Corners that are the other way
        round mirror it. `regions` are the parts of the frame to draw, one for all or one each:
        left, top, width and height in its pixels. Raises `InvalidValueError` for a frame or a
        region that the image lacks.
        """
        sheet = as_sheet("image", image)
        _in_use[id(sheet)] = _in_use.pop(id(sheet), sheet)
        if len(_in_use) > _MOST_IN_USE:
            del _in_use[next(iter(_in_use))]
        page, x, y = spot_of(sheet)
        left, top, width, height = sheet._box(whole("frame", frame, 0, len(sheet) - 1))
        parts = np.reshape((0, 0, width, height) if regions is None else regions, (-1, 4))
        first, last = parts[:, :2], parts[:, :2] + parts[:, 2:]
        if not ((first >= 0) & (first <= last) & (last <= (width, height))).all():
            raise InvalidValueError(f"regions must lie in the frame of {width} x {height} pixels")
        low, high = self._pixels(lows), self._pixels(highs)
        quads, poses = np.zeros(len(low), QUAD), unmoved(len(low))
        quads["corners"] = np.column_stack([low[:, 0], high[:, 1], high[:, 0], low[:, 1]])
        quads["texels"] = np.hstack([first, last]) + (x + left, y + top) * 2
        quads["tint"], quads["flags"][:, 0] = color_bytes(tint), smooth
        filtered = smooth or bool((parts[:, 2:] > SHRUNKEN * abs(high - low)).any())
        usable = np.isfinite(quads["corners"]).all(axis=1) & (parts[:, 2:] > 0).all(axis=1)
        self._canvas.held.append(sheet)
        self._put(Batch(poses, quads, self._z, PAGES[page], filtered=filtered)[usable])

    def label(
        self,
        text: str,
        point: VectorLike,
        color: Any = WHITE,
        size: float = 14.0,
        anchor: str = "center",
        font: str = "sans",
        backdrop: Any = None,
    ) -> None:
        """Write `text` with its `anchor` at `point`.

        `color`, `size`, `font` and `backdrop` are as for a `Text`.
        """
        side = ANCHORS[known_anchor("anchor", anchor)]
        lettering.label(self, str(text), self._pixel(point), side, color, size, font, backdrop)

    def _pixel(self, point: VectorLike) -> tuple[float, float]:
        (x, y), origin = point, self._origin
        return (x - origin.real) * self._scale, (y - origin.imag) * self._scale

    def _pixels(self, points: ArrayLike) -> Array:
        """Points in the pen's units as (n, 2) pixels."""
        result: Array = (np.reshape(points, (-1, 2)) - np.array(self._centre)) * self._scale
        return result

    def _add(
        self, form: Form | Array, geometry: Array, fill: Any, stroke: Any, width: ArrayLike
    ) -> None:
        """Shapes whose (n, 6) geometry is in pixels already."""
        styles = np.zeros(len(geometry), SHAPE)
        with np.errstate(over="ignore"):
            styles["geometry"] = geometry
        styles["form"], styles["width"] = form, width
        styles["fill"], styles["stroke"] = color_bytes(fill), color_bytes(stroke)
        styles = styles.compress(np.isfinite(styles["geometry"]).all(axis=1))
        self._shapes(styles, len(styles))

    def _strokes(self, form: int, starts: Any, ends: Any, color: Any, width: ArrayLike) -> None:
        starts, ends, count = _matched(starts, ends)
        styles, view = np.empty(count, SHAPE), (self._origin, self._scale)
        paints = form, _words(color, count), _numbers("widths", width, count)
        self._shapes(styles, kernels().draw_strokes(starts, ends, *view, *paints, styles))

    def _shapes(self, styles: Array, count: int) -> None:
        """The first `count` of these."""
        self._put(Batch(unmoved(count), styles[:count], self._z))

    def _put(self, batch: Batch) -> None:
        batch.clip = self._clip
        self._canvas.add(batch, hud=self._hud)


class PixelPen(Pen):
    """For the built-in painters, which set their own text and work in pixels."""

    block, pixels, shapes = lettering.block, Pen._pixels, Pen._shapes

    @property
    def unit(self) -> float:
        """A screen unit in the pen's units."""
        return self._canvas.view.unit / self._scale


def as_points(points: ArrayLike) -> Array:
    """(n, 2), as a kernel takes them."""
    return np.ascontiguousarray(points, float).reshape(-1, 2)


def _matched(first: ArrayLike, second: ArrayLike) -> tuple[Array, Array, int]:
    """Two arrays of points, and how many pairs they make. A single point goes with every other."""
    first, second = as_points(first), as_points(second)
    count = len(second) if len(first) == 1 else len(first)
    return first, _one_or_each("points", second, count), count


def _paints(fill: Any, outline: Any, width: ArrayLike, count: int) -> tuple[Array, Array, Array]:
    return _words(fill, count), _words(outline, count), _numbers("widths", width, count)


def _numbers(label: str, values: ArrayLike, count: int) -> Array:
    if isinstance(values, (int, float)):
        return _number(values)
    return _one_or_each(label, np.ascontiguousarray(values, float).ravel(), count)


def _words(color: Any, count: int) -> Array:
    """Colours as one number each, with red in the lowest byte."""
    if isinstance(color, (str, tuple)):
        return _one_word(color_word(color))
    channels = np.ascontiguousarray(color_bytes(color), np.uint8)
    return _one_or_each("colours", channels.view(np.uint32).ravel(), count)


@lru_cache(maxsize=256)
def _number(value: float) -> Array:
    return np.array([value], float)


@lru_cache(maxsize=1024)
def _one_word(word: int) -> Array:
    return np.array([word], np.uint32)


def _one_or_each(label: str, values: Array, count: int) -> Array:
    if len(values) != count and len(values) != 1:
        raise InvalidValueError(f"expected 1 or {count} {label}, not {len(values)}")
    return values
