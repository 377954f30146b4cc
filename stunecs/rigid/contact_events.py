"""Turns the kernels' reports about pieces into handlers' calls about entities."""

from __future__ import annotations

import math
from bisect import insort
from collections import deque
from dataclasses import dataclass
from itertools import compress
from typing import TYPE_CHECKING, Any, TypeAlias

from ..ecs.resources import registry_of
from ..ecs.scope import first_in_play
from .collision_listeners import BreakHandler, CollisionHandler, Components
from .contact import Contact, fixture_in
from .records import BEGAN, ENDED, FIXTURES
from .shapes import Fixture

if TYPE_CHECKING:
    from .engine import Engine

_GONE: Components = {}

Pair: TypeAlias = tuple[int, int, int]
"""Two entities, the older first, and the numbers of their fixtures in one."""
Report: TypeAlias = tuple[Any, ...]
"""The fields of an `Event`, with each vector as two numbers."""


@dataclass
class Touch:
    """Two entities whose parting some handler is to hear of."""

    components: dict[int, Components]
    begun: list[tuple[int, int, int]]
    """The handlers that are owed an end, each with its a and b."""
    fixtures: dict[int, Fixture | None] | None = None
    """By entity, if either touches with one."""


def ended(pair: Pair, x: float = 0.0, y: float = 0.0, nx: float = 0.0, ny: float = 0.0) -> Report:
    return math.inf, *pair, x, y, nx, ny, 0.0, 0.0, 0.0, 0, ENDED


def _name_fixtures(contact: Contact, touch: Touch | bool, numbers: int) -> None:
    of_a, of_b = divmod(numbers, FIXTURES)[:: 1 if contact.a < contact.b else -1]
    contact.fixture_a = fixture_in(contact._of_a, of_a)
    contact.fixture_b = fixture_in(contact._of_b, of_b)
    if isinstance(touch, Touch):
        touch.fixtures = {contact.a: contact.fixture_a, contact.b: contact.fixture_b}


