"""The clocks of timers, lifetimes and tweens. Their fields are indexed by row."""

from ...ecs.fields import Array
from ...kernels import kernel
from ..timing.timers import ROUNDING


@kernel
def advance_clocks(rows: Array, elapsed: Array, dt: float) -> None:
    for row in rows:
        elapsed[0, row] += dt


@kernel
def find_due(rows: Array, elapsed: Array, seconds: Array, dt: float, late: Array) -> int:
    """Move those whose time is up to the front of `rows`, and note by how many steps it is.

    Returns their count.
    """
    count = 0
    for index in range(len(rows)):
        row = rows[index]
        rows[count], late[count] = row, (elapsed[0, row] - seconds[0, row]) / dt
        count += late[count] >= -ROUNDING and elapsed[0, row] > 0
    return count
