"""What a character feels around it.

Vectors are complex numbers in the character's own frame, where gravity points along -1j.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from ...dynamics.components import (
    POSE,
    AngularVelocity,
    GravityScale,
    IgnoreGravity,
    Position,
    Rotation,
    Static,
    Velocity,
)
from ...dynamics.motion import Motion
from ...ecs.resources import registry_of, table_of
from ...ecs.vector import Vec2, VectorLike
from ...portable import hypot, unit
from ...rigid.collider import Collider, setting_of
from ...rigid.contact import as_vector
from ...rigid.engine import Engine
from ...rigid.queries import raycast, shape_cast
from ...rigid.shapes import Fixture, Shape, as_shape, pieces_of, solid_part
from .component import Character

if TYPE_CHECKING:
    from ...world import World

UP = 1j
SHEER = 1e-3
"""A normal that rises by less than this belongs to a wall or a ceiling."""
_SAME_FACE = 0.9999

along_slope = lru_cache(16)(unit)


def length(vector: complex) -> float:
    return hypot(vector.real, vector.imag)


def dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


def _product(a: complex, b: complex) -> complex:
    """`a * b` rounds differently on ARM. Adding 0 drops a zero's sign, which varies by Python."""
    if b == 1:  # as under the usual gravity
        return a + 0j
    return complex(a.real * b.real - a.imag * b.imag + 0.0, a.real * b.imag + a.imag * b.real + 0.0)


@dataclass(slots=True)
class Touch:
    """A place where the character meets something, or would after moving by `distance`."""

    entity: int
    point: complex
    normal: complex
    """Out of the thing, towards the character."""
    distance: float = 0.0
    pushed: bool = False
    face: complex = 0j
    """The normal of the surface just beyond the point. On a corner it differs from `normal`."""
    fixture: Fixture | None = None

    @property
    def is_corner(self) -> bool:
        return dot(self.face, self.normal) < _SAME_FACE


@lru_cache(256)
def _breadth(shape: Shape) -> float:
    """The shorter side of the shape's bounding box, or the longer if it is a bare line."""
    balls = [(point, piece.radius) for piece in pieces_of(shape) for point in piece.points]
    sides = [max(p[k] + r for p, r in balls) - min(p[k] - r for p, r in balls) for k in (0, 1)]
    return float(min(sides) or max(sides))


def gravity_scale(world: World, entity: int) -> float:
    if world.has(entity, IgnoreGravity):
        return 0.0
    return world.get(entity, GravityScale).value if world.has(entity, GravityScale) else 1.0


