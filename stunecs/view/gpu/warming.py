"""Draws with each program before play begins, so that its first use in play causes no hitch.

Linking is not enough: many drivers finish compiling at the first draw call, and again for each
blend and each kind of framebuffer. So this draws real, tiny frames, which are never shown.
"""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from ...ecs.errors import InvalidValueError
from ...ecs.vector import Vec2
from ...play.graphics.shading import shaders_in_use
from ...world import World
from ..canvas import Canvas
from ..instances import QUAD, SHAPE, Batch, Page
from ..painters.shading import Shading
from ..projection import Viewport
from .renderer import Gpu

# Some drivers compile anew for a texture whose sides are powers of two. An atlas's are, and a
# window's are not.
_SIDE, _PAGE_SIDE = 6, 4


def warm_up(gpu: Gpu, world: World) -> None:
    pixel = 1.0 if world.camera.resolution else 0.0
    half = Vec2(_SIDE, _SIDE) / 2
    view = Viewport((_SIDE, _SIDE), half, 1.0, 1.0, Vec2(), 1.0, pixel=pixel)
    page, pose = Page(_PAGE_SIDE, _PAGE_SIDE), np.array([[0, 0, 0, 1]], np.float32)
    shape, quad = np.zeros(1, SHAPE), np.zeros(1, QUAD)
    shape["geometry"], quad["corners"] = (0, 0, 1, 1, 0, 0), (1, 1, -1, -1)

    canvas = Canvas(view, "black")
    for hud in (False, True):
        canvas.add(Batch(pose, shape), hud=hud)
        canvas.add(Batch(pose, quad, page=page), hud=hud)
        canvas.add(Batch(pose, quad, page=page, filtered=True), hud=hud)
    canvas.add(Batch(pose, shape, page=page))
    for filtered in (False, True):
        canvas.add(Batch(pose, quad, page=page, blend="add", filtered=filtered))
    canvas.add(Batch(pose, quad, page=page, blend="overlay"))
    canvas.add(Batch(pose, quad, page=page, ambient=(0, 0, 0)))
    gpu.draw(canvas)

    for code in shaders_in_use():
        canvas, shading = Canvas(view, "black"), Shading((code,), (), (0.0, 0.0, 1.0, 1.0))
        canvas.add(Batch(pose, shape, shader=shading))
        canvas.add(Batch(pose, quad, page=page, shader=shading))
        for chain in canvas.effects:
            chain.append(shading)
        with suppress(InvalidValueError):  # raised again if the game draws with it
            gpu.draw(canvas)
