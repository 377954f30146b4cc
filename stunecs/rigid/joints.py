"""Joints. Each is a component on an entity of its own, and goes when either body goes.

A joint holds its bodies as they stand when it is spawned. Motors, limits, springs and break
limits can change during play; the bodies and anchors cannot.
"""

from __future__ import annotations

import math
from dataclasses import KW_ONLY
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple, TypeVar, cast

from ..dynamics.components import AngularVelocity, FixedRotation, Mass, Position
from ..ecs.cells import intercept_writes
from ..ecs.checks import Range, any_number, non_negative, optional, positive, vector
from ..ecs.component import Component, location_of
from ..ecs.declarations import saved_as
from ..ecs.errors import InvalidValueError, NotFoundError, StateError
from ..ecs.resources import table_of
from ..ecs.store import Store
from ..ecs.vector import Vec2
from ..history.container import require
from ..portable import hypot
from . import records
from .joint_ends import End, end_of, pose_of, separation

if TYPE_CHECKING:
    from ..world import World
    from .engine import Engine

J = TypeVar("J", bound=type["Joint"])

_Bound = Annotated[float, any_number]
Strength = Annotated[float, Range(0.0, math.inf, "at least 0")]
_Amount = Annotated[float, non_negative]


def _direction(label: str, value: Any) -> Vec2:
    axis = vector(label, value)
    positive(f"the length of {label}", axis.length)
    return axis.normalized()


_Point = Annotated[tuple[float, float] | None, optional(vector)]
Axis = Annotated[tuple[float, float], _direction]
Chosen = Annotated[float | None, optional(non_negative)]


@saved_as("Placement")
class Placement(NamedTuple):
    """How the bodies stood when the joint was spawned, in their own frames."""

    anchor_a: Vec2
    anchor_b: Vec2
    axis: Vec2
    angle: float


def _engine(world: World) -> Engine:
    from .engine import Engine  # which imports this module

    return Engine.of(world)


