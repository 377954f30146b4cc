"""Joints: rods, ropes and springs as what they are, the others as pins on thin arms."""

import numpy as np

from ...dynamics.components import Velocity
from ...rigid.collider import Collider
from ...rigid.joints import DistanceJoint, Joint, MouseJoint, SliderJoint, WeldJoint, WheelJoint
from ...world import World
from ..canvas import Canvas
from .springs import draw_springs
from .staging import staging_of

_STEEL, _FAINT, _HEMP, _HOLE = (200, 210, 228), (200, 210, 228, 70), (214, 178, 120), (22, 26, 36)
_KINDS: dict[type, str] = {
    SliderJoint: "slider",
    WheelJoint: "slider",
    WeldJoint: "weld",
    MouseJoint: "rope",
}
_PIN = 3.5
"""Its radius in screen units."""


def paint_joints(world: World, canvas: Canvas) -> None:
    if not world._table.family(Joint):
        return
    shown = staging_of(world).shown
    lines = [line for line in world._joint_lines(canvas.view.alpha) if shown[line[0]._row]]
    if not lines:
        return
    kinds = np.array([_kind(joint) for joint, *_ in lines])
    a, anchor_a, anchor_b, b = np.array([points for _, *points in lines]).transpose(1, 0, 2)
    behind, in_front = canvas.world(z=-0.5), canvas.world()

    # A pin's two anchors lie together, so it is the arms that show what it joins.
    pinned = np.isin(kinds, ["hinge", "weld", "slider"])
    # Terrain gets no arm, since its origin may lie far from its shape.
    table = world._table
    armed = ~table.mask(Collider) | table.mask(Velocity)
    ends = np.array(
        [[table.row_of[joint._bodies()[end]] for end in (0, -1)] for joint, *_ in lines]
    )
    behind.lines(anchor_a[pinned], anchor_b[pinned], _FAINT, 2.0)
    for body, anchor, rows in ((a, anchor_a, ends[:, 0]), (b, anchor_b, ends[:, 1])):
        arms = pinned & armed[rows]
        behind.lines(body[arms], anchor[arms], _FAINT, 2.0)
    for kind, color, width in (("rod", _STEEL, 2.5), ("rope", _HEMP, 1.5), ("slider", _STEEL, 1.5)):
        behind.lines(anchor_a[kinds == kind], anchor_b[kinds == kind], color, width)
    draw_springs(behind, anchor_a[kinds == "spring"], anchor_b[kinds == "spring"])

    radius, welded = _PIN / world.camera.zoom, kinds == "weld"
    in_front.boxes(anchor_b[welded] - radius, anchor_b[welded] + radius, _STEEL)
    in_front.circles(np.concatenate([anchor_a[~pinned], anchor_b[~welded]]), radius, _HOLE, _STEEL)


def _kind(joint: Joint) -> str:
    if isinstance(joint, DistanceJoint):
        return "spring" if joint.stiffness else "rope" if joint.rope else "rod"
    return _KINDS.get(type(joint), "hinge")
