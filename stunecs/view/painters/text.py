"""`Text`: stacked on the HUD, or at an entity's position."""

import math

from ...dynamics.components import Position
from ...ecs.fields import Array
from ...ecs.vector import Vec2
from ...play.fields import ANCHORS
from ...play.looks import Text
from ...world import World
from ..canvas import Canvas
from ..glyphs import LARGEST
from .staging import Placement, by_plane, staging_of

# In screen units:
_MARGIN = 16
_GAP = 4
_BACKDROP = 9


def paint_text(world: World, canvas: Canvas) -> None:
    table = world._table
    if Text not in table.stores:
        return
    staging, texts = staging_of(world), table.store(Text).objects
    rows = table.select(Text)
    placed = table.store(Position).present[rows]
    for hud, chosen in by_plane(world, rows[placed]):
        poses = Placement(world, chosen, hud).poses(canvas.view)
        for row, pose in zip(chosen, poses, strict=True):
            _paint_placed(texts[row], pose, hud, canvas)
    stacks: dict[str, list[Text]] = {}
    for row in rows[~placed & staging.shown[rows]]:
        if texts[row].text and texts[row].size:
            stacks.setdefault(texts[row].anchor or "top-left", []).append(texts[row])
    for anchor, stack in stacks.items():
        _paint_stack(stack, ANCHORS[anchor], canvas)


def _paint_placed(text: Text, pose: Array, hud: bool, canvas: Canvas) -> None:
    x, y, _, scale = pose.tolist()
    view, side = canvas.view, ANCHORS[text.anchor or "center"]
    pixels = text.height * scale or text.size * view.unit
    pixel = Vec2(x, y) + text.offset * view.unit
    reach = 2 * pixels * (len(text.text) + 1)
    if pixels < 1 or abs(pixel.x) > view.half.x + reach or abs(pixel.y) > view.half.y + reach:
        return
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
