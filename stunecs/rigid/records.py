"""The records that the kernels work on. All of the solver's state is in these arrays.

Vectors are complex numbers, so a rotation is a multiplication by a unit `turn`. Index 0 of
every pool means "none", so zeroed memory is an empty pool.
"""

from typing import Any, TypeAlias

import numpy as np

from ..dynamics.components import POSE, VELOCITY
from ..dynamics.motion import ACCELERATION, FREE, HEAVY, INVERSE, START_POSE, START_VELOCITY
from ..ecs.fields import Array, Column
from .bundle import Bundle

Record: TypeAlias = Any

STATIC, KINEMATIC, DYNAMIC = range(3)
DISTANCE, HINGE, SLIDER, WELD, WHEEL, MOUSE = range(1, 7)
RIGID, LIMIT, MOTOR, SPRING = range(4)
ROWS_PER_JOINT = 6


def _record(vectors: str = "", numbers: str = "", indices: str = "", flags: str = "") -> Any:
    groups = ((vectors, "c16"), (numbers, "f8"), (indices, "i8"), (flags, "?"))
    return np.dtype([(name, kind) for names, kind in groups for name in names.split()], align=True)


def _joined(*records: Any) -> Any:
    fields = [(name, record[name]) for record in records for name in record.names]
    return np.dtype(fields, align=True)


HEADER = _record(
    vectors="gravity",
    # lag: a stored velocity is the true one at `lag * dt` before its time.
    numbers="dt lag now",
    indices="""step phase contacts searches root movers requeries replans queued events woken
        impacts strides
        bodies_used pieces_used nodes_used pairs_used joints_used
        free_body free_piece free_node free_pair
        live_bodies live_pieces live_pairs broken_joints runaway""",
    flags="may_sleep spinning reheard",
)

# During a step the centre of mass follows centre + drift t + curve t² / 2, and the angle
# angle + twirl t. `velocity` and `spin` are what will be stored when the step ends.
BODY = _joined(
    # What every pair of the body reads comes first, to share cache lines.
    _record(
        vectors="position turn centre",
        numbers="travel restitution",
        indices="active_step kind hears_first hears_second",
        flags="asleep one_way compound supported touched was_supported jammed sensor",
    ),
    _record(
        vectors="drift curve",
        numbers="twirl inverse_mass inverse_inertia friction rolling_resistance surface_speed",
        indices="seat",
    ),
    _record(
        vectors="local_centre velocity start_velocity acceleration push boxed_centre",
        numbers="""angle spin start_spin spin_acceleration lag size reach gravity_scale
            boxed_angle clearance calm_time""",
        indices="loaded_step row mover next_in_island first_piece first_joint impacts substeps",
        flags="changed held will_jam",
    ),
    _record(
        vectors="resting_acceleration",
        numbers="calm_speed resting_spin_acceleration",
        indices="entity shape layer mask checked_step next_asleep slept_steps next_free",
    ),
)

# What a table row's body should be. Entity 0 removes it.
EDIT = _record(
    vectors="centroid",
    numbers="friction restitution rolling_resistance surface_speed",
    indices="row entity kind shape first_corner last_corner layer mask hears_first hears_second",
    flags="sensor one_way",
)

# One vertex of a convex piece. A piece's first corner also describes the piece.
CORNER = _record(vectors="point normal", numbers="radius size core", indices="count")

# size: the length that tolerances scale with. core: the radius of a circle that fits inside.
# reach: the farthest vertex from the centre of mass. low, high: the padded bounding box.
PIECE = _record(
    vectors="low high",
    numbers="radius size core reach",
    indices="first count body next leaf first_link seen_by",
    flags="to_requery",
)

NODE = _record(vectors="low high", indices="parent left right piece")

# Two pieces whose boxes overlap. They began the step `distance` apart along `axis`, and
# touch with `normal`. Both point from a to b.
PAIR = _record(
    vectors="axis normal point",
    numbers="distance size impulse time met",
    indices="body_a body_b a b step count next heap_place",
    flags="solving real forced hit touching reported ghost passing pushed",
)

# Pair p is in piece a's list through link 2p, and in piece b's through link 2p + 1.
LINK = _record(indices="next previous other")

# Pair p's contact points are 2p and 2p + 1. load, grip and roll are last step's forces.
TOUCH = _record(vectors="arm_a arm_b", numbers="gap load grip roll")

EVENT = _record(vectors="point normal", numbers="impulse time", indices="a b", flags="began")

JOINT = _record(
    vectors="anchor_a anchor_b axis target arm_b force",
    numbers="""reference_angle length stiffness damping lower upper motor_speed motor_limit
        break_force break_torque torque substep""",
    indices="kind body_a body_b next_a next_b next rows step",
    flags="collide broken gathered",
)

# One constrained direction of a joint, in which the bodies separate at the speed
# along . (v_b - v_a) + lever_b w_b - lever_a w_a + drift.
ROW = _joined(
    _record(
        vectors="along",
        numbers="lever_a lever_b drift error mass impulse jolt bound stiffness damping",
        indices="kind",
    ),
    np.dtype([("mix", "f8", (3,))]),
)

# A query: a shape with its pose and filter, and what a cast has hit.
PROBE = _joined(
    _record(
        vectors="origin turn travel",
        indices="first_corner last_corner mask layer ignored",
        flags="sensors",
    ),
    _record(vectors="point normal", numbers="fraction", indices="entity"),
)

# A pair that the solver takes in this step. Small, so that sorting into islands is quick.
CONTACT = np.dtype(
    [(name, "i4") for name in ("pair", "a", "b", "points", "next")]
    + [("real", "?"), ("seamy", "?")],
    align=True,
)

ISLAND = _record(
    numbers="weight",
    indices="first_body first_contact first_joint bodies points joints supports",
    flags="real",
)

# A body while it is being solved: its velocity, and how far it has moved in this step.
SEAT = _record(numbers="vx vy spin dx dy turned inverse_mass inverse_inertia")
SEATED = _record(numbers="ax ay spin_acceleration", indices="body")

# A contact point while it is being solved.
POINT = _joined(
    np.dtype([("a", "u4"), ("b", "u4")]),
    _record(
        numbers="""nx ny lever_a lever_b slide_a slide_b load grip rolling gap_now drift slide_drift
            mass slide_mass coupling friction peak gap total roll roll_drift hidden undo shove""",
        indices="touch",
        flags="deep",
    ),
)


class Space(Bundle):
    """One world's arrays. The kernels allocate nothing: `Pools` grows these."""

    header: Array
    bodies: Array
    movers: Array
    corners: Array
    pieces: Array
    nodes: Array
    pairs: Array
    links: Array
    touches: Array
    joints: Array
    rows: Array
    requeries: Array
    stack: Array
    events: Array
    probe: Array
    # What follows does not outlast a step.
    contacts: Array
    parents: Array
    islands: Array
    seats: Array
    seated: Array
    points: Array
    replans: Array
    heap: Array
    cluster: Array


SLOT = Column("rigid body", dtype=int)
"""The index of the row's body record, or 0."""

COLUMNS = (POSE, VELOCITY, ACCELERATION, START_POSE, START_VELOCITY, INVERSE, HEAVY, FREE, SLOT)


class Columns(Bundle):
    """The table's columns that a step reads and corrects."""

    pose: Array
    velocity: Array
    acceleration: Array
    start_pose: Array
    start_velocity: Array
    inverse: Array
    heavy: Array
    free: Array
    slot: Array
