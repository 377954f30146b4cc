"""All of a world's arrays, as the kernels are given them."""

from functools import cached_property
from typing import Annotated

import numpy as np

from ...dynamics.columns import (
    ACCELERATION,
    CHANGE,
    DEVIATION,
    DRAG,
    FREE,
    GRAVITATIONAL_MASS,
    INVERSE,
    START_POSE,
    START_VELOCITY,
)
from ...dynamics.components import POSE, VELOCITY
from ...ecs.fields import Array, Column
from ...native.bundle import Bundle
from .bodies import Body, Forcing, Joint, RowMemory
from .collision import Corner, Event, Link, ManifoldPoint, Material, Meeting, Node, Pair, Piece
from .layout import Pool, Record, Stored
from .queries import Finding, Foothold, Probe, Walker
from .solver import (
    Appointment,
    Arc,
    Batch,
    Block,
    Colour,
    Constraint,
    Island,
    JointFrame,
    Mark,
    Member,
    Row,
    State,
    WideState,
)

FORCED, DRAGGED = 1, 2
"""A step has forces besides gravity; some of them give damping or turning."""
DONE, NEEDS_PYTHON, NEEDS_ROOM, NEEDS_FORCES = range(4)
PAIRING, STARTING, PLANNING, FOLLOWING, RESPONDING = range(1, 6)
"""The stages at which a step can stop for more room."""

_Bodies = Annotated[int, Stored("i8", "bodies_used")]
_Pieces = Annotated[int, Stored("i8", "pieces_used")]
_Nodes = Annotated[int, Stored("i8", "nodes_used")]
_Pairs = Annotated[int, Stored("i8", "pairs_used")]
_Zero = Annotated[int, Stored("i8", 0)]


class Header(Record):
    """The step's settings, and the counts of what the pools hold."""

    gravity: complex
    dt: float
    lag: float
    """A free body's stored velocity is its true one of `lag * dt` earlier."""
    now: float
    """The time that the step has reached."""
    accuracy: float
    """The least share of the substeps that it wanted which any island was given."""
    friction_heat: float
    """With the next two, the joules since the energy account last took them."""
    impact_heat: float
    kinematic_work: float
    order: Annotated[int, Stored("i8", 5)]
    """The integrator's."""
    step: int
    stage: _Zero
    """How far a step that ran out of room had got."""
    seeded: int
    """The movers that have had their first substep."""
    searches: int
    root: _Nodes
    movers: _Bodies
    requeries: _Pieces
    replans: _Zero
    events: _Pairs
    impacts: int
    carried: int
    churn: int
    """The pairs made and destroyed since they were last sorted."""
    disorder: int
    batches_wanted: int
    blocks_wanted: int
    bodies_used: int
    """With the next five, the high-water mark of a pool."""
    pieces_used: int
    nodes_used: int
    pairs_used: int
    joints_used: int
    forcing_used: _Bodies
    free_body: _Bodies
    """With the next three, the start of a pool's free list."""
    free_piece: _Pieces
    free_node: _Nodes
    free_pair: _Pairs
    live_bodies: _Bodies
    live_pieces: _Pieces
    live_pairs: _Pairs
    broken_joints: int
    runaway: _Zero
    """An entity whose motion is no longer finite."""
    may_sleep: bool
    spinning: bool
    any_lone: bool
    """Whether any body that is awake is `lone`."""
    reheard: bool
    """Whether the collision handlers have changed."""
    forced: bool
    dragged: bool
    bounced: bool
    accounting: bool
    """Whether an energy account wants this step's work and heat."""


class Space(Bundle):
    """One world's arrays. The kernels allocate nothing: `Pools` grows these."""

    header: Pool[Header]
    bodies: Pool[Body]
    forcing: Pool[Forcing]
    movers: Array
    corners: Pool[Corner]
    pieces: Pool[Piece]
    materials: Pool[Material]
    nodes: Pool[Node]
    pairs: Pool[Pair]
    links: Pool[Link]
    firsts: Pool[ManifoldPoint]
    seconds: Pool[ManifoldPoint]
    meetings: Pool[Meeting]
    joints: Pool[Joint]
    row_memory: Pool[RowMemory]
    requeries: Array
    events: Pool[Event]
    probe: Pool[Probe]
    # What follows does not outlast a step.
    island: Pool[Island]
    members: Pool[Member]
    states: Pool[State]
    corrections: Pool[State]
    """A second set of states, for solving something other than the velocities."""
    unknowns: Pool[State]
    """A third, for the direct solve."""
    wide_states: Pool[WideState]
    wide_corrections: Pool[WideState]
    """With `wide_states`, what wide lanes use in place of the first two sets."""
    arcs: Pool[Arc]
    contacts: Pool[Constraint]
    couplings: Pool[Constraint]
    """The island's joints."""
    colours: Pool[Colour]
    batches: Pool[Batch]
    frames: Pool[JointFrame]
    rows: Pool[Row]
    ahead: Pool[Row]
    """The same rows, measured where the substep would end."""
    marks: Pool[Mark]
    blocks: Pool[Block]
    impact_queue: Pool[Appointment]
    island_queue: Pool[Appointment]
    replans: Array
    stack: Array
    findings: Pool[Finding]
    walker: Pool[Walker]
    footholds: Pool[Foothold]

    @cached_property
    def event_bytes(self) -> memoryview:
        data: memoryview = self.events.view(np.uint8).data
        return data


SLOT = Column("rigid body", dtype=int)
"""The index of the row's body record, or 0."""

COLUMNS = (
    *(POSE, VELOCITY, ACCELERATION, START_POSE, START_VELOCITY),
    *(INVERSE, GRAVITATIONAL_MASS, FREE, SLOT),
)
FORCE_COLUMNS = (DRAG, CHANGE, DEVIATION)
"""Only worlds with forces besides gravity have these."""


class Columns(Bundle):
    """The table's columns that a step reads and corrects."""

    pose: Array
    velocity: Array
    acceleration: Array
    start_pose: Array
    start_velocity: Array
    inverse: Array
    gravitational_mass: Array
    free: Array
    slot: Array
    drag: Array
    change: Array
    deviation: Array
