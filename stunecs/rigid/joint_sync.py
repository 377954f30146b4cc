"""Keeps the solver's joint records in step with the joint components."""

from __future__ import annotations

import math
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..dynamics.components import Mass, Position
from ..dynamics.motion import Motion
from ..ecs.component import fields_of
from ..ecs.fields import Array
from ..ecs.interrupts import guarded
from ..ecs.resources import registry_of
from ..ecs.slips import warn
from ..ecs.store import Store, Watch
from .collider import Collider
from .joints import Joint
from .pools import Pools
from .records import Joint as JointRecord

if TYPE_CHECKING:
    from ..world import World

JOINT, _JOINT = JointRecord.dtype, JointRecord.struct()
_PARTS = [name for name in JOINT.names for _ in range(1 + (JOINT[name].kind == "c"))]
_AT = {name: _PARTS.index(name) for name in JOINT.names}
"""Where each field begins among a record's numbers."""
_UNLIMITED = {"lower": -math.inf, "upper": math.inf, "break_torque": math.inf}
_BLANK: list[Any] = [*map(_UNLIMITED.get, _PARTS, _JOINT.unpack(bytes(_JOINT.size)))]
"""Each zero has its field's type, which packs twice as fast."""
_POINT_GYRATION = 1e-4
_new = tuple.__new__  # half the cost of calling a NamedTuple
_SAME_NAME = [
    "stiffness",
    "damping",
    "motor_speed",
    "break_force",
    "break_torque",
    "collide",
    "lower",
    "upper",
]


_ANCHOR_A, _ANCHOR_B, _AXIS = (slice(_AT[n], _AT[n] + 2) for n in ("anchor_a", "anchor_b", "axis"))
_LOWER, _UPPER, _ANGLE, _KIND, _A, _B = (
    _AT[name] for name in ("lower", "upper", "reference_angle", "kind", "body_a", "body_b")
)


@cache
def _sources(kind: type) -> list[tuple[int, int]]:
    """The places in a record that a kind's fields fill as they are, and those fields' indices."""
    names = {name: name for name in _SAME_NAME} | dict.fromkeys(
        ("max_torque", "max_force"), "motor_limit"
    )
    return [
        (_AT[names[f.name]], index) for index, f in enumerate(fields_of(kind)) if f.name in names
    ]


class Listing(NamedTuple):
    entity: int
    row: int
    kind: type[Joint]
    bodies: tuple[int, ...]


