"""What a character feels around it.

Vectors are complex numbers in the character's own frame, where gravity points along -1j.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache, partial
from operator import itemgetter
from typing import Any, cast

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
from ...ecs.resources import registry_of
from ...ecs.vector import Vec2, VectorLike
from ...portable import hypot, unit
from ...rigid.collider import Collider, setting_of
from ...rigid.contact import fixture_in
from ...rigid.engine import Engine
from ...rigid.pools import kernels
from ...rigid.queries import all_found
from ...rigid.records import FINDING
from ...rigid.shapes import Shape, pieces_of, solid_part
from .component import Character

UP = 1j
SHEER = 1e-3
"""A normal that rises by less than this belongs to a wall or a ceiling."""
_SAME_FACE = 0.9999
_BY_ENTITY = itemgetter(3)

along_slope = lru_cache(16)(unit)


def length(vector: complex) -> float:
    return hypot(vector.real, vector.imag)


def dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


def _product(a: complex, b: complex) -> complex:
    """`a * b` rounds differently on ARM. Adding 0 drops a zero's sign, which varies by Python."""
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
    fixture: int = 0
    velocity: complex | None = None
    """The surface's, once it is known."""

    @property
    def is_corner(self) -> bool:
        return dot(self.face, self.normal) < _SAME_FACE


@lru_cache(256)
def _breadth(shape: Shape) -> float:
    """The shorter side of the shape's bounding box, or the longer if it is a bare line."""
    balls = [(point, piece.radius) for piece in pieces_of(shape) for point in piece.points]
    sides = [max(p[k] + r for p, r in balls) - min(p[k] - r for p, r in balls) for k in (0, 1)]
    return float(min(sides) or max(sides))


def _gravity_scale(components: dict[type, Any]) -> float:
    if IgnoreGravity in components:
        return 0.0
    return components[GravityScale].value if GravityScale in components else 1.0


@lru_cache(16)
def _frame(gravity: Vec2, scale: float) -> tuple[complex, float]:
    """The direction to a character's right, and the strength of its gravity."""
    own = gravity * scale
    down = complex(*(own if any(own) else gravity))
    return UP * down / length(down) if down else 1 + 0j, own.length


