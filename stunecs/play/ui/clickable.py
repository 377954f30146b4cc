"""Things that the mouse can point at, click and drag."""

from __future__ import annotations

from dataclasses import KW_ONLY
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from ...dynamics.components import POSE, Mass, Position, Rotation, Static
from ...dynamics.screen import OnScreen
from ...ecs.component import Component
from ...ecs.declarations import listed_as, saved_as, world_processor
from ...ecs.processor import TickingProcessor
from ...ecs.required_components import bring
from ...ecs.resources import Resource, table_of
from ...ecs.scope import rows_in_play
from ...ecs.vector import Vec2
from ...rigid.collider import Collider
from ...rigid.joints import MouseJoint
from ...rigid.shapes import Shape, contains, reach_of
from ..fields import lanes
from ..graphics.looks import Look, Parallax, shown_rows
from ..graphics.sprites import Sprite, size_of
from ..graphics.text import Text
from ..hierarchy import Parent
from ..input.routing import take
from ..input.state import screen_half
from ..timing.timers import Callback
from .interaction import box_at
from .layout import Layouts, ancestors, anchor_of, letters
from .menus import covers
from .widgets import notify, with_one_more

if TYPE_CHECKING:
    from ...world import World

_Handler = Annotated[Callback | None, with_one_more("world, entity")]


@saved_as("Clickable")
class Clickable(Component):
    """The mouse can use this entity where its look, sprite, collider or text is, on the HUD too.

    `on_click(world, entity)` hears of a press on it, and `on_release` of that press's end. While
    it is `held`, a `draggable` one follows the mouse: a body by a `MouseJoint`, and anything else
    by its position. Only the frontmost is `hovered`.
    """

    on_click: _Handler = None
    _: KW_ONLY
    on_release: _Handler = None
    draggable: bool = False
    hovered: bool = False
    held: bool = False
    _grip: Vec2 = Vec2()
    _joint: int = 0

    @classmethod
    def _prepare(cls, world: World) -> None:
        world.input  # noqa: B018 (so that the first step is latched)


bring(Position, along_with=[Clickable])


