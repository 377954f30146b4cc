"""The potential energy of the joints' springs."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..dynamics.by_source import Joules
from ..dynamics.components import POSE, Position
from ..dynamics.conserved_quantities import ConservedQuantities, Energy
from ..dynamics.motion import Motion
from ..ecs.resources import find_resource, table_of
from ..portable import hypot, unit
from .engine import Engine
from .joints import DistanceJoint, HingeJoint, SliderJoint, WheelJoint

if TYPE_CHECKING:
    from ..world import World

_SPRUNG = (DistanceJoint, HingeJoint, SliderJoint, WheelJoint)


def energy_of(world: World) -> Energy:
    """That of the bodies and the forces, and of the springs of each kind of joint."""
    energy = ConservedQuantities(Motion.of(world)).energy()
    energy = replace(energy, potentials=Joules(energy.potentials))
    engine, table = find_resource(world, Engine), table_of(world)
    for kind in engine.joints.kinds if engine else ():
        if issubclass(kind, _SPRUNG):
            joints = table.stores[kind].objects
            for joint in (joints[row] for row in table.select(kind).tolist()):
                if joint is not None and joint.stiffness != 0:
                    energy.potentials[kind.__name__] += _stored(world, joint)
    return energy


def _stored(world: World, joint: Any) -> float:
    table = table_of(world)
    a, b = table.row_of.get(joint.a), table.row_of.get(joint.b)
    placed, (xs, ys, angles) = table.stores[Position].present, table.cells(POSE)
    if a is None or b is None or not (placed[a] and placed[b]):  # it lies idle
        return 0.0
    anchor_a, anchor_b, axis, angle = joint._placement
    turn = unit(angles[a])
    between = complex(xs[b] - xs[a], ys[b] - ys[a])
    between += unit(angles[b]) * complex(*anchor_b) - turn * complex(*anchor_a)
    if isinstance(joint, HingeJoint):
        stretch = angles[b] - angles[a] - angle
    elif isinstance(joint, DistanceJoint):
        stretch = hypot(between.real, between.imag) - (joint.length or 0.0)
        stretch = max(stretch, 0.0) if joint.rope else stretch
    else:
        stretch = (between * (turn * complex(*axis)).conjugate()).real
    stiffness = joint._settings(world)["stiffness"] if joint.stiffness is None else joint.stiffness
    return float(stiffness * stretch * stretch / 2)
