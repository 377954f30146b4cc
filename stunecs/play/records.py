"""The records that the kernels of paths and shadows work on."""

from typing import Annotated, Any

import numpy as np

from ..ecs.fields import Array
from ..native.bundle import Bundle
from ..rigid.records.layout import Index, Pool, Record, Stored

BLOCKED = 1 << 8
"""In a cell's marks. The eight bits below it say which of its moves a wall cuts."""
FLUSH = 1e-6
"""Of a cell: a wall that reaches no farther into it leaves it free."""
AT_GOAL = -2_000_000_000
"""The cost of a goal's cell. Costs rise from it, and zeroed memory means "not reached"."""
EXIT_RINGS = 16
"""How many cells away a point in a blocked cell looks for a free one, beyond the grid's radius."""
NO_WAY, STRAIGHT = -1, -2
"""In place of the cell at which a way begins: there is none, or it needs no cells."""
EDGES_PER_CASTER = 8


class WallPiece(Record):
    """A convex quadrilateral, thickened by `radius`. Repeated corners make a line or a point.

    Like everything in a grid's kernels, it is measured in cells from the grid's corner.
    """

    a: complex
    b: complex
    c: complex
    d: complex
    radius: float


class Entry(Record):
    """One item of a cell's list of the pieces near it. Entry 0 ends a list."""

    piece: Index
    next: Index
    marks: Index


class Layout(Record):
    """A grid's size, with its blocked border, and the state of its pool of entries."""

    radius: float
    width: int
    height: int
    free_entry: int
    entries_used: int
    live_entries: int


class Search(Record):
    """The heads and tails of the queues of the search that is running."""

    next_seed: int
    next_straight: int
    next_diagonal: int
    straights: int
    diagonals: int


class Approach(Record):
    """How the way to a point may leave the free cells."""

    point: complex
    reach: float
    """From how far away one may head straight for it."""
    clearance: float
    """How far that last stretch keeps from walls."""
    depth: float
    """How much of it may lie inside the solid in which the point is buried."""


class Cells(Bundle):
    """One grid. Its cells are numbered row by row from the bottom."""

    layout: Pool[Layout]
    search: Pool[Search]
    approaches: Pool[Approach]
    """That of the goal, and that of a start."""
    pieces: Pool[WallPiece]
    owners: Array
    """Negative for a piece that is not in use."""
    entries: Pool[Entry]
    first_entry: Array
    marks: Array
    moves: Array
    """A bit for each of the eight neighbours that one can go to."""
    straights: Array
    """With `diagonals`, a search's queues. Between searches they carry lists of cells."""
    diagonals: Array
    exits: Array


def new_cells(width: int, height: int, radius: float) -> Cells:
    """With no walls, and with no border yet."""
    count, rings = width * height, min(int(radius) + EXIT_RINGS + 3, max(width, height))
    layout = np.zeros(1, Layout.dtype)
    layout["width"], layout["height"], layout["radius"] = width, height, radius
    return Cells(
        layout,
        np.zeros(1, Search.dtype),
        np.zeros(2, Approach.dtype),
        np.zeros(0, WallPiece.dtype),
        np.zeros(0, np.int64),
        np.zeros(1, Entry.dtype),
        np.zeros(count, np.int32),
        np.zeros(count, np.int16),
        np.full(count, 255, np.uint8),
        np.empty(count, np.int64),
        np.empty(count, np.int64),
        np.empty(16 * rings, np.int64),  # two square rings of cells
    )


class Caster(Record):
    """A few edges of a collider, in its own frame, each with the solid on its left."""

    middle: complex
    """With `reach`, a circle around them."""
    reach: float
    position: complex
    """With `turn`, the pose at which the lights have last seen it."""
    turn: complex
    layer: int
    count: int
    points: Annotated[Any, Stored(("c16", (2 * EDGES_PER_CASTER,)))]
    """The start and the end of each edge."""


class Lamp(Record):
    """What a light's row of the shadow map was made for."""

    position: complex
    radius: float
    mask: int
    body: int
    stale: bool
