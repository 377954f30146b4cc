"""Keeps the solver's joint records in step with the joint components."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..dynamics.components import Position
from ..ecs.fields import Array
from ..ecs.interrupts import guarded
from ..ecs.resources import registry_of
from ..ecs.store import Watch
from ..ecs.vector import Vec2
from .contact import as_vector
from .joints import Joint
from .pools import Pools
from .records import JOINT

if TYPE_CHECKING:
    from ..world import World

_DEFAULTS = {"lower": -math.inf, "upper": math.inf, "break_torque": math.inf}
_SAME_NAME = ("stiffness", "damping", "motor_speed", "break_force", "collide", *_DEFAULTS)


class Listing(NamedTuple):
    entity: int
    row: int
    kind: type[Joint]
    bodies: tuple[int, ...]


class JointSync:
    """Which joint has which index, and which joints hold each body."""

    def __init__(self, world: World, pools: Pools, edited_bodies: Watch) -> None:
        self.world, self._pools, self._edited_bodies = world, pools, edited_bodies
        self.watch = Watch()
        self.kinds: list[type[Joint]] = []
        """Those that the world has had, so that the others take no columns."""
        self.listings: dict[int, Listing] = {}
        self.holding: dict[int, dict[int, None]] = {}
        """For each jointed body's entity, the indices of its joints."""
        self.unsent: dict[int, None] = {}
        self.index_of: dict[tuple[int, type], int] = {}
        self.free: list[int] = []
        registry_of(world).on_despawn.append(self._release)

    def add_kind(self, kind: type[Joint]) -> None:
        self.kinds.append(kind)
        registry_of(self.world).table.store(kind).watch(self.watch, writes=True)

    def component(self, index: int) -> Any:
        _, row, kind, _ = self.listings[index]
        return registry_of(self.world).table.stores[kind].objects[row]

    def read(self) -> None:
        """Take in the components' changes."""
        table = registry_of(self.world).table
        for row in self.watch.take().tolist() if self.watch else ():
            for kind in self.kinds:
                joint, index = table.stores[kind].objects[row], self.index_of.get((row, kind))
                listing = joint and Listing(int(table.entities[row]), row, kind, joint._bodies())
                if index and self.listings[index] == listing:
                    self.unsent[index] = None
                    continue
                if index:
                    self._unlist(index)
                if listing:
                    self.enlist(listing)

    def enlist(self, listing: Listing) -> None:
        index = self.free.pop() if self.free else len(self.listings) + 1
        self.listings[index], self.unsent[index] = listing, None
        self.index_of[listing.row, listing.kind] = index
        for body in listing.bodies:
            self.holding.setdefault(body, {})[index] = None
            self._edit(body)

    def _unlist(self, index: int) -> None:
        listing, self.unsent[index] = self.listings.pop(index), None
        del self.index_of[listing.row, listing.kind]
        self.free.append(index)
        for body in listing.bodies:
            del self.holding[body][index]
            if not self.holding[body]:
                del self.holding[body]
                self._edit(body)

    def _edit(self, body: int) -> None:
        row = registry_of(self.world).table.row_of.get(body)
        if row is not None:
            self._edited_bodies.add(row)

    def _release(self, entity: int, row: int, components: object) -> None:
        self.read()
        for index in list(self.holding.get(entity, ())):
            if index in self.listings:
                self.remove(index)
        self.read()

    def _is_placed(self, index: int) -> bool:
        table = registry_of(self.world).table
        placed = table.stores[Position].present
        return all(placed[table.row_of[body]] for body in self.listings[index].bodies)

    def remove(self, index: int) -> None:
        """Despawn the joint's entity, unless that is one of its bodies."""
        entity, _, kind, bodies = self.listings[index]
        if entity not in bodies:
            self.world.despawn(entity)
        elif self.world.has(entity, kind):
            self.world.remove(entity, kind)

    def edits(self, slots: Array) -> tuple[Array, Array]:
        """The changed joints' records and indices. `slots` maps table rows to bodies."""
        self._pools.reserve("joints", len(self.listings) + len(self.free))
        edits, row_of = np.zeros(len(self.unsent), JOINT), registry_of(self.world).table.row_of
        idle: dict[int, None] = {}
        for edit, index in zip(edits, self.unsent, strict=True):
            if index not in self.listings:
                continue
            if not self._is_placed(index):  # it lies idle, and is offered again at each step
                idle[index] = None
                continue
            joint = self.component(index)
            joint._check_limits()
            anchor_a, anchor_b, axis, angle = joint._placement
            bodies = [slots[row_of[body]] for body in joint._bodies()]
            fields = {name: getattr(joint, name, _DEFAULTS.get(name, 0)) for name in _SAME_NAME}
            fields |= {
                "kind": joint._kind,
                "body_a": bodies[0] if len(bodies) == 2 else 0,
                "body_b": bodies[-1],
                "anchor_a": complex(*anchor_a),
                "anchor_b": complex(*anchor_b),
                "axis": complex(*axis),
                "reference_angle": angle,
                "motor_limit": getattr(joint, "max_torque", getattr(joint, "max_force", 0)),
            }
            for name, value in (fields | joint._settings(self.world)).items():
                edit[name] = value
        indices, self.unsent = np.array(list(self.unsent), np.int64), idle
        return edits, indices

    @guarded
    def carried(self, row: int, kind: type, name: str) -> Any:
        """The last step's `force` or `torque` on the joint's second body."""
        self.read()
        index, joints = self.index_of[row, kind], self._pools.space.joints
        known = index < len(joints) and joints[index]["kind"]
        return joints[index][name] if known else 0.0

    @guarded
    def force_on(self, entity: int) -> Vec2:
        self.read()
        total = 0j
        for index in self.holding.get(entity, ()):
            _, row, kind, bodies = self.listings[index]
            if bodies[-1] == entity:
                total += complex(self.carried(row, kind, "force"))
            else:
                total -= complex(self.carried(row, kind, "force_a"))
        return as_vector(total)
