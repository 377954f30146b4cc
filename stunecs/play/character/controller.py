"""Runs the character controller's kernel just before the physics, and just after it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ...dynamics.columns import GRAVITATIONAL_MASS
from ...dynamics.components import (
    FORCE,
    MASS,
    POSE,
    VELOCITY,
    Force,
    Mass,
    Position,
    Static,
    Velocity,
)
from ...dynamics.integrators import VELOCITY_LAG
from ...ecs.component import fields_of
from ...ecs.declarations import listed_as, world_processor
from ...ecs.errors import SimulationError
from ...ecs.fields import Array, Column
from ...ecs.interrupts import guarded
from ...ecs.processor import TickingProcessor
from ...ecs.resources import table_of
from ...ecs.scope import rows_in_play
from ...ecs.table import Table
from ...rigid.collider import Collider
from ...rigid.engine import Engine
from ...rigid.pools import kernels
from ...rigid.records import HELD_UP, SHIFTED, SLOT, Characters
from ...rigid.records.queries import HAS_ROOM
from .component import Character
from .crouching import crouch, room_needed, stand_up

if TYPE_CHECKING:
    from ...world import World

_CHANGES = Column("character's changes", dtype=int)
_STANDING = Column("character's standing corners", lanes=2, dtype=int)


@listed_as("SteerCharacters")
@world_processor(joins_with=Character, acts_on=Character)
class SteerCharacters(TickingProcessor):
    """Turns each `Character`'s `move` and `jump` into a velocity."""

    def tick(self, world: World, dt: float) -> None:
        _move(world, dt, True)


@listed_as("SettleCharacters")
@world_processor(joins_with=Character, acts_on=Character)
class SettleCharacters(TickingProcessor):
    """Finds each `Character`'s ground, wall and ceiling, and keeps it down over crests."""

    def tick(self, world: World, dt: float) -> None:
        _move(world, dt, False)


def _move(world: World, dt: float, steering: bool) -> None:
    table, rows = table_of(world), rows_in_play(world, Character, Position, Mass, Velocity)
    colliders, is_static = table.store(Collider).objects, table.store(Static).present
    characters, rising = table.store(Character).objects, []
    for row in rows.tolist():
        if (collider := colliders[row]) is None:
            raise SimulationError(
                f"entity {table.entities[row]} is a Character with no shape; "
                "give it one, such as Collider(Capsule(0.6, 1.8))"
            )
        if collider.friction and not is_static[row]:
            collider.friction = 0.0
        if steering and (character := characters[row]).crouch != character.crouching:
            if character.crouch:
                crouch(character, collider, int(table.entities[row]))
            elif not is_static[row]:
                rising.append(row)
    if len(rows := rows[~is_static[rows]]):
        _run_kernel(Engine.of(world), rows.astype(np.int64), dt, steering, rising)


def _columns(table: Table) -> Characters:
    fields = {field.name.lstrip("_"): field.column for field in fields_of(Character)}
    own = [fields[name] for name in Characters.__annotations__ if name in fields]
    columns = (*own, POSE, VELOCITY, FORCE, MASS, GRAVITATIONAL_MASS, SLOT, _STANDING, _CHANGES)
    return Characters(*(table[c] if c.lanes > 1 else table[c][0] for c in columns))


@guarded
def _run_kernel(engine: Engine, rows: Array, dt: float, steering: bool, rising: list[int]) -> None:
    """`rising` are the rows that want to stand up."""
    point, motion, table = engine.prepare_query(None).first_corner, engine.motion, engine.table
    settings = complex(*motion.gravity), dt, VELOCITY_LAG[motion.integrator], steering
    columns = table.view(_columns)
    characters, colliders = table.stores[Character].objects, table.stores[Collider].objects
    for row in rising:
        entry = engine.shapes.entry(room_needed(characters[row], colliders[row]))
        columns.standing[:, row] = entry.first_corner, entry.last_corner
    changes = kernels().move_characters(engine.pools.space, columns, rows, point, *settings)
    for row in rising:
        columns.standing[:, row] = 0
        if columns.changes[row] & HAS_ROOM:
            stand_up(characters[row], colliders[row])
    if not changes:
        return
    for kind, change in ((Force, HELD_UP), (Position, SHIFTED)):
        changed = rows[columns.changes[rows] & change != 0].tolist()
        for watch in table.stores[kind].write_watches:
            if watch is not motion.placed:  # so that the picture glides there
                watch.update(changed)
