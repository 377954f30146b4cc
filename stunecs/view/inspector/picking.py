"""Which entity is under the mouse. It asks the shapes, as the solver knows only colliders."""

from __future__ import annotations

import math

import numpy as np

from ...dynamics.components import Position, Velocity
from ...ecs.resources import registry_of, table_of
from ...ecs.vector import Vec2
from ...play.graphics.looks import Look
from ...play.graphics.sprites import Sprite
from ...play.hierarchy import drawn_pose
from ...rigid.collider import Collider
from ...rigid.decomposition import Piece, edges
from ...rigid.shapes import Box, Shape
from ...world import World
from ..painters.visibility import visibility_of
from ..parts import parts_of, reach_of
from ..projection import Viewport

_NEAR = 10.0
"""A click may miss by this many screen units."""


def entity_at(world: World, view: Viewport, point: Vec2) -> int | None:
    """At a point of the screen. Of several: one that moves, then the nearest, then the smallest."""
    place, near = view.centre + point * (view.unit / view.scale), _NEAR * view.unit / view.scale
    table, visibility = table_of(world), visibility_of(world)
    rows = table.select(Position)
    rows = rows[~visibility.hud[rows] & ~visibility.distant[rows]]
    x, y, angles = drawn_pose(world, rows, view.alpha)
    distances = np.hypot(x - place.x, y - place.y)
    shaped = (table.mask(Collider) | table.mask(Look) | table.mask(Sprite))[rows]
    reaches: dict[int, tuple[Shape, float]] = {}
    found = []
    for index in np.flatnonzero(shaped | (distances < near)).tolist():
        entity, miss, area = int(table.entities[rows[index]]), float(distances[index]), 0.0
        shape, scale = _shape_of(world, entity)
        if shape is not None and scale:
            if id(shape) not in reaches:
                reaches[id(shape)] = shape, float(reach_of(parts_of(shape)).max())
            if miss > reaches[id(shape)][1] * scale + near:
                continue
            local = (place - (x[index], y[index])).rotated(-angles[index]) / scale
            miss = scale * min(_distance(piece, local) for piece in shape._pieces)
            area = shape.area * scale**2
        if miss < near:
            found.append((not world.has(entity, Velocity), miss, area, -entity))
    return -min(found)[-1] if found else None


def _shape_of(world: World, entity: int) -> tuple[Shape | None, float]:
    """Its collider, or else what is drawn for it, and the scale of that."""
    components = registry_of(world).context.entities[entity]
    if collider := components.get(Collider):
        return collider.shape, 1.0
    if sprite := components.get(Sprite):
        aspect = sprite.image.width / sprite.image.height
        height = sprite.height or sprite.width / aspect or 1.0
        return Box(sprite.width or height * aspect, height, offset=sprite.offset), sprite.scale
    look = components.get(Look)
    return (look.shape, look.scale) if look else (None, 1.0)


def _distance(piece: Piece, point: Vec2) -> float:
    """From a convex piece. 0 inside it."""
    sides = [(end - start, point - start) for start, end in edges(piece.points)]
    if len(sides) > 2 and len({side.cross(offset) > 0 for side, offset in sides}) == 1:
        return 0.0
    least = math.inf
    for side, offset in sides:
        share = min(max(offset.dot(side) / (side.dot(side) or 1.0), 0.0), 1.0)
        least = min(least, (offset - side * share).length)
    return max(least - piece.radius, 0.0)