class Probes:
    """Asks the world about one character's surroundings, at one moment.

    It reads components from esper's own dictionaries, and calls the kernels itself, since the
    world's checked methods would take most of a character's time.
    """

    def __init__(self, engine: Engine, entity: int, row: int) -> None:
        self.world, self._engine, self.entity, self._row = engine.world, engine, entity, row
        self._components = registry_of(engine.world).context.entities
        self.own = own = self._components[entity]
        self.character: Character = own[Character]
        self.collider: Collider = own[Collider]
        self._right, self.gravity = _frame(engine.motion.gravity, _gravity_scale(own))
        """The strength of its gravity."""
        self.position = self.local(own[Position])
        self.shape = solid_part(cast(Shape, self.collider.shape))
        self.skin = 0.01 * _breadth(self.shape)
        """The length that tolerances scale with."""
        self.lift = 0.1 * self.skin * UP
        """More than a body at rest sinks into the ground."""
        self.contacts: list[Touch] = []
        """The solid things that it touched in the last solve."""
        self.walls: list[Touch] = []
        """The contacts that it cannot stand on."""
        if self.gravity:
            self._feel()

    def _feel(self) -> None:
        engine, collider = self._engine, self.collider
        self._filter = collider.mask, collider.layer, self.entity, collider.group, False
        self._is_sensor: bool = collider.sensor
        self._angle: float = self.own[Rotation].angle
        self._least_rise = along_slope(self.character.max_slope).real - 1e-6
        self._corners = engine.prepare_query(self.shape)[1:3]
        slot = engine.columns.slot.item(0, self._row)
        found = all_found(partial(kernels().find_solid_touches, engine.pools.space, slot), FINDING)
        for point, normal, impulse, other, fixture in sorted(found, key=_BY_ENTITY):
            point, normal = self._turned_back(point), self._turned_back(normal)
            self.contacts.append(Touch(other, point, normal, 0.0, impulse > 0, 0j, fixture))
        self.walls = [contact for contact in self.contacts if not self.is_footing(contact)]

    def local(self, vector: VectorLike) -> complex:
        x, y = vector
        return self._turned_back(complex(x, y))

    def _turned_back(self, vector: complex) -> complex:
        return vector + 0j if self._right == 1 else _product(vector, self._right.conjugate())

    def in_world(self, vector: complex) -> tuple[float, float]:
        vector = vector + 0j if self._right == 1 else _product(vector, self._right)
        return vector.real, vector.imag

    def touches(self, entity: int) -> bool:
        return any(contact.entity == entity for contact in self.contacts)

    def sweep(self, offset: complex, travel: complex) -> Touch | None:
        """What the character would run into, starting `offset` from where it is."""
        touch = self._cast(self._corners, self.position + offset, travel)
        return touch and self._with_face(touch)

    def _ray(self, start: complex, travel: complex) -> Touch | None:
        touch = self._cast(self._engine.prepare_query(None)[1:3], start, travel)
        self._corners = self._engine.prepare_query(self.shape)[1:3]  # which may have moved
        return touch

    def _cast(self, corners: tuple[int, int], start: complex, travel: complex) -> Touch | None:
        if self._is_sensor:
            return None
        entity, x, y, nx, ny, distance, _, fixture = kernels().cast_first(
            self._engine.pools.space,
            *self.in_world(start),
            *self.in_world(travel),
            self._angle,
            *corners,
            *self._filter,
        )
        if not entity:
            return None
        point, normal = self._turned_back(complex(x, y)), self._turned_back(complex(nx, ny))
        return Touch(entity, point, normal, distance, False, 0j, fixture)

    def _with_face(self, touch: Touch) -> Touch:
        if not touch.face:
            touch.face = touch.normal
            if abs(touch.normal.real) > SHEER < touch.normal.imag:
                beyond = touch.point - math.copysign(self.skin / 2, touch.normal.real)
                if top := self._ray(beyond + 2 * self.skin * UP, -4 * self.skin * UP):
                    touch.face = top.normal
        return touch

    def is_gentle(self, normal: complex) -> bool:
        return normal.imag >= self._least_rise

    def is_step(self, touch: Touch) -> bool:
        """Whether this is the edge of a gentle surface, with a floor not far below."""
        if not (self._with_face(touch).is_corner and self.is_gentle(touch.face)):
            return False
        before = touch.point + math.copysign(self.skin / 2, touch.normal.real)
        floor = self._ray(before, -self.character.step_height * UP - 2 * self.lift)
        return floor is not None and self.is_gentle(floor.normal)

    def is_footing(self, touch: Touch) -> bool:
        return self.is_gentle(touch.normal) or self.is_step(touch)

    def is_snagged(self, ground: Touch) -> bool:
        """Whether all that holds it back is a vertex in the ground, at the level of its sole."""
        walls = self.walls and [wall for wall in self.walls if wall.pushed]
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
        aside = 0.0
        if self.walls:
            aside = sum(
                {math.copysign(1, w.normal.real) for w in self.walls if w.normal.imag > -0.5}
            )
        touch = self.sweep((aside + UP) * self.skin, -(reach + self.skin) * UP)
        if touch is None or not self.is_footing(touch):
            return None
        touch.distance -= self.skin
        is_inside = touch.distance < -0.01 * self.skin and not self.touches(touch.entity)
        return None if is_inside and self._setting(touch, "one_way") else touch

    def _setting(self, touch: Touch, name: str) -> Any:
        its = self._components[touch.entity]
        return setting_of(its[Collider], fixture_in(its, touch.fixture), name)

    def _still_bears(self, contact: Touch) -> bool:
        """Contacts date from before the last move, so check that it has not left this one."""
        place = self.in_world(self.position - self.skin * contact.normal)
        return contact.entity in self.world.overlapping(self.shape, place, angle=self._angle)

    def _wedge(self) -> Touch | None:
        """Two steep slopes that hold it between them count as level ground."""
        slopes = [wall for wall in self.walls if wall.pushed and wall.normal.imag > SHEER]
        if len({slope.normal.real > 0 for slope in slopes}) < 2:
            return None
        return Touch(slopes[0].entity, slopes[0].point, UP, face=UP)

    def velocity_of(self, touch: Touch) -> complex:
        """How the surface moves at that point, as a platform, a wheel or a conveyor."""
        if touch.velocity is None:
            belt: complex = self._setting(touch, "surface_speed") * touch.normal / UP
            touch.velocity = self._add_motion(belt, touch.entity, touch.point)
        return touch.velocity

    def _add_motion(self, velocity: complex, entity: int, point: complex) -> complex:
        engine = self._engine
        row = engine.table.row_of[entity]
        if mount := engine.mounts.of.get(row):
            if mount.pivot_row != row:  # it is upright
                point = self.local(engine.table[POSE][:2, mount.pivot_row].tolist())
            entity, row = mount.carrier, mount.carrier_row
        its = self._components[entity]
        if Static in its:
            return velocity
        if Velocity in its:
            velocity += self.local(its[Velocity])
        if AngularVelocity in its:
            centre = self.local(engine.motion.centre_of_mass(row))
            velocity += its[AngularVelocity].rate * UP * (point - centre)
        return velocity
