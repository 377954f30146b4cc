"""Undoes overlap by moving bodies, without giving them speed.

A contact's spring may push back only the sag that its load explains. Any more overlap, from
a spawn or a teleport, would be energy that nobody put in, and bodies would fly apart.
"""

from ...ecs.fields import Array
from ...kernels import helper, inline
from ..records import Record

_EXPLAINED = 2.0  # times the sag under the present load
_HARMLESS = 0.005  # in sizes
_SHARE_PER_STEP = 0.5
_PUSH_PER_STEP = 0.2  # in sizes
_DEEP = 0.1  # in sizes
_SWEEPS = 2
_CROWD_SWEEPS = 16
_CROWD_WORK = 400_000  # points times sweeps


@inline
def set_overlap_aside(p: Record, weight: float, size: float, phase: float, h: float) -> None:
    """Hide the unexplained overlap from the spring, and note how much of it to undo.

    `weight` is the load to expect from a body that has only just slid onto the piece.
    """
    sag = max(p.load, weight * h) * h / (p.mass * phase * phase)
    excess = max(-p.gap - _EXPLAINED * sag, 0.0)
    p.gap = p.gap_now = p.gap + excess
    p.hidden, p.deep = excess, excess > _DEEP * size
    p.undo = (
        min(_SHARE_PER_STEP * excess, _PUSH_PER_STEP * size) if excess > _HARMLESS * size else 0.0
    )


@inline
def gap_of(a: Record, b: Record, p: Record, time: float) -> float:
    """To first order in the turn, which is exact for a rolling ball."""
    shift = (b.dx - a.dx) * p.nx + (b.dy - a.dy) * p.ny
    return float(p.gap + shift + b.turned * p.lever_b - a.turned * p.lever_a + p.drift * time)


@helper
def undo_overlap(points: Array, seats: Array, dt: float) -> None:
    """Open the gaps that need it, and close no other below where the substeps left it."""
    needed = deep = 0
    for p in points:
        needed += p.undo > 0.0
        deep += p.deep
    if not needed:
        return
    for p in points:
        p.undo += min(p.gap_now, 0.0)  # now the gap to reach
    # A crowd opens from its rim inwards, one body per sweep.
    crowded = 4 * deep > len(points)
    for _ in range(max(_SWEEPS, crowded * min(_CROWD_SWEEPS, _CROWD_WORK // len(points)))):
        for p in points:
            a, b = seats[p.a], seats[p.b]
            push = max(p.mass * (p.undo - gap_of(a, b, p, dt)), -p.shove)
            p.shove += push
            a.dx -= a.inverse_mass * push * p.nx
            a.dy -= a.inverse_mass * push * p.ny
            a.turned -= a.inverse_inertia * push * p.lever_a
            b.dx += b.inverse_mass * push * p.nx
            b.dy += b.inverse_mass * push * p.ny
            b.turned += b.inverse_inertia * push * p.lever_b
