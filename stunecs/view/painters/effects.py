"""Trails and particles, which fade with age."""

import numpy as np

from ...ecs.fields import Array
from ...ecs.resources import find_resource
from ...play.graphics.particles import Particles
from ...play.graphics.trails import Strokes
from ...world import World
from ..canvas import Canvas
from ..instances import SHAPE, Batch, unmoved
from ..records import kernels
from .visibility import scene_of


def paint_trails(world: World, canvas: Canvas) -> None:
    if not (trails := find_resource(world, Strokes)) or not len(strokes := trails.recent()):
        return
    styles, z, scene = (
        np.empty(len(strokes), SHAPE),
        np.empty(len(strokes)),
        scene_of(world, canvas.view),
    )
    count, back, front = kernels().fill_trails(scene, strokes, world.time, styles, z)
    canvas.add(_by_depth(Batch(unmoved(count), styles[:count], back), front, z))


def paint_particles(world: World, canvas: Canvas) -> None:
    particles, view = find_resource(world, Particles), canvas.view
    if particles is None or not particles.batches:
        return
    records = particles.records()
    scene, time = scene_of(world, view), particles.time + (view.alpha - 1) * world.dt
    for glow in (False, True):
        poses, styles = np.empty((len(records), 4), np.float32), np.empty(len(records), SHAPE)
        z = np.empty(len(records))
        count, back, front, others = kernels().fill_particles(
            scene, records, time, glow, poses, styles, z
        )
        batch = Batch(poses[:count], styles[:count], back, blend="add" if glow else "normal")
        canvas.add(_by_depth(batch, front, z))
        if not others:
            break


def _by_depth(batch: Batch, front: float, z: Array) -> Batch:
    """Sorted by `z`, unless the frontmost is at the batch's own z too."""
    if front <= batch.z:
        return batch
    batch.z = z = z[: len(batch.poses)]
    return batch[z.argsort(kind="stable")]
