"""The records of queries and characters."""

import numpy as np

from ...ecs.fields import Array
from ...native.bundle import Bundle
from .layout import Record

SHIFTED, HELD_UP = 1, 2
"""The controller has changed a character's position, or added to its force."""
HAS_ROOM = 4
"""It has found that a crouching character can stand up."""


class Finding(Record):
    """What a query has found."""

    point: complex
    normal: complex
    fraction: float
    """Of a cast's way, or else the distance."""
    entity: int
    fixture: int


class Probe(Finding):
    """A query: a shape with its pose and filter, and the best finding so far."""

    origin: complex
    turn: complex
    travel: complex
    first_corner: int
    last_corner: int
    mask: int
    layer: int
    ignored: int
    group: int
    found: int
    piece: int
    sensors: bool


class Walker(Record):
    """The character that is being moved, in its own frame."""

    right: complex
    """That frame's x."""
    position: complex
    velocity: complex
    last_velocity: complex
    slope: complex
    """The steepest that it stands on."""
    lift: complex
    """More than it sinks at rest."""
    dt: float
    lag: float
    gravity: float
    skin: float
    """The length that tolerances scale with."""
    step_height: float
    row: int
    body: int
    solid: int
    """One of its pieces that is no sensor."""
    point: int
    """A bare point's corner."""
    contacts: int
    was_on_ground: bool
    walled: bool
    """Whether any of its contacts is a wall."""


class Foothold(Record):
    """One of that character's contacts."""

    point: complex
    normal: complex
    piece: int
    pushed: bool
    wall: bool
    """Whether it cannot stand on this."""


class Characters(Bundle):
    """The columns of `Character`'s fields of the same names, and those of its body."""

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
    coast: Array
    ground: Array
    ground_normal: Array
    wall: Array
    wall_normal: Array
    ceiling: Array
    ceiling_normal: Array
    jumped: Array
    air_time: Array
    last_velocity: Array
    carried_speed: Array
    coyote_left: Array
    buffer_left: Array
    jump_was_down: Array
    rising: Array
    thrown: Array
    hanging: Array
    pose: Array
    velocity: Array
    force: Array
    mass: Array
    gravitational_mass: Array
    slot: Array
    standing: Array
    """The first and last corner of the shape that it wants room for, or zeros."""
    changes: Array


def blank_characters() -> Characters:
    vectors = ["move", "last_velocity", "pose", "velocity", "force", "standing"]
    vectors += ["ground_normal", "wall_normal", "ceiling_normal"]
    kinds = dict.fromkeys(["jump", "jumped", "jump_was_down", "rising", "thrown", "hanging"], "?")
    kinds |= dict.fromkeys(["ground", "wall", "ceiling", "slot", "standing", "changes"], "i8")
    return Characters(
        *(np.zeros((1, 1) if n in vectors else 1, kinds.get(n)) for n in Characters.__annotations__)
    )