class JointSync:
    """Which joint has which index, and which joints hold each body."""

    def __init__(self, world: World, pools: Pools, edited_bodies: Watch, shaped: Watch) -> None:
        self.world, self._pools, self._edited_bodies = world, pools, edited_bodies
        self._table, self._shaped = registry_of(world).table, shaped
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
        self._table.store(kind).watch(self.watch, writes=True)

    def component(self, index: int) -> Any:
        _, row, kind, _ = self.listings[index]
        return self._table.stores[kind].objects[row]

    def read(self) -> None:
        """Take in the components' changes."""
        if not self.watch:
            return
        rows, new, entities = self.watch.rows(), [], self._table.entity_cell
        self.watch.forget()
        kinds = [(kind, self._table.stores[kind].objects) for kind in self.kinds]
        for row in rows:
            for kind, joints in kinds:
                joint, index = joints[row], self.index_of.get((row, kind))
                listing = joint and _new(Listing, (entities[row], row, kind, joint._bodies()))
                if index and self.listings[index] == listing:
                    self.unsent[index] = None
                    continue
                if index:
                    self._unlist(index)
                if listing:
                    self.enlist(listing)
                    new.append(listing)
        for listing in new:
            self._warn_if_useless(listing)

    def enlist(self, listing: Listing) -> None:
        _, row, kind, bodies = listing
        index = self.free.pop() if self.free else len(self.listings) + 1
        self.listings[index], self.unsent[index], self.index_of[row, kind] = listing, None, index
        for body in bodies:
            own = self.holding.setdefault(body, {})
            self._note_change(body, is_first_or_last=not own)
            own[index] = None

    def _unlist(self, index: int) -> None:
        listing, self.unsent[index] = self.listings.pop(index), None
        del self.index_of[listing.row, listing.kind]
        self.free.append(index)
        for body in listing.bodies:
            del self.holding[body][index]
            if not self.holding[body]:
                del self.holding[body]
            self._note_change(body, is_first_or_last=body not in self.holding)

    def _note_change(self, body: int, is_first_or_last: bool) -> None:
        """It has gained or lost a joint. Without a collider, its joints decide its inertia."""
        if (row := self._table.row_of.get(body)) is None:
            return
        if is_first_or_last:
            self._edited_bodies.add(row)
        if self._table.stores[Collider].objects[row] is None:
            self._shaped.add(row)

    def _warn_if_useless(self, listing: Listing) -> None:
        """Asked when the solver first sees the joint, so a game may finish its bodies first."""
        row_of, masses = self._table.row_of, self._table.stores[Mass].objects
        for body in listing.bodies:
            # One that has gone takes the joint along, and a joint on a child pulls its parent.
            if (row := row_of.get(body)) is None or masses[row] is not None:
                return
            if (hierarchy := Motion.of(self.world).hierarchy) and row in hierarchy.lineage()[0]:
                return
        held = " or ".join(f"entity {body}" for body in listing.bodies)
        warn(
            f"this {listing.kind.__name__} moves nothing, since a body without Mass is a fixed "
            f"point; give {held} a Mass, as in Mass(1)"
        )

    def gyration_of(self, body: int) -> float:
        """A point mass gets a trace of inertia, so that its joints can turn it."""
        joints = filter(None, map(self.component, self.holding.get(body, ())))
        lever = max((j._lever(self.world, body) for j in joints if j._holds_turn), default=0.0)
        return _POINT_GYRATION * lever * lever

    def _release(self, entity: int, row: int, components: object) -> None:
        if self.watch:
            self.read()
        if entity in self.holding:
            for index in list(self.holding[entity]):
                if index in self.listings:
                    self.remove(index)
            self.read()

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
        table, edits, blank = self._table, [], bytes(JOINT.itemsize)
        placed, slot = table.stores[Position].present_cell, slots.data
        idle: dict[int, None] = {}
        for index in self.unsent:
            if index not in self.listings:
                edits.append(blank)
                continue
            _, row, kind, bodies = self.listings[index]
            a, b = table.row_of[bodies[0]], table.row_of[bodies[-1]]
            if placed[a] and placed[b]:
                edits.append(self._record(table.stores[kind], row, slot[a] * (a != b), slot[b]))
            else:  # it lies idle, and is offered again at each step
                idle[index] = None
                edits.append(blank)
        indices, self.unsent = np.fromiter(self.unsent, np.int64, len(edits)), idle
        return np.frombuffer(bytearray().join(edits), JOINT), indices

    def _record(self, store: Store, row: int, a: int, b: int) -> bytes:
        joint, cells, values = store.objects[row], store.cells, [*_BLANK]
        for place, index in _sources(store.kind):
            values[place] = cells[index][row]
        if not values[_LOWER] < values[_UPPER]:
            joint._check_limits()
        values[_ANCHOR_A], values[_ANCHOR_B], values[_AXIS], values[_ANGLE] = joint._placement
        values[_KIND], values[_A], values[_B] = joint._kind, a, b
        for name, value in joint._settings(self.world).items():
            parts = (value.real, value.imag) if type(value) is complex else (value,)
            values[_AT[name] : _AT[name] + len(parts)] = parts
        return _JOINT.pack(*values)

    @guarded
    def carried(self, row: int, kind: type, name: str) -> Any:
        """The last step's `force` or `torque` on the joint's second body."""
        self.read()
        index, joints = self.index_of[row, kind], self._pools.space.joints
        known = index < len(joints) and joints[index]["kind"]
        return joints[index][name] if known else 0.0
