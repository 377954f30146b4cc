"""One world's dynamics: its settings, its clock, and what follows from the components."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..ecs.fields import Array, Column
from ..ecs.front import EntityWorld
from ..ecs.table import Rows, as_slice, gather
from ..ecs.vector import Vec2
from .components import (
    BODY,
    FORCE,
    INERTIA,
    MASS,
    POSE,
    Acceleration,
    AngularVelocity,
    FixedRotation,
    Force,
    IgnoreGravity,
    Inertia,
    Mass,
    Position,
    Rotation,
    Static,
    Torque,
    Velocity,
)
from .ledger import Ledger

INVERSE = Column("inverse mass", 3)
"""1 / mass twice, then 1 / inertia. Zero wherever a force has no effect."""
HEAVY = Column("gravitational mass")
"""The mass that gravity pulls on."""
FREE = Column("free", 3, bool)
"""The lanes in which velocity moves the row."""
MOVING = Column("moving", dtype=bool)
PINNED = Column("pinned", dtype=bool)
"""The row has a velocity that must not move it."""
GYRATION = Column("gyration")
"""The shape's moment of inertia per kilogram."""
CENTRE = Column("centre of mass", 2)
"""In the body's own frame."""
START_POSE = Column("start pose", 3)
START_VELOCITY = Column("start velocity", 3)
ACCELERATION = Column("acceleration", 3)
"""With the two above: where the last step began, and its mean acceleration."""

# Sweeping blank rows beats gathering the moving ones until about this share is left.
_DENSE_SHARE = 0.2
_SMALL_TABLE = 512


class Motion:
    """Shared by the built-in processors. Call `refresh` before reading the derived columns."""

    def __init__(self, world: EntityWorld) -> None:
        self.world = world
        self.table = table = world._table
        self.gravity = Vec2()
        self.integrator = "semi_implicit"
        self.time = 0.0
        self.steps = 0
        self._clock = (0.0, 0, 0.0)

        self.rows: Rows = slice(0, 0)
        """Covers every moving row. Others among them are blank or pinned."""
        self.lanes = 2
        """3 while anything spins."""
        self.any_pinned = False
        self.any_driven = False

        self.ledger = Ledger()
        """The forces of the step under way."""
        self.last_ledger = Ledger()
        self.shape_bodies: Callable[[], None] | None = None
        """Brings `GYRATION` and `CENTRE` up to date, once the world has shapes."""
        self.constrain: Callable[[float], None] | None = None
        """Solves this step's contacts, if that has not happened yet."""

        self.stale = table.watch(
            *(Position, Velocity, Force, Rotation, AngularVelocity, Acceleration),
            *(Static, IgnoreGravity, FixedRotation),
            writes=(Mass, Inertia),
        )
        self.placed = table.watch(Velocity, AngularVelocity, Static, writes=(Position, Rotation))
        """Rows that were put somewhere, or set moving, since the last integration."""
        self.pushed = table.watch(writes=(Force, Torque))
        """Rows that were given a force by hand since forces were last cleared."""

    def refresh(self) -> None:
        self.table.owner.sync()
        if self.shape_bodies:
            self.shape_bodies()
        if self.stale:
            self._derive(self.stale.take())

    def _derive(self, rows: Array) -> None:
        table = self.table

        def has(kind: type) -> Any:
            return table.stores[kind].present[rows]

        loose, slides, spins = ~has(Static), has(Velocity), has(AngularVelocity)
        moves, turns = loose & slides & has(Position), loose & spins & has(Rotation)
        mass = table[MASS][0][rows] * (moves & has(Force))
        inertia = np.where(has(Inertia), table[INERTIA][0][rows], mass * table[GYRATION][0][rows])
        inertia *= turns & (mass > 0) & ~has(FixedRotation)
        resistance = np.array([mass, mass, inertia])
        table[INVERSE][:, rows] = np.divide(1, resistance, out=resistance, where=resistance > 0)
        table[HEAVY][0][rows] = mass * ~has(IgnoreGravity)
        table[FREE][:, rows] = moves, moves, turns
        table[MOVING][0][rows] = moves | turns
        table[PINNED][0][rows] = (slides ^ moves) | (spins ^ turns) | (has(Acceleration) > moves)

        moving = table[MOVING][0][: table.size]
        dense = table.size <= _SMALL_TABLE or np.count_nonzero(moving) >= _DENSE_SHARE * table.size
        self.rows = slice(0, table.size) if dense else as_slice(np.flatnonzero(moving))
        self.lanes = 3 if table.stores[AngularVelocity].count else 2
        self.any_pinned = bool(table[PINNED][0][self.rows].any())
        self.any_driven = table.stores[Acceleration].count > 0

    def dynamic_rows(self, kinds: tuple[type, ...] = ()) -> Rows:
        """The rows that forces act on and that have all of `kinds`, ascending."""
        table = self.table

        def find() -> Rows:
            return as_slice(np.flatnonzero(table.mask(*BODY, *kinds) & ~table.mask(Static)))

        rows: Rows = table.cached("dynamic", (*BODY, Static, *kinds), find)
        return rows

    def tick(self, dt: float) -> None:
        # Multiplying a count keeps 360 steps of 1/60 at exactly 6 s, where summing drifts.
        since, count, length = self._clock
        if dt != length:
            since, count = self.time, 0
        self._clock = (since, count + 1, dt)
        self.time = since + (count + 1) * dt
        self.steps += 1
        self.placed.clear()

    def clear_forces(self) -> None:
        force = self.table[FORCE]
        force[: self.lanes, self.rows] = 0.0
        if self.pushed:
            swept = isinstance(self.rows, slice) and self.rows == slice(0, self.table.size)
            if not swept or self.table.stores[Torque].count:
                force[:, self.pushed.peek()] = 0.0
            self.pushed.clear()
        self.ledger = Ledger()

    def drawn_pose(self, rows: Rows, alpha: float) -> Array:
        """(3, n) poses at `alpha` of the way through the last step. Teleports do not smear."""
        self.refresh()
        table = self.table
        if self.placed:
            placed = self.placed.peek()
            table[START_POSE][:, placed] = table[POSE][:, placed]
        pose = gather(table[POSE], rows)
        travel = pose - gather(table[START_POSE], rows)
        travel *= gather(table[FREE], rows)
        travel *= alpha - 1.0
        travel += pose
        return travel

    def centre_of_mass(self, row: int) -> Vec2:
        self.refresh()
        x, y, angle = self.table[POSE][:, row].tolist()
        return Vec2(*self.table[CENTRE][:, row].tolist()).rotated(angle) + Vec2(x, y)
