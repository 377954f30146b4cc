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
_SWEEPS = 2


@inline
def set_overlap_aside(p: Record, size: float, phase: float, h: float) -> None:
    """Hide the unexplained overlap from the spring, and note how much of it to undo."""
    sag = p.load * h / (p.mass * phase * phase)
    excess = max(-p.gap - _EXPLAINED * sag, 0.0)
    p.gap = p.gap_now = p.gap + excess
    p.hidden = excess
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
    needed = False
    for p in points:
        needed |= p.undo > 0.0
    if not needed:
        return
    for p in points:
        p.undo += min(p.gap_now, 0.0)  # now the gap to reach
    for _ in range(_SWEEPS):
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
