"""The records of bodies and joints."""

from typing import Annotated

from .layout import (
    Bits,
    BodyIndex,
    Index,
    JointIndex,
    PieceIndex,
    Record,
    Step,
    Stored,
    Transient,
    Unbounded,
    UnboundedVector,
)

STATIC, KINEMATIC, DYNAMIC = range(3)
DISTANCE, HINGE, SLIDER, WELD, WHEEL, MOUSE, PULLEY, GEAR, RACK = range(1, 10)
ROWS_PER_JOINT = 6


class Body(Record, whole_lines=True):
    """A body. A step starts it on the integrator's path, and impulses then change that path.

    At time t of the step its centre of mass is at centre + path_velocity t + path_acceleration
    t² / 2, and its angle is angle + path_spin t. Each group of fields fills one cache line.
    """

    centre: complex
    travel: float
    """No point of it goes farther than this along its path."""
    ball: float
    """Its radius, if it is one centred circle, or else 0."""
    active_step: int
    """The last step in which it moved, or was changed by the game."""
    state: Transient
    """Its place in the island that is being solved."""
    first_arc: Transient
    """The start of its list of contacts at the start of the step."""
    kind: Annotated[int, Stored("i1", DYNAMIC)]
    asleep: bool
    solved: bool
    """Whether the solver has taken it over from the integrator in this step."""
    changed: bool
    """Whether it has left the integrator's path in this step."""
    supported: bool
    """Whether it took a lasting impulse in its last substep, or has a joint."""
    soft: bool
    """Whether its last island was solved with soft constraints."""
    bouncy: bool
    one_way: bool
    """With `bouncy`, whether any of its pieces is."""
    deflected: bool
    """Whether an impact has changed its path since its last substep."""
    held: bool
    """Whether it has had too many impacts, and waits where it is for the next substep."""
    pending: bool
    """Whether an impact has just ended its substep, and the next is about to start."""
    touched: bool
    lone: bool
    """Whether it touched only static bodies in its last substep, which took the whole step."""

    turn: complex
    path_velocity: complex
    path_acceleration: complex
    local_centre: complex

    path_spin: float
    reach: float
    """The distance from its centre of mass to its farthest vertex."""
    start_velocity: complex
    acceleration: complex
    """What the step's forces give it."""
    start_spin: float
    angle: float

    due: Unbounded
    """When its substep ends, or infinity if it has none."""
    inverse_mass: float
    inverse_inertia: float
    size: Unbounded
    """That of its smallest piece."""
    spin_acceleration: float
    first_piece: PieceIndex
    first_joint: JointIndex
    first_carried: Transient
    holder: BodyIndex
    """Its carrier's body, if that is dynamic. Joints to the child act on it."""
    next_in_island: BodyIndex
    """The bodies that took a substep together are on a ring."""
    heap_place: Transient

    velocity: complex
    """At `due`, or at the end of the step."""
    gain: complex
    """How fast the solver has its velocity change until then."""
    lead: complex
    """What its true velocity has beyond `velocity`, if its island is in flight."""
    spin: float
    spin_gain: float

    pace: float
    """How many substeps to a step its island last needed."""
    work: float
    """What its island's last substep cost."""
    spent: float
    """What its islands have cost in this step."""
    loaded_step: Step
    gathered_step: Step
    carrier: int
    """The entity that it rides on, as a child on its parent."""
    row: Index
    impacts: Transient

    low: UnboundedVector
    """With `high`, where its centre can go at `boxed_angle` and its boxes still hold it."""
    high: UnboundedVector
    boxed_angle: float
    position: complex
    """Of its origin, at the start of the step."""
    mover: BodyIndex
    """Its place in the list of the bodies that are not static."""
    baggy: bool
    """Whether a piece's box is much larger than the piece, and may need shrinking."""
    compound: bool
    walks: bool
    """Whether it is a character, whose controller follows the ground's straight edges."""

    push: complex
    """The mean acceleration that contacts and joints gave it in the last step."""
    resting_acceleration: complex
    """With the next, what the forces gave it in the last step, or when it fell asleep."""
    resting_spin_acceleration: float
    calm_time: float
    """For how long it has been slow enough to sleep."""
    calm_speed: float
    """Its speed halfway through that time."""
    slept_steps: int

    gravity_scale: float
    pivot: complex
    """The point of its carrier from which it keeps a fixed distance."""
    carrier_row: Index
    pivot_row: Index
    next_carried: Transient
    next_asleep: BodyIndex
    """The bodies that fell asleep together are on a ring."""
    entity: int
    shape: int
    group: Bits

    hears_first: Bits
    """With `hears_second`, a bit for each selector of a collision handler that it matches."""
    hears_second: Bits
    next_free: BodyIndex
    shift: complex
    """How the last undoing of a deep overlap would have moved it."""
    restraint: float
    """The share of that which was held back."""


