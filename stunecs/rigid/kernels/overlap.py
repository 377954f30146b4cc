"""Undoes overlap by moving bodies, without giving them speed.

A contact's spring may push back only the sag that its load explains. Any more overlap, from
a spawn or a teleport, would be energy that nobody put in, and bodies would fly apart.
"""

from typing import NamedTuple

from ...ecs.fields import Array
from ...kernels import helper, inline
from ..records import Record, Space
from .lanes import Lanes, each, how_many, larger, smaller, where
from .plane import dot, times

_EXPLAINED = 2.0  # times the sag under the present load
_HARMLESS = 0.005  # in sizes
_SHARE_PER_STEP = 0.5
_PUSH_PER_STEP = 0.2  # in sizes
_DEEP = 0.1  # in sizes
_SWEEPS = 2
_CROWD_SWEEPS = 16
_CROWD_WORK = 400_000  # points times sweeps


class Overlap(NamedTuple):
    """Counts of points."""

    unexplained: int
    deep: int


@inline
def set_overlap_aside(p: Record, weight: Lanes, size: Lanes, phase: Lanes, h: float) -> Overlap:
    """Hide the unexplained overlap from the spring, and note how much of it to undo.

    `weight` is the load to expect from a body that has only just slid onto the piece.
    """
    sag = larger(p.load, weight * h) * h / (p.mass * phase * phase)
    p.hidden = excess = larger(0.0, -p.gap - _EXPLAINED * sag)
    p.gap = p.gap_now = p.gap + excess
    harmful = excess > _HARMLESS * size
    p.undo = where(harmful, smaller(_SHARE_PER_STEP * excess, _PUSH_PER_STEP * size), 0.0)
    return Overlap(how_many(harmful), how_many(excess > _DEEP * size))


@inline
def gap_of(a: Record, b: Record, normal: Lanes, p: Record, time: float) -> Lanes:
    """To first order in the turn, which is exact for a rolling ball."""
    turning = b.turned * p.lever_b - a.turned * p.lever_a
    return p.gap + p.drift * time + dot(b.shift - a.shift, normal) + turning


@helper
def undo_overlap(s: Space, batches: Array, points: int, deep: int) -> None:
    """Open the gaps that need it, and close no other below where the substeps left it."""
    # A crowd opens from its rim inwards, one body per sweep.
    crowded, dt = 4 * deep > points, s.header[0].dt
    for sweep in range(max(_SWEEPS, crowded * min(_CROWD_SWEEPS, _CROWD_WORK // points))):
        for batch in batches:
            a, b, normal = each(s.seats, batch.a), each(s.seats, batch.b), batch.normal
            for index in range(batch.first, batch.end):
                p = s.points[index]
                if not sweep:
                    p.undo, p.shove = p.undo + smaller(p.gap_now, 0.0), 0.0  # the gap to reach
                push = larger(p.mass * (p.undo - gap_of(a, b, normal, p, dt)), -p.shove)
                p.shove += push
                a.shift -= times(normal, batch.inverse_mass_a * push)
                b.shift += times(normal, batch.inverse_mass_b * push)
                a.turned -= batch.inverse_inertia_a * push * p.lever_a
                b.turned += batch.inverse_inertia_b * push * p.lever_b
