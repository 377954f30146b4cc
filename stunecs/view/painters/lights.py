"""Lights as one batch, with their shadows as a texture that has a row of distances for each."""

from __future__ import annotations

import numpy as np

from ...dynamics.components import Position
from ...ecs.resources import Resource, table_of
from ...play.fields import lanes
from ...play.graphics.colors import WHITE
from ...play.graphics.lights import LIGHT_Z, Light
from ...play.records import Lamp
from ...world import World
from ..canvas import Canvas
from ..instances import QUAD, Batch, faded
from .shadows import Shadows
from .visibility import Placement, color_numbers, in_view, visibility_of

MAX_LIGHTS = 1024
"""In view at once. The nearest to its middle are drawn."""


class LightPainter(Resource):
    scope = "derived"

    def __init__(self, world: World) -> None:
        self._world, self._table = world, table_of(world)
        self._colors = color_numbers(self._table, Light, "color")
        self._changed = self._table.watch(writes=(Light,))
        self._shadows, self._visibility = Shadows(world), -1

    def _restyle(self) -> None:
        """Read all that does not depend on where the lights and the camera are."""
        table, visibility = self._table, visibility_of(self._world)
        self._changed.forget()
        rows = table.select(Light, Position)
        self._rows = rows = rows[visibility.shown[rows] & ~visibility.hud[rows]]
        self._placement, self._visibility = Placement(self._world, rows, False), visibility.version
        radius, spread, depth, intensity, masks = (
            lanes(table, Light, name)[0, rows]
            for name in ("radius", "spread", "depth", "intensity", "mask")
        )
        self._lamps, self._mask = np.zeros(len(rows), Lamp.dtype), int(np.bitwise_or.reduce(masks))
        self._lamps["radius"], self._lamps["mask"], self._radii = radius, masks, radius
        self._quads = np.zeros(len(rows), QUAD)
        corners = self._quads["corners"]  # the second is the angle, which is a part of the pose
        corners[:, 0], corners[:, 2], corners[:, 3] = radius, spread / 2, depth / radius
        self._quads["tint"] = faded(self._colors.by_row()[rows], intensity)

    def paint(self, canvas: Canvas) -> None:
        world, view = self._world, canvas.view
        if visibility_of(world).version != self._visibility or self._changed:
            self._restyle()
        poses = self._placement.poses(view)
        seen = np.arange(len(poses))[in_view(poses, self._radii, view)]
        if len(seen) > MAX_LIGHTS:
            seen = np.sort(seen[np.argsort(np.hypot(*poses[seen, :2].T))[:MAX_LIGHTS]])
        # One more, of no size, so that the ambient light is drawn when there is no other.
        quads, placed = np.zeros(len(seen) + 1, QUAD), np.zeros((len(seen) + 1, 4), np.float32)
        self._quads.take(seen, out=quads[:-1])
        placed[:-1] = poses.take(seen, axis=0)
        quads["corners"][:, 1], placed[:, 2] = placed[:, 2], 0.0
        page = self._shadows.page(
            view, self._rows[seen], self._lamps.take(seen), placed, self._mask
        )
        canvas.add(Batch(placed, quads, LIGHT_Z, page, ambient=world.camera.ambient))


def paint_lights(world: World, canvas: Canvas) -> None:
    if world.camera.ambient != WHITE and canvas.lit:
        LightPainter.of(world).paint(canvas)
