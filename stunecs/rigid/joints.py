"""The joints that hold bodies in place. `transmissions.py` has those that pass on a motion."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY
from typing import TYPE_CHECKING, Annotated, Any, cast

from ..dynamics.components import Mass
from ..ecs.checks import any_number, non_negative, optional, vector
from ..ecs.declarations import saved_as
from ..ecs.errors import InvalidValueError
from ..ecs.slips import warn_of_degrees
from ..ecs.vector import Vec2
from . import records
from .collider import engine_of
from .joint_base import Axis, Chosen, Placement, Strength, fixed_once_spawned
from .joint_base import Joint as Joint
from .joint_ends import End, end_of, pose_of, separation

if TYPE_CHECKING:
    from ..world import World

_Bound = Annotated[float, any_number]
_Amount = Annotated[float, non_negative]
_Point = Annotated[tuple[float, float] | None, optional(vector)]


@saved_as("DistanceJoint")
@fixed_once_spawned
class DistanceJoint(Joint):
    """A rod between two bodies. With `rope` it can go slack; with `stiffness` it is a spring.

    Its `travel` is how much longer than `length` it is. A rod or rope of no length raises
    `InvalidValueError` when it is spawned.

    >>> from stunecs import Mass, Position, World
    >>> with World() as world:
    ...     hook, bob = world.spawn(Position(0, 2)), world.spawn(Position(0, 0), Mass(10))
    ...     rod = world.spawn(DistanceJoint(hook, bob))
    ...     world.run(seconds=1)
    ...     round(world.get(rod, DistanceJoint).load)
    98
    """

    _kind = records.DISTANCE

    a: int
    b: int
    length: Chosen = None
    """In metres. By default, as placed."""
    _: KW_ONLY
    rope: bool = False
    stiffness: _Amount = 0.0
    """In N/m. 0 is rigid."""
    damping: _Amount = 0.0
    """In N s/m."""
    offset_a: tuple[float, float] = (0.0, 0.0)
    """Where it is tied, in the body's own frame."""
    offset_b: tuple[float, float] = (0.0, 0.0)
    """The same for `b`."""
    break_force: Strength = math.inf
    collide: bool = True
    """Whether the two bodies collide with each other."""
    _placement: Placement | None = None

    def _breaking_point(self, world: World) -> Vec2:
        anchors = self._anchors(world)
        return (anchors[0] + anchors[-1]) / 2

    def _place(self, world: World) -> Placement:
        offset_a, offset_b = Vec2(*self.offset_a), Vec2(*self.offset_b)
        (start, angle_a), (end, angle_b) = pose_of(world, self.a), pose_of(world, self.b)
        span = (end + offset_b.rotated(angle_b) - start - offset_a.rotated(angle_a)).length
        length = span if self.length is None else self.length
        if not (length or self.stiffness):
            raise InvalidValueError("a rod or rope needs a length; a HingeJoint pins two points")
        self.length = length
        return Placement(offset_a, offset_b, Vec2(1.0, 0.0), angle_b - angle_a)

    def _travel(self, a: End, b: End) -> tuple[float, float]:
        span, rate = separation(a, b)
        return span - (self.length or 0.0), rate

    def _settings(self, world: World) -> dict[str, Any]:
        length = self.length or 0.0
        return {"length": length, "upper": length if self.rope else math.inf}


@saved_as("HingeJoint")
@fixed_once_spawned
class HingeJoint(Joint):
    """Pins two bodies together at the world point `at`, about which they turn."""

    _kind, _turns, _holds_turn = records.HINGE, True, True

    a: int
    b: int
    at: _Point = None
    """By default, where `b` is."""
    _: KW_ONLY
    lower: _Bound = -math.inf
    """With `upper`, the limits of b's turn against a, in radians from how they were placed."""
    upper: _Bound = math.inf
    motor_speed: float = 0.0
    """In rad/s."""
    max_torque: Strength = 0.0
    """The motor's strength. 0 is no motor; with `motor_speed` 0 it is friction."""
    stiffness: _Amount = 0.0
    """A spring back to the placed angle, in N m/rad."""
    damping: _Amount = 0.0
    """In N m s/rad."""
    break_force: Strength = math.inf
    break_torque: Strength = math.inf
    collide: bool = False
    _placement: Placement | None = None

    def _admit(self, world: World) -> None:
        warn_of_degrees(self, "lower", "upper")
        super()._admit(world)


