"""Joints: rods, ropes and springs as what they are, the others as pins on thin arms."""

import numpy as np

from ...dynamics.components import Velocity
from ...ecs.resources import table_of
from ...rigid.collider import Collider
from ...world import World
from ..canvas import Canvas
from .linkage import Link, links_of
from .springs import draw_springs
from .visibility import staging_of

_STEEL, _FAINT, _HEMP, _HOLE = (200, 210, 228), (200, 210, 228, 70), (214, 178, 120), (22, 26, 36)
_LINES = ((Link.ROD, _STEEL, 2.5), (Link.ROPE, _HEMP, 1.5), (Link.SLIDER, _STEEL, 1.5))
_PIN = 3.5
"""Its radius in screen units."""


def paint_joints(world: World, canvas: Canvas) -> None:
    if not (links := links_of(world, canvas.view.alpha)):
        return
    shown = np.flatnonzero(staging_of(world).shown[links.rows])
    kinds = links.kinds[shown]
    bodies, origins, anchors = (
        ends.take(shown, axis=1) for ends in (links.body_rows, links.origins, links.anchors)
    )
    behind, in_front = canvas.world(z=-0.5), canvas.world()

    # A pin's two anchors lie together, so it is the arms that show what it joins.
    pinned = (kinds == Link.HINGE) | (kinds == Link.WELD) | (kinds == Link.SLIDER)
    if pinned.any():
        # Terrain gets no arm, since its origin may lie far from its shape.
        has = table_of(world).mask
        arms = pinned & (~has(Collider) | has(Velocity))[bodies]
        behind.lines(anchors[0, pinned], anchors[1, pinned], _FAINT, 2.0)
        behind.lines(origins[arms], anchors[arms], _FAINT, 2.0)
    for kind, color, width in _LINES:
        if (chosen := kinds == kind).any():
            behind.lines(anchors[0, chosen], anchors[1, chosen], color, width)
    if (springs := kinds == Link.SPRING).any():
        draw_springs(behind, *anchors[:, springs])

    radius, welded = _PIN / world.camera.zoom, kinds == Link.WELD
    if welded.any():
        in_front.boxes(anchors[1, welded] - radius, anchors[1, welded] + radius, _STEEL)
    in_front.circles(anchors[np.stack([~pinned, ~welded])], radius, _HOLE, _STEEL)
