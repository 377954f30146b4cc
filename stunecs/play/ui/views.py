"""Where things appear on the screen: on the HUD, through the camera, or through a viewport."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from ...dynamics.components import Position
from ...ecs.resources import Resource, table_of
from ...ecs.vector import Vec2
from ..graphics.camera import units_per_metre
from ..graphics.looks import Hidden, Parallax
from ..graphics.viewports import Viewport, area_of, centre_of, scale_of, screen_anchor
from ..input.state import screen_half
from .boxes import Box, Rectangle, is_inside
from .layout import Layouts
from .trees import Tree, part_of

if TYPE_CHECKING:
    from ...world import World


class View(NamedTuple):
    """A camera's picture of the world."""

    owner: int
    """The entity with the `Viewport`, or 0 for the main camera."""
    middle: Vec2
    half: Vec2
    centre: Vec2
    """The point of the world in its middle."""
    zoom: float
    """Screen units in a metre."""

    def holds(self, point: Vec2) -> bool:
        (x, y), (across, up) = self.middle, self.half
        return abs(point.x - x) <= across and abs(point.y - y) <= up

    def shows(self, viewport: int) -> bool:
        """Whether it shows what is only for that viewport, or with 0 what is for all."""
        return viewport in (0, self.owner)

    def centre_for(self, world: World, eldest: int) -> Vec2:
        """The point in its middle, for the family of an entity that may have a `Parallax`."""
        parallax, (x, y) = part_of(world, eldest, Parallax), self.centre
        return Vec2(parallax.x * x, parallax.y * y) if parallax else self.centre


def views_of(world: World) -> list[View]:
    """From back to front."""
    camera, half = world.camera, screen_half(world)
    views = [View(0, Vec2(), half, camera.position, units_per_metre(camera))]
    if Viewport in table_of(world).stores:
        for entity, (viewport,) in world.query(Viewport, without=Hidden):
            middle, reach = area_of(viewport, half)
            centre = centre_of(world, viewport, reach)
            views.append(View(entity, middle, reach, centre, scale_of(world, viewport)))
    return views


def view_at(world: World, point: Vec2) -> View:
    """The one that is on top at a point of the screen."""
    main, *insets = views_of(world)
    return next((view for view in reversed(insets) if view.holds(point)), main)


def viewport_frame(world: World, viewport: int, half: Vec2) -> Rectangle | None:
    """The part of the screen that a viewport's HUD stays in. `half` reaches to a corner."""
    if not (viewport and world.has(viewport, Viewport)):
        return None
    middle, reach = area_of(world.get(viewport, Viewport), half)
    return *(middle - reach), *(middle + reach)


def anchor_point(world: World, eldest: int, half: Vec2) -> Vec2:
    """The point of the screen that an entity with `OnScreen` counts from."""
    x, y = screen_anchor(world, eldest)
    return Vec2(x * half.x, y * half.y)


def hud_origin(world: World, tree: Tree, half: Vec2) -> Vec2:
    """The point of the screen that the boxes of a tree on the HUD count from."""
    if tree.menu:
        left, bottom, right, top = viewport_frame(world, tree.viewport, half) or (0, 0, 0, 0)
        return Vec2(left + right, bottom + top) / 2
    if not tree.entity:
        return Vec2(half.x, 0)
    return world.get(tree.entity, Position) + anchor_point(world, tree.eldest, half)


def origin_in(world: World, tree: Tree, view: View) -> Vec2:
    """The same for a tree in the world."""
    offset = world.get(tree.entity, Position) - view.centre_for(world, tree.eldest)
    return view.middle + offset * view.zoom


def origins(world: World, tree: Tree) -> Iterator[Vec2]:
    """Its origin on the HUD, or in each view that shows it."""
    if tree.is_on_hud:
        yield hud_origin(world, tree, screen_half(world))
    else:
        views = (view for view in views_of(world) if view.shows(tree.viewport))
        yield from (origin_in(world, tree, view) for view in views)


class BoxHit(NamedTuple):
    tree: Tree
    box: Box
    origin: Vec2


class LastHit(Resource):
    """In most steps neither the mouse nor the interface has moved."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self.asked: object = None
        self.hit: BoxHit | None = None


def box_at(world: World, trees: list[Tree], point: Vec2) -> BoxHit | None:
    """The box that is drawn on top at a point of the screen. Texts, pictures and bars let it by."""
    layouts, half, last = Layouts.of(world), screen_half(world), LastHit.of(world)
    places = [(place.x, place.y) for place in layouts.positions or ()]
    if layouts.positions is None or (layouts.stamp, point, half, places) != last.asked:
        last.asked, last.hit = (
            (layouts.stamp, point, half, places),
            _find(world, trees, point, half),
        )
    return last.hit


def _find(world: World, trees: list[Tree], point: Vec2, half: Vec2) -> BoxHit | None:
    in_world = None
    view: View | None = None
    if abs(point.x) > half.x or abs(point.y) > half.y:
        return None
    for tree in reversed(trees):
        if tree.is_on_hud:
            origin = hud_origin(world, tree, half)
            box = _solid_at(tree.root, point - origin)
            if box and is_inside(point, viewport_frame(world, tree.viewport, half)):
                return BoxHit(tree, box, origin)
        elif in_world is None:
            view = view or view_at(world, point)
            origin = origin_in(world, tree, view)
            if view.shows(tree.viewport) and (box := _solid_at(tree.root, point - origin)):
                in_world = BoxHit(tree, box, origin)
    return in_world


def _solid_at(box: Box, point: Vec2) -> Box | None:
    if not box.holds(point):
        return None
    for child in box.children_between(point.y, point.y):
        if found := _solid_at(child, point):
            return found
    return box if box.is_solid_at(point) else None
