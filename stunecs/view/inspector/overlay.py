"""Colliders, contacts, joints, velocities and the free-body diagram, drawn over the world."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from ...dynamics.columns import CENTRE, FREE, INVERSE, MOVING
from ...dynamics.components import VELOCITY, Position, Velocity
from ...dynamics.motion import Motion
from ...ecs.resources import registry_of, table_of
from ...ecs.vector import Vec2
from ...play.fields import lanes
from ...play.graphics.camera import units_per_metre
from ...play.graphics.colors import CLEAR
from ...play.hierarchy import drawn_pose
from ...rigid import queries
from ...rigid.collider import Collider
from ...world import World
from ..canvas import Canvas, PixelPen
from ..instances import SHAPE, Batch, Form, faded
from ..painters.links import links_of
from ..painters.shapes import ShapePainter
from ..painters.visibility import Placement, in_view, visibility_of
from ..parts import reach_of
from . import style

LONGEST = 96.0
"""The arrow of the largest force, in screen units."""
_SIZE = 12.0
_LINE = 19.0
_LETTER = 0.58 * _SIZE

_VEIL = (8, 10, 16, 110)
_STATES = (style.IMMOVABLE, style.KINEMATIC, style.AWAKE, style.ASLEEP, style.SENSOR)
_OUTLINES = np.array([(*color, 255) for color in (*_STATES, style.SELECTED)], np.uint8)
_FILL_OPACITY = np.array([0.06, 0.1, 0.1, 0.4, 0.1, 0.12])

_VELOCITY_SECONDS = 0.2
"""A velocity's arrow ends where the body will be after this much real time."""
_MOST_ARROWS = 1000
# In screen units:
_LONGEST_VELOCITY = 120.0
_NORMAL = 9.0
_DOT = 2.2


def colored_forces(world: World, entity: int) -> list[tuple[str, Vec2, tuple[int, int, int]]]:
    """Each force of the last step, with the colour that stands for it."""
    return [
        (name, force, style.FORCES[index % len(style.FORCES)])
        for index, (name, force) in enumerate(world.forces_on(entity).items())
    ]


def paint_free_body(world: World, canvas: Canvas, entity: int) -> None:
    view, row = canvas.view, registry_of(world).row(entity)
    x, y, angle = drawn_pose(world, np.array([row]), view.alpha)[:, 0].tolist()
    place = Vec2(x, y) + Vec2(*table_of(world)[CENTRE][:, row].tolist()).rotated(angle)
    centre, pen = (place - view.centre) * (view.scale / view.unit), canvas.screen(z=style.TOP)
    forces = [one for one in colored_forces(world, entity) if any(one[1])]
    forces.sort(key=lambda one: -one[1].length)  # so that short arrows lie on top of long ones
    spans = [force * (LONGEST / forces[0][1].length) for _, force, _ in forces]
    for span, (_, _, color) in zip(spans, forces, strict=True):
        style.arrows(pen, np.array([centre]), np.array([span]), color, 2.5)
    pen.circles(centre, 3.0, style.SELECTED, CLEAR)
    taken: list[tuple[Vec2, float]] = []
    for span, (name, force, color) in zip(spans, forces, strict=True):
        _label(pen, f"{name} {force.length:.3g} N", centre + span, force, color, taken)


def _label(
    pen: PixelPen,
    text: str,
    tip: Vec2,
    direction: Vec2,
    color: tuple[int, int, int],
    taken: list[tuple[Vec2, float]],
) -> None:
    """Write beyond an arrow's tip, clear of the labels whose middle and half width are `taken`."""
    half, way = len(text) * _LETTER / 2 + 6, direction.normalized()
    middle = tip + Vec2(way.x * (half + 4), way.y * _LINE * 0.75)
    while any(
        abs(middle.x - other.x) < half + width and abs(middle.y - other.y) < _LINE
        for other, width in taken
    ):
        middle += (0.0, _LINE / 2 if way.y >= 0 else -_LINE / 2)
    taken.append((middle, half))
    pen.boxes(middle - (half, 9), middle + (half, 9), (*style.PANEL[:3], 190), rounding=4)
    pen.label(text, middle, color, _SIZE)


