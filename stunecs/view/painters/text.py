"""`Text`, stacked on the HUD or at an entity's position. What has not changed is not drawn anew."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...dynamics.components import Position
from ...dynamics.screen import ANCHORS
from ...ecs.component import values_of
from ...ecs.errors import InvalidTypeError
from ...ecs.fields import Array
from ...ecs.resources import Resource, table_of
from ...ecs.vector import Vec2
from ...play.fields import lanes
from ...play.graphics.text import Text
from ...play.ui.layout import texts_on_panels
from ...world import World
from ..canvas import Canvas, PixelPen, Recording
from ..glyphs import Layout, Typesetter
from ..instances import Clip
from ..lettering import grain_of
from ..projection import Viewport
from .visibility import Placement, by_plane, clip_of, visibility_of

# In screen units:
_MARGIN = 16
_GAP = 4
_BACKDROP = 9

_MIDDLE = Vec2()
_FEW = 16
"""Up to this many texts with a position, it costs less to try each than to sift them."""


def paint_text(world: World, canvas: Canvas) -> None:
    store = table_of(world).stores.get(Text)
    if store is not None and store.count:
        Labels.of(world).paint(canvas)


def set_text(
    canvas: Canvas, text: Text, pixels: float, side: Vec2, hud: bool = True
) -> tuple[Layout, float]:
    align, height, grain = text.align, text.height, grain_of(canvas.view, hud, 0.0)
    side = side if align is None else ANCHORS[align]
    width, is_aligned = text.width / (height or text.size or 1), align is not None
    return canvas.set_text(text.text, text.font, pixels, side, width, is_aligned, height > 0, grain)


def measure_text(text: Text) -> Vec2:
    """The width and height of `text` as it is drawn: in screen units, or metres with a `height`.

    That depends on the machine's fonts, so a game that acts on it may not replay elsewhere.
    """
    if not isinstance(text, Text):
        raise InvalidTypeError(f"measure_text takes a Text, not {text!r}")
    canvas = Canvas(Viewport((1, 1), Vec2(), 1.0, 1.0, Vec2(), 1.0), "black")
    pixels = 64.0 if text.height else text.size
    layout, scale = set_text(canvas, text, pixels, Vec2())
    return Vec2(layout.width, layout.height) * scale * (text.height / pixels if text.height else 1)


class _Label:
    """One `Text` until it is next written, with how it was last set and drawn."""

    def __init__(self, text: Text) -> None:
        self.text, self.values = text, values_of(text)
        self.anchor, self.size, self.height = text.anchor, text.size, text.height
        self.offset, self.is_blank = tuple(text.offset), not text.text
        self.padding = _BACKDROP * (text.backdrop is not None)
        self._setting: tuple[float, Vec2, bool] | None = None
        self._block: tuple[Layout, float]
        self._place: Any = None
        self._drawn: Recording = ([], [], [])

    def set(self, canvas: Canvas, pixels: float, side: Vec2, hud: bool) -> tuple[Layout, float]:
        if (setting := (pixels, side, hud)) != self._setting:
            self._setting, self._block = setting, set_text(canvas, self.text, *setting)
            self._place = None
        return self._block

    def draw(
        self, canvas: Canvas, pixel: tuple[float, float], side: Any, hud: bool, clip: Clip | None
    ) -> None:
        """As it was last set."""
        place = pixel, side, hud, clip, canvas.view.size
        if place == self._place:
            return canvas.replay(self._drawn)
        text, (layout, scale), self._place = self.text, self._block, place
        pen = PixelPen(canvas, _MIDDLE, 1.0, text.z, hud, clip)
        with canvas.record() as self._drawn:
            look = text.color, text.backdrop, text.opacity, text.reveal
            pen.block(layout, scale, pixel, side, *look)


class Labels(Resource):
    """The texts as they were last drawn."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self._world, self._table = world, table_of(world)
        self._store, self._written = self._table.store(Text), self._table.watch(writes=(Text,))
        self._labels: dict[int, _Label] = {}
        self._lengths: Array = np.zeros(0, int)
        """Of the texts, by row."""
        self._screen: Any = None
        self._typesetter: Typesetter | None = None
        self._version: Any = None
        self._placed: list[tuple[bool, Array, Placement, list[int]]] = []
        """For the world and for the HUD: the rows, what places them, and each one's viewport."""
        self._stacked: dict[int, int] = {}
        """The viewport of each row that has no position, in entity order."""
        self._stacks: Recording | None = None

    def paint(self, canvas: Canvas) -> None:
        view = canvas.view
        if not view.owner:  # the insets are painted right after the main picture
            self._follow_changes(canvas)
        for hud, rows, placement, owners in self._placed:
            if not (hud and view.owner):
                self._paint_placed(canvas, hud, rows, placement.poses(view), owners)
        if view.owner:
            return
        if self._stacks is None or any(self._stacked.values()):  # a viewport's frame may move
            with canvas.record() as self._stacks:
                self._paint_stacks(canvas)
        else:
            canvas.replay(self._stacks)

    def _follow_changes(self, canvas: Canvas) -> None:
        view, visibility = canvas.view, visibility_of(self._world)
        screen = view.size, view.half, view.unit, view.pixel, view.pixel_hud
        if (screen, canvas.typesetter) != (self._screen, self._typesetter):
            self._screen, self._typesetter = screen, canvas.typesetter
            self._labels, self._stacks = {}, None
        if self._written:
            self._forget(self._written.rows())
            self._written.forget()
        on_panels = texts_on_panels(self._world)  # which the widgets' painter draws
        if self._version != (version := (visibility.version, self._store.version, on_panels)):
            self._version, rows = version, self._table.select(Text)
            rows = rows[~np.isin(rows, [*on_panels])] if on_panels else rows
            is_placed = self._table.store(Position).present[rows]
            self._placed = [
                (hud, chosen, Placement(self._world, chosen, hud), self._owners(chosen))
                for hud, chosen in by_plane(self._world, rows[is_placed])
            ]
            rows = rows[~is_placed & visibility.shown[rows]]
            stacked = dict(zip(rows.tolist(), self._owners(rows), strict=True))
            if [*stacked.items()] != [*self._stacked.items()]:
                self._stacked, self._stacks = stacked, None

    def _forget(self, rows: list[int]) -> None:
        """Games assign a label's text in every step, so one that is as it was is kept."""
        if missing := self._table.capacity - len(self._lengths):
            self._lengths = np.pad(self._lengths, (0, missing))
        for row in rows:
            text, label = self._store.objects[row], self._labels.get(row)
            if label and label.text is text and label.values == values_of(text):
                continue
            self._labels.pop(row, None)
            self._lengths[row] = len(text.text) if text else 0
            if row in self._stacked:
                self._stacks = None

    def _owners(self, rows: Array) -> list[int]:
        owners = visibility_of(self._world).owners(rows)
        return [0] * len(rows) if owners is None else owners.tolist()

    def _label(self, row: int) -> _Label:
        if (label := self._labels.get(row)) is None:
            label = self._labels[row] = _Label(self._store.objects[row])
        return label

    def _paint_placed(
        self, canvas: Canvas, hud: bool, rows: Array, poses: Array, owners: list[int]
    ) -> None:
        view, unit = canvas.view, canvas.view.unit
        for number, row, (x, y, _, zoom) in self._in_view(rows, poses, view):
            label = self._label(row)
            pixels = label.height * zoom or label.size * unit
            if pixels >= 1 and abs(x) + abs(y) < 1e30:  # it is NaN in another's viewport
                side, (right, up) = ANCHORS[label.anchor or "center"], label.offset
                clip = (
                    clip_of(self._world, view, owners[number]) if hud and owners[number] else None
                )
                label.set(canvas, pixels, side, hud)
                label.draw(canvas, (x + right * unit, y + up * unit), side, hud, clip)

    def _in_view(
        self, rows: Array, poses: Array, view: Viewport
    ) -> Iterator[tuple[int, int, list[float]]]:
        """Those that may be seen: each one's place among `rows`, its row and its pose."""
        if len(rows) <= _FEW:
            return zip(range(len(rows)), rows.tolist(), poses.tolist(), strict=True)
        (height,), (size,), offset = (
            lanes(self._table, Text, name).take(rows, axis=1)
            for name in ("height", "size", "offset")
        )
        pixels = np.where(height > 0, height * poses[:, 3], size * view.unit)
        x, y = poses.T[:2] + offset * view.unit
        reach = 2 * pixels * (self._lengths.take(rows) + 1)
        seen = (pixels >= 1) & (abs(x) - reach <= view.half.x) & (abs(y) - reach <= view.half.y)
        return zip(
            seen.nonzero()[0].tolist(), rows[seen].tolist(), poses[seen].tolist(), strict=True
        )

    def _paint_stacks(self, canvas: Canvas) -> None:
        stacks: dict[tuple[int, str], list[_Label]] = {}
        for row, owner in self._stacked.items():
            label = self._label(row)
            if label.size and not label.is_blank:
                stacks.setdefault((owner, label.anchor or "top-left"), []).append(label)
        for (owner, anchor), stack in stacks.items():
            clip = clip_of(self._world, canvas.view, owner) if owner else None
            _paint_stack(canvas, stack, ANCHORS[anchor], clip)


def _paint_stack(canvas: Canvas, stack: list[_Label], side: Vec2, clip: Clip | None) -> None:
    """In the frame of a viewport if there is a `clip`, or else on the whole screen."""
    unit, (half_x, half_y), (side_x, side_y) = canvas.view.unit, canvas.view.half, side
    left, bottom, right, top = clip or (-half_x, -half_y, half_x, half_y)
    heights = []
    for label in stack:
        layout, scale = label.set(canvas, label.size * unit, side, True)
        heights.append(layout.height * scale + (2 * label.padding + _GAP) * unit)
    x = (left + right + side_x * (right - left - 2 * _MARGIN * unit)) / 2
    y = (bottom + top + side_y * (top - bottom - 2 * _MARGIN * unit)) / 2
    y += (sum(heights) - _GAP * unit) * (1 - side_y) / 2
    for label, height in zip(stack, heights, strict=True):
        (across, up), padding = label.offset, label.padding
        pixel = x + (across - side_x * padding) * unit, y + (up - padding) * unit
        label.draw(canvas, pixel, (side_x, 1), True, clip)
        y -= height