@saved_as("Joint")
class Joint(Component):
    """The base of all joints. Spawn one as an entity of its own; it goes when a body goes.

    It holds the bodies `a` and `b` as they stand then, and they touch only if it is to `collide`.
    It breaks when its `load` passes `break_force`, or its `torque` passes `break_torque`. Spawning
    it raises `NotFoundError` if a body has no `Position`. From then on, writing to its bodies,
    anchors or axis raises `StateError`.
    """

    _kind: ClassVar[int]
    _fixed: ClassVar[tuple[str, ...]] = ()
    """Its own fields that cannot change."""
    _turns: ClassVar[bool] = False
    """Whether its `speed` is that of its angle."""
    _holds_turn: ClassVar[bool] = False
    """Whether it ties how its bodies turn to where they are."""

    @property
    def angle(self) -> float:
        """The radians that the second body has turned against the first since they were placed."""
        return self._reading(True)[0]

    @property
    def travel(self) -> float:
        """How far it has slid or been drawn out, in metres: see each kind of joint."""
        return self._reading(False)[0]

    @property
    def speed(self) -> float:
        """The rate of `angle` for a hinge, a weld, a wheel or a gear, and otherwise of `travel`."""
        return self._reading(self._turns)[1]

    def _reading(self, of_angle: bool) -> tuple[float, float]:
        """The value and its rate, or zeros while it is on no entity or lies idle."""
        if not (place := self._location()):
            return 0.0, 0.0
        world, joint = place[0].table.owner.world, cast(Any, self)
        if not all(world.has(body, Position) for body in self._bodies()):
            return 0.0, 0.0
        a, b = self._ends(world)
        if of_angle:
            return b.angle - a.angle - joint._placement.angle, b.spin - a.spin
        return self._travel(a, b)

    def _ends(self, world: World) -> tuple[End, End]:
        joint, engine = cast(Any, self), _engine(world)
        a, b = map(partial(end_of, engine), self._bodies(), joint._placement)
        return a, b

    def _travel(self, a: End, b: End) -> tuple[float, float]:
        """Along the axis, which turns with a."""
        axis, between = cast(Any, self)._placement.axis.rotated(a.angle), b.point - a.point
        rate = (b.velocity - a.velocity).dot(axis) + a.spin * axis.cross(between)
        return between.dot(axis), rate

    def _location(self) -> tuple[Store, int] | None:
        if place := location_of(self):
            place[0].table.owner.sync()
        return location_of(self)

    @property
    def load(self) -> float:
        """The force that the joint carried in the last step, in newtons."""
        return hypot((force := self._carried("force")).real, force.imag)

    @property
    def torque(self) -> float:
        """The torque that the joint put on its second body in the last step, in N m."""
        return float(self._carried("torque"))

    def _carried(self, name: str) -> Any:
        if not (place := self._location()):
            return 0.0
        return _engine(place[0].table.owner.world).joints.carried(place[1], type(self), name)

    @classmethod
    def _prepare(cls, world: World) -> None:
        _engine(world).start()
        _engine(world).joints.add_kind(cls)

    @classmethod
    def _attached(cls, world: World, rows: Any) -> None:
        """A point mass must be able to turn if the joint is to swing it round."""
        joints = table_of(world).stores[cls].objects
        for joint in [joints[row] for row in rows] if cls._holds_turn else ():
            for body in joint._bodies():
                is_point = not world.has(body, AngularVelocity) and world.has(body, Mass)
                if is_point and not world.has(body, FixedRotation) and joint._lever(world, body):
                    world.add(body, AngularVelocity())

    def _lever(self, world: World, body: int) -> float:
        """The length over which the joint ties one of its bodies' turn to the other's place."""
        joint: Any = self
        own, other = joint._placement[:2][:: 1 if body == joint.a else -1]
        if self._kind == records.HINGE:
            return float(own.length)
        partner = joint.a + joint.b - body
        may_turn = world.has(partner, Mass) or world.has(partner, AngularVelocity)
        return float((own.length + other.length or 1.0) if self._holds_turn and may_turn else 0.0)

    def _bodies(self) -> tuple[int, ...]:
        joint: Any = self
        return joint.a, joint.b

    def _needs(self) -> tuple[int, ...]:
        return self._bodies()

    def _admit(self, world: World) -> None:
        name, bodies = type(self).__name__, self._bodies()
        if len(set(bodies)) < len(bodies):
            raise InvalidValueError(f"a {name} cannot join entity {bodies[0]} to itself")
        for body in bodies:
            if not world.has(body, Position):
                lack = "has no Position" if world.exists(body) else "does not exist"
                raise NotFoundError(f"a {name} cannot hold entity {body}, which {lack}")
        self._check_limits()
        joint: Any = self
        if joint._placement is None:
            joint._placement = self._place(world)

    def _check_loaded(self, world: World) -> None:
        joint: Any = self
        bodies = self._bodies()
        require(len(set(bodies)) == len(bodies), "a joint")
        require(all(map(world.exists, bodies)), "a joint's body")
        require(isinstance(joint._placement, Placement), "a joint's placement")
        *vectors, angle = joint._placement
        for given in (*vectors, (angle, 0.0)):
            vector("a joint's placement", given)

    def _check_limits(self) -> None:
        lower, upper = getattr(self, "lower", -math.inf), getattr(self, "upper", math.inf)
        if lower > upper or lower == math.inf or upper == -math.inf:
            raise InvalidValueError(f"{type(self).__name__} has lower {lower} and upper {upper}")

    def _place(self, world: World) -> Placement:
        """One shared anchor at the world point `at`, or else at the second body."""
        bodies = self._bodies()
        (start, angle_a), (end, angle_b) = pose_of(world, bodies[0]), pose_of(world, bodies[-1])
        at = Vec2(*(getattr(self, "at", None) or end))
        axis = Vec2(*getattr(self, "axis", (1.0, 0.0))).rotated(-angle_a)
        return Placement(
            (at - start).rotated(-angle_a), (at - end).rotated(-angle_b), axis, angle_b - angle_a
        )

    def _anchors(self, world: World) -> list[Vec2]:
        """The world points at which it now holds its bodies."""
        joint: Any = self
        bodies, points = self._bodies(), []
        for body, anchor in zip((bodies[0], bodies[-1]), joint._placement[:2], strict=True):
            origin, angle = pose_of(world, body)
            points.append(origin + anchor.rotated(angle))
        return points

    def _breaking_point(self, world: World) -> Vec2:
        return self._anchors(world)[-1]

    def _settings(self, world: World) -> dict[str, Any]:
        """The solver's fields that do not go by the same name as the component's."""
        return {}


def fixed_once_spawned(kind: J) -> J:
    def write(name: str, accessor: Any, joint: Joint, value: Any) -> None:
        if location_of(joint):
            raise StateError(f"{kind.__name__}.{name} is fixed once spawned: make a new joint")
        accessor.__set__(joint, value)

    for name in (
        "a",
        "b",
        "body",
        "at",
        "axis",
        "offset_a",
        "offset_b",
        "_placement",
        *kind._fixed,
    ):
        if hasattr(kind, name):
            intercept_writes(kind, name, partial(write, name))
    return kind


@saved_as("DistanceJoint")
@fixed_once_spawned
class DistanceJoint(Joint):
    """A rod between two bodies. With `rope` it can go slack; with `stiffness` it is a spring.

    Its `travel` is how much longer than `length` it is. A rod or rope of no length raises
    `InvalidValueError` when it is spawned.

    >>> from stunecs import Mass, World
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
        return End(Vec2(*self.target)), end_of(_engine(world), self.body, anchor)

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
