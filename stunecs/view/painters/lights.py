"""Lights as one batch, with their shadows as a texture that has a row of distances for each."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ...dynamics.components import Position
from ...dynamics.screen import OnScreen
from ...ecs.fields import Array
from ...ecs.resources import Resource, table_of
from ...native.loader import load
from ...play.fields import lanes
from ...play.graphics.colors import WHITE
from ...play.graphics.lights import LIGHT_Z, Light
from ...play.hierarchy import drawn_pose
from ...rigid.collider import Collider
from ...rigid.shapes import boundary_of
from ...world import World
from ..canvas import Canvas
from ..instances import QUAD, RAYS, Batch, Page, faded
from .visibility import Numbers, Placement, color_numbers, in_view, visibility_of

MAX_LIGHTS = 1024
"""In view at once. The nearest to its middle are drawn."""

_ANGLES = (np.arange(RAYS) + 0.5) * math.tau / RAYS - math.pi
_RAYS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def _reach(shape: Any) -> float:
    return float(np.hypot(*boundary_of(shape)[:, :2].T).max()) if shape else 0.0


class LightPainter(Resource):
    scope = "derived"

    def __init__(self, world: World) -> None:
        self._world, table = world, table_of(world)
        self._colors = color_numbers(table, Light, "color")
        self._reaches = Numbers(table, Collider, "shape", _reach, float)
        self._pages: dict[int, Page] = {}

    def paint(self, canvas: Canvas) -> None:
        world, view, table = self._world, canvas.view, table_of(self._world)
        visibility, rows = visibility_of(world), table.select(Light, Position)
        rows = rows[visibility.shown[rows] & ~visibility.hud[rows]]
        poses = Placement(world, rows, False).poses(view)
        seen = np.arange(len(rows))[in_view(poses, lanes(table, Light, "radius")[0, rows], view)]
        seen = seen[np.argsort(np.hypot(*poses[seen, :2].T))[:MAX_LIGHTS]]
        rows, poses = rows[seen], poses[seen]
        radius, spread, depth, intensity, masks = (
            lanes(table, Light, name)[0, rows]
            for name in ("radius", "spread", "depth", "intensity", "mask")
        )
        # One more, of no size, so that the ambient light is drawn when there is no other.
        quads = np.zeros(len(rows) + 1, QUAD)
        quads["corners"][:-1] = np.column_stack([radius, poses[:, 2], spread / 2, depth / radius])
        quads["tint"][:-1] = faded(self._colors.by_row()[rows], intensity)
        lights = np.column_stack([poses[:, :2] / view.scale, radius])
        reach = np.ones((len(rows) // 16 * 16 + 16, RAYS), np.float32)
        edges, layers = self._edges(lights, np.bitwise_or.reduce(masks), canvas)
        load("stunecs.play.kernels").cast_shadows(lights, masks, edges, layers, _RAYS, reach)
        page = self._pages.setdefault(view.owner, Page(1, 1))
        page.replace(reach.view(np.uint8).reshape(-1, RAYS, 4))
        poses = np.vstack([poses * (1, 1, 0, 1), np.zeros(4)], dtype=np.float32)
        canvas.add(Batch(poses, quads, LIGHT_Z, page, ambient=world.camera.ambient))

    def _edges(self, lights: Array, mask: int, canvas: Canvas) -> tuple[Array, Array]:
        """Of the colliders near the lights, from the middle of the view."""
        table, view = table_of(self._world), canvas.view
        rows = table.select_without((Collider, Position), [OnScreen])
        layers = lanes(table, Collider, "layer")[0, rows] & mask
        rows = rows[(layers != 0) & ~lanes(table, Collider, "sensor")[0, rows]]
        x, y, angle = drawn_pose(self._world, rows, view.alpha)
        x, y, reach = x - view.centre.x, y - view.centre.y, self._reaches.by_row()[rows]
        far_x, far_y = (np.abs(lights[:, :2]) + lights[:, 2:]).max(axis=0, initial=0)
        near = np.flatnonzero((abs(x) - reach < far_x) & (abs(y) - reach < far_y))
        outlines = [*map(boundary_of, lanes(table, Collider, "shape")[0, rows[near]])]
        owners = np.repeat(near, [*map(len, outlines)]) if outlines else near
        local = np.concatenate([np.empty((0, 4)), *outlines]).view(complex)
        turn, place = np.exp(1j * angle[owners, None]), (x + 1j * y)[owners, None]
        return (local * turn + place).view(float), lanes(table, Collider, "layer")[0, rows[owners]]


def paint_lights(world: World, canvas: Canvas) -> None:
    if world.camera.ambient != WHITE and canvas.lit:
        LightPainter.of(world).paint(canvas)