class Forcing(Record):
    """A body's forces, in worlds that have some besides gravity. It has the body's index."""

    acceleration: complex
    """This step's, without damping and turning."""
    spin_acceleration: float
    damping: float
    """With `pull` and `turning`: dv/dt = pull - damping v + turning i v."""
    pull: complex
    turning: float
    spin_damping: float
    jerk: complex
    """How fast the acceleration changes in this step, if the integrator knows."""
    spin_jerk: float
    factor: complex
    """The stored velocity will be `factor` times the body's, plus `offset`."""
    offset: complex
    spin_offset: float
    last_change: float
    """How much the acceleration changed from the last step to this one."""
    usual_change: float
    moment: complex
    """This step's bounces, each impulse weighted by its time."""
    spin_moment: float
    third_moment: complex
    """The same, weighted by how far the forces' answer would have moved the body."""
    spin_third_moment: float
    energy_error: float
    """What earlier bounces have added because the forces were held constant."""
    correction: complex
    """What the forces' second evaluation adds to the velocity."""
    free_centre: complex
    """Where the integrator took it."""
    entity: int
    step: Step
    answered_step: Step
    """The last step in which `correction` was added."""
    shifted: bool
    """Whether the solver has added its lag in this step."""
    jumped: bool
    """Whether the game has just switched its force."""
    lagging: bool
    """Whether its stored velocity lags the solver's, as a free body's lags its true one."""


class Edit(Record):
    """What a table row's body should be. Entity 0 removes it."""

    centroid: complex
    shape: int
    first_corner: int
    last_corner: int
    group: int
    hears_first: int
    hears_second: int
    row: int
    entity: int
    kind: int
    carrier: int
    carrier_row: int
    pivot_row: int


class Joint(Record, whole_lines=True):
    force: complex
    """With `torque`, what it put on b in the last step, on average."""
    torque: float
    break_force: Unbounded
    break_torque: Unbounded
    step: Step
    body_a: BodyIndex
    body_b: BodyIndex
    kind: Annotated[int, Stored("i1", RACK)]
    broken: bool
    collide: bool

    force_a: complex
    """The opposite of what it put on a."""
    next_a: JointIndex
    """With `next_b`, the next joint of each body."""
    next_b: JointIndex
    until: float
    """When its last substep ends. The next three are that substep's mean loads."""
    substep_force: complex
    substep_force_a: complex
    substep_torque: float

    anchor_a: complex
    """In a's frame. For a mouse joint it is the target."""
    anchor_b: complex
    axis: complex
    reference_angle: float
    length: float
    stiffness: float
    damping: float
    lower: Unbounded
    upper: Unbounded
    motor_limit: Unbounded
    motor_speed: float
    ratio: float
    over_a: complex
    """With `over_b`, where a pulley's rope runs over."""

    work: float
    """Its motor's joules, and with `heat` its damper's, since the energy account last took them."""
    heat: float
    work_rate: complex
    """With the next three, the power of its last substep, as `in_last` takes it."""
    heat_rate: complex
    impact_rate: complex
    kinematic_rate: complex
    over_b: complex


class RowMemory(Record):
    """What a row of a joint keeps from one substep to the next, for warm starting."""

    force: float
    stretch: float
    """The error that an exact solve has left, since the row is a very stiff spring."""
