"""Which look, sprite, collider or text is drawn on top at a point of the screen."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...dynamics.components import POSE, Position, Rotation
from ...dynamics.screen import ANCHORS, OnScreen
from ...ecs.fields import Array
from ...ecs.resources import Resource, table_of
from ...ecs.vector import Vec2
from ...portable import atan2
from ...rigid.collider import Collider
from ...rigid.shapes import Shape, contains, reach_of
from ..graphics.looks import Look, Parallax, SortByY, shown_rows
from ..graphics.sprites import Sprite, middle_of, picture_of, size_of
from ..graphics.text import Text
from ..hierarchy import Parent
from ..input.minimums import touch_minimums
from ..input.routing import frame_of
from ..input.state import screen_half
from .boxes import is_inside, moved, text_size
from .layout import layouts_of
from .style import ancestors
from .trees import part_of, viewport_of
from .views import View, anchor_point, hud_origin, view_at, viewport_frame

if TYPE_CHECKING:
    from ...world import World

_SLACK = 3.0
"""A click that misses by this many screen units still counts, if nothing else is there."""
_DOT = 9.0
SHAPES, SPRITES, TEXTS, WIDGETS = range(4)
"""At equal z, they are drawn in this order."""


class Depth(NamedTuple):
    """The greater is drawn in front."""

    is_on_hud: bool
    z: float
    painter: int
    entity: int


class Hit(NamedTuple):
    is_exact: bool
    """Whether the pixel there is its own, rather than beside it or in a hole of it."""
    depth: Depth


class Reaches(Resource):
    """By row, how far from its position a thing can be hit: in metres, and in screen units."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self._world = world
        self._changed = table_of(world).watch(Position, writes=(Look, Sprite, Collider, Text))
        self._reaches = np.zeros((2, 0))
        """NaN where it is not known."""

    def at(self, rows: Array) -> Array:
        table = table_of(self._world)
        if missing := table.capacity - self._reaches.shape[1]:
            self._reaches = np.pad(self._reaches, ((0, 0), (0, missing)), constant_values=np.nan)
        if self._changed:
            self._reaches[:, self._changed.take()] = np.nan
        for row in rows[np.isnan(self._reaches[0, rows])].tolist():
            self._reaches[:, row] = _reach(self._world, int(table.entities[row]))
        return self._reaches[:, rows]


def _slack(world: World) -> float:
    """On a touch screen, enough to make even a point a target for a finger."""
    return max(_SLACK, touch_minimums(world)[1] / 2)


def _shape(world: World, entity: int) -> tuple[Shape | None, float]:
    look, collider = part_of(world, entity, Look), part_of(world, entity, Collider)
    return (look and look.shape) or (collider and collider.shape), look.scale if look else 1.0


def _reach(world: World, entity: int) -> tuple[float, float]:
    (shape, scale), sprite = _shape(world, entity), part_of(world, entity, Sprite)
    look, text = part_of(world, entity, Look), part_of(world, entity, Text)
    metres = reach_of(shape) * scale if shape else 0.0
    if sprite:
        metres = max(metres, (size_of(sprite).length / 2 + middle_of(sprite).length) * sprite.scale)
    units = look.dot * scale if look else _DOT
    if text:
        length = text_size(text).length
        metres = max(metres, length * bool(text.height))
        units = max(units, length * (not text.height) + text.offset.length)
    return metres, units


def point_for(world: World, entity: int, point: Vec2, view: View) -> tuple[Vec2, float]:
    """A point of the screen in the frame of the entity's position, and that frame's zoom."""
    eldest = [entity, *ancestors(world, entity)][-1]
    if world.has(eldest, OnScreen):
        return point - anchor_point(world, eldest, screen_half(world)), 1.0
    return view.centre_for(world, eldest) + (point - view.middle) / view.zoom, view.zoom


def frontmost(world: World, rows: Array, point: Vec2) -> Hit | None:
    """Of these rows, which have a `Position`, the one that shows at a point of the screen."""
    table, view = table_of(world), view_at(world, point)
    if frame_of(world.input).aspect and not view.holds(point):  # on a letterbox's bars
        return None
    (metres, units), (x, y) = Reaches.of(world).at(rows), table[POSE][:2, rows]
    slack = _slack(world)
    across, up = view.centre + (point - view.middle) / view.zoom
    near = (x - across) ** 2 + (y - up) ** 2 <= np.square(metres + (units + slack) / view.zoom)
    for kind in (OnScreen, Parallax, Parent):  # which may have a frame of their own
        near |= table.store(kind).present[rows]
    hits: list[Hit] = []
    for place in np.flatnonzero(near & shown_rows(world)[rows]).tolist() if near.any() else ():
        entity = int(table.entities[rows[place]])
        there, zoom = point_for(world, entity, point, view)
        offset = there - (float(x[place]), float(y[place]))
        if offset.length <= metres[place] + (units[place] + slack) / zoom:
            hits += _hits_on(world, entity, offset, zoom, point, view)
    return max(hits, default=None)


