"""Chores around a step for which NumPy's fixed costs would be most of a small game's time."""

import numpy as np

from ...kernels import kernel
from ..records import Columns, Space


@kernel
def fly_freely(columns: Columns, lanes: int, start: int, stop: int, dt: float) -> bool:
    """`integrators.semi_implicit` without drag, bit for bit. False, and undone, if not finite."""
    finite, first, end = True, np.uintp(start), np.uintp(stop)  # unsigned indices are quicker
    for lane in range(lanes):
        for row in range(first, end):
            x0, v0 = columns.pose[lane, row], columns.velocity[lane, row]
            a = columns.force[lane, row] * columns.inverse[lane, row]
            v = a * dt + v0
            x = v * dt * columns.free[lane, row] + x0
            columns.start_pose[lane, row], columns.start_velocity[lane, row] = x0, v0
            columns.pose[lane, row], columns.velocity[lane, row] = x, v
            columns.acceleration[lane, row] = a
            finite &= x - x == 0
    for lane in range(0 if finite else lanes):
        for row in range(first, end):
            columns.pose[lane, row] = columns.start_pose[lane, row]
            columns.velocity[lane, row] = columns.start_velocity[lane, row]
    return finite


@kernel
def hand_over_events(s: Space) -> tuple[int, bool]:
    """How many events wait, each now with `a < b`, and whether a joint or a body is in trouble."""
    header = s.header[0]
    count, header.events = header.events, 0
    for event in s.events[:count]:
        if event.b < event.a:
            event.a, event.b, event.normal = event.b, event.a, -event.normal
    return count, bool(header.broken_joints or header.runaway)