def _paint_colliders(world: World, canvas: Canvas, selected: int | None) -> None:
    table = table_of(world)
    rows = table.select(Collider, Position)
    if not len(rows):
        return
    Motion.of(world).refresh()
    parts, rows = ShapePainter.of(world).collider_parts(rows)
    conditions = [
        table.entities[rows] == (selected or 0),
        lanes(table, Collider, "sensor")[0, rows],
        queries.asleep(world)[rows],
        table[INVERSE][0, rows] > 0,
        table[MOVING][0, rows],
    ]
    states = np.select(conditions, [5, 4, 3, 2, 1])
    styles = np.empty(len(rows), SHAPE)
    styles["geometry"], styles["width"] = parts[:, :6], 1.25
    spokeless = (parts[:, 6] == Form.WHEEL) & ~table[FREE][2, rows]
    styles["form"] = np.where(spokeless, Form.SOLID, parts[:, 6])
    styles["stroke"] = _OUTLINES[states]
    styles["fill"] = faded(_OUTLINES, _FILL_OPACITY)[states]
    visibility_of(world)
    batch = Batch(Placement(world, rows, hud=False).poses(canvas.view), styles, style.TOP)
    canvas.add(batch[in_view(batch.poses, reach_of(parts), canvas.view)])


def _paint_contacts(world: World, canvas: Canvas, selected: int | None) -> None:
    _, points, normals, _ = queries.touches(world)
    pen, zoom = canvas.world(style.TOP), units_per_metre(world.camera)
    half = normals * (_NORMAL / 2 / zoom)
    pen.lines(points - half, points + half, style.CONTACT, 1.25)
    pen.circles(points, _DOT / zoom, style.CONTACT)


def _paint_joints(world: World, canvas: Canvas, selected: int | None) -> None:
    if links := links_of(world, canvas.view.alpha):
        pen, (anchors_a, anchors_b) = canvas.world(style.TOP), links.anchors
        # On what cannot move, the anchor says it all, and the origin may lie anywhere.
        arms = table_of(world)[MOVING][0, links.body_rows]
        pen.lines(anchors_a, anchors_b, style.JOINT, 1.25)
        pen.lines(links.origins[arms], links.anchors[arms], style.JOINT, 1.25)
        pen.circles(links.anchors, 4 / units_per_metre(world.camera), style.PANEL, style.JOINT)


def _paint_velocities(world: World, canvas: Canvas, selected: int | None) -> None:
    table, zoom = table_of(world), units_per_metre(world.camera)
    Motion.of(world).refresh()
    rows = table.select(Velocity, Position)
    rows = rows[table[FREE][0, rows] & ~visibility_of(world).hud[rows]]
    spans = table[VELOCITY][:2, rows].T * (_VELOCITY_SECONDS * world.time_scale * zoom)
    lengths = np.hypot(*spans.T)
    view = canvas.view
    places = drawn_pose(world, rows, view.alpha)[:2].T
    inside = (abs(places - np.array(view.centre)) * view.scale < np.array(view.half)).all(axis=1)
    seen = inside & (lengths > 2)
    # In a crowd, go by entity, so that the same bodies keep their arrows from frame to frame.
    stride = 2 ** int(np.count_nonzero(seen) // _MOST_ARROWS).bit_length()
    seen &= table.entities[rows] % stride == 0
    spans = spans[seen] * np.minimum(_LONGEST_VELOCITY / lengths[seen], 1.0)[:, None]
    style.arrows(canvas.world(style.TOP), places[seen], spans, style.VELOCITY, 1.25)


def _paint_forces(world: World, canvas: Canvas, selected: int | None) -> None:
    if selected is not None and world.has(selected, Position):
        paint_free_body(world, canvas, selected)


LAYERS = {
    "colliders": (_paint_colliders, style.AWAKE),
    "contacts": (_paint_contacts, style.CONTACT),
    "joints": (_paint_joints, style.JOINT),
    "velocity": (_paint_velocities, style.VELOCITY),
    "forces": (_paint_forces, style.FORCES[0]),
}
"""Each layer's painter, and the colour of its button."""


def paint_overlay(
    world: World, canvas: Canvas, layers: Collection[str] = LAYERS, selected: int | None = None
) -> None:
    """Dim the game and draw these layers over it."""
    view = canvas.view
    reach = view.half * (1.1 / view.scale)
    canvas.world(style.TOP).boxes(view.centre - reach, view.centre + reach, _VEIL)
    for name, (paint, _) in LAYERS.items():
        if name in layers:
            paint(world, canvas, selected)