def _hits_on(
    world: World, entity: int, offset: Vec2, zoom: float, point: Vec2, view: View
) -> Iterator[Hit]:
    eldest = [entity, *ancestors(world, entity)][-1]
    is_on_hud, viewport = world.has(eldest, OnScreen), viewport_of(world, entity, eldest)
    if not (_is_in_sight(world, entity, viewport, point) if is_on_hud else view.shows(viewport)):
        return
    turn = part_of(world, entity, Rotation)
    local = offset.rotated(-turn.angle) if turn else offset
    look, sprite, text = (part_of(world, entity, kind) for kind in (Look, Sprite, Text))
    rise = _rise(world, entity if world.has(entity, SortByY) else eldest, view)
    least = touch_minimums(world)[1] / 2
    tests = (
        (SHAPES, look, _on_shape(world, entity, local, zoom, bool(sprite or text))),
        (SPRITES, sprite, sprite and _on_sprite(sprite, local, least / zoom)),
        (TEXTS, text, text and _on_text(text, offset * zoom, zoom, least)),
    )
    for painter, part, is_exact in tests:
        if is_exact is not None:
            part = part or sprite or text
            z = (part.z if part else 0.0) + rise * (painter != TEXTS)
            yield Hit(
                is_exact and (not part or part.opacity > 0), Depth(is_on_hud, z, painter, entity)
            )


def _is_in_sight(world: World, entity: int, viewport: int, point: Vec2) -> bool:
    """On the HUD, a viewport and a scrolling panel clip what lies in them."""
    half, layouts = screen_half(world), layouts_of(world)
    tree, box = (layouts and layouts.on_row.get(table_of(world).row_of[entity])) or (None, None)
    clip = moved(box.clip, hud_origin(world, tree, half)) if tree and box and box.clip else None
    return is_inside(point, viewport_frame(world, viewport, half)) and is_inside(point, clip)


def _rise(world: World, leader: int, view: View) -> float:
    """What `SortByY` adds to its z, as the painters work that out."""
    if not (world.has(leader, SortByY) and world.has(leader, Position)):
        return 0.0
    y = world.get(leader, Position).y + world.get(leader, SortByY).offset - view.centre.y
    return 0.25 - float(atan2(y * view.zoom, 2 * view.half.y)) / 7


# Each test gives True on the thing's own pixels, False close to them, and None elsewhere.
# `least` is half the side of the smallest target, which is 0 but on a touch screen.


def _on_shape(world: World, entity: int, local: Vec2, zoom: float, has_more: bool) -> bool | None:
    (shape, scale), look = _shape(world, entity), part_of(world, entity, Look)
    is_filled = bool(look.color and look.color[3]) if look else not has_more
    if not scale or not (shape or look or is_filled):
        return None
    if shape is None:
        beyond = local.length * zoom - (look.dot * scale if look else _DOT)
        return is_filled and beyond <= 0 if beyond <= _slack(world) else None
    if not contains(shape, local / scale, _SLACK / zoom / scale):
        return False if local.length * zoom < touch_minimums(world)[1] / 2 else None
    return is_filled and bool(contains(shape, local / scale, 0.0))


def _on_sprite(sprite: Sprite, local: Vec2, least: float) -> bool | None:
    (width, height), (wider, higher) = size_of(sprite) * sprite.scale, sprite.stretch
    if not (width and height):
        return None
    flipped = Vec2(-local.x if sprite.flip_x else local.x, -local.y if sprite.flip_y else local.y)
    x, y = flipped - middle_of(sprite) * sprite.scale
    across, down = 0.5 + x / math.copysign(width, wider), 0.5 - y / math.copysign(height, higher)
    if not (0 <= across < 1 and 0 <= down < 1):
        is_near = abs(x) < max(abs(width) / 2, least) and abs(y) < max(abs(height) / 2, least)
        return False if is_near else None
    sheet: Any = sprite.image
    left, top, columns, rows = sheet._box(min(sprite.frame, len(sheet) - 1))
    *color, alpha = picture_of(sheet).pixels[top + int(down * rows), left + int(across * columns)]
    return bool(alpha >= 128) and (*color,) != (sheet.transparent or ())[:3]


def _on_text(text: Text, offset: Vec2, zoom: float, least: float) -> bool | None:
    half = text_size(text) * (zoom if text.height else 1) / 2
    side = ANCHORS[text.anchor or "center"]
    x, y = offset - text.offset + (side.x * half.x, side.y * half.y)
    is_near = abs(x) <= max(half.x, least) and abs(y) <= max(half.y, least)
    return abs(x) <= half.x and abs(y) <= half.y if is_near else None
