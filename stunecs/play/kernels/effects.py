"""Makes particles, and the strokes of trails."""

import numpy as np

from ...ecs.fields import Array
from ...kernels import inline, kernel
from ...kernels.elementary import unit
from ..graphics.particles import MAX_PARTICLES, Emitters
from ..poses import Poses
from .poses import pose_at


@kernel
def count_births(
    e: Emitters, rows: Array, before: float, now: float, counts: Array
) -> tuple[int, bool]:
    """Those that are due between two times, with the bursts, which it uses up.

    Returns their total, and whether any of the emitters works only once.
    """
    total, any_once = 0, False
    for index in range(len(rows)):
        row = rows[index]
        flow = np.floor(e.rate[row] * now + 1e-6) - np.floor(e.rate[row] * before + 1e-6)
        counts[index], e.burst[row] = int(min(flow, MAX_PARTICLES)) + e.burst[row], 0
        total, any_once = total + counts[index], any_once or e.once[row]
    return total, any_once


@kernel
def make_particles(
    e: Emitters, rows: Array, counts: Array, colors: Array, dice: Array,
    now: float, dt: float, gravity: complex, particles: Array,
) -> float:  # fmt: skip
    """Returns the longest life.

    `colors` has eight bytes for each row, and `dice` five runs of one number for each particle.
    """
    total, made, longest = len(particles), 0, 0.0
    for index in range(len(rows)):
        row = rows[index]
        angle, variety = e.pose[2, row], e.variety[row]
        carried = complex(e.velocity[0, row], e.velocity[1, row])
        place = complex(e.pose[0, row], e.pose[1, row])
        place += complex(e.offset[0, row], e.offset[1, row]) * unit(angle)
        for number in range(made, made + counts[index]):
            one, throws = particles[number], dice[number::total]
            heading = angle + e.direction[row] + (throws[0] / 2**16 - 0.5) * e.spread[row]
            # Births are spread over the step, so a fast emitter leaves a line rather than clumps.
            age = throws[1] / 2**16 * dt
            speed = e.speed[row] * (1 - variety * throws[2] / 2**16)
            size = 1 - variety * throws[4] / 2**16
            one.born, one.life = now - age, e.life[row] * (1 - variety * throws[3] / 2**16)
            _put(one.place, place - carried * age)
            _put(one.velocity, speed * unit(heading) + e.inherit[row] * carried)
            _put(one.acceleration, e.gravity[row] * gravity)
            one.radius[0], one.radius[1] = size * e.radius[row], size * e.end_radius[row]
            one.drag, one.z, one.glow = e.drag[row], e.z[row], e.glow[row]
            for byte in range(8):
                one.colors[byte // 4, byte % 4] = colors[8 * index + byte]
            longest = max(longest, float(one.life))
        made += counts[index]
    return longest


@kernel
def lay_strokes(p: Poses, rows: Array, blanks: Array, time: float, strokes: Array) -> int:
    """For each row that has moved, its blank with the ends filled in. Returns their count."""
    count = 0
    for index in range(len(rows)):
        row = rows[index]
        x, y, _ = pose_at(p, row, 0.0)
        start, end = complex(x, y), complex(p.pose[0, row], p.pose[1, row])
        if start != end:
            strokes[count] = blanks[index]
            strokes[count].time = time
            _put(strokes[count].start, start)
            _put(strokes[count].end, end)
            count += 1
    return count


@kernel
def add_exits(
    strokes: Array, count: int, left: float, bottom: float, right: float, top: float
) -> int:
    """A stroke that comes in over one of these edges also goes out over the opposite one.

    Those follow the first `count` strokes. Returns the new count.
    """
    total = count
    for index in range(count):
        one = strokes[index]
        across = _shift(one.start[0], one.end[0], left, right)
        up = _shift(one.start[1], one.end[1], bottom, top)
        if across or up:
            strokes[total] = one
            _put(strokes[total].start, complex(one.start[0] + across, one.start[1] + up))
            _put(strokes[total].end, complex(one.end[0] + across, one.end[1] + up))
            total += 1
    return total


@inline
def _shift(start: float, end: float, low: float, high: float) -> float:
    """Along one axis, what brings a stroke's start inside, if only its end is."""
    if not low <= end < high:
        return 0.0
    return high - low if start < low else low - high if start >= high else 0.0


@inline
def _put(pair: Array, point: complex) -> None:
    pair[0], pair[1] = point.real, point.imag
