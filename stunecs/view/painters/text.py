"""`Text`, stacked on the HUD or at an entity's position, and the active `Menu`."""

import math
from collections.abc import Iterator

import numpy as np

from ...dynamics.components import Position
from ...ecs.fields import Array
from ...ecs.resources import Resource, table_of
from ...ecs.vector import Vec2
from ...play.fields import ANCHORS, lanes
from ...play.graphics.colors import CLEAR, rgba
from ...play.graphics.looks import Text
from ...play.ui.menus import TITLE_SIZE, Layout, active_menu
from ...world import World
from ..canvas import Canvas, Viewport
from ..glyphs import LARGEST
from .visibility import Numbers, Placement, by_plane, visibility_of

# In screen units:
_MARGIN = 16
_GAP = 4
_BACKDROP = 9

_Z = 1000.0


def paint_text(world: World, canvas: Canvas) -> None:
    table = table_of(world)
    if Text not in table.stores:
        return
    visibility, texts = visibility_of(world), table.store(Text).objects
    rows = table.select(Text)
    placed = table.store(Position).present[rows]
    for hud, chosen in by_plane(world, rows[placed]):
        for row, pixel, pixels in Labels.of(world).in_view(chosen, hud, canvas.view):
            _paint_placed(texts[row], Vec2(*pixel), pixels, hud, canvas)
    stacks: dict[str, list[Text]] = {}
    for row in rows[~placed & visibility.shown[rows]]:
        if texts[row].text and texts[row].size:
            stacks.setdefault(texts[row].anchor or "top-left", []).append(texts[row])
    for anchor, stack in stacks.items():
        _paint_stack(stack, ANCHORS[anchor], canvas)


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


def _paint_placed(text: Text, pixel: Vec2, pixels: float, hud: bool, canvas: Canvas) -> None:
    side = ANCHORS[text.anchor or "center"]
    if text.height:  # a few sizes serve every zoom
        drawn = min(round(2 ** (math.ceil(2 * math.log2(pixels)) / 2)), LARGEST)
        layout, stretch = canvas.set_text(text.text, text.font, drawn, side)[0], pixels / drawn
    else:
        layout, stretch = canvas.set_text(text.text, text.font, pixels, side)
    pen = canvas.screen(z=text.z) if hud else canvas.world(text.z)
    pen.block(layout, stretch, pixel, side, text.color, text.backdrop, text.opacity)


def _paint_stack(stack: list[Text], side: Vec2, canvas: Canvas) -> None:
    half, unit = canvas.view.half, canvas.view.unit
    blocks = [canvas.set_text(text.text, text.font, text.size * unit, side) for text in stack]
    pads = [_BACKDROP * unit * (text.backdrop is not None) for text in stack]
    heights = [
        layout.height * scale + 2 * pad for (layout, scale), pad in zip(blocks, pads, strict=True)
    ]
    total = sum(heights) + _GAP * unit * (len(stack) - 1)
    top = side.y * (half.y - _MARGIN * unit) + total * (1 - side.y) / 2
    for text, block, pad, height in zip(stack, blocks, pads, heights, strict=True):
        pixel = Vec2(side.x * (half.x - _MARGIN * unit - pad), top - pad) + text.offset * unit
        pen = canvas.screen(z=text.z)
        pen.block(*block, pixel, Vec2(side.x, 1), text.color, text.backdrop, text.opacity)
        top -= height + _GAP * unit


def paint_menu(world: World, canvas: Canvas) -> None:
    if (menu := active_menu(world)) is None:
        return
    layout, pen = Layout.of(menu, world.camera.screen), canvas.screen(z=_Z)
    low, high, padding, size = layout.low, layout.high, layout.padding, menu.size
    color, accent = rgba("color", menu.color), rgba("accent", menu.accent)
    faint = (*color[:3], 40)
    if menu.backdrop is not None:
        pen.boxes(low, high, menu.backdrop, faint, 1.0, rounding=0.7 * size)
    middle = layout.middle(layout.selected)
    half = Vec2((high.x - low.x) / 2 - padding, 0.46 * layout.row_height)
    pen.boxes(middle - half, middle + half, accent, CLEAR, rounding=0.35 * size)
    labels, shown = menu.labels, layout.shown
    if len(shown) < len(labels):  # a scroll bar
        each, x = layout.row_height * len(shown) / len(labels), high.x - padding / 2
        pen.lines((x, layout.top), (x, layout.top - each * len(labels)), faint, 3)
        pen.lines(
            (x, layout.top - each * shown.start), (x, layout.top - each * shown.stop), color, 3
        )
    pen = canvas.screen(z=_Z + 1)
    if menu.title:
        place = (middle.x, high.y - padding - 0.15 * size)
        pen.label(menu.title, place, color, TITLE_SIZE * size, "top", "bold")
    ink = "#10141f" if 0.3 * accent[0] + 0.6 * accent[1] + 0.1 * accent[2] > 130 else "#ffffff"
    for index in shown:
        if index == layout.selected:
            pen.label(labels[index], middle, ink, size, font="bold")
        else:
            pen.label(labels[index], layout.middle(index), color, size)
