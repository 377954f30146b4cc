"""Trails and particles, which fade with age."""

import numpy as np

from ...ecs.resources import find_resource
from ...play.graphics.particles import Particles
from ...play.graphics.trails import Strokes
from ...world import World
from ..canvas import Canvas
from ..instances import SHAPE, Batch, faded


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


def paint_particles(world: World, canvas: Canvas) -> None:
    particles, view = find_resource(world, Particles), canvas.view
    if particles is None or not particles.batches:
        return
    # As bytes, since NumPy copies records field by field.
    arrays = [records for _, records in particles.batches]
    records = np.concatenate([array.view(np.uint8) for array in arrays]).view(arrays[0].dtype)
    age = (particles.time + (view.alpha - 1) * world.dt - records["born"]).astype(np.float32)
    alive = np.flatnonzero((age >= 0) & (age < records["life"]))
    alive = alive[np.argsort(records["z"][alive], kind="stable")]
    records, age = records.take(alive), age[alive, None]

    # Under drag c, x = v (1 - e^-ct) / c + a (t - (1 - e^-ct) / c) / c. As c t tends to 0,
    # the two factors tend to t and t² / 2.
    drag = np.maximum(records["drag"][:, None], 1e-5, dtype=float)
    coasted = -np.expm1(-drag * age) / drag
    travel = records["velocity"] * coasted + records["acceleration"] * (age - coasted) / drag
    spent = age / records["life"][:, None]
    radius, colors = records["radius"], records["colors"]

    poses, styles = np.zeros((len(alive), 4), np.float32), np.zeros(len(alive), SHAPE)
    poses[:, :2] = (records["place"] - np.array(view.centre) + travel) * view.scale
    poses[:, 3:] = (radius[:, :1] * (1 - spent) + radius[:, 1:] * spent) * view.scale
    styles["geometry"] = 0, 0, 1, 1, 0, 1
    styles["fill"] = colors[:, 0] * (1 - spent) + colors[:, 1] * spent + 0.5
    for glow in (False, True):
        chosen = records["glow"] == glow
        batch = Batch(poses, styles, records["z"], blend="add" if glow else "normal")
        canvas.add(batch if chosen.all() else batch[chosen])
