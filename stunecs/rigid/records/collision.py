"""The records of shapes, and of the pairs of them that may touch."""

from typing import Annotated

from .layout import (
    Bits,
    BodyIndex,
    Index,
    NodeIndex,
    PieceIndex,
    Record,
    Step,
    Stored,
    Transient,
    Unbounded,
)

ENDED, BEGAN, BOUNCED = range(3)
"""Kinds of event. The last leaves two pieces as they were, whether touching or apart."""
FIXTURES = 2**31
"""An event's `fixtures` is a's number times this, plus b's."""

_Folded = Annotated[int, Stored("i4", None)]


class Material(Record):
    """A piece's material and filter. It has the piece's index."""

    friction: float
    static_friction: float
    restitution: float
    rolling_resistance: float
    surface_speed: float
    layer: Bits
    mask: Bits
    fixture: Index
    """Its number in the shape, or 0."""
    sensor: bool
    one_way: bool


class Corner(Record):
    """A vertex of a convex piece, and the edge that leaves it counter-clockwise."""

    point: complex
    normal: complex
    radius: float
    """With the next four, it describes the piece."""
    size: float
    core: float
    count: Index
    fixture: Index
    start_slope: float
    """With `end_slope`, how steeply the curve that it samples leaves its chord. Outward is > 0."""
    end_slope: float
    chord: float
    """The length of the straight run that it is part of."""
    along_chord: float
    """Where on that it starts."""
    smooth_start: bool
    """With `smooth_end`, whether the curve goes on past that end of the chord."""
    smooth_end: bool
    inner: bool
    """Whether the edge lies between two pieces of one solid."""


class Piece(Record):
    """A convex part of a body: a point, a segment or a polygon, thickened by `radius`."""

    low: complex
    """With `high`, its enlarged bounding box."""
    high: complex
    radius: float
    size: float
    """The length that tolerances scale with."""
    core: float
    """The radius of a circle that fits inside."""
    reach: float
    """The distance from the body's centre of mass to its farthest vertex."""
    seen_by: Annotated[int, Stored("i8", "searches")]
    first: Index
    """With `count`, its corners."""
    count: Index
    body: BodyIndex
    next: PieceIndex
    leaf: NodeIndex
    first_link: Index
    moves: Index
    """How often its leaf has been refitted in place."""
    to_requery: bool
    curved: bool
    """Whether any of its edges is part of a curve."""


class Node(Record):
    """A node of the tree of bounding boxes."""

    low: complex
    high: complex
    parent: NodeIndex
    left: NodeIndex
    right: NodeIndex
    piece: PieceIndex
    height: Index
    layers: _Folded
    """With `masks`, the bits of all the pieces below, folded into 31."""
    masks: _Folded
    group: _Folded
    """The group that all the pieces below share, or 0."""


class Pair(Record, whole_lines=True):
    """Two pieces whose boxes overlap. The less mobile one is a, and normals point from a to b."""

    axis: complex
    distance: Unbounded
    """How far apart they were along `axis`, at the time `measured`."""
    size: float
    step: Step
    body_a: BodyIndex
    body_b: BodyIndex
    count: Annotated[int, Stored("i1", 2)]
    """Of its manifold's points."""
    solving: bool
    """Whether it is a constraint of its bodies' substep."""
    closed: bool
    """Whether it had no gap when it was last measured."""
    hit: bool
    """Whether it has had an impact in this step."""
    pushed: bool
    """Whether it has taken an impulse in a substep of this step."""
    jammed: bool
    """Whether it may not bounce again in this step."""
    touching: bool
    reported: bool
    heard: bool
    is_sensor_pair: bool
    passing: bool
    """Whether the game has let one drop through the other."""
    curved: bool
    seamed: bool
    """Whether a piece may have flush neighbours."""

    measured: float
    impulse: float
    """With `friction_impulse`, what it has put on b in this step."""
    friction_impulse: float
    until: float
    """When its last substep ends. The next two are that substep's mean forces."""
    substep_force: float
    substep_friction: float
    a: PieceIndex
    b: PieceIndex
    heap_place: Transient
    bounces: Index

    normal: complex
    point: complex
    friction_force: float
    """With `rolling_torque`, the last lasting one, for warm starting."""
    rolling_torque: float
    next: Index

    centre_a: complex
    """With the next three, where its bodies were at the time `measured`."""
    centre_b: complex
    angle_a: float
    angle_b: float
    leeway: float
    """How much farther they may move against each other before it must be measured again."""


class ManifoldPoint(Record):
    """A pair's first or second contact point, and the shape of the two surfaces there.

    One side is the reference, a surface of constant `curvature`. The other is a circle of `radius`,
    which is 0 for a sharp corner. That is enough to follow the contact through a substep.
    """

    arm_a: complex
    """With `arm_b`, from each centre of mass to the point."""
    arm_b: complex
    normal: complex
    gap: float
    force: float
    """The last lasting one, for warm starting."""
    approach: float
    """The speed at which the surfaces will meet."""
    radius: float
    curvature: float
    side: float
    """1 if a is the reference, and -1 if b is."""


class Meeting(Record):
    """How a pair has met in a step. It has the pair's index."""

    step: Step
    speed: float
    """At which they first closed."""
    began: float
    """The time at which they did."""
    hit_step: Step
    time: float
    """With `hit_step`, when their last impact was."""
    repeats: int
    """The impacts in a row between which they have not parted."""
    friction_rate: complex
    """With the next two, the power of its last substep, as `in_last` takes it."""
    impact_rate: complex
    kinematic_rate: complex


class Link(Record):
    """Pair p is in piece a's list through link 2p, and in piece b's through link 2p + 1."""

    next: Index
    previous: Index
    other: PieceIndex


class Event(Record):
    """A report for Python. As tuples, events sort by time and pair."""

    time: Unbounded
    a: int
    b: int
    fixtures: int
    point: complex
    normal: complex
    impulse: float
    friction_impulse: float
    speed: float
    hits: Index
    kind: Annotated[int, Stored("i1", BOUNCED)]


REPORT = Event.struct()
