"""Turns the kernels' reports about pieces into handlers' calls about entities."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from .audience import Audience
from .contact import Contact, as_vector
from .handlers import BreakHandler, CollisionHandler, Components

if TYPE_CHECKING:
    from .front import RigidWorld


@dataclass
class Touch:
    """Two entities that touch, in `count` pairs of pieces."""

    components: dict[int, Components]
    count: int = 0
    begun: list[tuple[int, int, int]] = field(default_factory=list)
    """The handlers that are owed an end, each with its a and b."""

    def contact(self, a: int, b: int, point: complex, normal: complex, impulse: float) -> Contact:
        normal = normal if a < b else -normal
        return Contact(a, b, as_vector(point), as_vector(normal), impulse, self.components)


class Events:
    """The open touches, and the calls that are yet to be made."""

    def __init__(self, world: RigidWorld, audience: Audience) -> None:
        self._world, self._audience = world, audience
        self._touches: dict[tuple[int, int], Touch] = {}
        self._held_back: list[Any] = []
        self._calls: deque[tuple[Any, ...]] = deque()
        self._orphans: list[int] = []
        """Handlers of an entity that has gone. They stay until they have had their ends."""
        world._registry.on_despawn.append(self._note_orphans)

    def _note_orphans(self, entity: int, *_: object) -> None:
        self._orphans += self._audience.naming(entity)

    def joint_broke(self, entity: int, joint: object) -> None:
        first = self._world._first_in_play
        handlers = [handler for handler, _ in self._world.query(BreakHandler) if handler >= first]
        self._calls += [("break", handler, entity, joint) for handler in handlers]

    def take_in(self, reports: list[Any]) -> None:
        reports, self._held_back = self._held_back + reports, []
        living, touches = self._world._registry.context.entities, self._touches
        begins: dict[tuple[int, int], list[Any]] = {}
        ends: dict[tuple[int, int], Any] = {}
        first = self._world._first_in_play
        for report in reports:
            point, normal, impulse, time, a, b, began = report
            if a < first and b < first:  # pinning ends their touch, and resuming cancels that
                self._held_back.append(report)
                continue
            key, normal = ((a, b), normal) if a < b else ((b, a), -normal)
            if key not in touches:
                touches[key] = Touch({entity: living.get(entity, {}) for entity in key})
                begins[key] = [time, key, point, normal, 0.0]
            touches[key].count += 1 if began else -1
            if not began:
                ends[key] = (point, normal, 0.0)
            elif key in begins:
                begins[key][-1] += impulse
        for _, key, *details in sorted(begins.values()):
            for listener in self._audience.interested(touches[key].components):
                if listener[0] >= first:
                    self._calls.append(("begin", touches[key], listener, details))
        for key in sorted(ends):
            if not touches[key].count:
                self._calls.append(("end", touches.pop(key), ends[key]))

    def dispatch(self) -> None:
        """Make the calls. If a handler raises, the rest wait for the next step."""
        world, engine = self._world, self._world._engine
        if self._held_back:
            self.take_in([])
        while self._calls or (self._touches and engine.edited):
            while self._calls:
                self._call_next()
            if not engine.edited:
                break
            # What handlers have despawned ends now. A reshaped body may yet touch again.
            engine.flush()
            reports, self._held_back = self._held_back + engine.take_reports(), []
            lasting = [world.exists(a) and world.exists(b) for *_, a, b, _ in reports]
            self.take_in(
                [report for report, lasts in zip(reports, lasting, strict=True) if not lasts]
            )
            self._held_back += [
                report for report, lasts in zip(reports, lasting, strict=True) if lasts
            ]
        if self._orphans:
            orphans, first = self._orphans, world._first_in_play
            self._orphans = [handler for handler in orphans if handler < first]
            for handler in orphans:
                if handler >= first:
                    world.despawn(handler)

    def _call_next(self) -> None:
        world = self._world
        living = world._table.row_of
        match self._calls.popleft():
            case ("begin", touch, (handler, a, b), details):
                if handler in living and a in living and b in living:
                    touch.begun.append((handler, a, b))
                    if begin := world.get(handler, CollisionHandler).begin:
                        begin(world, a, b, touch.contact(a, b, *details))
            case ("end", touch, details) as call if touch.begun:
                self._calls.appendleft(call)
                handler, a, b = touch.begun.pop(0)
                if handler in living and (end := world.get(handler, CollisionHandler).end):
                    end(world, a, b, touch.contact(a, b, *details))
            case ("break", handler, entity, joint) if handler in living:
                world.get(handler, BreakHandler).function(world, entity, joint)
