"""Where a joint holds a body now, and how that point moves."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from ..dynamics.columns import FREE
from ..dynamics.components import POSE, VELOCITY, Position, Rotation
from ..ecs.vector import Vec2

if TYPE_CHECKING:
    from ..world import World
    from .engine import Engine


class End(NamedTuple):
    point: Vec2
    velocity: Vec2 = Vec2()
    angle: float = 0.0
    spin: float = 0.0


def pose_of(world: World, entity: int) -> tuple[Vec2, float]:
    angle = world.get(entity, Rotation).angle if world.has(entity, Rotation) else 0.0
    return Vec2(*world.get(entity, Position)), angle


def end_of(engine: Engine, entity: int, anchor: Vec2) -> End:
    """A child moves with its root. An upright one goes with its pivot, and does not turn."""
    origin, angle = pose_of(engine.world, entity)
    table, point = engine.table, origin + anchor.rotated(angle)
    row, riding = table.row_of[entity], point
    is_upright = False
    if mount := engine.mounts.of.get(row):
        if is_upright := mount.pivot_row != row:
            riding = Vec2(*table[POSE][:2, mount.pivot_row].tolist())
        row = mount.carrier_row
    arm = riding - engine.motion.centre_of_mass(row)
    vx, vy, spin = (table[VELOCITY][:, row] * table[FREE][:, row]).tolist()
    return End(point, Vec2(vx - spin * arm.y, vy + spin * arm.x), angle, spin * (not is_upright))


def separation(a: End, b: End) -> tuple[float, float]:
    """The distance, and its rate."""
    between = b.point - a.point
    return between.length, (b.velocity - a.velocity).dot(between.normalized())
