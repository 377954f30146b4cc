"""The edges that cast shadows, and each view's map of them, redone only where something changed."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ...dynamics.components import AngularVelocity, Position, Rotation, Velocity
from ...dynamics.screen import OnScreen
from ...ecs.fields import Array
from ...ecs.resources import table_of
from ...ecs.table import Table
from ...native.loader import load
from ...play.hierarchy import Parent, drawn_pose, generations
from ...play.records import EDGES_PER_CASTER, Caster, Lamp
from ...play.solids import Slots, solid_parts
from ...rigid.collider import Collider
from ...rigid.shapes import boundary_of
from ...world import World
from ..instances import RAYS, Page
from ..projection import Viewport

_RAYS = np.exp(1j * ((np.arange(RAYS) + 0.5) * math.tau / RAYS - math.pi))
_MOVERS = (Velocity, AngularVelocity, Parent)


class _ShadowMap:
    """One view's texture, with a row for each lamp."""

    def __init__(self, room: int) -> None:
        self.lamps, self.reach = np.zeros(room, Lamp.dtype), np.ones((room, RAYS), np.float32)
        self.page, self.version = Page(1, 1), -1


class Shadows:
    """It holds the solid parts of the colliders that some light's mask has named."""

    def __init__(self, world: World) -> None:
        self._world, self._table = world, (table := table_of(world))
        self._reshaped = table.watch(Position, OnScreen, writes=(Collider,))
        self._placed = table.watch(*_MOVERS, writes=(Position, Rotation))
        self._regrouped = table.watch(*_MOVERS, writes=(Parent,))
        self._casters, self._mask = Slots(Caster.dtype), 0
        self._cast_from: dict[int, tuple[Any, ...]] = {}
        """By row, the shape and filter from which its casters were made."""
        self._moving: tuple[Array, Array] = np.empty(0, np.int64), np.empty(0, np.int64)
        """The slots that can move with no write to their pose, and their rows."""
        self._is_moving = np.zeros(0, bool)
        self._bodies: Array = np.empty(0, np.int64)
        """By row, that of the body which it is a part of."""
        self._maps: dict[int, _ShadowMap] = {}
        self._version = 0

    def page(self, view: Viewport, rows: Array, lamps: Array, poses: Array, mask: int) -> Page:
        """For the lights on these `rows`, at `poses` in pixels. `mask` joins all of theirs."""
        shadows = self._map_for(view.owner, len(rows))
        if shadows.version != self._version:  # another view has taken in some changes
            shadows.lamps["stale"] = True
        self._follow(shadows.lamps, mask, view.alpha)
        shadows.version, lamps["body"] = self._version, self._bodies[rows]
        casters, centre = self._casters, complex(*view.centre)
        redone = load("stunecs.play.kernels").cast_shadows(
            shadows.lamps, lamps, poses, centre, view.scale,
            casters.records, casters.owners, self._bodies, _RAYS, shadows.reach,
        )  # fmt: skip
        if redone or not shadows.page.writes:
            shadows.page.replace(shadows.reach.view(np.uint8).reshape(-1, RAYS, 4))
        return shadows.page

    def _map_for(self, owner: int, lamps: int) -> _ShadowMap:
        found = self._maps.get(owner)
        if not found or not lamps < len(found.lamps) <= 4 * lamps + 16:
            exists = self._world.exists
            self._maps = {key: one for key, one in self._maps.items() if not key or exists(key)}
            found = self._maps[owner] = _ShadowMap(lamps // 16 * 16 + 16)
        return found

    def _follow(self, lamps: Array, mask: int, alpha: float) -> None:
        """Bring the casters up to date, and mark the lamps that this concerns."""
        table, casters = self._table, self._casters
        if mask & ~self._mask:
            self._mask |= mask
            self._reshaped.add_many(table.select(Collider))
        is_reshaped = bool(self._reshaped) and self._reshape(lamps)
        if is_reshaped or self._regrouped or len(self._bodies) != table.capacity:
            self._regroup(lamps)
        slots, rows = self._moving
        if self._placed:
            placed = self._placed.take()
            if still := [
                r for r in placed[~self._is_moving[placed]].tolist() if r in self._cast_from
            ]:
                slots = np.concatenate([slots, casters.of(np.array(still))])
                rows = casters.owners[slots]
        if len(slots):
            poses = drawn_pose(self._world, rows, alpha)
            self._version += load("stunecs.play.kernels").move_casters(
                lamps, casters.records, slots, poses
            )

    def _reshape(self, lamps: Array) -> bool:
        """Make new casters for the colliders whose solid parts differ. Returns whether any did."""
        table, casters = self._table, self._casters
        colliders, placed = table.store(Collider).objects, table.store(Position).present
        on_screen, rows, each, made = table.store(OnScreen).present, [], [], dict[Any, Array]()
        for row in self._reshaped.take().tolist():
            parts: tuple[Any, ...] = ()
            if colliders[row] is not None and placed[row] and not on_screen[row]:
                parts = tuple(one for one in solid_parts(colliders[row]) if one[1] & self._mask)
            if parts != self._cast_from.pop(row, ()):
                if (key := tuple((id(part), layer) for part, layer in parts)) not in made:
                    made[key] = _casters_of(parts)
                rows.append(row)
                each.append(made[key])
            if parts:
                self._cast_from[row] = parts
        if not rows:
            return False
        old = casters.of(changed := np.array(rows, np.int64))
        load("stunecs.play.kernels").disturb_lamps(lamps, casters.records, old)
        casters.remove(old)
        records = np.frombuffer(b"".join(one.tobytes() for one in each), Caster.dtype)
        casters.add(records, np.repeat(changed, [*map(len, each)]))
        self._placed.add_many(changed)
        self._version += 1
        return True

    def _regroup(self, lamps: Array) -> None:
        """Find what moves, and what is one body: a moving entity and all that it carries."""
        table, owners = self._table, self._casters.owners
        self._regrouped.forget()
        self._is_moving, bodies = (
            _has_any(table, _MOVERS),
            np.arange(table.capacity, dtype=np.int64),
        )
        carries = _has_any(table, _MOVERS[:2])
        for children, parents in generations(self._world):
            bodies[children] = np.where(carries[parents], bodies[parents], children)
            carries[children] |= carries[parents]
        if not np.array_equal(bodies, self._bodies):
            self._bodies, self._version, lamps["stale"] = bodies, self._version + 1, True
        slots = np.flatnonzero((owners >= 0) & self._is_moving[owners]).astype(np.int64)
        self._moving = slots, owners[slots]


def _has_any(table: Table, kinds: tuple[type, ...]) -> Array:
    found: Array = np.logical_or.reduce([table.store(kind).present for kind in kinds])
    return found


def _casters_of(parts: tuple[Any, ...]) -> Array:
    each = [np.empty(0, Caster.dtype), *(_split(*part) for part in parts)]
    return np.concatenate(each, dtype=Caster.dtype)  # unless it is given, NumPy drops the padding


def _split(shape: Any, layer: int) -> Array:
    """A shape's edges as casters, so that a light passes over most of a long outline."""
    points = np.ascontiguousarray(boundary_of(shape)).view(complex).ravel()
    size = 2 * EDGES_PER_CASTER
    firsts = np.arange(0, len(points), size)
    points = points[np.minimum(firsts[:, None] + np.arange(size), len(points) - 1)]
    casters = np.zeros(len(firsts), Caster.dtype)
    casters["points"], casters["layer"], casters["middle"] = points, layer, points.mean(axis=1)
    casters["reach"] = abs(points - casters["middle"][:, None]).max(axis=1)
    casters["count"] = np.minimum(len(boundary_of(shape)) - firsts // 2, EDGES_PER_CASTER)
    return casters
