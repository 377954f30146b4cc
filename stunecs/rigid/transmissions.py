"""Joints that tie one body's motion to another's: pulleys, gears and racks."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY
from typing import TYPE_CHECKING, Annotated, Any

from ..ecs.checks import Range, optional, positive
from ..ecs.declarations import saved_as
from ..ecs.errors import InvalidValueError
from ..ecs.vector import Vec2
from . import records
from .joint_base import Axis, Joint, Placement, Strength, fixed_once_spawned
from .joint_ends import End, pose_of, separation

if TYPE_CHECKING:
    from ..world import World

_STOP = 0.01  # of a pulley's rope, which stays on each side
_ON_ONE_AXLE = 1e-9  # of the distance from the origin: rounding


def _placed_by_offsets(joint: Any, world: World) -> tuple[Placement, list[Vec2]]:
    """With the anchors' world points."""
    offsets = Vec2(*joint.offset_a), Vec2(*joint.offset_b)
    poses = pose_of(world, joint.a), pose_of(world, joint.b)
    points = [at + arm.rotated(angle) for (at, angle), arm in zip(poses, offsets, strict=True)]
    return Placement(*offsets, Vec2(1.0, 0.0), poses[1][1] - poses[0][1]), points


@saved_as("PulleyJoint")
@fixed_once_spawned
class PulleyJoint(Joint):
    """A rope from `a` over the fixed world points `over_a` and `over_b` to `b`. It can go slack.

    Its `travel` is how much more rope `b` has than when it was placed.
    """

    _kind, _fixed = records.PULLEY, ("over_a", "over_b", "ratio")

    a: int
    b: int
    over_a: tuple[float, float]
    over_b: tuple[float, float]
    _: KW_ONLY
    ratio: Annotated[float, Range(1e-3, 1e3, "between 0.001 and 1000")] = 1.0
    """As in a block and tackle, `b` is pulled this many times as hard, and `a` moves as far."""
    length: Annotated[float | None, optional(positive)] = None
    """The rope on a's side, plus `ratio` times that on b's. By default, as placed."""
    offset_a: tuple[float, float] = (0.0, 0.0)
    """Where it is tied, in the body's own frame."""
    offset_b: tuple[float, float] = (0.0, 0.0)
    """The same for `b`."""
    break_force: Strength = math.inf
    collide: bool = True
    _placement: Placement | None = None
    _drop_a: float = 0.0
    _drop_b: float = 0.0

    def _place(self, world: World) -> Placement:
        placement, (start, end) = _placed_by_offsets(self, world)
        drops = (start - self.over_a).length, (end - self.over_b).length
        if not min(drops):
            raise InvalidValueError("a PulleyJoint's body cannot be tied at its own pulley")
        self._drop_a, self._drop_b = drops
        self.length = self.length or drops[0] + self.ratio * drops[1]
        return placement

    def _travel(self, a: End, b: End) -> tuple[float, float]:
        drop, rate = separation(End(Vec2(*self.over_b)), b)
        return drop - self._drop_b, rate

    def _settings(self, world: World) -> dict[str, Any]:
        length = self.length or self._drop_a + self.ratio * self._drop_b
        stop = min(_STOP * length / max(self.ratio, 1.0), self._drop_a, self._drop_b)
        over = {"over_a": complex(*self.over_a), "over_b": complex(*self.over_b)}
        return {"length": length, "ratio": self.ratio, "lower": stop, **over}


@saved_as("GearJoint")
@fixed_once_spawned
class GearJoint(Joint):
    """`b` turns `ratio` times for each turn of `a`. Gears that mesh have a negative ratio.

    Hinge each on its axle yourself. The turns count from the line between the axles, so that gears
    work on a moving carrier. On one axle, they count from the world.
    """

    _kind, _turns, _fixed = records.GEAR, True, ("ratio",)

    a: int
    b: int
    ratio: Annotated[float, Range(-1e6, 1e6, "between -1e6 and 1e6")] = -1.0
    _: KW_ONLY
    offset_a: tuple[float, float] = (0.0, 0.0)
    """Where its axle is, in the body's own frame."""
    offset_b: tuple[float, float] = (0.0, 0.0)
    """The same for `b`."""
    break_force: Strength = math.inf
    break_torque: Strength = math.inf
    collide: bool = False
    _placement: Placement | None = None
    _spacing: float = 0.0

    def _place(self, world: World) -> Placement:
        placement, (start, end) = _placed_by_offsets(self, world)
        between = end - start
        self._spacing = between.length if between.length > _ON_ONE_AXLE * start.length else 0.0
        line = between.normalized() if self._spacing else Vec2(1.0, 0.0)
        return placement._replace(axis=line.rotated(-pose_of(world, self.a)[1]))

    def _travel(self, a: End, b: End) -> tuple[float, float]:
        span, rate = separation(a, b)
        return span - self._spacing, rate

    def _settings(self, world: World) -> dict[str, Any]:
        return {"length": abs(self._spacing), "ratio": self.ratio}


@saved_as("RackJoint")
@fixed_once_spawned
class RackJoint(Joint):
    """The pinion `b`, of this `radius`, rolls along the rack `a`, whose `axis` turns with it.

    Hinge the pinion and guide the rack yourself. `travel` is the pinion's, along the rack.
    """

    _kind, _fixed = records.RACK, ("radius",)

    a: int
    b: int
    radius: Annotated[float, positive]
    axis: Axis = (1.0, 0.0)
    _: KW_ONLY
    break_force: Strength = math.inf
    collide: bool = False
    _placement: Placement | None = None

    def _place(self, world: World) -> Placement:
        placement = super()._place(world)
        if abs(placement.axis.cross(placement.anchor_a)) <= _ON_ONE_AXLE * self.radius:
            raise InvalidValueError("a RackJoint's pinion must lie to one side of the rack's axis")
        return placement

    def _settings(self, world: World) -> dict[str, Any]:
        return {"length": self.radius}
