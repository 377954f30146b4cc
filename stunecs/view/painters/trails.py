"""Each `Trail`, fading with age."""

import numpy as np

from ...ecs.resources import find_resource
from ...play.graphics.trails import Strokes
from ...world import World
from ..canvas import Canvas
from ..instances import faded


def paint_trails(world: World, canvas: Canvas) -> None:
    if not find_resource(world, Strokes):
        return
    strokes, alpha = Strokes.of(world).visible(), canvas.view.alpha
    start, end, age = strokes["start"], strokes["end"], world.time - strokes["time"]
    # The newest strokes reach only as far as their entities are drawn.
    end = np.where(age[:, None] == 0, start + alpha * (end - start), end)
    colors = faded(strokes["color"], 1 - (age / strokes["seconds"]) ** 2)
    for z in np.unique(strokes["z"]).tolist():
        pen, level = canvas.world(z), strokes["z"] == z
        ends = pen.pixels(start[level]), pen.pixels(end[level])
        pen.bands(*ends, colors[level], strokes["width"][level])