class Probes:
    """Asks the world about one character's surroundings, at one moment."""

    def __init__(self, world: World, entity: int, character: Character) -> None:
        self.world, self.entity, self.character = world, entity, character
        self.collider = world.get(entity, Collider)
        self.gravity = world.gravity * gravity_scale(world, entity)
        gravity = complex(*(self.gravity if any(self.gravity) else world.gravity))
        self._right = UP * gravity / length(gravity) if gravity else 1 + 0j
        self.position = self.local(world.get(entity, Position))
        self.shape = solid_part(as_shape("shape", self.collider.shape))
        self.skin = 0.01 * _breadth(self.shape)
        """The length that tolerances scale with."""
        self.lift = 0.1 * self.skin * UP
        """More than a body at rest sinks into the ground."""

    def local(self, vector: VectorLike) -> complex:
        return _product(complex(*vector), self._right.conjugate())

    def in_world(self, vector: complex) -> Vec2:
        return as_vector(_product(vector, self._right))

    @cached_property
    def contacts(self) -> list[Touch]:
        """The solid things that it touched in the last solve."""
        return [
            Touch(
                c.b,
                self.local(c.point),
                -self.local(c.normal),
                0.0,
                c.impulse > 0,
                fixture=c.fixture_b,
            )
            for c in self.world.contacts(self.entity)
            if not setting_of(self.collider, c.fixture_a, "sensor")
            if not setting_of(self.world.get(c.b, Collider), c.fixture_b, "sensor")
        ]

    def touches(self, entity: int) -> bool:
        return any(contact.entity == entity for contact in self.contacts)

    def sweep(self, offset: complex, travel: complex) -> Touch | None:
        """What the character would run into, starting `offset` from where it is."""
        touch = self._cast(self.shape, self.position + offset, travel)
        return touch and self._with_face(touch)

    def _cast(self, shape: Shape | None, start: complex, travel: complex) -> Touch | None:
        world, own = self.world, self.collider
        if own.sensor:
            return None
        ends = self.in_world(start), self.in_world(start + travel)
        engine, only = Engine.of(world), (own.mask, own.layer, self.entity, own.group, False)
        if shape is None:
            hit = raycast(engine, *ends, only)
        else:
            angle = world.get(self.entity, Rotation).angle
            hit = shape_cast(engine, shape, *ends, angle, only)
        if hit is None:
            return None
        point, normal = self.local(hit.point), self.local(hit.normal)
        return Touch(hit.entity, point, normal, hit.distance, fixture=hit.fixture)

    def _with_face(self, touch: Touch) -> Touch:
        if not touch.face:
            touch.face = touch.normal
            if abs(touch.normal.real) > SHEER < touch.normal.imag:
                beyond = touch.point - math.copysign(self.skin / 2, touch.normal.real)
                if top := self._cast(None, beyond + 2 * self.skin * UP, -4 * self.skin * UP):
                    touch.face = top.normal
        return touch

    def is_gentle(self, normal: complex) -> bool:
        return normal.imag >= along_slope(self.character.max_slope).real - 1e-6

    def is_step(self, touch: Touch) -> bool:
        """Whether this is the edge of a gentle surface, with a floor not far below."""
        if not (self._with_face(touch).is_corner and self.is_gentle(touch.face)):
            return False
        before = touch.point + math.copysign(self.skin / 2, touch.normal.real)
        floor = self._cast(None, before, -self.character.step_height * UP - 2 * self.lift)
        return floor is not None and self.is_gentle(floor.normal)

    def is_footing(self, touch: Touch) -> bool:
        return self.is_gentle(touch.normal) or self.is_step(touch)

    @cached_property
    def walls(self) -> list[Touch]:
        """The contacts that it cannot stand on."""
        return [contact for contact in self.contacts if not self.is_footing(contact)]

    def is_snagged(self, ground: Touch) -> bool:
        """Whether all that holds it back is a vertex in the ground, at the level of its sole."""
        walls = [wall for wall in self.walls if wall.pushed]
        return bool(walls) and all(
            wall.normal.imag < SHEER and dot(wall.point - ground.point, ground.normal) < self.skin
            for wall in walls
        )

    def ground(self, reach: float) -> Touch | None:
        """What it stands on, or would stand on within `reach` below."""
        below = self._below(reach)
        if below and not below.is_corner:
            return below
        borne = [self._with_face(c) for c in self.contacts if c.pushed and self.is_gentle(c.normal)]
        if below:  # leaning on a corner is no reason to leave a floor
            floors = [c for c in borne if not c.is_corner and abs(below.distance) < self.skin]
            return floors[0] if floors and not self.is_step(below) else below
        return next((c for c in borne if self._still_bears(c)), None) or self._wedge()

    def _below(self, reach: float) -> Touch | None:
        # Keep clear of walls, or the seam between two of their tiles would pass for a ledge.
        sides = {
            math.copysign(1, wall.normal.real) for wall in self.walls if wall.normal.imag > -0.5
        }
        touch = self.sweep((sum(sides) + UP) * self.skin, -(reach + self.skin) * UP)
        if touch is None or not self.is_footing(touch):
            return None
        touch.distance -= self.skin
        is_inside = touch.distance < -0.01 * self.skin and not self.touches(touch.entity)
        return None if is_inside and self._setting(touch, "one_way") else touch

    def _setting(self, touch: Touch, name: str) -> Any:
        return setting_of(self.world.get(touch.entity, Collider), touch.fixture, name)

    def _still_bears(self, contact: Touch) -> bool:
        """Contacts date from before the last move, so check that it has not left this one."""
        near = self.world.overlapping(
            self.shape,
            self.in_world(self.position - self.skin * contact.normal),
            angle=self.world.get(self.entity, Rotation).angle,
        )
        return contact.entity in near

    def _wedge(self) -> Touch | None:
        """Two steep slopes that hold it between them count as level ground."""
        slopes = [wall for wall in self.walls if wall.pushed and wall.normal.imag > SHEER]
        if len({slope.normal.real > 0 for slope in slopes}) < 2:
            return None
        return Touch(slopes[0].entity, slopes[0].point, UP, face=UP)

    def velocity_of(self, touch: Touch) -> complex:
        """How the surface moves at that point, as a platform, a wheel or a conveyor."""
        world, entity = self.world, touch.entity
        velocity: complex = self._setting(touch, "surface_speed") * touch.normal / UP
        point, row = touch.point, registry_of(world).row(entity)
        if mount := Engine.of(world).mounts.of.get(row):
            entity = mount.carrier
            if mount.pivot_row != row:  # it is upright
                point = self.local(table_of(world)[POSE][:2, mount.pivot_row].tolist())
        if world.has(entity, Static):
            return velocity
        if world.has(entity, Velocity):
            velocity += self.local(world.get(entity, Velocity))
        if world.has(entity, AngularVelocity):
            centre = self.local(Motion.of(world).centre_of_mass(registry_of(world).row(entity)))
            velocity += world.get(entity, AngularVelocity).rate * UP * (point - centre)
        return velocity
