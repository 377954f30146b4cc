"""One frame: its batches of instances, and the pens that add to it. No OpenGL."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..dynamics.screen import ANCHORS, known_anchor
from ..ecs.checks import finite, whole
from ..ecs.errors import InvalidValueError
from ..ecs.fields import Array
from ..ecs.vector import Vec2, VectorLike
from ..play.graphics.colors import CLEAR, WHITE, rgba
from ..play.graphics.sprites import Sheet, as_sheet
from . import lettering
from .glyphs import typesetter
from .instances import (
    QUAD,
    SHAPE,
    SHRUNKEN,
    Batch,
    Clip,
    Form,
    color_bytes,
    in_draw_order,
    overlap,
    strokes,
)
from .parts import polygon_parts
from .projection import Viewport
from .textures import PAGES, spot_of

Recording = tuple[list[Batch], list[Batch], list[Any]]
"""Batches of the world and of the HUD, and what they need kept alive."""

_MOST_IN_USE = 64
_in_use: dict[int, Sheet] = {}
"""The pictures that pens drew last, so that one given by its name is not cut anew in each frame."""


class Canvas:
    """The world's batches, and the HUD's, which go in front of all of them."""

    def __init__(self, view: Viewport, background: Any) -> None:
        self.view = view
        self.background = rgba("background", background)
        self.typesetter = typesetter()
        self.insets: list[Canvas] = []
        """The viewports' pictures, which go over this one's world and under its HUD."""
        self.corner, self.lit = (0, 0), True
        self.effects: tuple[list[Any], list[Any]] = ([], [])
        """The shaders of the whole picture: those before the HUD is drawn, and those after."""
        self.time = 0.0
        """In seconds, for shaders."""
        self.held: list[Any] = []
        """What must outlive the batches, such as pictures with a place on a shared page."""
        self._planes: tuple[list[Batch], list[Batch]] = ([], [])

    set_text = lettering.set_text

    def add(self, batch: Batch, *, hud: bool = False) -> None:
        if len(batch.poses):
            self._planes[hud].append(batch)

    @contextmanager
    def record(self) -> Iterator[Recording]:
        """Keep what is added inside the block, for `replay` on a later canvas of the same view."""
        recording: Recording = ([], [], [])
        lists = (*self._planes, self.held)
        starts = [*map(len, lists)]
        yield recording
        for kept, added, start in zip(recording, lists, starts, strict=True):
            kept += added[start:]

    def replay(self, recording: Recording) -> None:
        self._planes[0].extend(recording[0])
        self._planes[1].extend(recording[1])

    def runs(self, hud: bool | None = None) -> Iterator[Batch]:
        for plane in self._planes if hud is None else [self._planes[hud]]:
            yield from in_draw_order(plane)

    def world(self, z: float = 0.0, clip: Clip | None = None) -> PixelPen:
        """A pen whose points are metres in the world."""
        return PixelPen(self, self.view.centre, self.view.scale, z, False, clip)

    def screen(
        self, anchor: str = "center", z: float = 0.0, hud: bool = True, clip: Clip | None = None
    ) -> PixelPen:
        """A pen on the HUD whose points are screen units from `anchor`, y up."""
        (x, y), half, unit = ANCHORS[anchor], self.view.half, self.view.unit
        return PixelPen(self, Vec2(-x * half.x, -y * half.y) / unit, unit, z, hud, clip)


class Pen:
    """What `Resource.draw` draws with. Points are metres, but widths and sizes are screen units.

    A colour is anything that a `Look` takes, or (n, 4) bytes with one for each item.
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
        self._clip = clip

    def at_depth(self, z: float) -> Pen:
        """The same pen at another `z`. Higher is drawn in front, and it starts at 0."""
        return PixelPen(
            self._canvas, self._centre, self._scale, finite("z", z), self._hud, self._clip
        )

    def clipped(self, low: VectorLike, high: VectorLike) -> Pen:
        """The same pen, drawing only in the upright box between the corners `low` and `high`."""
        (left, bottom), (right, top) = np.sort(self._pixels([(*low,), (*high,)]), axis=0).tolist()
        clip = overlap(
            (
                finite("low", left),
                finite("low", bottom),
                finite("high", right),
                finite("high", top),
            ),
            self._clip,
        )
        return PixelPen(self._canvas, self._centre, self._scale, self._z, self._hud, clip)

    def on_screen(self, anchor: str = "center") -> Pen:
        """A pen on the HUD, whose points are screen units from `anchor`."""
        return self._canvas.screen(known_anchor("anchor", anchor), self._z, clip=self._clip)

    def lines(self, starts: ArrayLike, ends: ArrayLike, color: Any, width: ArrayLike = 1.5) -> None:
        """Separate lines of a `color` and `width`, from (n, 2) `starts` to `ends`, round-ended."""
        geometry = strokes(self._pixels(starts), self._pixels(ends))
        self._add(Form.LINE, geometry, color, CLEAR, width)

    def path(self, points: ArrayLike, color: Any, width: ArrayLike = 1.5) -> None:
        """One line of a `color` and `width` through (n, 2) `points`. A NaN leaves a gap."""
        pixels = self._pixels(points)
        self._add(Form.BAND, strokes(pixels[:-1], pixels[1:]), color, CLEAR, width)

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
        geometry = np.zeros((len(pixels := self._pixels(centers)), 6))
        geometry[:, :2] = pixels
        geometry[:, [2, 3, 5]] = np.reshape(radii, (-1, 1)) * self._scale
        self._add(Form.SOLID, geometry, color, outline, width)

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
        low, high = self._pixels(lows), self._pixels(highs)
        geometry = np.zeros((len(low), 6))
        geometry[:, :2], geometry[:, 2:4] = (low + high) / 2, abs(high - low) / 2
        geometry[:, 5] = np.minimum(rounding * self._canvas.view.unit, geometry[:, 2:4].min(axis=1))
        self._add(Form.SOLID, geometry, color, outline, width)

    def arrows(self, tails: ArrayLike, vectors: ArrayLike, color: Any, width: float = 2.0) -> None:
        """Arrows of a `color` and `width`, along (n, 2) `vectors` from `tails`.

        One that would be under two pixels long is left out.
        """
        tail = np.ascontiguousarray(self._pixels(tails)).view(complex)[:, 0]
        way = np.ascontiguousarray(np.reshape(vectors, (-1, 2)) * float(self._scale)).view(complex)[
            :, 0
        ]
        size, tip = np.where(abs(way) < 2, np.nan, abs(way)), tail + way
        with np.errstate(invalid="ignore"):
            head = way * np.minimum(4.5 * width * self._canvas.view.unit / size, 0.5)
        shafts = (np.column_stack([end.real, end.imag]) for end in (tail, tip - 0.8 * head))
        self._add(Form.BAND, strokes(*shafts), color, CLEAR, width)
        corners = np.column_stack([tip, tip - head * (1 + 0.42j), tip - head * (1 - 0.42j)])
        self._add(Form.TRIANGLE, corners.view(float), color, CLEAR, 0.0)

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
        quads, poses = np.zeros(len(low), QUAD), np.zeros((len(low), 4), np.float32)
        quads["corners"] = np.column_stack([low[:, 0], high[:, 1], high[:, 0], low[:, 1]])
        quads["texels"] = np.hstack([first, last]) + (x + left, y + top) * 2
        quads["tint"], quads["flags"][:, 0], poses[:, 3] = color_bytes(tint), smooth, 1.0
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
        pixel = (Vec2(*point) - self._centre) * self._scale
        lettering.label(self, str(text), pixel, side, color, size, font, backdrop)

    def _pixels(self, points: ArrayLike) -> Array:
        """Points in the pen's units as (n, 2) pixels."""
        result: Array = (np.reshape(points, (-1, 2)) - np.array(self._centre)) * self._scale
        return result

    def _add(
        self, form: Form | Array, geometry: Array, fill: Any, stroke: Any, width: ArrayLike
    ) -> None:
        styles, poses = np.zeros(len(geometry), SHAPE), np.zeros((len(geometry), 4), np.float32)
        with np.errstate(over="ignore"):
            styles["geometry"] = geometry
        styles["form"], styles["width"] = form, width
        styles["fill"], styles["stroke"] = color_bytes(fill), color_bytes(stroke)
        poses[:, 3] = 1.0
        usable = np.isfinite(styles["geometry"]).all(axis=1)
        batch = Batch(poses, styles, self._z)
        self._put(batch if usable.all() else batch[usable])

    def _put(self, batch: Batch) -> None:
        batch.clip = self._clip
        self._canvas.add(batch, hud=self._hud)


class PixelPen(Pen):
    """For the built-in painters, which set their own text and work in pixels."""

    block, pixels = lettering.block, Pen._pixels

    @property
    def unit(self) -> float:
        """A screen unit in the pen's units."""
        return self._canvas.view.unit / self._scale

    def bands(self, starts: Array, ends: Array, color: Any, width: ArrayLike = 1.5) -> None:
        """Lines with flat ends between points that `pixels` gave, for many paths at once."""
        self._add(Form.BAND, strokes(starts, ends), color, CLEAR, width)
