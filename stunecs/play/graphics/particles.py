"""Particles. Each is a record of its birth, from which drawing works out the rest.

They are not entities and touch nothing, so a step does no work for those in flight.
"""

from __future__ import annotations

import math
from dataclasses import KW_ONLY
from functools import partial
from random import Random
from typing import TYPE_CHECKING, Annotated

import numpy as np

from ...dynamics.components import POSE, VELOCITY, Position
from ...ecs.checks import Range, fraction, non_negative, positive, whole
from ...ecs.component import Component
from ...ecs.declarations import listed_as, saved_as, world_processor
from ...ecs.fields import Array
from ...ecs.processor import TickingProcessor
from ...ecs.required_components import bring
from ...ecs.resources import InternalResource, table_of
from ...ecs.scope import rows_in_play
from ...ecs.slips import warn_of_degrees
from ...ecs.table import Table
from ...ecs.vector import Vec2
from ...native.bundle import Bundle
from ..fields import Size, lanes
from ..poses import kernels
from .colors import WHITE, Color, OptionalColor
from .looks import Hidden, shown_rows

if TYPE_CHECKING:
    from ...world import World

MAX_PARTICLES = 1_000_000
_rate = Range(0.0, MAX_PARTICLES, f"between 0 and {MAX_PARTICLES:,}")

PARTICLE = np.dtype(
    [
        ("born", float),
        ("place", float, 2),
        *((name, np.float32, 2) for name in ("velocity", "acceleration", "radius")),
        *((name, np.float32) for name in ("life", "drag", "z")),
        ("colors", np.uint8, (2, 4)),
        ("glow", bool),
    ]
)


@saved_as("Emitter")
class Emitter(Component):
    """Sends out particles, which are not entities and touch nothing."""

    rate: Annotated[float, _rate] = 0.0
    """Particles a second."""
    _: KW_ONLY
    burst: Annotated[int, partial(whole, low=0, high=MAX_PARTICLES)] = 0
    """How many more to send out in the next step."""
    life: Annotated[float, positive] = 1.0
    """In seconds."""
    speed: float = 3.0
    """In m/s."""
    direction: float = math.pi / 2
    """In radians, in the entity's frame."""
    spread: Size = math.tau
    """The full angle about `direction` within which they fly."""
    radius: Size = 0.08
    """In metres, at first. It goes to `end_radius` over their life."""
    end_radius: Size = 0.0
    color: Color = WHITE
    """At first. It goes to `end_color`, or with None they fade out."""
    end_color: OptionalColor = None
    variety: Annotated[float, fraction] = 0.5
    """The share of speed, life and size that each may lack."""
    offset: Vec2 = Vec2()
    """Where they start, in metres in the entity's frame."""
    inherit: float = 0.0
    """The share of the entity's velocity that they add to their own."""
    gravity: float = 0.0
    """The share of the world's that they feel."""
    drag: Size = 0.0
    """A rate in 1/s."""
    glow: bool = False
    """Whether they add light."""
    z: float = 0.0
    """Higher is drawn in front."""
    once: bool = False
    """Whether the entity is despawned after its burst."""

    def _admit(self, world: World) -> None:
        warn_of_degrees(self, "direction", "spread")


bring(Position, along_with=[Emitter])


class Emitters(Bundle):
    """By row: the poses and velocities, and then fields of `Emitter`."""

    pose: Array
    velocity: Array
    offset: Array
    rate: Array
    burst: Array
    life: Array
    speed: Array
    direction: Array
    spread: Array
    radius: Array
    end_radius: Array
    variety: Array
    inherit: Array
    gravity: Array
    drag: Array
    glow: Array
    z: Array
    once: Array


def _emitters(table: Table) -> Emitters:
    offset, *numbers = (lanes(table, Emitter, name) for name in [*Emitters.__annotations__][2:])
    return Emitters(table[POSE], table[VELOCITY], offset, *(lane for (lane,) in numbers))


BLANK_EMITTERS = _emitters(Table(None))
"""Gives the compiler the types."""


@saved_as("particles", fields={"time": non_negative, "serial": partial(whole, low=0)})
class Particles(InternalResource):
    """A world's particles, as one batch for each step that made some."""

    scope = "scene"

    def __init__(self, world: World) -> None:
        self.time = 0.0
        self.serial = 0
        """Seeds the next batch, so that particles leave the game's own random numbers alone."""
        self.batches: list[tuple[float, bytes]] = []
        """When the last of each batch dies, and its records, as bytes that snapshots can share."""

    def records(self) -> Array:
        return np.frombuffer(b"".join([batch for _, batch in self.batches]), PARTICLE)

    def add(self, records: Array, longest_life: float) -> None:
        self.serial += 1
        self.batches.append((self.time + longest_life, records.tobytes()))
        excess = sum([len(batch) for _, batch in self.batches]) - MAX_PARTICLES * PARTICLE.itemsize
        while excess > 0:
            excess -= len(self.batches.pop(0)[1])


@listed_as("Emit")
@world_processor(joins_with=Emitter, acts_on=Emitter)
class Emit(TickingProcessor):
    """Makes the particles of every `Emitter`, and forgets those that have died."""

    def tick(self, world: World, dt: float) -> None:
        table, particles = table_of(world), Particles.of(world)
        before, particles.time = particles.time, particles.time + dt
        particles.batches = [batch for batch in particles.batches if batch[0] > before]
        if not len(rows := rows_in_play(world, Emitter)):
            return
        rows, counts = rows.astype(np.int64), np.empty(len(rows), np.int64)
        emitters = table.view(_emitters)
        total, any_once = kernels().count_births(emitters, rows, before, particles.time, counts)
        if total and (hidden := table.stores.get(Hidden)) and hidden.count:
            counts *= shown_rows(world)[rows]
            total = sum(counts.tolist())
        if total > MAX_PARTICLES:
            counts = counts * MAX_PARTICLES // total
        if total:
            (busy,) = counts.nonzero()
            _send_out(world, rows[busy], counts[busy], dt)
        if any_once:
            for entity in table.entities[rows[emitters.once[rows]]].tolist():
                world.despawn(entity)


def _send_out(world: World, rows: Array, counts: Array, dt: float) -> None:
    table, particles = table_of(world), Particles.of(world)
    records, colors = np.empty(sum(counts.tolist()), PARTICLE), bytearray()
    for emitter in map(table.store(Emitter).objects.__getitem__, rows.tolist()):
        colors.extend(emitter.color + (emitter.end_color or (*emitter.color[:3], 0)))
    # Not NumPy's generators, since importing those would stall the frame of the first particle.
    dice = np.frombuffer(Random(particles.serial).randbytes(10 * len(records)), "<u2")
    longest_life = kernels().make_particles(
        table.view(_emitters), rows, counts, np.frombuffer(colors, np.uint8), dice,
        particles.time, dt, complex(*world.gravity), records,
    )  # fmt: skip
    particles.add(records, longest_life)
