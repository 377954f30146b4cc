"""What all joints share. Each is a component on an entity of its own, and goes with either body.

A joint holds its bodies as they stand when it is spawned. Motors, limits, springs and break
limits can change during play; the bodies and anchors cannot.
"""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple, TypeVar, cast

import numpy as np

from ..dynamics.components import AngularVelocity, FixedRotation, Mass, Position
from ..ecs.cells import intercept_writes
from ..ecs.checks import Range, non_negative, optional, positive, vector
from ..ecs.component import Component, location_of
from ..ecs.declarations import saved_as
from ..ecs.errors import InvalidValueError, NotFoundError, StateError
from ..ecs.resources import table_of
from ..ecs.slips import warn
from ..ecs.store import Store
from ..ecs.vector import Vec2
from ..history.container import require
from ..portable import hypot
from . import records
from .collider import engine_of
from .joint_ends import End, end_of, pose_of

if TYPE_CHECKING:
    from ..world import World

J = TypeVar("J", bound=type["Joint"])

Strength = Annotated[float, Range(0.0, math.inf, "at least 0")]


def _direction(label: str, value: Any) -> Vec2:
    axis = vector(label, value)
    positive(f"the length of {label}", axis.length)
    return axis.normalized()


Axis = Annotated[tuple[float, float], _direction]
Chosen = Annotated[float | None, optional(non_negative)]


@saved_as("Placement")
class Placement(NamedTuple):
    """How the bodies stood when the joint was spawned, in their own frames."""

    anchor_a: Vec2
    anchor_b: Vec2
    axis: Vec2
    angle: float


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
        joint, engine = cast(Any, self), engine_of(world)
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
        return engine_of(place[0].table.owner.world).joints.carried(place[1], type(self), name)

    @classmethod
    def _in_order(cls, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
        values = super()._in_order(args, kwargs)
        if "motor_speed" in kwargs:
            strength = "max_force" if hasattr(cls, "max_force") else "max_torque"
            if strength not in kwargs and np.array(kwargs["motor_speed"], object).any():
                warn(
                    f"this {cls.__name__} has a motor_speed but no {strength}, so its motor is "
                    f"off; give it a {strength}, or {strength}=0 if it is to start later"
                )
        return values

    @classmethod
    def _prepare(cls, world: World) -> None:
        engine_of(world).start()
        engine_of(world).joints.add_kind(cls)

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
            raise InvalidValueError(
                f"{type(self).__name__} has lower {lower} and upper {upper}, which leave no room"
            )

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
