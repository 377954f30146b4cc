"""The records that the kernels work on. All of the solver's state is in these arrays.

Vectors are complex numbers, so a rotation is a multiplication by a unit `turn`. Index 0 of
every pool means "none", so zeroed memory is an empty pool.
"""

from functools import cached_property
from struct import Struct
from typing import Any, TypeAlias

import numpy as np

from ..dynamics.columns import (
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
from ..dynamics.components import POSE, VELOCITY
from ..ecs.fields import Array, Column
from ..native.bundle import CACHE_LINE, LANES, Bundle

Record: TypeAlias = Any

STATIC, KINEMATIC, DYNAMIC = range(3)
DISTANCE, HINGE, SLIDER, WELD, WHEEL, MOUSE, PULLEY, GEAR, RACK = range(1, 10)
RIGID, LIMIT, MOTOR, SPRING = range(4)
ENDED, BEGAN, BOUNCED = range(3)
"""Kinds of event. The last leaves two pieces as they were, whether touching or apart."""
FORCED, DRAGGED = 1, 2
"""A step has forces besides gravity; some of them give damping or turning."""
DONE, NEEDS_PYTHON, NEEDS_ROOM, NEEDS_SOLVING, NEEDS_FORCES = range(5)
SHIFTED, HELD_UP = 1, 2
"""The controller has changed a character's position, or added to its force."""
FEWEST_SUBSTEPS = 4
ROWS_PER_JOINT = 6
JOINTS_PER_IMPACT = 32
COLOURS = 63


def _record(
    vectors: str = "",
    numbers: str = "",
    counts: str = "",
    indices: str = "",
    codes: str = "",
    flags: str = "",
) -> Any:
    groups = zip(
        (vectors, numbers, counts, indices, codes, flags),
        ("c16", "f8", "i8", "i4", "i1", "?"),
        strict=True,
    )
    return np.dtype([(name, kind) for names, kind in groups for name in names.split()], align=True)


def _wide(vectors: str = "", numbers: str = "", indices: str = "") -> Any:
    """Fields with a value for each lane."""
    groups = ((vectors, ("f8", (2, LANES))), (numbers, ("f8", LANES)), (indices, ("i4", LANES)))
    return np.dtype([(name, *kind) for names, kind in groups for name in names.split()], align=True)


def _joined(*records: Any) -> Any:
    fields = [(name, record[name]) for record in records for name in record.names]
    return np.dtype(fields, align=True)


def _in_lines(*records: Any) -> Any:
    """Each part starts a cache line. A large scene's step is bound by the lines that it reads."""
    fields: dict[str, tuple[Any, int]] = {}
    size = 0
    for record in records:
        fields |= {name: (kind, size + offset) for name, (kind, offset) in record.fields.items()}
        size += -(-record.itemsize // CACHE_LINE) * CACHE_LINE
    formats, offsets = zip(*fields.values(), strict=True)
    layout = {"names": [*fields], "formats": formats, "offsets": offsets, "itemsize": size}
    return np.dtype(layout, align=True)  # type: ignore[call-overload]


def flat(record: Any) -> Struct:
    """Reads and writes a record as a tuple of real numbers, much faster than NumPy."""
    codes = {"c16": "dd", "f8": "d", "i8": "q", "i4": "i", "i1": "b", "b1": "?"}
    layout, end = "=", 0
    for kind, offset in record.fields.values():
        layout += f"{offset - end}x{codes[kind.str[1:]]}"
        end = offset + kind.itemsize
    return Struct(f"{layout}{record.itemsize - end}x")


HEADER = _record(
    vectors="gravity",
    # lag: a stored velocity is the true one at `lag * dt` before its time.
    numbers="dt lag now",
    counts="""order step phase contacts searches root movers requeries replans queued events woken
        impacts toi_iterations batches_wanted joint_batches_wanted joint_batches
        carried churn disorder
        bodies_used pieces_used nodes_used pairs_used joints_used forcing_used
        free_body free_piece free_node free_pair
        live_bodies live_pieces live_pairs broken_joints runaway""",
    flags="may_sleep spinning reheard forced dragged bouncing bounced fixtures",
)

# During a step the centre of mass follows centre + path_velocity t + path_acceleration t² / 2, and
# the angle angle + path_spin t. `velocity` and `spin` are what will be stored when the step ends.
# travel: no point goes farther in the step. ball: the radius, if it is one centred circle.
# carrier: the entity that it rides on. It keeps a fixed distance from `pivot`, a point of that.
# spot: it has stayed near there for `spot_time`.
# overlap: its island's, when that last shrank. stalled: the steps since then.
# crowded: the steps for which it still counts as one of a crowd.
# Its material is a copy for speed, which holds while the world has no `fixtures`. `restitution`
# and `one_way` are the most of any piece's.
# The count of lines is odd, since with a power of two most of the cache would lie idle.
BODY = _in_lines(
    _record(
        vectors="position",
        numbers="travel restitution ball",
        counts="active_step",
        indices="mover next_in_island",
        codes="kind crowded",
        flags="asleep one_way compound supported touched was_supported",
    ),
    _record(vectors="centre turn path_velocity path_acceleration"),
    _record(
        numbers="""path_spin reach inverse_mass inverse_inertia friction rolling_resistance
            surface_speed gravity_scale"""
    ),
    _record(vectors="start_velocity acceleration velocity", numbers="start_spin spin_acceleration"),
    _record(vectors="boxed_centre local_centre", numbers="boxed_angle clearance angle spin"),
    _record(
        vectors="push",
        numbers="lag",
        counts="loaded_step",
        indices="row first_joint first_piece state impacts substeps first_carried",
        flags="changed held jammed will_jam",
    ),
    _record(vectors="resting_acceleration spot", numbers="size calm_time calm_speed spot_time"),
    _record(
        numbers="resting_spin_acceleration overlap",
        counts="checked_step slept_steps carrier",
        indices="next_asleep next_free carrier_row pivot_row next_carried stalled",
    ),
    _record(vectors="pivot", counts="entity shape group hears_first hears_second"),
)

# A body's forces, in worlds that have some besides gravity. It has the body's index.
# last: the last step's acceleration, without drag. reaction: what the constraints added to it.
# deflection: that of turning. moment: the bounces' impulses, weighted by their times.
# third_moment: the same, weighted by how far the forces' answer would have moved the body.
# correction: what the forces' second evaluation adds to the velocity.
FORCING = _record(
    vectors="""last reaction jerk deflection factor offset moment third_moment correction
        free_centre held""",
    numbers="""last_spin spin_reaction spin_jerk spin_offset spin_moment spin_third_moment
        turning last_change usual_change energy_error spin_held""",
    counts="entity step",
    codes="variation",
    flags="lagging solved",
)

# A piece's material and filter, at the piece's index. fixture: its number in the shape, or 0.
MATERIAL = _record(
    numbers="friction restitution rolling_resistance surface_speed",
    counts="layer mask",
    indices="fixture",
    flags="sensor one_way",
)

# What a table row's body should be. Entity 0 removes it. Its materials come with the edits:
# the collider's own at `first_material`, and then those of its fixtures.
EDIT = _record(
    vectors="centroid",
    counts="""shape first_corner last_corner first_material group hears_first hears_second
        row entity kind carrier carrier_row pivot_row""",
)

# One vertex of a convex piece. A piece's first corner also describes the piece.
CORNER = _record(vectors="point normal", numbers="radius size core", indices="count fixture")

# size: the length that tolerances scale with. core: the radius of a circle that fits inside.
# reach: the farthest vertex from the centre of mass. low, high: the padded bounding box.
PIECE = _record(
    vectors="low high",
    numbers="radius size core reach",
    counts="seen_by",
    indices="first count body next leaf first_link moves",
    flags="to_requery",
)

# layers, masks: the bits of all the pieces below, folded. group: the one that they share, or 0.
NODE = _record(vectors="low high", indices="parent left right piece height layers masks group")

# Two pieces whose boxes overlap. They began the step `distance` apart along `axis`, and
# touch with `normal`. Both point from a to b.
PAIR = _in_lines(
    _record(
        vectors="axis",
        numbers="distance size",
        counts="step",
        indices="body_a body_b bounces",
        codes="count tracked",
        flags="solving real forced hit touching reported is_sensor_pair passing pushed heard",
    ),
    _record(vectors="normal point", numbers="impulse met", indices="a b next heap_place"),
)

# How fast a pair closed when it met in that step, and its impacts there. It has the pair's index.
MEETING = _record(numbers="speed", counts="step impacts")

# A pair that may meet at that time of the step.
TOI_EVENT = _record(numbers="time", counts="pair")

# Pair p is in piece a's list through link 2p, and in piece b's through link 2p + 1.
LINK = _record(indices="next previous other")

# A pair's first or second contact point. Its forces are the last step's, for warm starting.
MANIFOLD_POINT = _record("arm_a arm_b", "separation normal_force tangent_force rolling_torque")

# fixtures: a's number times `FIXTURES`, plus b's.
FIXTURES = 2**31
EVENT = _joined(
    _record(numbers="time", counts="a b fixtures"),
    _record(vectors="point normal", numbers="impulse speed", indices="hits", codes="kind"),
)
REPORT = flat(EVENT)
"""Its tuples sort by time and pair."""

# force, torque: what it put on b in the last step. force_a: the opposite of what it put on a.
# impacts: those that it has passed on since it was solved. A mouse's target is its `anchor_a`.
JOINT = _in_lines(
    _record(
        vectors="force",
        numbers="torque break_force break_torque",
        counts="step",
        indices="body_a body_b next",
        codes="kind colour",
        flags="broken gathered",
    ),
    _record(vectors="force_a", numbers="impacts stiffness damping lower upper motor_limit"),
    _record(vectors="anchor_a anchor_b", numbers="reference_angle length motor_speed ratio"),
    _record(vectors="axis over_a over_b", indices="next_a next_b", flags="collide"),
)

# What a row of a joint keeps from step to step.
ROW_MEMORY = _record(numbers="force seen")

# What a query has found. fraction: of a cast's way, or else the distance.
FINDING = _record(vectors="point normal", numbers="fraction", counts="entity fixture")

# A query: a shape with its pose and filter, and the best finding so far.
PROBE = _joined(
    _record(
        vectors="origin turn travel",
        counts="first_corner last_corner mask layer ignored group found piece",
        flags="sensors",
    ),
    FINDING,
)

# The character that is being moved, in its own frame. right: that frame's x. slope: the steepest
# that it stands on. skin: the length that tolerances scale with. lift: more than it sinks at rest.
# solid: one of its pieces that is no sensor. point: a bare point's corner. walled: see FOOTHOLD.
WALKER = _record(
    vectors="right position velocity last_velocity slope lift",
    numbers="dt lag gravity skin step_height",
    counts="row body solid point contacts",
    flags="was_on_ground walled",
)

# One of its contacts. wall: it cannot stand on that.
FOOTHOLD = _record(vectors="point normal", counts="piece", flags="pushed wall")

# A pair that the solver takes in this step. a and b index the states: a body's place among the
# movers plus one, or 0 for the immovable.
CONTACT = _record(
    indices="pair a b next", codes="points colour", flags="real near_seams smoothed rocking slips"
)

# A body's parent in the union-find, and one bit for each colour that its constraints have.
UNION_FIND_NODE = _record(counts="colours parent")

# While colouring: its count of constraints, and then its next place. Joints have one layout.
COLOUR = _record(indices="count layout")

# anchors: the supports that are joints. tension: the sum of its joints' forces. taut: they bear its
# weight. slipping: its points whose bodies move against each other. Its batches are its joints'.
ISLAND = _record(
    numbers="weight tension",
    indices="""first_body first_contact first_joint bodies points joints supports anchors
        slipping first_batch end_batch""",
    flags="real solved taut",
)

# A body while it is being solved: its velocity, and how far it has moved in this step.
BODY_STATE = _record("velocity delta_position", "spin delta_angle inverse_mass inverse_inertia")
ISLAND_MEMBER = _record(
    vectors="acceleration first_velocity last_velocity",
    numbers="spin_acceleration first_spin last_spin",
    indices="body state",
)

# A pair in the impact under way, with its impulses: at `point`, at `other_point` if it lands
# `flat`, and of friction.
HIT = _record(
    vectors="normal point other_point",
    numbers="closing first second tangent_impulse",
    counts="pair",
    flags="flat",
)

# Contacts that are solved side by side, one to a lane. Their points run from `first` to `end`.
BATCH = _in_lines(
    _joined(_wide(indices="a b pair"), _record(indices="first end", flags="rolls grounded")),
    _wide("normal", "inverse_mass_a inverse_mass_b inverse_inertia_a inverse_inertia_b"),
    _wide(numbers="friction rolling roll_mass kinematic_spin"),
)
POINT = _wide(
    numbers="""lever_a lever_b tangent_lever_a tangent_lever_b normal_impulse tangent_impulse mass
        tangent_mass coupling separation kinematic_speed tangent_speed base_separation total peak
        rolling_impulse hidden undo push"""
)

# Joints that are solved side by side. Lanes past `count` repeat the first. Their rows run from
# `first` to `end`, and are rigid up to `rigid`. carried: an end moves on a path of its own.
# pinned: they have a point constraint too. It has an `impulse`, and errors as a row has.
# The axis, the angle and the `offset` between the centres are those of time 0.
JOINT_BATCH = _in_lines(
    _joined(
        _wide(indices="a b"),
        _record(indices="first rigid end count", codes="kind", flags="carried pinned slackens"),
    ),
    _wide(numbers="inverse_mass_a inverse_mass_b inverse_inertia_a inverse_inertia_b"),
    _wide("arm_a arm_b impulse error", "mass_xx mass_xy mass_yy angle"),
    _wide("first_arm_a first_arm_b offset hidden force"),
    _wide(indices="joint body_a body_b memory"),
    _wide("off_a on_b force_a", "turn_a turn_b torque"),
    _wide("axis kinematic_velocity moved"),
)

# One constraint of a joint. The rows up to `end` share its direction, in which the bodies
# separate at along . v_b - along_a . v_a + lever_b w_b - lever_a w_a + kinematic_speed.
# Only a pulley has two different directions. total: the impulse of all those rows.
# mix: how much of each rigid row was taken out of it. target: a `value`, or a motor's speed.
# seen: the error that the solver left. hidden: what was added to it from outside.
# sign: of a limit's impulse.
ROW = _in_lines(
    _joined(_record(numbers="sign", indices="end kind"), _wide(numbers="impulse")),
    _wide(numbers="target error seen hidden"),
    _wide(
        "along along_a", "lever_a lever_b kinematic_speed value mass inverse_mass total mix_0 mix_1"
    ),
    _wide(numbers="bound stiffness damping moved"),
)


class Space(Bundle):
    """One world's arrays. The kernels allocate nothing: `Pools` grows these."""

    header: Array
    bodies: Array
    forcing: Array
    movers: Array
    corners: Array
    pieces: Array
    materials: Array
    nodes: Array
    pairs: Array
    links: Array
    firsts: Array
    seconds: Array
    meetings: Array
    joints: Array
    row_memory: Array
    requeries: Array
    events: Array
    probe: Array
    # What follows does not outlast a step.
    contacts: Array
    stack: Array
    sets: Array
    colours: Array
    islands: Array
    states: Array
    corrections: Array
    members: Array
    batches: Array
    points: Array
    joint_batches: Array
    rows: Array
    replans: Array
    heap: Array
    hits: Array
    findings: Array
    walker: Array
    footholds: Array

    @cached_property
    def event_bytes(self) -> memoryview:
        return self.events.view(np.uint8).data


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


class Characters(Bundle):
    """The columns of `Character`'s fields in their order, and those of its body."""

    speed: Array
    jump_height: Array
    acceleration: Array
    air_acceleration: Array
    max_slope: Array
    step_height: Array
    coyote_time: Array
    jump_buffer: Array
    jump_cut: Array
    move: Array
    jump: Array
    ground: Array
    ground_normal: Array
    jumped: Array
    air_time: Array
    last_velocity: Array
    carried_speed: Array
    coyote_left: Array
    buffer_left: Array
    jump_was_down: Array
    rising: Array
    pose: Array
    velocity: Array
    force: Array
    mass: Array
    gravitational_mass: Array
    slot: Array
    changes: Array


def blank_characters() -> Characters:
    vectors = ["move", "ground_normal", "last_velocity", "pose", "velocity", "force"]
    kinds = dict.fromkeys(["jump", "jumped", "jump_was_down", "rising"], "?")
    kinds |= dict.fromkeys(["ground", "slot", "changes"], "i8")
    return Characters(
        *(np.zeros((1, 1) if n in vectors else 1, kinds.get(n)) for n in Characters.__annotations__)
    )
