"""Things that the mouse or a finger can point at, click and drag."""

from __future__ import annotations

from dataclasses import KW_ONLY
from typing import TYPE_CHECKING, Annotated

from ...dynamics.components import Mass, Position, Rotation, Static
from ...dynamics.screen import OnScreen
from ...ecs.component import Component
from ...ecs.declarations import listed_as, saved_as, world_processor
from ...ecs.processor import TickingProcessor
from ...ecs.required_components import bring
from ...ecs.resources import table_of
from ...ecs.scope import rows_in_play
from ...ecs.vector import Vec2
from ...rigid.joints import MouseJoint
from ..fields import lanes
from ..hierarchy import Parent
from ..input.routing import Pointer, is_taken, pointers, take
from ..input.touch import checked_finger, control_of
from ..timing.timers import Callback
from .hit_tests import WIDGETS, Depth, frontmost, point_for
from .layout import layouts_of
from .style import ancestors
from .trees import LAYER, part_of
from .views import BoxHit, box_at, view_at, views_of
from .widgets import Widget, notify, with_one_more

if TYPE_CHECKING:
    from ...world import World

_Handler = Annotated[Callback | None, with_one_more("world, entity")]


@saved_as("Clickable")
class Clickable(Component):
    """The mouse or a finger can use this entity where its look, sprite, collider or text is.

    `on_click(world, entity)` hears of a press on it, and `on_release` of that press's end. While
    it is `held`, a `draggable` one follows the pointer: a body by a `MouseJoint`, and anything
    else by its position. Only the frontmost is `hovered`. It works on the HUD too.
    """

    on_click: _Handler = None
    _: KW_ONLY
    on_release: _Handler = None
    draggable: bool = False
    hovered: bool = False
    held: bool = False
    _grip: Vec2 = Vec2()
    _joint: int = 0
    _viewport: int = 0
    """The one through which it was pressed, or 0."""
    _finger: Annotated[int, checked_finger] = 1
    """The one that holds it. The first is the mouse."""

    @classmethod
    def _prepare(cls, world: World) -> None:
        world.input  # noqa: B018 (so that the first step is latched)


bring(Position, along_with=[Clickable])


def target_at(world: World, point: Vec2) -> BoxHit | int:
    """What a click at a point of the screen goes to: a box, a `Clickable`'s entity, or 0."""
    layouts = layouts_of(world)
    found = layouts and box_at(world, layouts.trees(), point)
    rows = rows_in_play(world, Clickable, Position) if Clickable in table_of(world).stores else ()
    if not (hit := frontmost(world, rows, point) if len(rows) else None):  # type: ignore[arg-type]
        return found or 0
    if found:
        depth = Depth(found.tree.is_on_hud, found.tree.z + LAYER / 4, WIDGETS, 0)
        if hit.depth < depth or (not hit.is_exact and isinstance(found.box.part, Widget)):
            return found
    return hit.depth.entity


def _gripped(world: World, entity: int, thing: Clickable, pointer: Pointer) -> Vec2:
    """The pointer in the frame of the entity's position."""
    views = views_of(world)
    view = next((view for view in views if view.owner == thing._viewport), views[0])
    return point_for(world, entity, pointer.point, view)[0]


def _press(world: World, entity: int, thing: Clickable, pointer: Pointer) -> None:
    thing._viewport, thing._finger = view_at(world, pointer.point).owner, pointer.finger
    point = _gripped(world, entity, thing, pointer)
    thing.held, thing._grip = True, world.get(entity, Position) - point
    is_body = world.has(entity, Mass) and not world.has(entity, Static)
    is_on_hud = world.has([entity, *ancestors(world, entity)][-1], OnScreen)
    if thing.draggable and is_body and not is_on_hud:
        thing._joint = world.spawn(MouseJoint(entity, point))
    notify(thing.on_click, world, entity)


def _drag(world: World, entity: int, thing: Clickable, pointer: Pointer) -> None:
    point, position = _gripped(world, entity, thing, pointer), world.get(entity, Position)
    if world.has(thing._joint, MouseJoint):
        world.get(thing._joint, MouseJoint).target = point
    elif parent := part_of(world, entity, Parent):
        turn = None if parent.upright else part_of(world, parent.entity, Rotation)
        shift = point + thing._grip - position
        parent.offset += shift.rotated(-turn.angle) if turn else shift
    elif position != point + thing._grip:
        position.set(point + thing._grip)


def _release(world: World, entity: int, thing: Clickable) -> None:
    thing.held = False
    world.despawn(thing._joint)
    notify(thing.on_release, world, entity)


def _entity_at(world: World, point: Vec2) -> int:
    return target if isinstance(target := target_at(world, point), int) else 0


def _thing(world: World, entity: int) -> Clickable | None:
    """None for one that a handler has just removed."""
    return part_of(world, entity, Clickable) if world.has(entity, Position) else None


@listed_as("UpdateClickables")
@world_processor(joins_with=Clickable)
class UpdateClickables(TickingProcessor):
    """Lets each pointer work the `Clickable` under it, and hides its press from the game."""

    def tick(self, world: World, dt: float) -> None:
        table, present = table_of(world), {one.name: one for one in pointers(world.input)}
        if not len(rows := rows_in_play(world, Clickable, Position)):
            return
        hovered, held = (
            table.entities[rows[lanes(table, Clickable, name)[0, rows]]].tolist()
            for name in ("hovered", "held")
        )
        holding: dict[str, int] = {}
        for entity in held:
            if thing := _thing(world, entity):
                pointer = present.get(control_of(thing._finger))
                if pointer and pointer.is_down and not pointer.is_new:
                    holding[pointer.name] = entity
                else:
                    _release(world, entity, thing)
        # Only the mouse can hover without pressing.
        under = {
            name: holding.get(name) or _entity_at(world, pointer.point)
            for name, pointer in present.items()
            if name == "mouse_left" or name in holding or pointer.is_new
        }
        for entity in {*hovered} ^ {*under.values()}:
            if thing := _thing(world, entity):
                thing.hovered = entity in under.values()
        for name, entity in under.items():
            if not (thing := _thing(world, entity)):
                continue
            if name in holding:
                if thing.held and thing.draggable:
                    _drag(world, entity, thing, present[name])
            elif present[name].is_new and not is_taken(world.input, name):
                take(world.input, (name,))
                if not thing.held:
                    _press(world, entity, thing, present[name])
