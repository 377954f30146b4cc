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
from ...ecs.vector import Vec2
from ..fields import Size, lanes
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


@saved_as("particles", fields={"time": non_negative, "serial": partial(whole, low=0)})
class Particles(InternalResource):
    """A world's particles, as one array for each step that made some."""

    scope = "scene"

    def __init__(self, world: World) -> None:
        self.time = 0.0
        self.serial = 0
        """Seeds the next batch, so that particles leave the game's own random numbers alone."""
        self.batches: list[tuple[float, Array]] = []
        """When the last of each batch dies, and its records."""

    def add(self, records: Array) -> None:
        self.serial += 1
        records.setflags(write=False)  # so that snapshots can share them
        self.batches.append((self.time + float(records["life"].max()), records))
        excess = sum(len(batch) for _, batch in self.batches) - MAX_PARTICLES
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
        rows = rows_in_play(world, Emitter)
        rate, burst = lanes(table, Emitter, "rate")[0, rows], lanes(table, Emitter, "burst")[0]
        flow = np.floor(rate * particles.time + 1e-6) - np.floor(rate * before + 1e-6)
        counts = np.minimum(flow, MAX_PARTICLES).astype(np.int64) + burst[rows]
        burst[rows] = 0
        if Hidden in table.stores and counts.any():
            counts *= shown_rows(world)[rows]
        if total := int(counts.sum()):
            counts = counts * min(total, MAX_PARTICLES) // total
        if counts.any():
            particles.add(_births(world, rows[counts > 0], counts[counts > 0], dt))
        for entity in table.entities[rows[lanes(table, Emitter, "once")[0, rows]]].tolist():
            world.despawn(entity)


def _births(world: World, emitters: Array, counts: Array, dt: float) -> Array:
    table, particles = table_of(world), Particles.of(world)
    rows = np.repeat(emitters, counts)

    def field(name: str, lane: int = 0) -> Array:
        values: Array = lanes(table, Emitter, name)[lane, rows]
        return values

    # Not NumPy's generators, since importing those would stall the frame of the first particle.
    bits = np.frombuffer(Random(particles.serial).randbytes(10 * len(rows)), "<u2")
    turn, age, *shortfall = bits.reshape(5, -1) / 2**16
    speed, life, size = 1 - field("variety") * np.array(shortfall)
    x, y, angle = table[POSE][:, rows]
    carried = table[VELOCITY][0, rows] + 1j * table[VELOCITY][1, rows]
    heading = angle + field("direction") + (turn - 0.5) * field("spread")
    # Births are spread over the step, so a fast emitter leaves a line rather than clumps.
    age *= dt
    place = x + 1j * y + (field("offset") + 1j * field("offset", 1)) * np.exp(1j * angle)
    velocity = field("speed") * speed * np.exp(1j * heading) + field("inherit") * carried

    records = np.empty(len(rows), PARTICLE)
    records["born"] = particles.time - age
    records["place"] = (place - carried * age).view(float).reshape(-1, 2)
    records["velocity"] = velocity.view(float).reshape(-1, 2)
    records["acceleration"] = np.outer(field("gravity"), world.gravity)
    records["radius"] = (size * (field("radius"), field("end_radius"))).T
    records["life"] = field("life") * life
    for name in ("drag", "z", "glow"):
        records[name] = field(name)
    starts, ends = (lanes(table, Emitter, name)[0, emitters] for name in ("color", "end_color"))
    colors = [(start, end or (*start[:3], 0)) for start, end in zip(starts, ends, strict=True)]
    records["colors"] = np.repeat(colors, counts, axis=0)
    return records