@saved_as("SliderJoint")
@fixed_once_spawned
class SliderJoint(Joint):
    """Lets `b` slide along `axis`, which turns with `a`, and nothing else."""

    _kind, _holds_turn = records.SLIDER, True

    a: int
    b: int
    axis: Axis = (1.0, 0.0)
    _: KW_ONLY
    lower: _Bound = -math.inf
    """With `upper`, the limits of the slide, in metres from how they were placed."""
    upper: _Bound = math.inf
    motor_speed: float = 0.0
    """In m/s."""
    max_force: Strength = 0.0
    """The motor's strength. 0 is no motor."""
    stiffness: _Amount = 0.0
    """A spring back to the placed position, in N/m."""
    damping: _Amount = 0.0
    """In N s/m."""
    break_force: Strength = math.inf
    break_torque: Strength = math.inf
    collide: bool = False
    _placement: Placement | None = None


@saved_as("WeldJoint")
@fixed_once_spawned
class WeldJoint(Joint):
    """Holds two bodies together as one. Its load is measured at the world point `at`."""

    _kind, _turns, _holds_turn = records.WELD, True, True

    a: int
    b: int
    at: _Point = None
    _: KW_ONLY
    break_force: Strength = math.inf
    break_torque: Strength = math.inf
    collide: bool = False
    _placement: Placement | None = None


@saved_as("WheelJoint")
@fixed_once_spawned
class WheelJoint(Joint):
    """The wheel `b` spins on the chassis `a`, and rides on a spring along `axis`."""

    _kind, _turns = records.WHEEL, True

    a: int
    b: int
    axis: Axis = (0.0, 1.0)
    _: KW_ONLY
    stiffness: Chosen = None
    """In N/m. By default, what bounces the chassis on this wheel alone at 1.5 Hz."""
    damping: Chosen = None
    """In N s/m. By default, half of critical."""
    lower: _Bound = -math.inf
    """With `upper`, the limits of the spring's travel, in metres."""
    upper: _Bound = math.inf
    motor_speed: float = 0.0
    """In rad/s. Negative drives to the right."""
    max_torque: Strength = 0.0
    """The motor's strength. 0 is no motor."""
    break_force: Strength = math.inf
    collide: bool = False
    _placement: Placement | None = None

    def _settings(self, world: World) -> dict[str, Any]:
        mass = _mass(world, self.a) or _mass(world, self.b)
        stiffness = (
            mass * (2.25 * math.tau * math.tau) if self.stiffness is None else self.stiffness
        )
        damping = math.sqrt(stiffness * mass) if self.damping is None else self.damping
        return {"stiffness": stiffness, "damping": damping}


@saved_as("MouseJoint")
@fixed_once_spawned
class MouseJoint(Joint):
    """Grabs `body` at the world point `target`, and drags it wherever you then set `target`.

    Its `travel` is how far the body lags behind.
    """

    _kind = records.MOUSE

    body: int
    target: tuple[float, float]
    _: KW_ONLY
    max_force: Chosen = None
    """Along each axis. By default, enough to accelerate the body at 1000 m/s²."""
    break_force: Strength = math.inf
    _placement: Placement | None = None

    def _bodies(self) -> tuple[int, ...]:
        return (self.body,)

    def _place(self, world: World) -> Placement:
        origin, angle = pose_of(world, self.body)
        anchor = (Vec2(*self.target) - origin).rotated(-angle)
        return Placement(Vec2(), anchor, Vec2(1.0, 0.0), angle)

    def _ends(self, world: World) -> tuple[End, End]:
        anchor = cast(Placement, self._placement).anchor_b
        return End(Vec2(*self.target)), end_of(engine_of(world), self.body, anchor)

    def _travel(self, a: End, b: End) -> tuple[float, float]:
        return separation(a, b)

    def _settings(self, world: World) -> dict[str, Any]:
        mass, frequency = _mass(world, self.body), 5 * math.tau
        return {
            "anchor_a": complex(*self.target),
            "stiffness": mass * (frequency * frequency),
            "damping": 2 * mass * frequency,
            "motor_limit": 1000 * mass if self.max_force is None else self.max_force,
            "collide": True,
        }


def _mass(world: World, entity: int) -> float:
    return world.get(entity, Mass).value if world.has(entity, Mass) else 0.0
