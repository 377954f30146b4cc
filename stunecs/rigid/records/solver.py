"""The solver's working records. None of them outlasts a step."""

from typing import Annotated

from .layout import Index, IndexLanes, Lanes, Record, Stored, VectorLanes

NORMAL, LIMIT, RIGID, MOTOR, SPRING, FRICTION, ROLLING = range(7)
"""Kinds of row. The first two can only push, and the first three hold a position."""
COLOURS = 63

_Code = Annotated[int, Stored("i1")]


class Island(Record):
    """The bodies that are being solved together, and what connects them."""

    bodies: int
    """The count of `members`, which start at 1."""
    contacts: int
    joints: int
    batches: int
    """The joints' come first."""
    joint_batches: int
    rows: int
    blocks: int
    """Of its matrix, for a direct solve."""
    factoring: float
    """The products of blocks that factoring the matrix takes."""
    supports: int
    """Its constraints with something immovable."""
    mass: float
    weight: float
    """The sum of the sizes of the forces on its bodies."""
    size: float
    """That of its smallest body."""
    extent: float
    """Half its length."""
    restitution: float
    """In an impact: with `closing`, that of the pair that began it."""
    closing: float
    work: float
    pace: float
    """How many substeps to a step it needs."""
    slenderness: float
    """How many times as long as it is wide."""
    steps: int
    """The short steps into which a soft substep is cut."""
    exact: bool
    """Whether it is solved exactly, or else with soft constraints."""
    shared: bool
    """Whether it is many islands of one body each, which take their substep side by side."""
    factored: bool
    rebounds: bool
    """Whether it has contacts that bounce at the end of the substep."""
    jumped: bool
    """Whether the game has just switched a member's force."""
    lagging: bool
    """Whether a member's velocity has had its lag added."""


class Member(Record):
    """A body of the island. It has the index of its state."""

    first_velocity: complex
    """With `first_spin`, at the start of the substep."""
    acceleration: complex
    """With `spin_acceleration`, apart from damping and turning."""
    last_velocity: complex
    """With `last_spin`, before the last kick."""
    deflection: complex
    """What turning has added to its velocity in this kick."""
    offset: complex
    """With `spin_offset`, what takes its velocity to the one that is stored."""
    spin_offset: float
    first_spin: float
    spin_acceleration: float
    last_spin: float
    damping: float
    spin_damping: float
    turning: float
    inverse_mass: float
    inverse_inertia: float
    response: float
    """With `spin_response`, its state's inverse mass over its own."""
    spin_response: float
    stiffness: float
    """With `spin_stiffness`, how the constraints' forces resist a sideways move, per metre."""
    spin_stiffness: float
    colours: int
    body: Index
    first_column: Index
    """The first block of its row of the matrix that is not zero."""
    origin: Index
    """Where the block of that row's column 0 would be stored."""
    pushed: bool
    """Whether it has taken an impulse in this substep."""
    shifts: bool
    """Whether its lag is being added or removed."""


class State(Record):
    """A body's velocity while it is being solved, and how far it has moved in this substep."""

    velocity: complex
    delta_position: complex
    spin: float
    delta_angle: float
    inverse_mass: float
    """With `inverse_inertia`, its response to an impulse, which damping lowers."""
    inverse_inertia: float


class WideState(State):
    """A state for wide lanes. Its masses keep 64 bits, since they are compared with a member's."""

    velocity: Annotated[complex, Stored("c8")]
    delta_position: Annotated[complex, Stored("c8")]
    spin: Annotated[float, Stored("f4")]
    delta_angle: Annotated[float, Stored("f4")]


class Constraint(Record):
    """A contact or a joint of the island, between the states a and b."""

    item: Index
    """The pair or the joint."""
    a: Index
    b: Index
    layout: Annotated[int, Stored("i2")]
    """Constraints with the same layout have the same rows."""
    colour: _Code


class Arc(Record):
    """A contact in one of its bodies' lists, which are much quicker to walk than all its pairs."""

    pair: Index
    a: Index
    """With b, the pair's bodies."""
    b: Index
    next: Index


class Colour(Record):
    count: Index
    """Of its constraints, and then its next place in the batches."""
    layout: Index


