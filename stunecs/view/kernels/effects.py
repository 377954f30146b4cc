"""Trails and particles, which fade with age."""

import numpy as np

from ...ecs.fields import Array
from ...kernels import inline, kernel
from ...kernels.elementary import exp
from ..records import BAND, SOLID, Scene
from .listing import faded
from .pens import Styles, dress, set_box, stroke_between


@inline
def _word(channels: Array) -> int:
    red, green, blue, alpha = int(channels[0]), int(channels[1]), int(channels[2]), int(channels[3])
    return red | green << 8 | blue << 16 | alpha << 24


@kernel
def fill_trails(
    s: Scene, strokes: Array, time: float, styles: Styles, depths: Array
) -> tuple[int, float, float]:
    """Returns the count of those still seen, and their least and greatest z."""
    view, count, least, most = s.camera[0], 0, np.inf, -np.inf
    for index in range(len(strokes)):
        one = strokes[index]
        age = time - one.time
        if not 0 <= age < one.seconds:
            continue
        start, end = complex(one.start[0], one.start[1]), complex(one.end[0], one.end[1])
        if age == 0:  # the newest strokes reach only as far as their entities are drawn
            end = start + view.alpha * (end - start)
        start, end = (start - view.centre) * view.scale, (end - view.centre) * view.scale
        spent = age / one.seconds
        color = faded(_word(one.color), 1 - spent * spent)
        depths[count], least, most = one.z, min(least, one.z), max(most, one.z)
        count += stroke_between(styles[count], start, end, BAND, color, one.width)
    return count, least, most


@kernel
def fill_particles(
    s: Scene, particles: Array, time: float, glow: bool, poses: Array, styles: Styles, depths: Array
) -> tuple[int, float, float, bool]:
    """Those that `glow`, or the rest. Returns as `fill_trails`, and whether it left any out."""
    view, count, least, most, others = s.camera[0], 0, np.inf, -np.inf, False
    for index in range(len(particles)):
        one = particles[index]
        age = np.float32(time - one.born)
        if not 0 <= age < one.life:
            continue
        if one.glow != glow:
            others = True
            continue
        # Under drag c, x = v (1 - e^-ct) / c + a (t - (1 - e^-ct) / c) / c.
        decay = float(one.drag) * float(age)
        if decay < 1e-3:  # the series, since the differences would lose their digits
            fallen = float(age) * age * (0.5 - decay / 6)
            coasted = age - one.drag * fallen
        else:
            coasted = (1 - exp(-decay)) / one.drag
            fallen = (age - coasted) / one.drag
        x = one.place[0] - view.centre.real + one.velocity[0] * coasted
        y = one.place[1] - view.centre.imag + one.velocity[1] * coasted
        poses[count, 0] = (x + one.acceleration[0] * fallen) * view.scale
        poses[count, 1] = (y + one.acceleration[1] * fallen) * view.scale
        spent = age / one.life
        poses[count, 2] = 0.0
        poses[count, 3] = (one.radius[0] * (1 - spent) + one.radius[1] * spent) * view.scale
        color = 0
        for channel in range(4):
            mixed = one.colors[0, channel] * (1 - spent) + one.colors[1, channel] * spent
            color |= int(mixed + 0.5) << 8 * channel
        set_box(styles[count], 0j, 1.0, 1.0, 1.0)
        depths[count], least, most = one.z, min(least, one.z), max(most, one.z)
        count += dress(styles[count], SOLID, color, 0, 0.0)
    return count, least, most, others
