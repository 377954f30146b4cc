"""`Text`, stacked on the HUD or at an entity's position."""

import math
from collections.abc import Iterator

import numpy as np

from ...dynamics.components import Position
from ...dynamics.screen import ANCHORS
from ...ecs.errors import InvalidTypeError
from ...ecs.fields import Array
from ...ecs.resources import Resource, table_of
from ...ecs.vector import Vec2
from ...play.fields import lanes
from ...play.graphics import viewports
from ...play.graphics.text import Text
from ...world import World
from ..canvas import Canvas
from ..glyphs import LARGEST, Layout
from ..projection import Viewport
from .visibility import Numbers, Placement, by_plane, visibility_of

# In screen units:
_MARGIN = 16
_GAP = 4
_BACKDROP = 9


def paint_text(world: World, canvas: Canvas) -> None:
    table = table_of(world)
    if Text not in table.stores or not table.store(Text).count:
        return
    visibility, texts = visibility_of(world), table.store(Text).objects
    rows = table.select(Text)
    placed = table.store(Position).present[rows]
    for hud, chosen in by_plane(world, rows[placed]):
        for row, pixel, pixels in Labels.of(world).in_view(chosen, hud, canvas.view):
            _paint_placed(texts[row], Vec2(*pixel), pixels, hud, canvas)
    stacks: dict[tuple[int, str], list[Text]] = {}
    rows = rows[~placed & visibility.shown[rows]]
    owners = visibility.owners(rows)
    for row, owner in zip(rows, np.zeros_like(rows) if owners is None else owners, strict=True):
        if texts[row].text and texts[row].size:
            stacks.setdefault((int(owner), texts[row].anchor or "top-left"), []).append(texts[row])
    for (owner, anchor), stack in stacks.items():
        area = Vec2(), canvas.view.half
        if world.has(owner, viewports.Viewport):
            area = viewports.area_of(world.get(owner, viewports.Viewport), canvas.view.half)
        _paint_stack(stack, ANCHORS[anchor], canvas, *area)


class Labels(Resource):
    """Sifts the texts that have a position, so that those out of view cost next to nothing."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self._world = world
        self._lengths = Numbers(table_of(world), Text, "text", lambda text: len(text or ""), int)

    def in_view(
        self, rows: Array, hud: bool, view: Viewport
    ) -> Iterator[tuple[int, list[float], float]]:
        """Those that may be seen: each one's row, pixel and letter size in pixels."""
        poses = Placement(self._world, rows, hud).poses(view).astype(float)
        (height,), (size,), offset = (
            lanes(table_of(self._world), Text, name).take(rows, axis=1)
            for name in ("height", "size", "offset")
        )
        pixels = np.where(height > 0, height * poses[:, 3], size * view.unit)
        x, y = places = poses.T[:2] + offset * view.unit
        reach = 2 * pixels * (self._lengths.by_row().take(rows) + 1)
        seen = (pixels >= 1) & (abs(x) - reach <= view.half.x) & (abs(y) - reach <= view.half.y)
        return zip(rows[seen].tolist(), places.T[seen].tolist(), pixels[seen].tolist(), strict=True)


def set_text(canvas: Canvas, text: Text, pixels: float, side: Vec2) -> tuple[Layout, float]:
    side = side if text.align is None else ANCHORS[text.align]
    width = text.width / (text.height or text.size or 1)
    return canvas.set_text(text.text, text.font, pixels, side, width, text.align is not None)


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


def _paint_placed(text: Text, pixel: Vec2, pixels: float, hud: bool, canvas: Canvas) -> None:
    side = ANCHORS[text.anchor or "center"]
    if text.height:  # a few sizes serve every zoom
        drawn = min(round(2 ** (math.ceil(2 * math.log2(pixels)) / 2)), LARGEST)
        layout, stretch = set_text(canvas, text, drawn, side)[0], pixels / drawn
    else:
        layout, stretch = set_text(canvas, text, pixels, side)
    pen = canvas.screen(z=text.z) if hud else canvas.world(text.z)
    pen.block(layout, stretch, pixel, side, text.color, text.backdrop, text.opacity)


def _paint_stack(stack: list[Text], side: Vec2, canvas: Canvas, middle: Vec2, half: Vec2) -> None:
    unit = canvas.view.unit
    blocks = [set_text(canvas, text, text.size * unit, side) for text in stack]
    pads = [_BACKDROP * unit * (text.backdrop is not None) for text in stack]
    heights = [
        layout.height * scale + 2 * pad for (layout, scale), pad in zip(blocks, pads, strict=True)
    ]
    total = sum(heights) + _GAP * unit * (len(stack) - 1)
    top = side.y * (half.y - _MARGIN * unit) + total * (1 - side.y) / 2
    for text, block, pad, height in zip(stack, blocks, pads, heights, strict=True):
        pixel = Vec2(side.x * (half.x - _MARGIN * unit - pad), top - pad) + text.offset * unit
        pen = canvas.screen(z=text.z)
        pen.block(*block, middle + pixel, Vec2(side.x, 1), text.color, text.backdrop, text.opacity)
        top -= height + _GAP * unit