class Batch(Record, whole_lines=True):
    """Constraints that are solved side by side. Lanes past `count` repeat the first."""

    a: IndexLanes
    b: IndexLanes
    item: IndexLanes
    first: Index
    """With `end`, its rows."""
    end: Index
    count: Index
    layout: Annotated[int, Stored("i2")]
    inverse_mass_a: Lanes
    inverse_mass_b: Lanes
    inverse_inertia_a: Lanes
    inverse_inertia_b: Lanes
    friction: Lanes
    """With `rolling`, the most that those rows can give for each unit of normal impulse."""
    rolling: Lanes
    static_friction: Lanes
    """What `friction` may be while it sticks, or 0 once it has broken loose."""
    elasticity: Lanes
    """For joints that can break, the metres by which a newton stretches them."""
    size: Lanes
    """The length that its tolerances scale with."""
    span: Lanes
    """That and its longest lever."""


class JointFrame(Record, whole_lines=True):
    """The geometry and the loads of a batch of joints. It has the batch's index."""

    arm_a: VectorLanes
    """With `arm_b`, from each centre of mass to its anchor, at the start of the substep."""
    arm_b: VectorLanes
    offset: VectorLanes
    """From the start of `arm_a` to the start of `arm_b`."""
    axis: VectorLanes
    angle: Lanes
    turns_a: Lanes
    """With `turns_b`: 1, or 0 for an upright child, which does not turn with its parent."""
    turns_b: Lanes
    follows_b: Lanes
    """1 if `axis` turns with b, and 0 if it turns with a."""
    origin: VectorLanes
    """The start of `arm_a`."""
    lever: VectorLanes
    """`arm_b` as it was last measured."""
    on_b: VectorLanes
    """With the next two, the impulses so far, which become the joints' loads."""
    off_a: VectorLanes
    torque: Lanes


class Row(Record, whole_lines=True):
    """One scalar constraint, in each lane.

    Its speed is along . v_b - along_a . v_a + lever_b w_b - lever_a w_a. Solving it finds the
    impulse between `low` and `high` for which speed + bias + compliance * impulse = 0.
    """

    along: VectorLanes
    lever_a: Lanes
    lever_b: Lanes
    impulse: Lanes
    mass: Lanes
    """The impulse that changes its speed by 1, or 0 if nothing can."""
    value: Lanes
    """Its gap or its error. For a motor or friction, the speed to be added to its own."""
    gap: Lanes
    """Its latest value, less what is `hidden`."""
    total: Lanes
    """The sum of its impulses in this substep."""
    hidden: Lanes
    """The part of its error that no load explains, such as a teleport's."""
    kind: _Code

    along_a: VectorLanes
    """It differs from `along` only for a pulley."""
    force: Lanes
    """What it lastingly bears."""
    stretch: Lanes
    """For a joint, the size of the error that the solver itself has left."""
    bias: Lanes
    compliance: Lanes
    low: Lanes
    high: Lanes
    scale: Lanes
    """The size of its value: a length, or 1 for an angle."""
    give: Lanes
    """Its inverse mass if the whole island were behind it."""
    penalty: Lanes
    """In a direct solve, its weight in the matrix, or 0 while it is at a bound."""
    change: Lanes
    least: Lanes
    """With `most`, the bounds on a motor's or a spring's force."""
    most: Lanes
    stiffness: Lanes
    damping: Lanes
    room_below: Lanes
    """With `room_above`, how far a motor may go before it meets a limit."""
    room_above: Lanes


class Mark(Record, whole_lines=True):
    """How a row stood before a solve, from which its work follows. It has the row's index."""

    speed: Lanes
    driven_speed: Lanes
    """The part of `speed` that comes from kinematic bodies and moving surfaces."""
    value: Lanes
    total: Lanes


class Block(Record, whole_lines=True):
    """A 3 x 3 block of the matrix by columns, each with x, y and the angle in its first lanes."""

    x: Lanes
    y: Lanes
    angle: Lanes
    filled: bool


class Appointment(Record):
    """An entry of a heap: a pair that may meet, or a body whose island is to be solved."""

    time: float
    item: int
    """Entry 0 has the count of entries here."""