class Events:
    """The open touches, and the calls that are yet to be made."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._listeners, self._edited_bodies = engine, engine.listeners, engine.edited
        self._world = world = engine.world
        self._registry = registry_of(world)
        self.touching: dict[Pair, int] = {}
        """How many pairs of their pieces touch."""
        self.owed: dict[Pair, Touch] = {}
        self.held_back: list[Report] = []
        self._calls: deque[tuple[Any, ...]] = deque()
        self.orphans: list[int] = []
        """Handlers of an entity that has gone. They stay until they have had their ends."""
        self._registry.on_despawn.append(self._note_orphans)

    def _note_orphans(self, entity: int, *_: object) -> None:
        self.orphans += self._listeners.forget(entity)

    def joint_broke(self, entity: int, joint: Any) -> None:
        first, point = first_in_play(self._world), joint._breaking_point(self._world)
        handlers = [handler for handler, _ in self._world.query(BreakHandler) if handler >= first]
        self._calls += [("break", handler, entity, joint, point) for handler in handlers]

    def take_in(self, reports: list[Report]) -> None:
        """Queue the begins in order of time, and then the ends."""
        if self.held_back:
            reports, self.held_back = self.held_back + reports, []
        # Ends have an infinite time. So one that a begin makes good never brings a count to 0.
        reports.sort()
        touching, owed, calls = self.touching, self.owed, self._calls
        living, first = self._registry.context.entities, first_in_play(self._world)
        interested = self._listeners.interested
        begun: dict[Pair, list[Any]] = {}  # their bounces, and then the contacts made
        for report in reports:
            _, a, b, fixtures, x, y, nx, ny, impulse, friction, speed, hits, kind = report
            pair = a, b, fixtures
            if b < first:  # pinning ends their touch, and resuming cancels that
                self.held_back.append(report)
            elif kind == ENDED:
                if (count := touching.pop(pair, 0)) > 1:
                    touching[pair] = count - 1
                elif owed and pair in owed:
                    calls.append(("end", owed.pop(pair), x, y, nx, ny))
            elif (is_open := pair in touching) and (pair in begun or not hits):
                touching[pair] += kind == BEGAN
                if made := begun.get(pair):  # a begin stands for all their pieces
                    made[0] += hits
                    for contact in made[1:]:
                        contact.impulse, contact.hits = contact.impulse + impulse, made[0] or 1
                        contact.friction_impulse += friction
            else:
                if is_open and pair in owed:  # a bounce ends the touch before it
                    calls.append(("end", owed.pop(pair), x, y, nx, ny))
                made = begun[pair] = [hits]
                of_a, of_b = living.get(a, _GONE), living.get(b, _GONE)
                for handler, swapped, begin, has_end in interested(a, b):
                    if handler < first:
                        continue
                    hits = hits or 1
                    if swapped:
                        contact = Contact(b, a, impulse, hits, x, y, -nx, -ny, of_b, of_a, speed)
                    else:
                        contact = Contact(a, b, impulse, hits, x, y, nx, ny, of_a, of_b, speed)
                    contact.friction_impulse = friction
                    touch = has_end and owed.setdefault(pair, Touch({a: of_a, b: of_b}, []))
                    if fixtures:
                        _name_fixtures(contact, touch, fixtures)
                    made.append(contact)
                    calls.append(("begin", handler, begin, contact, touch))
                if kind == BEGAN:
                    touching[pair] = touching.get(pair, 0) + 1
                elif not is_open and pair in owed:  # its end takes its turn among the others
                    touching[pair] = 1
                    insort(reports, ended(pair, x, y, nx, ny))

    def dispatch(self) -> None:
        """Make the calls. If a handler raises, the rest wait for the next step."""
        world = self._world
        if self.held_back:
            self.take_in([])
        while self._calls or (self.touching and self._edited_bodies):
            self._make_calls()
            if not self._edited_bodies:
                break
            self._take_in_despawns()
        if self.orphans:
            orphans, first = self.orphans, first_in_play(world)
            self.orphans = [handler for handler in orphans if handler < first]
            for handler in orphans:
                if handler >= first:
                    world.despawn(handler)

    def _take_in_despawns(self) -> None:
        """What handlers have despawned ends now. A reshaped body may yet touch again."""
        world, engine = self._world, self._engine
        engine.flush()
        reports, self.held_back = self.held_back + engine.hand_over()[0], []
        lasting = [world.exists(a) and world.exists(b) for _, a, b, *_ in reports]
        self.take_in([report for report, lasts in zip(reports, lasting, strict=True) if not lasts])
        self.held_back += compress(reports, lasting)

    def _make_calls(self) -> None:
        world, calls = self._world, self._calls
        # Asking esper itself saves catching up after each handler. Ids can come again, after
        # `clear_database`, so an entity is known by its dictionary of components.
        living, dead = self._registry.context.entities, self._registry.context.dead
        while calls:
            call = calls.popleft()
            if call[0] == "begin":
                _, handler, begin, contact, owing = call
                a, b = contact.a, contact.b
                if dead and not dead.isdisjoint((handler, a, b)):
                    continue
                if (
                    handler in living
                    and living.get(a) is contact._of_a
                    and living.get(b) is contact._of_b
                ):
                    if owing:
                        owing.begun.append((handler, a, b))
                    if begin:
                        begin(world, a, b, contact)
            elif call[0] == "end":
                _, touch, x, y, nx, ny = call
                if not touch.begun:
                    continue
                calls.appendleft(call)
                handler, a, b = touch.begun.pop(0)
                if world.exists(handler) and (end := world.get(handler, CollisionHandler).end):
                    normal, of = (nx, ny) if a < b else (-nx, -ny), touch.components
                    contact = Contact(a, b, 0.0, 0, x, y, *normal, of[a], of[b])
                    if touch.fixtures:
                        contact.fixture_a, contact.fixture_b = touch.fixtures[a], touch.fixtures[b]
                    end(world, a, b, contact)
            else:
                _, handler, entity, joint, point = call
                if world.exists(handler):
                    world.get(handler, BreakHandler).function(world, entity, joint, point)
        self._registry.sync()