class Reaches(Resource):
    """By row, how far from its position a thing can be hit: in metres, and in screen units."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self._changed = table_of(world).watch(Clickable, writes=(Look, Sprite, Collider, Text))
        self._reaches = np.zeros((2, 0))

    def by_row(self, world: World) -> Any:
        table = table_of(world)
        self._reaches = np.pad(
            self._reaches, ((0, 0), (0, table.capacity - self._reaches.shape[1]))
        )
        rows = self._changed.take()
        for row in rows[table.store(Clickable).present[rows]].tolist():
            self._reaches[:, row] = _reach(world, int(table.entities[row]))
        return self._reaches


def _part(world: World, entity: int, kind: type) -> Any:
    return world.get(entity, kind) if world.has(entity, kind) else None


def _shape(world: World, entity: int) -> tuple[Shape | None, float]:
    look, collider = _part(world, entity, Look), _part(world, entity, Collider)
    return (look and look.shape) or (collider and collider.shape), look.scale if look else 1.0


def _text_half(text: Text) -> Vec2:
    return (
        Vec2(text.width / (text.size or 1) or letters(text.text), 1.3 * (text.text.count("\n") + 1))
        / 2
    )


def _reach(world: World, entity: int) -> tuple[float, float]:
    (shape, scale), sprite = _shape(world, entity), _part(world, entity, Sprite)
    look, text = _part(world, entity, Look), _part(world, entity, Text)
    metres = reach_of(shape) * scale if shape else 0.0
    if sprite:
        metres = max(metres, (size_of(sprite).length / 2 + sprite.offset.length) * sprite.scale)
    units = look.dot * scale if look and not shape else 9.0 * (not (shape or sprite or text))
    if text:
        metres = max(metres, _text_half(text).length * text.height)
        units = max(units, _text_half(text).length * text.size + text.offset.length)
    return metres, units


def _is_hit(world: World, entity: int, offset: Vec2, zoom: float) -> bool:
    (shape, scale), sprite = _shape(world, entity), _part(world, entity, Sprite)
    text, turn = _part(world, entity, Text), _part(world, entity, Rotation)
    local = offset.rotated(-turn.angle) if turn else offset
    if shape and scale and contains(shape, local / scale, 3 / zoom / scale):
        return True
    if sprite and sprite.scale:
        x, y = local / sprite.scale
        x, y = Vec2(-x if sprite.flip_x else x, -y if sprite.flip_y else y) - sprite.offset
        return bool(2 * abs(x) <= size_of(sprite).x and 2 * abs(y) <= size_of(sprite).y)
    if text:
        (x, y), half = (
            offset * zoom - text.offset,
            _text_half(text) * (text.height * zoom or text.size),
        )
        return bool(abs(x) <= half.x and abs(y) <= half.y)
    return not shape  # a dot, which is as large as its reach


def _pointer(world: World, entity: int) -> tuple[Vec2, float]:
    """The mouse in the frame of the entity's position, and the screen units in one of that's."""
    controls, camera = world.input, world.camera
    if (anchor := anchor_of(world, entity)) is not None:
        half = screen_half(world)
        return controls.mouse_on_screen - (anchor.x * half.x, anchor.y * half.y), 1.0
    if parallax := _part(world, [entity, *ancestors(world, entity)][-1], Parallax):
        x, y = camera.position
        return controls.mouse + ((parallax.x - 1) * x, (parallax.y - 1) * y), camera.zoom
    return controls.mouse, camera.zoom


def _frontmost(world: World, rows: Any) -> int:
    table, mouse, zoom = table_of(world), world.input.mouse, world.camera.zoom
    (metres, units), (x, y) = Reaches.of(world).by_row(world)[:, rows], table[POSE][:2, rows]
    near = (x - mouse.x) ** 2 + (y - mouse.y) ** 2 <= np.square(metres + (units + 3) / zoom)
    for kind in (OnScreen, Parallax, Parent):  # which may have a frame of their own
        near |= table.store(kind).present[rows]
    hits = []
    for place in np.flatnonzero(near & shown_rows(world)[rows]).tolist():
        entity = int(table.entities[rows[place]])
        point, scale = _pointer(world, entity)
        offset = point - (float(x[place]), float(y[place]))
        in_reach = offset.length <= metres[place] + (units[place] + 3) / scale
        if in_reach and _is_hit(world, entity, offset, scale):
            parts = [_part(world, entity, kind) for kind in (Look, Sprite, Text)]
            z = max((part.z for part in parts if part), default=0.0)
            hits.append((anchor_of(world, entity) is not None, z, entity))
    if not hits:
        return 0
    on_hud, z, entity = max(hits)
    point, z = world.input.mouse_on_screen, z if on_hud else -np.inf
    box = box_at(world, Layouts.of(world).trees(), point)
    return 0 if (box and box.z > z) or covers(world, point, z) else entity


def _press(world: World, entity: int, thing: Clickable) -> None:
    point, _ = _pointer(world, entity)
    thing.held, thing._grip = True, world.get(entity, Position) - point
    is_body = world.has(entity, Mass) and not world.has(entity, Static)
    if thing.draggable and is_body and anchor_of(world, entity) is None:
        thing._joint = world.spawn(MouseJoint(entity, point))
    notify(thing.on_click, world, entity)


def _drag(world: World, entity: int, thing: Clickable) -> None:
    point, _ = _pointer(world, entity)
    position = world.get(entity, Position)
    if world.has(thing._joint, MouseJoint):
        world.get(thing._joint, MouseJoint).target = point
    elif parent := _part(world, entity, Parent):
        turn = None if parent.upright else _part(world, parent.entity, Rotation)
        shift = point + thing._grip - position
        parent.offset += shift.rotated(-turn.angle) if turn else shift
    elif position != point + thing._grip:
        position.set(point + thing._grip)


@listed_as("UpdateClickables")
@world_processor(joins_with=Clickable)
class UpdateClickables(TickingProcessor):
    """Finds the `Clickable` under the mouse, and hides a click on it from the game."""

    def tick(self, world: World, dt: float) -> None:
        table, controls = table_of(world), world.input
        rows = rows_in_play(world, Clickable, Position)
        hovered, held = (
            table.entities[rows[lanes(table, Clickable, name)[0, rows]]].tolist()
            for name in ("hovered", "held")
        )
        under = held[0] if held else _frontmost(world, rows) if len(rows) else 0
        for entity in {*hovered} ^ {under} - {0}:
            world.get(entity, Clickable).hovered = entity == under
        if not under:
            return
        thing = world.get(under, Clickable)
        is_new, is_down = controls.pressed("mouse_left"), controls.held("mouse_left")
        if thing.held or is_new:
            take(controls, ["mouse_left"])
        if thing.held and (is_new or not is_down):
            thing.held = False
            world.despawn(thing._joint)
            notify(thing.on_release, world, under)
        elif thing.held and thing.draggable:
            _drag(world, under, thing)
        if is_new and world.has(under, Clickable) and world.has(under, Position):
            _press(world, under, world.get(under, Clickable))
